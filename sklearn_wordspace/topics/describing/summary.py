"""What a description holds."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from ...text.cleaning.dropped import Dropped
from ..sample import DocumentSample

#: Fewer topics are taken in at a glance, and are shown without their themes.
LEAST_FOR_THEMES = 20
#: A topic is called firm from this stability on, and fairly firm from that.
FIRM = 0.85
FAIR = 0.7
#: A document with less confidence is a close call.
UNSURE = 0.6
NO_CLEAR_TOPICS = (
    "There are no clear topics: the words of this text go together hardly more often than by "
    "chance, or there is too little text to tell. Do not rely on these groups."
)


class Cluster(NamedTuple):
    """A topic, a subtopic or a theme; :class:`ClusterDescription` explains the fields."""

    label: Any
    size: int
    words: tuple[str, ...] = ()
    documents: tuple[str, ...] = ()
    positions: tuple[int, ...] = ()
    keys: tuple[Any, ...] = ()
    name: str = ""
    keywords: tuple[str, ...] = ()
    shares: tuple[float, ...] = ()
    growth: float | None = None
    parent: int = -1
    clusters: tuple[Any, ...] = ()
    stability: float | None = None

    @property
    def steadiness(self) -> str:
        """The `stability` in a word."""
        if self.stability is None:
            return ""
        return (
            "firm"
            if self.stability >= FIRM
            else "fairly firm"
            if self.stability >= FAIR
            else "loose"
        )


@dataclass(frozen=True, repr=False)
class Summary:
    """The fields of a :class:`ClusterDescription`, which adds the ways to show them."""

    clusters: tuple[Cluster, ...]
    unknown_positions: tuple[int, ...]
    unknown_keys: tuple[Any, ...]
    themes: tuple[Cluster, ...] = ()
    unassigned_positions: tuple[int, ...] = ()
    unassigned_keys: tuple[Any, ...] = ()
    periods: tuple[date, ...] = ()
    growing: tuple[Any, ...] = ()
    boilerplate_share: float | None = None
    #: For the report alone.
    sample: DocumentSample | None = field(default=None, compare=False)
    boilerplate: tuple[Dropped, ...] = ()
    subtopics: tuple[Cluster, ...] = ()
    n_documents: int = 0
    n_passages: int | None = None
    is_clear: bool = True
    unsure_share: float | None = None

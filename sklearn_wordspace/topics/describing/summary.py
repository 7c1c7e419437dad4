"""What a description holds."""

from dataclasses import dataclass, field
from datetime import date
from typing import Any, NamedTuple

from ...text.cleaning.dropped import Dropped
from ..sample import DocumentSample

#: Fewer topics are taken in at a glance, and are shown without their themes.
LEAST_FOR_THEMES = 20
N_HEADLINES = 6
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
    group_shares: dict[Any, float] | None = None
    peculiar_to: tuple[Any, ...] = ()
    training_share: float | None = None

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


class Spike(NamedTuple):
    """Days, from `start` to `end`, on which a topic had `ratio` times its share around them."""

    label: Any
    start: Any
    end: Any
    ratio: float


class Finding(NamedTuple):
    """Something that stands out, as a sentence."""

    #: "rise", "fall", "spike", "group", or against training "more", "less" or "new".
    kind: str
    label: Any
    text: str
    start: date | None = None
    group: Any = None


class Breakdown(NamedTuple):
    """The counts behind the report's filter and its trends."""

    #: Sparse. Its rows are the clusters, the subtopics, the themes, no topic, and all documents.
    #: Each group has a column for the documents without a date, and one for each period.
    counts: Any
    #: The place of the group of each document in the sample.
    groups: Any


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
    dropped_share: float | None = None
    falling: tuple[Any, ...] = ()
    spikes: tuple[Spike, ...] = ()
    n_undated: int = 0
    groups: tuple[Any, ...] = ()
    findings: tuple[Finding, ...] = ()
    misfit_positions: tuple[int, ...] | None = None
    new_subjects: tuple[Cluster, ...] = ()
    breakdown: Breakdown | None = field(default=None, compare=False)

    @property
    def is_compared(self) -> bool:
        """Whether these are other documents than the model was trained on.

        :meta private:
        """
        return any(one.training_share is not None for one in self.clusters)

    @property
    def headlines(self) -> list[str]:
        """The first findings as sentences, or one that says that nothing stands out."""
        if self.findings or not (self.periods or self.groups or self.is_compared):
            return [finding.text for finding in self.findings[:N_HEADLINES]]
        ways = ["over time"] * (len(self.periods) > 1)
        ways += ["between the groups"] * (len(self.groups) > 1) + [
            "from training"
        ] * self.is_compared
        if not ways:
            return ["There is nothing to compare: the documents have only one period or group."]
        if self.n_documents < 100:
            return ["Nothing stands out, but there are too few documents to tell."]
        return [f"Nothing stands out: no topic differs {' or '.join(ways)} by more than chance."]

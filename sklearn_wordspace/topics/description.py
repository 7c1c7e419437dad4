"""What `describe_clusters` returns, and how a terminal, a notebook and pandas see it."""

from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from .._core.extras import import_extra
from .._core.readable import excerpt, printable

_LINE_WIDTH = 100
_CELL_WIDTH = 200
_UNKNOWN_SHOWN = 5


class Cluster(NamedTuple):
    """One cluster; the fields are explained under :class:`ClusterDescription`."""

    label: Any
    size: int
    words: tuple[str, ...]
    documents: tuple[str, ...]
    positions: tuple[int, ...]
    keys: tuple[Any, ...]


@dataclass(frozen=True, repr=False)
class ClusterDescription:
    """Each cluster's size, words and typical documents; what :func:`describe_clusters` returns.

    Print it, let a notebook show it, or call `to_frame`.

    Attributes
    ----------
    clusters : tuple of named tuples
        In the order of their labels. Each has its ``label``, its ``size``, its distinctive
        ``words``, its typical ``documents``, their ``positions`` in the input, and their ``keys``:
        the row labels of a pandas input, and otherwise the positions again.
    unknown_positions, unknown_keys : tuple
        The documents that have no known word. They count towards no cluster.
    """

    clusters: tuple[Cluster, ...]
    unknown_positions: tuple[int, ...]
    unknown_keys: tuple[Any, ...]

    def to_frame(self) -> Any:
        """Return a pandas DataFrame with a row for each cluster, indexed by its label."""
        pandas = import_extra("pandas", "pandas")
        return pandas.DataFrame(list(self.clusters), columns=Cluster._fields).set_index("label")

    def __repr__(self) -> str:
        blocks = []
        for cluster in self.clusters:
            lines = [f"Cluster {printable(cluster.label)}: {_count(cluster.size)}"]
            if cluster.size:
                lines.append(f"  words: {word_list(cluster)}")
            lines += [f"  {example}" for example in _examples(cluster, _LINE_WIDTH - 2)]
            blocks.append("\n".join(lines))
        return "\n\n".join(filter(None, [*blocks, self._unknown_note()]))

    def _repr_html_(self) -> str:
        rows = [_html_row("th", [["cluster"], ["size"], ["words"], ["typical documents"]])]
        for cluster in self.clusters:
            cells = [printable(cluster.label), f"{cluster.size:,}", word_list(cluster)]
            examples = _examples(cluster, _CELL_WIDTH)
            rows.append(_html_row("td", [*([cell] for cell in cells), examples]))
        note = f"<p>{escape(self._unknown_note())}</p>" if self.unknown_keys else ""
        # Without these classes, MathJax typesets whatever stands between two dollar signs.
        return (
            f'<div class="tex2jax_ignore mathjax_ignore"><table>{"".join(rows)}</table>{note}</div>'
        )

    def _unknown_note(self) -> str:
        keys = self.unknown_keys
        shown = " ".join(f"[{printable(key)}]" for key in keys[:_UNKNOWN_SHOWN])
        more = " ..." if len(keys) > _UNKNOWN_SHOWN else ""
        return f"No known word in {_count(len(keys))}: {shown}{more}" if keys else ""


def word_list(cluster: Cluster) -> str:
    """Return a cluster's words as one printable line."""
    return ", ".join(excerpt(word, 30) for word in cluster.words) or "(none stands out)"


def _count(n_documents: int) -> str:
    return f"{n_documents:,} document{'' if n_documents == 1 else 's'}"


def _examples(cluster: Cluster, width: int) -> list[str]:
    tags = [f"[{printable(key)}] " for key in cluster.keys]
    return [
        tag + excerpt(document, max(width - len(tag), 40))
        for tag, document in zip(tags, cluster.documents, strict=True)
    ]


def _html_row(tag: str, cells: list[list[str]]) -> str:
    opening = f'<{tag} style="text-align: left; vertical-align: top">'
    parts = (f"{opening}{'<br>'.join(map(escape, lines))}</{tag}>" for lines in cells)
    return f"<tr>{''.join(parts)}</tr>"

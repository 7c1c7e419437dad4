"""What `describe_clusters` returns, and how a terminal, a notebook and pandas see it."""

from collections.abc import Sequence
from html import escape
from typing import Any, NamedTuple

import numpy as np

from .._core.extras import import_extra
from .._core.files import FilePath
from .._core.readable import excerpt, printable
from .describing.summary import LEAST_FOR_THEMES, N_HEADLINES, NO_CLEAR_TOPICS, Cluster, Summary
lazy from .report.page import write_report

_LINE_WIDTH = 100
_CELL_WIDTH = 200
_KEYS_SHOWN = 5


class Theme(NamedTuple):
    """A theme as release 0.2.0 saved it. It becomes a `Cluster` when it is loaded."""

    label: int
    size: int
    name: str
    keywords: tuple[str, ...]
    clusters: tuple[Any, ...]


class ClusterDescription(Summary):
    """The clusters' names, keywords and typical documents; what :func:`describe_clusters` returns.

    Print it, let a notebook show it, or call `to_frame` or `write_html`.

    Attributes
    ----------
    clusters : tuple of named tuples
        In the order of their labels. Each has its ``label``, ``name`` and ``size``; ``keywords``,
        which may be phrases; its distinctive ``words``, which all have vectors; and its typical
        ``documents``, with their ``positions`` in the input and their ``keys``: the row labels of a
        pandas input, and otherwise the positions again. With dates, it has its ``shares`` of the
        documents in each of `periods`, and its ``growth``: its share of the latest third of the
        documents over its share of the others. Its ``clusters`` are the labels of its subtopics.
        Its ``stability`` is the mean confidence of its documents, if a :class:`TopicClusterer` gave
        the labels. With a `unit`, its ``size`` counts the documents that mention it, and its
        ``documents`` are the passages that do.
    subtopics : tuple of named tuples
        The nodes below the topics, each followed by those below it. They have the same fields but
        no ``words``, and the label of their ``parent``. Their keywords tell them from
        their siblings, and for a :class:`TopicModel` come from its training documents.
    themes : tuple of named tuples
        The largest first. Each has its ``label``, ``name``, ``size`` and ``keywords``, and the
        labels of its ``clusters``.
    unassigned_positions, unassigned_keys : tuple
        The documents that fit no topic: those labelled -1, and those that have no known word.
    unknown_positions, unknown_keys : tuple
        The documents that have no known word. They count towards no cluster.
    n_documents, n_passages : int
        How many were described. Without a `unit`, `n_passages` is None.
    is_clear : bool
        False if the words go together hardly more often than by chance, so that there are no clear
        topics. For a :class:`TopicModel`, that is said of its training text.
    unsure_share : float or None
        The share of the documents in a topic, or of their passages, whose confidence is below 0.6.
    periods : tuple of date or datetime
        With dates, where each hour, day, week, month, quarter or year starts.
    growing, falling : tuple
        With dates, the labels of the clusters that rose or fell by more than chance, the fastest
        first. For a :class:`TopicModel`, a subtopic is here too if no node above it is.
    spikes : tuple of named tuples
        Each has the ``label``, the days of its ``start`` and its ``end``, and the ``ratio`` of its
        share to that of the days around. The highest is first.
    n_undated : int
        How many documents the trends leave out.
    groups : tuple
        The groups, the largest first; ``""`` is that of the documents without one. A cluster's
        ``group_shares`` maps each to the share of its documents that the cluster has, and
        ``peculiar_to`` lists those in which that is more than chance allows.
    findings : tuple of named tuples
        All that stands out. Each has a ``kind``, the ``label`` of a topic or subtopic, a sentence
        as ``text``, and maybe a ``start`` or a ``group``.
    misfit_positions, new_subjects : tuple or None, and tuple
        If a :class:`TopicModel` describes other documents than it was trained on: those that are
        more novel than 98% of the training ones, and the subjects that they have, as clusters. Each
        cluster then also has its ``training_share``.
    boilerplate_share : float or None
        The vectorizer's ``boilerplate_share_``, if the pipeline has one.
    boilerplate : tuple of named tuples
        The commonest passages that were dropped from these documents as boilerplate. Each has its
        ``text`` and the ``share`` of the documents that have it.
    """

    def __setstate__(self, state: dict[str, Any]) -> None:
        themes = tuple(Cluster(**theme._asdict()) for theme in state.get("themes", ()))
        n_documents = sum(one.size for one in state["clusters"]) + len(state["unknown_positions"])
        vars(self).update({"n_documents": n_documents} | state, themes=themes)

    def write_html(self, path: FilePath, title: str = "Topics") -> None:
        """Write a report: one web page with the themes, topics, a map, trends and a search box.

        It opens offline and makes no request. It holds the text of up to 100,000 documents, unless
        they were described with ``n_documents=0``.
        """
        write_report(self, path, title)

    def to_frame(self, subtopics: bool = False) -> Any:
        """Return a pandas DataFrame with a row for each cluster, and any `subtopics`, by label."""
        pandas = import_extra("pandas", "pandas")
        rows = [*self.clusters, *(self.subtopics if subtopics else ())]
        frame = pandas.DataFrame(rows, columns=Cluster._fields).set_index("label")
        frame = frame if subtopics else frame.drop(columns=["parent", "clusters"])
        unused = ["shares", "growth"] * (not self.periods) + ["group_shares", "peculiar_to"] * (
            not self.groups
        )
        return frame.drop(columns=unused + ["training_share"] * (not self.is_compared))

    def trend_frame(self) -> Any:
        """Return a pandas DataFrame of shares: a row for each period, a column for each name."""
        if not self.periods:
            raise ValueError("There are no trends. Pass dates=... to describe_clusters.")
        pandas = import_extra("pandas", "pandas")
        shares = {cluster.name: cluster.shares for cluster in self.clusters}
        return pandas.DataFrame(
            shares, pandas.DatetimeIndex(np.array(self.periods, "datetime64[s]"), name="period")
        )

    def group_frame(self) -> Any:
        """Return a pandas DataFrame of shares: a row for each name, a column for each group."""
        if not self.groups:
            raise ValueError("There are no groups. Pass groups=... to describe.")
        shares = {cluster.name: cluster.group_shares for cluster in self.clusters}
        return import_extra("pandas", "pandas").DataFrame.from_dict(shares, orient="index")

    def __repr__(self) -> str:
        blocks = ["\n".join(self._opening())] * bool(self._opening())
        for cluster in self.clusters:
            lines = [f"Cluster {printable(cluster.label)}: {_count(cluster.size)}"]
            lines[0] += " with a passage on it" * bool(self.n_passages)
            lines[0] += f", {cluster.steadiness}" * bool(cluster.steadiness)
            lines += [f"  name: {printable(cluster.name)}"] * bool(cluster.name)
            if cluster.size:
                lines.append(f"  words: {word_list(cluster)}")
            lines += [f"  {example}" for example in _examples(cluster, _LINE_WIDTH - 2)]
            lines += [f"  subtopic {line}" for line in self._subtopics(cluster)]
            blocks.append("\n".join(lines))
        return "\n\n".join([*blocks, *map("\n".join, self._notes())])

    def _repr_html_(self) -> str:
        headings = ["cluster", "name", "size", "keywords", "typical documents"]
        headings += ["subtopics"] * bool(self.subtopics)
        rows = [_html_row("th", [[heading] for heading in headings])]
        for cluster in self.clusters:
            cells = [
                printable(cluster.label),
                cluster.name,
                f"{cluster.size:,}",
                word_list(cluster),
            ]
            examples = _examples(cluster, _CELL_WIDTH)
            below = [self._subtopics(cluster)] * bool(self.subtopics)
            rows.append(_html_row("td", [*([cell] for cell in cells), examples, *below]))
        notes = "".join(f"<p>{'<br>'.join(map(escape, lines))}</p>" for lines in self._notes())
        # Without these classes, MathJax typesets whatever stands between two dollar signs.
        opening = "".join(f"<p>{escape(line)}</p>" for line in self._opening())
        content = f"{opening}<table>{''.join(rows)}</table>{notes}"
        return f'<div class="tex2jax_ignore mathjax_ignore">{content}</div>'

    def _opening(self) -> list[str]:
        n_more = len(self.findings) - N_HEADLINES
        more = [f"The report lists {n_more:,} more finding(s)."] * (n_more > 0)
        return [*[NO_CLEAR_TOPICS] * (not self.is_clear), *map(printable, self.headlines), *more]

    def _subtopics(self, cluster: Cluster) -> list[str]:
        """Return a line for each subtopic on the first level."""
        return [
            f"{one.label}: {printable(one.name)} ({_count(one.size)})"
            for one in self.subtopics
            if one.parent == cluster.label and one.size
        ]

    def _notes(self) -> list[list[str]]:
        """Return the lines of each paragraph that follows the clusters."""
        themes = [
            f"Theme {theme.label}: {theme.name} ({_count(theme.size)}, in cluster"
            f"{'s' * (len(theme.clusters) > 1)} {', '.join(map(printable, theme.clusters))})"
            for theme in self.themes
            if len(self.clusters) >= LEAST_FOR_THEMES
        ]
        new = [
            line
            for one in self.new_subjects
            for line in (
                f"New: {printable(one.name)} (about {_count(one.size)})",
                *(f"  {text}" for text in _examples(one, _LINE_WIDTH - 2)),
            )
        ]
        undated = [f"The trends leave out {_count(self.n_undated)} without a date."] * bool(
            self.n_undated
        )
        unknown = set(self.unknown_positions)
        pairs = zip(self.unassigned_positions, self.unassigned_keys, strict=True)
        misfits = [key for position, key in pairs if position not in unknown]
        leftovers = [
            *_listing("No topic fits", misfits),
            *_listing("No known word in", self.unknown_keys),
        ]
        dropped = [
            f"Boilerplate, dropped from {share:.0%} of the documents: {excerpt(text, 120)}"
            for text, share in self.boilerplate
        ]
        return [lines for lines in (themes, new, leftovers, undated, dropped) if lines]


def word_list(cluster: Cluster) -> str:
    """Return a cluster's keywords as one printable line."""
    words = cluster.keywords or cluster.words
    return ", ".join(excerpt(word, 40) for word in words) or "(none stands out)"


def _listing(what: str, keys: Sequence[Any]) -> list[str]:
    shown = " ".join(f"[{printable(key)}]" for key in keys[:_KEYS_SHOWN])
    more = " ..." if len(keys) > _KEYS_SHOWN else ""
    return [f"{what} {_count(len(keys))}: {shown}{more}"] if keys else []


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

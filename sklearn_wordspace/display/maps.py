"""Two-dimensional maps of clusters and of words."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import clone
from sklearn.utils import check_random_state
lazy from sklearn.manifold import TSNE

from .._core.checks import check_integer, refuse
from .._core.extras import import_extra
from .._core.readable import excerpt
from ..topics.describing.layout import label_spot, principal_plane
from ..topics.fitted_pipeline import read_clusters
from ..topics.names import Names
from ..topics.sample import fair_order
from ..topics.tree import NO_TOPIC
from ..vectors.neighbours import unit_rows
from ..vectors.word_vectors import WordVectors
from .canvas import axes, fitted_attribute
from .lettering import literal_style, place_labels

_MAP_SIZE = (9, 7)
#: t-SNE needs more points than neighbours to look at; fewer are drawn by PCA.
_LEAST_FOR_TSNE = 50
#: More clusters get only their label on the map, and their name in a key beside it.
_MOST_NAMED = 20
_KEY_ROWS, _KEY_COLUMNS = 42, 3
#: A word map grows from so many words on, up to three times its width.
_ROOMY_WORDS = 80
_GREY = (0.75, 0.75, 0.75)


class ClusterMapDisplay:
    """A map of documents, coloured by cluster, with a name on each cluster.

    Documents labelled -1 are grey, and have no name. With more than 20 clusters, the names stand in
    a key beside the map. Make one with `from_estimator`. It needs the "plot" extra.

    Parameters
    ----------
    coordinates : array-like of shape (n_documents, 2)
    labels : array-like of shape (n_documents,)
        Each document's cluster.
    names : dict, default=None
        The text for each label; by default the label itself.

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    scatter_ : matplotlib PathCollection
    texts_ : list of matplotlib Annotation
        The names, or with a key the labels, from the largest cluster to the smallest.

    Examples
    --------
    >>> display = ClusterMapDisplay([[0, 0], [0, 1], [5, 5]], [0, 0, 1], names={0: "pets"}).plot()
    >>> [text.get_text() for text in display.texts_]
    ['pets', '1']
    """

    def __init__(
        self, coordinates: ArrayLike, labels: ArrayLike, *, names: dict[Any, str] | None = None
    ) -> None:
        self.coordinates = coordinates
        self.labels = labels
        self.names = names

    @classmethod
    def from_estimator(
        cls,
        pipeline: Any,
        documents: Any,
        *,
        labels: ArrayLike | None = None,
        n_words: int = 3,
        max_documents: int = 2000,
        reducer: Any = None,
        random_state: Any = 0,
        ax: Any = None,
    ) -> Self:
        """Draw a fitted pipeline's clusters, with the names that its description gives them.

        Documents with no known word are left out.

        Parameters
        ----------
        pipeline, documents, labels
            As for :func:`describe_clusters`.
        n_words : int, default=3
            The most terms of a name to show.
        max_documents : int, default=2000
            Draw a sample of about this size, in which every cluster has its share.
        reducer : transformer, default=None
            What takes the features to two columns: t-SNE, or PCA below 50 documents.
        random_state : int, RandomState or None, default=0
            For the sample and for t-SNE.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.
        """
        check_integer("n_words", n_words, 0)
        check_integer("max_documents", max_documents, 1)
        random = check_random_state(random_state)
        clustered = read_clusters(pipeline, documents, labels)
        found = Names(clustered._replace(clusterer=None))
        groups = found.groups
        if not groups:
            raise ValueError("No document has a known word. Check the language of the documents.")
        rows = np.sort(fair_order([*groups.values()], random)[: max(max_documents, len(groups))])
        made = (", ".join(name.split(", ")[:n_words]) for name in found.of_clusters(0)[0])
        names = {
            label: f"{label}: {name}" if name else str(label)
            for label, name in zip(groups, made, strict=True)
        }
        if reducer is None and len(rows) >= _LEAST_FOR_TSNE:
            reducer = _tsne(clustered.features[rows], random)
        coordinates = _flatten(clustered.features[rows], reducer)
        return cls(coordinates, clustered.labels[rows], names=names).plot(ax)

    def plot(self, ax: Any = None, **scatter_options: Any) -> Self:
        """Draw the map on `ax` or a new figure; `scatter_options` go to ``Axes.scatter``."""
        given = np.asarray(self.labels, object).tolist()
        points = _check_coordinates(self.coordinates, len(given), "labels")
        labels = [label for label, _ in Counter(given).most_common() if label != NO_TOPIC]
        places = {label: place for place, label in enumerate(labels)}
        groups = np.array([places.get(label, -1) for label in given])
        colours = np.r_[_colours(len(labels)), [_GREY]]
        size = float(np.clip(20_000 / len(points), 6, 40))
        style = {"s": size, "c": colours[groups], "alpha": 0.7, "linewidths": 0}
        names = [excerpt(str((self.names or {}).get(label, label)), 45) for label in labels]
        keyed = len(labels) > _MOST_NAMED
        n_columns = keyed * min(math.ceil(len(labels) / _KEY_ROWS), _KEY_COLUMNS)
        ax = axes(ax, (_MAP_SIZE[0] + 2.6 * n_columns, _MAP_SIZE[1] + keyed))
        self.ax_, self.figure_, self.scatter_ = _scatter(ax, points, style, scatter_options)
        box = {"boxstyle": "round,pad=0.18", "facecolor": "white", "alpha": 0.88, "linewidth": 1.4}
        lettering: dict[str, Any] = {"fontsize": "small", "bbox": box}
        if keyed:
            short = all(len(str(label)) <= 4 for label in labels)
            tags = list(map(str, labels if short else range(1, len(labels) + 1)))
            _add_key(ax, tags, names, colours, n_columns)
            halo = import_extra("matplotlib.patheffects", "plot").withStroke
            names, lettering = tags, {"fontsize": "x-small"}
            lettering["path_effects"] = [halo(linewidth=2, foreground="white")]
        centres = np.reshape([label_spot(points[groups == at]) for at in places.values()], (-1, 2))
        self.texts_ = place_labels(ax, centres, names, beside=False, color="black", **lettering)
        for text, colour in zip([] if keyed else self.texts_, colours, strict=False):
            text.get_bbox_patch().set_edgecolor(colour)
        return self


class WordMapDisplay:
    """A map of chosen words, on which words with similar vectors lie close together.

    Make one with `from_estimator`. It needs the "plot" extra.

    Parameters
    ----------
    coordinates : array-like of shape (n_words, 2)
    words : sequence of str

    Attributes
    ----------
    ax_ : matplotlib Axes
    figure_ : matplotlib Figure
    scatter_ : matplotlib PathCollection
    texts_ : list of matplotlib Annotation
        One for each word.

    Examples
    --------
    >>> vectors = WordVectors(["cat", "dog", "car"], [[1, 0, 0], [4, 3, 0], [0, 1, 5]])
    >>> WordMapDisplay.from_estimator(vectors, ["cat", "dog", "car"]).coordinates.shape
    (3, 2)
    """

    def __init__(self, coordinates: ArrayLike, words: Sequence[str]) -> None:
        self.coordinates = coordinates
        self.words = words

    @classmethod
    def from_estimator(
        cls, estimator: Any, words: Iterable[str], *, reducer: Any = None, ax: Any = None
    ) -> Self:
        """Draw `words` by the directions of their vectors.

        Parameters
        ----------
        estimator : WordVectors, a fitted embedder, or a pipeline or search that holds one
        words : iterable of str
            Each must have a vector. A new figure grows with their number.
        reducer : transformer, default=None
            What takes the unit vectors to two columns. By default PCA, which keeps analogies
            parallel.
        ax : matplotlib Axes, default=None
            Where to draw; by default a new figure.
        """
        chosen = [] if isinstance(words, str) else list(dict.fromkeys(words))
        if not chosen:
            raise refuse("words", words, "a list of at least one word")
        if not isinstance(estimator, WordVectors):
            estimator = fitted_attribute(estimator, "vectors_", "embedder")
        return cls(_flatten(unit_rows(estimator[chosen]), reducer), chosen).plot(ax)

    def plot(self, ax: Any = None, **scatter_options: Any) -> Self:
        """Draw the map on `ax` or a new figure; `scatter_options` go to ``Axes.scatter``."""
        points = _check_coordinates(self.coordinates, len(self.words), "words")
        room = np.clip(math.sqrt(len(points) / _ROOMY_WORDS), 1, 3)
        ax = axes(ax, (room * _MAP_SIZE[0], room * _MAP_SIZE[1]))
        self.ax_, self.figure_, self.scatter_ = _scatter(ax, points, {"s": 16}, scatter_options)
        texts = [excerpt(word, 30) for word in self.words]
        self.texts_ = place_labels(self.ax_, points, texts, beside=True)
        return self


def _tsne(features: np.ndarray, random: np.random.RandomState) -> Any:
    """Return t-SNE, or None for features on a line or a point, which its PCA start cannot take."""
    if np.linalg.matrix_rank(features - features[0]) < 2:
        return None
    # The approximation pays for its threads only on more points.
    method = "exact" if len(features) < 400 else "barnes_hut"
    return TSNE(method=method, max_iter=500, random_state=random)


def _flatten(features: np.ndarray, reducer: Any) -> np.ndarray:
    """Return the two columns that `reducer` gives, or the first two principal components."""
    if reducer is not None:
        return np.asarray(clone(reducer).fit_transform(features))[:, :2]
    return principal_plane(features)


def _check_coordinates(coordinates: ArrayLike, n_points: int, what: str) -> np.ndarray:
    points = np.asarray(coordinates, float)
    if not n_points or points.shape != (n_points, 2) or not np.isfinite(points).all():
        raise ValueError(
            f"coordinates must be two finite numbers for each of the {n_points:,} {what}, of "
            f"which there must be at least one; got shape {points.shape}."
        )
    return points


def _scatter(
    ax: Any, points: np.ndarray, style: dict[str, Any], options: dict[str, Any]
) -> tuple[Any, Any, Any]:
    """Draw points on axes without ticks, since only the distances on a map mean anything."""
    # matplotlib refuses a property that is given under two of its names.
    aliases = {"color": "c", "lw": "linewidths", "linewidth": "linewidths"}
    replaced = {aliases.get(name) for name in options}
    style = {name: value for name, value in style.items() if name not in replaced}
    scatter = ax.scatter(*points.T, **(style | options))
    ax.set(xticks=[], yticks=[])
    ax.margins(0.08)
    return ax, ax.figure, scatter


def _add_key(
    ax: Any, tags: list[str], names: list[str], colours: np.ndarray, n_columns: int
) -> None:
    """List the largest clusters beside the map, as many as fit."""
    line = import_extra("matplotlib.lines", "plot").Line2D
    shown = sorted(range(len(tags))[: _KEY_ROWS * n_columns], key=lambda at: tags[at].zfill(4))
    texts = [f"{tags[at]}: {names[at].removeprefix(f'{tags[at]}: ')}" for at in shown]
    dots = [line([], [], marker="o", linestyle="", color=colours[at]) for at in shown]
    key = ax.legend(
        dots,
        [""] * len(texts),
        loc="center left",
        bbox_to_anchor=(1, 0.5),
        ncols=n_columns,
        fontsize="x-small",
        frameon=False,
        handlelength=1,
    )
    style = literal_style(texts)
    for entry, text in zip(key.get_texts(), texts, strict=True):
        entry.set(text=text, **style)


def _colours(n_colours: int) -> np.ndarray:
    """Return colours, the strongest first, and no grey. They repeat after 38."""
    maps = import_extra("matplotlib", "plot").colormaps
    paired = [colour for colour in maps["tab20"].colors if len(set(colour)) > 1]
    return np.resize([*paired[::2], *paired[1::2], *maps["tab20b"].colors], (n_colours, 3))

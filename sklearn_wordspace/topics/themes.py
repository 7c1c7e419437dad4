"""Joining topics into broader themes."""

import math

import numpy as np
from scipy.cluster.hierarchy import cut_tree, linkage
from scipy.spatial.distance import pdist
from scipy.special import softmax

from .._core.checks import check_integer
from ..vectors.neighbours import unit_rows
from .finding import tuning


def link_topics(centres: np.ndarray) -> np.ndarray:
    """Return the tree of the topics, in SciPy's linkage format."""
    if len(centres) < 2:
        return np.empty((0, 4))
    places = centres.astype(np.float64)
    cosines = places @ places.T
    np.fill_diagonal(cosines, -np.inf)
    # Narrow topics share few words, so what tells their theme is the company that they keep.
    company = softmax(tuning.THEME_SHARPNESS * cosines, axis=1)
    for _ in range(2):
        places = unit_rows(places + company @ places)
    return linkage(pdist(places), "average")


def count_themes(n_themes: int | str, n_topics: int) -> int:
    """Check the parameter `n_themes`, and resolve "auto"."""
    check_integer("n_themes", n_themes, 1, n_topics, others=["auto"])
    return math.ceil(math.sqrt(n_topics)) if n_themes == "auto" else int(n_themes)


def cut_themes(tree: np.ndarray, sizes: np.ndarray, n_themes: int) -> np.ndarray:
    """Return each topic's theme. Themes are numbered by falling size."""
    themes = cut_tree(tree, n_themes).ravel() if n_themes < len(sizes) else np.arange(len(sizes))
    return ranks(np.bincount(themes, sizes))[themes]


def ranks(sizes: np.ndarray) -> np.ndarray:
    """Return the place of each size, from the largest down."""
    return np.argsort(np.argsort(-sizes, kind="stable"))

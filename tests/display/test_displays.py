import io
import sys
import warnings
from itertools import combinations

import matplotlib
import matplotlib.pyplot as plt
import numpy as np
import pytest
from sklearn.cluster import KMeans
from sklearn.decomposition import PCA
from sklearn.exceptions import NotFittedError
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    ClusterMapDisplay,
    GloVeEmbedder,
    LossCurveDisplay,
    PretrainedEmbedder,
    WordMapDisplay,
    WordVectors,
    describe_clusters,
)

matplotlib.use("Agg")
VECTORS = WordVectors(["cat", "dog", "bank", "loan"], [[6, 0, 0], [6, 0, 2], [0, 6, 0], [1, 6, 2]])
TEXTS = ["cat " * n + "dog" for n in range(1, 41)] + ["bank loan " + "bank " * n for n in range(20)]


@pytest.fixture(autouse=True)
def close_figures():
    yield
    plt.close("all")


@pytest.fixture
def model():
    kmeans = KMeans(2, init=[[6, 0, 0], [0, 6, 0]])
    return make_pipeline(PretrainedEmbedder(VECTORS), kmeans).fit(TEXTS)


def written(texts):
    return [text.get_text() for text in texts]


def test_the_cluster_map_names_clusters_and_leaves_out_unknown_documents(model):
    display = ClusterMapDisplay.from_estimator(model, iter([*TEXTS, "?"]))
    assert written(display.texts_) == [
        f"{one.label}: {one.name}" for one in describe_clusters(model, TEXTS).clusters
    ]
    assert display.scatter_.get_offsets().shape == (60, 2)
    refound = KMeans(2, n_init=3, random_state=0).fit_predict(display.coordinates)
    assert len(set(zip(refound, display.labels, strict=True))) == 2


def test_a_sample_keeps_each_clusters_share_on_the_given_axes(model):
    figure, ax = plt.subplots()
    display = ClusterMapDisplay.from_estimator(model, TEXTS, max_documents=15, reducer=PCA(), ax=ax)
    assert np.bincount(display.labels).tolist() == [10, 5]
    assert (display.ax_, display.figure_) == (ax, figure)
    assert display.plot(color="red", lw=1).ax_ is not ax


@pytest.mark.parametrize("texts", [["cat"], ["cat"] * 60, ["cat", "bank"] * 30])
def test_documents_on_a_point_or_a_line_are_drawn(model, texts):
    assert len(ClusterMapDisplay.from_estimator(model, texts).coordinates) == len(texts)


def test_the_word_map_keeps_the_distances_between_unit_vectors(model):
    words = ["cat", "dog", "bank"]
    points = WordMapDisplay.from_estimator(model, words).coordinates
    for first, second in combinations(range(3), 2):
        expected = 2 - 2 * VECTORS.similarity(words[first], words[second])
        assert np.sum((points[first] - points[second]) ** 2) == pytest.approx(expected, abs=1e-5)


def test_crowded_labels_do_not_overlap():
    points = np.r_[np.random.default_rng(0).normal(0, 0.02, (14, 2)), [[-1, -1], [1, 1]]]
    words = [f"word{number}" for number in range(16)]
    for display in WordMapDisplay(points, words), ClusterMapDisplay(points, words):
        boxes = [text.get_window_extent() for text in display.plot().texts_]
        assert not any(first.overlaps(second) for first, second in combinations(boxes, 2))


def test_noise_is_grey_and_has_no_name(model):
    display = ClusterMapDisplay.from_estimator(model, TEXTS, labels=["a"] * 40 + [-1] * 19 + [None])
    assert written(display.texts_) == ["a: cat dog"]
    greys = np.ptp(display.scatter_.get_facecolors()[:, :3], axis=1) == 0
    assert greys.tolist() == [False] * 40 + [True] * 20
    assert ClusterMapDisplay([[0, 0]], [-1]).plot().texts_ == []


def test_many_clusters_are_named_in_a_key_that_hides_no_point():
    points, names = np.random.default_rng(0).random((77, 2)), {n: f"$n{n}" for n in range(77)}
    display = ClusterMapDisplay(points, range(77), names=names).plot()
    assert written(display.texts_) == list(map(str, range(77)))
    key = display.ax_.get_legend()
    assert written(key.get_texts()) == [f"{n}: $n{n}" for n in range(77)]
    assert not key.get_window_extent().overlaps(display.ax_.get_window_extent())
    assert key.get_window_extent().x1 <= display.figure_.bbox.x1


def test_users_text_is_never_markup():
    words = [r"$\nonsense{$", "_a", "50% & #1"]
    with matplotlib.rc_context({"text.usetex": True}):
        display = WordMapDisplay(np.eye(3, 2), words).plot()
        display.figure_.savefig(io.BytesIO())
    assert written(display.texts_) == words
    ax = LossCurveDisplay([2, 1]).plot().ax_
    for word in words:
        LossCurveDisplay([3, 1], name=word).plot(ax)
    ax.figure.savefig(io.BytesIO())
    assert written(ax.get_legend().get_texts()) == words


def test_a_character_that_the_default_font_lacks_comes_from_another():
    # Of the fonts that come with matplotlib, only the STIX ones have this Hiragana letter.
    with warnings.catch_warnings(action="error", category=UserWarning):
        WordMapDisplay([[0, 0]], ["aの"]).plot().figure_.savefig(io.BytesIO())


def test_the_loss_curve_has_a_point_for_each_epoch():
    model = make_pipeline(GloVeEmbedder(4, max_iter=3, random_state=0)).fit(TEXTS)
    line = LossCurveDisplay.from_estimator(model).line_
    assert line.get_xydata().tolist() == list(map(list, enumerate(model[0].loss_curve_, 1)))


def test_mistakes_are_named(model, monkeypatch):
    with pytest.raises(NotFittedError):
        LossCurveDisplay.from_estimator(GloVeEmbedder())
    with pytest.raises(TypeError, match="fitted GloVeEmbedder"):
        LossCurveDisplay.from_estimator(model)
    with pytest.raises(KeyError, match="Did you mean 'cat'"):
        WordMapDisplay.from_estimator(model, ["Cat"])
    with pytest.raises(ValueError, match="a list of at least one word"):
        WordMapDisplay.from_estimator(model, "cat")
    with pytest.raises(ValueError, match="No document has a known word"):
        ClusterMapDisplay.from_estimator(model, ["?"])
    with pytest.raises(ValueError, match="each of the 2 labels"):
        ClusterMapDisplay([[0, 0]], [0, 1]).plot()
    monkeypatch.setitem(sys.modules, "matplotlib.pyplot", None)
    with pytest.raises(ImportError, match='"plot" extra'):
        LossCurveDisplay([1]).plot()

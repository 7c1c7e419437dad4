import dask
import dask.array
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from scipy.cluster.hierarchy import cut_tree, is_valid_linkage, linkage
from scipy.special import softmax
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics.pairwise import cosine_distances
from sklearn.preprocessing import normalize

from sklearn_wordspace import TopicClusterer
from sklearn_wordspace.topics.finding import tuning
from sklearn_wordspace.topics.finding.kmeans import Rows
from sklearn_wordspace.topics.finding.ward import Tree


def blobs(sizes, noise=0.12, seed=0, centres=None):
    labels = np.repeat(np.arange(len(sizes)), sizes)
    centres = np.eye(len(sizes), 48) if centres is None else centres
    return centres[labels] + noise * np.random.default_rng(seed).normal(
        size=(len(labels), 48)
    ), labels


X, LABELS = blobs([300, 200, 120, 60])


def fit(X, n_clusters="auto", known=None, **settings):
    return TopicClusterer(n_clusters, random_state=0, **settings).fit(X, known_labels=known)


@pytest.mark.parametrize(
    "sizes", [[60, 40], [300, 200, 120, 60], [40] * 12, [30] * 5, [40] * 23, [25] * 37]
)
@pytest.mark.parametrize("offset", [0, 3])
def test_auto_finds_the_topics_also_far_from_the_origin(sizes, offset):
    rows, labels = blobs(sizes)
    assert ari(labels, fit(rows + offset).labels_) > 0.99


def test_topics_are_numbered_by_falling_size_and_methods_follow_the_cosine():
    model = fit(X, 4)
    assert_array_equal(model.labels_, LABELS)
    assert model.sizes_.tolist() == [300, 200, 120, 60]
    means = normalize([normalize(X)[label == LABELS].mean(axis=0) for label in range(4)])
    assert_allclose(model.cluster_centers_, means, atol=1e-5)
    distances = cosine_distances(X, means)
    assert_allclose(model.transform(1e200 * X), distances, atol=1e-5)
    assert_allclose(model.score_samples(X), 1 - distances.min(axis=1), atol=1e-5)
    assert_array_equal(model.predict(X), LABELS)


def test_zero_rows_copies_order_threads_and_y_change_nothing():
    expected = fit(X).cluster_centers_
    rows = np.random.default_rng(0).permutation(np.r_[X, np.zeros((500, 48)), X[[0] * 5000]])
    model = TopicClusterer(random_state=0, n_jobs=3).fit(rows, np.arange(len(rows)))
    assert_array_equal(model.cluster_centers_, expected)
    assert_array_equal(model.labels_ == -1, ~rows.any(axis=1))
    assert model.score_samples([[0] * 48]) == -1


def test_only_a_least_similarity_leaves_rows_without_a_topic():
    rows = np.r_[X, -np.ones((1, 48))]
    assert (fit(rows, 4).labels_ >= 0).all()
    model = fit(rows, 4, min_similarity=0.2)
    assert model.labels_.tolist() == model.predict(rows).tolist() == [*LABELS, -1]


@given(
    arrays(float, st.tuples(st.integers(1, 14), st.integers(1, 3)), elements=st.integers(-2, 2)),
    st.sampled_from(["auto", 1, 2, 5]),
    st.lists(st.sampled_from([-1, -1, -1, 0, 4]), min_size=14, max_size=14) | st.none(),
)
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
def test_any_small_matrix_gets_sensible_topics_or_a_named_error(rows, n_clusters, known):
    known = np.array(known or [-1] * 14)[: len(rows)]
    try:
        model = fit(rows, n_clusters, known)
    except ValueError as error:
        assert "all zeros" in str(error) or "n_clusters" in str(error)
        return
    assert_array_equal(model.labels_, np.where(known >= 0, known, model.predict(rows)))
    assert_array_equal(model.labels_ == -1, ~rows.any(axis=1) & (known < 0))
    assert np.isfinite(model.cluster_centers_).all() and len(model.topics_) == model.n_clusters_
    if n_clusters != "auto" and (known < 0).all():
        n_directions = len(np.unique(normalize(rows[rows.any(axis=1)]).round(6) + 0, axis=0))
        assert model.n_clusters_ == np.count_nonzero(model.sizes_) == min(n_clusters, n_directions)


@pytest.mark.parametrize("scale", [1e-300, 1e-150, 1, 1e150, 1e300])
def test_rows_of_any_size_have_the_same_directions(scale):
    X = np.array([[3.0, 4], [4, 3], [0, 0], [-5, 12]])
    model = TopicClusterer(3, random_state=0).fit(X * scale)
    centres = model.cluster_centers_[model.labels_[[0, 1, 3]]]
    assert_allclose(centres, [[0.6, 0.8], [0.8, 0.6], [-5 / 13, 12 / 13]], atol=1e-6)


def test_degenerate_input():
    assert fit(np.ones((9, 3))).labels_.tolist() == [0] * 9
    assert fit([[1, 0], [1, 0.1], [0, 1]]).labels_.tolist() == [0, 0, 1]
    with pytest.warns(ConvergenceWarning, match="only 1 direction"):
        fit(np.ones((9, 3)), 2)
    for rows, message in ((np.zeros((4, 2)), "all zeros"), ([[1, np.nan]], "NaN")):
        for container in (np.array, dask.array.from_array):
            with pytest.raises(ValueError, match=message):
                fit(container(np.array(rows)))


def few(numbers):
    """Two labels for each of the first classes."""
    known = np.full(len(X), -1)
    for label, number in enumerate(numbers):
        known[np.flatnonzero(label == LABELS)[:2]] = number
    return known


@pytest.mark.parametrize("n_clusters", ["auto", 4])
def test_a_few_labels_give_a_classifier_and_keep_their_numbers(n_clusters):
    known = few([7, 0, 10**6, 3])
    model = fit(X, n_clusters, known)
    assert_array_equal(model.predict(X), np.array([7, 0, 10**6, 3])[LABELS])
    known[5] = 3
    assert fit(X, n_clusters, known).labels_[5] == 3


def test_a_larger_number_opens_topics_for_what_fits_no_label():
    assert_array_equal(fit(X, 4, few([5, 2])).labels_, np.array([5, 2, 6, 7])[LABELS])


@pytest.mark.parametrize("n_old", [2, 3, 4])
def test_a_refit_opens_a_topic_for_each_new_class_and_no_other(n_old):
    known = np.where((n_old > LABELS) & (np.arange(len(X)) % 5 > 0), LABELS, -1)
    assert_array_equal(fit(X, known=known).labels_, LABELS)


def test_a_large_new_class_opens_one_topic():
    rows, labels = blobs([6000, 6000, 3000])
    assert_array_equal(fit(rows, known=np.where(labels < 2, labels, -1)).labels_, labels)


@pytest.mark.parametrize(
    ("known", "n_clusters", "message"),
    [
        ([0, 1], "auto", "each of the 3 rows"),
        (["a", "b", "c"], "auto", "holds 'a'.*factorize"),
        ([0, 0.5, 1], "auto", "holds 0.5"),
        ([0, np.nan, 1], "auto", "holds nan"),
        ([0, -2, 1], "auto", "holds -2"),
        ([0, 1, 2], 2, "at least the 3 topics"),
        ([0, 0, 0], 2, "every row has a label"),
    ],
)
def test_bad_labels_are_named(known, n_clusters, message):
    with pytest.raises(ValueError, match=message):
        fit(np.eye(3), n_clusters, known)


def test_topics_join_into_themes_and_split_into_subtopics():
    centres = 1.5 * np.eye(48)[[0, 0, 0, 1, 1, 1]] + np.eye(48)[2:8]
    rows, labels = blobs([90, 80, 70, 60, 50, 40], centres=centres)
    model = fit(np.r_[rows, np.zeros((1, 48))], 6)
    assert is_valid_linkage(model.linkage_)
    assert model.themes(2).tolist() == [*labels // 3, -1]
    assert model.themes(2, [5, -1, 0]).tolist() == [1, -1, 0]
    assert_array_equal(model.themes(6), model.labels_)
    assert_array_equal(fit(rows, 2).subtopics(rows, 1), np.maximum(labels - 3, -1))
    with pytest.raises(ValueError, match="topic must be"):
        model.subtopics(rows, 9)


@pytest.mark.parametrize(
    "known", [None, few([1, 0]), np.where(np.arange(len(X)) < 502, LABELS, -1)]
)
def test_dask_blocks_give_the_local_result_from_a_bounded_sample(monkeypatch, known):
    monkeypatch.setattr(tuning, "MOST_ROWS", 200)
    local, blocks = fit(X, known=known), dask.array.from_array(X, ((1, 0, 379, 300), (40, 8)))
    with dask.config.set(scheduler="threads"):
        model = fit(blocks, known=known)
        assert_array_equal(model.cluster_centers_, local.cluster_centers_)
        assert_array_equal(model.labels_, local.labels_)
        for method in ("predict", "transform", "score_samples"):
            result = getattr(model, method)(blocks)
            assert result.chunks[0] == (1, 379, 300)
            assert_allclose(result.compute(), getattr(local, method)(X), atol=1e-6)


@given(st.integers(0, 999), st.integers(1, 12))
def test_the_weighted_tree_is_scipys_on_repeated_points(seed, n_clusters):
    rng = np.random.default_rng(seed)
    points, sizes = rng.normal(size=(12, 3)), rng.integers(1, 5, 12)
    expected = cut_tree(linkage(np.repeat(points, sizes, axis=0), "ward"), n_clusters).ravel()
    tree = Tree(points * sizes[:, None], sizes)
    assert ari(expected, np.repeat(tree.cut(n_clusters), sizes)) == 1
    assert tree.branches()[-1].nnz == 12


@given(st.integers(0, 999), st.sampled_from([0.5, 20]))
def test_a_soft_step_follows_the_formula(seed, sharpness):
    rng = np.random.default_rng(seed)
    rows, centres = (normalize(rng.normal(size=(n, 4))).astype(np.float32) for n in (30, 5))
    sizes = rng.integers(1, 9, 5)
    weights = softmax(sharpness * rows @ centres.T + np.log(sizes + 1), axis=1)
    weights = normalize(weights * (weights > np.exp(-4) * weights.max(axis=1)[:, None]), "l1")
    groups, labels = Rows(rows, 1).assign(centres, sharpness, sizes)
    assert_allclose(groups.sums, weights.T @ rows, atol=1e-3)
    assert_array_equal(labels, weights.argmax(axis=1))

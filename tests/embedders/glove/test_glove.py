from unittest import mock

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from sklearn_wordspace import CooccurrenceVectorizer, GloVeEmbedder, WordVectors
from sklearn_wordspace._core.runner import Runner
from sklearn_wordspace.embedders.glove.plan import Plan
from sklearn_wordspace.embedders.glove.tiles import Loss, Tile
from sklearn_wordspace.embedders.glove.training import Trainer
from sklearn_wordspace.embedders.glove.tuning import PSEUDO_COUNT
from sklearn_wordspace.embedders.glove.visits import Unobserved, make_draws, visit_runs
from sklearn_wordspace.text.counting.context_counts import stored_counts
from tests.samples import corpora, plain_counts, topical_documents

PUBLISHED = {"negative": 0, "subsample": None, "random_state": 0}
PLAN = Plan.from_noise(False, 3)


def parameters(model):
    return [model.word_factors_, model.context_factors_, model.word_biases_, model.context_biases_]


def loss_and_gradients(model, counts):
    u, v, b, c = (array.astype(float) for array in parameters(model))
    biased = model.objective == "log_count"
    values = counts if biased else counts / counts.sum(axis=1, keepdims=True)
    f = np.minimum(1, (values / (model.x_max if biased else model.p_max)) ** model.alpha)
    errors = u @ v.T + b[:, None] + c - np.log(np.where(counts > 0, values, 1))
    g = f * errors
    return (g * errors).sum() / 2, [g @ v, g.T @ u, biased * g.sum(axis=1), biased * g.sum(axis=0)]


def random_counts(seed, size=9):
    rng = np.random.default_rng(seed)
    return rng.integers(1, 30, (size, size)) * (
        (rng.random((size, size)) < 0.5) | np.eye(size, dtype=bool)
    )


@pytest.mark.parametrize("objective", ["log_count", "log_probability"])
@pytest.mark.parametrize("n_components", [3, 20, 150])
@given(seed=st.integers(0, 999))
def test_a_small_sgd_epoch_meets_the_loss_and_follows_its_gradient(objective, n_components, seed):
    counts, rate = random_counts(seed), 1e-4
    model = GloVeEmbedder(n_components, objective=objective, p_max=0.3, alpha=0.75, **PUBLISHED)
    model.set_params(solver="sgd", max_iter=1, warm_start=True).fit_cooccurrence(counts)
    before, (loss, gradients) = parameters(model), loss_and_gradients(model, counts)
    model.set_params(learning_rate=rate).fit_cooccurrence(counts)
    assert model.loss_curve_ == pytest.approx([loss / np.count_nonzero(counts)], rel=2e-3)
    for old, new, gradient in zip(before, parameters(model), gradients, strict=True):
        assert_allclose((old - new) / rate, gradient, atol=0.01 * abs(gradient).max() + 2e-3)


@pytest.mark.parametrize("objective", ["log_count", "log_probability"])
def test_adagrad_finds_the_minimum(objective):
    counts = random_counts(0)
    model = GloVeEmbedder(12, objective=objective, max_iter=300, **PUBLISHED)
    assert loss_and_gradients(model.fit_cooccurrence(counts), counts)[0] < 1e-3


@given(st.integers(0, 999), st.integers(1, 4), st.booleans())
def test_tiles_hold_every_cell_once(seed, n_groups, probabilities):
    counts = random_counts(seed).astype(float)
    loss = Loss(probabilities, 0.3 if probabilities else 10, 0.75)
    with mock.patch(
        "sklearn_wordspace.embedders.glove.training.choose_cuts", lambda _: (n_groups, 2)
    ):
        trainer = Trainer(stored_counts(Runner(), sparse.csr_matrix(counts)), loss, 0, seed, PLAN)
    values, weights = np.zeros((2, *counts.shape))
    for p, q in np.ndindex(n_groups, n_groups):
        for piece in trainer.tiles[p][q]:
            cells = ((piece.pairs >> 16) * n_groups + p, (piece.pairs & 0xFFFF) * n_groups + q)
            np.add.at(values, cells, np.exp(piece.targets))
            np.add.at(weights, cells, piece.weights)
    expected = counts / counts.sum(axis=1, keepdims=True) if probabilities else counts
    assert_allclose(values, expected, rtol=1e-5)
    assert_allclose(weights, np.minimum(1, (expected / loss.ceiling) ** 0.75), rtol=1e-5)
    assert_array_equal([trainer.row_totals, trainer.column_totals], [counts.sum(1), counts.sum(0)])


@given(st.lists(st.integers(0, 1000), min_size=1, max_size=30).filter(any))
def test_alias_tables_give_each_word_its_mass(masses):
    thresholds, choices = make_draws(np.array(masses, float))
    own = np.clip(thresholds, 0, 1)
    chances = own + np.bincount(choices[:, 1], 1 - own, len(masses))
    assert_allclose(chances / len(masses), np.array(masses) / sum(masses), atol=1e-6)


def test_light_cells_are_visited_less_often_at_the_same_total_weight():
    weights = np.float32(np.linspace(0.02, 1, 40_000))
    tile = Tile(np.arange(40_000, dtype=np.uint32), np.zeros_like(weights), weights)
    draws = make_draws(np.ones(1))
    nothing, totals = Unobserved(0, draws, draws, weights, weights), np.zeros(40_000)
    for epoch in range(200):
        for visits in visit_runs(tile, nothing, 0.5, epoch, 0):
            np.add.at(totals, visits.pairs, visits.weights)
            assert visits.weights[visits.weights > 0].min() >= 0.5
    assert_allclose(totals / 200, weights, atol=0.01)


def test_unobserved_cells_are_drawn_by_their_totals_to_the_power_three_quarters():
    counts = random_counts(1).astype(float)
    source = stored_counts(Runner(), sparse.csr_matrix(counts))
    trainer = Trainer(source, Loss(False, 10, 0.5), 3, 0, PLAN)
    assert trainer.draws.sum() == pytest.approx(3 * np.count_nonzero(counts))
    rows, drawn = trainer.rows[0], np.zeros(counts.shape)
    unobserved = Unobserved(10**6, rows.draws, trainer.columns[0], rows.targets, rows.weights)
    for visits in visit_runs(Tile(*(a[:0] for a in trainer.tiles[0][0][0])), unobserved, 0, 0, 1):
        np.add.at(drawn, (visits.pairs >> 16, visits.pairs & 0xFFFF), visits.weights)
        assert_allclose(visits.targets[visits.weights > 0], np.log(PSEUDO_COUNT), rtol=1e-6)
    masses = np.outer(counts.sum(axis=1), counts.sum(axis=0)) ** 0.75
    assert_allclose(drawn / 1e6, masses / masses.sum() * (PSEUDO_COUNT / 10) ** 0.5, rtol=0.08)


@pytest.mark.parametrize(
    ("combine", "shares"), [("sum", (1, 1)), ("mean", (0.5, 0.5)), ("word", (1, 0))]
)
def test_the_published_model_returns_the_combined_factors(topical, combine, shares):
    model = GloVeEmbedder(8, combine=combine, max_iter=2, **PUBLISHED).fit(topical[0])
    expected = shares[0] * model.word_factors_ + shares[1] * model.context_factors_
    assert_allclose(model.vectors_.matrix, expected)
    assert (model.regularization_, model.rescale_) == (0, False)


def test_text_and_its_matrix_give_the_same_vectors(topical):
    corpus = CooccurrenceVectorizer().fit_transform(topical[0])
    from_text = GloVeEmbedder(8, max_iter=2, **PUBLISHED).fit(corpus).vectors_
    model = GloVeEmbedder(8, max_iter=2, **PUBLISHED)
    model.fit_cooccurrence(corpus.cooccurrence, corpus.words)
    assert_allclose(model.vectors_.matrix, from_text.matrix, atol=1e-5)


@pytest.mark.parametrize(("direction", "sides"), [("both", (-1, 1)), ("left", (-1,))])
def test_order_adds_the_words_just_before_and_after(direction, sides):
    documents = [list("abcabd"), list("dca")]
    corpus = CooccurrenceVectorizer(window=2, direction=direction).fit_transform(documents)
    model = GloVeEmbedder(2, order=True, subsample=None).fit(corpus)
    window = corpus.cooccurrence.toarray()
    beside = plain_counts(documents, corpus.words, 1, lambda offset: 4 * (offset in sides))
    assert_allclose(model.word_totals_, (window + window.T + beside).sum(axis=1))
    assert_allclose(model.vectors_.matrix, model.word_factors_ + model.context_factors_ / 4)


def test_order_tells_apart_words_with_the_same_window():
    texts = [f"{a} x y" for a in "ab"] * 30 + [f"x y {c}" for c in "cd"] * 30
    on, off = (GloVeEmbedder(6, order=o, random_state=0).fit(texts).vectors_ for o in (True, False))
    assert on.similarity("a", "b") - on.similarity("a", "c") > 0.3
    assert abs(off.similarity("a", "b") - off.similarity("a", "c")) < 0.1


def test_order_is_off_for_the_published_model_and_for_documents():
    texts = ["a b c"]
    whole = CooccurrenceVectorizer(window="document").fit_transform(texts)
    assert GloVeEmbedder(2).fit(texts).order_
    assert not GloVeEmbedder(2, **PUBLISHED).fit(texts).order_
    assert not GloVeEmbedder(2).fit(whole).order_
    with pytest.raises(ValueError, match="numeric window"):
        GloVeEmbedder(2, order=True).fit(whole)


def test_rescaling_makes_topical_words_longer_than_common_ones(topical):
    vectors = GloVeEmbedder(16, random_state=0).fit(topical[0]).vectors_
    common, own = np.linalg.norm(vectors[["c0", "t0w0"]], axis=1)
    assert own > 3 * common


def test_training_from_the_documents_follows_their_number_rather_than_their_length():
    def epochs(n_documents, length):
        texts, _ = topical_documents(n_documents, length=length)
        corpus = CooccurrenceVectorizer(window="document").fit_transform(texts)
        return GloVeEmbedder(8, random_state=0).fit(corpus).n_iter_

    assert epochs(60, 500) == 1 < epochs(3000, 10)


def test_tiles_that_run_ahead_of_their_diagonal_change_no_bit(topical):
    with mock.patch("sklearn_wordspace.embedders.glove.training.choose_cuts", return_value=(6, 1)):
        fits = [GloVeEmbedder(8, max_iter=3, random_state=0, n_jobs=n) for n in (1, 4, 6)]
        first, *others = (model.fit(topical[0]).vectors_.matrix for model in fits)
    for other in others:
        assert_array_equal(other, first)


def test_regularization_shortens_the_factors(topical):
    lengths = [
        np.linalg.norm(
            GloVeEmbedder(8, regularization=r, **PUBLISHED).fit(topical[0]).word_factors_
        )
        for r in (0, 3, 30)
    ]
    assert lengths[0] > lengths[1] > lengths[2]


def test_tol_stops_early(topical):
    model = GloVeEmbedder(8, tol=0.05, max_iter=50, **PUBLISHED).fit(topical[0])
    changes = -np.diff(model.loss_curve_) / model.loss_curve_[:-1]
    assert model.n_iter_ == len(model.loss_curve_) < 50
    assert abs(changes[-1]) < 0.05 <= abs(changes[:-1]).min()


def test_a_huge_matrix_with_ten_cells_trains():
    cells = (np.arange(1.0, 11), (np.arange(10) * 11_111, 99_999 - np.arange(10)))
    model = GloVeEmbedder(4, random_state=0)
    matrix = model.fit_cooccurrence(sparse.coo_matrix(cells, (100_000,) * 2)).vectors_.matrix
    assert set(np.flatnonzero(matrix.any(axis=1))) == {*cells[1][0], *cells[1][1]}


def test_a_huge_learning_rate_gives_finite_vectors_or_an_error(topical):
    model = GloVeEmbedder(8, learning_rate=1e6, max_iter=3, random_state=0)
    assert np.isfinite(model.fit(topical[0]).vectors_.matrix).all()
    with pytest.raises(ValueError, match="Lower learning_rate"):
        model.set_params(solver="sgd").fit(topical[0])


@given(corpora, st.integers(1, 200), st.sampled_from(["log_count", "log_probability"]))
def test_defaults_are_stable_on_tiny_vocabularies(documents, repeats, objective):
    model = GloVeEmbedder(objective=objective, random_state=0).fit(documents * repeats)
    assert abs(model.word_factors_).max() < 10


@pytest.mark.parametrize("value", [-1, np.nan, np.inf])
def test_bad_counts_are_named(value):
    with pytest.raises(ValueError, match=r"count at \[1, 0\]"):
        GloVeEmbedder().fit_cooccurrence(sparse.csr_matrix([[0, 1], [value, 0]]))


def test_a_stored_zero_is_an_unobserved_cell_and_the_input_is_left_alone():
    stored = sparse.csr_matrix(([0.0, 2.0, 3.0], [0, 1, 0], [0, 2, 3]))
    fits = [GloVeEmbedder(2, **PUBLISHED).fit_cooccurrence(m) for m in (stored, stored.toarray())]
    assert_array_equal(fits[0].vectors_.matrix, fits[1].vectors_.matrix)
    assert stored.nnz == 3


@pytest.mark.parametrize("layout", ["csr", "csc", "coo", "lil"])
@pytest.mark.parametrize("index", [-1, 10**6])
def test_bad_indices_are_an_error_rather_than_a_crash(layout, index):
    matrix = sparse.csr_matrix(np.ones((3, 3))).asformat(layout)
    if layout == "lil":
        matrix.rows[0][0] = index
    else:
        (matrix.col if layout == "coo" else matrix.indices)[0] = index
    with pytest.raises(ValueError, match="bad indices"):
        GloVeEmbedder().fit_cooccurrence(matrix)


def test_warm_start_matches_words_by_name(topical):
    model = GloVeEmbedder(8, warm_start=True, **PUBLISHED).fit(topical[0])
    before = WordVectors(model.vectors_.words, model.word_factors_)
    later = topical_documents(200, n_topics=4, seed=1)[0]
    model.set_params(max_iter=1, learning_rate=1e-6).fit(later)
    after = WordVectors(model.vectors_.words, model.word_factors_)
    shared = [word for word in after.words if word in before]
    assert "t3w0" in after and shared != list(before.words[: len(shared)])
    assert_allclose(after[shared], before[shared], atol=1e-3)


def test_warm_start_on_a_few_documents_keeps_what_was_learned(topical):
    model = GloVeEmbedder(16, warm_start=True, random_state=0).fit(topical[0])
    before = model.vectors_
    after = model.fit([f"{text} new" for text in topical[0][1:15:3]]).vectors_
    assert set(after) == {*before, "new"} and len(model.word_factors_) == len(after)
    moved = np.linalg.norm(after[before.words] - before.matrix, axis=1)
    assert np.median(moved) < 0.05 * np.median(np.linalg.norm(before.matrix, axis=1))
    assert after.similarity("new", "t1w0") > after.similarity("new", "t0w0")


def test_warm_start_from_counts_leaves_absent_words_as_they_are():
    model = GloVeEmbedder(4, warm_start=True, **PUBLISHED)
    before = model.fit_cooccurrence(random_counts(0, 3), ["a", "b", "c"]).vectors_
    after = model.fit_cooccurrence(random_counts(1, 2), ["d", "a"]).vectors_
    assert after.words == ("d", "a", "b", "c")
    assert_array_equal(after[["b", "c"]], before[["b", "c"]])


def test_an_anchor_holds_words_near_their_initial_vectors(topical):
    words = ["c0", "t0w0", "t1w30", "elsewhere"]
    initial = WordVectors(words, np.random.default_rng(0).normal(size=(4, 8)))
    distances = []
    for anchor in (0, 10, 1e6):
        model = GloVeEmbedder(8, initial_vectors=initial, anchor=anchor, random_state=0)
        moved = model.fit(topical[0]).vectors_[words[:3]] - initial[words[:3]]
        distances.append(np.linalg.norm(moved))
    assert distances[0] > distances[1] > 0.01 > distances[2]
    with pytest.raises(ValueError, match="Set n_components=8"):
        model.set_params(n_components=9).fit(topical[0])


def test_rows_are_named_by_a_frames_index_and_never_by_a_set():
    frame = pd.DataFrame([[0, 2], [2, 0]], index=["Tea", "Milk"])
    model = GloVeEmbedder(2).fit_cooccurrence(frame)
    assert model.vectors_.words == ("Tea", "Milk")
    assert model.transform(["Tea Milk"]).coverage.tolist() == [1]
    with pytest.raises(TypeError, match="a set has none"):
        model.fit_cooccurrence(frame, {"tea", "milk"})


@pytest.mark.parametrize("dtype", [float, "Int64"])
def test_a_frames_columns_are_matched_by_label(dtype):
    counts, words = random_counts(0, 3), ["a", "b", "c"]
    model = GloVeEmbedder(2, max_iter=3, **PUBLISHED)
    expected = model.fit_cooccurrence(counts, words).vectors_.matrix
    frame = pd.DataFrame(counts, words, words, dtype)[["c", "a", "b"]]
    assert_array_equal(model.fit_cooccurrence(frame).vectors_[words], expected)
    for unlabelled in (frame.reset_index(drop=True), pl.DataFrame(frame.to_dict("list"))):
        assert_array_equal(model.fit_cooccurrence(unlabelled, words).vectors_[words], expected)
    with pytest.raises(ValueError, match=r"same labels.*\['c', 'x'\]"):
        model.fit_cooccurrence(frame.rename(columns={"c": "x"}))


def test_a_failed_fit_on_counts_changes_nothing(topical):
    model = GloVeEmbedder(4, max_iter=2, random_state=0).fit(topical[0])
    before = model.order_, model.rescale_, model.subsample_, model.vectors_
    with pytest.raises(ValueError, match="know none"):
        model.set_params(initial_vectors=model.vectors_).fit_cooccurrence(np.ones((2, 2)))
    assert (model.order_, model.rescale_, model.subsample_, model.vectors_) == before

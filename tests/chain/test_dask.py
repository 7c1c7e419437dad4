"""The unchanged pipeline on Dask collections, with real worker processes on loopback."""

import gc
import os
import time
import warnings
from contextlib import suppress

import dask
import dask.array
import dask.bag
import dask.dataframe
import joblib
import numpy as np
import pandas as pd
import psutil
import pytest
from distributed import Client, LocalCluster, WorkerPlugin
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    BaseEmbedder,
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    TopicClusterer,
    WordVectors,
    novelty_scores,
    topic_pipeline,
)
from sklearn_wordspace._core import dask_runner
from sklearn_wordspace._core.threads import thread_count
from sklearn_wordspace.text.counting import shards
from tests.samples import hard_documents, knowing_vectors, topical_documents

TEXTS, LABELS = topical_documents(600)
TEXTS = [*TEXTS, "", "solo"]


def bag_of(documents, cuts=(0, 1, 250, 250, 400, 602)):
    """A bag whose partitions are uneven, with empty ones first, in the middle and last."""
    parts = np.split(np.array(documents, object), cuts)
    return dask.bag.from_delayed([dask.delayed(list)(part) for part in parts])


def chain_of(embedder, **settings):
    pooler = DocumentVectorizer(weighting="tfidf")
    return make_pipeline(CooccurrenceVectorizer(**settings), clone(embedder), pooler)


@pytest.fixture(scope="module")
def cluster():
    options = {"n_workers": 2, "threads_per_worker": 1, "host": "127.0.0.1"}
    with LocalCluster(dashboard_address=None, **options) as cluster:
        yield cluster


@pytest.fixture
def client(cluster):
    with Client(cluster) as client:
        client.wait_for_workers(2)
        yield client


@pytest.mark.parametrize("shard_tokens", [3000, 10**9])
@pytest.mark.parametrize(
    "settings", [{"window_weighting": "harmonic"}, {"min_df": 9, "phrases": 0.2}]
)
def test_vocabulary_and_counts_equal_the_local_ones(monkeypatch, shard_tokens, settings):
    monkeypatch.setattr(shards, "SHARD_TOKENS", shard_tokens)
    local = CooccurrenceVectorizer(**settings).fit_transform(TEXTS)
    spread = CooccurrenceVectorizer(**settings).fit_transform(bag_of(TEXTS))
    assert (spread.words, len(spread)) == (local.words, len(local))
    assert_array_equal(spread.coverage.compute(), local.coverage)
    source = spread.count_contexts()
    assert (len(source.counters) > 1) == (shard_tokens == 3000)
    counts = source.map_rows(lambda rows, factor: rows.toarray() * factor, factor=2)
    assert_allclose(counts, 2 * local.cooccurrence.toarray(), rtol=1e-12)


@pytest.mark.parametrize(
    ("settings", "window"),
    [({}, 10), ({}, "document"), ({"context": "document"}, 1), ({"order": "direction"}, 2)],
)
def test_random_indexing_agrees_with_the_local_fit(client, settings, window):
    chain = chain_of(RandomIndexingEmbedder(random_state=0, **settings), window=window)
    expected = clone(chain).fit_transform(TEXTS)
    features = chain.fit_transform(bag_of(TEXTS))
    assert isinstance(features, dask.array.Array) and features.chunks[0] == (1, 249, 150, 202)
    assert_allclose(features.compute(), expected, atol=1e-4)
    assert_allclose(chain.transform(TEXTS), expected, atol=1e-4)


class Outsider(BaseEmbedder):
    """An embedder that uses only what the manual offers."""

    def __init__(self, subsample=0.01, random_state=0):
        self.subsample, self.random_state = subsample, random_state

    def _embed(self, corpus):
        counts = self.count_contexts(corpus)
        return WordVectors(corpus.words, counts.map_rows(lambda rows: rows[:, :5].toarray()))


def test_an_outside_embedder_gets_thinning_and_dask(client):
    local, whole = (Outsider(t).fit(TEXTS).vectors_.matrix for t in (0.01, None))
    exact = CooccurrenceVectorizer().fit_transform(TEXTS).cooccurrence
    assert_array_equal(whole, exact[:, :5].toarray())
    assert local.sum() < 0.8 * whole.sum()
    assert_array_equal(Outsider().fit(bag_of(TEXTS)).vectors_.matrix, local)


def test_a_series_runs_on_the_default_scheduler():
    series = dask.dataframe.from_pandas(pd.Series(TEXTS), npartitions=3)
    chain = chain_of(GloVeEmbedder(16, max_iter=10, random_state=0))
    chain.set_params(documentvectorizer__remove_components=1)
    features = chain.fit_transform(series).compute()
    assert_allclose(features, clone(chain[2]).fit_transform(chain[:2].transform(TEXTS)), atol=1e-4)


def test_glove_is_as_good_as_the_local_fit(client):
    chain = chain_of(GloVeEmbedder(16, max_iter=10, random_state=0))
    local = clone(chain).fit(TEXTS)
    features = chain.fit_transform(bag_of(TEXTS)).compute()[:600]
    assert chain[1].loss_curve_[-1] == pytest.approx(local[1].loss_curve_[-1], rel=0.05)
    assert (
        adjusted_rand_score(LABELS, KMeans(3, n_init=5, random_state=0).fit_predict(features))
        > 0.95
    )


class DieOnce(WorkerPlugin):
    """Ends one worker process abruptly when it starts its `nth` task of some name."""

    def __init__(self, task, nth, marker):
        self.task, self.left, self.marker = task, nth, marker

    def transition(self, key, start, finish, **details):
        if finish == "executing" and self.task in str(key):
            self.left -= 1
            if not self.left:
                with suppress(FileExistsError):
                    self.marker.touch(exist_ok=False)
                    os._exit(1)


@pytest.mark.parametrize(("task", "nth"), [("count_then", 1), ("train_tile", 4)])
def test_losing_a_worker_changes_nothing(client, tmp_path, task, nth):
    chain = chain_of(GloVeEmbedder(16, max_iter=4, random_state=0))
    expected = clone(chain).fit_transform(bag_of(TEXTS)).compute()
    client.register_plugin(DieOnce(task, nth, tmp_path / "died"), name=task)
    assert_array_equal(chain.fit_transform(bag_of(TEXTS)).compute(), expected)
    assert (tmp_path / "died").exists()


@pytest.mark.parametrize(
    ("name", "use"),
    [
        ("Corpus.cooccurrence", lambda corpus: corpus.cooccurrence),
        ("Corpus.term_counts", lambda corpus: corpus.term_counts),
        ("Row selection", lambda corpus: corpus[:2]),
        ("SVDEmbedder", SVDEmbedder().fit),
        ("partial_fit", RandomIndexingEmbedder().partial_fit),
        ("to an array", lambda corpus: np.asarray(RandomIndexingEmbedder().fit_transform(corpus))),
        (
            "set_output",
            chain_of(RandomIndexingEmbedder())[1:].set_output(transform="pandas").fit_transform,
        ),
    ],
)
def test_what_would_gather_is_refused_by_name(name, use):
    corpus = CooccurrenceVectorizer().fit_transform(dask.bag.from_sequence(["a b", "b c"], 1))
    with pytest.raises(NotImplementedError, match=f"{name}.* cannot run on Dask"):
        use(corpus)


def test_a_missing_document_is_located():
    with pytest.raises(ValueError, match=r"(?s)position 0 is None.*partition 1"):
        CooccurrenceVectorizer().fit(dask.bag.from_sequence(["a b", "c", None], 2))


def test_token_lists_in_a_series_are_read_or_refused_by_name():
    series = pd.Series([["a", "b"], [], ["b", "it's"]])
    with pytest.raises(ValueError, match=r"dataframe\.convert-string"):
        CooccurrenceVectorizer().fit(dask.dataframe.from_pandas(series, 2))
    with dask.config.set({"dataframe.convert-string": False}):
        vectorizer = CooccurrenceVectorizer().fit(dask.dataframe.from_pandas(series, 2))
    assert list(vectorizer.vocabulary_) == ["b", "a", "it's"]


def test_boilerplate_is_dropped_on_workers(client):
    footer = "this line stands below every second one of these many documents"
    dirty = [f"{text} {footer * (n % 2)}" for n, text in enumerate(TEXTS[:600])]
    vectorizer = CooccurrenceVectorizer(window="document")
    assert (
        vectorizer.fit_transform(bag_of(dirty)).words == vectorizer.fit_transform(TEXTS[:600]).words
    )


def test_order_counts_equal_the_local_ones(monkeypatch):
    monkeypatch.setattr(shards, "SHARD_TOKENS", 3000)
    embedder = GloVeEmbedder(4, max_iter=1, subsample=1e-4, random_state=0)
    local, spread = (clone(embedder).fit(X) for X in (TEXTS, bag_of(TEXTS)))
    assert spread.order_
    assert_allclose(spread.word_totals_, local.word_totals_)


def test_the_topic_pipeline_has_subwords_on_workers(client):
    chain = topic_pipeline(random_state=0)[:-1]
    features = chain.fit_transform(
        bag_of([text.replace("t0w", "word") for text in TEXTS])
    ).compute()[:600]
    assert adjusted_rand_score(LABELS, KMeans(3, random_state=0).fit_predict(features)) > 0.95
    typos = ["wrod0 wordd1", "qqqq"]
    spread = chain.transform(dask.bag.from_sequence(typos, 1)).compute()
    assert_array_equal(spread, chain.transform(typos))
    assert spread.any(axis=1).tolist() == [True, False]


def test_a_cached_pipeline_fits_under_a_second_client(cluster, tmp_path):
    chain = chain_of(RandomIndexingEmbedder(random_state=0)).set_params(memory=str(tmp_path))
    chain.steps.append(("topics", TopicClusterer(3, random_state=0)))
    documents, labels = bag_of(TEXTS), []
    for _ in range(2):
        with Client(cluster):
            labels.append(clone(chain).fit(documents)[-1].labels_)
    assert_array_equal(*labels)


def test_a_cluster_leaves_this_process_its_cores(cluster):
    assert os.environ["OMP_NUM_THREADS"] == "1"
    assert thread_count(None) == int(
        psutil.Process().environ().get("OMP_NUM_THREADS", joblib.cpu_count())
    )


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({"n_workers": 0}, UserWarning, "no worker"),
        ({"memory_limit": "1MB"}, MemoryError, "paused"),
    ],
)
def test_a_cluster_that_cannot_work_says_why(monkeypatch, options, error, message):
    monkeypatch.setattr(dask_runner, "_POLL_SECONDS", 0.1)
    options = {"n_workers": 1, "processes": False, "dashboard_address": None} | options
    action = "error" if error is UserWarning else "ignore"
    with Client(host="127.0.0.1", protocol="tcp://", **options), warnings.catch_warnings():
        warnings.filterwarnings(action, "Waiting")
        time.sleep(0.5)  # For the worker to look at its memory.
        with pytest.raises(error, match=message):
            CooccurrenceVectorizer().fit(bag_of(TEXTS))


def test_predictions_keep_what_they_need_on_the_workers(client):
    model = topic_pipeline(3, random_state=0).fit(TEXTS)
    for _ in range(4):
        labels, scores = model.predict(bag_of(TEXTS)), novelty_scores(model, bag_of(TEXTS))
        gc.collect()
        time.sleep(0.2)  # The scheduler hears of whatever was let go.
        assert_array_equal(labels.compute(), model.predict(TEXTS))
        assert_allclose(scores.compute(), novelty_scores(model, TEXTS), atol=1e-5)


def test_a_teachers_rows_meet_their_documents_in_any_partition():
    texts, classes = hard_documents(602, own=0.1, length=14)
    model = topic_pipeline(12, random_state=0)
    model.fit(bag_of(texts), gloveembedder__teacher=knowing_vectors(classes))
    assert adjusted_rand_score(classes, model[-1].labels_) > 0.9

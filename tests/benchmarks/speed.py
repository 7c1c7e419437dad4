"""Speed through each interface that users call."""

import os
import subprocess
import sys
import tempfile

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    GloVeEmbedder,
    PretrainedEmbedder,
    RandomIndexingEmbedder,
    WordVectors,
    describe_clusters,
)

from . import vector_speed
from .clustering import warm_up
from .common import (
    RATIO_HEADER,
    for_peers,
    lsa,
    plain_chain,
    ratio_row,
    seconds,
    timed,
    topic_recipe,
)


def _race(work, peer, ours, theirs, X, repeats=3):
    times = (seconds(function, X, repeats=repeats) for function in (ours, theirs))
    return ratio_row(work, peer, *times)


def _start(code, **environment):
    command = [sys.executable, "-c", code]
    return timed(subprocess.run, command, env=os.environ | environment, check=True)[1]


def _new_process():
    three = (
        "from sklearn_wordspace import *; from sklearn.pipeline import make_pipeline;"
        "make_pipeline(CooccurrenceVectorizer(), GloVeEmbedder(), DocumentVectorizer())"
        ".fit_transform(['I like deep learning.', 'I like NLP.', 'I enjoy flying.'])"
    )
    topics = (
        "from sklearn_wordspace import topic_pipeline, datasets;"
        "topic_pipeline().fit(datasets.load_docstrings().data)"
    )
    peer = np.median([_start("import sklearn.cluster") for _ in range(5)])
    for work, code in (("fit three sentences", three), ("topics of SciPy docs", topics)):
        with tempfile.TemporaryDirectory() as cache:
            first, *later = (_start(code, NUMBA_CACHE_DIR=cache) for _ in range(4))
        for when, spent in (("first ever", first), ("later", np.median(later))):
            name = f"new process: import, {work}, {when}"
            yield ratio_row(name, "importing `sklearn.cluster`", spent, peer)


def headline(data):
    warm_up()
    texts, _ = data.labelled("20news")
    peer, indexing, glove = (
        lsa(),
        plain_chain(RandomIndexingEmbedder()),
        plain_chain(GloVeEmbedder()),
    )
    tokenizers = (CooccurrenceVectorizer().fit_transform, CountVectorizer().fit_transform)
    rows = [_race("tokenizing", "`CountVectorizer`", *tokenizers, texts)]
    theirs = seconds(peer.fit_transform, texts)
    for name, chain in (
        ("default Random Indexing", indexing),
        ("default GloVe", glove),
        ("topic recipe", topic_recipe()),
    ):
        rows.append(
            ratio_row(
                f"text → vectors, {name}",
                "LSA",
                seconds(chain.fit_transform, texts),
                theirs,
            )
        )
    rows.append(_race("`transform`, all documents", "LSA", glove.transform, peer.transform, texts))
    singly = [
        seconds(lambda model: [model.transform([text]) for text in texts[:100]], model) / 100
        for model in (glove, peer)
    ]
    rows.append(ratio_row("`transform`, one document", "LSA", *singly))
    model = make_pipeline(indexing, KMeans(20, random_state=0))
    fitting = seconds(model.fit, texts)
    describing = seconds(describe_clusters, model, texts)
    rows.append(ratio_row("`describe_clusters`", "the Random Indexing fit", describing, fitting))
    return {"speed": [RATIO_HEADER, *rows, *_new_process()]}


def _inputs(data):
    """Return 20 Newsgroups, Chinese headlines, and a million one-line documents."""
    warm_up()
    titles = data.labelled("stackov.")[0]
    pairs = np.random.default_rng(0).integers(len(titles), size=(50 * len(titles), 2))
    lines = [f"{titles[a][:30]} {titles[b][-30:]}" for a, b in pairs]
    return data.labelled("20news")[0], data.labelled("zh")[0], lines


def tokenizing(data):
    texts, chinese, lines = _inputs(data)
    tokens, rows = [text.lower().split() for text in texts], []
    for work, X, ours, theirs in (
        ("token lists", tokens, {}, {"analyzer": list}),
        ("a pandas Series", pd.Series(texts), {}, {}),
        ("`tokenizer=str.split`", texts, *[{"tokenizer": str.split, "token_pattern": None}] * 2),
        ("Chinese, as character pairs", chinese, {}, {"analyzer": "char", "ngram_range": (2, 2)}),
        (f"{len(lines):,} one-line documents", lines, {}, {}),
        ("one huge document", [" ".join(texts)], {}, {}),
    ):
        both = (
            CooccurrenceVectorizer(**ours).fit_transform,
            CountVectorizer(**theirs).fit_transform,
        )
        rows.append(_race(f"tokenizing {work}", "`CountVectorizer`", *both, X))
    return {"tokenizing": [RATIO_HEADER, *rows]}


def width(data):
    (texts, chinese, lines), rows = _inputs(data), []

    def wide_lsa(X):
        return lsa().set_params(truncatedsvd__n_components=300).fit_transform(X)

    def segmented_lsa(X):
        return lsa().fit_transform(for_peers(X))

    for name, kind in (("Random Indexing", RandomIndexingEmbedder), ("GloVe", GloVeEmbedder)):
        for work, X, embedder, peer in (
            ("Chinese", chinese, kind(), segmented_lsa),
            (f"{len(lines):,} one-line documents", lines, kind(), lsa().fit_transform),
            ("300 dimensions", texts, kind(300), wide_lsa),
        ):
            plain_chain(embedder).fit(texts[:5])
            rows.append(
                _race(
                    f"{name}, {work}",
                    "LSA",
                    plain_chain(embedder).fit_transform,
                    peer,
                    X,
                    repeats=1 if X is lines else 3,
                )
            )
        fit = plain_chain(kind()).fit_transform
        times = (seconds(fit, X, repeats=1) for X in ([" ".join(texts)], texts))
        rows.append(ratio_row(f"{name}, one huge document", "the same text in documents", *times))

    wide = topic_recipe().set_params(gloveembedder__n_components=300)
    wide.fit(texts[:200])
    rows.append(_race("topic recipe, 300 dimensions", "LSA", wide.fit_transform, wide_lsa, texts))

    corpus = CooccurrenceVectorizer().fit_transform(texts)
    glove = GloVeEmbedder(subsample=None, rescale=False)
    times = (timed(glove.fit_cooccurrence, corpus.cooccurrence)[1], timed(glove.fit, corpus)[1])
    rows.append(ratio_row("`fit_cooccurrence`", "`fit` on the corpus", *times))

    return {"width": [RATIO_HEADER, *rows]}


def vectors(data):
    from gensim.models import KeyedVectors

    rows = [ratio_row(*row) for row in vector_speed.measure(data.quick)]
    tokens = [text.lower().split() for text in data.labelled("20news")[0]]
    words = list(CooccurrenceVectorizer(min_count=1).fit(tokens).vocabulary_)
    words += [f"filler {row}" for row in range(0 if data.quick else 400_000 - len(words))]
    matrix = np.random.default_rng(0).standard_normal((len(words), 100), np.float32)
    keyed, embedder = KeyedVectors(100), PretrainedEmbedder(WordVectors(words, matrix))
    keyed.add_vectors(words, matrix)
    np.asarray(embedder.fit_transform(tokens[:5]))
    ours = seconds(lambda: np.asarray(embedder.transform(tokens)))
    _, theirs = timed(lambda: [keyed.get_mean_vector(t, pre_normalize=False) for t in tokens if t])
    rows.append(ratio_row("document means of 20news", "`get_mean_vector`", ours, theirs))
    return {"vectors": [RATIO_HEADER, *rows]}

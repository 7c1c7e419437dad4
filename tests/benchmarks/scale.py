"""How time and memory grow, how near the kernel is to the machine's limits, and Dask."""

import logging
import os
import tempfile
from pathlib import Path
from unittest import mock

import numpy as np
from sklearn.pipeline import make_pipeline
from threadpoolctl import threadpool_limits

from sklearn_wordspace import CooccurrenceVectorizer, GloVeEmbedder
from sklearn_wordspace.embedders.glove.descent import Solver, descend
from sklearn_wordspace.embedders.glove.parameters import Given, Side, start_block
from sklearn_wordspace.embedders.glove.tiles import Tile
from sklearn_wordspace.text.counting.counters import BYTES_PER_CELL

from .common import in_new_process, peak_bytes, seconds, stanford_settings, timed


def _fit_file(path):
    vectorizer, embedder = stanford_settings()
    embedder.set_params(max_iter=5).fit(["a b c"])
    before = peak_bytes()
    with open(path, encoding="utf-8") as file:
        corpus, reading = timed(vectorizer.fit_transform, file)
    read, training = peak_bytes() - before, timed(embedder.fit, corpus)[1]
    return (
        corpus.word_counts.sum(),
        reading + training,
        read,
        peak_bytes() - before,
        corpus.cooccurrence.nnz,
    )


def growth(data):
    articles, rows = data.articles(), []
    with tempfile.TemporaryDirectory() as folder:
        for step in (10, 5, 2, 1):
            path = Path(folder, "corpus.txt")
            path.write_text("".join(articles[::step]), encoding="utf-8")
            tokens, spent, read, peak, cells = in_new_process(_fit_file, path)
            figures = (tokens / 1e6, cells / 1e6, spent, peak / 1e6, read / tokens, peak / cells)
            rows.append([f"{figure:.1f}" for figure in figures])
    header = [
        "M tokens",
        "M cells",
        "seconds",
        "peak MB",
        "bytes per token, read",
        "bytes per cell",
    ]
    return {"growth": [header, *rows]}


def _nanoseconds_per_cell(n_components, n_words, n_cells=4_000_000):
    rng = np.random.default_rng(0)
    rows, columns = rng.integers(n_words, size=(2, n_cells), dtype=np.uint32)
    cells = Tile(
        rows << 16 | columns, rng.random(n_cells, np.float32), np.ones(n_cells, np.float32)
    )
    nothing = Given(np.empty(0, int), Side(np.empty((0, n_components)), *np.empty((2, 0))))
    blocks = [
        start_block(np.ones(n_words, bool), nothing, seed, n_components, 1) for seed in (0, 1)
    ]
    return seconds(descend, cells, *blocks, Solver(0.1, True, True), repeats=5) / n_cells * 1e9


def _stream(block, passes):
    for _ in range(passes):
        np.add(block, np.float32(1), out=block)


def kernel(data):
    rows = []
    with threadpool_limits(1):
        square = np.ones((2000, 2000), np.float32)
        arithmetic = 2 * 2000**3 / seconds(np.matmul, square, square) / 1e9
    for size in (50, 100, 300):
        # 4,400 words is a group of wiki17m; 12 words stay in the first-level cache.
        spent, cached = (_nanoseconds_per_cell(size, n_words) for n_words in (4400, 12))
        with mock.patch.dict(os.environ, NUMBA_CPU_NAME="haswell", NUMBA_CPU_FEATURES="+avx2,+fma"):
            held = in_new_process(_nanoseconds_per_cell, size, 4400)
        block = np.zeros(2 * 4400 * size, np.float32)
        streaming = seconds(_stream, block, 200) / 200 / 4400 * 1e9
        figures = (spent, held, cached, streaming, 6 * size / arithmetic)
        rows.append([str(size), *(f"{figure:.1f}" for figure in figures)])
    header = [
        "dimensions",
        "ns per cell",
        "held to AVX2",
        "all in L1",
        "memory bound",
        "arithmetic bound",
    ]
    return {"kernel": [header, *rows]}


def _on_cluster(data, pattern, model, memory_limit):
    """Return the seconds, the word scores and how much the client's peak memory grew."""
    import dask.bag
    from distributed import Client

    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with Client(memory_limit=memory_limit, silence_logs=logging.ERROR, **options):
        model.fit(dask.bag.from_sequence(["a b c " * 500] * 8, npartitions=4))
        before = peak_bytes()
        spent = timed(model.fit, dask.bag.read_text(pattern))[1]
        grown = peak_bytes() - before
    return spent, f"{grown / 1e6:.0f}", *data.word_scores(model[1].vectors_)


def on_dask(data):
    articles, rows = data.articles(), []
    with tempfile.TemporaryDirectory() as folder:
        for part, lines in enumerate(np.array_split(np.array(articles, object), 16)):
            Path(folder, f"{part:02}.txt").write_text("".join(lines), encoding="utf-8")
        pattern = f"{folder}/*.txt"
        default = make_pipeline(CooccurrenceVectorizer(), GloVeEmbedder(random_state=0))
        for name, model in (
            ("default GloVe", default),
            ("Stanford's settings", make_pipeline(*stanford_settings())),
        ):
            spent, *rest = in_new_process(_on_cluster, data, pattern, model, "auto")
            local = timed(model.fit(articles[:20]).fit, articles)[1]
            rows.append(
                [f"{name}, local", f"{local:.1f}", "", *data.word_scores(model[1].vectors_)]
            )
            rows.append([f"{name}, two workers", f"{spent:.1f}", *rest])
        model.set_params(cooccurrencevectorizer__window=200, gloveembedder__max_iter=2)
        size = model[0].fit_transform(articles).cooccurrence.nnz * BYTES_PER_CELL
        spent, *rest = in_new_process(_on_cluster, data, pattern, model, "750MB")
        name = f"window 200, 2 epochs: {size / 1e9:.1f} GB of cells on two workers of 0.75 GB"
        rows.append([name, f"{spent:.1f}", *rest])
    return {
        "dask": [
            ["", "seconds", "client's growth, MB", "analogies", "WS-353", "MEN", "SimLex"],
            *rows,
        ]
    }

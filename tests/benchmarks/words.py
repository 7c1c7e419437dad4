"""Word vectors on wiki17m: their quality, and the time they take beside gensim and Stanford."""

import multiprocessing
import subprocess
import tempfile
from pathlib import Path

from sklearn.pipeline import make_pipeline

from sklearn_wordspace import (
    GloVeEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
    read_stanford_vectors,
)

from .common import (
    RATIO_HEADER,
    in_new_process,
    peak_bytes,
    ratio_row,
    stanford_settings,
    timed,
    word2vec,
)

HEADER = ["", "seconds", "analogies", "WS-353", "MEN", "SimLex"]


def against_gensim(data):
    articles, rows, times = data.articles(), [], {}
    for name, kind in (
        ("GloVe", GloVeEmbedder),
        ("Random Indexing", RandomIndexingEmbedder),
        ("SVD", SVDEmbedder),
    ):
        kind().fit(articles[:20])
        model, times[name] = timed(kind(random_state=0).fit, articles)
        rows.append([f"default {name}", f"{times[name]:.1f}", *data.word_scores(model.vectors_)])
    sentences = [line.split() for line in articles]
    for name, skip_gram in (("CBOW", 0), ("skip-gram", 1)):
        learned, times[name] = timed(word2vec, sentences, sg=skip_gram)
        scores = data.word_scores(WordVectors(learned.index_to_key, learned.vectors))
        rows.append([f"gensim {name}", f"{times[name]:.1f}", *scores])
    speed = ratio_row("default GloVe", "gensim skip-gram", times["GloVe"], times["skip-gram"])
    return {"words": [HEADER, *rows], "words-speed": [RATIO_HEADER, speed]}


def _ours(path, train, n_jobs=None):
    """Return the result, seconds and peak memory of going from the file to vectors or counts."""
    vectorizer, embedder = stanford_settings()
    for step in (vectorizer, embedder):
        step.set_params(n_jobs=n_jobs)

    def run(documents):
        if train:
            return make_pipeline(vectorizer, embedder).fit(documents)[1].vectors_
        return vectorizer.fit_transform(documents).cooccurrence.nnz

    run(["a b c"] * 5)
    with open(path, encoding="utf-8") as file:
        return *timed(run, file), peak_bytes()


def _stanford(programs, folder):
    """Run the four programs with the settings of their demo, and return the seconds of each."""

    def run(command, source, sink):
        name, *options = f"{command} -verbose 0".split()
        with open(folder / source, "rb") as stdin, open(folder / sink, "wb") as stdout:
            files = {"stdin": stdin, "stdout": stdout, "stderr": subprocess.DEVNULL, "cwd": folder}
            return timed(subprocess.run, [programs / name, *options], check=True, **files)[1]

    training = f"-x-max 10 -iter 15 -vector-size 50 -threads {multiprocessing.cpu_count()}"
    files = "-input-file shuffled.bin -vocab-file vocab.txt -save-file vectors -binary 1"
    return [
        run("vocab_count -min-count 5", "corpus.txt", "vocab.txt"),
        run("cooccur -memory 4 -vocab-file vocab.txt -window-size 15", "corpus.txt", "cells.bin"),
        run("shuffle -memory 4", "cells.bin", "shuffled.bin"),
        run(f"glove {training} {files}", "vocab.txt", "log"),
    ]


def against_stanford(data):
    if data.stanford is None:
        return {}
    with tempfile.TemporaryDirectory() as name:
        folder, corpus = Path(name), Path(name, "corpus.txt")
        corpus.write_text("".join(data.articles()), encoding="utf-8")
        n_cells, counting, counting_peak = in_new_process(_ours, corpus, False)
        vectors, training, peak = in_new_process(_ours, corpus, True)
        _, one_thread, _ = in_new_process(_ours, corpus, True, 1)
        steps = _stanford(data.stanford.resolve(), folder)
        theirs = read_stanford_vectors(folder / "vectors.bin", folder / "vocab.txt")
        their_cells = (folder / "cells.bin").stat().st_size // 16
    return {
        "stanford-speed": [
            RATIO_HEADER,
            ratio_row("text → vectors", "all four programs", training, sum(steps)),
            ratio_row("text → matrix", "`vocab_count` + `cooccur`", counting, sum(steps[:2])),
            ratio_row("text → vectors, two threads", "our one thread", training, one_thread),
        ],
        "stanford": [
            ["", "cells", "peak GB, vectors", "peak GB, matrix", *HEADER[2:]],
            [
                "ours",
                f"{n_cells:,}",
                f"{peak / 1e9:.2f}",
                f"{counting_peak / 1e9:.2f}",
                *data.word_scores(vectors),
            ],
            ["Stanford's", f"{their_cells:,}", "", "", *data.word_scores(theirs)],
        ],
    }

"""Word vectors: their quality, and the time they take beside fastText, gensim and Stanford."""

import multiprocessing
import re
import subprocess
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np
from scipy.stats import spearmanr
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from sklearn_wordspace import (
    GloVeEmbedder,
    RandomIndexingEmbedder,
    SVDEmbedder,
    WordVectors,
    read_stanford_vectors,
)

from .common import (
    RATIO_HEADER,
    duration,
    in_new_process,
    peak_bytes,
    ratio_row,
    seconds,
    stanford_settings,
    timed,
    word2vec,
)

HEADER = ["", "seconds", "analogies", "WS-353", "MEN", "SimLex"]


RARE = "EN-RW-STANFORD.txt"
PAIRS = {
    "WS-353": "wordsim353.tsv",
    "MEN": "men3000.txt",
    "SimLex": "simlex999.txt",
    "SimVerb": "EN-SimVerb-3500.txt",
    "Verb-143": "EN-VERB-143.txt",
    "MTurk": "EN-MTurk-771.txt",
    "rare, seen": RARE,
}
WIDE_HEADER = ["", "seconds", "analogies", "semantic", "syntactic", *PAIRS, "rare, all"]


def _row(data, name, spent, vectors, vector_of=None):
    """Score `vectors`. `vector_of` gives a vector for any word, or raises KeyError."""
    folder = data.folder / "words"
    analogies = vectors.evaluate_analogies(folder / "questions-words.txt", max_words=30_000)
    sections = [item for item in analogies.sections.items() if item[1].n_scored]
    halves = []
    for syntactic in (False, True):
        own = [one for key, one in sections if key.startswith("gram") == syntactic]
        halves.append(np.average([one.score for one in own], weights=[one.n_scored for one in own]))
    pairs = [vectors.evaluate_word_pairs(folder / file).score for file in PAIRS.values()]
    rare = [line.lower().split() for line in (folder / RARE).read_text().splitlines()]

    def cosine(*words):
        with suppress(KeyError):
            first, second = normalize([(vector_of or vectors.__getitem__)(word) for word in words])
            return first @ second
        return 0

    every = spearmanr([cosine(*pair) for *pair, _ in rare], [float(row[2]) for row in rare])[0]
    return [name, f"{spent:.1f}", analogies.score, *halves, *pairs, every]


def _ours_and_fasttext(data, lines, embedders):
    """Return the rows of our `embedders` and of fastText, and the seconds of each."""
    import fasttext

    rows, times = [], {}
    for name, embedder in embedders.items():
        embedder.set_params(random_state=0).fit(lines[:20])
        times[name] = seconds(embedder.fit, lines)
        rows.append(_row(data, name, times[name], embedder.vectors_))
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "corpus.txt")).write_text("".join(lines), encoding="utf-8")
        settings = {"thread": multiprocessing.cpu_count(), "verbose": 0}
        model, times["fastText"] = timed(fasttext.train_unsupervised, str(path), **settings)
    words = embedder.vectors_.words
    vectors = WordVectors(words, list(map(model.get_word_vector, words)))
    return [*rows, _row(data, "fastText", times["fastText"], vectors, model.get_word_vector)], times


def _gloves():
    return {"default GloVe": GloVeEmbedder(), "with `subwords`": GloVeEmbedder(subwords=True)}


def against_peers(data):
    articles = data.articles()
    others = {"default Random Indexing": RandomIndexingEmbedder(), "default SVD": SVDEmbedder()}
    rows, times = _ours_and_fasttext(data, articles, others | _gloves())
    learned, spent = timed(word2vec, [line.split() for line in articles], sg=1)
    rows.append(
        _row(data, "gensim skip-gram", spent, WordVectors(learned.index_to_key, learned.vectors))
    )
    speeds = [
        ratio_row("default GloVe", "gensim skip-gram", times["default GloVe"], spent),
        ratio_row("with `subwords`", "fastText", times["with `subwords`"], times["fastText"]),
    ]
    return {"words": [WIDE_HEADER, *rows], "words-speed": [RATIO_HEADER, *speeds]}


def on_other_text(data):
    texts = (text for name in ("20news", "bbc", "agnews") for text in data.labelled(name)[0])
    lines = [" ".join(re.findall("[a-z]+", text.lower())) + "\n" for text in texts]
    return {"other-words": [WIDE_HEADER, *_ours_and_fasttext(data, lines, _gloves())[0]]}


def _utilization(path, n_jobs):
    """Return the seconds of a fit, and those that all threads together spent working."""
    chain = make_pipeline(*(step.set_params(n_jobs=n_jobs) for step in stanford_settings()))
    chain.fit(["a b c"] * 5)
    with open(path, encoding="utf-8") as file:
        before = time.process_time()
        return timed(chain.fit, file)[1], time.process_time() - before


def two_threads(data):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "corpus.txt")).write_text("".join(data.articles()), encoding="utf-8")
        runs = [[in_new_process(_utilization, path, n) for n in (1, 2)] for _ in range(3)]
    (alone, _), (both, work) = np.median(runs, axis=0)
    header = ["one thread", "two", "ratio", "serial share", "the work takes, on two"]
    shares = (f"{alone / both:.2f}×", f"{(2 * both - work) / work:.0%}", f"{work / alone:.2f}×")
    return {"threads": [header, [duration(alone), duration(both), *shares]]}


def _ours(path, train):
    """Return the result, seconds and peak memory of going from the file to vectors or counts."""
    vectorizer, embedder = stanford_settings()

    def run(documents):
        if train:
            return make_pipeline(vectorizer, embedder).fit(documents)[1].vectors_
        return vectorizer.fit_transform(documents).cooccurrence.nnz

    run(["a b c"] * 5)
    with open(path, encoding="utf-8") as file:
        return *timed(run, file), peak_bytes()


def _our_runs(path):
    return [[in_new_process(_ours, path, train) for train in (False, True)] for _ in range(2)]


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
        # Our runs are short, so a slow minute of the machine must not catch them all.
        runs = _our_runs(corpus)
        steps = _stanford(data.stanford.resolve(), folder)
        runs += _our_runs(corpus)
        (n_cells, _, counting_peak), (vectors, _, peak) = runs[-1]
        counting, training = np.median([[spent for _, spent, _ in run] for run in runs], axis=0)
        theirs = read_stanford_vectors(folder / "vectors.bin", folder / "vocab.txt")
        their_cells = (folder / "cells.bin").stat().st_size // 16
    return {
        "stanford-speed": [
            RATIO_HEADER,
            ratio_row("text → vectors", "all four programs", training, sum(steps)),
            ratio_row("text → matrix", "`vocab_count` + `cooccur`", counting, sum(steps[:2])),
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

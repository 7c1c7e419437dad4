"""What the benchmarks share: data, the models under test, and ways to measure."""

import gc
import gzip
import json
import multiprocessing
import re
import time
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.cluster import KMeans
from sklearn.decomposition import TruncatedSVD
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer

from sklearn_wordspace import (
    CooccurrenceVectorizer,
    DocumentVectorizer,
    GloVeEmbedder,
    topic_pipeline,
)

SETS = {
    "20news": "20newsgroups",
    "bbc": "bbc",
    "agnews": "agnews_test",
    "r8": "r8",
    "stackov.": "stackoverflow",
    "snippets": "searchsnippets",
    "ohsumed": "ohsumed",
    "zh": "thucnews_titles_zh",
}
EVERYDAY = {
    "banking": "banking77",
    "clinc": "clinc150",
    "som": "headlines_som",
    "amh": "news_amh",
    "fra": "news_fra",
    "sna": "news_sna",
}
RATIO_HEADER = ["work", "against", "ours", "theirs", "ratio"]


@dataclass(frozen=True)
class Data:
    """The data folder. In quick mode it gives a part of everything."""

    folder: Path
    quick: bool
    stanford: Path | None = None

    def labelled(self, name, field="label"):
        path = f"clustering/{SETS[name]}" if name in SETS else f"everyday/{EVERYDAY[name]}"
        with gzip.open(self.folder / f"{path}.jsonl.gz", "rb") as file:
            rows = [json.loads(line) for line in file]
        if self.quick:
            rows = [rows[i] for i in np.random.default_rng(0).permutation(len(rows))[:2000]]
        return [row["text"] for row in rows], np.array([row[field] for row in rows])

    def out_of_scope(self):
        with gzip.open(self.folder / "outliers" / "clinc_out_of_scope.jsonl.gz", "rb") as file:
            return [json.loads(line)["text"] for line in file]

    def articles(self):
        with gzip.open(self.folder / "words" / "wiki17m.txt.gz", "rt", encoding="utf-8") as file:
            lines = list(file)
        return lines[::20] if self.quick else lines

    def word_scores(self, vectors):
        words = self.folder / "words"
        pairs = ("wordsim353.tsv", "men3000.txt", "simlex999.txt")
        analogies = vectors.evaluate_analogies(words / "questions-words.txt", max_words=30_000)
        return [analogies.score, *(vectors.evaluate_word_pairs(words / f).score for f in pairs)]


def plain_chain(embedder, **counting):
    embedder.set_params(random_state=0)
    return make_pipeline(CooccurrenceVectorizer(**counting), embedder, DocumentVectorizer())


def topic_recipe(embedder=None):
    """The steps of `topic_pipeline` that make document vectors, with another embedder if given."""
    chain = topic_pipeline(random_state=0)[:-1]
    if embedder is not None:
        chain.steps[1] = (type(embedder).__name__.lower(), embedder)
        embedder.set_params(subwords=True, random_state=0)
    return chain


def stanford_settings():
    """Our steps for the cells and the loss of Stanford's demo."""
    return (
        CooccurrenceVectorizer(window=15, window_weighting="harmonic", min_count=5),
        GloVeEmbedder(50, x_max=10, negative=0, subsample=None, random_state=0),
    )


def tfidf():
    return TfidfVectorizer(max_df=0.5, min_df=3, stop_words="english", sublinear_tf=True)


def lsa():
    return make_pipeline(tfidf(), TruncatedSVD(100, random_state=0), Normalizer())


def for_peers(texts):
    """The peers cannot read unsegmented Chinese, so they get rjieba's words."""
    import rjieba

    chinese = np.mean([bool(re.search("[\u4e00-\u9fff]", text)) for text in texts]) > 0.5
    return [" ".join(rjieba.cut(text)) for text in texts] if chinese else texts


def word2vec(sentences, **settings):
    from gensim.models import Word2Vec

    # gensim ignores what follows a sentence's 10,000th token.
    pieces = [s[i : i + 10_000] for s in sentences for i in range(0, len(s), 10_000)]
    epochs = 20 if sum(map(len, pieces)) < 1e6 else 5
    workers = multiprocessing.cpu_count()
    return Word2Vec(pieces, vector_size=100, epochs=epochs, workers=workers, **settings).wv


def nmi(features, labels):
    runs = (KMeans(len(set(labels)), random_state=seed) for seed in range(5))
    return np.mean(
        [normalized_mutual_info_score(labels, run.fit_predict(features)) for run in runs]
    )


def timed(function, *arguments, **settings):
    """Return the result of one call, and its seconds."""
    gc.collect()
    start = time.perf_counter()
    result = function(*arguments, **settings)
    return result, time.perf_counter() - start


def seconds(function, *arguments, repeats=3):
    """Return the median time of some calls."""
    return float(np.median([timed(function, *arguments)[1] for _ in range(repeats)]))


def peak_bytes():
    """Return this process's peak resident memory (Linux)."""
    return 1024 * int(re.search(r"VmHWM:\s+(\d+)", Path("/proc/self/status").read_text())[1])


def in_new_process(function, *arguments):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def duration(value):
    return f"{value * 1000:.3g} ms" if value < 0.1 else f"{value:.{3 if value < 999 else 4}g} s"


def ratio_row(work, peer, ours, theirs):
    """A row under RATIO_HEADER. The ratio is their time over ours."""
    return [work, peer, duration(ours), duration(theirs), f"{theirs / ours:.3g}×"]

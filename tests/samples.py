"""Made-up corpora, and the formulas written as plainly as possible."""

import os
import subprocess
import sys

import numpy as np
from hypothesis import strategies as st

THREE_SENTENCES = ["I like deep learning.", "I like NLP.", "I enjoy flying."]

token_lists = st.lists(st.lists(st.sampled_from("abcdefg"), max_size=12), min_size=1, max_size=6)
corpora = token_lists.filter(lambda documents: any(len(tokens) > 1 for tokens in documents))


def topical_documents(n_documents, n_topics=3, length=30, seed=0):
    """Each document mixes common words with the Zipf-distributed words of its topic."""
    rng = np.random.default_rng(seed)
    labels = np.arange(n_documents) % n_topics
    zipf = 1 / np.arange(1, 81)
    ranks = rng.choice(80, (n_documents, length), p=zipf / zipf.sum())
    own = rng.random(ranks.shape) < 0.5
    texts = [
        " ".join(
            f"t{label}w{rank}" if mine else f"c{rank}" for rank, mine in zip(*row, strict=True)
        )
        for label, *row in zip(labels, ranks, own, strict=True)
    ]
    return texts, labels


def hard_documents(n_documents=2400, seed=0, own=0.3, length=9):
    """Short documents in twelve uneven classes, three to a theme, with rare and stray words."""
    rng = np.random.default_rng(seed)
    sizes = np.tile([3, 2, 1], 4) * np.repeat([4, 3, 3, 2], 3)
    labels = rng.choice(12, n_documents, p=sizes / sizes.sum())
    zipf = 1 / np.arange(3, 153)
    ranks = rng.choice(150, (n_documents, length), p=zipf / zipf.sum())
    kinds = rng.choice(4, ranks.shape, p=[own, 0.2, 0.1, 0.7 - own])
    stems = np.array([labels[:, None], 12 + labels[:, None] // 3], int).repeat(length, axis=2)
    stems = np.choose(kinds, [*stems, rng.integers(12, size=ranks.shape), 16])
    words = ["".join(letters) for letters in rng.choice(list("ghijklmnopqrstuvwxyz"), (2550, 7))]
    return [" ".join(words[at] for at in row) for row in 150 * stems + ranks], labels


def two_languages(n_documents=1200):
    """Four subjects, each in two languages that share no word."""
    texts, subjects = topical_documents(n_documents, n_topics=4, length=16)
    languages = np.arange(n_documents) // 4 % 2
    other = str.maketrans("tcw", "xyz")
    pairs = zip(texts, languages, strict=True)
    return [text.translate(other) if own else text for text, own in pairs], subjects, languages


def knowing_vectors(classes, noise=0.15):
    """What an encoder would give that knows each document's class."""
    return np.eye(32)[classes] + noise * np.random.default_rng(0).normal(size=(len(classes), 32))


def plain_counts(documents, words, window, weight=lambda offset: 1):
    """X[i, j], where `weight` takes the signed distance from word i to word j."""
    counts = np.zeros((len(words), len(words)))
    for tokens in documents:
        ids = [words.index(token) for token in tokens if token in words]
        for here, i in enumerate(ids):
            for there, j in enumerate(ids):
                if 0 < abs(there - here) <= window:
                    counts[i, j] += weight(there - here)
    return counts


def plain_ppmi(counts):
    with np.errstate(all="ignore"):
        ratios = counts * counts.sum() / np.outer(counts.sum(axis=1), counts.sum(axis=0))
        return np.where(ratios > 1, np.log(ratios), 0)


def run_python(code, **environment):
    """Run `code` in a new process and return what it printed."""
    done = subprocess.run(
        [sys.executable, "-c", code],
        env=os.environ | environment,
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout

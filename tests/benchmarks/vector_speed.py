"""Vector files and queries, timed against gensim."""

import tempfile
import time
from pathlib import Path

import numpy as np
lazy from gensim.models import KeyedVectors

from sklearn_wordspace.vectors.word_vectors import WordVectors

ANALOGY_WORDS = 30_000


def measure(quick: bool) -> list[tuple[str, str, float, float]]:
    """Return rows of (work, peer, our seconds, the peer's seconds)."""
    with tempfile.TemporaryDirectory() as folder:
        _race(Path(folder), n_words=200, n_questions=10, n_queries=10)  # Compiles the kernels.
        if quick:
            return _race(Path(folder), n_words=40_000, n_questions=2_000, n_queries=1_000)
        return _race(Path(folder), n_words=400_000, n_questions=19_544, n_queries=1_000)


def _race(folder, n_words, n_questions, n_queries):
    rng = np.random.default_rng(0)
    words = [f"word{row}" for row in range(n_words)]
    ours = WordVectors(words, 0.4 * rng.standard_normal((n_words, 100), dtype=np.float32))
    theirs = KeyedVectors(100)
    theirs.add_vectors(words, ours.matrix)

    text, binary, questions = (str(folder / name) for name in ("v.txt", "v.bin", "questions.txt"))
    theirs.save_word2vec_format(binary, binary=True)
    picks = rng.integers(min(n_words, ANALOGY_WORDS), size=(n_questions, 4))
    lines = [": all", *(" ".join(words[row] for row in pick) for pick in picks)]
    Path(questions).write_text("\n".join(lines))
    queries = [words[row] for row in rng.integers(n_words, size=n_queries)]

    # Both sides load the files that gensim wrote.
    races = {
        "save text vectors": (
            lambda: ours.save(folder / "ours.txt"),
            lambda: theirs.save_word2vec_format(text),
        ),
        "load text vectors": (
            lambda: WordVectors.load(text).vocabulary,
            lambda: KeyedVectors.load_word2vec_format(text),
        ),
        "load binary vectors": (
            lambda: WordVectors.load(binary).vocabulary,
            lambda: KeyedVectors.load_word2vec_format(binary, binary=True),
        ),
        "analogy evaluation": (
            lambda: ours.evaluate_analogies(questions, max_words=ANALOGY_WORDS),
            lambda: theirs.evaluate_word_analogies(questions, restrict_vocab=ANALOGY_WORDS),
        ),
        f"{n_queries:,} neighbour queries": (
            lambda: ours.most_similar_batch(queries),
            lambda: [theirs.most_similar(word) for word in queries],
        ),
    }
    return [
        (work, "gensim", _seconds(our_way), _seconds(their_way))
        for work, (our_way, their_way) in races.items()
    ]


def _seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start

"""Record what gensim 4.4 gives, which runs on Python 3.13 at most.

It first reads ours.txt, ours.bin and ours.glove, which `WordVectors.save` wrote of `MATRIX`.
"""

import json
from pathlib import Path

import numpy as np
from gensim.models import KeyedVectors

HERE = Path(__file__).parent
WORDS = [f"w{row}" for row in range(297)] + ["W5", "café", "猫"]
MATRIX = np.random.default_rng(0).normal(size=(300, 6)).astype(np.float32)
QUERIES = [
    ("w1", []),
    (["w1", "猫"], "w3"),
    ([], ["w3"]),
    (np.arange(6.0), []),
    ([np.arange(6.0), "w2"], [np.ones(6)]),
]


def keyed_vectors(words, matrix):
    keyed = KeyedVectors(matrix.shape[1])
    keyed.add_vectors(words, matrix)
    return keyed


keyed = keyed_vectors(WORDS, MATRIX)
blank = keyed_vectors([" ", "a", "", "\t", "\u3000"], np.arange(10).reshape(5, 2) / 4)
for suffix in ("txt", "bin", "glove"):
    binary, header = suffix == "bin", suffix != "glove"
    path = str(HERE / f"ours.{suffix}")
    read = KeyedVectors.load_word2vec_format(path, binary=binary, no_header=not header)
    assert read.index_to_key == WORDS and np.array_equal(read.vectors, MATRIX)
    keyed.save_word2vec_format(str(HERE / f"theirs.{suffix}"), binary=binary, write_header=header)
    if not binary:
        blank.save_word2vec_format(str(HERE / f"blank.{suffix}"), write_header=header)

lines = []
for index, picks in enumerate(np.random.default_rng(1).integers(0, 230, (200, 3))):
    a, b, c = (f"w{row}" for row in picks)
    answer = keyed.most_similar([b, c], [a])[index % 2][0]
    lines += [f": part{index}"] * (index % 100 == 0)
    lines.append(f"{a.upper() if index % 7 == 0 else a} {b} {c} {answer}")
(HERE / "analogies.txt").write_text("\n".join(lines), encoding="utf-8")
picks = np.random.default_rng(2).integers(0, [[150, 170, 9]] * 80)
(HERE / "pairs.txt").write_text("".join(f"W{a}\tw{b + 150}\t{rating}\n" for a, b, rating in picks))

_, spearman, unknown_percent = keyed.evaluate_word_pairs(HERE / "pairs.txt")
outputs = {
    "neighbours": [keyed.most_similar(*query, 1000) for query in QUERIES],
    "similarity": float(keyed.similarity("w1", "w2")),
    "analogy": keyed.most_similar(["w2", "w3"], ["w1"]),
    "pairs": [spearman[0], unknown_percent],
}
for case in ((words, ignore) for words in (200, 300) for ignore in (True, False)):
    score, sections = keyed.evaluate_word_analogies(HERE / "analogies.txt", *case)
    counts = [len(part["correct"]) + len(part["incorrect"]) for part in sections]
    outputs[f"analogies {case}"] = [score, counts]
(HERE / "outputs.json").write_text(json.dumps(outputs))

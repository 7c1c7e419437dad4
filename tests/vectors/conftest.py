import json
from pathlib import Path

import numpy as np
import pytest

from sklearn_wordspace.vectors.word_vectors import WordVectors


@pytest.fixture(scope="session")
def vectors():
    words = [f"w{row}" for row in range(297)] + ["W5", "café", "猫"]
    return WordVectors(words, np.random.default_rng(0).normal(size=(300, 6)))


@pytest.fixture(scope="session")
def gensim_files():
    return Path(__file__).parent / "gensim_4_4"


@pytest.fixture(scope="session")
def gensim(gensim_files):
    """What gensim made of `vectors`."""
    return json.loads((gensim_files / "outputs.json").read_text())


@pytest.fixture
def write(tmp_path):
    def write(content, name="file"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write

"""Threads, forks, other processes, and Ctrl-C."""

import _thread
import hashlib
import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from sklearn_wordspace import GloVeEmbedder, RandomIndexingEmbedder, SVDEmbedder
from sklearn_wordspace.embedders.glove import training
from tests.samples import run_python, topical_documents

IMPORT = "from tests.core.test_processes import fingerprint\n"
ROOT = str(Path(__file__).parents[2])


def fingerprint(n_jobs=2):
    texts, digest = topical_documents(500, n_topics=20, length=60)[0], hashlib.sha256()
    for embedder in (GloVeEmbedder(16, max_iter=2), RandomIndexingEmbedder(), SVDEmbedder(4)):
        embedder.set_params(random_state=0, n_jobs=n_jobs)
        digest.update(embedder.fit_transform(texts).__array__().tobytes())
    return digest.hexdigest()


def test_another_process_gives_the_same_bits():
    expected, code = fingerprint(), IMPORT + "print(fingerprint(None))"
    for seed, threads in (("1", "1"), ("2", "2")):
        printed = run_python(code, PYTHONHASHSEED=seed, OMP_NUM_THREADS=threads, PYTHONPATH=ROOT)
        assert printed.strip() == expected


def test_fits_in_four_threads_agree():
    with ThreadPoolExecutor(4) as pool:
        assert set(pool.map(fingerprint, [2] * 4)) == {fingerprint()}


@pytest.mark.skipif(not hasattr(os, "fork"), reason="needs fork")
def test_a_fit_after_a_fork_finishes():
    code = IMPORT + (
        "import multiprocessing\n"
        "before = fingerprint()\n"
        "with multiprocessing.get_context('fork').Pool(1) as pool:\n"
        "    print(pool.apply(fingerprint) == before)"
    )
    assert run_python(code, PYTHONPATH=ROOT).strip() == "True"


def test_ctrl_c_stops_a_fit_within_a_few_tiles(monkeypatch):
    calls, train_tile = [], training._train_tile

    def interrupted(**arguments):
        calls.append(None)
        if len(calls) == 5:
            _thread.interrupt_main()
        return train_tile(**arguments)

    monkeypatch.setattr(training, "_train_tile", interrupted)
    with pytest.raises(KeyboardInterrupt):
        GloVeEmbedder(max_iter=10**6, n_jobs=2).fit(topical_documents(2000, n_topics=20)[0])
    assert len(calls) < 30

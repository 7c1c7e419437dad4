from concurrent.futures import ThreadPoolExecutor

from threadpoolctl import threadpool_info

from sklearn_wordspace import WordVectors
from sklearn_wordspace._core.threads import serial_blas, thread_count
from tests.samples import run_python


def test_a_query_does_not_wait_for_a_fit_that_holds_blas():
    vectors, before = WordVectors(["a", "b"], [[1, 0], [1, 0]]), threadpool_info()
    with ThreadPoolExecutor(1) as pool, serial_blas():
        assert pool.submit(vectors.most_similar, "a").result(timeout=120) == [("b", 1)]
    assert threadpool_info()[0] == before[0]


def test_scipys_blas_is_held_though_a_query_came_first():
    code = (
        "from sklearn_wordspace._core.threads import serial_blas\n"
        "with serial_blas(): pass\n"
        "import scipy.linalg, threadpoolctl\n"
        "with serial_blas(): print({p['num_threads'] for p in threadpoolctl.threadpool_info()})"
    )
    assert run_python(code).strip() == "{1}"


def test_joblibs_thread_limit_is_respected(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(None), thread_count(-1), thread_count(3)) == (1, 1, 3)

import time
from concurrent.futures import ThreadPoolExecutor

import joblib
import pytest
from hypothesis import given
from hypothesis import strategies as st
from threadpoolctl import threadpool_info

from sklearn_wordspace import WordVectors
from sklearn_wordspace._core.threads import serial_blas, thread_count, thread_map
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
    monkeypatch.delenv("MALLOC_TRIM_THRESHOLD_", raising=False)  # From another test's cluster.
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert (thread_count(None), thread_count(-1), thread_count(3)) == (1, 1, 3)


def test_joblibs_configuration_is_honoured():
    with joblib.parallel_config(n_jobs=1):
        assert (thread_count(None), thread_count(3)) == (1, 3)


@given(st.integers(0, 30), st.integers(1, 4))
def test_nested_maps_keep_their_order(length, n_jobs):
    def inner(number):
        return list(thread_map(str, range(number), n_jobs))

    expected = [list(map(str, range(number))) for number in range(length)]
    assert list(thread_map(inner, range(length), n_jobs)) == expected


def test_nothing_runs_on_after_an_error():
    running = set()

    def work(number):
        running.add(number)
        time.sleep(0.01)
        running.remove(number)
        return 1 / (number - 3)

    with pytest.raises(ZeroDivisionError):
        list(thread_map(work, range(20), 3))
    assert not running


def test_items_that_are_far_enough_apart_never_overlap():
    ended = set()

    def work(item):
        earlier_ended = ended.issuperset(range(item - 2))
        time.sleep(0.002 * (item % 5 == 0))
        ended.add(item)
        return earlier_ended

    assert all(thread_map(work, range(60), n_jobs=4, at_once=3))


def test_a_thread_that_outlives_the_main_one_can_fit_and_predict():
    code = (
        "import threading\n"
        "from sklearn_wordspace import TopicModel\n"
        "from tests.samples import topical_documents\n"
        "texts, model = topical_documents(3000)[0], TopicModel(3, random_state=0, n_jobs=2)\n"
        "def work():\n"
        "    threading.main_thread().join()\n"
        "    print(sorted(set(model.fit(texts).predict(texts).tolist())))\n"
        "threading.Thread(target=work).start()"
    )
    assert run_python(code).strip() == "[0, 1, 2]"

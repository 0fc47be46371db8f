import cv2
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import nodalong
from nodalong.core.threads import one_opencv_thread
from nodalong.learning.sources import simulated


def test_the_callers_threads_are_given_back_even_after_a_failure():
    before = cv2.getNumThreads()
    cv2.setNumThreads(3)
    wanted = cv2.getNumThreads()
    with pytest.raises(KeyError), one_opencv_thread():
        inside = cv2.getNumThreads()
        raise KeyError
    after = cv2.getNumThreads()
    cv2.setNumThreads(before)
    assert (inside, after) == (1, wanted)


def blas_threads():
    return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}


@pytest.mark.parametrize(
    "learn",
    [
        lambda data: nodalong.train("gait-stride", data, "model.npz"),
        lambda data: nodalong.evaluate("default-gait", data),
        lambda data: nodalong.compare(data),
    ],
    ids=["train", "evaluate", "compare"],
)
def test_learning_from_python_holds_both_libraries_to_one_thread(learn, monkeypatch, tmp_path):
    def report_threads(*_):
        raise LookupError(blas_threads(), cv2.getNumThreads())

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(simulated, "walk_up", report_threads)
    with threadpool_limits(2, "blas"):
        before = blas_threads()
        with pytest.raises(LookupError) as inside:
            learn("simulated:2x4")
        assert inside.value.args == ({1}, 1)
        assert blas_threads() == before

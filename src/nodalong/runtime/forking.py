"""Workers that are copies of this process, and so start at once, with nothing to import."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import Any, TypeVar

from threadpoolctl import threadpool_limits

from nodalong.core.errors import DeviceError

Task = TypeVar("Task")
Result = TypeVar("Result")

# These keep threads that Python does not know of.
_THREADED = {"torch", "onnxruntime", "ctranslate2", "qi", "pylsl"}
_work: Callable[[int], Any]  # In a worker, does the task with this number.


def can_fork() -> bool:
    """A copy has none of the other threads, so there must be none."""
    alone = threading.active_count() == 1 and _THREADED.isdisjoint(sys.modules)
    if cv2 := sys.modules.get("cv2"):
        alone = alone and cv2.getNumThreads() == 1
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def in_forks(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int, ordered: bool
) -> Iterator[Result]:
    """Each copy has the tasks already. However this process ends, the workers end with it."""
    pipe, context = os.pipe(), multiprocessing.get_context("fork")
    pool = ProcessPoolExecutor(jobs, context, _begin, (*pipe, lambda n: function(tasks[n])))
    try:
        waiting = deque(pool.submit(_do, number) for number in range(len(tasks)))
        # A result is let go once it has been handed over.
        futures = (waiting.popleft() for _ in tasks)
        for future in futures if ordered else as_completed(futures):
            yield future.result()
        pool.shutdown()
    except BrokenProcessPool as error:
        raise DeviceError("a worker was killed, perhaps for memory. Try fewer --jobs.") from error
    finally:
        for end in pipe:
            os.close(end)
        pool.shutdown()


def _do(number: int) -> Any:
    return _work(number)


def _begin(reading: int, writing: int, work: Callable[[int], Any]) -> None:
    global _work
    _work = work

    def follow_parent() -> None:
        os.read(reading, 1)
        os._exit(1)

    os.close(writing)
    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    for library in ("OPENCV_FOR_THREADS_NUM", "OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):
        os.environ[library] = "1"  # For those that are imported later.
    logger = logging.getLogger("nodalong")  # As silent as any other worker.
    logger.handlers, logger.propagate = [], False

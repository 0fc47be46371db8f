"""Workers that are copies of this process, and so start at once, with nothing to import."""

import logging
import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from concurrent.futures.process import BrokenProcessPool
from typing import TypeVar

from threadpoolctl import threadpool_limits

from nodalong.core.errors import DeviceError

Task = TypeVar("Task")
Result = TypeVar("Result")


def can_fork() -> bool:
    """A copy has none of the other threads, so there must be none. OpenCV keeps its own."""
    alone = threading.active_count() == 1 and "cv2" not in sys.modules
    return sys.platform == "linux" and alone and not multiprocessing.current_process().daemon


def in_forks(
    function: Callable[[Task], Result], tasks: Sequence[Task], jobs: int
) -> Iterator[Result]:
    """Each result as soon as it is ready. However this process ends, the workers end with it."""
    pipe = os.pipe()
    pool = ProcessPoolExecutor(jobs, multiprocessing.get_context("fork"), _begin, pipe)
    try:
        for future in as_completed([pool.submit(function, task) for task in tasks]):
            yield future.result()
        pool.shutdown()
    except BrokenProcessPool as error:
        raise DeviceError("a worker was killed, perhaps for memory. Try fewer --jobs.") from error
    finally:
        for end in pipe:
            os.close(end)
        pool.shutdown()


def _begin(reading: int, writing: int) -> None:
    def follow_parent() -> None:
        os.read(reading, 1)
        os._exit(1)

    os.close(writing)
    threading.Thread(target=follow_parent, daemon=True).start()
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threadpool_limits(1)
    os.environ["OPENCV_FOR_THREADS_NUM"] = "1"
    logger = logging.getLogger("nodalong")  # As silent as any other worker.
    logger.handlers, logger.propagate = [], False

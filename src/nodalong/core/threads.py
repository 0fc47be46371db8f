"""Keeping libraries on one thread. On work of this size their pools spin, and finish no sooner."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def one_opencv_thread() -> Iterator[None]:
    """Work without images never imports OpenCV, so it is not imported here either."""
    cv2 = sys.modules.get("cv2")
    if cv2 is None or (threads := cv2.getNumThreads()) == 1:
        yield
        return
    cv2.setNumThreads(1)
    try:
        yield
    finally:
        cv2.setNumThreads(threads)


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Finding the loaded libraries takes milliseconds, so keep this out of inner loops."""
    from threadpoolctl import threadpool_limits

    with threadpool_limits(1, "blas"):
        yield

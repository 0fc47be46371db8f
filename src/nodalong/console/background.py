"""Slow reading, kept out of a running trial's way."""

import os
import signal
from collections.abc import Callable
from typing import Any, TypeVar

from joblib.externals.loky import ProcessPoolExecutor

from nodalong.console.desk import Desk

Result = TypeVar("Result")

_IDLE_S = 120


class BackgroundWorker:
    """During a trial, work goes to a humbler process: a thread would share the interpreter lock."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._pool = ProcessPoolExecutor(1, timeout=_IDLE_S, initializer=_give_way)

    def __call__(self, work: Callable[..., Result], *arguments: Any) -> Result:
        if not self._desk.busy:
            return work(*arguments)
        result: Result = self._pool.submit(work, *arguments).result()
        return result

    def close(self) -> None:
        self._pool.shutdown(kill_workers=True)


def _give_way() -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches every process of a terminal.
    if hasattr(os, "nice"):
        os.nice(10)

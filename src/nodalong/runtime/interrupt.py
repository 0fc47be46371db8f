"""Ctrl-C, a kill or a closed terminal as an orderly stop."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_REASONS = {
    "SIGINT": "Ctrl-C was pressed",
    "SIGBREAK": "Ctrl-Break was pressed",
    "SIGTERM": "the program was told to end",
    "SIGHUP": "the terminal was closed",
}


@contextmanager
def signals_call(stop: Callable[[str], None] | None) -> Iterator[None]:
    """Within the block, the first signal to end calls `stop` with a reason.

    A second one, or any if there is no `stop`, raises KeyboardInterrupt, so clean-up still runs.
    """
    if threading.current_thread() is not threading.main_thread():
        yield
        return

    def on_signal(number: int, _: object) -> None:
        nonlocal stop
        if stop is None:
            raise KeyboardInterrupt
        first, stop = stop, None
        first(_REASONS[signal.Signals(number).name])

    numbers = [number for number in signal.Signals if number.name in _REASONS]
    # nohup ignores a hang-up on purpose.
    heeded = [n for n in numbers if n.name != "SIGHUP" or signal.getsignal(n) != signal.SIG_IGN]
    usual = {number: signal.signal(number, on_signal) for number in heeded}
    try:
        yield
    finally:
        for number, handler in usual.items():
            signal.signal(number, handler)

"""The actions under way, and the threads that carry them out."""

import threading
from collections.abc import Callable
from contextlib import suppress
from queue import SimpleQueue

from nodalong.core.actions import Progress, Status
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError
from nodalong.hardware.loss import loss


class ActionTracker:
    """Reports each action finished exactly once, whichever thread gets there first."""

    def __init__(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report
        self._open: list[int] = []
        self._lock = threading.RLock()

    def __contains__(self, action_id: int) -> bool:
        return action_id in self._open

    def open(self, action_id: int) -> None:
        with self._lock:
            self._open.append(action_id)

    def tell(self, action_id: int, status: Status, reason: str = "") -> None:
        with self._lock:
            if action_id in self._open:
                if status != "running":
                    self._open.remove(action_id)
                self._report(Progress(self._clock.stamp(), action_id, status, reason))

    def finish_all(self, status: Status, reason: str = "") -> None:
        with self._lock:
            for action_id in list(self._open):
                self.tell(action_id, status, reason)

    def lose(self, reason: str) -> None:
        self.finish_all("failed", reason)
        self._report(loss(self._clock.stamp(), reason))


class ActionQueue:
    """Carries out actions that wait for the robot, one after another."""

    def __init__(self, name: str, ledger: ActionTracker) -> None:
        self._ledger = ledger
        self._jobs: SimpleQueue[tuple[int | None, Callable[[], None]] | None] = SimpleQueue()
        self._thread = threading.Thread(target=self._work, name=name, daemon=True)
        self._thread.start()

    def add(self, action_id: int | None, job: Callable[[], None]) -> None:
        """A job that belongs to no action is always done, and reported to nobody."""
        self._jobs.put((action_id, job))

    def close(self) -> None:
        self._jobs.put(None)
        self._thread.join()

    def _work(self) -> None:
        for action_id, job in iter(self._jobs.get, None):
            if action_id is None:
                with suppress(DeviceError):
                    job()
                continue
            if action_id not in self._ledger:
                continue
            try:
                job()
            except Exception as error:  # Nobody is above this thread to hear of it otherwise.
                reason = str(error) if isinstance(error, DeviceError) else repr(error)
                self._ledger.tell(action_id, "failed", reason)
            else:
                self._ledger.tell(action_id, "done")

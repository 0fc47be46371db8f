"""Handles: the behaviors' view of actions under way. They change only through the inbox."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from nodalong.core.actions import NO_ACTION, Action, Progress, Status
from nodalong.core.decisions import Cancel, Command


@dataclass(eq=False, slots=True)
class Handle:
    action_id: int
    action: Action
    _encoder: "Encoder"
    status: Status = "pending"
    started: float | None = None
    ended: float | None = None
    reason: str = ""
    result: Any = None
    job: Callable[[], Any] | None = None  # What a `Compute` runs. It is never recorded.

    @property
    def finished(self) -> bool:
        return self.ended is not None

    def cancel(self) -> None:
        """Ask the robot to cut this action short. `status` follows when the robot confirms."""
        self._encoder.cancel(self)


class Encoder:
    """Numbers actions, passes them to `send`, and keeps their handles up to date.

    `adapt` may change an action first. One that it leaves out is done at once.
    """

    def __init__(
        self,
        send: Callable[[Command | Cancel], None],
        adapt: Callable[[Action], Action | None] = lambda action: action,
    ) -> None:
        self.now = 0.0
        self.changed = False  # Whether any handle changed in this tick.
        self._send, self._adapt = send, adapt
        self._count = 0
        self._skipped = False
        self._open: dict[int, Handle] = {}
        self._cancelled: set[int] = set()

    def perform(self, action: Action, job: Callable[[], Any] | None = None) -> Handle:
        if (adapted := self._adapt(action)) is None:
            self._skipped = True
            return Handle(NO_ACTION, action, self, "done", self.now, self.now)
        self._count += 1
        handle = self._open[self._count] = Handle(self._count, adapted, self, job=job)
        self._send(Command(self.now, self._count, adapted))
        return handle

    def job_of(self, action_id: int) -> Callable[[], Any] | None:
        return self._open[action_id].job

    def cancel(self, handle: Handle) -> None:
        if not handle.finished and handle.action_id not in self._cancelled:
            self._cancelled.add(handle.action_id)
            self._send(Cancel(self.now, handle.action_id))

    def update(self, now: float, reports: list[Progress]) -> None:
        """Begin a tick with the reports from the inbox."""
        self.now = now
        self.changed, self._skipped = bool(reports) or self._skipped, False
        for report in reports:
            if handle := self._open.get(report.action_id):
                self._apply(handle, report)

    def _apply(self, handle: Handle, report: Progress) -> None:
        handle.status, handle.reason, handle.result = report.status, report.reason, report.result
        if report.status == "running":
            handle.started = report.time
        elif report.status != "pending":
            handle.ended = report.time
            del self._open[handle.action_id]
            self._cancelled.discard(handle.action_id)

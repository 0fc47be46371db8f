"""Sending each action to the part of the rig that offers it, or to a thread of its own."""

import logging
import threading
from collections.abc import Callable
from typing import Any

import msgspec

from nodalong.core.actions import Action, Progress, Say, not_offered
from nodalong.core.rig import Actuator, Rig
from nodalong.records.recording.messages import as_recorded

log = logging.getLogger(__name__)


class Dispatcher:
    """Starts and cancels actions, and passes the reports on them to `put`.

    `lines` has the speech that the robot has yet to finish, by its id.
    """

    def __init__(self, rig: Rig, put: Callable[[Progress], None], lines: dict[int, str]) -> None:
        self.jobs: dict[int, threading.Thread] = {}
        self._rig, self._put, self._lines = rig, put, lines
        self._by_kind: dict[str, Actuator] = dict.fromkeys(rig.robot.profile.actions, rig.robot)
        self._by_kind |= {kind: part for part in rig.accessories for kind in part.offers}
        self._under_way: dict[int, Actuator] = {}

    def start(self) -> None:
        for part in (self._rig.robot, *self._rig.accessories):
            part.start(self._rig.clock, self._report)

    def perform(self, action_id: int, action: Action, job: Callable[[], Any] | None) -> None:
        if job:
            thread = threading.Thread(target=self._work, args=(action_id, job), daemon=True)
            self.jobs[action_id] = thread
            thread.start()
        elif part := self._by_kind.get(type(action).__name__):
            self._under_way[action_id] = part
            if isinstance(action, Say):
                self._lines[action_id] = action.text
            part.perform(action_id, action)
        else:
            self._put(not_offered(self._rig.clock.stamp(), action_id, action))

    def cancel(self, action_id: int) -> None:
        """A thread cannot be stopped, so a cancelled job runs on and its result is dropped."""
        if self.jobs.pop(action_id, None):
            self._put(Progress(self._rig.clock.stamp(), action_id, "cancelled"))
        elif part := self._under_way.get(action_id):
            part.cancel(action_id)

    def await_jobs(self, seconds: float) -> None:
        for thread in list(self.jobs.values())[:1]:
            thread.join(seconds)

    def _report(self, progress: Progress) -> None:
        if progress.status not in ("pending", "running"):
            self._lines.pop(progress.action_id, None)
            self._under_way.pop(progress.action_id, None)
        self._put(progress)

    def _work(self, action_id: int, job: Callable[[], Any]) -> None:
        try:
            ending = Progress(0.0, action_id, "done", result=as_recorded(job()))
        except (Exception, SystemExit) as error:
            log.debug("Action %d failed", action_id, exc_info=True)
            cause = f"{type(error).__name__}: {error}".encode(errors="replace").decode()
            ending = Progress(0.0, action_id, "failed", cause)
        if action_id in self.jobs:
            self._put(msgspec.structs.replace(ending, time=self._rig.clock.stamp()))
            self.jobs.pop(action_id, None)

"""Serving one visitor after another, unattended."""

import dataclasses
import logging
import threading
from collections import Counter
from collections.abc import Callable
from pathlib import Path

import msgspec

from nodalong.core.cues import Cue
from nodalong.core.errors import DeviceError, NodalongError
from nodalong.records.recording.messages import Item
from nodalong.records.recording.naming import next_recording
from nodalong.runtime.engine import DEVICE_FAILURES
from nodalong.runtime.interrupt import signals_call
from nodalong.runtime.loop import Loop, running
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.runtime.transcript import Line, Transcript

log = logging.getLogger(__name__)

_FIRST_PAUSE_S, _LONGEST_PAUSE_S = 0.5, 8.0


class DayResult(msgspec.Struct):
    """How many `visitors` there were, how their turns ended, and how often the rig was reopened."""

    visitors: int = 0
    outcomes: Counter[str] = msgspec.field(default_factory=Counter)
    reconnections: int = 0
    folder: Path | None = None


class OpenDay:
    """Serves one visitor after another.

    `open_rig` is called again after a failure, and `recorded` with each visitor's recording.
    """

    def __init__(
        self,
        open_rig: Callable[[], Setup],
        plan: Plan,
        folder: Path | None,
        recorded: Callable[[Path], object],
        show: Callable[[Line], None] | None = None,
    ) -> None:
        self._open_rig, self._plan, self._folder = open_rig, plan, folder
        self._recorded, self._show = recorded, show
        self._result = DayResult(folder=folder and folder.resolve())
        self._closing = threading.Event()
        self._pause = _FIRST_PAUSE_S

    def serve(self, visitors: int | None = None) -> DayResult:
        """A rig that will not open the first time is an error, since somebody is there to see."""
        self._next_recording()
        with signals_call(lambda _: self._closing.set()):
            setup: Setup | None = self._open_rig()
            while setup:
                try:
                    self._serve_on(dataclasses.replace(setup, keep_media=False), visitors)
                except DeviceError as error:
                    log.warning("%s", error)
                setup = self._reopen()
        return self._result

    def _serve_on(self, setup: Setup, visitors: int | None) -> None:
        if self._closing.is_set():
            setup.release()
            return
        with running(setup) as loop:
            while not self._closing.is_set() and self._turn(loop):
                self._pause = _FIRST_PAUSE_S
                if self._result.visitors == visitors:
                    self._closing.set()

    def _turn(self, loop: Loop) -> bool:
        """Wait for a visitor and serve them. False if the rig has failed."""
        result, came = self._result, False

        def notice(_: int, item: Item) -> None:
            nonlocal came
            came |= isinstance(item, Cue) and item.kind == "arrive"

        recording = self._next_recording()
        plan = dataclasses.replace(self._plan, seed=self._plan.seed + result.visitors)
        outcome = loop.trial(plan, recording, [notice, Transcript(self._show)])
        if loop.over:
            self._closing.set()
        if came:
            result.visitors += 1
            result.outcomes[outcome.name] += 1
        if recording and came:
            self._recorded(recording)
        elif recording:
            recording.unlink()
        return outcome.name not in DEVICE_FAILURES

    def _next_recording(self) -> Path | None:
        return self._folder and next_recording(self._folder, "visitor")

    def _reopen(self) -> Setup | None:
        while not self._closing.wait(self._pause):
            self._pause = min(2 * self._pause, _LONGEST_PAUSE_S)
            try:
                setup = self._open_rig()
            except NodalongError as error:
                log.warning("%s Trying again in %g s.", error, self._pause)
            else:
                self._result.reconnections += 1
                return setup
        return None

"""A trial's recording: its header from the plan, and the plan from its header."""

import time
from contextlib import ExitStack
from pathlib import Path

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.interpreter import shake_scorer
from nodalong.core.clock import Clock
from nodalong.core.percepts import Observation
from nodalong.files.yaml import validated
from nodalong.records.recording.header import ClockAnchor, Header
from nodalong.records.recording.messages import Item
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.writer import Recorder
from nodalong.runtime.plan import Plan, ProtocolFile
from nodalong.runtime.settings import Settings
from nodalong.runtime.setup import Setup
from nodalong.runtime.watchdog import START_UP_S
from nodalong.runtime.withholding import WordWithholder


def header_of(setup: Setup, plan: Plan, since: float = 0.0) -> Header:
    """`since` is the rig's time at which the trial's own starts."""
    return Header(
        seed=plan.seed,
        protocol=plan.protocol.model_dump(mode="json"),
        dialog=plan.dialog.model_dump(mode="json"),
        settings=plan.settings.model_dump(mode="json"),
        models=setup.perception.model_hashes | shake_scorer.model_hashes(),
        body=setup.rig.robot.body,
        sensors=setup.sensors,
        tick_rate=setup.tick_rate,
        real_people=setup.real_people,
        media=setup.keep_media,
        labels=dict(plan.labels),
        profile=setup.rig.robot.profile,
        anchor=_anchor(setup.rig.clock, since),
        cue_ends=True,
        attributions=True,
    )


def _anchor(clock: Clock, since: float) -> ClockAnchor | None:
    if not clock.paced:
        return None
    # Another thread can come between two readings, so the quickest of several rounds is taken.
    rounds = [(clock.stamp(), time.monotonic(), time.time(), clock.stamp()) for _ in range(5)]
    stamp, monotonic_s, utc_s, _ = min(rounds, key=lambda read: read[3] - read[0])
    elapsed = stamp - since
    return ClockAnchor(round(utc_s - elapsed, 4), round(monotonic_s - elapsed, 4))


def plan_of(recording: Recording, dialog: Dialog | None = None) -> Plan:
    header, source = recording.header, str(recording.path)
    return Plan(
        dialog or validated(header.dialog, Dialog, source),
        validated(header.protocol, ProtocolFile, source).root,
        validated(header.settings, Settings, source),
        header.seed,
        header.labels,
    )


class TrialRecorder:
    """A watcher that records, until `stack` is closed.

    The header gives the size of each camera's images, which only a first frame tells. So on a live
    rig the first items wait until every sensor has been heard from.
    """

    def __init__(
        self, path: Path, setup: Setup, plan: Plan, stack: ExitStack, since: float
    ) -> None:
        self._path, self._setup, self._plan, self._since = path, setup, plan, since
        self._stack = stack.enter_context(ExitStack())
        stack.callback(self._open)
        self._recorder: Recorder | None = None
        self._early: list[tuple[int, Item]] = []
        self._unheard = {s.name for s in setup.sensors if s.rate and not s.size}
        self._tried = False
        self._withholder = None if plan.settings.transcripts else WordWithholder(plan)
        if not (setup.rig.clock.paced and self._unheard):
            self._open()

    def __call__(self, tick: int, item: Item) -> None:
        if self._withholder:
            item = self._withholder(item)
        if self._recorder:
            self._recorder.write(tick, item)
            return
        self._early.append((tick, item))
        if isinstance(item, Observation):
            self._unheard.discard(item.sensor)
        if not self._unheard or tick > START_UP_S * self._setup.tick_rate:
            self._open()

    def _open(self) -> None:
        if not self._tried:
            self._tried = True
            header = header_of(self._setup, self._plan, self._since)
            self._recorder = self._stack.enter_context(Recorder(self._path, header))
            while self._early:
                self._recorder.write(*self._early.pop(0))

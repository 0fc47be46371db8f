"""What `demo` and `run` share: one recorded trial and its report."""

import logging
from collections.abc import Callable
from pathlib import Path

import msgspec

from nodalong.behaviors.dialog.custom import BEHAVIOUR_FAILED
from nodalong.files.yaml import load_yaml
from nodalong.records.recording.naming import next_recording
from nodalong.reports.trial import report_on
from nodalong.runtime.engine import DEVICE_FAILURES
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.settings import Settings
from nodalong.runtime.setup import Setup
from nodalong.runtime.timing import Timing, TimingMeter
from nodalong.runtime.transcript import Line, SeenCue, Transcript, Utterance

log = logging.getLogger(__name__)

_WORTH_A_WORD = 0.2  # Of a sensor's readings, dropped or late.


class TrialResult(msgspec.Struct, frozen=True):
    """How one trial went.

    Times are on the rig's clock. `variables` are the dialog's, such as the emotion it named.
    """

    outcome: str
    reason: str
    duration_s: float
    variables: dict[str, str]
    cues: list[SeenCue]
    said: list[Utterance]
    timing: Timing
    recording: Path | None
    report: Path | None

    @property
    def failed(self) -> bool:
        """Whether a device or the user's own code ended it, and not the person."""
        return self.outcome in (*DEVICE_FAILURES, BEHAVIOUR_FAILED)


def settings_from(path: Path | str | None) -> Settings:
    return Settings() if path is None else load_yaml(path, Settings)


def record_trial(
    setup: Setup, plan: Plan, out: Path | str | None, stem: str, show: Callable[[Line], None] | None
) -> TrialResult:
    """With no folder `out`, nothing is written."""
    transcript, timekeeper = Transcript(show), TimingMeter(setup.tick_rate)
    recording = None if out is None else next_recording(out, stem).resolve()
    outcome = run_trial(setup, plan, recording, [transcript, timekeeper])
    timing = timekeeper.timing()
    if setup.rig.clock.paced:
        _tell_of_delays(timing)
    return TrialResult(
        outcome.name,
        outcome.reason,
        outcome.time,
        outcome.variables,
        transcript.cues,
        transcript.said,
        timing,
        recording,
        recording and report_on(recording),
    )


def _tell_of_delays(timing: Timing) -> None:
    for name, sensor in timing.sensors.items():
        total = sensor.used + sensor.dropped
        if sensor.dropped + sensor.late > _WORTH_A_WORD * total:
            counts = name, total, sensor.dropped, sensor.late
            log.warning("%s: of %d readings, %d were dropped and %d came late", *counts)

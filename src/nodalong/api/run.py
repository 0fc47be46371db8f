"""Holding a dialog in real time, with one person or with one visitor after another."""

from collections.abc import Callable, Mapping
from pathlib import Path

from nodalong.api.live import RunConfiguration, plan_for, rig_for
from nodalong.api.trial import TrialResult, record_trial
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.records.recording.naming import next_recording
from nodalong.reports.trial import report_on
from nodalong.rigs.rig_file import RigFile
from nodalong.runtime.interrupt import signals_call
from nodalong.runtime.open_day import DayResult, OpenDay
from nodalong.runtime.transcript import Line


def run(
    dialog: Dialog | Path | str | None = None,
    *,
    rig: RigFile | Path | str | None = None,
    robot: str | None = None,
    camera: int | Path | str | None = None,
    protocol: str | Mapping[str, object] = "conversation",
    out: Path | str | None = "runs",
    seed: int = 0,
    settings: Path | str | None = None,
    emotion: bool | None = None,
    model: Path | str | None = None,
    keep_media: bool = False,
    aloud: bool = True,
    show: Callable[[Line], None] | None = None,
) -> TrialResult:
    """Hold one trial on a `rig`. By default it greets the first face, with the simulated Pepper.

    `robot` is a Pepper's address, and `camera` a webcam's index or a video, whose end is the person
    leaving. Both replace the rig's own. With no sensor, cues come from the keyboard.

    Emotion is inferred if the protocol, dialog or meanings use it, unless `emotion` says otherwise.
    `model` replaces the shipped one of its modality. Real people's images and sound are stored
    only with `keep_media`, and nothing at all if `out` is None.
    """
    plan = plan_for(dialog, protocol, settings, seed)
    arrangement = RunConfiguration(
        plan, rig_for(plan.dialog, rig, robot, camera), emotion, model, aloud
    )
    if out is not None:
        next_recording(out, "run")  # An unusable folder is refused before the robot moves.
    with signals_call(None):
        setup = arrangement.open(keep_media and out is not None)
        try:
            return record_trial(setup, plan, out, "run", show)
        finally:
            setup.release()


def open_day(
    dialog: Dialog | Path | str | None = None,
    *,
    rig: RigFile | Path | str | None = None,
    robot: str | None = None,
    camera: int | Path | str | None = None,
    protocol: str | Mapping[str, object] = "conversation",
    out: Path | str | None = "runs",
    seed: int = 0,
    settings: Path | str | None = None,
    emotion: bool | None = None,
    model: Path | str | None = None,
    visitors: int | None = None,
    aloud: bool = True,
    show: Callable[[Line], None] | None = None,
) -> DayResult:
    """Like `run`, for one visitor after another: until Ctrl-C, a video's end or so many `visitors`.

    A lost device is opened again for as long as it takes. Each visitor has a recording and a report
    in `out`, without images or sound.
    """
    plan = plan_for(dialog, protocol, settings, seed)
    arrangement = RunConfiguration(
        plan, rig_for(plan.dialog, rig, robot, camera), emotion, model, aloud
    )
    day = OpenDay(arrangement.open, plan, None if out is None else Path(out), report_on, show)
    return day.serve(visitors)

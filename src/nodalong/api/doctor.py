"""Checking a machine and a rig before the participant arrives."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import msgspec

from nodalong.api.live import rig_for
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.core.errors import InputError
from nodalong.files.models import is_taught, load_model
from nodalong.files.output import OutputFolder
from nodalong.hardware.system_voice import system_voice
from nodalong.perception.recognisers import load_recogniser
from nodalong.rigs.detectors import detectors_of, with_model
from nodalong.rigs.devices import profile_of, require_suited
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.rigs.doctor.conversation import check_conversation
from nodalong.rigs.doctor.devices import check_devices
from nodalong.rigs.doctor.machine import check_lsl, check_machine
from nodalong.rigs.doctor.report import write_report
from nodalong.rigs.parts import is_model
from nodalong.rigs.rig_file import SIMULATED, RigFile
from nodalong.runtime.interrupt import signals_call


class Diagnosis(msgspec.Struct, frozen=True):
    """What `doctor` found. `ok` is false if any check failed. A warning is no failure."""

    ok: bool
    checks: list[Check]


def doctor(
    dialog: Dialog | Path | str = "greeting",
    *,
    rig: RigFile | Path | str | None = None,
    robot: str | None = None,
    camera: int | Path | str | None = None,
    model: Path | str | None = None,
    out: Path | str = "runs",
    seconds: float = 3.0,
    report: Path | str | None = None,
) -> Diagnosis:
    """Check all that `run` would use with these arguments, and measure each sensor for `seconds`.

    A real robot is taken from its autonomous life for that long, and nods once. Nothing is
    recorded. `report` names a JSON file for the robot's services, signatures, rates and delays.
    """
    loaded = dialog if isinstance(dialog, Dialog) else load_dialog(dialog)
    chosen = rig_for(loaded, rig, robot, camera)
    if report:
        OutputFolder(Path(report).parent).require_free([Path(report).name])
    facts: dict[str, Any] = {}
    checks = [*check_machine(Path(out)), *_check_files(loaded, chosen, model)]
    checks += check_conversation(loaded, chosen)
    checks += [check_lsl()] if chosen.lsl else []
    with signals_call(None):
        checks += check_devices(chosen, loaded, seconds, facts)
        if report:
            write_report(Path(report), chosen, checks, facts)
    return Diagnosis(all(check.status != "fail" for check in checks), checks)


def _check_files(dialog: Dialog, rig: RigFile, model: Path | str | None) -> Iterator[Check]:
    profile = profile_of(rig.robot)
    try:
        require_suited(dialog, rig)
        yield Check("dialog", "ok", f"{dialog.name}, in {dialog.language}, suits {profile.name}")
    except InputError as error:
        yield failed("dialog", error, "Change the dialog to suit this robot.")
    try:
        if model and is_taught(Path(model)):
            taught, model = model, None
            rig, _ = with_model(rig, taught)
        for name, detector in zip(rig.detectors, detectors_of(rig), strict=True):
            yield _check_detector(name, detector.cues)
    except InputError as error:
        yield failed("detector", error, "Mend it, or take it out of the rig file.")
    if model:
        yield _check_model(Path(model))
    if rig.robot.kind == SIMULATED:
        found = system_voice() or "none, so the simulated Pepper's lines are only printed"
        yield judged("voice", found, "Install espeak-ng.", warn=not system_voice())


def _check_detector(name: str, cues: tuple[str, ...]) -> Check:
    simulated = is_model(name) and not load_model(Path(name)).card.real_data
    found = f"{Path(name).name} gives {', '.join(cues)}"
    found += ", and was taught by simulated people" * simulated
    return judged("detector", found, "Do not trust it with real ones.", warn=simulated)


def _check_model(path: Path) -> Check:
    try:
        card = load_recogniser(path).model.card
    except InputError as error:
        return failed("model", error, "Name a file that `nodalong train` wrote.")
    found = f"{card.method}, fitted to {'real' if card.real_data else 'simulated'} people"
    return judged("model", found, "Do not trust it with real ones.", warn=not card.real_data)

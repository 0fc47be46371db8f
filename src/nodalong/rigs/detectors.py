"""Opening a detector by what a rig file or a command calls it."""

from pathlib import Path
from typing import TYPE_CHECKING

from nodalong.core.cues import is_own_cue
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.models import is_taught
from nodalong.rigs import parts
from nodalong.runtime.detectors import CheckedDetector

if TYPE_CHECKING:
    from nodalong.rigs.rig_file import RigFile, SensorEntry
    from nodalong.runtime.settings import Settings


def open_detector(reference: str, from_colour: bool = False) -> CheckedDetector:
    """A new one, from a model that `teach` made, `FILE.py:NAME` or an entry point.

    With `from_colour`, a taught model finds its own skeletons in the camera's images.
    """
    if not parts.is_model(reference):
        return CheckedDetector(parts.make(reference, "detector"), reference)
    from nodalong.perception.taught.detector import TaughtDetector
    from nodalong.perception.taught.model import load_cue_model

    model = load_cue_model(Path(reference))
    return CheckedDetector(TaughtDetector(model, from_colour), reference, model.part == "body")


def detectors_of(rig: "RigFile") -> list[CheckedDetector]:
    """A taught model that no sensor could ever show anything to is refused."""
    entries = rig.sensors.values()
    from_colour = _has_images(rig) and not any("kinect" in entry.kind for entry in entries)
    for name in filter(parts.is_model, rig.detectors):
        _require_seen(Path(name), rig)
    return [open_detector(name, from_colour) for name in rig.detectors]


def require_detected(settings: "Settings", rig: "RigFile") -> None:
    """Each cue of the meanings that is not built in must come from one of the rig's detectors."""
    detected = [cue for detector in detectors_of(rig) for cue in detector.cues]
    rules = settings.interpreter.meanings.rules
    for sign in (sign for rule in rules for sign in rule.when + rule.unless if is_own_cue(sign)):
        if not detected:
            raise InputError(
                f"the meanings use {sign}, and the rig has no `detectors` or taught --model",
                on_page=f"The meanings use {sign}. Add its model to “detectors” in the rig file.",
            )
        if sign not in detected:
            raise unknown_name("cue of the rig's detectors", sign, detected)


def with_model(rig: "RigFile", model: Path | str | None) -> tuple["RigFile", Path | str | None]:
    """A taught `model` becomes one of the rig's detectors. A model of emotion is given back."""
    if not model or not is_taught(Path(model)):
        return rig, model
    name = str(Path(model).absolute())
    return rig.model_copy(update={"detectors": tuple(dict.fromkeys((*rig.detectors, name)))}), None


def _require_seen(model: Path, rig: "RigFile") -> None:
    from nodalong.perception.taught.model import load_cue_model
    from nodalong.rigs.rig_file import COLOUR_KINDS, SENSOR_KINDS

    part = load_cue_model(model).part

    def shows(entry: "SensorEntry") -> bool:
        if entry.kind == "bridge" or entry.kind not in SENSOR_KINDS:
            return True  # What it sends is not known until it is opened.
        if entry.color or entry.kind in COLOUR_KINDS:
            return part == "face" or not entry.simulated or rig.fidelity == "sensors"
        return part == "body" and entry.kind.endswith("kinect")

    if not any(map(shows, rig.sensors.values())):
        watched, sensor = ("skeletons", "kinect") if part == "body" else ("faces", "camera")
        problem = f"{model.name} watches {watched}, and no sensor of this rig can give any."
        raise InputError(
            f"{problem} Name a --camera, or a --rig with a {sensor}, which may be "
            f"`simulated-{sensor}`.",
            on_page=f"{problem} Add a {sensor} to “sensors” in the rig file.",
        )


def _has_images(rig: "RigFile") -> bool:
    return any(not entry.simulated or rig.fidelity == "sensors" for entry in rig.sensors.values())

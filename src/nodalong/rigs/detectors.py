"""Opening a detector by what a rig file or a command calls it."""

from pathlib import Path
from typing import TYPE_CHECKING

from nodalong.core.errors import InputError
from nodalong.files.models import is_taught
from nodalong.rigs import parts
from nodalong.runtime.detectors import CheckedDetector

if TYPE_CHECKING:
    from nodalong.rigs.rig_file import RigFile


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
    kinds = {entry.kind for entry in rig.sensors.values()}
    from_colour = not any("kinect" in kind for kind in kinds)
    return [open_detector(name, from_colour and _has_images(rig)) for name in rig.detectors]


def with_model(rig: "RigFile", model: Path | str | None) -> tuple["RigFile", Path | str | None]:
    """A taught `model` becomes one of the rig's detectors. A model of emotion is given back."""
    if not model or not is_taught(Path(model)):
        return rig, model
    name = str(Path(model).absolute())
    rig = rig.model_copy(update={"detectors": tuple(dict.fromkeys((*rig.detectors, name)))})
    blind = not _has_images(rig) and not any("kinect" in s.kind for s in rig.sensors.values())
    if blind and open_detector(name).needs_bodies:
        raise InputError(
            f"{model} watches skeletons, and no sensor of this rig can give any. Name a --camera, "
            "or a --rig with a Kinect, which may be `simulated-kinect`."
        )
    return rig, None


def _has_images(rig: "RigFile") -> bool:
    return any(not entry.simulated or rig.fidelity == "sensors" for entry in rig.sensors.values())

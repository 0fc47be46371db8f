"""Gestures that were made elsewhere: in Choregraphe, or installed on the robot."""

import logging
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Self

from pydantic import Field, ValidationInfo, model_validator

from nodalong.behaviors.gestures.choregraphe import CurveKey, check_curves, read_animation
from nodalong.core.actions import Gesture, Handles, Keyframe
from nodalong.core.errors import InputError
from nodalong.core.profile import RobotProfile
from nodalong.files.paths import expanded
from nodalong.files.strict import Strict

log = logging.getLogger(__name__)

_LEAD_IN_S = 0.6
_ABRUPT_S = 0.2  # A first key sooner than this would be reached at the motors' full speed.


class AnimationScript(Strict):
    """A Choregraphe `file`, or an animation that is `installed` on the robot.

    A file's `curves` are read as the dialog is, so that a recording holds them.
    """

    file: str | None = Field(default=None, description="A .qianim, a .xar, or an export to Python.")
    timeline: int | None = Field(default=None, ge=1, description="Which one of a .xar's.")
    curves: dict[str, tuple[CurveKey, ...]] = Field(default={}, description="Read from the file.")
    installed: str | None = Field(
        default=None, pattern=r"^[\w. /-]+$", description="Such as animations/Stand/Gestures/Hey_1."
    )
    seconds: float = Field(
        default=3.0, gt=0, le=120, description="How long an installed one lasts in simulation."
    )

    @model_validator(mode="before")
    @classmethod
    def _file_alone(cls, given: Any) -> Any:
        return {"file": str(given)} if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _read(self, info: ValidationInfo) -> Self:
        if (self.file is None) == (self.installed is None):
            raise ValueError("a gesture is a list of keyframes, a `file`, or `installed`")
        try:
            if self.file and not self.curves:
                path = (info.context or {}).get("folder", Path()) / expanded(self.file)
                object.__setattr__(self, "curves", read_animation(path, self.timeline))
            check_curves(self.curves)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self


def animated(name: str, script: AnimationScript, profile: RobotProfile) -> Gesture:
    """Angles stay as they were drawn. The robot's limits cut them off as it moves."""
    if script.installed:
        return Gesture(name, (Keyframe(script.seconds, {}),), installed=script.installed)
    curves = {joint: keys for joint, keys in script.curves.items() if joint in profile.joints}
    if not curves:
        raise InputError(f"gesture {name!r}: {script.file} moves no joint of {profile.name}")
    if lacking := sorted(script.curves.keys() - curves.keys()):
        _warn(f"{script.file} moves joints that {profile.name} lacks: {', '.join(lacking)}")
    lead = _LEAD_IN_S * any(keys[0].time < _ABRUPT_S for keys in curves.values())
    frames: dict[float, Keyframe] = defaultdict(lambda: Keyframe(0.0, {}, {}))
    for joint, keys in curves.items():
        for index, key in enumerate(keys):
            frames[key.time].angles[joint] = key.angle
            frames[key.time].handles[joint] = _handles(keys, index)
    keyframes = (Keyframe(time + lead, f.angles, f.handles) for time, f in sorted(frames.items()))
    return Gesture(name, tuple(keyframes), absolute=True)


def _handles(keys: Sequence[CurveKey], index: int) -> Handles:
    """A key without handles gets smooth ones that never overshoot, as Choregraphe's own do."""
    key, last, coming = keys[index], keys[max(index - 1, 0)], keys[min(index + 1, len(keys) - 1)]
    early, late = (key.time - last.time or key.time) / 3, (coming.time - key.time) / 3
    rise, further, slope = key.angle - last.angle, coming.angle - key.angle, 0.0
    if rise * further > 0:
        slope = min((rise + further) / (3 * (early + late)), rise / early, further / late, key=abs)
    return *(key.before or (-early, -slope * early)), *(key.after or (late, slope * late))


@cache
def _warn(message: str) -> None:
    log.warning("warning: %s", message)

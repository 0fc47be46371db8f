"""Keyframes as users write them, turned into a gesture that the robot's joints can follow."""

import math
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Literal, TypeAlias

from pydantic import Discriminator, Field, Tag

from nodalong.behaviors.gestures.animations import AnimationScript, animated
from nodalong.behaviors.gestures.choregraphe import SUFFIXES
from nodalong.core.actions import Gesture, Keyframe
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.files.strict import Strict, spelled
from nodalong.files.yaml import load_yaml

Limb: TypeAlias = Literal["head", "left_arm", "right_arm", "arms", "hips", "all"]
_PREFIXES: dict[Limb, tuple[str, ...]] = {
    "head": ("Head",),
    "left_arm": ("L",),
    "right_arm": ("R",),
    "arms": ("L", "R"),
    "hips": ("Hip", "Knee"),
    "all": ("",),
}


class KeyframeScript(Strict):
    """A pose to reach. A joint with no side, as `ElbowRoll`, sets both in mirror image."""

    time: float = Field(gt=0, le=120, description="Seconds after the gesture starts.")
    angles_deg: dict[str, float] = Field(default={}, description="Joint angles, in degrees.")
    hands: dict[Literal["left", "right", "both"], float] = Field(
        default={}, description="How far each hand opens, from 0.02 to 0.98."
    )
    rest: tuple[Limb, ...] = Field(default=(), description="Limbs that return to rest.")


_LISTED, _NAMED = "[keyframes]", "[animation]"  # Errors leave out names in brackets.
KeyframeList: TypeAlias = Annotated[tuple[KeyframeScript, ...], Field(min_length=1)]
GestureScript: TypeAlias = Annotated[
    Annotated[KeyframeList, Tag(_LISTED)] | Annotated[AnimationScript, Tag(_NAMED)],
    Discriminator(lambda given: _LISTED if isinstance(given, list | tuple) else _NAMED),
]


def build_gesture(name: str, script: Sequence[KeyframeScript], profile: RobotProfile) -> Gesture:
    """A joint that a keyframe leaves out stays where the one before put it."""
    keyframes = [Keyframe(0.0, {})]
    for number, written in enumerate(script, 1):
        before = keyframes[-1]
        try:
            keyframes.append(Keyframe(written.time, before.angles | _pose(written, profile)))
            _check(before, keyframes[-1], profile)
        except InputError as error:
            raise InputError(f"gesture {name!r}, keyframe {number}: {error}") from None
    return Gesture(name, tuple(keyframes[1:]))


def _pose(written: KeyframeScript, profile: RobotProfile) -> dict[str, float]:
    resting = tuple(prefix for limb in written.rest for prefix in _PREFIXES[limb])
    pose = {name: joint.rest for name, joint in profile.joints.items() if name.startswith(resting)}
    if "head" in written.rest:
        pose |= {name: profile.joints[name].rest for name in (profile.pan, profile.tilt)}
    pose.update(_angles(written.angles_deg, profile))
    for side, opening in written.hands.items():
        for hand in ("LHand", "RHand"):
            if hand in profile.joints and side in ("both", "left" if hand == "LHand" else "right"):
                pose[hand] = opening
    return pose


def _angles(degrees: Mapping[str, float], profile: RobotProfile) -> Iterator[tuple[str, float]]:
    joints = [name for name in profile.joints if not name.endswith("Hand")]
    pairs = [name[1:] for name in joints if name.startswith("L")]
    head = {"HeadYaw": profile.pan, "HeadPitch": profile.tilt}  # These names suit any robot.
    for typed, value in degrees.items():
        name, angle = spelled(typed, [*joints, *pairs, *head]), math.radians(value)
        name = head.get(name, name)
        if name in joints:
            yield name, angle
        elif name in pairs:
            yield f"L{name}", angle
            yield f"R{name}", angle if name.endswith("Pitch") else -angle
        else:
            raise unknown_name("joint", typed, joints + pairs)


def _check(before: Keyframe, after: Keyframe, profile: RobotProfile) -> None:
    interval = after.time - before.time
    if interval <= 0:
        raise InputError(f"its time must be later than {before.time:g} s")
    for name, angle in after.angles.items():
        joint = profile.joints[name]
        if not joint.low <= angle <= joint.high:
            scale, unit = (1.0, "") if name.endswith("Hand") else (math.degrees(1), "°")
            raise InputError(
                f"{name} is {angle * scale:g}{unit}, but on {profile.name} it goes from "
                f"{joint.low * scale:.2f}{unit} to {joint.high * scale:.2f}{unit}"
            )
        needed = abs(angle - before.angles.get(name, joint.rest)) / joint.speed
        if needed > interval:
            raise InputError(
                f"{name} cannot move so fast: it needs {needed:.2f} s and has {interval:.2f} s"
            )


class _Library(Strict):
    gestures: dict[str, KeyframeList]


@cache
def bundled_gestures() -> Mapping[str, KeyframeList]:
    return load_yaml(Path(__file__).with_name("pepper.yaml"), _Library).gestures


def gesture(
    name: str, own: Mapping[str, GestureScript] | None = None, profile: RobotProfile = PEPPER
) -> Gesture:
    """The gesture of that name, from the user's `own` or else the bundled ones."""
    scripts: dict[str, GestureScript] = {**bundled_gestures(), **(own or {})}
    name = spelled(name, scripts)
    if name not in scripts and name.lower().endswith(SUFFIXES):
        raise InputError(
            f"give {name} a name under `gestures`, as in `hello: {name}`, and use that"
        )
    if name not in scripts:
        raise unknown_name("gesture", name, scripts)
    if isinstance(script := scripts[name], AnimationScript):
        return animated(name, script, profile)
    if name in (own or {}) or profile is PEPPER:
        return build_gesture(name, script, profile)
    return _carried_over(build_gesture(name, script, PEPPER), profile)


def _carried_over(peppers: Gesture, profile: RobotProfile) -> Gesture:
    """Another robot makes a bundled gesture with the joints that it has, as far as they go."""
    names = {name: name for name in profile.joints}
    names |= {PEPPER.pan: profile.pan, PEPPER.tilt: profile.tilt}

    def angle(name: str, value: float) -> float:
        joint = profile.joints[names[name]]
        return joint.rest if value == PEPPER.joints[name].rest else joint.clamp(value)

    keyframes = (
        Keyframe(f.time, {names[n]: angle(n, a) for n, a in f.angles.items() if n in names})
        for f in peppers.keyframes
    )
    return Gesture(peppers.name, tuple(keyframes))

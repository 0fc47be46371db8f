"""Robot profiles: the joints and camera that behaviors and bodies must agree on."""

import math
import re
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from nodalong.core.actions import ROBOT_ACTIONS
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.geometry import Camera, Point, Pose


@dataclass(frozen=True)
class JointLimits:
    """A joint's range and speed. Radians and radians a second. Hands open from 0 to 1 instead."""

    low: float
    high: float
    speed: float
    rest: float = 0.0

    def clamp(self, angle: float) -> float:
        return self.low if angle < self.low else self.high if angle > self.high else angle


@dataclass(frozen=True)
class CoupledLimits:
    """A joint's range narrows as it is turned `by` another, lest the robot hit its own casing.

    Each row of `table` has the other joint's angle, then this one's lowest and highest.
    """

    by: str
    table: tuple[tuple[float, float, float], ...]

    def clamp(self, angle: float, other: float) -> float:
        others, lows, highs = zip(*self.table, strict=True)
        return float(
            min(max(angle, np.interp(other, others, lows)), np.interp(other, others, highs))
        )


def _coupled(by: str, *rows_deg: tuple[float, float, float]) -> CoupledLimits:
    rows = ((math.radians(a), math.radians(b), math.radians(c)) for a, b, c in sorted(rows_deg))
    return CoupledLimits(by, tuple(rows))


@dataclass(frozen=True)
class RobotProfile:
    """A robot's joints and camera, and the `actions` that it can carry out.

    `pan` turns the head to the left and `tilt` turns it down. Joints with usual names are found.
    """

    name: str
    joints: Mapping[str, JointLimits]
    neck: Point  # Where the head's axes meet, in the room, with the robot upright.
    camera: Camera  # The head camera, posed in the head's frame.
    pan: str = ""
    tilt: str = ""
    actions: tuple[str, ...] = ROBOT_ACTIONS
    coupled: Mapping[str, CoupledLimits] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for role, joint, angle in ("pan", self.pan, "yaw"), ("tilt", self.tilt, "pitch"):
            usual = re.compile(rf"(head|neck)?[_ -]?({role}|{angle})(_joint)?", re.IGNORECASE)
            joint = joint or next(filter(usual.fullmatch, self.joints), "")
            if joint not in self.joints:
                raise InputError(
                    f"the profile {self.name} needs `{role}=`, the joint that {role}s the head. "
                    f"Choose from: {', '.join(self.joints)}"
                )
            object.__setattr__(self, role, joint)
        for action in set(self.actions).difference(ROBOT_ACTIONS):
            raise unknown_name(f"action of {self.name}", action, ROBOT_ACTIONS)


# The NAOqi 2.8 manual's tables, in degrees, for a head turned either way and for the left elbow.
_HEAD_PITCH = (33.33, -40.5, 25.5), (61.6, -35.2, 20.9), (91.4, -35.1, 13.5), (119.5, -35.0, 13.5)
_ELBOW_ROLL = (-60.0, -78.0, 0.0), (0.0, -89.5, 0.0), (99.5, -89.5, 0.0), (119.5, -83.0, 0.0)

# From the URDF in qibullet 1.4.6 and the NAOqi 2.8 manual, the narrower where they differ.
# Rest angles approximate NAOqi's Stand posture.
PEPPER = RobotProfile(
    name="pepper",
    joints={
        "HeadYaw": JointLimits(-2.0857, 2.0857, 7.34),
        "HeadPitch": JointLimits(-0.7068, 0.4451, 9.23),
        "LShoulderPitch": JointLimits(-2.0857, 2.0857, 7.34, 1.57),
        "LShoulderRoll": JointLimits(0.0087, 1.5620, 9.23, 0.12),
        "LElbowYaw": JointLimits(-2.0857, 2.0857, 7.34, -1.22),
        "LElbowRoll": JointLimits(-1.5620, -0.0087, 9.23, -0.52),
        "LWristYaw": JointLimits(-1.8239, 1.8239, 17.38),
        "LHand": JointLimits(0.02, 0.98, 12.0, 0.6),
        "RShoulderPitch": JointLimits(-2.0857, 2.0857, 7.34, 1.57),
        "RShoulderRoll": JointLimits(-1.5620, -0.0087, 9.23, -0.12),
        "RElbowYaw": JointLimits(-2.0857, 2.0857, 7.34, 1.22),
        "RElbowRoll": JointLimits(0.0087, 1.5620, 9.23, 0.52),
        "RWristYaw": JointLimits(-1.8239, 1.8239, 17.38),
        "RHand": JointLimits(0.02, 0.98, 12.0, 0.6),
        "HipRoll": JointLimits(-0.5149, 0.5149, 2.27),
        "HipPitch": JointLimits(-1.0385, 1.0385, 2.93),
        "KneePitch": JointLimits(-0.5149, 0.5149, 2.93),
    },
    neck=(-0.038, 0.0, 0.9899),
    camera=Camera.with_field_of_view(640, 480, math.radians(56.3), Pose((0.086, 0.0, 0.1628))),
    coupled={
        "HeadPitch": _coupled("HeadYaw", *_HEAD_PITCH, *((-a, b, c) for a, b, c in _HEAD_PITCH)),
        "LElbowRoll": _coupled("LElbowYaw", *_ELBOW_ROLL),
        "RElbowRoll": _coupled("RElbowYaw", *((-a, -c, -b) for a, b, c in _ELBOW_ROLL)),
    },
)

"""The stand-in's joints: where each is told to be, where it is, and how hot."""

import math
from collections.abc import Iterable
from time import monotonic
from typing import Any, TypeAlias

import numpy as np

from nodalong.core.errors import unknown_name
from nodalong.core.profile import PEPPER, JointLimits, RobotProfile
from nodalong.sim.faults import Fault, FaultKind
from nodalong.sim.standin.room import Room

Moves: TypeAlias = dict[str, tuple[list[float], list[float]]]  # Seconds from now, and angles.

# The NAOqi 2.5 manual's table of Pepper's joints, in degrees. The right arm mirrors the left.
_RANGES_DEG = {
    "HeadYaw": (-119.5, 119.5),
    "HeadPitch": (-40.5, 25.5),
    "LShoulderPitch": (-119.5, 119.5),
    "LShoulderRoll": (0.5, 89.5),
    "LElbowYaw": (-119.5, 119.5),
    "LElbowRoll": (-89.5, -0.5),
    "LWristYaw": (-104.5, 104.5),
    "HipRoll": (-29.5, 29.5),
    "HipPitch": (-59.5, 59.5),
    "KneePitch": (-29.5, 29.5),
}
_HEAD_YAWS_DEG, _LOWEST_HEAD_DEG = (33.33, 61.6, 91.4), (25.5, 20.9, 13.5)
_ELBOW_YAWS_DEG, _MOST_BENT_DEG = (-60.0, 0.0, 99.5, 119.5), (78.0, 89.5, 89.5, 83.0)
_ROUNDING = 1e-3  # The manual rounds to a tenth of a degree.
_HISTORY_S = 5.0
_COOL, _HOT = 38.0, 80.0  # °C. Guesses.
_LIMP: tuple[FaultKind, ...] = ("hot_joints", "limp_joints", "resting_robot")


class Motors:
    """Follows paths exactly, unless a fault says otherwise. Times are `time.monotonic`'s."""

    def __init__(self, room: Room, profile: RobotProfile) -> None:
        self._room, self._is_pepper = room, profile is PEPPER
        self.limits = {
            name: _from_the_manual(name, joint) if self._is_pepper else joint
            for name, joint in profile.joints.items()
        }
        self.stiffnesses = dict.fromkeys(self.limits, 1.0)
        self._paths = {name: ([0.0], [joint.rest]) for name, joint in self.limits.items()}
        self._stuck_at: dict[str, float] = {}
        arms = {f"{side}Arm": [n for n in self.limits if n[0] == side] for side in "LR"}
        self._chains = arms | {
            "Body": list(self.limits),
            "Head": ["HeadYaw", "HeadPitch"],
            "Arms": arms["LArm"] + arms["RArm"],
            "Legs": [name for name in self.limits if name.startswith(("Hip", "Knee"))],
        }

    def named(self, names: str | list[str]) -> list[str]:
        listed = [names] if isinstance(names, str) else names
        joints = [joint for name in listed for joint in self._chains.get(name, [name])]
        if unknown := [name for name in joints if name not in self.limits]:
            raise unknown_name("joint", unknown[0], self.limits)
        return joints

    def commanded(self, name: str) -> float:
        return self._at(name, monotonic())

    def measured(self, name: str) -> float:
        if faults := self._striking(name, "stuck_joints", *_LIMP):
            since = self._room.trial_time() - min(fault.start for fault in faults)
            return self._stuck_at.setdefault(name, self._at(name, monotonic() - since))
        self._stuck_at.pop(name, None)
        lag = sum(fault.delay for fault in self._striking(name, "lagging_joints"))
        return self._at(name, monotonic() - lag)

    def stiffness(self, name: str) -> float:
        return 0.0 if self._striking(name, *_LIMP) else self.stiffnesses[name]

    def readings(self) -> dict[str, Any]:
        """Their keys in ALMemory. The status 3 is critically hot, and 0 is normal."""
        readings: dict[str, Any] = {}
        for name in self.limits:
            sensor = f"Device/SubDeviceList/{name}/Temperature/Sensor"
            readings[f"{sensor}/Value"] = self._celsius(name)
            readings[f"{sensor}/Status"] = 3 if self._striking(name, "hot_joints") else 0
        return readings

    def begin(self, moves: Moves) -> float:
        """Return when they will end. As on a robot, a limp joint stays put and nothing is said."""
        for name, (_, goals) in moves.items():
            joint = self.limits[name]
            if min(goals) < joint.low - _ROUNDING or max(goals) > joint.high + _ROUNDING:
                raise ValueError(f"{name} turns only from {joint.low:.4f} to {joint.high:.4f}")
        now = monotonic()
        for name, (offsets, goals) in moves.items():
            if self.stiffness(name):
                self._continue(name, now, [now + offset for offset in offsets], goals)
        return now + max((offsets[-1] for offsets, _ in moves.values()), default=0)

    def hold(self, names: Iterable[str]) -> None:
        for name in names:
            self._continue(name, monotonic(), [], [])

    def _continue(self, name: str, now: float, times: list[float], goals: list[float]) -> None:
        """The recent past is kept, for a joint that lags."""
        knots, since = self._paths[name][0], now - _HISTORY_S
        past = [since, *(time for time in knots if since < time < now), now]
        angles = np.interp(past, *self._paths[name]).tolist()
        self._paths[name] = past + times, angles + goals

    def _at(self, name: str, time: float) -> float:
        """A robot clamps, without a word, what its coupled limits forbid."""
        times, angles = self._paths[name]
        angle = angles[-1] if time >= times[-1] else float(np.interp(time, times, angles))
        if self._is_pepper and name == "HeadPitch":
            yaw = abs(math.degrees(self._at("HeadYaw", time)))
            return min(angle, math.radians(np.interp(yaw, _HEAD_YAWS_DEG, _LOWEST_HEAD_DEG)))
        if self._is_pepper and name.endswith("ElbowRoll"):
            left = 1 if name[0] == "L" else -1
            yaw = left * math.degrees(self._at(f"{name[0]}ElbowYaw", time))
            most = math.radians(np.interp(yaw, _ELBOW_YAWS_DEG, _MOST_BENT_DEG))
            return min(max(angle, -most), most)
        return angle

    def _striking(self, name: str, *kinds: FaultKind) -> list[Fault]:
        return [fault for fault in self._room.active(*kinds) if name in self._chains[fault.joints]]

    def _celsius(self, name: str) -> float:
        """A joint that will be too hot warms steadily from the start of the trial."""
        time, heats = self._room.trial_time(), [0.0]
        for fault in self._room.planned("hot_joints"):
            if name in self._chains[fault.joints] and 0 <= time < (fault.end or math.inf):
                heats.append(time / fault.start if time < fault.start else 1.0)
        return _COOL + (_HOT - _COOL) * max(heats)


def _from_the_manual(name: str, joint: JointLimits) -> JointLimits:
    if name.endswith("Hand"):
        return JointLimits(0.0, 1.0, joint.speed, joint.rest)
    right = name[0] == "R"
    low, high = map(math.radians, _RANGES_DEG[f"L{name[1:]}" if right else name])
    low, high = (-high, -low) if right else (low, high)
    return JointLimits(low, high, joint.speed, joint.rest)

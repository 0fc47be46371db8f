"""ALMotion over Pepper's joints: limits and speeds, but no inertia, and no wheels."""

import threading
from time import monotonic
from typing import Annotated, Literal, NamedTuple, TypeAlias

import numpy as np
from pydantic import Field

from nodalong.core.errors import unknown_name
from nodalong.core.geometry import Pose
from nodalong.core.kinematics import head_pose
from nodalong.core.profile import RobotProfile
from nodalong.sim.standin.exposure import Fraction, Seconds

Names: TypeAlias = str | list[str]
Speed: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Chain: TypeAlias = Literal["Body", "Legs", "Arms", "LArm", "RArm", "Head"]
Guarded: TypeAlias = Literal["All", "Move", "Arms", "LArm", "RArm"]

_ROUNDING = 1e-4  # Angles travel as 32-bit floats.
_PARTS = {
    "Body": ("Head", "LArm", "RArm", "Legs"),
    "Arms": ("LArm", "RArm"),
    "All": ("Move", "LArm", "RArm"),
}


class _Path(NamedTuple):
    times: list[float]
    angles: list[float]
    killed: threading.Event


class ALMotion:
    def __init__(self, profile: RobotProfile) -> None:
        self.awake = True
        self.drives: list[tuple[float, float, float]] = []
        self._profile, self._limits = profile, profile.joints
        self._paths = {
            name: _Path([0.0], [joint.rest], threading.Event())
            for name, joint in self._limits.items()
        }
        self._stiffnesses = dict.fromkeys(self._limits, 1.0)
        self._off: set[tuple[str, str]] = set()

    def head_now(self) -> Pose:
        return head_pose(self._profile, self._angle)

    def getBodyNames(self, name: str) -> list[str]:
        return self._joints(name)

    def getAngles(self, names: Names, useSensors: bool) -> list[float]:
        return [self._angle(name) for name in self._joints(names)]

    def getStiffnesses(self, names: Names) -> list[float]:
        return [self._stiffnesses[name] for name in self._joints(names)]

    def setStiffnesses(self, names: Names, stiffnesses: Fraction | list[Fraction]) -> None:
        self._stiffnesses |= self._for_each(names, stiffnesses)

    def setAngles(self, names: Names, angles: float | list[float], speed: Speed) -> None:
        self._begin(self._at_speed(names, angles, speed))

    def angleInterpolationWithSpeed(
        self, names: Names, angles: float | list[float], speed: Speed
    ) -> None:
        self._carry_out(self._at_speed(names, angles, speed))

    def angleInterpolation(
        self,
        names: Names,
        angles: float | list[float] | list[list[float]],
        times: Seconds | list[Seconds] | list[list[Seconds]],
        isAbsolute: bool,
    ) -> None:
        joints, moves = self._joints(names), {}
        rows = zip(joints, _rows(angles, len(joints)), _rows(times, len(joints)), strict=True)
        for name, goals, offsets in rows:
            start = self._angle(name)
            goals = [goal + (0 if isAbsolute else start) for goal in goals]
            spans = np.diff([0, *offsets])
            if len(goals) != len(offsets) or not goals or (spans <= 0).any():
                raise ValueError(f"{name} needs one time for each angle, and times that increase")
            if (abs(np.diff([start, *goals])) > spans * self._limits[name].speed).any():
                raise ValueError(f"{name} cannot move that fast")
            moves[name] = offsets, goals
        self._carry_out(moves)

    def killTasksUsingResources(self, names: list[str]) -> None:
        for name in self._joints(names):
            self._paths[name].killed.set()
            self._paths[name] = _Path([0.0], [self._angle(name)], threading.Event())

    def killAll(self) -> None:
        self.killTasksUsingResources(["Body"])

    def wakeUp(self) -> None:
        self.awake = True
        self.setStiffnesses("Body", 1.0)

    def rest(self) -> None:
        self.killAll()
        self.awake = False
        self.setStiffnesses("Body", 0.0)

    def robotIsWakeUp(self) -> bool:
        return self.awake

    def moveTo(self, x: float, y: float, theta: float) -> bool:
        """It is noted, and fails as if the way were blocked."""
        self.drives.append((x, y, theta))
        return False

    def setBreathEnabled(self, chain: Chain, on: bool) -> None:
        self._switch("breath", chain, on)

    def getBreathEnabled(self, chain: Chain) -> bool:
        return self._is_on("breath", chain)

    def setIdlePostureEnabled(self, chain: Chain, on: bool) -> None:
        self._switch("idle", chain, on)

    def getIdlePostureEnabled(self, chain: Chain) -> bool:
        return self._is_on("idle", chain)

    def setCollisionProtectionEnabled(self, chain: Chain, on: bool) -> None:
        self._switch("self", chain, on)

    def getCollisionProtectionEnabled(self, chain: Chain) -> bool:
        return self._is_on("self", chain)

    def setExternalCollisionProtectionEnabled(self, name: Guarded, on: bool) -> None:
        self._switch("external", name, on)

    def getExternalCollisionProtectionEnabled(self, name: Guarded) -> bool:
        return self._is_on("external", name)

    def _switch(self, what: str, chain: str, on: bool) -> None:
        parts = {(what, part) for part in _PARTS.get(chain, (chain,))}
        self._off = self._off - parts if on else self._off | parts

    def _is_on(self, what: str, chain: str) -> bool:
        return all((what, part) not in self._off for part in _PARTS.get(chain, (chain,)))

    def _angle(self, name: str) -> float:
        path = self._paths[name]
        return float(np.interp(monotonic(), path.times, path.angles))

    def _joints(self, names: Names) -> list[str]:
        chains = {"Body": list(self._limits), "Head": ["HeadYaw", "HeadPitch"]}
        chains |= {f"{side}Arm": [n for n in self._limits if n[0] == side] for side in "LR"}
        joints = [j for n in _listed(names) for j in chains.get(n, [n])]
        if unknown := [name for name in joints if name not in self._limits]:
            raise unknown_name("joint", unknown[0], self._limits)
        return joints

    def _for_each(self, names: Names, values: float | list[float]) -> dict[str, float]:
        joints = self._joints(names)
        values = values if isinstance(values, list) else [values] * len(joints)
        if len(values) != len(joints):
            raise ValueError(f"{len(joints)} joints need as many values, not {len(values)}")
        return dict(zip(joints, values, strict=True))

    def _at_speed(
        self, names: Names, angles: float | list[float], speed: float
    ) -> dict[str, tuple[list[float], list[float]]]:
        return {
            name: ([abs(goal - self._angle(name)) / (speed * self._limits[name].speed)], [goal])
            for name, goal in self._for_each(names, angles).items()
        }

    def _begin(self, moves: dict[str, tuple[list[float], list[float]]]) -> threading.Event:
        for name, (_, goals) in moves.items():
            joint = self._limits[name]
            if any(abs(joint.clamp(goal) - goal) > _ROUNDING for goal in goals):
                raise ValueError(f"{name} turns only from {joint.low} to {joint.high}")
        now, killed = monotonic(), threading.Event()
        # As on a robot, a limp joint stays put and nothing is said.
        if not (moves := {name: move for name, move in moves.items() if self._stiffnesses[name]}):
            killed.set()
        for name, (offsets, goals) in moves.items():
            times = [now, *(now + offset for offset in offsets)]
            self._paths[name] = _Path(times, [self._angle(name), *goals], killed)
        return killed

    def _carry_out(self, moves: dict[str, tuple[list[float], list[float]]]) -> None:
        self._begin(moves).wait(max((offsets[-1] for offsets, _ in moves.values()), default=0))


def _listed(names: Names) -> list[str]:
    return [names] if isinstance(names, str) else names


def _rows(values: float | list[float] | list[list[float]], joints: int) -> list[list[float]]:
    """A list for each joint. A flat list is one joint's path, or else one value for each."""
    if not isinstance(values, list):
        return [[values]] * joints
    rows = [value if isinstance(value, list) else [value] for value in values]
    rows = [[value for row in rows for value in row]] if joints == 1 else rows
    if len(rows) != joints:
        raise ValueError(f"{joints} joints need as many lists, not {len(rows)}")
    return rows

"""ALMotion, with limits and speeds but no wheels."""

import threading
from time import monotonic, sleep
from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from nodalong.core.geometry import Pose
from nodalong.core.kinematics import head_pose
from nodalong.core.profile import RobotProfile
from nodalong.sim.standin.exposure import Fraction, Seconds
from nodalong.sim.standin.motors import Motors, Moves
from nodalong.sim.standin.room import Room

Names: TypeAlias = str | list[str]
Speed: TypeAlias = Annotated[float, Field(gt=0, le=1)]
Chain: TypeAlias = Literal["Body", "Legs", "Arms", "LArm", "RArm", "Head"]
Guarded: TypeAlias = Literal["All", "Move", "Arms", "LArm", "RArm"]

_PARTS = {
    "Body": ("Head", "LArm", "RArm", "Legs"),
    "Arms": ("LArm", "RArm"),
    "All": ("Move", "LArm", "RArm"),
}
_CYCLE_S = 0.02


class ALMotion:
    """A blocking call owns its joints. Another waits for it, and `setAngles` is passed over."""

    def __init__(self, room: Room, profile: RobotProfile) -> None:
        self.motors = Motors(room, profile)
        self.drives: list[tuple[float, float, float]] = []
        self._room, self._profile, self._joints = room, profile, self.motors.named
        self._awake = True
        self._tasks: dict[threading.Event, list[str]] = {}  # The oldest first. Set to kill one.
        self._lock = threading.RLock()
        self._off: set[tuple[str, str]] = set()

    @property
    def awake(self) -> bool:
        return self._awake and not self._room.active("resting_robot")

    def head_now(self) -> Pose:
        return head_pose(self._profile, self.motors.measured)

    def getBodyNames(self, name: str) -> list[str]:
        return self._joints(name)

    def getAngles(self, names: Names, useSensors: bool) -> list[float]:
        read = self.motors.measured if useSensors else self.motors.commanded
        return [read(name) for name in self._joints(names)]

    def getStiffnesses(self, names: Names) -> list[float]:
        return [self.motors.stiffness(name) for name in self._joints(names)]

    def setStiffnesses(self, names: Names, stiffnesses: Fraction | list[Fraction]) -> None:
        self.motors.stiffnesses |= self._for_each(names, stiffnesses)

    def setAngles(self, names: Names, angles: float | list[float], speed: Speed) -> None:
        with self._lock:
            owned = {name for joints in self._tasks.values() for name in joints}
            moves = self._at_speed(names, angles, speed)
            self.motors.begin({name: move for name, move in moves.items() if name not in owned})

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
            start = self.motors.commanded(name)
            goals = [goal + (0 if isAbsolute else start) for goal in goals]
            spans = np.diff([0, *offsets])
            if len(goals) != len(offsets) or not goals or (spans <= 0).any():
                raise ValueError(f"{name} needs one time for each angle, and times that increase")
            if (abs(np.diff([start, *goals])) > spans * self.motors.limits[name].speed).any():
                raise ValueError(f"{name} cannot move that fast")
            moves[name] = offsets, goals
        self._carry_out(moves)

    def killTasksUsingResources(self, names: list[str]) -> None:
        """It ends the whole of each blocking call, and does nothing to `setAngles`."""
        with self._lock:
            for killed, joints in list(self._tasks.items()):
                if set(joints) & set(self._joints(names)):
                    del self._tasks[killed]
                    self.motors.hold(joints)
                    killed.set()

    def killAll(self) -> None:
        self.killTasksUsingResources(["Body"])

    def wakeUp(self) -> None:
        if not self._awake:
            sleep(sum(fault.delay for fault in self._room.active("slow_waking")))
        self._awake = True
        self.setStiffnesses("Body", 1.0)

    def rest(self) -> None:
        self.killAll()
        self.motors.hold(self._joints("Body"))
        self._awake = False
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

    def _for_each(self, names: Names, values: float | list[float]) -> dict[str, float]:
        joints = self._joints(names)
        values = values if isinstance(values, list) else [values] * len(joints)
        if len(values) != len(joints):
            raise ValueError(f"{len(joints)} joints need as many values, not {len(values)}")
        return dict(zip(joints, values, strict=True))

    def _at_speed(self, names: Names, angles: float | list[float], speed: float) -> Moves:
        motors = self.motors
        return {
            name: (
                [abs(goal - motors.commanded(name)) / (speed * motors.limits[name].speed)],
                [goal],
            )
            for name, goal in self._for_each(names, angles).items()
        }

    def _carry_out(self, moves: Moves) -> None:
        killed = threading.Event()
        with self._lock:
            earlier = [task for task, joints in self._tasks.items() if moves.keys() & joints]
            self._tasks[killed] = list(moves)
        try:
            while any(task in self._tasks for task in earlier) and not killed.wait(_CYCLE_S):
                pass
            with self._lock:
                end = 0.0 if killed.is_set() else self.motors.begin(moves)
            killed.wait(end - monotonic())
        finally:
            with self._lock:
                self._tasks.pop(killed, None)


def _rows(values: float | list[float] | list[list[float]], joints: int) -> list[list[float]]:
    """A list for each joint. A flat list is one joint's path, or else one value for each."""
    if not isinstance(values, list):
        return [[values]] * joints
    rows = [value if isinstance(value, list) else [value] for value in values]
    rows = [[value for row in rows for value in row]] if joints == 1 else rows
    if len(rows) != joints:
        raise ValueError(f"{joints} joints need as many lists, not {len(rows)}")
    return rows

"""A person's body and head before any gesture: walking, swaying, and never quite still."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from nodalong.core.geometry import Point
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.sim.people.arms import ArmGesture
from nodalong.sim.people.gait import RATE
from nodalong.sim.people.locomotion import Locomotion

BLOCK = 150  # Frames made at a time.

# The restlessness of yaw, pitch and roll in radians, then of fore-and-aft and sideways sway as a
# share of height above the floor. benchmarks/fidelity_noise.py compares them with real heads.
_RESTLESSNESS = np.array([0.017, 0.015, 0.011, 0.004, 0.003])
_HERTZ = np.geomspace(0.04, 2.0, 14)
_SPECTRUM = 1 / np.hypot(1, (_HERTZ / 0.2) ** 1.25)
_SPECTRUM *= np.sqrt(2 / (_SPECTRUM**2).sum())
_ATTENTION = np.radians([35, 70])  # A robot further round than this no longer draws the head.


@dataclass(frozen=True, eq=False)
class Block:
    """Frames `first` to `first + BLOCK`, both included, so that any time lies between two."""

    first: int
    heads: list[list[float]]  # x, y, z, yaw, pitch and roll in the terms of `TrueState`.
    _make_joints: Callable[[], Array]

    @cached_property
    def joints(self) -> Array:
        """Made on demand, since most trials look at heads alone."""
        return self._make_joints()


class Carriage:
    def __init__(
        self,
        locomotion: Locomotion,
        viewpoint: Point,
        droop: float,
        rng: np.random.Generator,
        *,
        wanders: bool = True,
    ) -> None:
        """`droop` is how far below the robot's face the head points while attending to it."""
        self._locomotion = locomotion
        self._viewpoint = np.array(viewpoint)
        self._droop, self._wanders = droop, wanders
        # Sums of sines depend on nothing but the time, whoever asks and in whatever order.
        shape = (len(_RESTLESSNESS), len(_HERTZ))
        self._speeds = 2 * np.pi * _HERTZ * rng.uniform(0.86, 1.16, shape)
        self._phases = rng.uniform(0, 2 * np.pi, shape)
        elapsed = np.arange(BLOCK + 1, dtype=np.float32)[:, None, None] / RATE
        self._turns = elapsed * self._speeds.astype(np.float32)  # Of each wave, within a block.
        self.arm_gestures: list[ArmGesture] = []
        self._blocks: dict[int, Block] = {}

    def replan(self) -> None:
        """Call after changing the walks or the arm gestures."""
        self._blocks.clear()

    def block(self, frame: int) -> Block:
        first = frame - frame % BLOCK
        if first not in self._blocks:
            if len(self._blocks) > 1:
                del self._blocks[next(iter(self._blocks))]
            self._blocks[first] = self._make(first)
        return self._blocks[first]

    def _make(self, first: int) -> Block:
        wander = self._wander(first)

        def swayed(which: slice) -> tuple[Array, Array]:
            joints, heading = self._locomotion.frames(first, BLOCK + 1, which)
            # The body sways about the ankles, so the feet stay where they are.
            joints[..., :2] += np.maximum(joints[..., 2:] - 0.2, 0) * wander[:, None, 3:]
            return joints, heading

        def whole_body() -> Array:
            joints, heading = swayed(slice(None))
            for gesture in self.arm_gestures:
                gesture.apply(joints, heading, (first + np.arange(BLOCK + 1)) / RATE)
            return joints

        heads, heading = swayed(slice(Joint.Head, Joint.Head + 1))
        angles = self._head_angles(heads[:, 0], heading) + self._wanders * wander[:, :3]
        rows = np.concatenate([heads[:, 0], angles], axis=1).tolist()
        return Block(first, rows, whole_body)

    def _wander(self, first: int) -> Array:
        start = ((self._phases + self._speeds * first / RATE) % (2 * np.pi)).astype(np.float32)
        waves = np.sin(start + self._turns).reshape(-1, len(_HERTZ))
        return np.asarray(
            (waves @ _SPECTRUM.astype(np.float32)).reshape(BLOCK + 1, -1) * _RESTLESSNESS
        )

    def _head_angles(self, head: Array, heading: Array) -> Array:
        """`geometry.head_angles` for many frames, of a head that is upright in the room."""
        x, y, z = (self._viewpoint - head).T
        down = np.arctan2(-z, np.hypot(x, y))
        away = (heading - np.arctan2(y, x) + np.pi) % (2 * np.pi) - np.pi
        attention = np.interp(abs(away), _ATTENTION, (1, 0))
        # The eyes do some of the looking, so the head turns only most of the way.
        yaw = away * (1 - 0.85 * attention)
        pitch = 0.85 * attention * down + self._droop

        cy, sy, cp, sp = np.cos(yaw), np.sin(yaw), np.cos(pitch), np.sin(pitch)
        cd, sd = np.cos(down), np.sin(down)
        angles = (
            np.arctan2(sy * cp, cd * cy * cp + sd * sp),
            np.arcsin((cd * sp - sd * cy * cp).clip(-1, 1)),
            np.arctan2(-sd * sy, sd * cy * sp + cd * cp),
        )
        return np.stack(angles, axis=1)

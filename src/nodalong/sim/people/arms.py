"""Waving and raising a hand. Every value is a guess."""

import math
from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np

from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.sim.people.movements import GestureStyle

# How far the upper arm and the forearm rise from hanging, in degrees: the means, then the spreads.
LIFTS = {"wave": ((65, 165), (22, 10)), "raise_hand": ((140, 172), (20, 6))}
_OUTWARD_DEG = (50.0, 15.0)  # The upper arm's plane, from straight ahead.
_RISE_S, _HOLD_S, _WAVE_S, _WAVE_DEG = 0.6, 1.8, 0.48, 45.0
_LEFT_HANDED = 0.1
_LEFT = Joint.ShoulderLeft, Joint.ElbowLeft, Joint.WristLeft, Joint.HandLeft, Joint.HandTipLeft
_RIGHT = (
    Joint.ShoulderRight,
    Joint.ElbowRight,
    Joint.WristRight,
    Joint.HandRight,
    Joint.HandTipRight,
)
_THUMB_AIM = 0.6  # Toward the body's midline, against the forearm's direction.


@dataclass(frozen=True, eq=False)
class ArmGesture:
    """One arm goes up, stays or swings from side to side, and comes down. Angles are in radians."""

    start: float
    end: float
    rise: float  # Seconds, up and also down.
    left: bool
    lifts: tuple[float, float]
    outward: float
    swing: float  # To each side.
    period: float

    @classmethod
    def drawn(
        cls, kind: str, start: float, manner: GestureStyle, speed: float, rng: np.random.Generator
    ) -> Self:
        rise, period, hold, size = rng.lognormal(0.0, 0.2, 4).tolist()
        rise, period = _RISE_S * rise / speed, _WAVE_S * period / speed
        cycles = manner.cycles or int(rng.integers(2, 6))
        waves = kind == "wave"
        hold = manner.hold or (cycles * period if waves else _HOLD_S * hold)
        upper, lower = np.radians(rng.normal(*LIFTS[kind]).clip(20, 180)).tolist()
        swing = waves * math.radians(manner.size_deg or _WAVE_DEG * size) / 2
        left, outward = rng.random() < _LEFT_HANDED, math.radians(rng.normal(*_OUTWARD_DEG))
        return cls(
            start, start + 2 * rise + hold, rise, left, (upper, lower), outward, swing, period
        )

    def apply(self, joints: Array, headings: Array, times: Array) -> None:
        """Move the arm in `joints` (frames, 25, 3). Bones keep their lengths."""
        share = (np.minimum(times - self.start, self.end - times) / self.rise).clip(0, 1)[:, None]
        weight = share * share * (3 - 2 * share)
        if not weight.any():
            return
        ahead = np.c_[np.cos(headings), np.sin(headings), 0 * headings]
        up = np.array([0.0, 0.0, 1.0])
        out = np.cross(up, ahead) * (1 if self.left else -1)

        def aimed(lift: float, plane: Array) -> Array:
            return np.asarray(np.sin(weight * lift) * plane - np.cos(weight * lift) * up)

        upper = aimed(self.lifts[0], math.cos(self.outward) * ahead + math.sin(self.outward) * out)
        phase = math.tau * (times[:, None] - self.start - self.rise) / self.period
        swing = self.swing * weight**4 * np.sin(phase)
        lower = np.cos(swing) * aimed(self.lifts[1], ahead) + np.sin(swing) * out
        chain, thumb = (_LEFT, Joint.ThumbLeft) if self.left else (_RIGHT, Joint.ThumbRight)
        bones = [*pairwise(chain), (chain[2], thumb)]
        before = joints.copy()
        aims = upper, lower, lower, lower, lower - _THUMB_AIM * out
        for (parent, child), aim in zip(bones, aims, strict=True):
            bone = before[:, child] - before[:, parent]
            length = np.linalg.norm(bone, axis=1, keepdims=True)
            way = (1 - weight) * bone / length + weight * aim
            way /= np.linalg.norm(way, axis=1, keepdims=True)
            joints[:, child] = joints[:, parent] + length * way

"""Whether a head movement was meant, judged against what this head was doing before it."""

import math
from array import array
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TypeAlias

import numpy as np

from nodalong.core.percepts import Face
from nodalong.core.value import Array
from nodalong.files.models import ModelFile, shipped_model

MODEL = "clarity"
# For each cue that is judged: yaw, pitch and roll, with its own axis first.
AXES = {"nod": (1, 0, 2), "shake": (0, 1, 2), "head_up": (1, 0, 2), "tilt": (2, 0, 1)}
RATE = 25  # Resampling makes the features the same at any frame rate.
MEMORY = 8.0  # Seconds before a movement that count as its background.
SPANS = (0.6, 2.5, MEMORY)  # The background is measured over each of these.
RISE = 0.4  # Seconds that a posture takes to reach its threshold.
SWINGS = 5
STRIDE = 1.2  # Seconds.
SYLLABLE = 0.133  # Seconds in which the lips open and shut.
LIPS_LEAD = 0.3  # Seconds by which speech may come before its bob.

_WIDTH = 5  # Time, three angles in radians, and how far the mouth is open.
_KEPT = 700  # Frames: over 11 s at 60 frames/s.
_SLOPE = np.array([1, 2, 0, -2, -1]) * math.degrees(RATE) / 8  # Smooths as it differentiates.

# From a cue's kind and features to the log odds that it was meant.
ClarityJudge: TypeAlias = Callable[[str, Array], float]


class HeadHistory:
    """One head's last seconds. Adding a frame is cheap, and the measures are made on demand."""

    def __init__(self) -> None:
        self._rows = array("d")

    def add(self, face: Face) -> None:
        units = face.action_units
        mouth = units.get("AU25", math.nan) + units.get("AU26", 0.0) if units else math.nan
        self._rows.extend((face.time, face.yaw, face.pitch, face.roll, mouth))
        if len(self._rows) > 2 * _KEPT * _WIDTH:
            del self._rows[: _KEPT * _WIDTH]

    def features(self, kind: str, start: float) -> Array:
        """The shape of the movement from `start` until now, and of the motion before it."""
        start -= RISE if kind in ("head_up", "tilt") else 0.05
        rows = self._since(start - MEMORY)
        times = rows[:, 0]
        before = max(int((start - times[0]) * RATE), 0)
        during = max(int((times[-1] - start) * RATE), 3)
        grid = times[-1] - np.arange(before + during + 1, -3, -1) / RATE
        speeds = np.array(
            [
                np.convolve(np.interp(grid, times, rows[:, 1 + axis]), _SLOPE, "valid")
                for axis in AXES[kind]
            ]
        )
        moving = speeds[:, before:]
        own, path = moving[0], moving.cumsum(axis=1) / RATE
        products = moving @ moving.T / during
        explained = products[0, 1:] ** 2 / (products[0, 0] + 1e-9)
        energy = np.square(speeds)
        # With nothing seen before it, the other axes stand in for the background.
        past = energy[:, before - 1 :: -1] if before else energy[[1, 1, 2], :3]
        lengths = np.minimum(np.multiply(SPANS, RATE).astype(int), past.shape[1])
        backgrounds = past.cumsum(axis=1)[:, lengths - 1] / lengths
        powers = [
            products.diagonal(),
            products.diagonal()[1:] - explained,
            backgrounds.ravel(),
            energy[:, -6:].mean(axis=1),
            [np.square(own).max()],
        ]
        travels, seconds = _swings(own)
        strayed = speeds[:, :before].cumsum(axis=1) / RATE
        offsets = strayed[:, -1] - strayed.mean(axis=1) if before else np.zeros(3)
        sizes = [np.abs(travels), np.ptp(path, axis=1), np.abs(path[:, -1]), np.abs(offsets)]
        first = np.sign(path[0, np.abs(path[0]).argmax()]) if AXES[kind][0] == 1 else 0.0
        return np.concatenate(
            [
                np.log(np.concatenate(powers) + 4) / 2,
                np.log(np.concatenate(sizes) + 0.7),
                np.log(np.add([*seconds[:3], during / RATE, before / RATE], 0.1)),
                [first, math.log(_roughness(rows) + 0.1)],
            ]
        )

    def swings(self, kind: str, start: float) -> list[float]:
        """The largest swings since `start`, in degrees, the largest first."""
        rows = self._since(start - 0.1)
        grid = rows[-1, 0] - np.arange((rows[-1, 0] - rows[0, 0]) * RATE + 4, -3, -1) / RATE
        angles = np.interp(grid, rows[:, 0], rows[:, 1 + AXES[kind][0]])
        return list(map(abs, _swings(np.convolve(angles, _SLOPE, "valid"))[0].tolist()))

    def usual_swing(self, kind: str, before: float) -> float:
        """How far the head went to and fro in a stride before this time, or infinity if unseen."""
        rows = self._since(before - STRIDE)
        rows = rows[rows[:, 0] <= before]
        if len(rows) < 3 or rows[-1, 0] - rows[0, 0] < STRIDE / 2:
            return math.inf
        angles = rows[:, 1 + AXES[kind][0]]
        return float(np.ptp(angles - np.linspace(angles[0], angles[-1], len(angles))))

    def roughness(self, since: float) -> float:
        """The noise from frame to frame, in degrees, on the axis that has least."""
        rows = self._since(since)
        return _roughness(rows, rank=int(len(rows) < 10))  # In so few, the least is often luck.

    def lip_motion(self, start: float) -> tuple[float, float, float] | None:
        """The most that the mouth opened and shut again within a syllable, if it was seen.

        That is before `start`, since then, and lately. It is on the action units' scale. A smile
        parts the lips too, but they stay parted.
        """
        rows = self._since(start - 1.5)
        grid = np.arange(rows[-1, 0], rows[0, 0], -SYLLABLE / 4)[::-1]
        if len(grid) < 8 or np.isnan(rows[:, 4]).all():
            return None
        mouth = np.convolve(np.interp(grid, rows[:, 0], rows[:, 4]), [0.25, 0.5, 0.25], "valid")
        peaks = np.fmax(mouth[2:-2] - np.maximum(mouth[4:], mouth[:-4]), 0.0)
        split = grid[3:-3].searchsorted(start - LIPS_LEAD)
        before, since, lately = (
            float(part.max(initial=0.0)) for part in (peaks[:split], peaks[split:], peaks[-25:])
        )
        return before, since, lately

    def _since(self, time: float) -> Array:
        rows = np.frombuffer(self._rows[:]).reshape(-1, _WIDTH)
        return rows[min(int(rows[:, 0].searchsorted(time)), len(rows) - 1) :]


def _swings(speeds: Array) -> tuple[Array, Array]:
    """The travel and the seconds of the largest movements in one direction, the largest first."""
    edges = [0, *((speeds[1:] * speeds[:-1] < 0).nonzero()[0] + 1).tolist(), len(speeds)]
    travels = np.add.reduceat(speeds, edges[:-1]).tolist()
    found = [(travel, b - a) for travel, (a, b) in zip(travels, pairwise(edges), strict=True)]
    found.sort(key=lambda swing: -abs(swing[0]))
    largest = np.array((found + [(0.0, 0)] * SWINGS)[:SWINGS]) / RATE
    return largest[:, 0], largest[:, 1]


def _roughness(rows: Array, rank: int = 0) -> float:
    if len(rows) < 3:
        return 0.0
    bends = np.sort(np.abs(rows[2:, 1:4] - 2 * rows[1:-1, 1:4] + rows[:-2, 1:4]), axis=0)
    # For white noise, the median bend is 1.65 standard deviations.
    return math.degrees(np.sort(bends[len(bends) // 2])[rank] / 1.65)


def fitted_odds(kind: str, features: Array) -> float:
    """By a network with one hidden layer. `training/clarity.py` fits one for each kind."""
    arrays = clarity_model().arrays
    low, high = arrays[f"{kind}_range"]
    hidden, output = arrays[f"{kind}_hidden"], arrays[f"{kind}_output"]
    active = np.maximum(np.minimum(np.maximum(features, low), high) @ hidden[1:] + hidden[0], 0)
    return float(active @ output[1:] + output[0])


@cache
def clarity_model() -> ModelFile:
    return shipped_model(MODEL)

"""How the whole head moved during a few swings. Worked out on demand, never for each frame."""

import math
from collections.abc import Reversible
from itertools import takewhile
from typing import NamedTuple

import numpy as np

from nodalong.core.percepts import Face
from nodalong.core.value import Array

STEP = 0.04  # Seconds. Resampling makes the measures the same at any frame rate.
BLUR = 0.03
BEFORE = 0.3  # Seconds before the swings in which a lean counts.


class HeadMotion(NamedTuple):
    """To-and-fro motion is what is left of each velocity once its mean is taken out."""

    pitch_to_yaw: float  # The ratio of their to-and-fro motion.
    pitch_with_yaw: float  # Correlation.
    roll_with_yaw: float  # Slope.
    # Correlation. A head that turns on its neck also moves that way. NaN if position never changes.
    sideways_with_yaw: float
    turn: float  # The range of yaw, in radians.
    lean: float  # The range of distance, in metres.
    sidestep: float  # Metres from where the head began to where it ended, across the view.
    distance: float
    flutter: float  # How much the smile score went to and fro, apart from following the pitch.
    smile_change: float  # The range of the smile score.
    yaw_jitter: float  # How far frames strayed from the smooth path, as a standard deviation.
    pitch_jitter: float


def measure(faces: Reversible[Face], start: float, end: float) -> HeadMotion:
    recent = takewhile(lambda face: face.time > start - BEFORE - STEP, reversed(faces))
    rows = np.array(
        [(f.time, f.yaw, f.pitch, f.roll, *f.position[:2], f.smile) for f in recent][::-1]
    )
    x, y = rows[:, 4], rows[:, 5]
    distances = np.hypot(x, y)
    rows[:, 4], rows[:, 5] = -np.arctan2(y, x), distances

    lead = round(BEFORE / STEP)
    times = start + STEP * np.arange(-lead, max(math.ceil((end - start) / STEP), 3) + 1)
    angles = rows[rows[:, 0] >= min(start, rows[-1, 0]), :3]
    smooth = _blurred(rows, np.concatenate([times, angles[:, 0]]))
    path, strays = smooth[: len(times)], angles[:, 1:] - smooth[len(times) :, :2]

    steps = path[lead + 1 :, :4] - path[lead:-1, :4]
    steps -= steps.sum(axis=0) / len(steps)
    turn, *_, smile_change = (path[lead:].max(axis=0) - path[lead:].min(axis=0)).tolist()
    yaw, pitch, _, sideways = np.sqrt(np.square(steps).sum(axis=0) + 1e-12).tolist()
    _, with_pitch, with_roll, with_sideways = (steps[:, 0] @ steps / yaw).tolist()
    return HeadMotion(
        pitch / yaw,
        with_pitch / pitch,
        with_roll / yaw,
        with_sideways / sideways if (rows[:, 4] != rows[0, 4]).any() else math.nan,
        turn,
        float(path[:, 4].max() - path[:, 4].min()),
        float(abs(path[-1, 3] - path[lead, 3]) * distances[-1]),
        float(distances[-1]),
        _flutter(path[:, 5], path[:, 1]),
        smile_change,
        *np.sqrt(np.square(strays).sum(axis=0) / len(strays)).tolist(),
    )


def _blurred(rows: Array, times: Array) -> Array:
    """The other columns at these times of the first."""
    apart = np.square((times[:, None] - rows[:, 0]) / BLUR)
    weights = np.exp((apart.min(axis=1, keepdims=True) - apart) / 2)
    return np.asarray(weights @ rows[:, 1:] / weights.sum(axis=1, keepdims=True))


def _flutter(smile: Array, pitch: Array) -> float:
    """A lowered face can look more smiling, so the part that goes with pitch is taken out."""
    changes, dips = smile[1:] - smile[:-1], pitch[1:] - pitch[:-1]
    unexplained = changes - dips * (changes @ dips) / (dips @ dips + 1e-12)
    return float(min(abs(steps).sum() - abs(steps.sum()) for steps in (changes, unexplained)))

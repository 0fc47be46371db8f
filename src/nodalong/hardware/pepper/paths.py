"""Turning what remains of an animation into the points that the robot interpolates."""

import math
from typing import TypeAlias

import numpy as np

from nodalong.core.animation import Animation
from nodalong.core.profile import JointLimits
from nodalong.core.value import Array

JointPath: TypeAlias = tuple[Array, Array]  # Times and angles.

_STEP_S = 0.04  # Choregraphe's 25 frames a second. So close, any interpolation gives one curve.
_SOONEST_S = 0.04
_STILL = 1e-5
_SPEED_SHARE = 0.95  # Of a joint's fastest. The robot refuses a path that is any faster than that.
_START_SHARE = 0.6  # The same, with room for a joint that is not quite where it was last read.
_ASTRAY, _GENTLE = 0.1, 1.5  # Radians, and radians a second to come back from further. Guesses.


def sampled(animation: Animation, name: str, start: float, end: float) -> JointPath:
    """Where a joint should be from `start` to `end`, without the points inside a hold."""
    times = np.linspace(
        start, max(end, start + _STEP_S), max(math.ceil((end - start) / _STEP_S), 1) + 1
    )
    angles = np.array([animation.angle(name, time) for time in times.tolist()])
    moves = abs(np.diff(angles)) > _STILL
    kept = np.concatenate([[True], moves[:-1] | moves[1:], [True]])
    return times[kept], angles[kept]


def joined(
    path: JointPath, arrival: float, angle: float, joint: JointLimits
) -> tuple[list[float], list[float]]:
    """The path in seconds from its `arrival`, for a joint that stands at `angle` by then."""
    times, angles = path[0] - arrival, path[1]
    gap = abs(float(np.interp(0.0, times, angles)) - angle)
    soonest = max(_SOONEST_S, gap / _GENTLE if gap > _ASTRAY else 0.0)
    # A hold may begin before then, and must not become a slow drift to its end.
    later = times > soonest + _STEP_S / 2
    angles = np.array([np.interp(soonest, times, angles), *angles[later]])
    times = np.array([soonest, *times[later]])
    needed = abs(angles - angle) / (_START_SHARE * joint.speed)
    first = int(np.argmax(needed <= times)) if (needed <= times).any() else len(times) - 1
    offsets, goals = [max(float(times[first]), float(needed[first]))], angles[first:].tolist()
    for time, step in zip(times[first + 1 :].tolist(), np.diff(goals).tolist(), strict=True):
        offsets.append(max(time, offsets[-1] + abs(step) / (_SPEED_SHARE * joint.speed) + 1e-3))
    return offsets, goals

"""What the calibrations share."""

import msgspec

from nodalong.core.geometry import Pose
from nodalong.core.value import Array


class CalibrationFit(msgspec.Struct, frozen=True):
    """Where a sensor was found to be.

    `error` is the median that is left, in the unit of what was matched, over `matches`.
    """

    pose: Pose
    error: float
    matches: int


def pose_from(values: Array) -> Pose:
    x, y, z, yaw, pitch, roll = map(float, values[:6])
    return Pose((x, y, z), yaw, pitch, roll)

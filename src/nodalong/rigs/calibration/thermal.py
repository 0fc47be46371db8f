"""The thermal camera's pose, from a few points that a colour camera sees too."""

import math

import numpy as np
from scipy.optimize import least_squares

from nodalong.core.geometry import Camera
from nodalong.core.value import Array
from nodalong.rigs.calibration.fit import CalibrationFit, pose_from

FEWEST_POINTS = 4
# Guesses at how well people point and measure. Points at one distance cannot tell a shift from a
# turn, nor a lens from a step back, so the rig file's position and lens are given some weight.
_PIXELS, _POSITION_M, _LENS_PART = 2.0, 0.05, 0.05


def fit_thermal(
    camera: Camera, points: Array, pixels: Array
) -> tuple[CalibrationFit, float, Array]:
    """From room `points` and their `pixels`: a correction within the camera's own frame, its field
    of view, and how many pixels each point is then off."""

    def corrected(values: Array) -> Camera:
        pose, focal = camera.pose.then(pose_from(values)), camera.focal * math.exp(values[6])
        return Camera(camera.width, camera.height, focal, camera.centre, pose)

    def misses(values: Array) -> Array:
        return corrected(values).project(points)[:, :2] - pixels

    def residuals(values: Array) -> Array:
        return np.concatenate(
            [misses(values).ravel() / _PIXELS, values[:3] / _POSITION_M, values[6:] / _LENS_PART]
        )

    values = least_squares(residuals, np.zeros(7)).x
    errors = np.linalg.norm(misses(values), axis=1)
    view = 2 * math.atan(camera.width / 2 / corrected(values).focal)
    return CalibrationFit(pose_from(values), float(np.median(errors)), len(points)), view, errors

"""The lab's light: a bright ceiling, a lamp above the robot and daylight from the side."""

import numpy as np
from numba import njit

from nodalong.core.geometry import Point
from nodalong.core.value import Array
from nodalong.sim.render.mesh import Mesh

_KEY = tuple(np.array([-0.70, -0.30, 0.648], np.float32))  # Toward the light.
_FILL = tuple(np.array([0.30, -0.90, 0.316], np.float32))
# The strength of the light all round, from above, from those two and from the viewer's side.
_STRENGTHS = tuple(np.array([0.24, 0.09, 0.56, 0.16, 0.26], np.float32))
_HIGHLIGHT = np.float32(110)


def lit(mesh: Mesh, eye: Point) -> Array:
    """The colour of each point as seen from `eye`."""
    rows = mesh.points.ravel(), mesh.normals.ravel(), mesh.colors.ravel()
    return _lit(*rows, mesh.gloss, np.array(eye, np.float32)).reshape(-1, 3)


@njit(cache=True, fastmath=True, error_model="numpy")
def _lit(points: Array, normals: Array, colors: Array, gloss: Array, eye: Array) -> Array:
    """The arrays are flat and every number is single, so that this is vectorised."""
    shown, zero, one = np.empty_like(colors), np.float32(0), np.float32(1)
    (eye_x, eye_y, eye_z), (ambient, above, by_key, by_fill, frontal) = eye, _STRENGTHS
    for i in range(len(gloss)):
        x, y, z = normals[3 * i], normals[3 * i + 1], normals[3 * i + 2]
        u, v, w = eye_x - points[3 * i], eye_y - points[3 * i + 1], eye_z - points[3 * i + 2]
        reach = one / np.sqrt(u * u + v * v + w * w)
        facing = (x * u + y * v + z * w) * reach
        key = x * _KEY[0] + y * _KEY[1] + z * _KEY[2]
        fill = x * _FILL[0] + y * _FILL[1] + z * _FILL[2]
        light = ambient + above * z + by_key * max(key, zero) + by_fill * max(fill, zero)
        light += frontal * max(facing, zero)
        mirrored = (key + key) * facing - (u * _KEY[0] + v * _KEY[1] + w * _KEY[2]) * reach
        highlight = _HIGHLIGHT * max(gloss[i], zero) * max(mirrored, zero) ** 6
        # The square root stands in for sRGB's gamma.
        level = np.sqrt(light) if gloss[i] >= 0 else one
        for channel in range(3):
            shown[3 * i + channel] = colors[3 * i + channel] * level + highlight
    return shown

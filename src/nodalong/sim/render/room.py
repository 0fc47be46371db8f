"""The lab's floor, walls and ceiling: a box with painted sides, seen by casting rays."""

from functools import cache, lru_cache

import cv2
import numpy as np
from numba import njit

from nodalong.core.geometry import Camera
from nodalong.core.value import Array
from nodalong.sim.render.decor import HIGH, LOW, TEXELS_PER_METRE, paint_sides

_SHADOW_DEPTH = 0.4
_FLOOR = 4  # Its place among the sides.
_FINE = 256  # Steps between one texel and the next.


def backdrop(camera: Camera, shadows: Array, coarseness: int = 1) -> tuple[Array, Array]:
    """The empty room's colour and depth, from one ray for each `coarseness` pixels each way.

    `shadows` has the x, y and radius of each soft shadow on the floor.
    """
    size = camera.width, camera.height
    sides, places, depth, unshaded = _bare(camera, coarseness)
    packed = unshaded.copy()
    patches = ((shadows - (*LOW[:2], 0)) * TEXELS_PER_METRE * _FINE).astype(np.float32)
    _shade(packed, sides, places, patches)
    color = cv2.cvtColor(packed.view(np.uint8).reshape(*depth.shape, 4), cv2.COLOR_RGBA2RGB)
    return cv2.resize(color, size), cv2.resize(depth, size)


def heights(camera: Camera) -> tuple[Array, Array]:
    """The height above the floor and the depth of the empty room at each pixel."""
    size = camera.width, camera.height
    across, down = _rays(camera, 4)
    *_, depth = _cast(across, down, *_walls(camera))
    height = (across[2] + down[2][:, None]) * depth + np.float32(camera.pose.position[2])
    return cv2.resize(height, size), cv2.resize(depth, size)


@lru_cache(maxsize=4)
def _bare(camera: Camera, coarseness: int) -> tuple[Array, Array, Array, Array]:
    """What `_cast` gives, and the colour without shadows. Kept, for cameras that hold still."""
    sides, places, depth = _cast(*_rays(camera, coarseness), *_walls(camera))
    return sides, places, depth, _paint(sides, places, *_atlas())


def _walls(camera: Camera) -> tuple[Array, np.float32]:
    """The room's two corners as seen from the camera, and `_cast`'s units in a metre."""
    corners = np.subtract((LOW, HIGH), camera.pose.position, dtype=np.float32)
    return corners, np.float32(TEXELS_PER_METRE * _FINE)


def _rays(camera: Camera, coarseness: int) -> tuple[Array, Array]:
    """A ray is the sum of its column's part (3, columns) and its row's part (3, rows)."""

    def offsets(pixels: int, centre: float) -> Array:
        count = max(pixels // coarseness, 1)
        return (centre - (np.arange(count) + 0.5) * pixels / count) / camera.focal

    forward, left, up = camera.pose.rotation.T[:, :, None]
    across = left * offsets(camera.width, camera.centre[0])
    down = forward + up * offsets(camera.height, camera.centre[1])
    return np.ascontiguousarray(across, np.float32), np.ascontiguousarray(down, np.float32)


def _packed(side: Array) -> Array:
    """RGBA as one integer. Alpha marks texels so like their neighbours that none need blending."""
    change = cv2.morphologyEx(side, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8))
    plain = cv2.inRange(change, np.zeros(3), np.full(3, 2.0))
    return np.asarray(cv2.merge([side, plain]).view(np.uint32)[..., 0])


@cache
def _atlas() -> tuple[Array, Array]:
    """All sides' RGBA texels end to end, and each side's start, width and height."""
    sides = [_packed(side) for side in paint_sides()]
    starts = np.cumsum([0, *(side.size for side in sides)])
    layout = [(starts[i], *side.shape[::-1]) for i, side in enumerate(sides)]
    return np.concatenate([side.ravel() for side in sides]), np.array(layout)


@njit(cache=True, fastmath=True, error_model="numpy")
def _cast(
    across: Array, down: Array, corners: Array, scale: np.float32
) -> tuple[Array, Array, Array]:
    """The side that each ray meets, the place on that side (2, rows, columns), and the depth."""
    rows, columns = down.shape[1], across.shape[1]
    sides, places = np.empty((rows, columns), np.uint32), np.empty((2, rows, columns), np.int32)
    depth = np.empty((rows, columns), np.float32)
    (x0, y0, z0), (x1, y1, z1) = corners
    tiny = np.float32(1e-9)
    for row in range(rows):
        row_x, row_y, row_z = down[0, row], down[1, row], down[2, row]
        for i in range(columns):
            x, y, z = across[0, i] + row_x, across[1, i] + row_y, across[2, i] + row_z
            to_x = (x1 if x > 0 else -x0) / (abs(x) + tiny)
            to_y = (y1 if y > 0 else -y0) / (abs(y) + tiny)
            to_z = (z1 if z > 0 else -z0) / (abs(z) + tiny)
            level = (to_z <= to_x) & (to_z <= to_y)
            end = (to_x <= to_y) & ~level
            reach = to_z if level else to_x if end else to_y
            sides[row, i] = _FLOOR + (z > 0) if level else 0 + (x > 0) if end else 2 + (y > 0)
            places[0, row, i] = np.int32((y * reach - y0 if end else x * reach - x0) * scale)
            places[1, row, i] = np.int32((y * reach - y0 if level else z * reach - z0) * scale)
            depth[row, i] = reach
    return sides, places, depth


@njit(cache=True)
def _paint(sides: Array, places: Array, texels: Array, layout: Array) -> Array:
    """The first loop has no branch, so that it waits for many texels from memory at once."""
    color, starts = np.empty_like(sides), np.empty(sides.shape[1], np.int64)
    for row in range(len(sides)):
        for i in range(len(starts)):
            side, u, v = sides[row, i], places[0, row, i], places[1, row, i]
            width, height = layout[side, 1], layout[side, 2]
            at = layout[side, 0] + min(max(u >> 8, 0), width - 2)
            starts[i] = at = at + min(max(v >> 8, 0), height - 2) * width
            color[row, i] = texels[np.uintp(at)]
        for i in range(len(starts)):
            if color[row, i] >> 24:  # It is plain.
                continue
            at, width = starts[i], layout[sides[row, i], 1]
            u, v = places[0, row, i], places[1, row, i]
            lower = _mix(_spread(texels[np.uintp(at)]), _spread(texels[np.uintp(at + 1)]), u & 255)
            at += width
            upper = _mix(_spread(texels[np.uintp(at)]), _spread(texels[np.uintp(at + 1)]), u & 255)
            color[row, i] = _gather(_mix(lower, upper, v & 255))
    return color


@njit(cache=True, fastmath=True, error_model="numpy")
def _shade(color: Array, sides: Array, places: Array, patches: Array) -> None:
    shade = np.empty(sides.shape[1], np.float32)
    for row in range(len(sides)):
        if sides[row, 0] != _FLOOR and sides[row, -1] != _FLOOR and _FLOOR not in sides[row, ::8]:
            continue
        shade[:] = 0
        for x, y, radius in patches:
            scale = np.float32(1) / (radius * radius)
            for i in range(len(shade)):
                u, v = np.float32(places[0, row, i]) - x, np.float32(places[1, row, i]) - y
                shade[i] = max(shade[i], np.float32(1) - (u * u + v * v) * scale)
        for i in range(len(shade)):
            if shade[i] > 0 and sides[row, i] == _FLOOR:
                darker = int(_FINE * _SHADOW_DEPTH * shade[i] ** 2)
                color[row, i] = _gather(_mix(_spread(color[row, i]), 0, darker))


@njit(cache=True, inline="always")
def _spread(texel: int) -> int:
    """A texel with a spare byte above each channel, so that one product scales all three."""
    return texel & 0xFF00FF | (texel & 0xFF00) << 24


@njit(cache=True, inline="always")
def _gather(spread: int) -> int:
    return spread & 0xFF00FF | spread >> 24 & 0xFF00


@njit(cache=True, inline="always")
def _mix(a: int, b: int, share: int) -> int:
    return (a * (_FINE - share) + b * share) >> 8 & 0xFF00FF00FF

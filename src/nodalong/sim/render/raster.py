"""An anti-aliased z-buffer for triangles whose values are given at their corners.

Each mesh is drawn on a finer grid that covers only its own bounds, and averaged into the picture.
A sample is one integer: nearness in the top bits, then three channels in 8.7 fixed point. So one
addition interpolates all four, and one `max` is the depth test.
"""

import math
from functools import lru_cache

import numpy as np
from numba import njit

from nodalong.core.geometry import Camera, Pose
from nodalong.core.value import Array

_NEAR = 0.08  # Metres. A triangle with a nearer corner is left out.
_SAMPLES = 350_000  # About what one mesh may spend. Up to that, it gets 9 samples a pixel.
_PLAIN = 5000  # A mesh with fewer triangles has no detail that needs more than 4.
_BAND = 40_000  # Samples that are drawn at a time, so that they stay in the processor's cache.
_RUN = 8  # Samples of a row that are drawn at a time. With a known limit, the loop is unrolled.
_LEAST_AREA = np.float32(1e-3)
_BITS = 15
_DEPTH_SHIFT = 3 * _BITS
_DEPTH_STEPS = 250_000.0
_DEPTH_MARGIN = 4000.0
# Dropping four bits of each channel leaves room to add up a pixel's samples.
_SUM_MASK = 0x7FF | 0x7FF << _BITS | 0x7FF << 2 * _BITS

_Three = tuple[float, float, float]


def draw(
    image: Array, depth: Array, camera: Camera, points: Array, triangles: Array, values: Array
) -> None:
    """Draw anticlockwise triangles into `image` (height, width, channels) and `depth` (metres).

    `values` is (points, 3), from 0 to 255. An image with one channel takes the first.
    """
    screen = _project(points, _view(camera.pose), camera.focal, *map(float, camera.centre))
    low, high = screen.min(axis=1).tolist(), screen.max(axis=1).tolist()
    left, top = int(max(low[0], 0)), int(max(low[1], 0))
    width = int(min(high[0] + 1, camera.width)) - left
    height = int(min(high[1] + 1, camera.height)) - top
    if width <= 0 or height <= 0 or not high[2]:
        return
    finest = 2 if len(triangles) < _PLAIN else 3
    fineness = min(max(round(math.sqrt(_SAMPLES / (width * height))), 1), finest)
    nearness = (low[2], _DEPTH_STEPS / max(high[2] - low[2], 1e-3))
    corners = _corners(screen, values, left, top, fineness, nearness)
    _draw(image, depth, corners, triangles, (left, top, width, height), fineness, nearness)


@lru_cache(maxsize=1)
def _view(pose: Pose) -> Array:
    rotation = pose.rotation.T
    return np.column_stack([rotation, -rotation @ pose.position]).astype(np.float32)


@njit(cache=True, fastmath=True, error_model="numpy")
def _project(points: Array, view: Array, focal: float, column: float, row: float) -> Array:
    """Columns, rows and inverse depths (3, points). Behind the near plane, the last is 0."""
    screen, flat, single = np.empty((3, len(points)), np.float32), points.ravel(), np.float32
    (xx, xy, xz, x0), (yx, yy, yz, y0), (zx, zy, zz, z0) = view
    for i in range(len(points)):
        x, y, z = flat[3 * i], flat[3 * i + 1], flat[3 * i + 2]
        ahead = xx * x + xy * y + xz * z + x0
        screen[2, i] = w = single(1) / ahead if ahead > single(_NEAR) else single(0)
        screen[0, i] = single(column) - single(focal) * w * (yx * x + yy * y + yz * z + y0)
        screen[1, i] = single(row) - single(focal) * w * (zx * x + zy * y + zz * z + z0)
    return screen


@njit(cache=True, fastmath=True, error_model="numpy")
def _corners(
    screen: Array, values: Array, left: int, top: int, fineness: int, nearness: tuple[float, float]
) -> Array:
    """For each point, its place among the samples and its four fields. The last is -1 if unseen."""
    corners, given, single = np.empty(6 * len(values), np.float32), values.ravel(), np.float32
    for i in range(len(values)):
        corners[6 * i] = (screen[0, i] - single(left)) * single(fineness) - single(0.5)
        corners[6 * i + 1] = (screen[1, i] - single(top)) * single(fineness) - single(0.5)
        # The margins keep rounding from carrying into the next field.
        for channel in range(3):
            value = min(max(single(given[3 * i + channel]), single(5)), single(250))
            corners[6 * i + 2 + channel] = value * single(128)
        steps = (screen[2, i] - single(nearness[0])) * single(nearness[1]) + single(_DEPTH_MARGIN)
        corners[6 * i + 5] = steps if screen[2, i] > 0 else single(-1)
    return corners.reshape(-1, 6)


@njit(cache=True)
def _draw(
    image: Array,
    depth: Array,
    corners: Array,
    triangles: Array,
    box: tuple[int, int, int, int],
    fineness: int,
    nearness: tuple[float, float],
) -> None:
    left, top, width, height = box
    columns, rows = width * fineness, min(max(_BAND // (width * fineness**2), 1), height)
    shown, tops, bottoms = _in_view(corners, triangles, height * fineness, columns)
    if not len(shown):
        return
    memory = np.zeros(rows * fineness * columns, np.int64)
    for row in range(0, height, rows):
        first, last = row * fineness, min(row + rows, height) * fineness
        samples = memory[: (last - first) * columns].reshape(-1, columns)
        span = _fill(samples, first, corners, triangles, _within(shown, tops, bottoms, first, last))
        _resolve(image, depth, samples, span, left, top + row, fineness, nearness)


@njit(cache=True, fastmath=True, error_model="numpy")
def _in_view(
    corners: Array, triangles: Array, height: int, width: int
) -> tuple[Array, Array, Array]:
    """The triangles that face the camera and span a sample, with their first and last rows.

    There is no branch, as none would be predicted.
    """
    shown, tops, bottoms = np.empty((3, len(triangles)), np.int32)
    count, zero, rows, columns = 0, np.float32(0), np.float32(height), np.float32(width)
    for t in range(len(triangles)):
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, bx, cx = corners[a, 0], corners[b, 0], corners[c, 0]
        ay, by, cy = corners[a, 1], corners[b, 1], corners[c, 1]
        top, bottom = max(np.ceil(min(ay, by, cy)), zero), min(np.ceil(max(ay, by, cy)), rows)
        at = np.uintp(count)
        shown[at], tops[at], bottoms[at] = t, top, bottom
        count += (
            ((bx - ax) * (cy - ay) - (by - ay) * (cx - ax) < -_LEAST_AREA)
            & (top < bottom)
            & (max(np.ceil(min(ax, bx, cx)), zero) < min(np.ceil(max(ax, bx, cx)), columns))
            & (min(corners[a, 5], corners[b, 5], corners[c, 5]) >= 0)
        )
    return shown[:count], tops, bottoms


@njit(cache=True)
def _within(shown: Array, tops: Array, bottoms: Array, first: int, last: int) -> Array:
    chosen, count = np.empty(len(shown), np.uint32), 0
    for i in range(len(shown)):
        chosen[np.uintp(count)] = shown[i]
        count += (tops[i] < last) & (bottoms[i] > first)
    return chosen[:count]


@njit(cache=True, fastmath=True, error_model="numpy")
def _fill(
    samples: Array, top: int, corners: Array, triangles: Array, chosen: Array
) -> tuple[int, int]:
    """Draw on a band that starts at row `top`. Returns the columns between which it drew."""
    height, width = samples.shape
    leftmost, rightmost, flat = width, 0, samples.reshape(-1)
    for t in chosen:
        a, b, c = triangles[t, 0], triangles[t, 1], triangles[t, 2]
        ax, ay = np.float64(corners[a, 0]), np.float64(corners[a, 1])
        bx, by = corners[b, 0] - ax, corners[b, 1] - ay
        cx, cy = corners[c, 0] - ax, corners[c, 1] - ay
        ay -= top
        area = bx * cy - by * cx
        first = max(math.ceil(ay + min(0.0, by, cy)), 0)
        last = min(math.ceil(ay + max(0.0, by, cy)), height)
        start = max(math.ceil(ax + min(0.0, bx, cx)), 0)
        end = min(math.ceil(ax + max(0.0, bx, cx)), width)
        leftmost, rightmost = min(leftmost, start), max(rightmost, end)

        origin = across = down = 0
        inverse = 1 / area
        for field in range(4):
            value = np.float64(corners[a, 2 + field])
            to_b, to_c = corners[b, 2 + field] - value, corners[c, 2 + field] - value
            by_x, by_y = (to_b * cy - to_c * by) * inverse, (to_c * bx - to_b * cx) * inverse
            origin += int(value + by_x * (start - ax) + by_y * (first - ay)) << field * _BITS
            across += int(np.rint(by_x)) << field * _BITS
            down += int(np.rint(by_y)) << field * _BITS

        # A sample is inside if it is on the inner side of all three edges.
        slopes = by, cy - by, -cy
        for column in range(start, end, _RUN):
            x, y = column - ax, first - ay
            ab, bc, ca = (
                by * x - bx * y,
                (cy - by) * (x - bx) - (cx - bx) * (y - by),
                cx * y - cy * x,
            )
            sample = origin + across * (column - start)
            for row in range(first, last):
                at = row * width + column
                _raise_run(flat, at, end - column, sample, across, (ab, bc, ca), slopes)
                sample, ab, bc, ca = sample + down, ab - bx, bc - (cx - bx), ca + cx
    return leftmost, rightmost


@njit(cache=True, fastmath=True, error_model="numpy")
def _raise_run(
    flat: Array, start: int, count: int, first: int, step: int, edges: _Three, slopes: _Three
) -> None:
    """Keep the nearer of the old and new samples, where none of the three edges is negative."""
    for i in range(min(count, _RUN)):
        inside = edges[0] >= -i * slopes[0]
        inside &= (edges[1] >= -i * slopes[1]) & (edges[2] >= -i * slopes[2])
        at = np.uintp(start + i)
        flat[at] = max(flat[at], (first + i * step) * inside)


@njit(cache=True, fastmath=True, error_model="numpy")
def _resolve(
    image: Array,
    depth: Array,
    samples: Array,
    span: tuple[int, int],
    left: int,
    top: int,
    fineness: int,
    nearness: tuple[float, float],
) -> None:
    """Average the samples into the picture, and zero them.

    Each step is a plain loop along a row, which the compiler turns into vector instructions.
    """
    channels, scratch = image.shape[2], np.empty((4, samples.shape[1]), np.int64)
    start, end = span[0] // fineness, -(-span[1] // fineness)
    if start >= end:
        return
    sums, nearest, totals, best = scratch[0], scratch[1], scratch[2, : end - start], scratch[3]
    for row in range(len(samples) // fineness):
        for line in range(fineness):
            part = samples[row * fineness + line, start * fineness : end * fineness]
            _take_line(part, sums, nearest, line > 0)
        # With a constant for the count, the loop across the row is the innermost.
        if fineness == 1:
            _gather(sums, nearest, totals, best, 1)
        elif fineness == 2:
            _gather(sums, nearest, totals, best, 2)
        else:
            _gather(sums, nearest, totals, best, 3)
        _test_depth(depth[top + row, left + start :], totals, best, fineness**2, nearness)
        pixels = image[top + row].reshape(-1)[(left + start) * channels :]
        if channels == 3:
            _blend(pixels, totals, fineness**2, 3)
        else:
            _blend(pixels, totals, fineness**2, 1)


@njit(cache=True, inline="always")
def _take_line(line: Array, sums: Array, nearest: Array, adding: bool) -> None:
    """Above the channels, a sum counts the samples that were drawn on."""
    for x in range(len(line)):
        sample, line[x] = line[x], 0
        part = (sample >> 4 & _SUM_MASK) | np.int64(sample > 0) << _DEPTH_SHIFT
        sums[x] = sums[x] + part if adding else part
        nearest[x] = max(nearest[x], sample) if adding else sample


@njit(cache=True, inline="always")
def _gather(sums: Array, nearest: Array, totals: Array, best: Array, count: int) -> None:
    for x in range(len(totals)):
        total = near = 0
        for part in range(count):
            total += sums[np.uintp(x * count + part)]
            near = max(near, nearest[np.uintp(x * count + part)])
        totals[x], best[x] = total, near


@njit(cache=True, inline="always")
def _test_depth(
    depth: Array, totals: Array, best: Array, count: int, nearness: tuple[float, float]
) -> None:
    """A pixel that is hidden loses its total. One that is at least half covered takes the depth."""
    step = 1 / nearness[1]
    for x in range(len(totals)):
        metres = 1 / (nearness[0] + ((best[x] >> _DEPTH_SHIFT) - _DEPTH_MARGIN) * step)
        totals[x] = total = 0 if metres > depth[x] else totals[x]
        depth[x] = np.float32(metres) if 2 * (total >> _DEPTH_SHIFT) >= count else depth[x]


@njit(cache=True, inline="always")
def _blend(pixels: Array, totals: Array, count: int, channels: int) -> None:
    share = np.float32(1 / count)
    for x in range(len(totals)):
        total = totals[x]
        covered = np.float32(np.int32(total >> _DEPTH_SHIFT))
        for channel in range(channels):
            at = np.uintp(x * channels + channel)
            drawn = np.float32(np.int32(total >> channel * _BITS & 0x7FFF)) * np.float32(0.125)
            behind = np.float32(pixels[at])
            pixels[at] = behind + (drawn - covered * behind) * share

"""What a depth image says of a face: how far it is, and whether it is only a picture."""

import math
from typing import NamedTuple

import numpy as np

from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.face.head import Head
from nodalong.perception.face.mesh import CHIN, FOREHEAD, LEFT_EYE, RIGHT_EYE
from nodalong.perception.median import median_of

# Guesses, wide enough for a small child and a large adult, as shares of the average face.
SIZE_RANGE = (0.65, 1.4)
# A guess at how far depth cameras resolve a nose. Beyond it they may smooth a real face flat.
RELIEF_RANGE = 2.5
_STANDS_OUT = 0.1  # Metres. A face is further than this from a wall, even with its back to it.
_MIN_READINGS = 12
_RIDGE = 1e-9 * np.eye(4)


class Ranging(NamedTuple):
    depth: float  # Of the head's centre along the optical axis, in metres.
    lifelike: bool


def range_face(frame: ColorFrame, head: Head) -> Ranging | None:
    """None where the frame has too few depth readings on the face."""
    if frame.depth is None:
        return None
    mesh = head.mesh
    # Landmarks on the outline would read the wall behind.
    inner = mesh.points[head.shape[:, 0] > median_of(head.shape[:, 0]) - 0.025]
    points, depths = _readings(frame, head, inner)
    if len(depths) < _MIN_READINGS:
        return None
    relief = (points[:, 2] - head.centre[2]) / head.scale
    depth = median_of(depths - relief)
    size = depth / head.depth_by_size(frame.camera)
    on_face = abs(depths - relief - depth) < 0.06 + 0.02 * depth
    flat = _flat(frame, head, points[on_face], depths[on_face])
    return Ranging(depth, SIZE_RANGE[0] < size < SIZE_RANGE[1] and not flat)


def _readings(frame: ColorFrame, head: Head, points: Array) -> tuple[Array, Array]:
    """The points that have a reading, one for each depth pixel, and their depths in metres."""
    assert frame.depth is not None
    height, width = frame.depth.shape
    pixels = head.mesh.to_image(points) * (width / frame.camera.width, height / frame.camera.height)
    columns, rows = np.floor(pixels).astype(np.intp).T
    inside = np.flatnonzero((columns >= 0) & (columns < width) & (rows >= 0) & (rows < height))
    flat, first = np.unique(rows[inside] * width + columns[inside], return_index=True)
    depths = frame.depth.take(flat) / 1000
    read = depths > 0
    return points.take(inside[first[read]], axis=0), depths[read]


def _flat(frame: ColorFrame, head: Head, points: Array, depths: Array) -> bool:
    if len(depths) < _MIN_READINGS:
        return False
    # Depth as a plane, since a poster may hang at an angle, plus a share of the mesh's relief.
    terms = np.ones((len(points), 4))
    terms[:, 1:] = points / head.scale
    inverse = np.linalg.inv(terms.T @ terms + _RIDGE)
    fit = inverse @ (depths @ terms)
    rest = depths - terms @ fit
    share, error = fit[3], math.sqrt(rest @ rest / len(rest) * inverse[3, 3])
    if depths.mean() < RELIEF_RANGE and share + 2 * error < 0.3:
        return True
    return bool(share - 2 * error < 0.3) and not _stands_out(frame, head, median_of(depths))


def _stands_out(frame: ColorFrame, head: Head, depth: float) -> bool:
    """Whether the depth beside the head differs from the face's, as it does not on a wall."""
    points = head.mesh.points
    middle = points[[RIGHT_EYE, LEFT_EYE, FOREHEAD, CHIN]].mean(axis=0)
    offsets = np.array([(x, y, 0) for x in (0.18, 0.22) for y in (-0.12, -0.06, 0.0)]) * head.scale
    sides = [_readings(frame, head, middle + offsets * (side, 1, 1))[1] for side in (-1, 1)]
    if not all(len(side) for side in sides):
        return True
    # On any plane, the mean of the two sides is the middle.
    return abs((median_of(sides[0]) + median_of(sides[1])) / 2 - depth) > _STANDS_OUT

"""The nose and cheek regions of one face in a thermal image, and their temperatures."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.geometry import Box, Camera, Point
from nodalong.core.percepts import Face
from nodalong.core.value import Array
from nodalong.perception.face.detector import MARGIN
from nodalong.perception.face.mesh import CHIN, FOREHEAD, LEFT_EYE, RIGHT_EYE
from nodalong.perception.face.region import Region

SKIN_C = (26.0, 41.0)  # Wide, because small cameras can be off by 5 °C.
# Landmarks of the face mesh. The cheeks' are low, to stay under the rims of glasses.
_SITES = ([4, 5], [425, 280, 411, 426], [205, 50, 187, 206])  # The nose, the left cheek, the right.
_JAWS = ([432, 434], [212, 214])
_SIDES = [234, 454]
_MESH_POINTS = 468
_SITE_SHARE = 0.13  # Of the face's length: about 2.3 cm.
LEAST_FACE_PIXELS = 18  # In a shorter face the nose is under two pixels wide.
_LEAST_SIDE_SHARE = 0.2  # With the nose nearer one side than this, it hides that cheek.
_NOT_SKIN_C = 1.5
_LENS_COLDER_C = 2.5
_COLD_NOSE_C = 0.5
_NOSE_SHIFTS = np.mgrid[-0.3:0.3:3j, -1:1.33:8j].reshape(2, -1).T  # Across and down, in regions.
_SKIN_AHEAD_M = 0.08  # From the centre of the head to the cheeks.


class ThermalFace(NamedTuple):
    """A face's mesh `landmarks` (468, 2) in thermal pixels, and its head's place in the room."""

    landmarks: Array
    position: Point

    @property
    def length(self) -> float:
        return math.dist(*self.landmarks[[FOREHEAD, CHIN]].tolist())

    @property
    def region(self) -> Region:
        coordinates = self.landmarks.T.copy()  # NumPy is slow to reduce along a short axis.
        (left, top), (right, bottom) = coordinates.min(axis=1), coordinates.max(axis=1)
        across, down = (self.landmarks[LEFT_EYE] - self.landmarks[RIGHT_EYE]).tolist()
        column, row = float(left + right) / 2, float(top + bottom) / 2
        return Region(column, row, MARGIN * self.length, math.atan2(down, across))


class RegionTemperatures(NamedTuple):
    celsius: tuple[float, float, float]
    boxes: tuple[Box, Box, Box]


def mapped(face: Face, source: Camera, thermal: Camera) -> ThermalFace | None:
    """Where the thermal camera sees a face that another camera found. None if it is behind."""
    if face.landmarks is None or len(face.landmarks) != _MESH_POINTS:
        return None
    depth = float(source.pose.to_local(np.array(face.position))[0]) - _SKIN_AHEAD_M
    rays = np.c_[np.ones(_MESH_POINTS), (source.centre - face.landmarks) / source.focal]
    seen = thermal.project(source.pose.to_parent(rays * depth))
    return ThermalFace(seen[:, :2], face.position) if (seen[:, 2] > 0).all() else None


def read_regions(celsius: Array, sighting: ThermalFace) -> RegionTemperatures | None:
    """None if the face is too small, turned too far or out of the image, or is not warm skin."""
    facing = _LEAST_SIDE_SHARE < nose_share(sighting.landmarks) < 1 - _LEAST_SIDE_SHARE
    if sighting.length < LEAST_FACE_PIXELS or not facing:
        return None
    nose, left, right = (_box(sighting, site) for site in _SITES)
    pixels = [_pixels(celsius, box) for box in (nose, left, right)]
    if not all(part.size for part in pixels):
        return None
    cheeks = _skin_mean(pixels[1]), _skin_mean(pixels[2])
    if not all(SKIN_C[0] < cheek < SKIN_C[1] for cheek in cheeks):
        return None
    return RegionTemperatures((float(pixels[0].mean()), *cheeks), (nose, left, right))


def has_cheeks_on_glasses(celsius: Array, sighting: ThermalFace) -> bool:
    """The mesh can take dark lenses for cheeks. Real ones are about as warm as the jaw below."""
    for cheek, jaw in zip(_SITES[1:], _JAWS, strict=True):
        upper, lower = (_pixels(celsius, _box(sighting, site)) for site in (cheek, jaw))
        if upper.size and lower.size and lower.max() - upper.max() > _LENS_COLDER_C:
            return True
    return False


def on_cold_nose(celsius: Array, sighting: ThermalFace) -> ThermalFace:
    """A cold nose misleads the network by a centimetre or two, but marks its own place.

    It has warm skin on both sides, which glasses do not.
    """
    side = _SITE_SHARE * sighting.length
    axes = sighting.region._replace(size=side).axes()
    shifts = _NOSE_SHIFTS @ axes.T
    centres = sighting.landmarks[_SITES[0]].mean(axis=0) + shifts
    size = (round(side) or 1,) * 2
    image = celsius.astype(np.float32, copy=False)

    def means(points: Array) -> Array:
        points = np.clip(points - 0.5, 0, np.subtract(image.shape[::-1], 1))
        squares = [cv2.getRectSubPix(image, size, point) for point in points.tolist()]
        return np.asarray(np.reshape(squares, (len(points), -1)).mean(axis=1))

    beside = np.minimum(means(centres - 1.5 * axes[:, 0]), means(centres + 1.5 * axes[:, 0]))
    cold = beside - means(centres)
    if cold.max() < _COLD_NOSE_C:
        return sighting
    landmarks = sighting.landmarks.copy()
    landmarks[_SITES[0]] += shifts[cold.argmax()]
    return sighting._replace(landmarks=landmarks)


def nose_share(landmarks: Array) -> float:
    """How far across the face the nose is: a half when it looks at the camera."""
    right, left = landmarks[_SIDES]
    across = left - right
    return float((landmarks[_SITES[0][0]] - right) @ across / max(across @ across, 1e-9))


def _box(sighting: ThermalFace, site: list[int]) -> Box:
    column, row = sighting.landmarks[site].mean(axis=0).tolist()
    side = round(_SITE_SHARE * sighting.length)
    return float(round(column - side / 2)), float(round(row - side / 2)), float(side), float(side)


def _pixels(celsius: Array, box: Box) -> Array:
    left, top, width, height = map(int, box)
    inside = 0 <= left <= celsius.shape[1] - width and 0 <= top <= celsius.shape[0] - height
    return celsius[top : top + height, left : left + width] if inside else celsius[:0]


def _skin_mean(pixels: Array) -> float:
    """Leave out the rim of glasses, or the room, where one cuts a corner of the region."""
    ordered = np.sort(pixels, axis=None)
    return float(ordered[ordered >= ordered[len(ordered) * 2 // 3] - _NOT_SKIN_C].mean())

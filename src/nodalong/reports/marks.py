"""Percepts as the compact data that `static/overlay.js` draws, and images to draw them on."""

from collections.abc import Iterable
from functools import cache
from typing import TypeAlias

import numpy as np

from nodalong.core.percepts import Body, Face, FaceTemperature, Percept
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.core.value import Array

Mark: TypeAlias = dict[str, object]
# Temperatures at the ends of the colour scale: from a cool room to just above skin.
THERMAL_SCALE = (18.0, 38.0)
_FARTHEST_MM = 7000


def marks_of(percepts: Iterable[Percept]) -> list[Mark]:
    marks: list[Mark] = []
    for percept in percepts:
        if isinstance(percept, Face):
            marks.append(_face(percept))
        elif isinstance(percept, Body):
            marks.append({"id": percept.person, "joints": _rounded(percept.joints.ravel(), 2)})
        elif isinstance(percept, FaceTemperature):
            celsius = _rounded((percept.nose, percept.left_cheek, percept.right_cheek), 1)
            regions = [_rounded(box, 1) for box in percept.regions or ()]
            marks.append({"id": percept.person, "celsius": celsius, "regions": regions})
    return marks


def picture_of(frame: ColorFrame | ThermalFrame, size: tuple[int, int]) -> Array:
    """An RGB image of the given width and height. Temperatures get false colour."""
    import cv2

    image = frame.color if isinstance(frame, ColorFrame) else np.asarray(frame.celsius, "f4")
    while image.shape[1] >= 2 * size[0] and image.shape[0] >= 2:  # Halving is the fast way down.
        image = cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))
    if image.shape[1::-1] != size:
        image = cv2.resize(image, size)
    if isinstance(frame, ColorFrame):
        return image
    low, high = THERMAL_SCALE
    level = np.fmin(np.fmax(image - low, 0) * (255 / (high - low)), 255).astype(np.uint8)
    return cv2.applyColorMap(level, _rgb_scale(cv2.COLORMAP_INFERNO))


@cache
def _rgb_scale(name: int) -> Array:
    """OpenCV's own is BGR, and is worked out anew at each use."""
    import cv2

    return cv2.applyColorMap(np.arange(256, dtype=np.uint8)[:, None], name)[..., ::-1].copy()


def depth_picture(depth: Array, size: tuple[int, int]) -> Array:
    """Near is warm and far is cold. Where there is no reading, it is black."""
    import cv2

    millimetres = cv2.resize(depth, size, interpolation=cv2.INTER_NEAREST)
    level = 255 - cv2.convertScaleAbs(millimetres, alpha=255 / _FARTHEST_MM)
    picture = cv2.applyColorMap(level, _rgb_scale(cv2.COLORMAP_TURBO))
    picture[millimetres == 0] = 0
    return np.asarray(picture)


def _face(face: Face) -> Mark:
    mark: Mark = {
        "id": face.person,
        "at": _rounded(face.position, 2),
        "pose": _rounded((face.yaw, face.pitch, face.roll), 3),
        "smile": round(float(face.smile), 2),
    }
    if face.box is not None:
        mark["box"] = _rounded(face.box, 1)
    if face.landmarks is not None:
        points = face.landmarks[np.isfinite(face.landmarks).all(axis=1), :2]
        if len(points):
            # A byte for each coordinate, within the points' own bounds.
            corner, extent = points.min(axis=0), np.maximum(np.ptp(points, axis=0), 1e-6)
            mark["bounds"] = _rounded((*corner, *extent), 1)
            mark["points"] = np.rint((points - corner) / extent * 255).astype(np.uint8).tobytes()
    return mark


def _rounded(values: Iterable[float], digits: int) -> list[float]:
    return [round(float(value), digits) for value in values]

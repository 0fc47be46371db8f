"""Finding faces in the thermal image itself, with the networks that read colour images."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.value import Array
from nodalong.perception.face.detector import FaceDetector
from nodalong.perception.face.mesh import CHIN, FOREHEAD, FaceMesh
from nodalong.perception.face.region import Region
from nodalong.perception.thermal.picture import HARD, SOFT, Tone, picture_of, skin_level
from nodalong.perception.thermal.regions import (
    SKIN_C,
    ThermalFace,
    has_cheeks_on_glasses,
    on_cold_nose,
)

_GRID = 160
_ABOVE_ROOM_C = 2.0
_LEAST_PIXELS = 60
_MOST_PATCHES = 4
# The detector only proposes, so it may be lax. The mesh's log odds decide.
_PROPOSAL_SCORE = 0.3
_PROPOSALS = 3
_PROPOSAL_GROWTH = 1.2  # Its boxes come out this much too small on thermal faces.
_HOPELESS, _SURE = -3.0, 7.0
_AGREEMENT = 0.05  # Of the face's length.
_CONTEXT = 1.4
_FACE_LENGTH_M = 0.18
_HEAD_BEHIND_M = 0.08
_LEAST_RELIEF_C = 0.1  # A reference source is flat to within the camera's noise. Skin never is.


class WarmPatch(NamedTuple):
    view: Region
    level: float


def warm_patches(celsius: Array) -> list[WarmPatch]:
    """The largest things at the temperature of skin, leaving out reference discs."""
    step = math.ceil(max(celsius.shape) / _GRID)
    coarse = celsius[::step, ::step]
    room = float(np.percentile(coarse[::2, ::2], 15))
    warm = (coarse > max(SKIN_C[0], room + _ABOVE_ROOM_C)) & (coarse < SKIN_C[1])
    _, labels, stats, _ = cv2.connectedComponentsWithStats(warm.astype(np.uint8))
    patches = []
    for label in 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:_MOST_PATCHES]:
        left, top, width, height, area = stats[label].tolist()
        box = np.s_[top : top + height, left : left + width]
        inside = labels[box] == label
        level = skin_level(coarse[box][inside])
        if area * step < _LEAST_PIXELS or level is None or _is_disc(inside):
            continue
        # Heads are at the top, and nobody is more than a few heads wide.
        height = min(height, 2 * width)
        size = min(1.5 * max(width, height), max(coarse.shape))
        column, row = left + width / 2, top + height / 2
        patches.append(WarmPatch(Region(column * step, row * step, size * step), level))
    return patches


def _is_disc(inside: Array) -> bool:
    height, width = inside.shape
    rows, columns = np.ogrid[:height, :width]
    circle = np.hypot(rows - (height - 1) / 2, columns - (width - 1) / 2) < (width + height) / 4
    return bool((circle == inside).mean() > 0.94)


class _Fit(NamedTuple):
    presence: float
    sighting: ThermalFace


class MeshFinder:
    """Places landmarks well where it finds a face, but misses many in a warm room."""

    def __init__(self) -> None:
        self._detector = FaceDetector.full_range()
        self._mesh = FaceMesh()

    def propose(self, celsius: Array) -> list[Region]:
        regions = []
        for view, level in warm_patches(celsius):
            picture = picture_of(celsius, view, level)
            found = self._detector.detect(picture.color, picture.whole, _PROPOSAL_SCORE)
            regions += [picture.region_in_image(region) for region, _ in found[:_PROPOSALS]]
        return [region._replace(size=region.size * _PROPOSAL_GROWTH) for region in regions]

    def fit(
        self, celsius: Array, camera: Camera, region: Region, least: float
    ) -> ThermalFace | None:
        """The face near `region`, if the log odds that there is one reach `least`.

        The mesh is fitted in two tones. Unless one fit is sure, the other must bear it out.
        """
        level = skin_level(_middle(celsius, region, 0.3))
        if level is None:
            return None
        first = self._fit(celsius, camera, region, level, HARD)
        if first.presence < min(least, _HOPELESS):
            return None
        second = self._fit(celsius, camera, first.sighting.region, level, SOFT)
        presence, sighting = max(first, second, key=lambda fit: fit.presence)
        gaps = np.linalg.norm(first.sighting.landmarks - second.sighting.landmarks, axis=1)
        agreed = gaps.mean() < _AGREEMENT * sighting.length
        middle = _middle(celsius, sighting.region, 0.17)
        if presence < (least if agreed else _SURE) or not middle.size:
            return None
        if middle.std() < _LEAST_RELIEF_C or has_cheeks_on_glasses(celsius, sighting):
            return None
        return on_cold_nose(celsius, sighting)

    def _fit(self, celsius: Array, camera: Camera, near: Region, level: float, tone: Tone) -> _Fit:
        picture = picture_of(celsius, near._replace(size=near.size * _CONTEXT), level, tone)
        start = picture.whole._replace(size=near.size / picture.scale, angle=near.angle)
        mesh = self._mesh.settle(picture.color, start, tolerance=0.06)
        column, row, *_ = picture.region_in_image(mesh.region)
        length = math.dist(mesh.points[FOREHEAD], mesh.points[CHIN]) * mesh.source.size
        depth = camera.focal * _FACE_LENGTH_M / (length * picture.scale) + _HEAD_BEHIND_M
        position = camera.unproject(column, row, depth)
        return _Fit(mesh.presence, ThermalFace(picture.to_image(mesh.landmarks), position))


def _middle(celsius: Array, region: Region, share: float) -> Array:
    reach, step = region.size * share, 1 + int(region.size / 100)
    top, bottom, left, right = (
        max(round(centre + sign * reach), 0)
        for centre in (region.row, region.column)
        for sign in (-1, 1)
    )
    return np.asarray(celsius[top:bottom:step, left:right:step])

"""The 468 landmarks of MediaPipe's face mesh (Kartynnik et al. 2019)."""

import math
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from nodalong.core.geometry import Box, Camera
from nodalong.core.value import Array
from nodalong.perception.face.detector import MARGIN
from nodalong.perception.face.region import Region, crop
from nodalong.perception.network import Network

RIGHT_EYE, LEFT_EYE = 33, 263  # The outer corners.
NOSE_TIP, CHIN, FOREHEAD = 1, 152, 10

# The network doubts any blurred face, so its log odds are raised for regions of few pixels.
SHARP_SIZE = 100
_BLUR_ALLOWANCE = 12.0
_MIDDLE = np.tile([0.5, 0.5, 0.0], 468)


@dataclass(frozen=True, eq=False)
class FittedMesh:
    """Landmarks as the network saw them, and the way back to the image.

    `points` (468, 3) run right, down and away from the middle of `patch`, in units of its width.
    `axes` takes their first two coordinates to pixels from the centre of `source`.
    """

    points: Array
    presence: float  # The log odds that this is a face.
    patch: Array
    source: Region
    axes: Array

    def to_image(self, points: Array) -> Array:
        return np.asarray(points[..., :2] @ self.axes.T + self.source[:2])

    @property
    def confidence(self) -> float:
        return (1 + math.tanh(self.presence / 2)) / 2

    @cached_property
    def landmarks(self) -> Array:
        return self.to_image(self.points).astype(np.float32)

    @cached_property
    def box(self) -> Box:
        coordinates = self.landmarks.T.copy()
        (left, top), (right, bottom) = coordinates.min(1).tolist(), coordinates.max(1).tolist()
        return left, top, right - left, bottom - top

    @cached_property
    def region(self) -> Region:
        """Where the network would see this face best: centred, with level eyes."""
        across, down, _ = (self.points[LEFT_EYE] - self.points[RIGHT_EYE]).tolist()
        turn = Region(0, 0, 1, math.atan2(down, across))
        axes = turn.axes()
        level = axes.T @ self.points[:, :2].T
        (left, top), (right, bottom) = level.min(1).tolist(), level.max(1).tolist()
        column, row = self.to_image(axes @ ((left + right) / 2, (top + bottom) / 2)).tolist()
        size = max(right - left, bottom - top) * self.source.size * MARGIN
        return Region(column, row, size, self.source.angle + turn.angle)

    @property
    def misfit(self) -> float:
        """How far `source` was from `region`, as a share of its size."""
        region, source = self.region, self.source
        scale = abs(region.size / source.size - 1)
        return max(region.offset(source), scale / 2, abs(region.angle - source.angle) / 3)


class FaceMesh:
    def __init__(self) -> None:
        self.network = Network("face_landmark/face_landmark")

    def fit(self, color: Array, region: Region, camera: Camera | None = None) -> FittedMesh:
        """One pass. With a `camera`, the face is seen as if the camera had turned toward it."""
        size = self.network.size
        axes = region.axes() if camera is None else _stretch(camera, region) @ region.axes()
        patch = crop(color, (region.column, region.row), axes, size, cv2.BORDER_REPLICATE)
        values, presence = self.network(patch)
        points = (values.ravel() / size - _MIDDLE).reshape(-1, 3)
        blur = min(max(SHARP_SIZE / region.size - 1, 0.0), 1.0)
        return FittedMesh(points, presence.item() + _BLUR_ALLOWANCE * blur, patch, region, axes)

    def settle(
        self, color: Array, region: Region, camera: Camera | None = None, tolerance: float = 0.03
    ) -> FittedMesh:
        """Fit again where the last pass found the face, until that stops moving."""
        mesh = self.fit(color, region, camera)
        for _ in range(2):
            if mesh.misfit < tolerance:
                break
            again = self.fit(color, mesh.region, camera)
            if again.presence < min(mesh.presence, 0):
                break
            mesh = again
        return mesh


def sight_line(camera: Camera, column: float, row: float) -> tuple[float, float]:
    """The yaw and pitch of a pixel, in the camera's frame."""
    left, down = camera.centre[0] - column, row - camera.centre[1]
    return math.atan2(left, camera.focal), math.atan2(down, math.hypot(camera.focal, left))


def _stretch(camera: Camera, region: Region) -> Array:
    """How a flat image stretches things away from its middle: by 13% at the edge of Pepper's."""
    yaw, pitch = sight_line(camera, region.column, region.row)
    cy, cp = math.cos(yaw), math.cos(pitch)
    scale = 1 / (cy * cp)
    return np.array([[scale / cy, 0.0], [-scale * math.tan(pitch) * math.tan(yaw), scale / cp]])

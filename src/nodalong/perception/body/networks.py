"""BlazePose (Bazarevsky et al. 2020): one network finds people, another their 33 landmarks."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.value import Array
from nodalong.perception.face.region import Region, crop
from nodalong.perception.network import Network

LANDMARKS = 33
_MARGIN = 1.25  # From MediaPipe's graph, as are the anchors.
_ANCHOR_LAYERS = ((28, 2), (14, 2), (7, 6))  # Cells across, and anchors in a cell.


class Candidate(NamedTuple):
    """The square round a whole body, and the square round its face."""

    body: Region
    face: Region


class BodyPose(NamedTuple):
    """One body's landmarks.

    `pixels` (33, 2) are in the image. `metres` (33, 3) run right, down and away from the hips.
    `visible` marks the landmarks that the network saw, as against those that it guessed.
    """

    pixels: Array
    metres: Array
    visible: Array
    presence: float
    region: Region


class BodyDetector:
    def __init__(self) -> None:
        self.network = Network("pose_detection/pose_detection", low=-1.0)
        self._anchors = np.array(
            [
                ((column + 0.5) / cells - 0.5, (row + 0.5) / cells - 0.5)
                for cells, anchors in _ANCHOR_LAYERS
                for row, column, _ in np.ndindex(cells, cells, anchors)
            ]
        )

    def detect(self, color: Array, view: Region) -> list[Candidate]:
        """The people in a view, the surest first."""
        values, logits = self.network(_patch(color, view, self.network.size))
        hits = np.flatnonzero(logits[:, 0] > 0)
        found: list[Candidate] = []
        for hit in hits[np.argsort(-logits[hits, 0])]:
            # The face's centre and size, the hips, and a point above the head.
            offsets = values[hit].reshape(-1, 2) / self.network.size
            centre, _, hips, top = (offsets[:4] + self._anchors[hit]) @ view.axes().T + view[:2]
            face = Region(centre[0], centre[1], 2 * abs(offsets[1]).max() * view.size)
            if face.size > 0 and not any(face.same_face(other.face) for other in found):
                found.append(Candidate(_about(hips, top), face))
        return found


class BodyLandmarks:
    def __init__(self) -> None:
        # Its other two outputs are a mask of the body and heat maps.
        self.network = Network("pose_landmark/pose_landmark_full", outputs=(0, 1, 4))

    def fit(self, color: Array, region: Region) -> BodyPose:
        size = self.network.size
        values, presence, world = self.network(_patch(color, region, size))
        values, metres = values.reshape(-1, 5), world.reshape(-1, 3)[:LANDMARKS].astype(float)
        pixels = (values[:, :2] / size - 0.5) @ region.axes().T + region[:2]
        metres[:, :2] = metres[:, :2] @ region.axes().T / region.size
        in_image = ((pixels >= 0) & (pixels < color.shape[1::-1])).all(axis=1)
        visible = (in_image & (values[:, 4] > 0))[:LANDMARKS]
        following = _about(pixels[LANDMARKS], pixels[LANDMARKS + 1])
        return BodyPose(pixels[:LANDMARKS], metres, visible, presence.item(), following)


def _patch(color: Array, region: Region, size: int) -> Array:
    return crop(color, (region.column, region.row), region.axes(), size, cv2.BORDER_CONSTANT)


def _about(hips: Array, top: Array) -> Region:
    across, down = (top - hips).tolist()
    size = max(2 * _MARGIN * math.hypot(across, down), 1.0)
    return Region(float(hips[0]), float(hips[1]), size, math.atan2(across, -down))

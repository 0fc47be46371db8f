"""BlazeFace (Bazarevsky et al. 2019), which finds faces in one view of an image."""

import math
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.value import Array
from nodalong.perception.face.region import Region, crop
from nodalong.perception.network import Network

MARGIN = 1.5  # The landmark network wants a region this many times the face (MediaPipe's graph).
_TILE_OVERLAP = 0.2
SURE_IF_TURNED = 0.7  # The score that is asked of a face that is not upright.


class FaceCandidate(NamedTuple):
    region: Region
    score: float


class FaceDetector:
    def __init__(self, name: str, grids: list[tuple[int, int]]) -> None:
        """`grids` gives each layer of anchors as its cells across and its anchors in a cell."""
        self.network = Network(f"face_detection/{name}", low=-1.0)
        self._anchors = np.concatenate([_cell_centres(n).repeat(k, axis=0) for n, k in grids])

    @classmethod
    def full_range(cls) -> "FaceDetector":
        """Finds faces down to a twentieth of the view."""
        return cls("face_detection_full_range_sparse", [(48, 1)])

    @classmethod
    def short_range(cls) -> "FaceDetector":
        """Four times as fast, for faces that fill much of the view."""
        return cls("face_detection_short_range", [(16, 2), (8, 6)])

    def detect(self, color: Array, view: Region, threshold: float = 0.5) -> list[FaceCandidate]:
        """The faces in a view, the surest first."""
        size, centre, axes = self.network.size, (view.column, view.row), view.axes()
        values, logits = self.network(crop(color, centre, axes, size, cv2.BORDER_CONSTANT))
        hits = np.flatnonzero(logits[:, 0] > math.log(threshold / (1 - threshold)))
        scores = 1 / (1 + np.exp(-logits[hits, 0]))
        # Each row is a centre, a width and height, and six key points, the first two the eyes.
        values = values[hits].reshape(-1, 8, 2) / size
        centres = (values[:, 0] + self._anchors[hits]) @ axes.T + centre
        sizes = values[:, 1].max(axis=1) * view.size * MARGIN
        eye_lines = (values[:, 3] - values[:, 2]) @ axes.T
        return _merged(np.column_stack([centres, sizes, eye_lines]), scores)


def whole(width: int, height: int) -> Region:
    return Region(width / 2, height / 2, max(width, height))


def turned(width: int, height: int) -> list[Region]:
    """The whole picture on each side, and upside down."""
    return [whole(width, height)._replace(angle=turns * math.pi) for turns in (0.5, -0.5, 1)]


def tiles(width: int, height: int, size: float) -> list[Region]:
    """Overlapping views of one size that cover an image."""

    def centres(length: int) -> list[float]:
        count = math.ceil((length - size) / (size * (1 - _TILE_OVERLAP))) + 1
        if count < 2:
            return [length / 2]
        return list(map(float, np.linspace(size / 2, length - size / 2, count)))

    return [Region(column, row, size) for row in centres(height) for column in centres(width)]


def _cell_centres(cells: int) -> Array:
    steps = (np.arange(cells) + 0.5) / cells - 0.5
    return np.stack(np.meshgrid(steps, steps), axis=-1).reshape(-1, 2)


def _merged(rows: Array, scores: Array) -> list[FaceCandidate]:
    """Average the anchors that fired on each face, which is steadier than keeping the best."""
    found = []
    while len(scores):
        best = scores.argmax()
        same = np.hypot(*(rows[:, :2] - rows[best, :2]).T) <= 0.25 * abs(rows[best, 2])
        column, row, size, across, down = (scores[same] @ rows[same] / scores[same].sum()).tolist()
        region = Region(column, row, size, math.atan2(down, across))
        found.append(FaceCandidate(region, float(scores[best])))
        rows, scores = rows[~same], scores[~same]
    return found

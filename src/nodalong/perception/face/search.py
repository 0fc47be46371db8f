"""Choosing which view of the frame the detector gets next."""

from collections.abc import Sequence

import cv2
import numpy as np

from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.face.detector import tiles, whole
from nodalong.perception.face.region import Region

# The detector needs a face of a thirteenth of its view, and one 4 m away spans 0.04 radians.
_TILE_ANGLE = 0.52
_THUMBNAIL_WIDTH = 80
_CHANGE = 14  # Grey levels in the thumbnail: above sensor noise and compression.
# Seconds, with nobody in view and with somebody.
_BETWEEN_LOOKS = (0.0, 0.3)
_STALE_AFTER = (1.0, 6.0)


class FaceSearch:
    """Spreads the whole frame and its tiles over time, and skips those where nothing changed."""

    def __init__(self, frame: ColorFrame) -> None:
        self.shape = height, width = frame.color.shape[:2]
        tile = max(_TILE_ANGLE * frame.camera.focal, max(width, height) / 4)
        self._views = [whole(width, height)]
        if tile < 0.8 * max(width, height):
            self._views += tiles(width, height, tile)
        self._scale = _THUMBNAIL_WIDTH / max(width, height)
        self._looked = [frame.time] * len(self._views)
        self._seen: list[Array] = []
        self._considered = frame.time

    def views(self, frame: ColorFrame, tracked: Sequence[Region]) -> list[Region]:
        """All of them for the first frame, and after that one at most."""
        if not self._seen:
            self._seen = [self._thumbnail(frame.color)] * len(self._views)
            return self._views
        if frame.time - self._considered < _BETWEEN_LOOKS[bool(tracked)]:
            return []
        self._considered = frame.time
        thumbnail = self._thumbnail(frame.color)
        unexplained = self._outside(tracked, thumbnail)
        urgency = [
            self._urgency(index, frame.time, thumbnail, unexplained, _STALE_AFTER[bool(tracked)])
            for index in range(len(self._views))
        ]
        index = int(np.argmax(urgency))
        if urgency[index] == 0:
            return []
        self._looked[index], self._seen[index] = frame.time, thumbnail
        return [self._views[index]]

    def _urgency(
        self, index: int, time: float, thumbnail: Array, unexplained: Array, stale: float
    ) -> float:
        column, row, size, _ = self._views[index]
        part = self._slices(column - size / 2, row - size / 2, column + size / 2, row + size / 2)
        change = cv2.absdiff(thumbnail[part], self._seen[index][part]) > _CHANGE
        changed = int(np.count_nonzero(change & unexplained[part]))
        age = time - self._looked[index]
        return age * (1 + changed) ** 0.25 if changed or age > stale else 0.0

    def _outside(self, tracked: Sequence[Region], thumbnail: Array) -> Array:
        """False on the heads and bodies of people who are already followed."""
        mask = np.ones(thumbnail.shape, bool)
        for x, y, size, _ in tracked:
            mask[self._slices(x - 0.55 * size, y - 0.7 * size, x + 0.55 * size, y + size)] = False
            mask[self._slices(x - 1.2 * size, y + 0.3 * size, x + 1.2 * size, y + 7 * size)] = False
        return mask

    def _slices(self, *edges: float) -> tuple[slice, slice]:
        left, top, right, bottom = (max(round(edge * self._scale), 0) for edge in edges)
        return slice(top, bottom), slice(left, right)

    def _thumbnail(self, color: Array) -> Array:
        rows, columns = (max(round(length * self._scale), 1) for length in self.shape)
        sampled = cv2.resize(color, (2 * columns, 2 * rows), interpolation=cv2.INTER_LINEAR)
        grey = cv2.cvtColor(sampled, cv2.COLOR_RGB2GRAY)
        return cv2.resize(grey, (columns, rows), interpolation=cv2.INTER_AREA)

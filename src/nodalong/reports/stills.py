"""A few pictures from a stream whose length is not known until it ends."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from nodalong.core.percepts import Body, Face, FaceTemperature, Percept
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.records.recording.media import to_jpeg
from nodalong.reports.marks import Mark, marks_of, picture_of

LONGEST_SIDE = 420
_BLANK_SIZE = (3, 4)
_FACE_SIDE = 112
_MUCH_CLEARER = 1.2  # A person's picture is made again only for such a gain.


@dataclass(frozen=True)
class Still:
    """One moment, to show in a report.

    `size` and `focal` are in the pixels of its marks. A skeleton has no picture behind it.
    """

    time: float
    marks: list[Mark]
    size: tuple[int, int] = _BLANK_SIZE
    focal: float | None = None
    jpeg: bytes | None = None


class Stills:
    """Keeps up to `most`, evenly spread over the moments that show somebody, else the first one.

    Some people are in none of those, so `faces` has a small JPEG of each person at their clearest.
    """

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: list[Still] = []
        self._opening: Still | None = None
        self._count, self._stride = 0, 7
        self.faces: dict[int, bytes] = {}
        self._clarity: dict[int, float] = {}

    def offer(
        self, time: float, percepts: Sequence[Percept], frame: ColorFrame | ThermalFrame | None
    ) -> None:
        if not self._most or not (frame or any(isinstance(each, Body) for each in percepts)):
            return
        if not percepts:
            if not self._opening and not self._kept:
                self._opening = _still(time, percepts, frame)
            return
        for percept in percepts:
            if frame and isinstance(percept, Face | FaceTemperature):
                self._offer_face(percept, frame)
        if self._count % self._stride == 0 and len(self._kept) == self._most:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        if self._count % self._stride == 0:
            self._kept.append(_still(time, percepts, frame))
        self._count += 1

    def _offer_face(self, seen: Face | FaceTemperature, frame: ColorFrame | ThermalFrame) -> None:
        if (square := _square_around(seen)) is None:
            return
        x, y, side = square
        left, top = max(0, round(x - side / 2)), max(0, round(y - side / 2))
        right = min(frame.camera.width, round(x + side / 2))
        foot = min(frame.camera.height, round(y + side / 2))
        facing = math.cos(seen.yaw) * math.cos(seen.pitch) if isinstance(seen, Face) else 1.0
        clarity = min(right - left, foot - top) * max(facing, 0.1) ** 2
        if clarity > max(1.0, _MUCH_CLEARER * self._clarity.get(seen.person, 0.0)):
            if isinstance(frame, ColorFrame):
                frame = replace(frame, color=frame.color[top:foot, left:right])
            else:
                frame = replace(frame, celsius=frame.celsius[top:foot, left:right])
            scale = _FACE_SIDE / max(right - left, foot - top)
            size = max(1, round(scale * (right - left))), max(1, round(scale * (foot - top)))
            self.faces[seen.person] = to_jpeg(picture_of(frame, size), 75)
            self._clarity[seen.person] = clarity

    def chosen(self) -> list[Still]:
        """Half of `most` if the pictures are wide, so that they fill one row."""
        kept = self._kept or ([self._opening] if self._opening else [])
        count = self._most // 2
        if len(kept) <= count or kept[0].size[0] < kept[0].size[1]:
            return kept
        return [kept[round(place * (len(kept) - 1) / (count - 1))] for place in range(count)]


def _square_around(seen: Face | FaceTemperature) -> tuple[float, float, float] | None:
    """The middle and the side, in pixels, of a square that holds the whole head."""
    if isinstance(seen, Face):
        if seen.box is None:
            return None
        left, top, width, height = seen.box
        return left + width / 2, top + height / 2, 1.5 * max(width, height)
    if seen.regions is None:
        return None
    nose, *cheeks = ((x + width / 2, y + height / 2) for x, y, width, height in seen.regions)
    return *nose, 4 * math.dist(*cheeks)


def _still(
    time: float, percepts: Sequence[Percept], frame: ColorFrame | ThermalFrame | None
) -> Still:
    if frame is None:
        return Still(time, marks_of(percepts))
    width, height = frame.camera.width, frame.camera.height
    scale = min(1, LONGEST_SIDE / max(width, height))
    picture = picture_of(frame, (max(1, round(width * scale)), max(1, round(height * scale))))
    return Still(
        time, marks_of(percepts), (width, height), frame.camera.focal, to_jpeg(picture, 75)
    )

"""A few pictures from a stream whose length is not known until it ends."""

from collections.abc import Sequence
from dataclasses import dataclass

from nodalong.core.percepts import Body, Percept
from nodalong.core.samples import ColorFrame, ThermalFrame
from nodalong.records.recording.media import to_jpeg
from nodalong.reports.marks import Mark, marks_of, picture_of

LONGEST_SIDE = 420
_BLANK_SIZE = (3, 4)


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
    """Keeps up to `most`, evenly spread over the moments that show somebody, else the first one."""

    def __init__(self, most: int) -> None:
        self._most = most
        self._kept: list[Still] = []
        self._opening: Still | None = None
        self._count, self._stride = 0, 7

    def offer(
        self, time: float, percepts: Sequence[Percept], frame: ColorFrame | ThermalFrame | None
    ) -> None:
        if not self._most or not (frame or any(isinstance(each, Body) for each in percepts)):
            return
        if not percepts:
            if not self._opening and not self._kept:
                self._opening = _still(time, percepts, frame)
            return
        if self._count % self._stride == 0 and len(self._kept) == self._most:
            self._kept, self._stride = self._kept[::2], 2 * self._stride
        if self._count % self._stride == 0:
            self._kept.append(_still(time, percepts, frame))
        self._count += 1

    def chosen(self) -> list[Still]:
        """Half of `most` if the pictures are wide, so that they fill one row."""
        kept = self._kept or ([self._opening] if self._opening else [])
        count = self._most // 2
        if len(kept) <= count or kept[0].size[0] < kept[0].size[1]:
            return kept
        return [kept[round(place * (len(kept) - 1) / (count - 1))] for place in range(count)]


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

"""Thermal frames to the nose and cheek temperatures of each face."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import count

import cv2
import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.percepts import Face, FaceTemperature
from nodalong.core.samples import ThermalFrame
from nodalong.core.value import Array
from nodalong.perception.face.region import Region
from nodalong.perception.thermal.finder import (
    KNOWN_PRESENCE,
    NEW_PRESENCE,
    VOUCHED_PRESENCE,
    FaceFinder,
)
from nodalong.perception.thermal.regions import ThermalFace, mapped, read_regions

_SEARCH_S = 1.0  # How often to look for newcomers while everybody known is in sight.
_IDLE_SEARCH_S = 0.2  # And while nobody is.
_FOLLOW_S = 0.5  # How long a lost face is looked for where it was.
_MEMORY_S = 3.5  # How long it keeps its number: a Lepton's shutter takes up to 3 s.
# A colour image's range is often a tenth out, so a camera further off would miss the nose. It
# still says that there is a face, and roughly where.
_REGISTERED_M = 0.15


@dataclass
class _ThermalTrack:
    number: int
    region: Region
    seen: float


class ThermalDecoder:
    """Follows faces through one thermal camera's frames, which must come in order."""

    def __init__(self) -> None:
        self._tracks: list[_ThermalTrack] = []
        self._numbers = count(1)
        self._previous: Array | None = None
        self._searched = -math.inf

    def decode(
        self, frame: ThermalFrame, faces: Sequence[tuple[Face, Camera]] = ()
    ) -> list[FaceTemperature]:
        """Measure every face whose nose and cheeks are in view. A frozen frame gives nothing.

        `faces` are those that a colour camera saw at about this time, each with that camera.
        """
        celsius = frame.celsius
        if not np.isfinite(celsius).all():
            celsius = _mended(celsius)
        frozen = self._previous is not None and np.array_equal(celsius, self._previous)
        self._previous = celsius
        if frozen:
            return []
        self._tracks = [track for track in self._tracks if frame.time - track.seen < _MEMORY_S]
        sightings = self._guided(celsius, frame.camera, faces)
        sightings += self._found(celsius, frame, [sighting.region for sighting in sightings])
        temperatures = []
        for sighting, number in zip(sightings, self._numbered(sightings, frame.time), strict=True):
            if reading := read_regions(celsius, sighting):
                values, boxes = reading
                temperatures.append(
                    FaceTemperature(frame.time, number, sighting.position, *values, boxes)
                )
        return temperatures

    @cached_property
    def _finder(self) -> FaceFinder:
        return FaceFinder()

    def _guided(
        self, celsius: Array, camera: Camera, faces: Sequence[tuple[Face, Camera]]
    ) -> list[ThermalFace]:
        """Colour faces that land on skin, which a poster's does not."""
        sightings = []
        for face, source in faces:
            sighting = mapped(face, source, camera)
            if sighting and math.dist(source.pose.position, camera.pose.position) >= _REGISTERED_M:
                sighting = self._finder.fit(celsius, camera, sighting.region, VOUCHED_PRESENCE)
            if sighting and read_regions(celsius, sighting):
                sightings.append(sighting._replace(position=face.position))
        return sightings

    def _found(self, celsius: Array, frame: ThermalFrame, taken: list[Region]) -> list[ThermalFace]:
        """Faces other than those `taken`: first where they were, and then anywhere."""
        found: list[ThermalFace] = []

        def look(region: Region, least: float) -> bool:
            if any(map(region.same_face, taken)):
                return True
            sighting = self._finder.fit(celsius, frame.camera, region, least)
            if sighting and not any(map(sighting.region.same_face, taken)):
                found.append(sighting)
                taken.append(sighting.region)
            return sighting is not None

        recent = [track for track in self._tracks if frame.time - track.seen < _FOLLOW_S]
        followed = [look(track.region, KNOWN_PRESENCE) for track in recent]
        pause = _SEARCH_S if taken else _IDLE_SEARCH_S
        if not all(followed) or frame.time - self._searched >= pause:
            self._searched = frame.time
            for region in self._finder.propose(celsius):
                look(region, NEW_PRESENCE)
        return found

    def _numbered(self, sightings: list[ThermalFace], time: float) -> list[int]:
        """Give each face the number of the nearest track that could have moved there."""
        regions = [sighting.region for sighting in sightings]
        pairs = sorted(
            (region.offset(track.region), index, track.number)
            for index, region in enumerate(regions)
            for track in self._tracks
            if region.offset(track.region) < 0.6 + 2 * (time - track.seen)
        )
        numbers: dict[int, int] = {}
        for _, index, number in pairs:
            if index not in numbers and number not in numbers.values():
                numbers[index] = number
        given = [numbers.get(index) or next(self._numbers) for index in range(len(regions))]
        self._tracks = [track for track in self._tracks if track.number not in given]
        self._tracks += [
            _ThermalTrack(n, region, time) for n, region in zip(given, regions, strict=True)
        ]
        return given


def _mended(celsius: Array) -> Array:
    """A dead pixel takes its neighbours' temperature."""
    alive = np.isfinite(celsius)
    filled = np.where(alive, celsius, 0).astype(np.float32)
    return np.where(alive, filled, cv2.medianBlur(filled, 3))

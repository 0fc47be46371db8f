"""Colour frames to the skeleton of each person."""

import math
from dataclasses import dataclass
from itertools import count

import numpy as np

from nodalong.core.percepts import Body
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.body.joints import joints_of
from nodalong.perception.body.networks import BodyDetector, BodyLandmarks, BodyPose
from nodalong.perception.face.detector import tiles, whole
from nodalong.perception.face.region import Region

MOST_PEOPLE = 4
_SEARCH_S = 0.3
_MEMORY_S = 1.0
# Once started, the landmark network will follow a chair. So a body must also be confirmed by the
# detector every so often, and start from a surer fit than it needs to carry on.
_CONFIRM_S = 1.0
_NEW_PRESENCE, _KNOWN_PRESENCE = 0.9, 0.6
_TRUNK = [0, 11, 12, 23, 24]


@dataclass(eq=False)
class _BodyTrack:
    number: int
    figure: BodyPose
    seen: float
    confirmed: float


class BodyDecoder:
    """Follows people through one camera's frames, which must come in order."""

    def __init__(self) -> None:
        self._detector = BodyDetector()
        self._landmarks = BodyLandmarks()
        self._tracks: list[_BodyTrack] = []
        self._present: list[_BodyTrack] = []
        self._numbers = count(1)
        self._width = 0
        self._searches = count()
        self._searched = -math.inf
        networks = (self._detector.network, self._landmarks.network)
        self.model_hashes = {network.name: network.sha256 for network in networks}

    def decode(self, frame: ColorFrame) -> list[Body]:
        """Everybody who was measured in this frame. Range comes from an average body's size."""
        now = frame.time
        width, self._width = self._width, frame.camera.width
        if width != self._width:  # A browser changes the size of what it records.
            for track in self._tracks:
                track.figure = _scaled(track.figure, self._width / width)
        followed = self._present
        present: list[_BodyTrack] = []
        for track in followed:
            if self._follow(track, frame, present):
                present.append(track)
        if len(present) < len(followed) or now - self._searched >= _SEARCH_S:
            self._search(frame, present)
        self._present = present
        self._tracks = [track for track in self._tracks if now - track.seen < _MEMORY_S]
        placed = ((track.number, joints_of(track.figure, frame.camera)) for track in present)
        return [Body(now, number, joints) for number, joints in placed if joints is not None]

    def forget(self) -> None:
        """After a cut, whoever stands in the same place is somebody else."""
        self._tracks, self._present, self._searched = [], [], -math.inf

    def _follow(self, track: _BodyTrack, frame: ColorFrame, others: list[_BodyTrack]) -> bool:
        figure = self._landmarks.fit(frame.color, track.figure.region)
        if figure.presence < _KNOWN_PRESENCE or _is_among(figure, others):
            return False
        if frame.time - track.confirmed >= _CONFIRM_S:
            found = self._detector.detect(frame.color, figure.region._replace(angle=0.0))
            if not any(_has_face(figure, face) for _, face in found):
                return False
            track.confirmed = frame.time
        track.figure, track.seen = figure, frame.time
        return True

    def _search(self, frame: ColorFrame, present: list[_BodyTrack]) -> None:
        """Look at the whole image, and at one part in turn for people who are far off."""
        self._searched = frame.time
        height, width = frame.color.shape[:2]
        parts = tiles(width, height, 0.6 * max(width, height))
        for view in (whole(width, height), parts[next(self._searches) % len(parts)]):
            for body, face in self._detector.detect(frame.color, view):
                if len(present) >= MOST_PEOPLE or any(_has_face(t.figure, face) for t in present):
                    continue
                figure = self._landmarks.fit(frame.color, body)
                if figure.presence >= _KNOWN_PRESENCE:
                    figure = self._landmarks.fit(frame.color, figure.region)
                if figure.presence >= _NEW_PRESENCE and not _is_among(figure, present):
                    present.append(self._track_for(figure, frame.time, present))

    def _track_for(self, figure: BodyPose, time: float, present: list[_BodyTrack]) -> _BodyTrack:
        """The track of somebody who was lost near here, or else a new one."""
        lost = [t for t in self._tracks if t not in present and _apart(figure, t.figure) < 0.25]
        known = min(lost, key=lambda track: _apart(figure, track.figure), default=None)
        track = _BodyTrack(known.number if known else next(self._numbers), figure, time, time)
        self._tracks = [*(other for other in self._tracks if other is not known), track]
        return track


def _scaled(figure: BodyPose, factor: float) -> BodyPose:
    column, row, size, angle = figure.region
    region = Region(column * factor, row * factor, size * factor, angle)
    return figure._replace(pixels=figure.pixels * factor, region=region)


def _apart(one: BodyPose, other: BodyPose) -> float:
    """How far apart two trunks are, as a share of the larger body's region."""
    distances: Array = np.linalg.norm(one.pixels[_TRUNK] - other.pixels[_TRUNK], axis=1)
    return float(np.median(distances)) / max(one.region.size, other.region.size)


def _is_among(figure: BodyPose, tracks: list[_BodyTrack]) -> bool:
    return any(_apart(figure, track.figure) < 0.06 for track in tracks)


def _has_face(figure: BodyPose, face: Region) -> bool:
    return math.dist(figure.pixels[0], face[:2]) < face.size / 2

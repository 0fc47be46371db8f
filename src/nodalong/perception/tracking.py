"""Joins the tracks of all sensors, by where they put the head, into one id for each person."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import TypeAlias

from msgspec.structs import replace

from nodalong.core.geometry import Point
from nodalong.core.percepts import Body, Face, FaceTemperature, Percept
from nodalong.core.skeleton import Joint

_MEMORY_S = 1.5  # How long after a sighting another track can be the same person.
_FORGET_S = 30.0
_REVIEW_S = 0.5
_SIDEWAYS_M = 0.35
_RANGE_PART = 0.35  # Range from a face's size alone can be this far off.
_WALKING_M_S = 1.0
_OTHER_FACE_S = 0.5
_PLACED = Face, Body, FaceTemperature

# A Kinect numbers its skeletons and its faces apart, and a camera its faces from depth.
_Source: TypeAlias = tuple[str, type, bool]


@dataclass(slots=True)
class _Track:
    source: _Source
    person: int
    position: Point
    born: float
    seen: float
    reviewed: float = -math.inf


class PersonTracker:
    """Decides who each person is. Decoders only follow a face or body from frame to frame."""

    def __init__(self) -> None:
        self._tracks: dict[tuple[_Source, int], _Track] = {}
        self._faces: dict[int, _Track] = {}  # By person, the track whose face is passed on.
        self._count = 0

    def join(self, sensor: str, time: float, percepts: Sequence[Percept]) -> list[Percept]:
        """One sensor's percepts of one moment, with its track numbers replaced by person ids."""
        if not percepts:
            return []
        if len(percepts) == 1 and (face := self._alone(sensor, time, percepts[0])):
            return [face]
        placed = [track for percept in percepts if (track := self._place(sensor, time, percept))]
        for track in placed:
            if time - track.reviewed >= _REVIEW_S:
                self._review(track)
        joined: list[Percept] = []
        for percept in percepts:
            if percept.person is None:
                joined.append(percept)
            elif (track := self._track_of(sensor, percept)) and self._leads(track):
                joined.append(replace(percept, person=track.person))
        return joined

    def _alone(self, sensor: str, time: float, face: Percept) -> Face | None:
        """The usual frame, at a third of the cost: one face, whose track is known and leads."""
        if type(face) is not Face:
            return None
        track = self._tracks.get(((sensor, Face, face.person < 0), face.person))
        if not track or time - track.reviewed >= _REVIEW_S:
            return None
        if self._faces.get(track.person) is not track:
            return None
        track.position, track.seen = face.position, time
        return face if face.person == track.person else replace(face, person=track.person)

    def part(self) -> None:
        """After a cut in a video, no new track is joined to one from before it."""
        for track in self._tracks.values():
            track.seen -= _MEMORY_S

    def _track_of(self, sensor: str, percept: Percept) -> _Track | None:
        """A percept with no place of its own, such as an expression, goes with the face or body."""
        own = type(percept)
        for kind in (own,) if own in _PLACED else _PLACED:
            number = percept.person or 0
            if track := self._tracks.get(((sensor, kind, number < 0), number)):
                return track
        return None

    def _leads(self, track: _Track) -> bool:
        """Two cameras' angles of one head differ, and in turns they would look like a shake."""
        if track.source[1] is not Face:
            return True
        lead = self._faces.get(track.person, track)
        rival = lead.person == track.person and lead.source[0] != track.source[0]
        if rival and track.seen - lead.seen < _OTHER_FACE_S:
            return False
        self._faces[track.person] = track
        return True

    def _place(self, sensor: str, time: float, percept: Percept) -> _Track | None:
        if percept.person is None or (position := head_of(percept)) is None:
            return None
        source = sensor, type(percept), percept.person < 0
        if track := self._tracks.get((source, percept.person)):
            track.position, track.seen = position, time
            return track
        self._tracks = {key: t for key, t in self._tracks.items() if time - t.seen < _FORGET_S}
        self._faces = {key: t for key, t in self._faces.items() if time - t.seen < _FORGET_S}
        track = self._tracks[source, percept.person] = _Track(source, 0, position, time, time)
        return track

    def _review(self, track: _Track) -> None:
        """Give a track its person. Looking again mends a join that was missed or wrong."""
        track.reviewed = track.seen
        others = [
            other
            for other in self._tracks.values()
            if other is not track and other.person and track.seen - other.seen < _MEMORY_S
        ]
        partners = [o for o in others if o.person == track.person and o.source != track.source]
        if any(_mismatch(track, other) < 2 for other in partners):
            return
        # A sensor sees each person once, so a track that it had beside this one is someone else.
        taken = {o.person for o in others if o.source == track.source and o.seen >= track.born}
        if track.person:  # Nor does it later become someone who has gone out of that sensor's view.
            others = [o for o in others if o.source != track.source]
        fits = [(_mismatch(track, o), o.person) for o in others if o.person not in taken]
        mismatch, person = min(fits, default=(math.inf, 0))
        if mismatch < 1 and (not track.person or partners or person < track.person):
            track.person = person
        elif not track.person or track.person in taken or _has_strayed(track, partners):
            self._count += 1
            track.person = self._count


def _has_strayed(track: _Track, partners: Sequence[_Track]) -> bool:
    """Of two tracks that were joined and have parted, the one farther away is the stranger."""
    return any(math.hypot(*o.position[:2]) < math.hypot(*track.position[:2]) for o in partners)


def _mismatch(one: _Track, other: _Track) -> float:
    """Under 1 for two sightings that may be of one person. Bearing counts for more than range."""
    (x1, y1, _), (x2, y2, _) = one.position, other.position
    near, far = sorted((math.hypot(x1, y1), math.hypot(x2, y2)))
    slack = _WALKING_M_S * abs(one.seen - other.seen) / 2
    sideways = near * abs(math.remainder(math.atan2(y1, x1) - math.atan2(y2, x2), math.tau))
    return max(sideways / (_SIDEWAYS_M + slack), (far - near) / (_RANGE_PART * far + slack + 1e-6))


def head_of(percept: Percept) -> Point | None:
    """Where a percept puts its person's head, if it tells."""
    if isinstance(percept, (Face, FaceTemperature)):
        return percept.position
    if not isinstance(percept, Body):
        return None
    for joint in (Joint.Head, Joint.Neck, Joint.SpineShoulder, Joint.SpineMid):
        x, y, z = percept.joints[joint].tolist()
        if not math.isnan(x):
            return x, y, z
    return None

"""The detector that runs a model of taught cues, on files and live alike."""

import math
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
from msgspec.structs import replace

from nodalong.core.percepts import Body, Detection, Face, Observation, Percept
from nodalong.core.samples import ColorFrame, Sample
from nodalong.core.value import Array
from nodalong.perception.taught.features import (
    FIRST_S,
    HOP_S,
    LONGEST_GAP_S,
    WINDOW_S,
    Part,
    body_signals,
    face_signals,
    features_of,
    resampled,
    window_times,
)
from nodalong.perception.taught.model import CueModel, CueSpotter
from nodalong.perception.tracking import head_of

_SAME_BEARING = 0.2  # Radians between a face and the head of its body.


def signals_in(percepts: Sequence[Percept], part: Part) -> Iterator[tuple[int, Array]]:
    """Each person's channels at one moment."""
    for percept in percepts:
        if part == "body" and isinstance(percept, Body):
            signals = body_signals(percept.joints[None])[0]
        elif part == "face" and isinstance(percept, Face):
            signals = face_signals(percept)
        else:
            continue
        if np.isfinite(signals).all():
            yield percept.person, signals


class _Mover:
    """One person's latest movement."""

    def __init__(self, model: CueModel, person: int, time: float) -> None:
        self.spotter = CueSpotter(model, person, time)
        self.times: deque[float] = deque()
        self._model, self._due = model, time + FIRST_S
        self._signals: deque[Array] = deque()

    def see(self, time: float, signals: Array) -> Iterator[Detection]:
        if self.times and time <= self.times[-1]:
            return
        self.times.append(time)
        self._signals.append(signals)
        while self._due <= time:
            at = window_times(np.array([self._due]))
            window = resampled(np.array(self.times), np.array(self._signals), at)
            (scores,) = self._model.scores(features_of(window, self._model.part))
            yield from self.spotter.see(self._due, scores)
            self._due += HOP_S
        while len(self.times) > 1 and self.times[1] < self._due - WINDOW_S:
            self.times.popleft()
            self._signals.popleft()


class TaughtDetector:
    """Reports each cue as it begins, and again when it has ended.

    With `from_colour`, it finds skeletons in the camera's images, until a sensor gives any.
    """

    def __init__(self, model: CueModel, from_colour: bool = False) -> None:
        self.cues = model.cues
        self._model = model
        self._movers: dict[int, _Mover] = {}
        self._finder = _BodyFinder() if from_colour and model.part == "body" else None

    def detect(self, seen: Observation, sample: Sample | None) -> Iterator[Detection]:
        percepts: Sequence[Percept] = seen.percepts
        if any(isinstance(percept, Body) for percept in percepts):
            self._finder = None
        elif self._finder and isinstance(sample, ColorFrame):
            percepts = self._finder.bodies(sample, percepts)
        for person, mover in list(self._movers.items()):
            if seen.time - mover.times[-1] > LONGEST_GAP_S:
                yield from self._movers.pop(person).spotter.finish()
        for person, signals in signals_in(percepts, self._model.part):
            if person not in self._movers:
                self._movers[person] = _Mover(self._model, person, seen.time)
            yield from self._movers[person].see(seen.time, signals)


class _BodyFinder:
    """Skeletons from the first camera, each with the id of the face that was last seen on it."""

    def __init__(self) -> None:
        from nodalong.perception.body.decoder import BodyDecoder

        self._decoder = BodyDecoder()
        self._sensor = ""
        self._people: dict[int, int] = {}

    def bodies(self, frame: ColorFrame, percepts: Sequence[Percept]) -> list[Body]:
        self._sensor = self._sensor or frame.sensor
        if frame.sensor != self._sensor:
            return []
        faces = [percept for percept in percepts if isinstance(percept, Face)]
        bodies = self._decoder.decode(frame)
        for body in bodies:
            apart, person = min(((_apart(body, f), f.person) for f in faces), default=(math.inf, 0))
            if apart < _SAME_BEARING:
                self._people[body.person] = person
        return [
            replace(b, person=self._people[b.person]) for b in bodies if b.person in self._people
        ]


def _apart(body: Body, face: Face) -> float:
    if (head := head_of(body)) is None:
        return math.inf
    bearings = math.atan2(head[1], head[0]), math.atan2(face.position[1], face.position[0])
    return abs(math.remainder(bearings[0] - bearings[1], math.tau))

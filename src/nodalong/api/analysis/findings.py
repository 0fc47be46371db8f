"""What one file shows of each person, gathered as its moments stream by."""

import logging
import math
from bisect import bisect
from collections.abc import Iterable, Iterator, Mapping, Sequence
from operator import attrgetter

import numpy as np
from msgspec.structs import replace

from nodalong.api.analysis.coding import CueCoder
from nodalong.api.analysis.judging import FileRecognisers, overall
from nodalong.api.analysis.sources import Source
from nodalong.api.analysis.tables import (
    ANGLES,
    TEMPERATURES,
    Row,
    Rows,
    Tables,
    cells_of,
    cue_cells,
    speech_cells,
)
from nodalong.core.percepts import FUSED, Body, EmotionScores, Face, FaceTemperature, Heard, Percept
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.core.skeleton import Joint
from nodalong.core.threads import one_opencv_thread
from nodalong.perception.appraisal import motion_of
from nodalong.perception.emotion import Episode, Portrait
from nodalong.perception.expression.reading import is_legible
from nodalong.perception.fusion import fuse
from nodalong.reports.analysis import FileFindings, PersonFindings
from nodalong.reports.lanes import PersonSeries
from nodalong.reports.stills import Stills

_MOUTH = ("AU25", "AU26")  # Lips part, and jaw drop.
_TIME = attrgetter("time")
log = logging.getLogger(__name__)


def speaker_among(faces: Mapping[int, Sequence[Face]], start: float, end: float) -> int | None:
    """Of the people in view during an utterance, the one whose mouth moved most."""
    movements = {}
    for person, track in faces.items():
        if during := track[bisect(track, start, key=_TIME) : bisect(track, end, key=_TIME)]:
            mouths = [[(face.action_units or {}).get(u, 0.0) for u in _MOUTH] for face in during]
            movements[person] = float(np.abs(mouths - np.mean(mouths, axis=0)).sum())
    return max(movements, key=movements.__getitem__, default=None)


class Person:
    """One person's evidence, without landmarks, which would fill memory."""

    def __init__(self, number: int) -> None:
        self.number = number
        self.frames = 0
        self.prominence = 0.0  # Size in the picture, summed over frames.
        self.track = PersonSeries(str(number))
        self.faces: list[Face] = []
        self.bodies: list[Body] = []
        self.temperatures: list[FaceTemperature] = []
        self.judged: dict[str, list[EmotionScores]] = {}  # By modality.
        self.portrait: Portrait | None = None  # The last clear one, for a multimodal model.

    def add(self, percept: Percept, frame: ColorFrame | ThermalFrame | None) -> None:
        if isinstance(percept, EmotionScores):
            earlier = self.judged.setdefault(percept.modality, [])
            if not earlier or percept is not earlier[-1]:
                earlier.append(percept)
            return
        if isinstance(percept, Face):
            if isinstance(frame, ColorFrame) and percept.landmarks is not None:
                clear = is_legible(percept)
                self.portrait = Portrait(frame.color, percept.landmarks) if clear else self.portrait
            self.faces.append(replace(percept, landmarks=None, box=None))
            distance = math.hypot(*percept.position)
        elif isinstance(percept, FaceTemperature):
            self.temperatures.append(replace(percept, regions=None))
            distance = math.hypot(*percept.position)
        elif isinstance(percept, Body):
            self.bodies.append(percept)
            distance = math.hypot(*percept.joints[Joint.SpineBase].tolist())
        else:
            return
        self.track.add(percept)
        if distance > 0:
            self.prominence += distance**-2

    def add_utterance(self, start: float, emotion: EmotionScores) -> None:
        """It is kept under its start, since a timeline shows each label until the next."""
        self.add(replace(emotion, time=start, person=self.number), None)
        self.track.start = min(self.track.start, start)
        self.track.end = max(self.track.end, emotion.time)

    def summary(self) -> Row:
        """Median angles, which a glance aside does not move, and the mean of all else."""
        track = self.track
        row: Row = {"person": self.number, "frames": self.frames}
        row |= {"start_s": round(track.start, 6), "end_s": round(track.end, 6)}
        if self.faces:
            angles = np.degrees(np.median(track.heads[:, 1:4], axis=0)).round(2).tolist()
            row |= zip(ANGLES, angles, strict=True)
        if smiles := [face.smile for face in self.faces if not face.mouth_covered]:
            row["smile"] = round(float(np.mean(smiles)), 4)
        if self.temperatures:
            celsius = track.temperatures[:, 1:].mean(axis=0).round(3).tolist()
            row |= zip(TEMPERATURES, celsius, strict=True)
        return row


@one_opencv_thread()
def examine(
    name: str,
    source: Source,
    judge: FileRecognisers,
    stills: Stills,
    coder: CueCoder,
    words: Iterable[Heard] | None = None,
) -> tuple[Tables, FileFindings]:
    people: dict[int, Person] = {}
    frames, count, time = Rows(), 0, 0.0
    for count, moment in enumerate(judge.with_expressions(source), 1):
        time, percepts, frame = moment
        coder.see(moment)
        stills.offer(time, percepts, frame)
        rows: dict[int, Row] = {}
        for percept in percepts:
            if (number := percept.person) is not None:
                person = people.get(number) or people.setdefault(number, Person(number))
                person.add(percept, frame)
                person.frames += number not in rows
                rows.setdefault(number, {"person": number}).update(cells_of(percept))
        for row in rows.values() or [{}]:
            frames.add(_measured(row | {"time_s": round(time, 6), "frame": count - 1}, source))
        if count % 9000 == 0 and frame:
            log.info("%s: %.0f minutes in", name, time / 60)

    faces = {number: person.faces for number, person in people.items()}
    unseen = max(people, default=0) + 1  # Whoever speaks while nobody is in view.
    ends: list[float] = []
    for start, emotion in judge.utterances(_noting_ends(source.sound, ends)):
        number = speaker_among(faces, start, emotion.time) or unseen
        person = people.get(number) or people.setdefault(number, Person(number))
        person.add_utterance(start, emotion)
        if source.kind == "sound":  # Its utterances are its frames.
            times = {"time_s": round(start, 6), "frame": count}
            frames.add({"person": number} | times | cells_of(emotion))
            person.frames, count = person.frames + 1, count + 1
    time = ends[-1] if source.kind == "sound" else time

    ranking = sorted(people.values(), key=lambda p: p.number if source.ranked else -p.prominence)
    found = [_conclude(person, source, judge, coder) for person in ranking]
    cues = sorted((cue for person in found for cue in person.cues), key=lambda cue: cue.time)
    summary = Rows.of([person.summary for person in found] or [{}])
    tables = Tables(name, summary, frames, Rows.of(map(cue_cells, cues)))
    if words is not None:
        tables.speech = Rows.of(
            speech_cells(heard, speaker_among(faces, heard.start or 0.0, heard.time) or unseen)
            for heard in words
        )
    pictures = stills.chosen(), stills.faces
    return tables, FileFindings(name, source.kind, count, time, found, *pictures)


def _noting_ends(sound: Iterable[AudioBlock], ends: list[float]) -> Iterator[AudioBlock]:
    for block in sound:
        ends.append(block.time)
        yield block


def _conclude(
    person: Person, source: Source, judge: FileRecognisers, coder: CueCoder
) -> PersonFindings:
    episode = Episode(motion_of(person.bodies), person.temperatures, face=person.portrait)
    end, summary, emotion = person.track.end, _measured(person.summary(), source), None
    verdicts = [*map(overall, person.judged.values()), *judge(person.number, end, episode)]
    parts: dict[str, float] = {}
    if verdicts:
        label, scores, parts = fuse(verdicts)
        origin = FUSED if len(parts) > 1 else next(iter(parts))
        details = next((each.details for each in verdicts if each.details), None)
        emotion = EmotionScores(end, person.number, origin, label, scores, details)
        summary |= cells_of(emotion) | {f"part_{name}": round(p, 4) for name, p in parts.items()}
    series = {name: judged for name, judged in person.judged.items() if len(judged) > 1}
    cues = coder.cues_of(person.number, person.faces, end)
    return PersonFindings(summary, person.track, cues, emotion, verdicts, parts, series)


def _measured(row: Row, source: Source) -> Row:
    for column in source.unmeasured:
        row.pop(column, None)
    return row

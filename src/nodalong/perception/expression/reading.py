"""Any face recogniser's answers for stills and video, and when they are not to be trusted."""

import math
from typing import Any

from nodalong.core.emotions import UNSURE
from nodalong.core.percepts import EmotionScores, Face
from nodalong.core.samples import ColorFrame
from nodalong.perception.emotion import Episode, Judgement, Portrait, Recogniser

# The mesh reads less than a real turn, so these stand for about 55°, beyond what FER+ shows.
STEEPEST_YAW, STEEPEST_PITCH = math.radians(43), math.radians(40)
SMALLEST_FACE = 22.0  # Pixels across. benchmarks/expression_accuracy.py shows the loss below it.

# Guesses.
_PERIOD = 0.09  # Seconds between looks: every third frame at 30 a second.
_LAG, _LAG_IN_SPEECH = 0.15, 0.7  # Seconds. Speech pulls passing faces, so it is averaged out.
_FORGET_S = 1.0
_LEAD = 0.1  # How far a label has to be ahead to displace the current one.
_LEAST_SCORE = 0.35
_CHATTER_S = 0.6
_SPEECH_CHATTER = 0.1  # In distances between the eyes' outer corners.
_LIPS, _EYES = [13, 14], [33, 263]


def read_still(
    recogniser: Recogniser[Any], frame: ColorFrame, face: Face, cropped: bool = False
) -> EmotionScores | None:
    """The pose of a cropped face is no bar, since its mesh was never confirmed."""
    assert face.landmarks is not None
    portrait = Portrait(frame.color, face.landmarks, still=True, cropped=cropped)
    if (judgement := recogniser.judge(Episode(face=portrait))) is None:
        return None
    large = min(frame.color.shape[:2]) >= SMALLEST_FACE
    clear = large and not face.mouth_covered if cropped else is_legible(face)
    shown = judgement if clear else Judgement(UNSURE, judgement.scores)
    return EmotionScores(face.time, face.person, "face", *shown)


def is_legible(face: Face) -> bool:
    large = face.box is None or math.sqrt(face.box[2] * face.box[3]) >= SMALLEST_FACE
    facing = abs(face.yaw) <= STEEPEST_YAW and abs(face.pitch) <= STEEPEST_PITCH
    return large and facing and not face.mouth_covered


class ExpressionReader:
    """Follows everybody's expression through one camera's frames."""

    def __init__(self, recogniser: Recogniser[Any]) -> None:
        self._recogniser = recogniser
        self._people: dict[int, SteadyExpression] = {}

    def read(self, frame: ColorFrame, face: Face) -> EmotionScores | None:
        """The face's expression. Between looks it is the last one, with that one's time."""
        steady = self._people.get(face.person)
        if steady and 0 <= face.time - steady.latest.time < _PERIOD:
            return steady.latest
        assert face.landmarks is not None
        judgement = self._recogniser.judge(Episode(face=Portrait(frame.color, face.landmarks)))
        if judgement is None:
            return None
        self._people = {
            person: known
            for person, known in self._people.items()
            if 0 <= face.time - known.latest.time < _FORGET_S
        }
        if face.person not in self._people:
            self._people[face.person] = SteadyExpression(face, judgement)
        return self._people[face.person].update(face, judgement)


class SteadyExpression:
    """One person's scores, smoothed just enough to stop the label from flickering."""

    def __init__(self, face: Face, first: Judgement) -> None:
        self.latest = EmotionScores(face.time, face.person, "face", UNSURE, first.scores)
        self._gap = _lip_gap(face)
        self._opening = self._closing = 0.0

    def update(self, face: Face, judgement: Judgement) -> EmotionScores:
        before, step = self.latest, face.time - self.latest.time
        lag = _LAG + (_LAG_IN_SPEECH - _LAG) * self._speaking(face, step)
        gain = 1 - math.exp(-step / lag)
        scores = {
            label: score + gain * (judgement.scores[label] - score)
            for label, score in before.scores.items()
        }
        label = max(scores, key=scores.__getitem__)
        if scores[label] < scores.get(before.label, _LEAST_SCORE - _LEAD) + _LEAD:
            label = before.label
        if judgement.label == UNSURE or not is_legible(face):
            label = UNSURE
        # Details belong to a label, so they wait for the steadied one to agree.
        kept = before.details if label == before.label else None
        details = judgement.details if label == judgement.label else kept
        self.latest = EmotionScores(face.time, face.person, "face", label, scores, details)
        return self.latest

    def _speaking(self, face: Face, step: float) -> float:
        """From 0 to 1. In speech the lips go to and fro, where a smile parts them just once."""
        gap, fading = _lip_gap(face), math.exp(-step / _CHATTER_S)
        self._opening = fading * self._opening + max(gap - self._gap, 0.0)
        self._closing = fading * self._closing + max(self._gap - gap, 0.0)
        self._gap = gap
        return min(min(self._opening, self._closing) / _SPEECH_CHATTER, 1.0) ** 2


def _lip_gap(face: Face) -> float:
    assert face.landmarks is not None
    upper, lower, right, left = face.landmarks[_LIPS + _EYES].tolist()
    return math.dist(upper, lower) / max(math.dist(right, left), 1.0)

"""A running estimate of each person's emotion, from their face, voice, walk and skin."""

import logging
import math
from collections import deque
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import TYPE_CHECKING, Any

import numpy as np

from nodalong.core.percepts import FUSED, Body, EmotionScores, Face, FaceTemperature, Percept
from nodalong.core.samples import ColorFrame
from nodalong.core.skeleton import Joint, Motion
from nodalong.perception.emotion import DEPTH, Episode, Portrait, Recogniser
from nodalong.perception.expression.reading import ExpressionReader, is_legible
from nodalong.perception.fusion import MULTIMODAL, EmotionFusion
from nodalong.perception.recognisers import RecogniserSet

if TYPE_CHECKING:
    from nodalong.perception.depth.head import DepthHead

log = logging.getLogger(__name__)

_WALK_FRAMES = 300
_TEMPERATURE_S = 10.0  # The stand in Yu and Tapus's protocol.
_REVIEW_S = 0.5
_FORGET_S = 30.0
_WALKING_M_S = 0.25
_SAME_HEAD_M = 0.15


@dataclass(slots=True)
class _Evidence:
    reviewed: float
    judged: float  # When any modality last had something to say.
    walk: deque[Body] = field(default_factory=lambda: deque(maxlen=_WALK_FRAMES))
    recent: list[Body] = field(default_factory=list)
    temperatures: deque[FaceTemperature] = field(default_factory=deque)
    walking: bool = False
    portrait: Portrait | None = None  # Since the last review, and only for a multimodal model.
    head: "DepthHead | None" = None  # Likewise, for a model of depth.
    fusion: EmotionFusion = field(default_factory=EmotionFusion)
    fused: EmotionScores | None = None


class EmotionEstimator:
    """Judges a walk when it ends and all else as it comes, and fuses it twice a second.

    `recogniser` takes the place of the shipped model of its modality.
    """

    def __init__(
        self, recogniser: Recogniser[Any] | None = None, baseline: Motion | None = None
    ) -> None:
        self.panel = RecogniserSet(recogniser)
        self._baseline = baseline
        self._people: dict[int, _Evidence] = {}
        self._readers: dict[str, ExpressionReader] = {}
        modalities = {each.modality for each in self.panel.of_episodes}
        self._uses_heat, self._uses_portraits = modalities != {"gait"}, MULTIMODAL in modalities
        self.uses_depth = DEPTH in modalities
        self._without_depth: set[str] = set()

    def model_hashes(self, *, faces: bool) -> dict[str, str]:
        """With `faces`, the expression model is loaded and counted."""
        panel = self.panel
        used = [*panel.of_episodes, panel.named, panel.face if faces else None]
        return {each.model.card.method: each.model.sha256 for each in used if each}

    def expressions(self, frame: ColorFrame, faces: Sequence[Percept]) -> list[EmotionScores]:
        """The expressions that were looked at afresh in this frame."""
        if frame.sensor not in self._readers:
            self._readers[frame.sensor] = ExpressionReader(self.panel.face)
        scores = []
        for face in faces:
            if isinstance(face, Face) and face.landmarks is not None:
                judged = self._readers[frame.sensor].read(frame, face)
                scores += [judged] if judged and judged.time == face.time else []
                if self._uses_portraits and is_legible(face):
                    self._of(face.person, face.time).portrait = Portrait(
                        frame.color, face.landmarks
                    )
        return scores

    def see_heads(
        self, frame: ColorFrame, heads: Sequence["DepthHead"], faces: Sequence[Percept]
    ) -> None:
        """Keep each face's depth for its next review."""
        if frame.depth is None and frame.sensor not in self._without_depth:
            self._without_depth.add(frame.sensor)
            log.warning("The model judges depth, and %s sent an image without any", frame.sensor)
        for face, head in product(faces, heads):
            if not (isinstance(face, Face) and is_legible(face)):
                continue
            if math.dist(face.position, head.centre) < _SAME_HEAD_M:
                self._of(face.person, face.time).head = head

    def observe(self, time: float, percepts: Sequence[Percept]) -> list[EmotionScores]:
        for percept in percepts:
            if type(percept) is Body:
                self._of(percept.person, time).recent.append(percept)
            elif type(percept) is EmotionScores:
                self._note(percept)
            elif self._uses_heat and type(percept) is FaceTemperature:
                self._of(percept.person, time).temperatures.append(percept)
        scores = []
        for person, evidence in self._people.items():
            if time - evidence.reviewed >= _REVIEW_S:
                scores += self._review(time, person, evidence)
        return scores

    def _of(self, person: int, time: float) -> _Evidence:
        if person not in self._people:
            self._people = {p: e for p, e in self._people.items() if _age(e, time) < _FORGET_S}
            self._people[person] = _Evidence(time, time)
        return self._people[person]

    def _note(self, judged: EmotionScores) -> None:
        if judged.scores and judged.modality != FUSED:
            evidence = self._of(judged.person, judged.time)
            evidence.fusion.add(judged)
            evidence.judged = judged.time

    def _review(self, time: float, person: int, evidence: _Evidence) -> list[EmotionScores]:
        stopped, warm = _take_in(evidence, time)
        scores: list[EmotionScores] = []
        if stopped or (not evidence.walking and (warm or evidence.portrait or evidence.head)):
            motion, temperatures = motion_of(evidence.walk), tuple(evidence.temperatures)
            episode = Episode(
                motion, temperatures, self._baseline, face=evidence.portrait, head=evidence.head
            )
            for recogniser in self.panel.of_episodes:
                due = stopped or recogniser.modality != "gait"
                if due and (judgement := recogniser.judge(episode)):
                    scores.append(EmotionScores(time, person, recogniser.modality, *judgement))
                    self._note(scores[-1])
        evidence.portrait = evidence.head = None
        return scores + _fused(time, person, evidence)


def _fused(time: float, person: int, evidence: _Evidence) -> list[EmotionScores]:
    """The estimate, if there is new evidence or old evidence has faded enough to change it."""
    before = evidence.fused
    if (estimate := evidence.fusion.estimate(time)) is None:
        return []
    if before and before.label == estimate.label and before.time >= evidence.judged:
        return []
    evidence.fused = EmotionScores(time, person, FUSED, estimate.label, estimate.scores)
    return [evidence.fused]


def motion_of(bodies: Sequence[Body]) -> Motion | None:
    if not bodies:
        return None
    return Motion(np.array([b.time for b in bodies]), np.array([b.joints for b in bodies]))


def _take_in(evidence: _Evidence, time: float) -> tuple[bool, bool]:
    """Whether a walk has ended since the last review, and whether temperatures have come."""
    was_walking, evidence.walking = evidence.walking, _is_walking(evidence.recent)
    if evidence.walking:
        evidence.walk += evidence.recent
    evidence.recent = evidence.recent[-1:] if evidence.recent[1:] and not evidence.walking else []
    temperatures = evidence.temperatures
    warm = bool(temperatures) and temperatures[-1].time > evidence.reviewed
    while warm and temperatures[0].time < temperatures[-1].time - _TEMPERATURE_S:
        temperatures.popleft()
    evidence.reviewed = time
    return was_walking and not evidence.walking, warm


def _is_walking(bodies: Sequence[Body]) -> bool:
    if len(bodies) < 2:
        return False
    first, last = bodies[0], bodies[-1]
    travel = math.dist(first.joints[Joint.SpineMid, :2], last.joints[Joint.SpineMid, :2])
    return travel > _WALKING_M_S * (last.time - first.time)


def _age(evidence: _Evidence, time: float) -> float:
    kept = (evidence.recent, evidence.walk, evidence.temperatures)
    return time - max([evidence.judged, *(items[-1].time for items in kept if items)])

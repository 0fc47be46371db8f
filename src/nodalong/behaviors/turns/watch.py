"""Watching the partner as a speaker: their gaze, their lips, and all that they said and did."""

import math
from collections import deque
from collections.abc import Sequence
from statistics import median

from nodalong.behaviors.situation import Situation, SpeakerSigns
from nodalong.core.cues import Cue
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Face, Heard, Percept

# Guesses.
_SAME_HEAD = 0.3  # Metres.
_STALE = 0.4  # Seconds after which a face says nothing of now.
_AWAY_YAW, _AWAY_PITCH = math.radians(15), math.radians(12)
_USUAL_POSE = 20.0  # Seconds over which their usual way of facing the robot is learned.
_LIP_WINDOW = 0.7
_LIP_STEP = 0.5  # Of AU25 and AU26 together, from 0 to 10.
_LIP_JITTER = 0.15  # Of the least opening, as well. A broad smile is measured less steadily.
_LIP_TURNS = 2  # Opening and closing. In that time, a smile or a yawn does only one of them.


class SpeakerWatch:
    """Gives the `SpeakerSigns` of each tick."""

    def __init__(self) -> None:
        self._record: list[Heard | Cue] = []
        self._verdict: OperatorInput | None = None
        self._poses: deque[Face] = deque(maxlen=round(2 * _USUAL_POSE))
        self._recent: deque[Face] = deque()
        self._person: int | None = None
        self._away = self._lips = False
        self._recognised = -math.inf

    def update(
        self, situation: Situation, percepts: Sequence[Percept], operator: Sequence[OperatorInput]
    ) -> SpeakerSigns:
        self._record += (*situation.cues, *situation.heard)
        for heard in percepts:  # A bystander's words too, so that nobody waits for those.
            if type(heard) is Heard:
                self._recognised = heard.time if heard.end is None else heard.end
        for given in operator:
            if given.kind in ("approve", "reject"):
                self._verdict = given
        if partner := situation.partner:
            if partner.person != self._person:
                self._person = partner.person
                self._poses.clear()
            for face in percepts:
                if type(face) is Face and math.dist(face.position, partner.position) < _SAME_HEAD:
                    self._see(face)
        seen = bool(self._recent) and situation.now - self._recent[-1].time < _STALE
        face_signs = seen and self._away, seen and self._lips
        return SpeakerSigns(self._record, self._recognised, *face_signs, self._verdict)

    def _see(self, face: Face) -> None:
        if not self._poses or face.time - self._poses[-1].time >= 0.5:
            self._poses.append(face)
            self._usual = median(f.yaw for f in self._poses), median(f.pitch for f in self._poses)
        yaw, pitch = self._usual
        self._away = abs(face.yaw - yaw) > _AWAY_YAW or abs(face.pitch - pitch) > _AWAY_PITCH
        self._recent.append(face)
        while face.time - self._recent[0].time > _LIP_WINDOW:
            self._recent.popleft()
        units = (each.action_units for each in self._recent if each.action_units)
        self._lips = are_speaking([u.get("AU25", 0.0) + u.get("AU26", 0.0) for u in units])


def are_speaking(openings: Sequence[float]) -> bool:
    """Whether the mouth's opening, frame by frame, goes up and down as it does with syllables."""
    turns, rising = 0, None
    step = _LIP_STEP + _LIP_JITTER * min(openings, default=0.0)
    low, high = math.inf, -math.inf
    for opening in openings:
        low, high = opening if opening < low else low, opening if opening > high else high
        if rising is not True and opening - low > step:
            turns, rising, high = turns + 1, True, opening
        elif rising is not False and high - opening > step:
            turns, rising, low = turns + 1, False, opening
    return turns >= _LIP_TURNS

"""All that is known of one person who is with the robot."""

import math

from nodalong.behaviors.interpreter.clarity import HeadHistory
from nodalong.behaviors.interpreter.cue_detector import CueDetector
from nodalong.behaviors.interpreter.meanings import Evidence, MeaningMatcher
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.behaviors.situation import Partner
from nodalong.core.percepts import EmotionScores, Face


class Encounter:
    """All that is known of one member of a party. It is dropped when they go."""

    def __init__(self, sighting: TrackedPerson, settings: InterpreterSettings) -> None:
        self.sighting = sighting  # Replaced if the tracker gives them a new id.
        self.evidence = Evidence(sighting.track)
        self.fusion = MeaningMatcher(settings.meanings, self.evidence)
        self.reader: CueDetector | None = None
        self.party = sighting.track  # The id of its first member.
        self.arrived = False
        self.excused = 0.0  # Seconds for which the robot has looked elsewhere since it saw them.
        self.nearest = sighting.distance
        self.within_reach_since = math.inf
        self.given_up_at = math.inf  # Unless they go on toward the robot.
        self.face_came = -math.inf  # The tick that last brought their face.
        self._settings = settings
        self._history = HeadHistory()  # From before they arrive, so that their gait is known.

    def see(self, face: Face, now: float) -> None:
        self.face_came = now
        if self.reader:
            self.reader.see(face)
        elif self.arrived:
            self.reader = CueDetector(
                face, self._settings, self.evidence, self._is_walking, history=self._history
            )
        else:
            self._history.add(face)

    def see_emotion(self, scores: EmotionScores, now: float) -> None:
        if self.reader:
            self.reader.see_emotion(scores, now)

    def partner(self, now: float) -> Partner:
        """They are engaged from their arrival on, except while they look away."""
        seen = self.sighting
        last_seen = seen.last_seen if seen.last_seen < now else now
        engaged = self.arrived and not (self.reader and self.reader.looks_away)
        return Partner(
            self.evidence.person,
            seen.position,
            seen.distance,
            last_seen,
            engaged,
            seen.emotion,
            self.face_came,
            self.party,
        )

    def _is_walking(self) -> bool:
        return self.sighting.velocity()[0] > self._settings.walking_speed

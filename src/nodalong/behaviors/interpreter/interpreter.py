"""The interpreter of Saleh et al.: percepts in, the partner's cues and meanings out."""

import logging
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from nodalong.behaviors.interpreter.attention import (
    ATTENTION,
    SURVEY_INTERVAL,
    Attention,
    Encounter,
)
from nodalong.behaviors.interpreter.hold import HOLD
from nodalong.behaviors.interpreter.meanings import Sign
from nodalong.behaviors.interpreter.oscillation import NOD, SHAKE
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.behaviors.situation import Situation, at_face_value
from nodalong.core.cues import CUE_KINDS, Cue, CueEnd, Meaning, is_cue, with_ends
from nodalong.core.errors import unknown_name
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import (
    FUSED,
    Body,
    Detection,
    EmotionScores,
    Face,
    Heard,
    Percept,
    VoiceActivity,
)

CHARTS = (ATTENTION, NOD, SHAKE, HOLD)
log = logging.getLogger(__name__)


class Interpreter:
    """Turns percepts into cues and meanings.

    Call `update` once a tick. It uses nothing but what it has been given so far. With
    `walkers_only`, someone who stands to one side, as an experimenter does, is no partner.
    """

    def __init__(
        self, settings: InterpreterSettings | None = None, *, walkers_only: bool = False
    ) -> None:
        self._settings = settings or InterpreterSettings()
        self._attention = Attention(self._settings, walkers_only)
        self._speaking_since: float | None = None
        self._last_speech: tuple[float, float] | None = None

    def update(
        self, now: float, percepts: Sequence[Percept], operator: Sequence[OperatorInput] = ()
    ) -> Situation:
        attention = self._attention
        heard: list[Heard] = []
        for percept in percepts:
            if isinstance(percept, Face):
                self._see_face(percept, now)
            elif isinstance(percept, Body):
                self._sighting(percept).see_body(percept, now)
            elif isinstance(percept, EmotionScores):
                self._see_emotion(percept, now)
            elif isinstance(percept, Heard):
                heard += self._partners_words(percept)
            elif isinstance(percept, Detection):
                self._see_detection(percept, now)
            elif isinstance(percept, VoiceActivity):
                self._hear_voice(percept)
        if now >= attention.next_survey:
            attention.survey(now)
        for given in operator:
            heard += self._obey(given, now)

        cues: tuple[Cue, ...] = ()
        meanings: tuple[Meaning, ...] = ()
        ends: tuple[CueEnd, ...] = ()
        while attention.ended:
            ended = attention.ended.pop(0)
            meanings += ended.fusion.update(now)
            cues += _collect(ended, now)
            ends += _collect_ends(ended, now)
        if not (encounter := attention.encounter):
            return Situation(now, None, cues, meanings, others=attention.others, cue_ends=ends)

        reader, evidence = encounter.reader, encounter.evidence
        if reader and now - encounter.face_came > self._settings.longest_gap:
            reader.miss(now)
        if evidence.changed or now >= encounter.fusion.due:
            meanings += encounter.fusion.update(now)
            cues += _collect(encounter, now)
            ends += _collect_ends(encounter, now)
        moving_since = reader.moving_since() if reader else None
        partner, ongoing = encounter.partner(now), encounter.fusion.ongoing
        news = cues, meanings, tuple(heard), moving_since, ongoing
        clarity = reader.clarity if reader else at_face_value
        rest = attention.others, self._speaking_since, ends, self._last_speech, clarity
        return Situation(now, partner, *news, *rest)

    def finish(self, now: float) -> tuple[CueEnd, ...]:
        """End the cues that still go on, as at the end of a trial."""
        if not (encounter := self._attention.encounter):
            return ()
        encounter.evidence.finish_all(encounter.sighting.last_seen, now)
        return _collect_ends(encounter, now)

    def _hear_voice(self, voice: VoiceActivity) -> None:
        encounter = self._attention.encounter
        if not voice.speaking:
            if self._speaking_since is not None:
                self._last_speech = self._speaking_since, voice.time
            self._speaking_since = None
        elif voice.person is None or (encounter and voice.person == encounter.sighting.track):
            self._speaking_since = voice.time

    def _sighting(self, percept: Face | Body) -> TrackedPerson:
        people = self._attention.people
        if percept.person not in people:
            people[percept.person] = TrackedPerson(percept.person, percept.time)
        return people[percept.person]

    def _see_face(self, face: Face, now: float) -> None:
        self._sighting(face).see_face(face, now)
        encounter = self._attention.encounter
        if encounter and encounter.sighting.track == face.person:
            encounter.see(face, now)

    def _see_emotion(self, scores: EmotionScores, now: float) -> None:
        seen, encounter = self._attention.people.get(scores.person), self._attention.encounter
        if seen and scores.modality == FUSED:
            seen.emotion = scores
        elif scores.modality == "face" and encounter and encounter.sighting is seen:
            encounter.see_emotion(scores, now)

    def _see_detection(self, found: Detection, now: float) -> None:
        encounter = self._attention.encounter
        if encounter and encounter.sighting.track == found.person:
            encounter.evidence.detect(found, now)

    def _partners_words(self, words: Heard) -> list[Heard]:
        encounter = self._attention.encounter
        if encounter and words.person in (None, encounter.sighting.track):
            return [replace(words, person=encounter.evidence.person)]
        return []

    def _obey(self, given: OperatorInput, now: float) -> list[Heard]:
        if given.kind == "words":
            return [Heard(now, self._attention.admit(now).evidence.person, given.value)]
        if given.kind != "cue":
            return []
        if not is_cue(given.value):
            log.warning("%s", unknown_name("cue", given.value, CUE_KINDS))
        elif given.value == "leave":
            self._attention.dismiss(now)
        else:
            evidence = self._attention.admit(now).evidence
            if given.value != "arrive":
                evidence.report(given.value, Sign(now, now, 1.0, given=True), now)
        return []


def _collect(encounter: Encounter, now: float) -> tuple[Cue, ...]:
    """The cues that are waiting, stamped with the tick that reports them."""
    cues = tuple(replace(cue, time=max(now, cue.end)) for cue in encounter.evidence.cues)
    encounter.evidence.cues.clear()
    return cues


def _collect_ends(encounter: Encounter, now: float) -> tuple[CueEnd, ...]:
    ends = tuple(replace(each, time=max(now, each.end)) for each in encounter.evidence.ends)
    encounter.evidence.ends.clear()
    return ends


def cues_in(faces: Iterable[Face], settings: InterpreterSettings | None = None) -> list[Cue]:
    """The cues in one person's track, each at the time of the frame that revealed it.

    Each has its true end, which may be later than that.
    Gestures are read from the first frame to the last, whether or not the person has arrived.
    """
    settings = settings or InterpreterSettings()
    presence = Attention(settings)
    watched: Encounter | None = None
    cues: list[Cue] = []
    for face in faces:
        if watched is None:
            watched = Encounter(TrackedPerson(face.person, face.time), settings)
            watched.arrived = True
        seen = watched.sighting
        if face.time - seen.last_seen > settings.leave_unseen:
            presence.survey(
                min(seen.last_seen + settings.leave_unseen + SURVEY_INTERVAL, face.time)
            )
        seen.see_face(face, face.time)
        watched.see(face, face.time)
        presence.people[seen.track] = seen
        if face.time >= presence.next_survey:
            arrived = presence.encounter and presence.encounter.arrived
            presence.survey(face.time)
            if presence.encounter and not arrived:
                cues += _collect(presence.encounter, face.time)
    if watched and watched.reader:
        watched.reader.miss(watched.reader.time)
        watched.evidence.finish_all(watched.reader.time, watched.reader.time)
        cues += with_ends(watched.evidence.cues, watched.evidence.ends)
    cues += (cue for encounter in presence.ended for cue in encounter.evidence.cues)
    return sorted(cues, key=lambda cue: cue.time)

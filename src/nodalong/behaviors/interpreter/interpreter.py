"""The interpreter of Saleh et al.: percepts in, the partner's cues and meanings out."""

import logging
import math
from collections.abc import Iterable, Sequence

from msgspec.structs import replace

from nodalong.behaviors.focus import Focus
from nodalong.behaviors.interpreter.attention import (
    ATTENTION,
    SURVEY_INTERVAL,
    Attention,
)
from nodalong.behaviors.interpreter.encounter import Encounter
from nodalong.behaviors.interpreter.hold import HOLD
from nodalong.behaviors.interpreter.meanings import Sign
from nodalong.behaviors.interpreter.nod import NOD
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.shake import SHAKE
from nodalong.behaviors.interpreter.speakers import SOMEONE_ELSE, USUAL_SPAN, speaker_among
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.behaviors.situation import Clarity, Situation, at_face_value
from nodalong.core.cues import CUE_KINDS, Cue, CueEnd, Meaning, is_cue, with_ends
from nodalong.core.decisions import Attribution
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
COMPANY_LINGERS = 30.0  # Seconds for which someone who was seen may still be near. A guess.
log = logging.getLogger(__name__)


class Interpreter:
    """Turns percepts into cues and meanings.

    Call `update` once a tick. It uses nothing but what it has been given so far. With
    `walkers_only`, someone who stands to one side, as an experimenter does, is no partner.
    """

    def __init__(
        self,
        settings: InterpreterSettings | None = None,
        *,
        walkers_only: bool = False,
        focus: Focus | None = None,
    ) -> None:
        self._settings = settings or InterpreterSettings()
        self._attention = Attention(self._settings, walkers_only, focus)
        self._speaking_since: float | None = None
        self._last_speech: tuple[float, float] | None = None
        self._any_speech = (-math.inf, -math.inf)  # The latest, whoever spoke.
        self._unplaced = -math.inf  # When words last came that could not be tied to anyone.
        self._overlap = -math.inf  # When a second voice last began while another spoke.
        self.microphones: set[str] = set()  # With several, one voice begins several times.
        self.attributions: list[Attribution] = []  # Of the latest update's words, whoever spoke.

    def update(
        self, now: float, percepts: Sequence[Percept], operator: Sequence[OperatorInput] = ()
    ) -> Situation:
        attention = self._attention
        heard: list[Heard] = []
        self.attributions.clear()
        if attention.companions:
            attention.address(attention.focus.addressee)
        for percept in percepts:
            if isinstance(percept, Face):
                self._see_face(percept, now)
            elif isinstance(percept, Body):
                self._sighting(percept).see_body(percept, now)
            elif isinstance(percept, EmotionScores):
                self._see_emotion(percept, now)
            elif isinstance(percept, Heard):
                heard += self._partners_words(percept, now)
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
        gave_way, attention.gave_way = attention.gave_way, False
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
        situation = Situation(now, partner, *news, *rest, gave_way=gave_way)
        return self._with_party(situation) if attention.companions else situation

    def _with_party(self, situation: Situation) -> Situation:
        """Add what the companions did. It has meaning for the dialog only if anyone may answer."""
        attention, now = self._attention, situation.now
        done: tuple[Cue | CueEnd, ...] = ()
        meanings, moving = situation.meanings, [situation.moving_since]
        for member in attention.companions:
            if member.reader and now - member.face_came > self._settings.longest_gap:
                member.reader.miss(now)
            if member.evidence.changed or now >= member.fusion.due:
                meanings += member.fusion.update(now)
                done += _collect(member, now) + _collect_ends(member, now)
            moving.append(member.reader.moving_since() if member.reader else None)
        members = (member.partner(now) for member in attention.members)
        party = sorted(members, key=lambda member: -math.atan2(*member.position[1::-1]))
        situation = replace(situation, party=tuple(party), party_cues=done)
        if not attention.focus.open_floor:
            return situation
        since = min((time for time in moving if time is not None), default=None)
        return replace(situation, meanings=meanings, moving_since=since, clarity=self._clarity)

    def _clarity(self, meaning: Meaning) -> Clarity:
        members = self._attention.members
        reader = next((m.reader for m in members if m.evidence.person == meaning.person), None)
        return reader.clarity(meaning) if reader else at_face_value(meaning)

    def finish(self, now: float) -> tuple[CueEnd, ...]:
        """End the cues that still go on, as at the end of a trial."""
        for member in self._attention.members:
            member.evidence.finish_all(member.sighting.last_seen, now)
        return tuple(end for each in self._attention.members for end in _collect_ends(each, now))

    def _hear_voice(self, voice: VoiceActivity) -> None:
        encounter = self._attention.encounter
        if voice.speaking and self._speaking_since is not None and len(self.microphones) < 2:
            self._overlap = max(voice.time, self._speaking_since)  # They may come out of order.
        if not voice.speaking:
            if self._speaking_since is not None:
                span = self._any_speech = self._speaking_since, voice.time
                if self._may_answer(self._speaker(span, voice.time)):
                    self._last_speech = span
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
        if encounter := self._attention.member(face.person):
            encounter.see(face, now)

    def _see_emotion(self, scores: EmotionScores, now: float) -> None:
        seen = self._attention.people.get(scores.person)
        encounter = self._attention.member(scores.person)
        if seen and scores.modality == FUSED:
            seen.emotion = scores
        elif scores.modality == "face" and encounter and encounter.sighting is seen:
            encounter.see_emotion(scores, now)

    def _see_detection(self, found: Detection, now: float) -> None:
        if encounter := self._attention.member(found.person):
            encounter.evidence.detect(found, now)

    def _partners_words(self, words: Heard, now: float) -> list[Heard]:
        """Somebody else's words are dropped. Those that may be the partner's have no `person`."""
        track = words.person
        if track is None:
            span = words.time - USUAL_SPAN[0], words.time - USUAL_SPAN[1]
            if words.start is not None and words.end is not None:
                span = words.start, words.end
            elif self._any_speech[1] > span[0]:
                span = self._any_speech
            track = self._speaker(span, now)
            self._unplaced = now if track is None else self._unplaced
        member = self._attention.member(track)
        person = member.evidence.person if member else track
        if person is not None and person != SOMEONE_ELSE:
            self.attributions.append(Attribution(now, person, words.time, words.start))
        return [replace(words, person=person)] if self._may_answer(track) else []

    def _speaker(self, span: tuple[float, float], now: float) -> int | None:
        attention = self._attention
        if (partner := attention.encounter) is None:
            return None
        if not self._settings.read_lips:
            return partner.sighting.track
        if span[0] <= self._overlap <= span[1]:
            return None
        others = [*attention.outsiders(), *(each.sighting for each in attention.companions)]
        in_company = bool(attention.companions) or now - attention.company_seen < COMPANY_LINGERS
        doubted = now - self._unplaced < COMPANY_LINGERS
        speaker = speaker_among(partner.sighting, others, span, in_company, doubted)
        unseen_member = speaker == SOMEONE_ELSE and attention.focus.open_floor
        return None if unseen_member else speaker

    def _may_answer(self, track: int | None) -> bool:
        attention = self._attention
        member = attention.encounter if track is None else attention.member(track)
        return member is not None and (member is attention.encounter or attention.focus.open_floor)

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
    presence = Attention(settings.model_copy(update={"onlooker_wait": 0.0}))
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

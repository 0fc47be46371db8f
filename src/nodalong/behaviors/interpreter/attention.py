"""Picks one partner, keeps to them, and says when they arrive and leave."""

import math

from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.cue_detector import CueDetector
from nodalong.behaviors.interpreter.meanings import Evidence, MeaningMatcher, Sign
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.behaviors.situation import Partner
from nodalong.core.percepts import EmotionScores, Face

NOMINAL_POSITION = (1.0, 0.0, 1.5)  # Of a partner whom only the operator can see.
SURVEY_INTERVAL = 0.09  # Seconds between looks round the room.
BRIEF_LOSS = 0.25  # Seconds unseen, after which someone is not counted as in sight.
ONE_BODY = 0.3  # Metres. Two ids this near each other were one person all along.
WALKWAY, A_WALK = 0.4, 0.8  # Metres to either side of straight ahead, and toward the robot.
HEADING_HERE = math.cos(math.radians(35))

ATTENTION = Chart(
    "attention",
    (
        Edge("alone", "notice", "approached", action="meet"),
        Edge("approached", "notice", "approached", action="meet"),
        Edge("approached", "arrive", "together", action="report_arrival"),
        Edge("approached", "lose", "alone", action="forget"),
        Edge("together", "lose", "missing"),
        Edge("missing", "find", "together"),
        Edge("together", "leave", "alone", action="report_leaving"),
        Edge("missing", "leave", "alone", action="report_leaving"),
    ),
)


class Encounter:
    """All that is known of one partner. It is dropped when they go, so nothing carries over."""

    def __init__(self, sighting: TrackedPerson, settings: InterpreterSettings) -> None:
        self.sighting = sighting  # Replaced if the tracker gives them a new id.
        self.evidence = Evidence(sighting.track)
        self.fusion = MeaningMatcher(settings.meanings, self.evidence)
        self.reader: CueDetector | None = None
        self.arrived = False
        self.nearest = sighting.distance
        self.within_reach_since = math.inf
        self.given_up_at = math.inf  # Unless they go on toward the robot.
        self.face_came = -math.inf  # The tick that last brought their face.
        self._settings = settings

    def see(self, face: Face, now: float) -> None:
        self.face_came = now
        if self.reader:
            self.reader.see(face)
        elif self.arrived:
            self.reader = CueDetector(face, self._settings, self.evidence, self._is_walking)

    def see_emotion(self, scores: EmotionScores, now: float) -> None:
        if self.reader:
            self.reader.see_emotion(scores, now)

    def partner(self, now: float) -> Partner:
        """They are engaged from their arrival on, except while they look away."""
        seen, last_seen = self.sighting, min(self.sighting.last_seen, now)
        engaged = self.arrived and not (self.reader and self.reader.looks_away)
        return Partner(
            self.evidence.person, seen.position, seen.distance, last_seen, engaged, seen.emotion
        )

    def _is_walking(self) -> bool:
        return self.sighting.velocity()[0] > self._settings.walking_speed


class Attention:
    """Chooses and keeps the partner.

    `encounter` is the present partner's. One that has just ended waits in `ended`.
    """

    def __init__(self, settings: InterpreterSettings, walkers_only: bool = False) -> None:
        self._walkers_only = walkers_only
        self.state = ATTENTION.initial
        self.people: dict[int, TrackedPerson] = {}
        self.encounter: Encounter | None = None
        self.ended: list[Encounter] = []
        self.others: tuple[Partner, ...] = ()
        self.next_survey = -math.inf
        self._settings = settings
        self._now = 0.0
        self._chosen = TrackedPerson(0, 0.0)
        self._unseen_partners = 0

    def survey(self, now: float) -> None:
        self._now, self.next_survey = now, now + SURVEY_INTERVAL
        if self.encounter and self.encounter.arrived:
            self._keep(self.encounter)
        else:
            self._choose()
        oldest = now - self._settings.leave_unseen
        for track in [track for track, seen in self.people.items() if seen.last_news < oldest]:
            del self.people[track]
        self._list_others()

    def _list_others(self) -> None:
        partner = self.encounter and self.encounter.sighting
        others = sorted((s for s in self._in_sight() if s is not partner), key=lambda s: s.distance)
        self.others = tuple(
            Partner(s.track, s.position, s.distance, s.last_seen, False, s.emotion) for s in others
        )

    def admit(self, now: float) -> Encounter:
        """On the operator's word, someone is here: the nearest in sight, or else someone unseen."""
        self._now = now
        if not self.encounter:
            nearest = min(self._in_sight(), key=lambda seen: seen.distance, default=None)
            self._chosen = nearest or self._unseen_partner()
            self._chosen.dismissed = False
            ATTENTION.fire(self, "notice")
        ATTENTION.fire(self, "arrive")
        assert self.encounter is not None
        self._list_others()
        return self.encounter

    def dismiss(self, now: float) -> None:
        """On the operator's word, the partner has gone, even if they are still in sight."""
        self._now = now
        if self.encounter:
            self.encounter.sighting.dismissed = True
            ATTENTION.fire(self, "leave" if self.encounter.arrived else "lose")

    def meet(self) -> None:
        self.encounter = Encounter(self._chosen, self._settings)

    def forget(self) -> None:
        self.encounter = None

    def report_arrival(self) -> None:
        assert self.encounter is not None
        self.encounter.arrived = True
        start = min(self.encounter.within_reach_since, self._now)
        self.encounter.evidence.report("arrive", Sign(start, self._now, 1.0), self._now)

    def report_leaving(self) -> None:
        assert self.encounter is not None
        start = min(self.encounter.sighting.last_seen, self._now)
        self.encounter.evidence.report("leave", Sign(start, self._now, 1.0), self._now)
        self.encounter.evidence.finish_all(start, self._now)
        self.ended.append(self.encounter)
        self.forget()

    def _choose(self) -> None:
        """Until someone has arrived, a clearly better partner may take the place."""
        current = self.encounter and self._find_again(self.encounter)
        costs = {seen: self._cost(seen) - 0.7 * (seen is current) for seen in self._in_sight()}
        best = min(costs, key=costs.__getitem__, default=None)
        if best and costs[best] < math.inf:
            if best is not current:
                self._chosen = best
                ATTENTION.fire(self, "notice")
            assert self.encounter is not None
            self._await_arrival(self.encounter)
        elif self.encounter and self._now > self.encounter.given_up_at:
            ATTENTION.fire(self, "lose")

    def _cost(self, seen: TrackedPerson) -> float:
        """Lower for the near and attentive, and infinite for anyone not here for the robot."""
        settings = self._settings
        if seen.dismissed or seen.distance > settings.notice_distance:
            return math.inf
        if seen.last_seen - seen.first_seen < settings.arrive_hold:
            return math.inf
        speed, approach = seen.velocity()
        if speed > settings.walking_speed:
            return seen.distance + 0.5 if approach > HEADING_HERE * speed else math.inf
        beside = abs(seen.position[1]) > WALKWAY and seen.furthest - seen.distance < A_WALK
        if beside and self._walkers_only:
            return math.inf
        turned = seen.turned() / math.radians(settings.attentive_deg)
        in_reach = seen.distance <= settings.arrive_distance
        return seen.distance + turned if in_reach and turned < 1 else math.inf

    def _await_arrival(self, encounter: Encounter) -> None:
        settings, seen = self._settings, encounter.sighting
        encounter.given_up_at, encounter.nearest = self._now + settings.leave_unseen, seen.distance
        if seen.distance > settings.arrive_distance:
            encounter.within_reach_since = math.inf
            return
        encounter.within_reach_since = min(encounter.within_reach_since, self._now)
        waited = self._now - encounter.within_reach_since >= settings.approach_wait
        if waited or seen.velocity()[0] <= settings.walking_speed:
            ATTENTION.fire(self, "arrive")

    def _keep(self, encounter: Encounter) -> None:
        settings, seen = self._settings, self._find_again(encounter)
        unseen = self._now - seen.last_news
        if (unseen > BRIEF_LOSS) != (self.state == "missing"):
            ATTENTION.fire(self, "lose" if unseen > BRIEF_LOSS else "find")
        encounter.nearest = min(encounter.nearest, seen.distance)
        far = seen.distance > max(settings.leave_distance, encounter.nearest + 0.5)
        retreated = seen.distance > encounter.nearest + settings.retreat_distance
        walking_off = retreated and seen.velocity()[1] < -settings.walking_speed
        if far or walking_off or unseen > settings.leave_unseen:
            ATTENTION.fire(self, "leave")

    def _find_again(self, encounter: Encounter) -> TrackedPerson:
        """Follow a lost partner to another id in their place."""
        lost = encounter.sighting
        never_seen = lost.last_seen == math.inf
        if never_seen or self._now - lost.last_news > BRIEF_LOSS:
            for seen in self._in_sight():
                # Range is less sure than bearing, and more so from afar.
                reach = self._settings.same_place * max(1.0, lost.distance / 2)
                is_new = never_seen or seen.first_seen > lost.last_seen - BRIEF_LOSS
                apart = math.dist(seen.position[:2], lost.position[:2])
                if seen is not lost and apart < (reach if is_new else ONE_BODY):
                    seen.emotion = seen.emotion or lost.emotion
                    encounter.sighting = seen
                    break
        return encounter.sighting

    def _in_sight(self) -> list[TrackedPerson]:
        recent = self._now - self._settings.longest_gap
        return [s for s in self.people.values() if s.last_news >= recent and s.distance < math.inf]

    def _unseen_partner(self) -> TrackedPerson:
        self._unseen_partners += 1
        seen = TrackedPerson(-self._unseen_partners, math.inf)  # Never out of sight for too long.
        seen.position, seen.distance = NOMINAL_POSITION, math.hypot(*NOMINAL_POSITION[:2])
        return seen

"""Picks a partner, keeps to them and their party, and says when each arrives and leaves."""

import math

from nodalong.behaviors.focus import Focus
from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.encounter import Encounter
from nodalong.behaviors.interpreter.meanings import Sign
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.standing import (
    HEADING_HERE,
    ONE_BODY,
    comes_to_join,
    displaces,
    looks_on,
    stands_with,
)
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson
from nodalong.behaviors.situation import Partner
from nodalong.core.geometry import Point, bearing

NOMINAL_POSITION = (1.0, 0.0, 1.5)  # Of a partner whom only the operator can see.
SURVEY_INTERVAL = 0.09  # Seconds between looks round the room.
BRIEF_LOSS = 0.25  # Seconds unseen, after which someone is not counted as in sight.
# The rest are guesses.
EYES, IN_VIEW = (0.0, 0.0, 1.15), math.radians(18)  # A face this near the gaze is in the picture.
WANDERING = 0.5  # The most metres that someone moves, beyond `same_place`, while nobody looks.
USUAL_PARTY = 8  # At most.
CROWD_WAIT = 1.5  # Seconds to see who comes forward, among people who stand back.
FRIEND_WAIT = 2.0  # Seconds more for the greeting to wait, while a friend is still walking up.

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
        Edge("together", "give_way", "alone", action="part"),
        Edge("missing", "give_way", "alone", action="part"),
    ),
)


class Attention:
    """Chooses and keeps the partner, and those who stand with them.

    `encounter` is the present partner's, and `companions` are the rest of the party. One that has
    just ended waits in `ended`.
    """

    def __init__(
        self, settings: InterpreterSettings, walkers_only: bool = False, focus: Focus | None = None
    ) -> None:
        self._walkers_only = walkers_only
        self._largest_party = 1 if walkers_only else settings.largest_party or USUAL_PARTY
        self.focus = focus or Focus()
        self.companions: list[Encounter] = []
        self.gave_way = False
        self.company_seen = -math.inf  # When anyone outside the party last was.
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
        elapsed, self._now, self.next_survey = now - self._now, now, now + SURVEY_INTERVAL
        if self.encounter and self.encounter.arrived:
            self._keep(self.encounter, elapsed)
        else:
            self._choose()
        oldest = now - self._settings.leave_unseen
        for track in [track for track, seen in self.people.items() if seen.last_news < oldest]:
            del self.people[track]
        self.focus.coming = self._someone_coming()
        self._list_others()

    @property
    def members(self) -> list[Encounter]:
        return [self.encounter, *self.companions] if self.encounter else []

    def member(self, track: int | None) -> Encounter | None:
        """The member of the party whom the tracker now knows by this id."""
        if (partner := self.encounter) is None or partner.sighting.track == track:
            return partner
        return next((each for each in self.companions if each.sighting.track == track), None)

    def address(self, person: int | None) -> None:
        """Make another member of the party the partner."""
        for index, member in enumerate(self.companions):
            if self.encounter and member.evidence.person == person:
                self.companions[index], self.encounter = self.encounter, member
                self._list_others()

    def outsiders(self) -> list[TrackedPerson]:
        """Those in sight who are not of the party."""
        return [seen for seen in self._in_sight() if not self.member(seen.track)]

    def _list_others(self) -> None:
        """Companions are there even while the robot looks elsewhere."""
        if len(self.people) == 1 and not self.companions and self.member(next(iter(self.people))):
            self.others = ()
            return
        others = [each.partner(self._now) for each in self.companions]
        for s in self.outsiders():
            others.append(Partner(s.track, s.position, s.distance, s.last_seen, False, s.emotion))
            if self.encounter and s.apart_from(self.encounter.sighting) > ONE_BODY:
                self.company_seen = self._now
        self.others = tuple(sorted(others, key=lambda other: other.distance))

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
        """On the operator's word, the party has gone, even if they are still in sight."""
        self._now = now
        while self.companions:
            self.companions[-1].sighting.dismissed = True
            self._report_leaving(self.companions.pop())
        if self.encounter:
            self.encounter.sighting.dismissed = True
            ATTENTION.fire(self, "leave" if self.encounter.arrived else "lose")

    def meet(self) -> None:
        self.encounter = Encounter(self._chosen, self._settings)

    def forget(self) -> None:
        self.encounter = None

    def report_arrival(self) -> None:
        assert self.encounter is not None
        self._report_arrival(self.encounter)

    def report_leaving(self) -> None:
        assert self.encounter is not None
        self._report_leaving(self.encounter)
        self.forget()

    def part(self) -> None:
        """The onlookers have not left, so there is no such cue."""
        for member in self.members:
            member.evidence.finish_all(min(member.sighting.last_seen, self._now), self._now)
        self.ended += self.members
        self.companions, self.gave_way = [], True
        self.forget()

    def _report_arrival(self, member: Encounter) -> None:
        member.arrived = True
        start = min(member.within_reach_since, self._now)
        member.evidence.report("arrive", Sign(start, self._now, 1.0), self._now)

    def _report_leaving(self, member: Encounter) -> None:
        start = min(member.sighting.last_seen, self._now)
        member.evidence.report("leave", Sign(start, self._now, 1.0), self._now)
        member.evidence.finish_all(start, self._now)
        self.ended.append(member)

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
        if seen.beside and not seen.walked_up and self._walkers_only:
            return math.inf
        turned = seen.turned() / math.radians(settings.attentive_deg)
        if seen.distance > settings.arrive_distance or turned >= 1:
            return math.inf
        if not looks_on(seen):
            return seen.distance + turned
        wait = settings.onlooker_wait if seen.beside else CROWD_WAIT * (len(self.people) > 1)
        if seen.last_seen - seen.first_seen < min(wait, settings.onlooker_wait):
            return math.inf
        return settings.notice_distance + seen.distance + turned  # After anyone who walks up.

    def _await_arrival(self, encounter: Encounter) -> None:
        settings, seen = self._settings, encounter.sighting
        encounter.given_up_at, encounter.nearest = self._now + settings.leave_unseen, seen.distance
        if seen.distance > settings.arrive_distance:
            encounter.within_reach_since = math.inf
            return
        encounter.within_reach_since = min(encounter.within_reach_since, self._now)
        follows = self._friend_follows()
        limit = settings.approach_wait + FRIEND_WAIT * follows
        waited = self._now - encounter.within_reach_since >= limit
        if waited or (seen.velocity()[0] <= settings.walking_speed and not follows):
            ATTENTION.fire(self, "arrive")
            self._see_to_newcomers(encounter)

    def _someone_coming(self) -> Point | None:
        """Where the next member of the party is, though the camera may just have lost them."""
        party = [member.sighting for member in self.members]
        if not 0 < len(party) < self._largest_party:
            return None
        coming = (
            seen
            for seen in self.people.values()
            if not self.member(seen.track) and comes_to_join(seen, party, self._settings)
        )
        nearest = min(coming, key=lambda seen: seen.distance, default=None)
        return nearest.position if nearest else None

    def _friend_follows(self) -> bool:
        """Someone is walking up a few steps behind, so the greeting waits for them."""
        settings, party = self._settings, [member.sighting for member in self.members]
        return self._largest_party > 1 and any(
            seen.distance <= settings.arrive_distance
            and seen.velocity()[1] > settings.walking_speed
            and not stands_with(seen, party, settings)
            for seen in self.outsiders()
        )

    def _keep(self, partner: Encounter, elapsed: float) -> None:
        gone = [member for member in self.members if self._has_left(member, elapsed)]
        staying = [member for member in self.companions if member not in gone]
        if partner in gone and staying:
            partner = min(staying, key=lambda member: member.sighting.distance)
            self.address(partner.evidence.person)
        for member in (each for each in gone if each is not partner):
            self.companions.remove(member)
            self._report_leaving(member)
        missing = self._now - partner.sighting.last_news > BRIEF_LOSS
        if missing != (self.state == "missing"):
            ATTENTION.fire(self, "lose" if missing else "find")
        if partner in gone:
            ATTENTION.fire(self, "leave")
        elif len(self.people) > 1 or self.companions or missing:
            self._see_to_newcomers(partner)

    def _has_left(self, member: Encounter, elapsed: float) -> bool:
        """Time out of sight counts only while the robot looks at where they were."""
        settings, seen = self._settings, self._find_again(member)
        unseen = self._now - seen.last_news
        if unseen <= BRIEF_LOSS:
            member.excused = 0.0
        elif not self._faces(seen.position):
            member.excused += elapsed
        member.nearest = min(member.nearest, seen.distance)
        far = seen.distance > max(settings.leave_distance, member.nearest + 0.5)
        retreated = seen.distance > member.nearest + settings.retreat_distance
        walking_off = retreated and seen.velocity()[1] < -settings.walking_speed
        return far or walking_off or unseen - member.excused > settings.leave_unseen

    def _faces(self, place: Point) -> bool:
        aim = self.focus.aim
        return aim is None or math.dist(bearing(EYES, aim), bearing(EYES, place)) < IN_VIEW

    def _see_to_newcomers(self, partner: Encounter) -> None:
        settings, party = self._settings, [member.sighting for member in self.members]
        for seen in () if self._walkers_only else self.outsiders():
            if displaces(seen, party, settings.party_gap) and self._cost(seen) < math.inf:
                ATTENTION.fire(self, "give_way")
                self._chosen = seen
                ATTENTION.fire(self, "notice")
                return
            if len(party) < self._largest_party and stands_with(seen, party, settings):
                party.append(seen)
                self.companions.append(companion := Encounter(seen, settings))
                companion.party = partner.party
                self._report_arrival(companion)

    def _find_again(self, encounter: Encounter) -> TrackedPerson:
        """Follow a lost member to the nearest other id in their place."""
        lost = encounter.sighting
        never_seen = lost.last_seen == math.inf
        if never_seen or self._now - lost.last_news > BRIEF_LOSS:
            # Range is less sure than bearing, and more so from afar.
            reach = self._settings.same_place * max(1.0, lost.distance / 2)
            reach += min(encounter.excused / 4, WANDERING)
            for seen in sorted(self.outsiders(), key=lost.apart_from):
                is_new = never_seen or seen.first_seen > lost.last_seen - BRIEF_LOSS
                nearest = min((member.sighting for member in self.members), key=seen.apart_from)
                if nearest is lost and seen.apart_from(lost) < (reach if is_new else ONE_BODY):
                    seen.emotion = seen.emotion or lost.emotion
                    seen.furthest = max(seen.furthest, lost.furthest)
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

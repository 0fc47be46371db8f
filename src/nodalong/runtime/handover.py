"""From one visitor to the next, on a rig that keeps running."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

from msgspec.structs import replace

from nodalong.core.actions import Progress, is_loss
from nodalong.core.geometry import Point
from nodalong.core.inbox import Input
from nodalong.core.percepts import Detection, Heard, Observation, Percept
from nodalong.perception.tracking import head_of

# Guesses. A tracker may give the next visitor the same id, so nobody is passed over for good.
_PASSED_OVER_S = 45.0
_SAME_PLACE_M = 0.35
_BESIDE_M = 0.9
_VANISHED_S, _DESERTED_S = 0.5, 2.0


@dataclass
class _Served:
    """Someone who has had their turn.

    `place` finds them again after the robot has looked away, until they are seen to leave it.
    """

    place: Point | None
    until: float
    in_party: bool
    ids: set[int | None] = field(default_factory=set)

    def is_behind(self, head: Point) -> bool:
        own = math.hypot(*self.place[:2]) if self.place else math.inf
        return math.hypot(*head[:2]) > own + _SAME_PLACE_M

    def stands_at(self, head: Point) -> bool:
        """Beside a party counts too, since the robot may not have seen every member."""
        if self.place is None:
            return False
        apart = math.dist(head[:2], self.place[:2])
        beside = self.in_party and apart < _BESIDE_M and not self.is_behind(head)
        return beside or math.dist(head, self.place) < _SAME_PLACE_M


class NextVisitorFilter:
    """Makes a later trial look like a first: time and action ids start again from nothing.

    Whoever has had their turn is left out of what it sees, so that they are not greeted again.
    """

    def __init__(self) -> None:
        self.since = 0.0
        self.actions = 0  # How many the earlier trials made.
        self._served: list[_Served] = []
        self._met: dict[int | None, tuple[float, Point]] = {}  # When and where last seen.
        self._anyone_seen = 0.0

    def begin(self, since: float, actions: int, last_party: Sequence[Point]) -> None:
        self.since, self.actions, self._anyone_seen = since, actions, since
        # Someone who was passed over and stood with the last party has had that turn too.
        places = [*last_party]
        for person, (seen, head) in self._met.items():
            beside = any(math.dist(head[:2], place[:2]) < _BESIDE_M for place in last_party)
            if beside and since - seen < _DESERTED_S and any(person in s.ids for s in self._served):
                places.append(head)
        self._met.clear()
        self._served = [served for served in self._served if served.until > since]
        until = since + _PASSED_OVER_S
        self._served += [_Served(place, until, len(places) > 1) for place in places]

    def adapt(self, inputs: Iterable[Input]) -> list[Input]:
        adapted: list[Input] = []
        for item in inputs:
            time = max(item.time - self.since, 0.0)
            if isinstance(item, Progress) and not is_loss(item):
                if item.action_id > self.actions:
                    adapted.append(
                        replace(item, time=time, action_id=item.action_id - self.actions)
                    )
            elif not isinstance(item, Observation):
                adapted.append(replace(item, time=time))
            elif item.time >= self.since:
                fresh = tuple(self._shifted(p) for p in item.percepts if not self._is_served(p))
                adapted.append(replace(item, time=time, percepts=fresh))
        return adapted

    def _is_served(self, percept: Percept) -> bool:
        if head := head_of(percept):
            self._follow(percept.person, head, percept.time)
        return any(percept.person in one.ids and percept.time < one.until for one in self._served)

    def _follow(self, person: int | None, head: Point, time: float) -> None:
        if time - self._anyone_seen > _DESERTED_S:
            self._served.clear()
        for served in self._served:
            there = served.stands_at(head)
            if there and person not in self._met:
                served.ids.add(person)
            elif not there and person in served.ids:
                # An id that vanishes, and comes back from further off, has gone to a newcomer.
                if time - self._met.get(person, (time,))[0] > _VANISHED_S and served.is_behind(
                    head
                ):
                    served.ids.discard(person)
                served.place = None
        self._met[person] = time, head
        self._anyone_seen = time

    def _shifted(self, percept: Percept) -> Percept:
        if isinstance(percept, Detection):
            percept = replace(percept, start=percept.start - self.since)
        elif isinstance(percept, Heard) and percept.start is not None and percept.end is not None:
            percept = replace(
                percept, start=percept.start - self.since, end=percept.end - self.since
            )
        return replace(percept, time=percept.time - self.since)

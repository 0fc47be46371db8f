"""Following the partner with the head, sharing it among a party, and looking out for someone."""

import math

from nodalong.behaviors.focus import Focus
from nodalong.behaviors.situation import Partner, Situation
from nodalong.core.actions import LookAt
from nodalong.core.geometry import Point, bearing
from nodalong.core.handles import Encoder

_INTERVAL_S = 0.15
_DEAD_ZONE = math.radians(3)  # Wider than a nod moves the head, so the robot holds still for one.
# With its head level, Pepper sees no higher than 1.55 m at a metre. So it waits looking up, and
# now and then glances down for a child or someone seated, and then up for someone very tall.
_ADULT, _CHILD, _TALL = (1.5, 0.0, 1.6), (1.5, 0.0, 1.1), (1.0, 0.0, 1.75)
_SEARCH = (_ADULT, _ADULT, _ADULT, _ADULT, _CHILD, _TALL)
_GLANCE_S = 1.5
# Guesses, in seconds: on each member of a party, and at an exhibit before checking on them.
_SHARE_S, _CHECK_AFTER_S, _OUT_OF_SIGHT_S = 2.2, 10.0, 0.5
_PAST, _ASIDE = math.radians(15), math.radians(20)


class Gaze:
    """Aims the head on each tick, and keeps `focus.aim` true."""

    def __init__(self, encoder: Encoder, neck: Point, focus: Focus) -> None:
        self._encoder, self._neck, self._focus = encoder, neck, focus
        self._aim: tuple[float, float] | None = None
        self._next = self._alone_since = 0.0
        self._shared_with, self._shared_until = 0, 0.0
        self._looked_past: dict[int, float] = {}  # Until when, by person.
        self._looks_back = False
        self._left_target: Point | None = None

    def follow(self, situation: Situation) -> None:
        now, partner, focus = situation.now, situation.partner, self._focus
        if focus.held and not self._needs_a_look(now, partner):
            self._keep_to_target()
            return
        if now < self._next:
            return
        self._next = now + _INTERVAL_S
        self._looks_back, self._left_target = focus.held, focus.target
        if partner:
            self._alone_since, target = now, self._among(situation, partner)
        else:
            target = _SEARCH[int((now - self._alone_since) / _GLANCE_S) % len(_SEARCH)]
        aim = bearing(self._neck, target)
        if self._aim is None or math.dist(aim, self._aim) > _DEAD_ZONE:
            self._aim, focus.aim = aim, target
            x, y, z = (round(value, 3) for value in target)
            self._encoder.perform(LookAt((x, y, z)))

    def _needs_a_look(self, now: float, partner: Partner | None) -> bool:
        """It looks back from an exhibit to see an answer, or that someone is still there."""
        if partner is None or (self._looks_back and self._focus.target != self._left_target):
            return False
        if self._focus.asking:
            return self._looks_back or now - partner.face_seen > _OUT_OF_SIGHT_S
        return now - partner.last_seen > _CHECK_AFTER_S

    def _keep_to_target(self) -> None:
        focus = self._focus
        if self._looks_back and focus.target == self._left_target:
            self._encoder.perform(LookAt(focus.target))
        self._aim, self._looks_back = None, False
        focus.aim = focus.target or (self._neck[0] + 1.0, *self._neck[1:])

    def _among(self, situation: Situation, partner: Partner) -> Point:
        """A question to one person keeps the gaze. One to anyone keeps most of them in view."""
        party, now, focus = situation.party, situation.now, self._focus
        if focus.coming and not focus.asking and focus.addressee is None:
            side = focus.coming[1]
            beside = min(party or [partner], key=lambda member: abs(member.position[1] - side))
            return _toward(beside.position, focus.coming)
        if party and focus.open_floor:
            left, right = party[0].position, party[-1].position
            return (left[0] + right[0]) / 2, (left[1] + right[1]) / 2, (left[2] + right[2]) / 2
        if not party or focus.asking or focus.addressee is not None:
            self._shared_with, self._shared_until = partner.person, now + _SHARE_S / 2
            return partner.position
        ids = [member.person for member in party]
        turn = ids.index(self._shared_with) if self._shared_with in ids else -1
        # Once, it looks past each end of the party, where the camera may have missed someone.
        at_end = turn in (0, len(party) - 1) and now >= self._shared_until - _SHARE_S / 2
        if at_end and self._looked_past.setdefault(ids[turn], self._shared_until) > now:
            return _turned(party[turn].position, -_PAST if turn else _PAST)
        # It stays with an empty place for long enough to conclude that they have left.
        missed = turn >= 0 and party[turn].last_seen < self._shared_until - _SHARE_S
        if now >= self._shared_until + _SHARE_S * missed or turn < 0:
            turn = (turn + 1) % len(party)
            self._shared_with, self._shared_until = ids[turn], now + _SHARE_S
        return party[turn].position


def _toward(place: Point, other: Point) -> Point:
    """Half-way to the other, so that the camera sees both, but never so far as to lose `place`."""
    half = (math.atan2(other[1], other[0]) - math.atan2(place[1], place[0])) / 2
    return _turned(place, min(max(half, -_ASIDE), _ASIDE))


def _turned(place: Point, angle: float) -> Point:
    x, y, z = place
    return x * math.cos(angle) - y * math.sin(angle), x * math.sin(angle) + y * math.cos(angle), z

"""What the places where people stand say of them: who looks on, and who belongs together.

The distances are guesses, in metres.
"""

import math
from collections.abc import Sequence
from statistics import median

from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.tracked_person import TrackedPerson

ONE_BODY = 0.3  # Two ids this near each other were one person all along.
ONLOOKER_AHEAD, ONLOOKER_BESIDE = 1.8, 1.3  # Beyond these, someone may be only watching.
NEARER, BEHIND = 0.4, 0.7  # To take an onlooker's place, and still to be of a party.
HEADING_HERE = math.cos(math.radians(35))


def looks_on(seen: TrackedPerson) -> bool:
    """Someone who stands back, and was never seen to walk up, may be only watching."""
    return (
        seen.distance > (ONLOOKER_BESIDE if seen.beside else ONLOOKER_AHEAD) and not seen.walked_up
    )


def displaces(seen: TrackedPerson, party: Sequence[TrackedPerson], gap: float) -> bool:
    """Whether the party are onlookers, and this is a visitor who has come up in front of them."""
    return not looks_on(seen) and all(
        looks_on(member)
        and seen.distance < member.distance - NEARER * (not member.beside)
        and seen.first_seen < member.last_seen  # Or they may be one person.
        and (seen.walked_up or seen.distance < member.distance - BEHIND)
        and not (seen.beside and seen.apart_from(member) < gap)
        for member in party
    )


def comes_to_join(
    seen: TrackedPerson, party: Sequence[TrackedPerson], settings: InterpreterSettings
) -> bool:
    """They are heading for a place beside a member, or have just reached one."""
    if seen.dismissed or seen.distance > settings.notice_distance:
        return False
    aside = min(abs(seen.position[1] - member.position[1]) for member in party)
    if not ONE_BODY < aside <= settings.party_gap:
        return False
    speed, approach = seen.velocity()
    if speed > settings.walking_speed:
        return approach > HEADING_HERE * speed
    return seen.walked_up and stands_with(seen, party, settings)


def stands_with(
    seen: TrackedPerson, party: Sequence[TrackedPerson], settings: InterpreterSettings
) -> bool:
    """They are beside a member, and attend to the robot or are still coming up to it."""
    if seen.dismissed or seen.last_seen - seen.first_seen < settings.arrive_hold:
        return False
    if not ONE_BODY < min(map(seen.apart_from, party)) <= settings.party_gap:
        return False
    if seen.distance > median(member.distance for member in party) + BEHIND:
        return False
    if any(map(seen.queues_behind, party)):
        return False
    speed, approach = seen.velocity()
    if speed > settings.walking_speed:
        return approach > HEADING_HERE * speed and not all(map(looks_on, party))
    return seen.turned() < math.radians(settings.attentive_deg)

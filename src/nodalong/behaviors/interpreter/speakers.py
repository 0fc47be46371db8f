"""Who spoke, by whose lips moved meanwhile. A microphone alone cannot tell."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from nodalong.behaviors.interpreter.tracked_person import TrackedPerson

Lips: TypeAlias = Literal["moving", "still", "unclear"]

SYLLABLES = 0.5  # Seconds in which a speaker's mouth opens and shuts.
SMOOTHING = 0.1  # Seconds, against the noise of single frames.
FEWEST_FRAMES = 12.0  # A second. With fewer, a short word may fall between them.
USUAL_SPAN = (1.8, 0.1)  # Seconds before words came, if nothing tells when they were spoken.
# The swing of AU25 plus AU26, each from 0 to 5, and the same against this face's usual swing.
MOVING, STILL = 1.0, 0.5
OVER_USUAL = 2.0


def lips_of(person: TrackedPerson, start: float, end: float) -> Lips:
    if len(person.mouth) < 4:
        return "unclear"
    times, opening = np.array(person.mouth).T
    start, end = start - SMOOTHING, max(end + SMOOTHING, start + SYLLABLES)
    swings = _swings(times, opening)
    during = (times >= start) & (times <= end)
    judged = during & (times >= start + min(SYLLABLES, end - start) * 0.7)
    if not judged.any():
        return "unclear"
    swing, rest = swings[judged].max(), swings[times < start]
    usual = np.quantile(rest, 0.3) if len(rest) > 8 else 0.0
    if swing >= max(MOVING, OVER_USUAL * usual):
        return "moving"
    well_seen = during.sum() >= FEWEST_FRAMES * (end - start)
    return "still" if well_seen and swing < max(STILL, 1.5 * usual) else "unclear"


def _swings(times: np.ndarray, opening: np.ndarray) -> np.ndarray:
    """At each frame, the range of the smoothed opening over the last half second."""
    ages = times[:, None] - times
    near = np.abs(ages) <= SMOOTHING / 2
    smooth = near @ opening / near.sum(axis=1)
    recent = (ages >= 0) & (ages <= SYLLABLES)
    swings: np.ndarray = np.where(recent, smooth, -np.inf).max(axis=1)
    swings -= np.where(recent, smooth, np.inf).min(axis=1)
    return swings


def speaker_among(
    partner: TrackedPerson,
    others: Iterable[TrackedPerson],
    span: tuple[float, float],
    in_company: bool,
) -> TrackedPerson | None:
    """None if it cannot tell. Someone who is alone spoke, unless their lips were seen to be still.

    `in_company` says that somebody else is near, even if out of sight.
    """
    lips = {person: lips_of(person, *span) for person in (partner, *others)}
    moving = [person for person, state in lips.items() if state == "moving"]
    if moving:
        return moving[0] if len(moving) == 1 else None
    return partner if lips[partner] == "unclear" and not in_company else None

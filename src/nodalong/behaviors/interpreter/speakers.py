"""Who spoke, by whose lips moved meanwhile. A microphone alone cannot tell."""

from collections.abc import Iterable
from typing import Literal, TypeAlias

import numpy as np

from nodalong.behaviors.interpreter.tracked_person import TrackedPerson

Lips: TypeAlias = Literal["moving", "still", "unclear"]

MARGIN = 0.15  # Seconds by which lips may lead or trail the sound.
SMOOTHING = 0.1  # Seconds, against the noise of single frames.
FEWEST_FRAMES = 12.0  # A second. With fewer, a short word may fall between them.
USUAL_SPAN = (1.8, 0.1)  # Seconds before words came, if nothing tells when they were spoken.
# Of AU25 plus AU26, each from 0 to 5. Set on simulated faces, whose speech reaches 0.6 or more.
MOVING, STILL = 0.4, 0.18
SOMEONE_ELSE = -(2**31)  # No track has this id.


def lips_of(person: TrackedPerson, start: float, end: float) -> Lips:
    """Speech opens and shuts the mouth, while a smile that begins only opens it."""
    start, end = start - MARGIN, end + MARGIN
    frames = [frame for frame in person.mouth if start <= frame[0] <= end]
    if len(frames) < 3:
        return "unclear"
    times, opening = np.array(frames).T
    first, last = (np.searchsorted(times, times + side * SMOOTHING / 2) for side in (-1, 1))
    sums = np.concatenate([[0.0], np.cumsum(opening)])
    smooth = (sums[last] - sums[first]) / (last - first)
    before, after = np.minimum.accumulate(smooth), np.minimum.accumulate(smooth[::-1])[::-1]
    if (smooth - np.maximum(before, after)).max() >= MOVING:
        return "moving"
    well_seen = len(frames) >= FEWEST_FRAMES * (end - start) and np.diff(times).max() < 2 * MARGIN
    during = smooth[(times >= start + MARGIN) & (times <= end - MARGIN)]
    return "still" if well_seen and len(during) > 2 and np.ptp(during) < STILL else "unclear"


def speaker_among(
    partner: TrackedPerson,
    others: Iterable[TrackedPerson],
    span: tuple[float, float],
    in_company: bool,
    doubted: bool,
) -> int | None:
    """The speaker's track, or None if it cannot tell.

    Someone who is alone spoke, unless their lips were seen to be still. `in_company`
    says that somebody else is near, even if out of sight. `doubted` says that there may be,
    since a voice was lately heard that could not be placed.
    """
    lips = {person: lips_of(person, *span) for person in (partner, *others)}
    moving = [person for person, state in lips.items() if state == "moving"]
    if moving:
        return moving[0].track if len(moving) == 1 else None
    if lips[partner] == "still":
        return SOMEONE_ELSE if in_company else None
    return None if in_company or doubted else partner.track

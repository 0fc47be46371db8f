"""What the interpreter tells the protocol and the dialog on each tick."""

import msgspec

from nodalong.core.cues import Cue, CueEnd, Meaning
from nodalong.core.geometry import Point
from nodalong.core.percepts import EmotionScores, Heard


class Partner(msgspec.Struct, frozen=True):
    """Someone who is present, as last seen, by face or by body. Only a partner is `engaged`."""

    person: int
    position: Point  # Of the head, in the room.
    distance: float  # From the robot, over the floor.
    last_seen: float
    engaged: bool
    emotion: EmotionScores | None = None  # The latest fused estimate.


class Situation(msgspec.Struct, frozen=True):
    """Who is there in one tick. The `partner` is the one whom the robot addresses.

    `cues`, `cue_ends`, `meanings` and `heard` are new in this tick, and are the partner's alone.
    """

    now: float
    partner: Partner | None = None
    cues: tuple[Cue, ...] = ()
    meanings: tuple[Meaning, ...] = ()
    heard: tuple[Heard, ...] = ()
    # When the partner began a head movement that is still being judged, if there is one.
    moving_since: float | None = None
    ongoing: tuple[Meaning, ...] = ()  # Those still being shown, such as a smile that has lasted.
    others: tuple[Partner, ...] = ()  # The nearest first.
    speaking_since: float | None = None  # Of speech that may be the partner's, while it lasts.
    cue_ends: tuple[CueEnd, ...] = ()

    @property
    def people(self) -> tuple[Partner, ...]:
        """Everyone present, the partner first."""
        return (self.partner, *self.others) if self.partner else self.others

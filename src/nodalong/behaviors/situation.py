"""What the interpreter tells the protocol and the dialog on each tick."""

import math
from collections.abc import Callable, Sequence
from typing import Literal, NamedTuple, TypeAlias

import msgspec

from nodalong.core.cues import Cue, CueEnd, Meaning
from nodalong.core.geometry import Point
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import EmotionScores, Heard

# Stirring lips move more than before, but not as only speech moves them.
LipState: TypeAlias = Literal["still", "stirring", "speaking", "unseen"]


class Partner(msgspec.Struct, frozen=True):
    """Someone who is present, as last seen, by face or by body. Only the party is `engaged`."""

    person: int
    position: Point  # Of the head, in the room.
    distance: float  # From the robot, over the floor.
    last_seen: float
    engaged: bool
    emotion: EmotionScores | None = None  # The latest fused estimate.
    face_seen: float = math.inf  # When their face last was.
    party: int | None = None  # It stays the same while members join and leave.


class Clarity(NamedTuple):
    """How plainly a movement was meant, apart from when it came."""

    odds: float  # The log of the odds that it was meant, and was not this person's usual motion.
    settled: bool = True  # Whether it is over, so that no more evidence will come.
    lips: LipState = "still"
    vigour_deg: float = math.inf  # Its size, added up over its cycles.
    repeated: bool = True
    until: float = -math.inf  # How far it has got, if it goes on.


def at_face_value(meaning: Meaning) -> Clarity:
    """With no track to judge by, only a nod with a confidence under 0.6 is in any doubt."""
    return Clarity(1.0 if meaning.kind == "agree" and meaning.confidence < 0.6 else math.inf)


class SpeakerSigns(NamedTuple):
    """What free conversation needs to know of the partner, besides their voice."""

    record: Sequence[Heard | Cue] = ()  # All that they have said and done. It only ever grows.
    recognised_until: float = -math.inf  # No words are still to come for earlier speech.
    looking_away: bool = False
    lips_moving: bool = False
    verdict: OperatorInput | None = None  # The operator's latest, on a generated line.


class Situation(msgspec.Struct, frozen=True):
    """Who is there in one tick. The `partner` is the one whom the robot addresses.

    `cues`, `cue_ends`, `meanings` and `heard` are new in this tick, and are the partner's alone.
    While a question is put to anyone, the meanings and words are the whole party's. Words with no
    `person` may have been somebody else's.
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
    last_speech: tuple[float, float] | None = None  # The start and end of the latest that is over.
    # Judges one of the partner's meanings by all that their head has done until now.
    clarity: Callable[[Meaning], Clarity] = at_face_value
    party: tuple[Partner, ...] = ()  # With the partner, from left to right, if there are several.
    gave_way: bool = False  # An onlooker has just lost their place to someone who walked up.
    party_cues: tuple[Cue | CueEnd, ...] = ()  # Those of the other members.
    speaker: SpeakerSigns = SpeakerSigns()  # Filled only for a dialog that needs it.

    @property
    def people(self) -> tuple[Partner, ...]:
        """Everyone present, the partner first."""
        return (self.partner, *self.others) if self.partner else self.others

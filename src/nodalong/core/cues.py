"""Cues are what a person did. Meanings are what that is taken to say."""

import re
from collections.abc import Iterable
from typing import Literal, TypeAlias, get_args

from msgspec.structs import replace

from nodalong.core.value import Value

CueKind: TypeAlias = Literal[
    "nod", "shake", "head_up", "head_down", "tilt", "smile", "look_away", "arrive", "leave"
]
MeaningKind: TypeAlias = Literal["agree", "disagree", "pleased", "confused", "disengaged"]
CUE_KINDS: tuple[CueKind, ...] = get_args(CueKind)
MEANING_KINDS: tuple[MeaningKind, ...] = get_args(MeaningKind)


def is_own_cue(name: str) -> bool:
    """Whether this names a cue of a lab's own detector. Those have a dot, as in `hand.wave`."""
    return re.fullmatch(r"[a-z]\w*\.[a-z]\w*", name) is not None and name.islower()


def is_cue(name: str) -> bool:
    return name in CUE_KINDS or is_own_cue(name)


class Cue(Value, frozen=True):
    """Something a person did, reported once, at `time`. `end` is as far as it had got by then."""

    time: float
    person: int
    kind: str
    start: float
    end: float
    confidence: float


class CueEnd(Value, frozen=True):
    """The true `end` of the cue of this person, kind and `start`. Every cue gets one."""

    time: float
    person: int
    kind: str
    start: float
    end: float


def with_ends(cues: Iterable[Cue], ends: Iterable[CueEnd]) -> list[Cue]:
    """The cues, each with its true `end`, which may be later than its `time`."""
    known = {(each.person, each.kind, each.start): each.end for each in ends}
    return [replace(cue, end=known.get((cue.person, cue.kind, cue.start), cue.end)) for cue in cues]


class Meaning(Value, frozen=True):
    """Reported at `time`, on the evidence of `cues`, the first of which began at `start`."""

    time: float
    person: int
    kind: MeaningKind
    start: float
    confidence: float
    cues: tuple[str, ...]

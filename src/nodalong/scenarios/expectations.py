"""Expectations: what a participant should notice in a run."""

import math
from typing import Annotated, NamedTuple, Self

from pydantic import AfterValidator, Field, model_validator

from nodalong.core.cues import CUE_KINDS, is_own_cue
from nodalong.core.errors import unknown_name
from nodalong.files.strict import Strict, folded, spelled
from nodalong.scenarios.history import History
from nodalong.sim.people.arms import LIFTS
from nodalong.sim.people.script import Several, Words

_EVENTS = ("said", "cut_off", "gesture", "cue")
_CHECKS = (*_EVENTS, "never_said", "no_cue", "in_order", "outcome", "variables")


def _cue(name: str) -> str:
    if is_own_cue(name.lower()):
        return name.lower()
    if (kind := spelled(name, CUE_KINDS)) not in CUE_KINDS:
        raise ValueError(f"{unknown_name('cue', name, CUE_KINDS)}, or a taught one like hand.wave")
    return kind


CueName = Annotated[str, AfterValidator(_cue), Field(examples=list(CUE_KINDS))]


class Violation(NamedTuple):
    """How an expectation was broken, and the moment to look at."""

    problem: str
    time: float


class Expectation(Strict):
    """One check. Where several wordings or names are given, any of them counts."""

    said: Several[Words] = Field(default=(), description="The robot says these words.")
    never_said: Several[Words] = ()
    in_order: tuple[Words, ...] = Field(
        default=(), description="It says all of these, in this order."
    )
    cut_off: Several[Words] = Field(
        default=(), description="It breaks off a sentence with these words."
    )
    gesture: Several[Words] = ()
    cue: Several[CueName] = Field(default=(), description="It sees the partner do this.")
    no_cue: Several[CueName] = ()
    outcome: Several[Words] = ()
    variables: dict[str, str] = Field(default={}, description="The dialog ends with these values.")

    within: float | None = Field(
        default=None, ge=0, description="Seconds from the start, or from `after`."
    )
    after: Words | None = Field(
        default=None, description="A cue that a person gave, or the robot's words."
    )
    times: int | None = Field(default=None, ge=1, description="Exactly so many times.")

    @model_validator(mode="after")
    def _one_check(self) -> Self:
        given = [name for name in _CHECKS if getattr(self, name)]
        if len(given) != 1:
            raise ValueError(f"an expectation needs exactly one of: {', '.join(_CHECKS)}")
        qualified = self.within is not None or self.after or self.times
        if qualified and given[0] not in _EVENTS:
            raise ValueError(f"within, after and times go only with: {', '.join(_EVENTS)}")
        return self

    def __str__(self) -> str:
        parts = []
        for name, value in self.model_dump(exclude_defaults=True).items():
            shown = list(value) if isinstance(value, tuple) else value
            parts.append(
                f"{name}: {shown[0] if isinstance(shown, list) and len(shown) == 1 else shown}"
            )
        return ", ".join(parts)

    def breach(self, history: History) -> Violation | None:
        ending = history.outcome
        if self.outcome:
            met = folded(ending.name) in map(folded, self.outcome)
            return None if met else Violation(f"the outcome was {ending.name}", ending.time)
        if self.variables:
            values = {folded(name): value for name, value in ending.variables.items()}
            for name, expected in self.variables.items():
                if folded(found := values.get(folded(name), "")) != folded(expected):
                    return Violation(f"{name} was {found!r}", ending.time)
            return None
        if self.in_order:
            return self._disorder(history)
        moments = self._moments(history)
        if self.never_said or self.no_cue:
            return Violation(f"it happened at {moments[0]:.1f} s", moments[0]) if moments else None
        return self._shortfall(moments, history)

    def _moments(self, history: History) -> list[float]:
        wordings = self.said + self.never_said
        moments = {line.start_s for words in wordings for line in history.saying(words)}
        broken = (line for words in self.cut_off for line in history.saying(words) if line.cut_off)
        moments |= {line.end_s for line in broken if line.end_s is not None}
        moments |= {t for t, name in history.gestures if folded(name) in map(folded, self.gesture)}
        kinds = self.cue + self.no_cue
        moments |= {cue.detected_s for cue in history.transcript.cues if cue.cue in kinds}
        return sorted(moments)

    def _shortfall(self, moments: list[float], history: History) -> Violation | None:
        spans = self._spans(history)
        if not spans:
            return Violation(f"{self.after!r} never happened", history.outcome.time)
        moments = [moment for moment in moments if moment >= spans[0][0]]
        if not moments:
            return Violation("it never happened", spans[0][1] or history.outcome.time)
        if self.times and len(moments) != self.times:
            return Violation(f"it happened {len(moments)} times", moments[-1])
        delay, moment = min((t - end, t) for t in moments for start, end in spans if start <= t)
        if delay > (math.inf if self.within is None else self.within):
            return Violation(f"it took {delay:.2f} s", moment)
        return None

    def _spans(self, history: History) -> list[tuple[float, float]]:
        """When what `after` names began and ended, in order."""
        if self.after is None:
            return [(0.0, 0.0)]
        if (kind := folded(self.after)) in (*CUE_KINDS, "say", "play", *LIFTS):
            return sorted((act.time, act.end) for act in history.acts if act.kind == kind)
        return [(line.start_s, line.end_s or line.start_s) for line in history.saying(self.after)]

    def _disorder(self, history: History) -> Violation | None:
        reached, previous = -math.inf, None
        for words in self.in_order:
            starts = [line.start_s for line in history.saying(words)]
            # Two phrases may share a sentence, but one saying of a phrase is not two.
            later = [t for t in starts if t > reached or (t == reached and words != previous)]
            if not later:
                problem = f"{words!r} was not said" + (f" after {previous!r}" if previous else "")
                return Violation(problem, reached if previous else history.outcome.time)
            reached, previous = later[0], words
        return None

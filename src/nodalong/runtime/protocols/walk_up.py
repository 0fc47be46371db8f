"""The walk-up of Yu and Tapus (2019): prompt, walk, stand, respond, leave."""

import math
from collections.abc import Generator
from typing import Literal, Self

from pydantic import Field, model_validator

from nodalong.behaviors.situation import Partner
from nodalong.core.emotions import UNSURE, WALK_UP_EMOTIONS
from nodalong.core.percepts import OVERRIDDEN
from nodalong.files.yaml import Strict
from nodalong.runtime.protocols.context import Ending, ProtocolContext, Ticks

_STEP_M = 0.15  # Less than this is swaying or noise, and not a move.
_SETTLE_S = 0.6
_FAR_PART = 0.15  # Range from a face's size is off by about this much of itself.


class WalkUp(Strict):
    kind: Literal["walk-up"] = "walk-up"
    start_m: float = Field(default=6.0, gt=0, le=30, description="Where the walk begins.")
    stop_m: float = Field(default=1.0, ge=0.3, description="Where the person is to stand.")
    tolerance_m: float = Field(default=0.6, gt=0, description="How far short of that still counts.")
    stand_s: float = Field(default=10.0, ge=0)
    wait_s: float = Field(default=20.0, gt=0, description="From the prompt, for the walk to begin.")
    pause_s: float = Field(
        default=5.0, gt=0, description="A longer halt on the way is stopping short."
    )
    leave_s: float = Field(default=4.0, ge=0, description="How long to watch the person go.")
    prompt: str = "Please walk up to me."
    farewell: str = Field(default="Thank you. Goodbye!", description="Said in place of a response.")
    language: str = Field(default="en", description="Of the prompt and the farewell.")
    respond: bool = Field(
        default=True, description="Without it the robot keeps its guess to itself."
    )

    @model_validator(mode="after")
    def _leaves_room_to_walk(self) -> Self:
        if self.start_m <= self.stop_m + self.tolerance_m:
            raise ValueError("start_m must be more than stop_m plus tolerance_m")
        return self

    def play(self, context: ProtocolContext) -> Ticks:
        context.enter("prompt")
        yield from context.say(self.prompt, self.language)
        context.enter("walk")
        partner = yield from self._walk(context)
        context.enter("stand")
        partner = yield from self._stand(context, partner)
        guess = partner.emotion.label if partner.emotion else UNSURE
        context.variables["emotion"] = guess if guess in WALK_UP_EMOTIONS else UNSURE
        if context.overriding_emotion:
            context.variables["emotion_by"] = OVERRIDDEN
        if self.respond:
            context.enter("respond")
            yield from context.converse(partner)
        context.enter("leave")
        if not self.respond:
            yield from context.say(self.farewell, self.language)
        deadline = context.now + self.leave_s
        while context.now < deadline and not context.has_left(partner):
            yield

    def _walk(self, context: ProtocolContext) -> Generator[None, None, Partner]:
        deadline = context.now + self.wait_s
        walker, nearest, place, moved = None, math.inf, math.inf, context.now
        while True:
            partner, now = context.situation.partner, context.now
            if partner and partner.person != walker:
                walker, nearest, place = partner.person, math.inf, math.inf
            if partner and abs(partner.distance - place) > _STEP_M:
                nearest, place, moved = min(nearest, partner.distance), partner.distance, now
            under_way = nearest < self.start_m * (1 - _FAR_PART) - _STEP_M
            if partner and partner.distance <= self.stop_m + self.tolerance_m:
                if partner.engaged and now - moved >= _SETTLE_S:
                    return partner
            elif not under_way:
                if context.closed or now >= deadline:
                    raise Ending("no_show", f"nobody walked up within {self.wait_s:g} s")
            elif partner is None or partner.distance > nearest * (1 + _FAR_PART) + 0.5:
                raise Ending("turned_back", f"the person came no nearer than {nearest:.1f} m")
            elif now - moved >= self.pause_s:
                raise Ending("stopped_short", f"the person stopped at {partner.distance:.1f} m")
            yield

    def _stand(self, context: ProtocolContext, partner: Partner) -> Generator[None, None, Partner]:
        began = context.now
        # Tick times are quotients, so ten seconds may come out a hair short.
        while (stood := context.now - began) < self.stand_s - 1e-9:
            yield
            if context.has_left(partner):
                raise Ending("left_early", f"the person left after standing {stood:.1f} s")
        return context.situation.partner or partner

"""A language model whose replies, slowness and failures are written in advance."""

import re
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Literal, TypeAlias

from pydantic import BeforeValidator, Field

from nodalong.core.actions import Action, Generate, Progress, Status
from nodalong.core.clock import Clock
from nodalong.files.strict import Strict
from nodalong.sim.people.reactions import mentions
from nodalong.sim.people.script import Phrase, Several


class ScriptedReply(Strict):
    """One answer to a request. Text alone is short for `reply`."""

    reply: str = Field(default="", max_length=20_000, description="Its text, or its choice.")
    hears: Several[Phrase] = Field(
        default=(), description="Only if it is told that the person just said or did this."
    )
    delay: float = Field(default=0.7, ge=0, le=600, description="Seconds to its first word.")
    words_a_second: float = Field(default=25.0, ge=0.1, le=10_000)
    fails: Literal["unreachable", "refused", "malformed"] | None = Field(
        default=None, description="After any text."
    )


def _text_alone(given: Any) -> Any:
    return {"reply": str(given)} if isinstance(given, str | int | float) else given


Reply: TypeAlias = Annotated[
    ScriptedReply, BeforeValidator(_text_alone, json_schema_input_type=ScriptedReply | str)
]


class ScriptedModel:
    """Gives the first reply that fits and has not been used, or else the last that fits again."""

    offers = ("Generate",)

    def __init__(self, replies: Sequence[ScriptedReply]) -> None:
        self._replies = replies
        self._used: set[int] = set()
        self._open: dict[int, int] = {}

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report

    def perform(self, action_id: int, action: Action) -> None:
        assert isinstance(action, Generate)
        told = action.messages[-1][1]
        fitting = [i for i, r in enumerate(self._replies) if not r.hears or mentions(told, r.hears)]
        index = next((i for i in fitting if i not in self._used), fitting[-1] if fitting else -1)
        reply = self._replies[index] if fitting else ScriptedReply(fails="refused")
        self._open[action_id] = index
        time = reply.delay
        for count, word in enumerate(re.finditer(r"\S+", reply.reply), 1):
            time = reply.delay + count / reply.words_a_second
            if re.search("[.!?…]", reply.reply[max(word.start() - 20, 0) : word.start()]):
                self._later(time, action_id, "running", "", reply.reply[: word.end()])
        status: Status = "failed" if reply.fails else "done"
        reason = f"{reply.fails}: as scripted" if reply.fails else ""
        self._later(time + 0.01, action_id, status, reason, reply.reply)

    def cancel(self, action_id: int) -> None:
        self._tell(action_id, "cancelled", "", None)

    def stop(self) -> None:
        self._open.clear()

    def _later(self, delay: float, action_id: int, status: Status, reason: str, text: str) -> None:
        self._clock.timeout(delay).callbacks.append(
            lambda _: self._tell(action_id, status, reason, text)
        )

    def _tell(self, action_id: int, status: Status, reason: str, text: str | None) -> None:
        if action_id in self._open:
            if status != "running":
                self._used.add(self._open.pop(action_id))
            self._report(Progress(self._clock.stamp(), action_id, status, reason, text))

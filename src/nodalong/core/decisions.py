"""Decisions: everything that the behaviors put out, and that a replay must reach again."""

from typing import Literal, TypeAlias

from nodalong.core.actions import Action
from nodalong.core.cues import Cue, CueEnd, Meaning
from nodalong.core.value import Value

AWAITING_APPROVAL = "awaiting approval: "  # The reason of a `Step`, before a generated line.


class Command(Value, frozen=True):
    time: float
    action_id: int
    action: Action


class Cancel(Value, frozen=True):
    time: float
    action_id: int


class Step(Value, frozen=True):
    """The dialog entered the step or branch at `path`, for the `reason` given."""

    time: float
    path: str
    reason: str = ""


class GivenAnswer(Value, frozen=True):
    """How a question was answered. `answer` is empty for silence.

    `how` is touch, words, or a cue such as nod. The answer began `response_s` after the question
    did, and `after_end_s` after the question first ended, unless it cut the question short.
    """

    question: str
    answer: str = ""
    person: int | None = None
    how: str = ""
    response_s: float | None = None
    after_end_s: float | None = None


class LoggedRow(Value, frozen=True):
    """What the `log` step at `path` wrote, with the latest answer."""

    time: float
    path: str
    values: dict[str, str]
    answer: GivenAnswer | None = None


class Attribution(Value, frozen=True):
    """`person` is taken to have spoken the `Heard` with the time `heard_at` and this `start`."""

    time: float
    person: int
    heard_at: float
    start: float | None = None


class Phase(Value, frozen=True):
    """The protocol entered a phase, such as walk or stand."""

    time: float
    name: str


class SensorState(Value, frozen=True):
    """A sensor has gone silent, repeats one picture, or is working again."""

    time: float
    sensor: str
    state: Literal["silent", "frozen", "working"]


class Outcome(Value, frozen=True):
    """The trial ended. `variables` are the dialog's, as it left them."""

    time: float
    name: str
    reason: str = ""
    variables: dict[str, str] = {}


Decision: TypeAlias = (
    Cue
    | CueEnd
    | Meaning
    | Attribution
    | Command
    | Cancel
    | Step
    | LoggedRow
    | Phase
    | SensorState
    | Outcome
)

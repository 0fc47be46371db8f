"""The one way into the decision thread."""

from collections import deque
from typing import Literal, TypeAlias

from nodalong.core.actions import Progress
from nodalong.core.percepts import Observation
from nodalong.core.value import Value


class OperatorInput(Value, frozen=True):
    """A `cue` or `words` that the operator gave on the person's behalf, or the order to stop.

    An `emotion` stands for the partner's until an empty one comes. `say` is a line for the robot,
    `press` the label of a button of the dialog's panel, and `cut` breaks off the line under way.
    `approve` and `reject` answer for a line that a language model has written.
    """

    time: float
    kind: Literal["cue", "words", "emotion", "say", "press", "cut", "approve", "reject", "stop"]
    value: str = ""


class SensorEnded(Value, frozen=True):
    """A sensor has no more to give: a video is over, or a device broke for the reason `failure`."""

    sensor: str
    time: float
    failure: str = ""


class Lapse(Value, frozen=True):
    """Something amiss between a sensor and the decisions.

    A frame was `dropped` for a newer one, or a reading is `queued` behind slow perception. The
    picture has `frozen`, or has `thawed`. With no sensor, a tick was `late`.
    """

    sensor: str
    time: float
    kind: Literal["dropped", "queued", "frozen", "thawed", "late"]


class SensorNote(Value, frozen=True):
    """What a sensor has chosen for itself, in words and as `details`, such as smaller images.

    With `words_only`, it cannot read nods, and the person should be told to answer aloud.
    """

    sensor: str
    time: float
    text: str
    details: dict[str, bool | int | float | str] = {}
    words_only: bool = False


Input: TypeAlias = Observation | Progress | OperatorInput | SensorEnded | Lapse | SensorNote


class Inbox:
    """The queue of inputs. Any thread may put. Only the decision thread drains."""

    def __init__(self) -> None:
        self._items: deque[Input] = deque()

    def put(self, item: Input) -> None:
        self._items.append(item)

    def drain(self) -> list[Input]:
        count, take = len(self._items), self._items.popleft
        return [take()] if count == 1 else [take() for _ in range(count)]

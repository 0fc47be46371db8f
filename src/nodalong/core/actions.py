"""What the parts of a rig can be asked to do, and how they report back."""

from collections.abc import Callable
from itertools import pairwise
from typing import Any, Literal, TypeAlias, get_args

from nodalong.core.geometry import Point
from nodalong.core.value import Value


class Say(Value, frozen=True):
    """Speak plain text, after any speech still under way. `speed` and `pitch` are ratios.

    Each of `pauses` is an index in the text and seconds of silence there. Each of `emphasis` is
    the start and end of a stretch of the text.
    """

    text: str
    language: str = "en"
    speed: float = 1.0
    pitch: float = 1.0
    pauses: tuple[tuple[int, float], ...] = ()
    emphasis: tuple[tuple[int, int], ...] = ()

    def with_marks(self, plain: Callable[[str], str], pause: str, stressed: str) -> str:
        """The text in an engine's own markup. The templates take milliseconds, and one word."""
        cuts = {0, *(at for at, _ in self.pauses), *(at for pair in self.emphasis for at in pair)}
        pieces = []
        for start, end in pairwise([*sorted(cuts), None]):
            pieces += [pause.format(round(1000 * s)) for at, s in self.pauses if at == start]
            text = plain(self.text[start:end])
            if any(first <= (start or 0) < last for first, last in self.emphasis):
                text = " ".join(map(stressed.format, text.split()))
            pieces.append(text)
        return " ".join(" ".join(pieces).split())


# A Bézier curve's handles: the offsets in time and angle before a keyframe, then those after it.
Handles: TypeAlias = tuple[float, float, float, float]


class Keyframe(Value, frozen=True):
    """Angles to reach `time` seconds after the start. A joint without `handles` halts there."""

    time: float
    angles: dict[str, float]
    handles: dict[str, Handles] = {}


class Gesture(Value, frozen=True):
    """Move through keyframes, starting from wherever the joints are, and stay at the last.

    Head angles are offsets from the gaze, so the robot nods at whoever it is looking at. A newer
    gesture takes over the joints that it names. A cancelled one returns its joints to rest.

    An `absolute` one takes the head from the gaze, and gives it back at its end. A robot that has
    the animation `installed` plays that in place of the keyframes.
    """

    name: str
    keyframes: tuple[Keyframe, ...]
    absolute: bool = False
    installed: str = ""


class LookAt(Value, frozen=True):
    """Turn the head to a point in the room and keep it there. None is straight ahead."""

    target: Point | None


class Eyes(Value, frozen=True):
    """Set the eyes' red, green and blue, each from 0 to 1."""

    color: tuple[float, float, float]


class Listen(Value, frozen=True):
    """Replace the words that the speech recogniser listens for. None at all turns it off.

    With `free`, a recogniser that can hear any words at all does so.
    """

    vocabulary: tuple[str, ...]
    language: str = "en"
    free: bool = False


class Show(Value, frozen=True):
    """Replace what is on the screen. `picture` is a name among the dialog's `pictures`.

    It is `running` while it can be seen, and `pending`, with a reason, while the screen is out of
    reach. It is done when it is replaced, or when a button is touched, whose index is the result.
    """

    text: str = ""
    picture: str = ""
    buttons: tuple[str, ...] = ()


class Generate(Value, frozen=True):
    """Ask a language model to go on from `messages`, each a role and a text.

    Its result is the text, and while it is `running` the text so far. With `choices`, that is to
    be JSON whose `choice` is one of them. A failure's reason begins with one of `MODEL_FAILURES`.
    """

    messages: tuple[tuple[str, str], ...]
    max_tokens: int
    choices: tuple[str, ...] = ()


class Compute(Value, frozen=True):
    """Run a function on another thread. Its result is recorded, so a replay does not call it."""

    name: str


RobotAction: TypeAlias = Say | Gesture | LookAt | Eyes | Listen
Action: TypeAlias = RobotAction | Show | Generate | Compute
MODEL_FAILURES = ("unreachable", "refused", "malformed")
ROBOT_ACTIONS = tuple(kind.__name__ for kind in get_args(RobotAction))
NO_ACTION = 0  # Actions are numbered from 1. A failure with this number is the loss of the robot.
Status: TypeAlias = Literal["pending", "running", "done", "cancelled", "failed"]


class Progress(Value, frozen=True):
    """A report on an action. Speech and gestures report `running` as they begin.

    The `result` of one that is done is plain data, as JSON holds it.
    """

    time: float
    action_id: int
    status: Status
    reason: str = ""
    result: Any = None


def is_loss(item: object) -> bool:
    return isinstance(item, Progress) and item.action_id == NO_ACTION


def not_offered(time: float, action_id: int, action: object) -> Progress:
    return Progress(time, action_id, "failed", f"nothing here offers {type(action).__name__}")

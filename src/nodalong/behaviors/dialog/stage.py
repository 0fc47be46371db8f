"""The stage: all that the behaviours of one run share, in place of a blackboard."""

import math
from collections.abc import Callable, Generator, Mapping, Sequence
from copy import deepcopy
from functools import cached_property, partial
from types import FunctionType
from typing import Any, TypeAlias, TypeVar

from numpy.random import Generator as Random
from py_trees.behaviour import Behaviour

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.expressions import evaluate, parsed
from nodalong.behaviors.dialog.markup import unmarked
from nodalong.behaviors.dialog.step_base import ScreenContent
from nodalong.behaviors.dialog.steps import VoiceSettings
from nodalong.behaviors.dialog.text import filled
from nodalong.behaviors.dialog.variables import possible_values
from nodalong.behaviors.focus import Focus
from nodalong.behaviors.gestures.choregraphe import MAX_SECONDS
from nodalong.behaviors.gestures.library import gesture
from nodalong.behaviors.situation import Situation
from nodalong.core.actions import Action, Compute, Eyes, Gesture, Listen, Say, Show
from nodalong.core.cues import MEANING_KINDS, Meaning, MeaningKind
from nodalong.core.decisions import GivenAnswer, LoggedRow, Step
from nodalong.core.emotions import UNSURE
from nodalong.core.handles import Encoder, Handle
from nodalong.core.percepts import Heard
from nodalong.core.profile import RobotProfile
from nodalong.core.seeds import stream
from nodalong.files.strict import folded, spelled

T = TypeVar("T")
# Each yield waits for news, or at most until the time that it gives.
Waiting: TypeAlias = Generator[float | None, None, T]

ROBOT_FAILED = "robot_failed"
WHITE = (1.0, 1.0, 1.0)
MAX_VALUE = 5000  # Characters in a variable, so that a loop cannot double one without end.
# Guesses, well above any working robot: how late an action may finish, and the slowest speech.
GRACE = 8.0
SECONDS_A_BYTE = 0.2


class ComputeError(RuntimeError):
    """A function given to `Stage.compute` failed. A replay raises it again, from its message."""


class Stage:
    """What a dialog's steps act through: the situation, variables, actions and random numbers."""

    def __init__(
        self,
        dialog: Dialog,
        encoder: Encoder,
        note: Callable[[Step | LoggedRow], None],
        seed: int,
        variables: Mapping[str, str],
        profile: RobotProfile,
        focus: Focus,
    ) -> None:
        self.dialog = dialog
        self.phrases = dialog.all_phrases()
        self.variables = {**dialog.variables, **variables}
        self.situation = Situation(encoder.now)
        self.voice = VoiceSettings.model_construct()
        self.focus, self.record = focus, note
        self.shown: Handle | None = None
        self.item: dict[str, str] = {}  # The row of the `each` that is running.
        self.answer: GivenAnswer | None = None  # To the latest question.
        self.ending: tuple[str, str] | None = None  # The outcome and its reason.
        self.due = -math.inf  # When the tree must next be ticked, even with no news.
        self.under_way: dict[Handle, float] = {}  # With the time at which each is overdue.
        self.reactions: dict[MeaningKind, Behaviour] = {}
        self.reacting = False
        self.heed_from = dict.fromkeys(MEANING_KINDS, self.now)  # Earlier cues are spent.
        self.spoke_until = -math.inf
        self.lines: list[Handle] = []  # All that the robot has set out to say.
        # Runs each step that starts while the person may yet go on with their turn.
        self.guard: Callable[[Callable[[], Waiting[None] | None]], Waiting[None]] | None = None
        self._encoder, self._note, self._seed, self.profile = encoder, note, seed, profile
        self._taken: Situation | None = None
        self._picked: dict[int, int] = {}
        self._latest: dict[type[Action], Action] = {}

    @property
    def now(self) -> float:
        return self.situation.now

    @cached_property
    def random(self) -> Random:
        return stream(self._seed, "dialog")

    def note(self, path: str, reason: str = "") -> None:
        self._note(Step(self.now, path, reason))

    def end(self, outcome: str, reason: str = "") -> None:
        self.ending = self.ending or (outcome, reason)

    def take_news(self) -> tuple[Sequence[Meaning], Sequence[Heard]]:
        """This tick's meanings and words. Only the first step to ask gets them."""
        if self._taken is self.situation:
            return (), ()
        self._taken = self.situation
        return self.situation.meanings, self.situation.heard

    def pick(self, options: Sequence[Any]) -> int:
        """The index of one option, drawn under the seed, and never the same twice running."""
        if len(options) == 1:
            return 0
        others = [i for i in range(len(options)) if i != self._picked.get(id(options))]
        index = self._picked[id(options)] = others[self.random.integers(len(others))]
        return index

    def value(self, name: str) -> str:
        partner = self.situation.partner
        match folded(name):
            case "partner.emotion":
                return partner.emotion.label if partner and partner.emotion else UNSURE
            case "partner.engaged":
                return "yes" if partner and partner.engaged else "no"
            case "partner.distance":
                return f"{partner.distance:.1f}" if partner else ""
            case "partner.id":
                return str(partner.person) if partner else ""
            case "party.size":
                return str(len(self.situation.party) or int(partner is not None))
            case "answer.by" | "answer.how" | "answer.time" as part:
                given = self.answer or GivenAnswer("")
                known = {"by": given.person, "how": given.how, "time": given.response_s}[part[7:]]
                return "" if known is None else str(known)
        if (known_as := spelled(name, self.variables)) in self.variables:
            return unmarked(str(self.variables[known_as]))
        return self._worked_out(name)

    def _worked_out(self, expression: str) -> str:
        """Empty for a variable that is not yet set, and for a sum that cannot be done."""
        if (tree := parsed(expression)) is None or folded(expression) in self._names:
            return ""
        try:
            return evaluate(tree, self.value, lambda a, b: int(self.random.integers(a, b + 1)))
        except ArithmeticError as error:
            self.note("", f"{{{expression}}} is left empty: {error}")
            return ""

    @cached_property
    def _names(self) -> set[str]:
        return set(map(folded, possible_values(self.dialog)))

    def store(self, name: str, value: str) -> None:
        self.variables[spelled(name, self.variables)] = str(value)[:MAX_VALUE]

    def fill(self, line: str) -> str:
        return filled(line, self.value)

    def start(self, action: Action) -> Handle:
        """Start an action. If it fails or never finishes, the dialog ends as `robot_failed`."""
        handle = self._encoder.perform(action)
        self.under_way[handle] = self.now + GRACE + _longest(action)
        self._latest[type(action)] = action
        if isinstance(action, Say):
            self.lines.append(handle)
        return handle

    def request(self, action: Action) -> Handle:
        """Start an action whose failure and lateness the caller deals with."""
        return self._encoder.perform(action)

    def show(self, content: ScreenContent) -> None:
        picture = self.fill(content.picture)
        if picture and picture not in self.dialog.pictures:
            self.note("", f"the picture {picture!r} is left out, since there is none")
            picture = ""
        self.display(Show(self.fill(content.text), picture))

    def display(self, action: Show) -> Handle:
        """A screen that fails does not end the dialog, since people can still nod and speak."""
        self.shown = self._encoder.perform(action)
        return self.shown

    def blank(self) -> None:
        if self.shown and self.shown.action != Show():
            self.display(Show())

    def start_gesture(self, name: str) -> Handle:
        return self.start(gesture(name, self.dialog.gestures, self.profile))

    def cancel(self, handle: Handle) -> None:
        handle.cancel()
        self.under_way.pop(handle, None)

    def listen(self, vocabulary: tuple[str, ...], free: bool = False) -> None:
        action = Listen(vocabulary, self.dialog.language, free)
        if action != self._latest.get(Listen, Listen((), self.dialog.language)):
            self.start(action)

    def perform(self, action: Action) -> Waiting[None]:
        """Start an action and wait for its end."""
        yield from self.until(self.start(action))

    def compute(self, function: Callable[..., Any], *args: Any, **options: Any) -> Waiting[Any]:
        """Call a slow or random function on another thread, and wait for its result.

        The result is recorded as JSON, and a replay gives it back without the call.
        """
        name = function.__name__ if isinstance(function, FunctionType) else type(function).__name__
        handle = self._encoder.perform(Compute(name), partial(function, *args, **options))
        try:
            while not handle.finished:
                yield self.now
        finally:
            handle.cancel()
        if handle.status != "done":
            raise ComputeError(handle.reason)
        return deepcopy(handle.result)  # The recording must keep it as it came.

    def until(self, handle: Handle) -> Waiting[None]:
        while not handle.finished:
            yield None

    def sleep(self, seconds: float) -> Waiting[None]:
        end = self.now + seconds
        while self.now < end:
            yield end

    def failure(self) -> str | None:
        """Forget the actions that have finished, and say if one failed or is overdue."""
        for handle, deadline in list(self.under_way.items()):
            action = type(handle.action).__name__
            if handle.status == "failed":
                return f"{action} failed: {handle.reason or 'the robot gave no reason'}"
            if handle.finished:
                del self.under_way[handle]
            elif self.now >= deadline:
                return f"{action} did not finish"
        return None

    def clear(self) -> None:
        """Cancel all that is under way, and leave nothing of this dialog for the next person."""
        for handle in list(self.under_way):
            self.cancel(handle)
        self.listen(())
        self.blank()
        if self._latest.get(Eyes, Eyes(WHITE)) != Eyes(WHITE):
            self.start(Eyes(WHITE))
        if Gesture in self._latest:
            self.start_gesture("rest")
        self.under_way.clear()


def _longest(action: Action) -> float:
    if isinstance(action, Say):
        pauses = sum(seconds for _, seconds in action.pauses)
        return len(action.text.encode()) * SECONDS_A_BYTE / action.speed + pauses
    if isinstance(action, Gesture) and action.installed:
        return MAX_SECONDS  # Only the robot knows how long it is.
    return 2 * action.keyframes[-1].time if isinstance(action, Gesture) else 0.0

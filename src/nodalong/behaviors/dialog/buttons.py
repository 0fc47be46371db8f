"""What a question puts on the screen, and the touch that answers it."""

from collections.abc import Sequence

from msgspec.structs import replace

from nodalong.behaviors.dialog.cases import alternatives
from nodalong.behaviors.dialog.markup import unmarked
from nodalong.behaviors.dialog.stage import Stage
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.weighing import Answer
from nodalong.core.actions import Show
from nodalong.core.handles import Handle
from nodalong.files.strict import folded


def labelled(step: AskStep, yes: Sequence[str], no: Sequence[str]) -> list[tuple[str, str | None]]:
    """Each button's label and its branch, given the language's words for yes and no."""
    taken = {branch.name for branch in step.branches()}
    both = {"yes": [*yes, "yes"], "no": [*no, "no"]}
    words = {name: said for name, said in both.items() if name in taken}
    usual = [(said[0].capitalize(), name) for name, said in words.items()]
    own = {alternatives(case)[0]: [case, *alternatives(case)] for case in step.words}
    if isinstance(step.buttons, bool):
        return [*usual, *((name, name) for name in own if name not in words)] * step.buttons
    leads = {folded(word): name for name, said in (words | own).items() for word in said}
    return [(label, leads.get(folded(label))) for label in step.buttons]


class QuestionButtons:
    """The buttons stand under the step's `show`, or else under the picture that is already there.

    Where no text is given, the question itself is shown.
    """

    def __init__(self, stage: Stage, step: AskStep, lines: list[str]) -> None:
        self._stage = stage
        named = labelled(step, stage.phrases.yes, stage.phrases.no)
        # A table may leave an item's last choices empty.
        self._buttons = [(text, to) for label, to in named if to and (text := stage.fill(label))]
        was = stage.shown.action if stage.shown else None
        self._under = replace(was, buttons=()) if isinstance(was, Show) else Show()
        text = (step.show and self._under.text) or " ".join(unmarked(" ".join(lines)).split())
        self._show = Show(text, self._under.picture, tuple(label for label, _ in self._buttons))
        self._handles: list[Handle] = []

    @property
    def first_seen(self) -> float | None:
        return next((each.started for each in self._handles if each.started is not None), None)

    def offer(self) -> None:
        """Show the buttons, unless they are still there."""
        if not self._handles or (self._handles[-1].finished and not self.touched()):
            self._handles.append(self._stage.display(self._show))

    def touched(self) -> Answer | None:
        handle = self._handles[-1] if self._handles else None
        if not (handle and handle.ended is not None and handle.result in range(len(self._buttons))):
            return None
        label, branch = self._buttons[handle.result]
        reason = f"touched {label!r} at {handle.ended:.1f} s"
        return Answer(branch, handle.ended, handle.ended, reason)

    def withdraw(self) -> None:
        if self._handles and self._stage.shown is self._handles[-1]:
            self._stage.display(self._under)

"""What a question puts on the screen, and the touch that answers it."""

from msgspec.structs import replace

from nodalong.behaviors.dialog.markup import unmarked
from nodalong.behaviors.dialog.stage import Stage
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.weighing import Answer
from nodalong.core.actions import Show
from nodalong.core.handles import Handle


class QuestionButtons:
    """The buttons stand under the step's `show`, or else under the picture that is already there.

    Where no text is given, the question itself is shown.
    """

    def __init__(self, stage: Stage, step: AskStep, lines: list[str]) -> None:
        self._stage = stage
        named = step.labelled(stage.phrases.yes, stage.phrases.no)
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

"""A stand-in for the wizard, so that a study with no dialog can be rehearsed."""

from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.core.inbox import OperatorInput
from nodalong.records.recording.messages import Item
from nodalong.runtime.setup import Setup

_INTERVAL_S = 4.0


class SimulatedWizard:
    """A watcher of the loop that presses each button in turn, and last those that end the trial."""

    def __init__(self, setup: Setup, dialog: Dialog) -> None:
        buttons = dialog.buttons()
        self._labels = sorted(
            buttons, key=lambda label: any(p.step.kind == "end" for p in walk(buttons[label]))
        )
        self._setup, self._due = setup, _INTERVAL_S

    def __call__(self, tick: int, item: Item) -> None:
        if self._labels and (now := tick / self._setup.tick_rate) >= self._due:
            self._due = now + _INTERVAL_S
            self._setup.inbox.put(OperatorInput(now, "press", self._labels.pop(0)))

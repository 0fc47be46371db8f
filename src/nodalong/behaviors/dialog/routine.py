"""The py_trees behaviour that every step compiles to."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, TypeAlias

from py_trees.behaviour import Behaviour
from py_trees.common import Status

from nodalong.behaviors.dialog.stage import Stage, Waiting

Script: TypeAlias = Callable[["StepBehaviour", Any], Waiting[None] | None]


class StepBehaviour(Behaviour):
    """Runs a step's script, a generator, so that it goes on from wherever it last waited.

    Its name is the step's path, and its children are the step's branches.
    """

    def __init__(
        self, path: str, stage: Stage, script: Script, step: Any, branches: Sequence[Behaviour]
    ) -> None:
        super().__init__(path)
        self.stage = stage
        self.children = list(branches)
        for child in branches:
            child.parent = self
        self._script, self.step = script, step
        self._waiting: Waiting[None] | None = None
        self._active: Behaviour | None = None

    def initialise(self) -> None:
        self.stage.note(self.name)
        if self.step.kind in ("log", "behaviour"):  # These cannot be taken back.
            self.stage.guard = None
        start = partial(self._script, self, self.step)
        self._waiting = self.stage.guard(start) if self.stage.guard else start()

    def update(self) -> Status:
        if self._waiting is not None:
            for due in self._waiting:
                if due is not None and due < self.stage.due:
                    self.stage.due = due
                return Status.RUNNING
        # Once the dialog has ended, no later step may start.
        return Status.FAILURE if self.stage.ending else Status.SUCCESS

    def terminate(self, new_status: Status) -> None:
        if self._waiting is not None:
            self._waiting.close()
        self._waiting = None

    def tip(self) -> Behaviour | None:
        return (self._active and self._active.tip()) or super().tip()

    def take(self, branch: Behaviour, reason: str = "") -> Waiting[None]:
        """Note why this branch is taken, and run it."""
        self.stage.note(branch.name, reason)
        yield from self.run(branch)

    def run(self, subtree: Behaviour) -> Waiting[None]:
        self._active = subtree
        try:
            subtree.tick_once()
            while subtree.status == Status.RUNNING or self.stage.ending:
                yield None
                subtree.tick_once()
        finally:
            self._active = None
            if subtree.status == Status.RUNNING:
                subtree.stop(Status.INVALID)

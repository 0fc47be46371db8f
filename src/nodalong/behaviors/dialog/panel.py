"""The wizard's prepared buttons, while a trial runs."""

from collections.abc import Callable, Iterator

from msgspec.structs import replace
from py_trees.common import Status

from nodalong.behaviors.dialog.run import compile_branch
from nodalong.behaviors.dialog.stage import ROBOT_FAILED, Stage
from nodalong.behaviors.dialog.step_base import Branch
from nodalong.behaviors.situation import Situation
from nodalong.core.actions import Say

BY_OPERATOR = "the operator pressed it"


class PanelRun:
    """Runs the steps of buttons, on a stage of its own that has no reactions to feedback."""

    def __init__(self, stage: Stage, situation: Callable[[], Situation]) -> None:
        self.stage = stage
        self._situation = situation

    def cut(self) -> None:
        for handle in list(self.stage.under_way):
            if isinstance(handle.action, Say):
                self.stage.cancel(handle)

    def play(self, branch: Branch) -> Iterator[None]:
        """Yields once a tick, until the steps are done or `stage.ending` is set."""
        stage, tree = self.stage, compile_branch(branch, self.stage)
        stage.situation = self._situation()
        stage.note(branch.name, BY_OPERATOR)
        try:
            while True:
                stage.situation = replace(self._situation(), meanings=(), heard=())
                if failure := stage.failure():
                    stage.end(ROBOT_FAILED, failure)
                else:
                    tree.tick_once()
                if stage.ending or tree.status != Status.RUNNING:
                    return
                yield
        finally:
            tree.stop(Status.INVALID)

"""One dialog with one person, as a py_trees tree. Nothing of it outlives the run."""

import math
from collections.abc import Callable, Mapping

from py_trees.common import Status
from py_trees.composites import Sequence

from nodalong.behaviors.dialog import (
    body,
    custom,
    flow,
    generating,
    items,
    open_question,
    question,
    speech,
)
from nodalong.behaviors.dialog.checker import require_runnable
from nodalong.behaviors.dialog.dialog import Dialog, Placed, placed, resumed_at
from nodalong.behaviors.dialog.routine import Script, StepBehaviour
from nodalong.behaviors.dialog.stage import ROBOT_FAILED, Stage
from nodalong.behaviors.dialog.step_base import Branch
from nodalong.behaviors.dialog.steps import BehaviourStep, DoStep, SayStep
from nodalong.behaviors.focus import Focus
from nodalong.behaviors.situation import Situation
from nodalong.core.actions import Say, Show
from nodalong.core.decisions import LoggedRow, Step
from nodalong.core.handles import Encoder
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.files.strict import spelled

_SCRIPTS: dict[str, Script] = {
    "say": speech.say,
    "ask": question.ask,
    "ask_open": open_question.ask_open,
    "reply": generating.reply,
    "chat": generating.chat,
    "decide": generating.decide,
    "gesture": body.gesture,
    "look": body.look,
    "eyes": body.eyes,
    "voice": body.voice,
    "show": body.show,
    "each": items.each,
    "log": items.log,
    "wait": flow.wait,
    "set": flow.set_variables,
    "count": flow.count,
    "choose": flow.choose,
    "vary": flow.vary,
    "repeat": flow.repeat,
    "do": flow.do,
    "end": flow.end,
    "behaviour": custom.behaviour,
}
COMPLETED = "completed"


def compile_branch(branch: Branch, stage: Stage) -> Sequence:
    children = [_compile_step(place, stage) for place in placed(branch)]
    return Sequence(branch.name, memory=True, children=children)


def _compile_step(place: Placed, stage: Stage) -> StepBehaviour:
    step, branches = place.step, place.branches()
    if isinstance(step, DoStep):
        branches = [stage.dialog.part(spelled(step.do, stage.dialog.parts))]
    elif isinstance(step, BehaviourStep):
        custom.code_of(step)  # Refuse before the robot moves.
    children = [compile_branch(branch, stage) for branch in branches]
    return StepBehaviour(place.path, stage, _SCRIPTS[step.kind], step, children)


class DialogRun:
    """Holds one dialog. Call `update` once a tick, after the encoder's, until `outcome` is set."""

    def __init__(
        self,
        dialog: Dialog,
        encoder: Encoder,
        note: Callable[[Step | LoggedRow], None],
        *,
        seed: int,
        variables: Mapping[str, str] | None = None,
        profile: RobotProfile = PEPPER,
        focus: Focus | None = None,
    ) -> None:
        require_runnable(dialog, profile)
        stage = self._stage = Stage(
            dialog, encoder, note, seed, variables or {}, profile, focus or Focus()
        )
        stage.reactions = {k: compile_branch(b, stage) for k, b in dialog.reactions().items()}
        self.tree = compile_branch(dialog.main(), stage)
        self.outcome: str | None = None
        self.reason = ""  # For the outcome.
        self._encoder = encoder
        self._over = False

    @property
    def variables(self) -> dict[str, str]:
        return self._stage.variables

    @property
    def holds_gaze(self) -> bool:
        """Whether a `look` step has taken the gaze off the partner."""
        return self._stage.focus.held and not self._over

    def update(self, situation: Situation) -> None:
        stage = self._stage
        if (
            situation.now >= stage.due
            or situation.meanings
            or situation.heard
            or (self._encoder.changed and any(handle.finished for handle in stage.under_way))
            or (self._encoder.changed and stage.shown and stage.shown.result is not None)
        ) and not self._over:
            self._tick(situation)

    def wake(self) -> None:
        """After ticks with no `update`, in which a line may have ended or a button been touched."""
        self._stage.due = -math.inf

    def jump(self, name: str) -> None:
        """Break off, and go on from the step of this name."""
        stage = self._stage
        if not (self._over or stage.ending):
            self.tree.stop(Status.INVALID)
            self._silence()
            stage.listen(())
            if stage.shown and isinstance(was := stage.shown.action, Show) and was.buttons:
                stage.blank()
            stage.reacting, stage.due, stage.guard = False, -math.inf, None
            stage.heed_from = dict.fromkeys(stage.heed_from, self._encoder.now)
            onward = [_compile_step(place, stage) for place in resumed_at(stage.dialog, name)]
            self.tree = Sequence(self.tree.name, memory=True, children=onward)

    def cut(self) -> None:
        """Break off the line under way, and go on. A question still waits for its answer."""
        tip = self.tree.tip()
        if self._silence() and isinstance(tip, StepBehaviour) and isinstance(tip.step, SayStep):
            tip.terminate(Status.SUCCESS)  # So that its other sentences are left out too.

    def _silence(self) -> bool:
        lines = [handle for handle in self._stage.under_way if isinstance(handle.action, Say)]
        for line in lines:
            line.cancel()
        return bool(lines)

    def stop(self) -> None:
        """Cut short what is under way, and return the eyes and posture to rest."""
        if not self._over:
            self._over = True
            self.tree.stop(Status.INVALID)
            self._stage.clear()
            self._stage.focus.release()

    def _tick(self, situation: Situation) -> None:
        stage = self._stage
        stage.situation, stage.due = situation, math.inf
        if failure := stage.failure():
            self.outcome, self.reason = ROBOT_FAILED, failure
            self.stop()
            return
        if not stage.ending:
            self.tree.tick_once()
            if self.tree.status == Status.SUCCESS:
                stage.end(COMPLETED)
            if stage.ending:
                self.tree.stop(Status.INVALID)
                stage.listen(())
        # The outcome waits for the last gesture, so that the robot is not stopped halfway.
        if stage.ending and not stage.under_way:
            self._over = True
            self.outcome, self.reason = stage.ending
            stage.blank()
            stage.focus.release()
        stage.due = min([stage.due, *stage.under_way.values()])

"""What `run` and `open_day` share: all that can be settled before a device is opened."""

import logging
import sys
from dataclasses import dataclass
from pathlib import Path

from nodalong.api.trial import settings_from
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.behaviors.dialog.survey import model_steps, needs_free_speech
from nodalong.behaviors.interpreter import InterpreterSettings
from nodalong.core.errors import InputError
from nodalong.files.yaml import validated
from nodalong.hardware.keyboard import APPROVAL_HELP, HELP, take_keys
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.recognisers import load_recogniser
from nodalong.rigs.building import build
from nodalong.rigs.detectors import require_detected, with_model
from nodalong.rigs.devices import require_suited
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import RigFile, rig_from
from nodalong.runtime.plan import Plan, ProtocolFile, uses_emotion
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.settings import Settings, amended
from nodalong.runtime.setup import Setup
from nodalong.sim.people.script import PersonScript, Reaction, ScreenRule
from nodalong.studies.simulated_talk import answers_to

log = logging.getLogger(__name__)

# The first face is greeted, even if they are still walking up.
_GREET_AT_ONCE = Settings(interpreter=InterpreterSettings(approach_wait=0.3))
_VISITOR = PersonScript(
    screen=(ScreenRule(press=("any",)),),
    population="still",
    start=3.0,
    reactions=(Reaction(question=True, do=("nod",)),),
)


def plan_for(
    dialog: Dialog | Path | str | None, protocol: object, settings: Path | str | None, seed: int
) -> Plan:
    """`protocol` is a name, or a mapping with its `kind`. The walk-up has a dialog of its own."""
    chosen = validated(protocol, ProtocolFile, "--protocol").root
    tuned = settings_from(settings)
    if dialog is None and isinstance(chosen, WalkUp):
        dialog = "walk-up"
    elif dialog is None:
        dialog, tuned = "greeting", amended(_GREET_AT_ONCE, tuned)
    loaded = dialog if isinstance(dialog, Dialog) else load_dialog(dialog)
    return Plan(loaded, chosen, tuned, seed)


def rig_for(
    dialog: Dialog,
    rig: RigFile | Path | str | None,
    robot: str | None,
    camera: int | Path | str | None,
) -> RigFile:
    """With no rig named, a dialog that needs a screen gets a page on loopback."""
    chosen = rig_from(rig, robot, camera)
    return chosen.showing(dialog) if rig is None else chosen


@dataclass
class RunConfiguration:
    """A plan and a rig that are known to suit each other."""

    plan: Plan
    rig: RigFile
    emotion: bool | None
    model: Path | str | None
    aloud: bool

    def __post_init__(self) -> None:
        self.rig, self.model = with_model(self.rig, self.model)
        if self.model and self.emotion is False:
            raise InputError("--model names a way to infer emotion, and --no-emotion forbids it")
        require_suited(self.plan.dialog, self.rig)
        require_detected(self.plan.settings, self.rig)

    def open(self, keep_media: bool = False, paced: bool = True) -> Setup:
        setup = build(
            self.rig,
            seed=self.plan.seed,
            appraiser=EmotionEstimator(load_recogniser(Path(self.model))) if self.model else None,
            keep_media=keep_media or None,
            people=self.rig.people or [self._usual_person()],
            emotion=uses_emotion(self.plan) if self.emotion is None else self.emotion,
            aloud=self.aloud,
            paced=paced,
            language=self.plan.dialog.language,
        )
        kinds, steps = [s.kind for s in self.rig.sensors.values()], model_steps(self.plan.dialog)
        if steps and not self.rig.language_model:
            log.warning("warning: the rig has no `language_model`, so the robot says its fallbacks")
        if approving := any(getattr(step, "approve", False) for step in steps):
            log.info(APPROVAL_HELP)
        if not kinds:
            log.info(HELP)
        if approving or not kinds:
            take_keys(sys.stdin, setup.rig.clock, setup.inbox, arrives=not kinds)
        return setup

    def _usual_person(self) -> PersonScript:
        """Whom simulated sensors see if the rig names nobody."""
        protocol = self.plan.protocol
        if isinstance(protocol, WalkUp):
            return participant(protocol, "neutral", self.plan.seed)
        if needs_free_speech(self.plan.dialog):
            answers = tuple(answers_to(self.plan.dialog, self.plan.seed, None))
            return _VISITOR.model_copy(update={"reactions": answers})
        return _VISITOR

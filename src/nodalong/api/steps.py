"""Dialogs in Python. Each function makes the step of its name, with its YAML keys as options."""

from typing import Any

from nodalong.behaviors.dialog import steps as _steps
from nodalong.behaviors.dialog.checker import require_runnable
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.pictures import with_pictures
from nodalong.behaviors.dialog.step_base import DialogStep
from nodalong.core.errors import InputError
from nodalong.core.profile import PEPPER
from nodalong.files.yaml import validated

say = _steps.SayStep.of
ask = _steps.AskStep.of
ask_open = _steps.AskOpenStep.of
reply = _steps.ReplyStep.of
chat = _steps.ChatStep.of
decide = _steps.DecideStep.of
gesture = _steps.GestureStep.of
look = _steps.LookStep.of
eyes = _steps.EyesStep.of
voice = _steps.VoiceStep.of
wait = _steps.WaitStep.of
set = _steps.SetStep.of
count = _steps.CountStep.of
choose = _steps.ChooseStep.of
vary = _steps.VaryStep.of
repeat = _steps.RepeatStep.of
show = _steps.ShowStep.of
each = _steps.EachStep.of
log = _steps.LogStep.of
do = _steps.DoStep.of
behaviour = _steps.BehaviourStep.of
end = _steps.EndStep.of


def dialog(*steps: DialogStep | str, **options: Any) -> Dialog:
    """A checked dialog of these steps. The options are a dialog file's other keys."""
    made = validated({"steps": steps, **options}, Dialog, "dialog()")
    made, faults = with_pictures(made)
    for _, fault in faults:
        raise InputError(f"dialog(): {fault}")
    require_runnable(made, PEPPER)
    return made

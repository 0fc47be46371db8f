"""The scripts of the steps that move the robot and set its eyes, screen and voice."""

from nodalong.behaviors.dialog import steps
from nodalong.behaviors.dialog.routine import StepBehaviour
from nodalong.behaviors.dialog.stage import WHITE, Waiting
from nodalong.behaviors.dialog.step_base import Color, Direction
from nodalong.core.actions import Eyes, LookAt
from nodalong.core.geometry import Point

COLORS: dict[Color, tuple[float, float, float]] = {
    "white": WHITE,
    "off": (0.0, 0.0, 0.0),
    "red": (1.0, 0.0, 0.0),
    "orange": (1.0, 0.5, 0.0),
    "yellow": (1.0, 1.0, 0.0),
    "green": (0.0, 1.0, 0.0),
    "cyan": (0.0, 1.0, 1.0),
    "blue": (0.0, 0.0, 1.0),
    "purple": (0.6, 0.0, 1.0),
    "pink": (1.0, 0.4, 0.7),
}
# Points in the room. The robot stands at the origin, facing x, and left and right are its own.
DIRECTIONS: dict[Direction, Point | None] = {
    "ahead": None,
    "left": (1.0, 1.0, 1.15),
    "right": (1.0, -1.0, 1.15),
    "up": (1.0, 0.0, 1.9),
    "down": (1.0, 0.0, 0.7),
}


def gesture(routine: StepBehaviour, step: steps.GestureStep) -> Waiting[None] | None:
    handle = routine.stage.start_gesture(step.gesture)
    return None if step.background else routine.stage.until(handle)


def look(routine: StepBehaviour, step: steps.LookStep) -> None:
    stage, partner = routine.stage, routine.stage.situation.partner
    focus = stage.focus
    focus.held = step.look != "partner"
    if step.look == "partner":
        focus.target = partner.position if partner else None
    else:
        focus.target = DIRECTIONS[step.look] if isinstance(step.look, str) else step.look
    stage.start(LookAt(focus.target))


def show(routine: StepBehaviour, step: steps.ShowStep) -> None:
    routine.stage.show(step.show)


def eyes(routine: StepBehaviour, step: steps.EyesStep) -> None:
    routine.stage.start(Eyes(COLORS[step.eyes] if isinstance(step.eyes, str) else step.eyes))


def voice(routine: StepBehaviour, step: steps.VoiceStep) -> None:
    routine.stage.voice = step.voice

"""Which variables a dialog reads and writes, and the values that they can take."""

from collections.abc import Iterable

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.text import names_in
from nodalong.core.emotions import EMOTIONS, UNSURE
from nodalong.files.strict import spelled


def possible_values(dialog: Dialog) -> dict[str, set[str] | None]:
    """The values of each variable, or None where it could be anything."""
    possible: dict[str, set[str] | None] = {
        "partner.emotion": {*EMOTIONS, UNSURE},
        "partner.engaged": {"yes", "no"},
        "partner.distance": None,
        **dict.fromkeys(dialog.variables),  # Whoever runs the dialog may give these any value.
    }
    for place in walk(*dialog.roots()):
        for typed, values in _written(place.step):
            name = spelled(typed, possible)
            known = possible.get(name, {""})
            possible[name] = None if known is None or values is None else known | values
    return possible


def inserted_in(lines: Iterable[str]) -> list[str]:
    return [name for line in lines for name in names_in(line)]


def read_by(step: s.DialogStep) -> list[str]:
    match step:
        case s.SayStep():
            return inserted_in(step.say)
        case s.AskStep():
            return inserted_in(step.ask + step.again)
        case s.SetStep(set=values) | s.DoStep(args=values):
            return inserted_in(values.values())
        case s.ChooseStep():
            return [step.choose]
        case s.RepeatStep():
            return list(step.until)
    return []


def _written(step: s.DialogStep) -> list[tuple[str, set[str] | None]]:
    match step:
        case s.AskStep(store=str(name)):
            return [(name, {branch.name for branch in step.branches()} - {"silence"})]
        case s.SetStep(set=values) | s.DoStep(args=values):
            return [(name, None if names_in(v) else {v}) for name, v in values.items()]
        case s.CountStep(count=name) | s.BehaviourStep(store=str(name)):
            return [(name, None)]
    return []

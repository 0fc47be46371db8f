"""Which variables a dialog reads and writes, and the values that they can take."""

import itertools
import math
from collections.abc import Iterable, Iterator, Mapping

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.text import filled, names_in
from nodalong.core.emotions import EMOTIONS, UNSURE
from nodalong.files.strict import spelled


def possible_values(dialog: Dialog, columns: bool = True) -> dict[str, set[str] | None]:
    """The values of each variable, or None where it could be anything."""
    possible: dict[str, set[str] | None] = {
        "partner.emotion": {*EMOTIONS, UNSURE},
        "partner.engaged": {"yes", "no"},
        **dict.fromkeys(("partner.distance", "partner.id", "party.size")),
        **dict.fromkeys(("answer.by", "answer.how", "answer.time")),
        **dict.fromkeys(dialog.variables),  # Whoever runs the dialog may give these any value.
    }
    for place in walk(*dialog.roots()):
        for typed, values in _written(place.step) * (columns or place.step.kind != "each"):
            name = spelled(typed, possible)
            known = possible.get(name, {""})
            possible[name] = None if known is None or values is None else known | values
    return possible


def forms_of(
    line: str, values: Mapping[str, set[str] | None], most: int, empty: bool = False
) -> Iterator[str]:
    """The line with each value of its variables. Those that could be anything stay in braces."""
    options = {}
    for name in names_in(line):
        known = values.get(spelled(name, values))
        options[name] = sorted(filter(None, known or ())) or [
            "" if empty and known else f"{{{name}}}"
        ]
    if math.prod(map(len, options.values())) > most:
        yield line
        return
    for chosen in itertools.product(*options.values()):
        yield filled(line, dict(zip(options, chosen, strict=True)).__getitem__)


def inserted_in(lines: Iterable[str]) -> list[str]:
    return [name for line in lines for name in names_in(line)]


def read_by(step: s.DialogStep) -> list[str]:
    """What a step has in braces: variables, and expressions of them."""
    content = s.content_of(step)
    shown = [content.text, content.picture] if content else []
    return _read_by(step) + inserted_in([*shown, *(step.when if isinstance(step, s.Cases) else ())])


def _read_by(step: s.DialogStep) -> list[str]:
    match step:
        case s.SayStep():
            return inserted_in(step.say)
        case s.AskStep():
            return inserted_in([*step.ask, *step.again, *step.words])
        case s.SetStep(set=values) | s.DoStep(args=values) | s.LogStep(log=values):
            return inserted_in(values.values())
        case s.ChooseStep():
            return names_in(step.choose) or [step.choose]
        case s.RepeatStep():
            return [*step.until, *inserted_in(step.until.values())]
    return []


def _written(step: s.DialogStep) -> list[tuple[str, set[str] | None]]:
    match step:
        case s.AskStep(store=str(name)):
            answers = {branch.name for branch in step.branches()} - {"silence"}
            return [(name, None if inserted_in(answers) else answers)]
        case s.EachStep(rows=rows):
            return [(name, {row[name] for row in rows}) for name in rows[0]]
        case s.SetStep(set=values) | s.DoStep(args=values):
            return [(name, None if names_in(v) else {v}) for name, v in values.items()]
        case s.CountStep(count=name) | s.BehaviourStep(store=str(name)):
            return [(name, None)]
    return []

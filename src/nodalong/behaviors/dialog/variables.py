"""Which variables a dialog reads and writes, and the values that they can take."""

import itertools
import math
import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.dialog import Dialog, walk
from nodalong.behaviors.dialog.step_base import DialogStep
from nodalong.behaviors.dialog.text import filled, names_in
from nodalong.core.actions import MODEL_FAILURES
from nodalong.core.emotions import EMOTIONS, UNSURE
from nodalong.files.strict import folded, spelled

# How a step with a language model can end.
MODEL_RESULTS: tuple[str, ...] = (
    "generated",
    *MODEL_FAILURES,
    "timeout",
    "no_model",
    "rejected",
    "unapproved",
    "silence",
    "too_long",
)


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


def addresses_party(dialog: Dialog) -> bool:
    return any(
        getattr(step, "to", "partner") != "partner"
        or getattr(step, "each", None) == "party"
        or any("party.size" in name for name in read_by(step))
        for _, _, step in walk(*dialog.roots())
    )


def inserted_in(lines: Iterable[str]) -> list[str]:
    return [name for line in lines for name in names_in(line)]


def spoken_variables(dialog: Dialog) -> set[str]:
    """Those that can hold the person's own words, or a language model's. The names are folded."""
    steps = [place.step for place in walk(*dialog.roots())]
    names = [step.store for step in steps if isinstance(step, s.Generated | s.BehaviourStep)]
    for step in steps:
        if isinstance(step, s.AskOpenStep):
            names += [step.transcript, None if step.words or step.pick == "number" else step.store]
    spoken = {folded(name) for name in names if name}
    copies = [getattr(x, "set" if x.kind == "set" else "args", {}) for x in steps]
    lines = [(folded(name), str(line)) for each in copies for name, line in each.items()]
    while more := {name for name, line in lines if quotes(line, spoken)} - spoken:
        spoken |= more
    return spoken


def quotes(line: str, spoken: Collection[str]) -> bool:
    """Whether a line inserts one of these variables, alone or within an expression."""
    names = (part for name in names_in(line) for part in (name, *re.findall(r"\w+", name)))
    return any(folded(name) in spoken for name in names)


def read_by(step: DialogStep) -> list[str]:
    """What a step has in braces: variables, and expressions of them."""
    content = s.content_of(step)
    shown = [content.text, content.picture] if content else []
    return _read_by(step) + inserted_in([*shown, *(step.when if isinstance(step, s.Cases) else ())])


def _read_by(step: DialogStep) -> list[str]:
    match step:
        case s.SayStep():
            return inserted_in(step.say)
        case s.AskStep():
            return inserted_in([*step.ask, *step.again, *step.words])
        case s.AskOpenStep():
            return inserted_in([*step.ask_open, *step.again, *step.words])
        case s.ModelStep():
            return inserted_in([getattr(step, step.kind), *getattr(step, "fallback", ())])
        case s.SetStep(set=values) | s.DoStep(args=values) | s.LogStep(log=values):
            return inserted_in(values.values())
        case s.ChooseStep():
            return names_in(step.choose) or [step.choose]
        case s.RepeatStep():
            return [*step.until, *inserted_in(step.until.values())]
    return []


def _written(step: DialogStep) -> list[tuple[str, set[str] | None]]:
    match step:
        case s.AskStep(store=str(name)):
            answers = {branch.name for branch in step.branches()} - {"silence"}
            return [(name, None if inserted_in(answers) else answers)]
        case s.AskOpenStep():
            return [(name, None) for name in (step.store, step.transcript) if name]
        case s.ModelStep():
            choices = set(step.when) if isinstance(step, s.DecideStep) else None
            kept = (step.store, choices), (step.result, {*MODEL_RESULTS})
            return [(name, values) for name, values in kept if name]
        case s.EachStep(rows=rows):
            return [(name, {row[name] for row in rows}) for name in rows[0]]
        case s.SetStep(set=values) | s.DoStep(args=values):
            return [(name, None if names_in(v) else {v}) for name, v in values.items()]
        case s.CountStep(count=name) | s.BehaviourStep(store=str(name)):
            return [(name, None)]
    return []

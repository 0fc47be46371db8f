"""What a dialog holds: its branches, its lines and its outline."""

import itertools
from collections.abc import Iterator, Mapping, Sequence

from nodalong.behaviors.diagram import Node
from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.dialog import Dialog, Placed, placed, walk
from nodalong.behaviors.dialog.step_base import Branch, DialogStep
from nodalong.behaviors.dialog.text import names_in
from nodalong.behaviors.dialog.variables import forms_of, possible_values

_MAX_FORMS = 50  # A line with more forms than this is listed with its variables in braces.


def branch_paths(dialog: Dialog) -> list[str]:
    """The path of every branch and reaction written, as a `Step` has it when it is taken."""
    branches = [branch.name for place in walk(*dialog.roots()) for branch in place.branches()]
    return branches + [dialog.reactions()[kind].name for kind in dialog.feedback.on]


def lines_of(dialog: Dialog) -> list[str]:
    """Every line that the robot can say. A variable that could be anything stays in braces."""
    values = possible_values(dialog)
    lines = (line for place in walk(*dialog.roots()) for line in _lines(place.step, dialog))
    tables = [p.step.rows for p in walk(*dialog.roots()) if isinstance(p.step, s.EachStep)]
    scripted = has_python(dialog)  # It may write anything into any variable.
    forms = ([*_forms(line, values, tables), *[line] * scripted] for line in lines)
    return list(dict.fromkeys(itertools.chain.from_iterable(forms)))


def has_python(dialog: Dialog) -> bool:
    return any(isinstance(place.step, s.BehaviourStep) for place in walk(*dialog.roots()))


def needs_free_speech(dialog: Dialog) -> bool:
    return any(isinstance(place.step, s.Listening) for place in walk(*dialog.roots()))


def model_steps(dialog: Dialog) -> list[s.ModelStep]:
    return [p.step for p in walk(*dialog.roots()) if isinstance(p.step, s.ModelStep)]


def _lines(step: DialogStep, dialog: Dialog) -> tuple[str, ...]:
    match step:
        case s.SayStep():
            return step.say
        case s.AskStep():
            phrases = dialog.all_phrases()
            again = step.again or phrases.retry + phrases.repair
            checks = phrases.check + phrases.who + phrases.unheard + phrases.briefly
            return step.ask + checks + (again if step.retries else ())
        case s.AskOpenStep():
            phrases = dialog.all_phrases()
            again = step.again or phrases.retry + phrases.repair
            return step.ask_open + (again if step.retries else ())
        case s.Generated():
            told = f"at most {step.max_words} words, when told: “{getattr(step, step.kind)}”"
            checked = "The operator approves" if step.approve else "Nobody checks"
            return (f"(A language model writes {told} {checked} each line.)", *step.fallback)
        case s.BehaviourStep():
            return (f"(Whatever the Python behaviour {step.behaviour} says.)",)
    return ()


def _forms(
    line: str, values: Mapping[str, set[str] | None], tables: Sequence[Sequence[dict[str, str]]]
) -> Iterator[str]:
    """A line that uses a table's columns is listed once for each row."""
    rows = [row for table in tables if table[0].keys() & names_in(line) for row in table]
    for row in rows or [{}]:
        yield from forms_of(line, {**values, **{k: {v} for k, v in row.items()}}, _MAX_FORMS, True)


def outline(dialog: Dialog) -> tuple[Node, ...]:
    """The main steps, each part and each reaction, as nested paths and labels."""
    return tuple(_branch(root.name, root) for root in dialog.roots())


def _branch(label: str, branch: Branch) -> Node:
    return Node(branch.name, "branch", label, tuple(map(_step, placed(branch))))


def _step(place: Placed) -> Node:
    branches = tuple(_branch(b.name.removeprefix(f"{place.path}/"), b) for b in place.branches())
    return Node(place.path, place.step.kind, f"{place.step.kind} {_detail(place.step)}", branches)


def _detail(step: DialogStep) -> str:
    match step:
        case s.SayStep(say=wordings) | s.AskStep(ask=wordings) | s.AskOpenStep(ask_open=wordings):
            return " | ".join(f"“{line}”" for line in wordings)
        case s.SetStep():
            return ", ".join(f"{name} = “{value}”" for name, value in step.set.items())
        case s.RepeatStep():
            until = " and ".join(f"{name} is {case}" for name, case in step.until.items())
            times = f"{step.times} times" if step.times else ""
            return ", or ".join(filter(None, [times, until and f"until {until}"]))
        case s.EachStep():
            some = f", {step.sample} of them" if step.sample else ", shuffled" * step.shuffle
            return "of the party" if step.each == "party" else f"of {len(step.rows)} rows{some}"
        case s.LogStep():
            return ", ".join(step.log)
        case s.ShowStep():
            return f"{step.show.picture} {step.show.text}".strip() or "nothing"
        case s.VaryStep():
            return f"among {len(step.vary)}"
        case s.VoiceStep():
            return f"speed {step.voice.speed:g}, pitch {step.voice.pitch:g}"
        case s.WaitStep():
            return f"{step.wait:g} s"
    return str(getattr(step, step.kind))

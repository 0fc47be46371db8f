"""What a dialog holds: its branches, its lines and its outline."""

import itertools
import math
from collections.abc import Iterator, Mapping

from nodalong.behaviors.diagram import Node
from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.dialog import Dialog, Placed, placed, walk
from nodalong.behaviors.dialog.text import filled, names_in
from nodalong.behaviors.dialog.variables import possible_values
from nodalong.files.strict import spelled

_MAX_FORMS = 50  # A line with more forms than this is listed with its variables in braces.


def branch_paths(dialog: Dialog) -> list[str]:
    """The path of every branch and reaction written, as a `Step` has it when it is taken."""
    branches = [branch.name for place in walk(*dialog.roots()) for branch in place.branches()]
    return branches + [dialog.reactions()[kind].name for kind in dialog.feedback.on]


def lines_of(dialog: Dialog) -> list[str]:
    """Every line that the robot can say. A variable that could be anything stays in braces."""
    values = possible_values(dialog)
    lines = (line for place in walk(*dialog.roots()) for line in _lines(place.step, dialog))
    scripted = has_python(dialog)  # It may write anything into any variable.
    forms = ([*_forms(line, values), *[line] * scripted] for line in lines)
    return list(dict.fromkeys(itertools.chain.from_iterable(forms)))


def has_python(dialog: Dialog) -> bool:
    return any(isinstance(place.step, s.BehaviourStep) for place in walk(*dialog.roots()))


def _lines(step: s.DialogStep, dialog: Dialog) -> tuple[str, ...]:
    match step:
        case s.SayStep():
            return step.say
        case s.AskStep():
            phrases = dialog.all_phrases()
            again = step.again or phrases.retry + phrases.repair
            return step.ask + phrases.check + (again if step.retries else ())
        case s.BehaviourStep():
            return (f"(Whatever the Python behaviour {step.behaviour} says.)",)
    return ()


def _forms(line: str, values: Mapping[str, set[str] | None]) -> Iterator[str]:
    options = {
        name: sorted(filter(None, values.get(spelled(name, values)) or ())) or [f"{{{name}}}"]
        for name in names_in(line)
    }
    if math.prod(map(len, options.values())) > _MAX_FORMS:
        yield line
        return
    for chosen in itertools.product(*options.values()):
        yield filled(line, dict(zip(options, chosen, strict=True)).__getitem__)


def outline(dialog: Dialog) -> tuple[Node, ...]:
    """The main steps, each part and each reaction, as nested paths and labels."""
    return tuple(_branch(root.name, root) for root in dialog.roots())


def _branch(label: str, branch: s.Branch) -> Node:
    return Node(branch.name, "branch", label, tuple(map(_step, placed(branch))))


def _step(place: Placed) -> Node:
    branches = tuple(_branch(b.name.removeprefix(f"{place.path}/"), b) for b in place.branches())
    return Node(place.path, place.step.kind, f"{place.step.kind} {_detail(place.step)}", branches)


def _detail(step: s.DialogStep) -> str:
    match step:
        case s.SayStep(say=wordings) | s.AskStep(ask=wordings):
            return " | ".join(f"“{line}”" for line in wordings)
        case s.SetStep():
            return ", ".join(f"{name} = “{value}”" for name, value in step.set.items())
        case s.RepeatStep():
            until = " and ".join(f"{name} is {case}" for name, case in step.until.items())
            times = f"{step.times} times" if step.times else ""
            return ", or ".join(filter(None, [times, until and f"until {until}"]))
        case s.VaryStep():
            return f"among {len(step.vary)}"
        case s.VoiceStep():
            return f"speed {step.voice.speed:g}, pitch {step.voice.pitch:g}"
        case s.WaitStep():
            return f"{step.wait:g} s"
    return str(getattr(step, step.kind))

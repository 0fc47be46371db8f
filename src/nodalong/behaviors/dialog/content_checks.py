"""What can be wrong with a dialog's expressions, tables, marks, buttons and panel."""

from collections.abc import Iterable, Iterator, Mapping

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.buttons import labelled
from nodalong.behaviors.dialog.cases import mistaken_comparison
from nodalong.behaviors.dialog.dialog import Dialog, Placed, placed, resumed_at, walk
from nodalong.behaviors.dialog.expressions import fault_in, operands_of, parsed
from nodalong.behaviors.dialog.markup import markup_fault
from nodalong.behaviors.dialog.step_base import Branch, Location
from nodalong.behaviors.dialog.variables import possible_values, read_by
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.strict import folded, spelled

Faults = Iterator[tuple[Location, str]]


def unreadable(at: Location, names: Iterable[str], known: Mapping[str, object]) -> Faults:
    """Each name in braces must be a variable, or a sound expression of variables."""
    for name in names:
        if spelled(name, known) in known:
            continue
        if (tree := parsed(name)) is None:
            yield at, str(unknown_name("variable", name, known))
        elif fault := fault_in(tree):
            yield at, f"{{{name}}} cannot be worked out: {fault}"
        else:
            yield from unreadable(at, operands_of(tree), known)


def content_faults(dialog: Dialog, places: list[Placed], known: Mapping[str, object]) -> Faults:
    for place in places:
        yield from _marks(place)
        yield from _cases(place, known)
        yield from _buttons(place, dialog)
    if any(isinstance(place.step, s.EachStep) for place in places):
        outside = possible_values(dialog, columns=False)
        for root in (dialog.main(), *dialog.buttons().values()):
            yield from _columns(root, dialog, outside, known)
    yield from _panel(dialog)


def _marks(place: Placed) -> Faults:
    for key in ("say", "ask", "ask_open", "again", "fallback"):
        for fault in filter(None, map(markup_fault, getattr(place.step, key, ()))):
            yield (*place.location, key), fault


def _cases(place: Placed, known: Mapping[str, object]) -> Faults:
    step = place.step
    for case in step.when if isinstance(step, s.Cases) else getattr(step, "until", {}).values():
        if mistaken_comparison(case, lambda name: spelled(name, known) in known):
            how = "Write one comparison, such as 'over 3' or 'at most {limit}'"
            yield place.location, f"{case!r} would be taken as words. {how}"


def _buttons(place: Placed, dialog: Dialog) -> Faults:
    if isinstance(step := place.step, s.AskStep):
        phrases = dialog.all_phrases()
        at, seen = (*place.location, "buttons"), set[str]()
        for label, answer in labelled(step, phrases.yes, phrases.no):
            if answer is None:
                yield at, f"the button {label!r} leads to no answer"
            elif label.casefold() in seen:
                yield at, f"the button {label!r} is listed twice"
            seen.add(label.casefold())


def _columns(
    branch: Branch, dialog: Dialog, known: Mapping[str, object], everywhere: Mapping[str, object]
) -> Faults:
    """A column can be read only inside a loop over a table that has it."""
    for place in placed(branch):
        step = place.step
        lacking = (n for n in read_by(step) if not any(unreadable((), [n], everywhere)))
        yield from unreadable(place.location, lacking, known)
        inner = {**known, **step.rows[0]} if isinstance(step, s.EachStep) else known
        for each in place.branches():
            yield from _columns(each, dialog, inner, everywhere)
        if isinstance(step, s.DoStep):
            name = spelled(step.do, dialog.parts)
            if name in dialog.parts:
                yield from _columns(dialog.part(name), dialog, known, everywhere)


def _panel(dialog: Dialog) -> Faults:
    keys: dict[str, str] = {}
    for label, button in dialog.panel.items():
        at = ("panel", label)
        if button.key and keys.setdefault(folded(button.key), label) != label:
            yield at, f"the key {button.key!r} is taken by {keys[folded(button.key)]!r}"
        if button.jump:
            try:
                resumed_at(dialog, button.jump)
            except InputError as error:
                yield at, str(error)
    steps = [place.step for place in walk(*dialog.buttons().values())]
    if any(isinstance(step, s.AskStep | s.Listening) for step in steps):
        yield ("panel",), "a button cannot ask. Use `say`, or `jump` to a question in the steps"
    if dialog.panel and not dialog.steps and not any(isinstance(x, s.EndStep) for x in steps):
        yield ("panel",), "with no steps, a button must end the trial. Add 'Finish: {end: }'"

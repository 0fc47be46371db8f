"""Finding what is wrong with a dialog before anyone meets it."""

import inspect
import re
import weakref
from collections.abc import Collection, Iterable, Iterator
from graphlib import CycleError, TopologicalSorter
from typing import Literal, NamedTuple

from nodalong.behaviors.dialog import steps as s
from nodalong.behaviors.dialog.cases import alternatives, is_comparison, matches
from nodalong.behaviors.dialog.content_checks import content_faults, unreadable
from nodalong.behaviors.dialog.custom import code_of
from nodalong.behaviors.dialog.dialog import FEEDBACK, MAIN, Dialog, Placed, placed, walk
from nodalong.behaviors.dialog.languages import LANGUAGES
from nodalong.behaviors.dialog.step_base import Branch, DialogStep, Location, Speech
from nodalong.behaviors.dialog.variables import inserted_in, possible_values, read_by
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.files.strict import folded, spelled

MAX_STEPS = 10_000  # With every part written out wherever it is used.
MAX_NESTING = 40
FREE_SPEECH = "free speech"  # No action, but a rig offers it or lacks it as it does those.
_LACKING = {
    FREE_SPEECH: "free speech, which the rig cannot hear. Give it a microphone and "
    "`recogniser: base`",
    "Show": "a screen, which the rig lacks. Give it `screen: browser` or `screen: pepper`",
    "Generate": "a language model, which the rig lacks. Give it `language_model: URL`",
}
_OPEN_QUESTION = re.compile(r"(^|[.!?,] )(what|who|where|when|why|how|which)\b[^.!?]*\?$", re.I)
_ACTIONS_OF = {
    "say": ("Say",),
    "ask": ("Say", "Listen"),
    "ask_open": ("Say", FREE_SPEECH),
    "reply": ("Say",),
    "chat": ("Say", FREE_SPEECH),
    "gesture": ("Gesture",),
    "look": ("LookAt",),
    "eyes": ("Eyes",),
}


class Finding(NamedTuple):
    """An error stops the dialog from running. A warning is likely to be a mistake."""

    severity: Literal["error", "warning"]
    location: Location
    message: str


def findings_in(dialog: Dialog, profile: RobotProfile = PEPPER) -> list[Finding]:
    checker = _Checker(dialog, profile)
    errors = [Finding("error", *found) for found in dict.fromkeys(checker.errors())]
    return errors or [Finding("warning", *found) for found in checker.warnings()]


def not_offered_in(dialog: Dialog, offered: Collection[str]) -> list[Finding]:
    """The steps that need an action which no part of the rig offers."""
    return [
        Finding("error", place.location, f"{place.step.kind} needs {_lacking(action)}")
        for place in walk(*dialog.roots())
        for action in _needs(place.step)
        if action not in offered
    ]


def _lacking(action: str) -> str:
    return _LACKING.get(action, f"{action}, which the rig lacks")


def _needs(step: DialogStep) -> tuple[str, ...]:
    moves = isinstance(step, Speech) and step.gesture is not None
    shows = bool(s.content_of(step) or getattr(step, "buttons", False))
    generates = isinstance(step, s.ModelStep) and not step.optional
    extras = ("Gesture",) * moves + ("Show",) * shows + ("Generate",) * generates
    return _ACTIONS_OF.get(step.kind, ()) + extras


def uses_screen(dialog: Dialog) -> bool:
    return any("Show" in _needs(place.step) for place in walk(*dialog.roots()))


_runnable: weakref.WeakValueDictionary[tuple[int, str], Dialog] = weakref.WeakValueDictionary()


def require_runnable(dialog: Dialog, profile: RobotProfile) -> None:
    """Raise the first error. A dialog is checked once, however many people meet it."""
    if (id(dialog), profile.name) not in _runnable:
        for _, message in _Checker(dialog, profile).errors():
            raise InputError(f"dialog {dialog.name!r}: {message}")
        _runnable[id(dialog), profile.name] = dialog


def parts_used(dialog: Dialog, *roots: Branch) -> list[str]:
    """The parts that these branches lead to, directly or through other parts."""
    used = _parts_named(dialog, *roots)
    for name in used:
        used += [p for p in _parts_named(dialog, dialog.part(name)) if p not in used]
    return used


def _parts_named(dialog: Dialog, *roots: Branch) -> list[str]:
    names = [spelled(p.step.do, dialog.parts) for p in walk(*roots) if isinstance(p.step, s.DoStep)]
    return [name for name in dict.fromkeys(names) if name in dialog.parts]


_Found = Iterator[tuple[Location, str]]


class _Checker:
    def __init__(self, dialog: Dialog, profile: RobotProfile) -> None:
        self.dialog, self.profile = dialog, profile
        self.places = list(walk(*dialog.roots()))
        self.values = possible_values(dialog)

    def errors(self) -> _Found:
        yield from self._heading()
        for name in self.dialog.gestures:
            yield from self._gesture(("gestures", name), name)
        paths: set[str] = set()
        for place in self.places:
            yield from self._names(place)
            for path in (place.path, *(branch.name for branch in place.branches())):
                if path in paths:
                    yield place.location, f"two steps or branches are both called {path!r}"
                paths.add(path)
        if faults := list(self._size()):
            yield from faults
        else:
            yield from content_faults(self.dialog, self.places, self.values)

    def warnings(self) -> _Found:
        dialog = self.dialog
        others = *dialog.reactions().values(), *dialog.buttons().values()
        used = parts_used(dialog, dialog.main(), *others)
        jumps = {folded(button.jump) for button in dialog.panel.values() if button.jump}
        for name in dialog.parts:
            if name not in used:
                yield ("parts", name), f"the part {name!r} is never reached"
        for branch in [*dialog.roots(), *(b for place in self.places for b in place.branches())]:
            for index, step in enumerate(branch.steps[:-1]):
                if self._ends(step) and folded(branch.steps[index + 1].name or "") not in jumps:
                    yield (*branch.location, index + 1), "this step is never reached"
                    break
        for place in self.places:
            yield from self._waits_for_ever(place)
            yield from self._dead_cases(place)
            yield from _not_yes_or_no(place)
            for line in getattr(place.step, "say", ()):
                if line in dialog.parts:
                    yield place.location, f"{line!r} is said aloud. To run it, write 'do: {line}'"

    def _heading(self) -> _Found:
        dialog, phrases = self.dialog, self.dialog.all_phrases()
        if not (dialog.steps or dialog.panel):
            yield ("steps",), "the dialog has no steps"
        if dialog.include:
            yield ("include",), "only a dialog loaded from a file can include others"
        if not (phrases.retry and phrases.repair):
            error = unknown_name("language", dialog.language, LANGUAGES)
            yield ("language",), f"{error}. For another, give `retry` and `repair` under `phrases`"
        yield from self._variables(("phrases",), inserted_in(phrases.retry + phrases.check))
        for name in {MAIN, FEEDBACK} & dialog.parts.keys():
            yield ("parts", name), f"a part cannot be called {name!r}"

    def _names(self, place: Placed) -> _Found:
        step, at = place.step, place.location
        yield from self._variables(at, read_by(step))
        if isinstance(step, Speech | s.GestureStep) and step.gesture is not None:
            yield from self._gesture((*at, "gesture"), step.gesture)
        if (
            isinstance(step, s.DoStep)
            and spelled(step.do, self.dialog.parts) not in self.dialog.parts
        ):
            yield at, str(unknown_name("part", step.do, self.dialog.parts))
        if isinstance(step, s.BehaviourStep):
            try:
                inspect.signature(code_of(step)).bind("stage", **step.args)
            except InputError as error:
                yield at, str(error)
            except TypeError as error:
                yield at, f"the args do not fit {step.behaviour}(stage, ...): {error}"

    def _variables(self, at: Location, names: Iterable[str]) -> _Found:
        return unreadable(at, names, self.values)

    def _gesture(self, at: Location, name: str) -> _Found:
        try:
            gesture(name, self.dialog.gestures, self.profile)
        except InputError as error:
            yield at, str(error)

    def _size(self) -> _Found:
        dialog = self.dialog
        uses = {name: _parts_named(dialog, dialog.part(name)) for name in dialog.parts}
        sizes: dict[str, tuple[int, int]] = {}
        try:
            for name in TopologicalSorter(uses).static_order():
                sizes[name] = _extent([dialog.part(name)], sizes)
        except CycleError as error:
            cycle = error.args[1][::-1]
            yield ("parts", cycle[0]), f"a part runs itself ({' > '.join(cycle)}). Use repeat"
            return
        whole = _extent(
            [dialog.main(), *dialog.reactions().values(), *dialog.buttons().values()], sizes
        )
        if any(
            count > MAX_STEPS or depth > MAX_NESTING for count, depth in (whole, *sizes.values())
        ):
            limits = f"{MAX_STEPS} steps or {MAX_NESTING} levels"
            yield ("steps",), f"with its parts written out, the dialog has more than {limits}"

    def _ends(self, step: DialogStep) -> bool:
        """Whether the dialog can never go past this step."""
        if isinstance(step, s.DoStep):
            return any(map(self._ends, self.dialog.parts[spelled(step.do, self.dialog.parts)]))
        if isinstance(step, s.RepeatStep) and step.times is None and not step.until:
            return True
        if isinstance(step, s.Cases) and step.otherwise is None:
            return False
        branches = [any(map(self._ends, branch.steps)) for branch in step.branches()]
        return isinstance(step, s.EndStep) or (bool(branches) and all(branches))

    def _waits_for_ever(self, place: Placed) -> _Found:
        step, at = place.step, place.location
        if isinstance(step, s.AskStep) and step.timeout == "never":
            yield (*at, "timeout"), "this question can wait for ever. Give it a timeout"
        unbounded = step.repeat if isinstance(step, s.RepeatStep) and not step.times else ()
        if unbounded and not any(map(self._ends_in_silence, unbounded)):
            yield at, "this can repeat for ever. Give it a number of `times`"

    def _ends_in_silence(self, step: DialogStep) -> bool:
        silence = step.silence if isinstance(step, s.AskStep | s.AskOpenStep) else ()
        return self._ends(step) or any(map(self._ends_in_silence, silence))

    def _dead_cases(self, place: Placed) -> _Found:
        step, at = place.step, place.location
        if isinstance(step, s.RepeatStep):
            for name, case in step.until.items():
                yield from self._impossible((*at, "until"), name, case)
        if isinstance(step, s.ChooseStep):
            for index, case in enumerate(cases := list(step.when)):
                yield from self._impossible((*at, "when", case), step.choose, case)
                if all(any(matches(c, v) for c in cases[:index]) for v in alternatives(case)):
                    yield (*at, "when", case), "this case is never reached: an earlier one fits"

    def _impossible(self, at: Location, name: str, case: str) -> _Found:
        values = self.values.get(spelled(name, self.values))
        if values is not None and "{" not in case and not is_comparison(case):
            for value in alternatives(case):
                if folded(value) not in map(folded, values):
                    choices = ", ".join(sorted(filter(None, values)))
                    yield at, f"{name} is never {value!r}. It can be: {choices}"


def _not_yes_or_no(place: Placed) -> _Found:
    step = place.step
    closed = isinstance(step, s.AskStep) and not step.words
    if closed and any(map(_OPEN_QUESTION.search, getattr(step, "ask", ()))):
        yield place.location, "`ask` takes only yes or no here. For any answer, write `ask_open`"


def _extent(branches: list[Branch], parts: dict[str, tuple[int, int]]) -> tuple[int, int]:
    """How many steps there are, and how deep they nest."""
    count = depth = 0
    for place in (place for branch in branches for place in placed(branch)):
        if isinstance(place.step, s.DoStep):
            inner = parts.get(spelled(place.step.do, parts), (0, 0))
        else:
            inner = _extent(place.branches(), parts)
        count, depth = count + 1 + inner[0], max(depth, 1 + inner[1])
    return count, depth

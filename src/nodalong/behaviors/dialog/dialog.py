"""A whole dialog, as data that can be stored in a recording."""

from collections.abc import Iterator
from pathlib import Path
from typing import Annotated, Any, NamedTuple

from pydantic import BeforeValidator, Field, PrivateAttr
from pydantic.json_schema import SkipJsonSchema

from nodalong.behaviors.dialog.languages import Phrases, phrases_in
from nodalong.behaviors.dialog.step_base import Branch, DialogStep, Location, Name, Wordings
from nodalong.behaviors.dialog.steps import SayStep, Steps
from nodalong.behaviors.gestures.library import GestureScript
from nodalong.core.cues import MeaningKind
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.strict import Strict, folded

MAIN, FEEDBACK, PANEL = "main", "feedback", "panel"


def _language_tag(typed: Any) -> Any:
    if not isinstance(typed, str):
        return typed
    language, dash, region = typed.strip().replace("_", "-").partition("-")
    return language.lower() + dash + region.upper()


class Feedback(Strict):
    """What the robot does about cues that come while it speaks."""

    interrupt: tuple[MeaningKind, ...] = Field(
        default=("disagree", "confused"), description="Meanings that cut a sentence short."
    )
    on: dict[MeaningKind, Steps] = Field(
        default={}, description="Reactions. Those that do not interrupt follow the sentence."
    )
    limit: int = Field(default=2, ge=0, le=20, description="The most reactions of a kind a step.")


class PanelButton(Strict):
    """One of the wizard's buttons."""

    key: Annotated[str, Field(pattern=r"^(\S|F[1-9]|F1[0-2])?$")] = ""
    steps: Steps = ()
    jump: Name | None = Field(default=None, description="The `name` of a step to go on from.")


def _as_button(typed: Any) -> Any:
    """A button of one step may be written as that step, with its `key`."""
    if not isinstance(typed, dict):
        return typed if isinstance(typed, PanelButton) else {"steps": typed}
    own = {key: value for key, value in typed.items() if folded(str(key)) in ("key", "jump")}
    step = {key: value for key, value in typed.items() if key not in own}
    return typed if {folded(str(key)) for key in step} <= {"steps"} else own | {"steps": step}


Button = Annotated[PanelButton, BeforeValidator(_as_button, json_schema_input_type=Any)]


class Dialog(Strict):
    """What a robot says and does with one person."""

    name: str = "dialog"
    description: str = ""
    language: Annotated[str, BeforeValidator(_language_tag)] = Field(
        default="en", description="Sets the voice and the built-in phrases: en, fr, en-GB…"
    )
    include: Wordings = Field(default=(), description="Files of parts, gestures and variables.")
    variables: dict[Name, str] = Field(default={}, description="Starting values.")
    phrases: Phrases = Phrases.model_construct()
    feedback: Feedback = Feedback.model_construct()  # Feedback() would build every step twice.
    gestures: dict[Name, GestureScript] = {}
    parts: dict[Name, Steps] = Field(default={}, description="Named lists of steps, for `do`.")
    steps: Steps = ()
    panel: dict[Annotated[str, Field(min_length=1, max_length=80)], Button] = Field(
        default={}, max_length=200, description="The wizard's buttons, by label."
    )
    pictures: SkipJsonSchema[dict[str, str]] = {}  # Each one's hash, filled in on loading.
    _picture_files: dict[str, Path] = PrivateAttr(default_factory=dict)  # Never stored.

    def all_phrases(self) -> Phrases:
        return phrases_in(self.language, self.phrases)

    def reactions(self) -> dict[MeaningKind, Branch]:
        """The steps for each meaning that is acted on. An interruption with none gets a repair."""
        repair = (SayStep.model_construct(say=self.all_phrases().repair),)
        steps = dict.fromkeys(self.feedback.interrupt, repair) | self.feedback.on
        return {k: Branch(f"{FEEDBACK}/{k}", (FEEDBACK, "on", k), v) for k, v in steps.items()}

    def part(self, name: str) -> Branch:
        return Branch(name, ("parts", name), self.parts[name])

    def main(self) -> Branch:
        return Branch(MAIN, ("steps",), self.steps)

    def roots(self) -> list[Branch]:
        parts = map(self.part, self.parts)
        return [self.main(), *parts, *self.reactions().values(), *self.buttons().values()]

    def buttons(self) -> dict[str, Branch]:
        return {k: Branch(f"{PANEL}/{k}", (PANEL, k), v.steps) for k, v in self.panel.items()}


class Placed(NamedTuple):
    """A step with its path, such as `main/2-ask/yes/1-say`, and its location in the file."""

    path: str
    location: Location
    step: DialogStep

    def branches(self) -> list[Branch]:
        """The step's branches, each named by its whole path."""
        return [
            Branch(f"{self.path}/{name}", self.location + location, steps)
            for name, location, steps in self.step.branches()
        ]


def placed(branch: Branch) -> Iterator[Placed]:
    for index, step in enumerate(branch.steps):
        name = step.name or f"{index + 1}-{step.kind}"
        yield Placed(f"{branch.name}/{name}", (*branch.location, index), step)


def walk(*branches: Branch) -> Iterator[Placed]:
    """Every step in or under these branches, in the order written. Parts are not entered."""
    for branch in branches:
        for place in placed(branch):
            yield place
            yield from walk(*place.branches())


def resumed_at(dialog: Dialog, name: str) -> list[Placed]:
    """The main step of this name, and all that would run after it. Loops are not entered."""
    onward: dict[str, list[list[Placed]]] = {}

    def search(branch: Branch, after: list[Placed]) -> None:
        places = list(placed(branch))
        for index, place in enumerate(places):
            if place.step.name:
                onward.setdefault(folded(place.step.name), []).append(places[index:] + after)
            for inner in () if place.step.kind in ("repeat", "each") else place.branches():
                search(inner, places[index + 1 :] + after)

    search(dialog.main(), [])
    if folded(name) not in onward:
        raise unknown_name("named step outside loops and parts", name, onward)
    if len(onward[folded(name)]) > 1:
        raise InputError(f"several steps are called {name!r}, so a button cannot jump to it")
    return onward[folded(name)][0]

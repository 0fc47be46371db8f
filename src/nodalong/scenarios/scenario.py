"""Scenario files."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, Field, model_validator

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import dialog_path, load_dialog
from nodalong.behaviors.dialog.survey import model_steps, needs_free_speech
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.strict import spelled
from nodalong.files.yaml import Document, Strict
from nodalong.records.recording.reader import Recording
from nodalong.rigs.conversing import LanguageModel
from nodalong.rigs.head_tracks import read_head_track
from nodalong.rigs.rig_file import SensorName, World
from nodalong.runtime.plan import TrialProtocol
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.settings import Settings
from nodalong.scenarios.expectations import Expectation
from nodalong.sim.faults import Fault
from nodalong.sim.people.script import PersonScript

BUNDLED = Path(__file__).with_name("bundled")
SUFFIXES = (".scenario.yaml", ".scenario.yml")
_SIMULATED_ONLY = ("people", "faults", "sensors", "protocol", "language_model")


def _share(value: object) -> object:
    percent = re.fullmatch(r"(\d{1,3}(?:[.,]\d+)?)\s*%", str(value).strip())
    return float(percent[1].replace(",", ".")) / 100 if percent else value


class ScenarioFile(Strict):
    """A scenario, as it is written. Paths are relative to this file."""

    description: str = ""
    dialog: str | None = Field(default=None, description="A dialog file or a bundled name.")
    protocol: TrialProtocol = Field(default_factory=Conversation)
    settings: Settings = Field(default_factory=Settings)
    model: str | None = Field(
        default=None, description="An emotion model in place of the shipped one."
    )
    sensors: tuple[SensorName, ...] = Field(
        default=(), description="By default, what the protocol needs."
    )
    people: tuple[PersonScript, ...] = Field(default=(), max_length=20)
    faults: tuple[Fault, ...] = ()
    language_model: LanguageModel | None = Field(
        default=None, description="Its scripted replies, or else a server."
    )
    recording: str | None = Field(
        default=None, description="Replay this in place of simulating people."
    )
    expect: tuple[Expectation, ...] = Field(min_length=1)
    must_pass: Annotated[
        float, Field(gt=0, le=1), BeforeValidator(_share, json_schema_input_type=float | str)
    ] = Field(default=1.0, description="The share of runs that must pass, such as 0.9 or 90%.")

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if self.recording and (clash := self.model_fields_set.intersection(_SIMULATED_ONLY)):
            raise ValueError(f"a scenario with a recording takes no {min(clash)}")
        if not self.recording and not (self.dialog and self.people):
            raise ValueError("a scenario needs a dialog and people, or else a recording")
        if not self.recording:
            self.world()
        return self

    def world(self, dialog: Dialog | None = None) -> World:
        usual: tuple[SensorName, ...] = ("camera", "ears")
        if isinstance(self.protocol, WalkUp):
            usual += ("kinect", "thermal") if self.model else ("kinect",)
        free = dialog is not None and needs_free_speech(dialog)
        return World(self.people, self.faults, self.sensors or usual, free, self.language_model)


@dataclass(frozen=True)
class Scenario:
    """A file with its dialog loaded. `address` is how the command line names it."""

    name: str
    address: str
    file: ScenarioFile
    dialog: Dialog | None
    model: Path | None
    recording: Path | None


def bundled_scenarios() -> list[str]:
    return sorted(_name_of(path) for path in BUNDLED.iterdir())


def load_scenarios(addresses: Iterable[Path | str]) -> list[Scenario]:
    """Each address is a file, a folder of `*.scenario.yaml` files, or a bundled name."""
    dialogs: dict[Path, Dialog] = {}
    found = dict(pair for address in addresses for pair in _files_at(Path(address)))
    return [_load(path, address, dialogs) for path, address in found.items()]


def _files_at(path: Path) -> list[tuple[Path, str]]:
    if path.is_dir():
        files = sorted(file for file in path.rglob("*") if file.name.lower().endswith(SUFFIXES))
        if not files:
            raise InputError(f"{path} holds no file named *{SUFFIXES[0]}")
        return [(file, str(file)) for file in files]
    if path.exists() or path.suffix or path.parent != Path():
        return [(path, str(path))]
    if (name := spelled(path.name, bundled_scenarios())) not in bundled_scenarios():
        raise unknown_name("scenario", name, bundled_scenarios())
    return [(BUNDLED / f"{name}{SUFFIXES[0]}", name)]


def _load(path: Path, address: str, dialogs: dict[Path, Dialog]) -> Scenario:
    document = Document(path)
    file = document.validate(ScenarioFile)
    people = []
    for index, person in enumerate(file.people):
        try:
            people.append(person.with_tracks(read_head_track))
        except InputError as error:
            raise document.error(("people", index), str(error)) from None
    file = file.model_copy(update={"people": tuple(people)})
    dialog = None
    if file.dialog:
        try:
            source = dialog_path(file.dialog, path.parent)
        except InputError as error:
            raise document.error(("dialog",), str(error)) from None
        dialog = dialogs[source] = dialogs.get(source) or load_dialog(source)
        if not file.recording and (lack := _lacking(file, dialog)):
            raise document.error(("dialog",), lack)
    model, recording = (
        (path.parent / n).resolve() if n else None for n in (file.model, file.recording)
    )
    if recording:
        Recording(recording)  # A bad one is named now, before any run.
    return Scenario(_name_of(path), address, file, dialog, model, recording)


def _lacking(file: ScenarioFile, dialog: Dialog) -> str | None:
    if needs_free_speech(dialog) and "ears" not in file.world().sensors:
        return "the dialog needs free speech, which the rig cannot hear. Add `ears` to `sensors`"
    if not (file.language_model or all(step.optional for step in model_steps(dialog))):
        return "the dialog needs a language model. Script its replies under `language_model`"
    return None


def _name_of(path: Path) -> str:
    return path.stem.removesuffix(".scenario")

"""Erasing a participant. It does not parse the study file, so no mistake there can stop it."""

import logging
import os
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nodalong.core.errors import DamagedFileError, InputError
from nodalong.files.models import load_model
from nodalong.files.output import LIST, OutputFolder
from nodalong.records.recording import review
from nodalong.records.study.folder import (
    LOCK,
    PARTICIPANT_FILE,
    VISIT_FILE,
    StudyFolder,
    number_of,
    opened,
)
from nodalong.records.study.identity import marks_of
from nodalong.records.study.mentions import OTHERS, mentioned_in, named_in, redact

log = logging.getLogger(__name__)

_UNFINISHED = "their withdrawal was cut short. Run `study withdraw` again"


class Withdrawal(msgspec.Struct, frozen=True):
    """What was erased, and what may still hold the person's data and is the lab's to look at.

    `models` were fitted to them. `mentions` are text files that name them. What is `kept` is named
    after them and after others too, or is a link to somewhere else.
    """

    participant: str
    erased: list[Path]
    models: list[Path]
    mentions: list[Path] = []
    kept: list[Path] = []


@dataclass
class _Search:
    """Sorts a study's files by what a person's withdrawal does with them."""

    folder: StudyFolder
    person: str
    theirs: list[Path] = field(default_factory=list)  # A folder comes after what it holds.
    kept: list[Path] = field(default_factory=list)
    mentions: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        folder = self.folder
        self.home = folder.home(self.person)
        results = folder.report, folder.exports
        inner = [found for path in results for found in _outputs_about(self.person, path)]
        self.outputs = [*inner, *map(OutputFolder, results)]
        self.results = {file for output in self.outputs for file in output.own_files()}
        self._design = folder.file.read_bytes()
        self._takes = [folder.takes_folder(self.person, kind) for kind in (True, False)]
        # Links are followed only to where nodalong itself writes.
        self._followed = {folder.report, folder.exports, self.home.parent, self.home, *self._takes}
        self._search(folder.path, set())

    def _search(self, directory: Path, above: set[str]) -> None:
        """The last part of a path that names anybody says whose it is."""
        for path in sorted(directory.iterdir()):
            if path.name in (".git", LIST, LOCK) or path in self.results:
                continue
            named = named_in(path.name)
            # Among results, clusters_p01.csv is more likely to be about p < .01.
            if named and not path.name.upper().startswith(self.person) and self._in_results(path):
                named.add(OTHERS)
            owners = named or above
            if self._is_copy_of_recording(path):
                owners = {self.person}
            alone = owners == {self.person}
            if not alone and (self.person in named or above == {self.person}):
                self.kept.append(path)
            if path.is_symlink() and not (path in self._followed and path.is_dir()):
                self.kept += [path] * (alone or path in self._followed)
            elif path.is_dir():
                self._search(path, owners)
                self.theirs += [path] * alone
            else:
                self._sort_file(path, alone)

    def _in_results(self, path: Path) -> bool:
        return any(path.is_relative_to(output.path) for output in self.outputs)

    def _sort_file(self, path: Path, alone: bool) -> None:
        mentioned = mentioned_in(path)
        stored = path.name in (PARTICIPANT_FILE, VISIT_FILE) or path.parent.suffix == review.SUFFIX
        ours = stored or path.suffix == ".partial"
        if alone and (ours or mentioned <= {self.person}):
            # A stimulus or a dialog may be called p01 by chance.
            spared = not path.is_relative_to(self.home) and _is_named(path, self._design)
            self.theirs += [path] * (not spared)
        elif alone:
            self.kept.append(path)
        elif self.person in mentioned:
            self.mentions.append(path)

    def _is_copy_of_recording(self, path: Path) -> bool:
        recording = path.with_suffix(".mcap") if path.suffix == review.SUFFIX else path
        return _is_recording_of(recording, self.person)

    def withdrawal(self) -> Withdrawal:
        """A folder that goes whole stands for all that it holds."""
        staying = {parent for path in self.kept for parent in path.parents}
        going = {*self.theirs, *self.results} - staying
        erased = sorted(path for path in going if path.parent not in going)
        models = _models(self.folder, self.person)
        return Withdrawal(self.person, erased, models, self.mentions, self.kept)


def plan_withdrawal(folder: StudyFolder, typed: str) -> Withdrawal:
    return _Search(folder, folder.id_of(typed)).withdrawal()


def withdraw(folder: StudyFolder, typed: str) -> Withdrawal:
    """The enrolment goes last, so a withdrawal that was cut short can be asked for again."""
    person = folder.id_of(typed)
    enrolment = folder.home(person) / PARTICIPANT_FILE
    with folder.lock_person(person), folder.lock_results(), folder.lock():
        _note_withdrawal(folder, person)
        found = _Search(folder, person)
        withdrawal = found.withdrawal()
        redact(folder, person, found.mentions)
        for output in found.outputs:
            output.erase()
        for path in (*(path for path in found.theirs if path != enrolment), enrolment):
            _erase(path)
        folder.save_ledger(replace(folder.ledger(), withdrawing=0))
    for path in (found.home / LOCK, found.home):  # Windows cannot delete a lock that is held.
        _erase(path)
    return replace(withdrawal, mentions=[p for p in found.mentions if person in mentioned_in(p)])


def _note_withdrawal(folder: StudyFolder, person: str) -> None:
    """From here on they are in no result and no roster brings them back, whatever happens next."""
    ledger, marks = folder.undo_unfinished_import(), {}
    try:
        participant = folder.participant(person)
    except DamagedFileError:
        log.warning("warning: their enrolment is unreadable, so delete them from any roster too")
    else:
        marks = marks_of(ledger, participant)
        folder.save_participant(replace(participant, excluded=_UNFINISHED, declined=True))
    if ledger.withdrawing != number_of(person):
        ledger.withdrawing = number_of(person)
        ledger.withdrawn += 1
        ledger.withdrawn_marks += [marks] * bool(marks)
        folder.save_ledger(ledger)


def _outputs_about(person: str, results: Path) -> list[OutputFolder]:
    """Such as one that `stats --out` wrote. Its plots and means hold them, and do not name them."""
    inner = sorted((path.parent for path in results.glob(f"*/**/{LIST}")), reverse=True)
    outputs = (OutputFolder(p) for p in inner if p.resolve().is_relative_to(results.resolve()))
    return [each for each in outputs if any(person in mentioned_in(f) for f in each.own_files())]


def _is_named(path: Path, design: bytes) -> bool:
    return path.is_file() and bool(path.suffix) and os.fsencode(path.name) in design


def _is_recording_of(path: Path, person: str) -> bool:
    if path.suffix != ".mcap" or path.with_name(VISIT_FILE).exists():
        return False
    recording = opened(path)
    return recording is not None and recording.header.labels.get("participant") == person


def _models(folder: StudyFolder, person: str) -> list[Path]:
    """Those that `train` noted, even if they have since moved, and any lying in or by the study."""
    noted = []
    with suppress(DamagedFileError):
        noted = [Path(path) for path in folder.models_of(person)]
    near = [*folder.path.rglob("*.npz"), *folder.path.resolve().parent.glob("*.npz")]
    models = [path for path in noted if not path.exists() or _holds(path, person, None)]
    models += [path.resolve() for path in near if _holds(path, person, folder.name)]
    return list(dict.fromkeys(models))


def _holds(path: Path, person: str, study: str | None) -> bool:
    try:
        card = load_model(path).card
    except InputError:
        return False
    return person in card.people and study in (None, card.data)


def _erase(path: Path) -> None:
    """A folder goes only once it is empty, and a link to one only once that is."""
    if not path.is_dir():
        path.unlink(missing_ok=True)
        return
    if path.suffix == review.SUFFIX:
        (path / LOCK).unlink(missing_ok=True)
    if not any(path.iterdir()):
        path.unlink() if path.is_symlink() else path.rmdir()

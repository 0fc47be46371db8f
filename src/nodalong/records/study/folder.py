"""A study's folder. All that is about one person lies under one folder of it.

Files are replaced atomically, so a reader needs no lock. Writers hold the lock of what they change.
"""

import re
import shutil
from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec
from filelock import FileLock, Timeout

from nodalong.core.errors import DamagedFileError, DeviceError, InputError, choice
from nodalong.files.atomic import write_atomically
from nodalong.records.recording.reader import Recording
from nodalong.records.study.entries import (
    FORMAT_VERSION,
    Design,
    Entry,
    Ledger,
    ModelList,
    Participant,
    VisitLog,
)
from nodalong.records.study.facts import facts_in

STUDY_FILE = "study.yaml"
VISIT_FILE = "visit.json"
PARTICIPANT_FILE = "participant.json"
LOCK = ".lock"
_PSEUDONYM = re.compile("P[0-9]{2,9}")
Stored = TypeVar("Stored", bound=Entry)


def is_study(path: Path) -> bool:
    return (path / STUDY_FILE).is_file()


class StudyFolder:
    def __init__(self, path: Path | str) -> None:
        path = Path(path)
        self.path = path.parent if path.name == STUDY_FILE else path
        if not is_study(self.path):
            raise InputError(
                f"{path} has no {STUDY_FILE}. Make a study with `nodalong study init`."
            )
        self.name = self.path.resolve().name
        self.file = self.path / STUDY_FILE
        self.report = self.path / "report"
        self.exports = self.path / "exports"
        self._people = self.path / "participants"
        self._lock = FileLock(self.path / LOCK)

    def ledger(self) -> Ledger:
        ledger = _read(path := self.path / "ledger.json", Ledger)
        if ledger is None and self._ids_on_disk() and not path.exists():
            raise _lost(path)
        return ledger or Ledger()

    def save_ledger(self, ledger: Ledger) -> None:
        _write(self.path / "ledger.json", ledger)

    def designs(self, damage: list[str] | None = None) -> list[Design]:
        """Given a list for the `damage`, it names damaged files there, and does not raise."""
        found = _read_all(self.path.glob("designs/[0-9]*.json"), Design, damage)
        return sorted(found, key=lambda design: design.number)

    def save_design(self, design: Design) -> None:
        _write(self.path / "designs" / f"{design.number}.json", design)

    def home(self, person: str) -> Path:
        return self._people / person

    def ids(self) -> list[str]:
        ids, unfinished = self._ids_on_disk(), self.ledger().admitting
        return [each for each in ids if not unfinished or number_of(each) < unfinished]

    def undo_unfinished_import(self) -> Ledger:
        """The caller holds the lock."""
        if (ledger := self.ledger()).admitting:
            for person in set(self._ids_on_disk()) - set(self.ids()):
                (self.home(person) / PARTICIPANT_FILE).unlink(missing_ok=True)
            for home in self._people.glob("P*"):
                if _PSEUDONYM.fullmatch(home.name) and number_of(home.name) >= ledger.admitting:
                    for partial in home.glob(".*.partial"):
                        partial.unlink()
                    with suppress(OSError):
                        home.rmdir()
            ledger.admitting = 0
            self.save_ledger(ledger)
        return ledger

    def participants(self, damage: list[str] | None = None) -> list[Participant]:
        """In the order of enrolment. `damage` is as for `designs`."""
        files = (self.home(person) / PARTICIPANT_FILE for person in self.ids())
        return _read_all(files, Participant, damage)

    def id_of(self, typed: str) -> str:
        if self.has(typed) and not self.ledger().admitting:
            return typed
        if not (ids := self.ids()):
            raise InputError(
                f"{self.path} has no participants. `nodalong study enroll` adds one.",
                on_page="Nobody is enrolled. Press “Enrol someone” on the Study page.",
            )
        return choice("participant", typed, ids)

    def has(self, person: str) -> bool:
        valid = _PSEUDONYM.fullmatch(person) is not None
        return valid and _is_enrolled(self.home(person))

    def participant(self, typed: str) -> Participant:
        if (found := _read(self.home(self.id_of(typed)) / PARTICIPANT_FILE, Participant)) is None:
            raise _lost(self.home(typed.upper()) / PARTICIPANT_FILE)
        return found

    def save_participant(self, participant: Participant) -> None:
        _write(self.home(participant.id) / PARTICIPANT_FILE, participant)

    def takes_folder(self, person: str, simulated: bool) -> Path:
        return self.home(person) / ("simulated" if simulated else "real")

    def log(self, person: str, simulated: bool) -> VisitLog:
        """A take whose recording was finished counts, even if its process died before saying so."""
        folder = self.takes_folder(person, simulated)
        if (log := _read(folder / VISIT_FILE, VisitLog)) is None:
            # A cluster's worker sends a rehearsal's recordings back before their log.
            if any(folder.glob("*.mcap")) and not self.ledger().rehearsal:
                raise _lost(folder / VISIT_FILE)
            return VisitLog()
        for take in log.takes:
            recording = None if take.facts else opened(folder / take.file_name)
            if recording and recording.complete:
                with suppress(InputError):  # A damaged one counts as interrupted.
                    take.close(facts_in(recording, take.rates))
        return log

    def save_log(self, person: str, simulated: bool, log: VisitLog) -> None:
        _write(self.takes_folder(person, simulated) / VISIT_FILE, log)

    def models_of(self, person: str) -> list[str]:
        return (_read(self.home(person) / "models.json", ModelList) or ModelList()).paths

    def note_model(self, person: str, model: Path) -> None:
        paths = list(dict.fromkeys([*self.models_of(person), str(model.resolve())]))
        _write(self.home(person) / "models.json", ModelList(paths))

    def free_bytes(self) -> int:
        return shutil.disk_usage(self.path).free

    def lock(self) -> FileLock:
        """For the ledger, the designs and enrolment. Its holder may take it again."""
        return self._lock

    def lock_results(self) -> FileLock:
        """For reports and exports, so that none is written across a withdrawal."""
        return FileLock(self.path / f"{LOCK}-results")

    def lock_person(self, person: str, wait: bool = False) -> AbstractContextManager[None]:
        return _held(self.home(person) / LOCK, wait, f"{person} is being run by another process")

    def _ids_on_disk(self) -> list[str]:
        names = (home.name for home in self._people.glob("P*") if _is_enrolled(home))
        return sorted(filter(_PSEUDONYM.fullmatch, names), key=number_of)


def _is_enrolled(home: Path) -> bool:
    return (home / PARTICIPANT_FILE).is_file() or any(home.glob(f"*/{VISIT_FILE}"))


def _lost(path: Path) -> DamagedFileError:
    return DamagedFileError(f"{path} is missing. Restore it from a backup.")


def number_of(person: str) -> int:
    return int(person[1:])


def opened(path: Path) -> Recording | None:
    """None for a recording that was cut before its header was whole, or was never begun."""
    try:
        return Recording(path)
    except InputError:
        return None


@contextmanager
def _held(path: Path, wait: bool, busy: str) -> Iterator[None]:
    # The system frees the lock when its process dies, and a console takes it on another thread.
    lock = FileLock(path, thread_local=False)
    try:
        lock.acquire(blocking=wait)
    except Timeout:
        raise InputError(f"{busy}. Finish or stop that one first.") from None
    try:
        yield
    finally:
        lock.release()


def _read(path: Path, kind: type[Stored]) -> Stored | None:
    try:
        content = path.read_bytes()
        if (version := msgspec.json.decode(content, type=Entry).format_version) > FORMAT_VERSION:
            raise InputError(f"{path} has study format {version}. Upgrade nodalong to open it.")
        return msgspec.json.decode(content, type=kind)
    except FileNotFoundError:
        return None
    except (OSError, UnicodeError, RecursionError, msgspec.DecodeError) as error:
        raise DamagedFileError(f"{path} is damaged ({error}). Restore it from a backup.") from error


def _read_all(paths: Iterable[Path], kind: type[Stored], damage: list[str] | None) -> list[Stored]:
    found = []
    for path in paths:
        try:
            found.append(entry := _read(path, kind))
            if entry is None and _is_enrolled(path.parent):  # Otherwise it was just withdrawn.
                raise _lost(path)
        except DamagedFileError as error:
            if damage is None:
                raise
            damage.append(str(error))
    return [entry for entry in found if entry]


def _write(path: Path, entry: Entry) -> None:
    try:
        write_atomically(path, msgspec.json.format(msgspec.json.encode(entry), indent=1))
    except OSError as error:
        raise DeviceError(
            f"cannot save {path}: {error.strerror}. Free some space or use another disk."
        ) from error

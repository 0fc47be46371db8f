"""The recordings in a study or a plain folder, by visit. Nothing outside the folder is reached."""

from collections import defaultdict
from functools import lru_cache
from pathlib import Path

import msgspec
from msgspec.structs import replace

from nodalong.core.errors import DamagedFileError, InputError, unknown_name
from nodalong.records.recording.review import review_folder
from nodalong.records.study.entries import Take
from nodalong.records.study.folder import StudyFolder, is_study, opened

UNNAMED = "Unnamed"


class ListedRecording(msgspec.Struct, frozen=True):
    """A recording. `name` is its path within the folder. `outcome` is empty until it has one."""

    name: str
    title: str
    started_at: str = ""
    condition: str = ""
    outcome: str = ""
    duration_s: float = 0.0
    take: Take | None = None
    damage: str = ""  # To the log of its visit.


def inside(folder: Path, path: Path) -> bool:
    """Links count as where they lead."""
    return path.resolve().is_relative_to(folder.resolve())


def locate(folder: Path, name: str) -> Path:
    path = folder / name
    try:
        found = path.suffix == ".mcap" and inside(folder, path) and path.is_file()
    except (OSError, ValueError):  # Too long for a name, or with a null in it.
        found = False
    if not (found and inside(folder, review_folder(path))):
        raise InputError(f"{folder} has no recording {name[:200]!r}")
    return path


def shelf(folder: Path) -> dict[str, list[ListedRecording]]:
    """By participant, each in the order of recording. A study's recordings are not opened."""
    return _of_study(StudyFolder(folder)) if is_study(folder) else _of_folder(folder)


def visit_on(visits: dict[str, list[ListedRecording]], visit: str) -> list[ListedRecording]:
    if visit not in visits:
        raise unknown_name("participant", visit[:40], visits)
    return visits[visit]


def _of_study(study: StudyFolder) -> dict[str, list[ListedRecording]]:
    simulated, visits = study.ledger().simulated, {}
    for person in study.ids():
        takes = study.takes_folder(person, simulated)
        home = takes.relative_to(study.path).as_posix()
        try:
            visits[person] = [_of_take(home, take) for take in study.log(person, simulated).takes]
        except DamagedFileError as error:  # The recordings can still be played.
            files = sorted(takes.glob("*.mcap"))
            found = (_of_file(f, f"{home}/{f.name}", f.stat().st_mtime_ns)[1] for f in files)
            titled = (replace(each, title=Path(each.name).stem) for each in found)
            visits[person] = [replace(each, damage=str(error)) for each in titled]
    return visits


def _of_take(home: str, take: Take) -> ListedRecording:
    title = take.slot.name + f", take {take.attempt}" * (take.attempt > 1)
    outcome, length = (take.facts.outcome, take.facts.duration_s) if take.facts else ("", 0.0)
    name = f"{home}/{take.file_name}"
    return ListedRecording(name, title, take.started_at, take.slot.condition, outcome, length, take)


def _of_folder(folder: Path) -> dict[str, list[ListedRecording]]:
    visits = defaultdict(list)
    for path in sorted(folder.rglob("*.mcap")):
        if path.is_file() and inside(folder, path) and not path.name.startswith("."):
            name = path.relative_to(folder).as_posix()
            visit, shelved = _of_file(path, name, path.stat().st_mtime_ns)
            visits[visit].append(shelved)
    return {visit: sorted(visits[visit], key=lambda s: s.started_at) for visit in sorted(visits)}


@lru_cache(maxsize=20_000)
def _of_file(path: Path, name: str, _modified: int) -> tuple[str, ListedRecording]:
    title = name.removesuffix(path.suffix)
    if (recording := opened(path)) is None:
        return UNNAMED, ListedRecording(name, title, outcome="unreadable")
    header, labels = recording.header, recording.header.labels
    ending = ("cut_short", 0.0)
    if recording.complete:
        ending = recording.summary.outcome or "", recording.summary.duration
    shelved = ListedRecording(name, title, header.started_at, labels.get("condition", ""), *ending)
    return labels.get("participant", UNNAMED), shelved

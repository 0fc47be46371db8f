"""Which of a study's trials count, given damage on the disk and what reviewers have said.

Status, reports, exports and training all read a study through this, and so they agree.
"""

import zlib
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from nodalong.core.emotions import UNSURE
from nodalong.core.errors import DamagedFileError, InputError
from nodalong.records.recording.reader import Recording
from nodalong.records.recording.review import review_or_damage
from nodalong.records.study.entries import Checksum, Participant, Take, VisitLog
from nodalong.records.study.folder import StudyFolder

LEFT_OUT = "left out in review"
_BLOCK = 1 << 20


@dataclass
class AuditedVisit:
    """One person's takes, and which of them count.

    `log` is as stored. In `counted`, a take that cannot be used is dropped, with its fault.
    `faults` and `corrections` are by the slot's name. `damage` has a sentence for each bad file.
    """

    participant: Participant
    log: VisitLog
    counted: VisitLog = field(default_factory=VisitLog)
    faults: dict[str, str] = field(default_factory=dict)
    corrections: dict[str, str] = field(default_factory=dict)
    damage: list[str] = field(default_factory=list)
    unreadable: bool = False


@dataclass(frozen=True)
class Audit:
    """A study's visits, checked. `lost` names the files of people who cannot be read at all."""

    simulated: bool
    visits: list[AuditedVisit]
    lost: list[str]
    lost_designs: list[str]

    @property
    def damage(self) -> list[str]:
        return (
            self.lost_designs + self.lost + [line for visit in self.visits for line in visit.damage]
        )


def audit(folder: StudyFolder, thorough: bool = True) -> Audit:
    """Unless `thorough`, a recording that has not been written to since it closed is not read."""
    simulated, visits, lost = folder.ledger().simulated, [], list[str]()
    for person in folder.participants(lost):
        try:
            log = folder.log(person.id, simulated)
        except DamagedFileError as error:
            visits.append(AuditedVisit(person, VisitLog(), damage=[str(error)], unreadable=True))
        else:
            visits.append(audited(person, log, folder.takes_folder(person.id, simulated), thorough))
    used = sorted({take.design for visit in visits for take in visit.log.takes})
    designs = (folder.path / "designs" / f"{number}.json" for number in used)
    missing = [
        f"{path} is missing. Restore it from a backup." for path in designs if not path.exists()
    ]
    return Audit(simulated, visits, lost, missing)


def audited(person: Participant, log: VisitLog, takes: Path, thorough: bool) -> AuditedVisit:
    visit = AuditedVisit(person, log, replace(log, takes=list(log.takes)))
    for index, take in enumerate(log.takes):
        if not take.kept or take.slot.kind == "practice":
            continue
        path = takes / take.file_name
        review, damage = review_or_damage(path)
        if fault := _fault_of(path, take, thorough):
            visit.damage.append(f"{path}: {fault}. Restore it from a backup, or redo the trial.")
        elif damage:
            fault = "the review is damaged"
            visit.damage.append(damage)
        elif review.label == UNSURE:
            fault = LEFT_OUT
        elif review.label:
            visit.corrections[take.slot.name] = review.label
        if fault:
            visit.faults[take.slot.name] = fault
            visit.counted.takes[index] = replace(take, dropped=fault)
    return visit


def checksum_of(path: Path) -> Checksum:
    crc = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK):
            crc = zlib.crc32(block, crc)
    return Checksum(crc, path.stat().st_mtime_ns)


def _fault_of(path: Path, take: Take, thorough: bool) -> str:
    try:
        if take.checksum and not thorough and path.stat().st_mtime_ns == take.checksum.modified_ns:
            return ""
        if take.checksum:
            whole = checksum_of(path).crc32 == take.checksum.crc32
        elif (whole := (recording := Recording(path)).complete) and thorough:
            recording.verify()
    except (InputError, OSError):
        whole = False
    if whole:
        return ""
    return "the recording is " + ("unreadable or cut short" if path.exists() else "missing")

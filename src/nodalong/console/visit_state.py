"""Where one participant's visit stands. It only reads, so it may be asked at any moment."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec

from nodalong.records.study.audit import audited
from nodalong.records.study.entries import Slot, Take, VisitLog
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.studies.forms import Forms
from nodalong.studies.progress import VisitProgress, closing_due, lacks_report, progress_of
from nodalong.studies.study import Study
from nodalong.studies.study_file import Induction


@dataclass(frozen=True)
class VisitState:
    """What the console shows of a visit.

    `induction` and the robot's `prompt` are those of the next trial.
    """

    study: Study
    log: VisitLog
    slots: list[Slot]
    progress: VisitProgress
    induction: Induction | None
    prompt: str
    reports_due: list[Take]  # The latest first.
    closing_due: Forms
    simulated: bool

    @property
    def done(self) -> set[str]:
        return {take.slot.name for take in self.log.takes if take.kept}

    @property
    def version(self) -> str:
        return version_of(self.study, self.log)


def version_of(study: Study, log: VisitLog) -> str:
    """It changes with whatever decides the next trial, so a page can be known to be out of date."""
    takes = [(take.file_name, take.kept) for take in log.takes]
    # No page shows the dialogs, so they matter only once a change to them needs a reason.
    dialogs = study.design.dialogs if study.has_takes else None
    design = study.design.study, dialogs, study.design.files
    return hashlib.sha256(msgspec.json.encode([takes, log.waived, design])).hexdigest()[:16]


def standing(folder: Path | str, participant: str) -> VisitState:
    study = Study(folder)
    person, simulated = study.folder.participant(participant), study.simulated
    log = study.folder.log(person.id, simulated)
    visit = audited(person, log, study.folder.takes_folder(person.id, simulated), thorough=False)
    slots, progress = study.slots_of(person, log), progress_of(study, visit)
    induction, prompt = None, ""
    if slot := progress.next:
        induction, protocol = study.condition(slot).induction, study.plan(slot, 0, {}).protocol
        prompt = protocol.prompt if isinstance(protocol, WalkUp) else ""
    reports = [take for take in reversed(log.takes) if lacks_report(study, take)]
    due = reports, closing_due(study, slots, log) if progress.planned else ()
    return VisitState(study, log, slots, progress, induction, prompt, *due, simulated)

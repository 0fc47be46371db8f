"""How far a visit has got, and what it still lacks."""

from collections.abc import Iterator

import msgspec

from nodalong.records.study.audit import Audit, AuditedVisit
from nodalong.records.study.entries import Answers, Participant, Slot, Take, VisitLog
from nodalong.studies.enrolment import free_places
from nodalong.studies.forms import Forms, asked, is_settled
from nodalong.studies.study import Study


class VisitProgress(msgspec.Struct, frozen=True):
    """How far one person has got.

    `trials` of `planned` are kept. `gaps` are worth mending before the person leaves. If the
    visit's log is `damaged`, the one gap says so, and no trial is counted or due.
    """

    participant: str
    stratum: str
    place: int
    trials: int
    planned: int
    next: Slot | None
    gaps: list[str]
    excluded: str
    damaged: bool = False
    group: str = ""
    code: str = ""
    paused: bool = False
    redone: int = 0  # Takes.


class Status(msgspec.Struct, frozen=True):
    """How far a study has got.

    `trials` are those that count in the results. `damage` names each file that is unreadable.
    """

    study: str
    title: str
    simulated: bool
    trials: int
    planned: int
    participants: list[VisitProgress]
    free_rows: dict[str, int]
    withdrawn: int
    design: int
    design_changes: list[str]
    notes: list[str]
    damage: list[str] = []


def status_of(study: Study, found: Audit) -> Status:
    ledger = study.folder.ledger()
    people = [progress_of(study, visit) for visit in found.visits]
    has_data = any(visit.log.takes or visit.unreadable for visit in found.visits)
    free = free_places(study, [visit.participant for visit in found.visits])
    return Status(
        str(study.folder.path.resolve()),
        study.spec.title,
        has_data and ledger.simulated,
        sum(each.trials for each in people if not each.excluded),
        study.spec.participants * study.spec.trials,
        people,
        {stratum: len(places) for stratum, places in free.items()},
        ledger.withdrawn,
        study.designs[-1].number if study.designs else 0,
        study.changes if has_data else [],
        study.design.notes,
        study.damage + found.damage,
    )


def progress_of(study: Study, visit: AuditedVisit) -> VisitProgress:
    participant, slots = visit.participant, study.slots_of(visit.participant, visit.log)
    planned = sum(slot.kind == "trial" for slot in slots)
    due = remaining(slots, visit.log) if planned and not visit.unreadable else []
    if visit.unreadable:
        gaps = visit.damage
    elif not planned:
        gaps = [no_row(participant)]
    else:
        gaps = list(_gaps(study, visit, due))
    return VisitProgress(
        participant.id,
        participant.stratum,
        participant.place,
        len(visit.counted.trials),
        planned,
        due[0] if due else None,
        gaps,
        participant.excluded,
        visit.unreadable,
        study.group_of([slot.condition for slot in slots if slot.kind == "trial"]),
        participant.code,
        visit.log.paused,
        sum(take.dropped.startswith("redone") for take in visit.log.takes),
    )


def no_row(participant: Participant) -> str:
    row = f"row {participant.place}" + f" of {participant.stratum}" * bool(participant.stratum)
    return (
        f"the design no longer has a row for {participant.id}, who was given {row}. "
        "Put that stratum or row back, or exclude them"
    )


def remaining(slots: list[Slot], log: VisitLog) -> list[Slot]:
    settled = {take.slot.name for take in log.takes if take.kept} | log.waived.keys()
    return [slot for slot in slots if slot.name not in settled]


def lacks_report(study: Study, take: Take) -> bool:
    wanted = bool(asked(study.spec.forms.after_trial)) and take.slot.kind == "trial"
    return wanted and take.kept and (take.answers is None or bool(take.unanswered))


def report_due(study: Study, log: VisitLog) -> Take | None:
    return next((take for take in log.takes[-1:] if lacks_report(study, take)), None)


def closing_due(study: Study, slots: list[Slot], log: VisitLog) -> Forms:
    waiting = not remaining(slots, log) and _lacks_closing(log)
    return asked(study.spec.forms.after_visit) if waiting else ()


def _lacks_closing(log: VisitLog) -> bool:
    return log.answers is None or bool(log.unanswered)


def _not_imported(forms: Forms, answers: Answers | None) -> bool:
    given = answers or {}
    awaited = (form for form in forms if form.imported and not is_settled(form, given, ()))
    return any(not (i.optional or key in given) for f in awaited for key, i in f.items.items())


def _gaps(study: Study, visit: AuditedVisit, due: list[Slot]) -> Iterator[str]:
    log = visit.log
    yield from (f"{name} was given up ({reason})" for name, reason in log.waived.items())
    slots: dict[str, list[str]] = {}
    for take in log.takes:
        if take.facts and take.kept and take.slot.kind != "practice":
            faults = take.facts.weaknesses()
            if lacks_report(study, take):
                faults.append("an unfinished self-report" if take.answers else "no self-report")
            if take.slot.kind == "trial" and _not_imported(
                study.spec.forms.after_trial, take.answers
            ):
                faults.append("answers still to import")
            faults += filter(None, [visit.faults.get(take.slot.name)])
            if (outcome := take.facts.outcome) != "completed":
                faults.append(outcome.replace("_", " "))
            for fault in faults:
                slots.setdefault(fault, []).append(take.slot.name)
    yield from (f"{fault} in {', '.join(names)}" for fault, names in slots.items())
    if not due and asked(study.spec.forms.after_visit) and _lacks_closing(log):
        yield "the closing questionnaire is not answered"
    if not due and _not_imported(study.spec.forms.after_visit, log.answers):
        yield "the closing questionnaire is not imported"

"""Enrolment: consent, a pseudonym, a stratum and the next free row."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from nodalong.core.errors import InputError, choice
from nodalong.files.strict import spelled
from nodalong.records.dates import now
from nodalong.records.study.entries import Answers, Marks, Participant
from nodalong.records.study.folder import number_of
from nodalong.records.study.identity import marks_for
from nodalong.studies.forms import Given, completed
from nodalong.studies.schedules.schedule import JOINER, pseudonym
from nodalong.studies.study import Study
from nodalong.studies.study_file import Stratifier, StudyFile


@dataclass(frozen=True)
class Applicant:
    """Someone who has consented and answered. `source` says where, for errors."""

    answers: Answers
    stratum: str
    code: str = ""
    source: str = ""
    marks: Marks | None = None  # Without them, the person is known by their code.


def applicant(
    spec: StudyFile, given: Given, stratum: str | None = None, code: str = "", source: str = ""
) -> Applicant:
    """Check and score the answers. `stratum` overrides the one that they lead to."""
    answers = completed(spec.forms.enrolment, given, excused(spec, given))
    if stratum:
        stratum = choice("stratum", stratum, spec.all_strata())
    else:
        stratum = JOINER.join(_level(name, each, answers) for name, each in spec.strata.items())
    return Applicant(answers, stratum, code, source)


def excused(spec: StudyFile, given: Given) -> list[str]:
    """The scores that are not needed, since another that settles the same stratum is given."""
    answered = [key for key, value in given.items() if value is not None and str(value).strip()]
    return [
        score
        for stratifier in spec.strata.values()
        if any(spelled(key, answered) in answered for key in stratifier.cuts)
        for score in stratifier.cuts
    ]


def admit(study: Study, applicants: Sequence[Applicant]) -> list[Participant]:
    """Enrol all of them or none, even if killed. A vacated row is filled before any later one."""
    folder = study.folder
    with folder.lock():
        ledger, enrolled = folder.undo_unfinished_import(), folder.participants()
        free = free_places(study, enrolled)
        codes = {p.code.casefold(): p.id for p in enrolled if p.code}
        issued = max([ledger.issued, *(number_of(p.id) for p in enrolled)])
        admitted = []
        for number, each in enumerate(applicants, issued + 1):
            if each.code.casefold() in codes:
                known = codes[each.code.casefold()]
                raise InputError(f"{each.source}the code {each.code!r} is already {known}'s")
            if not free[each.stratum]:
                raise InputError(each.source + _full(each.stratum, free))
            person, place = pseudonym(number), free[each.stratum].pop(0)
            codes |= {each.code.casefold(): person} if each.code else {}
            marks = each.marks or marks_for(ledger, {"code": each.code})
            entry = person, each.stratum, place, study.consent, now(), each.answers, each.code
            admitted.append(Participant(*entry, marks=marks))
        if study.spec.between and not study.needs_amendment:
            study.adopt(None)  # So that a later change of size leaves these people their groups.
            ledger.noticed = folder.ledger().noticed
        folder.save_ledger(replace(ledger, admitting=issued + 1))
        for participant in admitted:
            folder.save_participant(participant)
        folder.save_ledger(replace(ledger, issued=issued + len(admitted)))
    return admitted


def free_places(study: Study, enrolled: Sequence[Participant]) -> dict[str, list[int]]:
    taken = {(p.stratum, p.place) for p in enrolled if not p.excluded}
    return {
        stratum: [place for place in range(1, len(orders) + 1) if (stratum, place) not in taken]
        for stratum, orders in study.orders.items()
    }


def _full(stratum: str, free: dict[str, list[int]]) -> str:
    if others := [name for name, places in free.items() if places]:
        return (
            f"every row of {stratum} is taken. Raise `participants`, or place them with --stratum "
            f"in one that has room: {', '.join(others)}"
        )
    return "every row is taken. Raise `participants`, or exclude or withdraw someone."


def _level(name: str, stratifier: Stratifier, answers: Answers) -> str:
    if scored := stratifier.level_for(answers):
        return scored
    if stratifier.cuts:
        raise InputError(f"{name} needs one of these answers: {', '.join(stratifier.cuts)}")
    answer = answers.get(spelled(name, answers), "")
    typed = f"{answer:g}" if isinstance(answer, float) else answer
    if (level := spelled(typed, stratifier.levels)) not in stratifier.levels:
        raise InputError(
            f"{name} is {typed or 'not given'}, and the strata are {', '.join(stratifier.levels)}. "
            "Place them with --stratum."
        )
    return level

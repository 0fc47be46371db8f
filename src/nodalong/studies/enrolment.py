"""Enrolment: consent, a pseudonym, a stratum and the next free row."""

from collections.abc import Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from nodalong.core.errors import AnswerError, InputError, choice
from nodalong.files.strict import spelled
from nodalong.records.dates import now
from nodalong.records.study.entries import Answers, Marks, Participant
from nodalong.records.study.folder import number_of
from nodalong.records.study.identity import marks_for
from nodalong.studies.forms import Given, completed, questions_in
from nodalong.studies.schedules.schedule import JOINER, pseudonym
from nodalong.studies.study import Study
from nodalong.studies.study_file import StudyFile

_BY_HAND = "under “For the operator”, choose a Stratum"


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
        stratum = JOINER.join(_level(spec, name, answers) for name in spec.strata)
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
            if known := codes.get(each.code.casefold()):
                raise _code_in_use(each.code, known, each.source)
            if not free[each.stratum]:
                raise _full(each.stratum, free, each.source)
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


def require_room(study: Study, stratum: str = "", code: str = "") -> None:
    """Refuse before a questionnaire is put, where `admit` is sure to refuse after it."""
    enrolled = study.folder.participants()
    free = free_places(study, enrolled)
    if not any(free.values()) or free.get(stratum) == []:
        raise _full(stratum, free)
    for person in enrolled:
        if code and person.code.casefold() == code.casefold():
            raise _code_in_use(code, person.id)


def free_places(study: Study, enrolled: Sequence[Participant]) -> dict[str, list[int]]:
    taken = {(p.stratum, p.place) for p in enrolled if not p.excluded}
    return {
        stratum: [place for place in range(1, len(orders) + 1) if (stratum, place) not in taken]
        for stratum, orders in study.orders.items()
    }


def _code_in_use(code: str, holder: str, source: str = "") -> InputError:
    return InputError(
        f"{source}the code {code!r} is already {holder}'s",
        on_page=f"{holder} already has the Lab code “{code}”.",
    )


def _full(stratum: str, free: dict[str, list[int]], source: str = "") -> InputError:
    if others := ", ".join(name for name, places in free.items() if places):
        return InputError(
            f"{source}every row of {stratum} is taken. Raise `participants`, or place them with "
            f"--stratum in one that has room: {others}",
            on_page=f"Every row of {stratum} is taken. Raise “participants” in study.yaml, or, "
            f"{_BY_HAND} that has room: {others}.",
        )
    return InputError(
        f"{source}every row is taken. Raise `participants`, or exclude or withdraw someone.",
        on_page="The study is full. Raise “participants” in study.yaml, or exclude someone.",
    )


def _level(spec: StudyFile, name: str, answers: Answers) -> str:
    stratifier = spec.strata[name]
    if scored := stratifier.level_for(answers):
        return scored
    questions = questions_in(spec.forms.enrolment)
    if stratifier.cuts:
        raise AnswerError(
            f"{name} needs one of these answers: {', '.join(stratifier.cuts)}",
            f"Answer one of the questions that are marked, or, {_BY_HAND}.",
            [spelled(key, questions) for key in stratifier.cuts],
        )
    answer = answers.get(spelled(name, answers), "")
    typed = f"{answer:g}" if isinstance(answer, float) else answer
    if (level := spelled(typed, stratifier.levels)) not in stratifier.levels:
        item = questions.get(spelled(name, questions))
        raise InputError(
            f"{name} is {typed or 'not given'}, and the strata are {', '.join(stratifier.levels)}. "
            "Place them with --stratum.",
            on_page=f"The answer to “{item.text if item else name}” leads to no stratum. "
            f"To place this person, {_BY_HAND}.",
        )
    return level

"""Enrolling people from a spreadsheet. Columns that no form asks for, names above all, stay out."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path

import msgspec

from nodalong.core.errors import InputError
from nodalong.files.tables import UNKNOWN, Row, Table, column_key, read_table
from nodalong.records.study.entries import Ledger, Marks, Participant
from nodalong.records.study.identity import (
    ANSWERS,
    KINDS,
    MarkIndex,
    deciding_kind,
    marks_for,
    marks_of,
)
from nodalong.studies.enrolment import Applicant, admit, applicant
from nodalong.studies.forms import questions_in
from nodalong.studies.study import Study

log = logging.getLogger(__name__)

MAX_ROWS = 100_000
DECLINED = "they no longer consent. `study withdraw` erases their data"
_OWN_COLUMNS = ("consent", "code", "stratum")
_YES = re.compile(
    "yes|y|true|1|x|oui|ja|s[íi]|evet|vrai|wahr"
    r"|(yes\W+)?i (consent|agree)( to take part| to participate)?"
)
_NO = re.compile(
    r"n|false|0|non|nein|hayır|faux|falsch|no(\W.*)?|declined|withdrawn|i (do not|don['’]t) .*"
)
_IDENTIFYING = {
    "email": re.compile("(.*your|recipient|participant)?e?mail(address)?"),
    "name": re.compile(
        "(.*your|recipient|participant)?(full|first|last|given|family|sur|vor|nach)?name"
        "|nom|pr[ée]nom|nombre|apellidos?|naam|isim"
    ),
    "id": re.compile(
        "(response|respondent|participant|subject|student|prolificp?)?id|participant|subject|person"
    ),
}
_NOT_ANSWERS = ("survey preview", "survey test", "spam", "1", "2", "8", "9")
_FILE = "file"  # A mark of the roster's own name.
_CODES = "Add a `code` column, with each earlier row as it was first imported."


@dataclass(eq=False)
class _RosterRow:
    """A person on the roster. `consents` is None where the cell is empty."""

    line: int
    consents: bool | None
    marks: Marks
    applicant: Applicant | InputError
    enrolled: Participant | None = None
    known: Marks = field(default_factory=dict)  # Theirs, if they are enrolled or have withdrawn.
    problem: str = ""

    @property
    def nameless(self) -> bool:
        return not self.marks.keys() & KINDS[:-1]


def import_roster(study: Study, path: Path, consent: bool) -> dict[int, Participant]:
    """Those enrolled, by line. `consent` vouches for everyone, where no column says."""
    with study.folder.lock():
        ledger = study.folder.undo_unfinished_import()
        entries = _one_each(_entries(study, path, consent, ledger))
        _note_doubts(entries, _match(entries, study.folder.participants(), ledger))
        # A refusal holds even if another row is wrong.
        refusing = (e for e in entries if e.enrolled and e.consents is False and not e.problem)
        declined = [_decline(study, entry) for entry in refusing]
        for entry in (each for each in entries if each.problem):
            raise InputError(f"{path}, line {entry.line}: {entry.problem}")
        new = {entry.line: _checked(entry) for entry in entries if _is_new(entry)}
        _remember(study, entries, ledger)
        if not new and not any(declined):
            said = "has already been imported, and " * any(entry.known for entry in entries)
            raise InputError(f"{path} {said}has nobody new who has consented")
        return dict(zip(new, admit(study, list(new.values())), strict=True))


def _entries(study: Study, path: Path, consent: bool, ledger: Ledger) -> list[_RosterRow]:
    wanted = [*_OWN_COLUMNS, *questions_in(study.spec.forms.enrolment)]
    table = read_table(path, wanted)
    columns = {name: index for name in wanted if (index := table.find(name)) is not None}
    if not columns:
        raise InputError(f"{path} has no header naming any of: {', '.join(wanted)}")
    if "consent" not in columns and not consent:
        raise InputError(f"{path} has no consent column. If everyone has consented, add --consent.")
    if unused := [n for i, n in enumerate(table.columns) if n and i not in columns.values()]:
        log.info("Not stored, since no form asks for them: %s", ", ".join(unused))
    keys = list(map(column_key, table.columns))
    identifying = {
        kind: sorted(
            (i for i, key in enumerate(keys) if names.fullmatch(key)), key=keys.__getitem__
        )
        for kind, names in _IDENTIFYING.items()
    }
    entries = []
    for row in table.rows():
        if row.line > MAX_ROWS:
            raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows")
        by_key = dict(zip(keys, row.cells, strict=True))
        if is_a_trial_run(by_key):
            log.info("Line %d is a test of the survey, and is left out", row.line)
            continue
        filled = ["" if cell.casefold() in UNKNOWN else cell for cell in row.cells]
        cells = {name: filled[index] for name, index in columns.items()}
        who = {kind: " ".join(filled[i] for i in found) for kind, found in identifying.items()}
        word = cells.pop("consent", "yes").casefold().rstrip(".!")
        consents = True if _YES.fullmatch(word) else False if _NO.fullmatch(word) else None
        person = _applicant(study, table, row, cells)
        answers = person.answers if isinstance(person, Applicant) else None
        marks = marks_for(ledger, who | {"code": cells.get("code", ""), _FILE: path.name}, answers)
        entries.append(entry := _RosterRow(row.line, consents, marks, person))
        if word and consents is None:
            entry.problem = f"consent is {word[:40]!r}. Write yes or no."
        elif (
            consents and answers is None and by_key.get("finished", "").casefold() in ("false", "0")
        ):
            entry.consents = None  # They left the survey halfway.
    return entries


def refuses(consent: str) -> bool:
    return _NO.fullmatch(consent.casefold().rstrip(".!")) is not None


def is_a_trial_run(cells: dict[str, str]) -> bool:
    """Qualtrics lists previews and spam among the responses, by name or by number."""
    return "responseid" in cells and cells.get("status", "").casefold() in _NOT_ANSWERS


def _applicant(
    study: Study, table: Table, row: Row, cells: dict[str, str]
) -> Applicant | InputError:
    """A wrong answer matters only if the row turns out to be someone new who consents."""
    given = {name: cell for name, cell in cells.items() if name not in _OWN_COLUMNS}
    source = str(table.error(row.line, ""))
    try:
        return applicant(study.spec, given, cells.get("stratum"), cells.get("code", ""), source)
    except InputError as error:
        return table.error(row.line, str(error))


def _one_each(lines: list[_RosterRow]) -> list[_RosterRow]:
    """Of one person's lines, the last that says yes or no counts. Answers alone join no lines."""
    index, entries = MarkIndex[int](), list[_RosterRow]()
    for line in lines:
        place = next((at for kind in KINDS[:-1] for at in index.find(line.marks, kind)), None)
        if place is None:
            for at in index.find(line.marks, ANSWERS) if line.consents is False else ():
                if entries[at].consents and line.nameless:
                    line.problem = f"this no has the answers of line {entries[at].line}. {_CODES}"
            index.add(line.marks, len(entries))
            entries.append(line)
        elif line.consents is not None or line.problem:
            earlier, entries[place] = entries[place], line
            if line.consents and earlier.consents and _answers_differ(earlier.marks, line.marks):
                line.problem = (
                    f"line {earlier.line} is the same person with other answers. "
                    "Delete one, or give two people different codes."
                )
            line.marks = earlier.marks | line.marks
    return entries


def _match(entries: list[_RosterRow], enrolled: list[Participant], ledger: Ledger) -> list[Marks]:
    """Tie each entry to someone enrolled or withdrawn, and give the marks of those left over."""
    known = [*(marks_of(ledger, person) for person in enrolled), *ledger.withdrawn_marks]
    index, taken = MarkIndex[int](), set[int]()
    for place, marks in enumerate(known):
        index.add(marks, place)
    # Among equal answers, those who consent are matched first, so a stranger's no excludes nobody.
    waiting = sorted(entries, key=lambda entry: not entry.consents)
    for kind in KINDS:
        for entry in (each for each in waiting if not each.known):
            with suppress(StopIteration):
                place = next(at for at in index.find(entry.marks, kind) if at not in taken)
                taken.add(place)
                entry.known = known[place]
                entry.enrolled = enrolled[place] if place < len(enrolled) else None
    return [marks for place, marks in enumerate(known) if place not in taken]


def _note_doubts(entries: list[_RosterRow], left_over: list[Marks]) -> None:
    """A row that was corrected looks like a newcomer, and a namesake looks like a repeat."""
    theirs = {mark for marks in left_over for mark in marks.items()}
    nameless = {marks.get(_FILE) for marks in left_over if not marks.keys() & KINDS[:-1]}
    overlaps = any(entry.known for entry in entries)
    for entry in (each for each in entries if each.consents is not None):
        marks = entry.marks
        if entry.nameless:
            lost_rows = bool(nameless) and (overlaps or marks[_FILE] in nameless)
            doubt = lost_rows and not (entry.known and entry.consents)
        elif entry.known:
            kind = deciding_kind(marks, entry.known)
            weak = kind == "id" or (kind == "name" and not entry.consents)
            doubt = weak and _answers_differ(marks, entry.known)
        else:
            kinds = ("email", "name") if "code" in marks else ("email", "name", ANSWERS)
            doubt = any((kind, marks.get(kind)) in theirs for kind in kinds)
        if doubt and not entry.problem:
            entry.problem = f"this may be someone new, or someone from an earlier roster. {_CODES}"


def _answers_differ(one: Marks, other: Marks) -> bool:
    return ANSWERS in one and ANSWERS in other and one[ANSWERS] != other[ANSWERS]


def _remember(study: Study, entries: list[_RosterRow], ledger: Ledger) -> None:
    """A code or an address that was added to someone's row tells them apart from now on."""
    learnt = [entry for entry in entries if entry.known and entry.marks.keys() - entry.known.keys()]
    for entry in learnt:
        entry.known |= entry.marks | entry.known  # In place, since the ledger holds the withdrawn.
    study.folder.save_ledger(ledger)
    for entry in learnt:
        if entry.enrolled:
            study.folder.save_participant(
                msgspec.structs.replace(entry.enrolled, marks=entry.known)
            )


def _decline(study: Study, entry: _RosterRow) -> bool:
    """Their data is no longer used. It is not erased, since a cell can be changed by a slip."""
    assert entry.enrolled is not None
    log.warning("warning: line %d is %s, and %s", entry.line, entry.enrolled.id, DECLINED)
    news = not entry.enrolled.declined
    entry.enrolled = msgspec.structs.replace(entry.enrolled, excluded=DECLINED, declined=True)
    study.folder.save_participant(entry.enrolled)
    return news


def _is_new(entry: _RosterRow) -> bool:
    if entry.known and not entry.enrolled:
        log.warning(
            "Line %d has withdrawn, and is left out. Delete it from the roster.", entry.line
        )
    elif entry.enrolled and entry.consents:
        still = ", and stays excluded" * bool(entry.enrolled.excluded)
        log.info("Line %d is already enrolled as %s%s", entry.line, entry.enrolled.id, still)
    elif not entry.enrolled and not entry.consents:
        log.warning("Line %d has not consented, and is left out", entry.line)
    return bool(entry.consents) and not entry.known


def _checked(entry: _RosterRow) -> Applicant:
    if isinstance(entry.applicant, InputError):
        raise entry.applicant
    return replace(entry.applicant, marks=entry.marks)

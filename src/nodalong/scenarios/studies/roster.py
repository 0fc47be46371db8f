"""Enrolling people from a spreadsheet. Columns that no form asks for, names above all, stay out."""

import logging
import re
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

import msgspec

from nodalong.core.errors import InputError
from nodalong.files.tables import UNKNOWN, Row, Table, column_key, read_table
from nodalong.records.study.entries import Ledger, Marks, Participant
from nodalong.records.study.identity import ANSWERS, KINDS, MarkIndex, marks_for, marks_of
from nodalong.scenarios.studies.enrolment import Applicant, admit, applicant
from nodalong.scenarios.studies.forms import questions_in
from nodalong.scenarios.studies.study import Study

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
    "email": re.compile("(your|recipient|participant)?e?mail(address)?"),
    "name": re.compile(
        "(your|recipient|participant)?(full|first|last|given|family|sur|vor|nach)?name"
        "|nom|pr[ée]nom|nombre|apellidos?|naam|isim|participant|subject|person"
    ),
    "id": re.compile("(response|respondent|participant|subject|student|prolificp?)?id"),
}
_NOT_ANSWERS = ("survey preview", "survey test", "spam")  # In Qualtrics' column Status.


@dataclass(eq=False)
class _Entry:
    """A person on the roster. `consents` is None where the cell is empty."""

    line: int
    consents: bool | None
    marks: Marks
    applicant: Applicant | InputError
    enrolled: Participant | None = None
    withdrawn: bool = False


def import_roster(study: Study, path: Path, consent: bool) -> dict[int, Participant]:
    """Those enrolled, by line. `consent` vouches for everyone, where no column says."""
    with study.folder.lock():
        ledger = study.folder.undo_unfinished_import()
        entries, conflicts = _one_each(_entries(study, path, consent, ledger))
        enrolled = study.folder.participants()
        unmatched = _match(entries, enrolled, ledger)
        # A refusal holds even if another row is wrong.
        refusing = [entry for entry in entries if entry.enrolled and entry.consents is False]
        doubtful = _doubtful(entries, unmatched)
        declined = [_decline(study, entry) for entry in refusing if entry not in doubtful]
        new = {entry.line: entry for entry in entries if _is_new(entry)}
        if conflicts:
            raise InputError(f"{path}, {conflicts[0]}")
        if unclear := [entry.line for entry in (*new.values(), *refusing) if entry in doubtful]:
            raise InputError(
                f"{path}, line {unclear[0]}: this may be someone new, or someone from an earlier "
                "roster. Add a `code` column, with each earlier row as it was first imported."
            )
        if not new and not any(declined):
            known = any(entry.enrolled or entry.withdrawn for entry in entries)
            said = "has already been imported, and " * known
            raise InputError(f"{path} {said}has nobody new who has consented")
        applicants = [_checked(entry) for entry in new.values()]
        study.folder.save_ledger(ledger)
        return dict(zip(new, admit(study, applicants), strict=True))


def _entries(study: Study, path: Path, consent: bool, ledger: Ledger) -> list[_Entry]:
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
    status, entries = keys.index("status") if "status" in keys else None, []
    for row in table.rows():
        if row.line > MAX_ROWS:
            raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows")
        if status is not None and row.cells[status].casefold() in _NOT_ANSWERS:
            log.info("Line %d is a test of the survey, and is left out", row.line)
            continue
        filled = ["" if cell.casefold() in UNKNOWN else cell for cell in row.cells]
        cells = {name: filled[index] for name, index in columns.items()}
        who = {kind: " ".join(filled[i] for i in found) for kind, found in identifying.items()}
        consents = _consents(table, row, cells.pop("consent", "yes"))
        person = _applicant(study, table, row, cells)
        answers = person.answers if isinstance(person, Applicant) else None
        marks = marks_for(ledger, who | {"code": cells.get("code", "")}, answers)
        entries.append(_Entry(row.line, consents, marks, person))
    return entries


def _consents(table: Table, row: Row, cell: str) -> bool | None:
    word = cell.casefold().rstrip(".!")
    if word and not (_YES.fullmatch(word) or _NO.fullmatch(word)):
        raise table.error(row.line, f"consent is {cell[:40]!r}. Write yes or no.")
    return bool(_YES.fullmatch(word)) if word else None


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


def _one_each(lines: list[_Entry]) -> tuple[list[_Entry], list[str]]:
    """Of one person's lines, the last that says yes or no counts. Answers alone join no lines."""
    index, entries, conflicts = MarkIndex[int](), list[_Entry](), dict[int, str]()
    for line in lines:
        place = next((at for kind in KINDS[:-1] for at in index.find(line.marks, kind)), None)
        if place is None:
            index.add(line.marks, len(entries))
            entries.append(line)
        elif line.consents is not None:
            earlier, entries[place] = entries[place], line
            line.marks = earlier.marks | line.marks
            if not line.consents:
                conflicts.pop(place, None)
            elif earlier.consents and earlier.marks.get(ANSWERS) != line.marks.get(ANSWERS):
                conflicts[place] = (
                    f"line {line.line}: line {earlier.line} is the same person with other answers. "
                    "Delete one, or give two people different codes."
                )
    return entries, list(conflicts.values())


def _match(entries: list[_Entry], enrolled: list[Participant], ledger: Ledger) -> list[Marks]:
    """Tie each entry to someone enrolled or withdrawn, and give the other enrolled marks."""
    known = [*(marks_of(ledger, person) for person in enrolled), *ledger.withdrawn_marks]
    index, taken = MarkIndex[int](), set[int]()
    for place, marks in enumerate(known):
        index.add(marks, place)
    # Among equal answers, those who consent are matched first, so a stranger's no excludes nobody.
    waiting = sorted(entries, key=lambda entry: not entry.consents)
    for kind in KINDS:
        for entry in (each for each in waiting if not (each.enrolled or each.withdrawn)):
            with suppress(StopIteration):
                place = next(at for at in index.find(entry.marks, kind) if at not in taken)
                taken.add(place)
                entry.withdrawn = place >= len(enrolled)
                entry.enrolled = None if entry.withdrawn else enrolled[place]
    return [marks for place, marks in enumerate(known[: len(enrolled)]) if place not in taken]


def _doubtful(entries: list[_Entry], unmatched: list[Marks]) -> set[_Entry]:
    """With answers alone, a corrected row looks like a newcomer, and a newcomer like a repeat.

    They are enough while the roster holds all of the earlier rows, or none.
    """
    overlaps = any(entry.enrolled or entry.withdrawn for entry in entries)
    if overlaps and any(list(marks) == [ANSWERS] for marks in unmatched):
        return {entry for entry in entries if list(entry.marks) == [ANSWERS]}
    return set()


def _decline(study: Study, entry: _Entry) -> bool:
    """Their data is no longer used. It is not erased, since a cell can be changed by a slip."""
    assert entry.enrolled is not None
    log.warning("warning: line %d is %s, and %s", entry.line, entry.enrolled.id, DECLINED)
    changed = msgspec.structs.replace(entry.enrolled, excluded=DECLINED, declined=True)
    study.folder.save_participant(changed)
    return not entry.enrolled.declined


def _is_new(entry: _Entry) -> bool:
    if entry.withdrawn:
        log.warning(
            "Line %d has withdrawn, and is left out. Delete it from the roster.", entry.line
        )
    elif entry.enrolled and entry.consents:
        still = ", and stays excluded" * bool(entry.enrolled.excluded)
        log.info("Line %d is already enrolled as %s%s", entry.line, entry.enrolled.id, still)
    elif not entry.enrolled and not entry.consents:
        log.warning("Line %d has not consented, and is left out", entry.line)
    return bool(entry.consents) and not (entry.enrolled or entry.withdrawn)


def _checked(entry: _Entry) -> Applicant:
    if isinstance(entry.applicant, InputError):
        raise entry.applicant
    return replace(entry.applicant, marks=entry.marks)

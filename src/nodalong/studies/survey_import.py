"""Taking in the answers that a survey tool collected. Columns that no form asks for stay out."""

import logging
from collections import Counter
from collections.abc import Mapping
from pathlib import Path

import msgspec

from nodalong.core.errors import DamagedFileError, InputError, choice
from nodalong.files.strict import spelled
from nodalong.files.tables import UNKNOWN, Row, Table, column_key, read_table
from nodalong.records.study.entries import Participant, Take, VisitLog
from nodalong.studies.forms import Forms, answered, merged, questions_in
from nodalong.studies.roster import MAX_ROWS, is_a_trial_run, refuses
from nodalong.studies.study import Study

log = logging.getLogger(__name__)

_WHO, _WHICH = ("participant", "code"), ("trial", "condition")


class ImportedAnswers(msgspec.Struct):
    """What an import did. `left_out` has the reason for each line that was not stored."""

    answers: int = 0
    participants: list[str] = []
    left_out: dict[int, str] = {}


def import_answers(
    study: Study, path: Path, renamed: Mapping[str, str], replace: bool
) -> ImportedAnswers:
    """If a line is wrong, nothing is stored. Importing the same table again changes nothing."""
    survey, folder = _Survey(study, path, renamed), study.folder
    done, rows = ImportedAnswers(), dict[str, list[Row]]()
    damage: list[str] = []
    people = _index(folder.participants(damage))
    nobody = "it names nobody who is enrolled" + " and whose record can be read" * bool(damage)
    for row in survey.table.rows():
        if row.line > MAX_ROWS:
            raise InputError(f"{path} is over the limit of {MAX_ROWS:,} rows")
        cells = dict(zip(map(column_key, survey.table.columns), row.cells, strict=True))
        by_id, by_code = (people.get((key, _plain(survey.cell(row, key)))) for key in _WHO)
        person = by_id or by_code
        if is_a_trial_run(cells):
            done.left_out[row.line] = "it is a test of the survey"
        elif refuses(survey.cell(row, "consent")):
            done.left_out[row.line] = "it says no to consent. Exclude or withdraw that person"
        elif person is None:
            done.left_out[row.line] = nobody
        elif by_code and by_code.id != person.id:
            cause = f"the participant is {person.id}, but the code is that of {by_code.id}"
            raise survey.table.error(row.line, f"{cause}. Correct one of them.")
        else:
            rows.setdefault(person.id, []).append(row)
    simulated = folder.ledger().simulated
    for who, own in list(rows.items()):  # Every line is tried on a copy before any is stored.
        try:
            visit = folder.log(who, simulated)
        except DamagedFileError as error:
            damage.append(str(error))
            done.left_out |= {row.line: f"{who}'s visit cannot be read" for row in rows.pop(who)}
            continue
        if not folder.participant(who).excluded:
            survey.store(own, visit, replace)
    survey.stored = 0
    for who, own in rows.items():
        with folder.lock_person(folder.id_of(who)):  # So neither a visit nor a withdrawal crosses.
            visit = folder.log(who, simulated)
            left_out = {row.line: f"{who} is excluded" for row in own}
            if not folder.participant(who).excluded:
                left_out = survey.store(own, visit, replace)
            if len(left_out) < len(own):
                folder.save_log(who, simulated, visit)
                done.participants.append(who)
        done.left_out |= left_out
    done.answers = survey.stored
    for sentence in damage:
        log.warning("warning: %s", sentence)
    for line, why in sorted(done.left_out.items()):
        log.warning("Line %d is left out, since %s", line, why)
    return done


class _Survey:
    """A survey tool's table, and which of its columns answer which items."""

    def __init__(self, study: Study, path: Path, renamed: Mapping[str, str]) -> None:
        self._forms, self.stored = study.spec.forms, 0
        self._study = study
        items = [*questions_in(self._forms.after_trial), *questions_in(self._forms.after_visit)]
        wanted = [*_WHO, *_WHICH, "consent", *items]
        sources = {name: name for name in wanted}
        sources |= {choice("item", name, wanted): column for column, name in renamed.items()}
        self.table: Table = read_table(path, list(sources.values()))
        for column in renamed:
            self.table.index(column)
        found = {name: self.table.find(column) for name, column in sources.items()}
        self._columns = {name: at for name, at in found.items() if at is not None}
        hint = "Name one with --column THEIRS=OURS."
        if not self._columns.keys() & set(_WHO):
            raise InputError(f"{path} has no column `participant` or `code`. {hint}")
        if not self._columns.keys() & set(items):
            raise InputError(f"{path} has no column for any of: {', '.join(items[:20])}. {hint}")
        used = self._columns.values()
        if unused := [
            name for at, name in enumerate(self.table.columns) if name and at not in used
        ]:
            log.info("Not stored, since no form asks for them: %s", ", ".join(unused))

    def cell(self, row: Row, name: str) -> str:
        text = row.cells[self._columns[name]] if name in self._columns else ""
        return "" if text.casefold() in UNKNOWN else text

    def store(self, rows: list[Row], visit: VisitLog, replace: bool) -> dict[int, str]:
        """Put one person's answers into their visit, and say why any line has no place there."""
        fresh: set[tuple[int, str]] = set()
        reasons = {
            row.line: self._store_row(row, visit, fresh if replace else None) for row in rows
        }
        return {line: why for line, why in reasons.items() if why}

    def _store_row(self, row: Row, visit: VisitLog, fresh: set[tuple[int, str]] | None) -> str:
        own, closing = (
            {key: cell for key in questions_in(forms) if (cell := self.cell(row, key))}
            for forms in (self._forms.after_trial, self._forms.after_visit)
        )
        which = any(self.cell(row, name) for name in _WHICH)
        # An item that both moments ask belongs to the trial if the row names one.
        own = {key: cell for key, cell in own.items() if which or key not in closing}
        closing = {key: cell for key, cell in closing.items() if key not in own}
        take = self._take(row, visit) if own else None
        if not visit.trials or (own and not take):
            return "there is no such trial yet, or it does not count"
        if not (own or closing):
            return "it has no answers"
        if take:
            self._merge(row, take, self._forms.after_trial, own, fresh)
        if closing:
            self._merge(row, visit, self._forms.after_visit, closing, fresh)
        return ""

    def _take(self, row: Row, visit: VisitLog) -> Take | None:
        number, condition = (self.cell(row, name) for name in _WHICH)
        takes = visit.trials
        if condition:
            names = {t.slot.name: self._names_of(t.slot.condition) for t in takes}
            known = [name for cell in self._study.conditions for name in self._names_of(cell)]
            if (condition := spelled(condition, known)) not in known:
                raise self.table.error(row.line, f"{condition[:40]!r} is not a condition")
            takes = [take for take in takes if condition in names[take.slot.name]]
        if number:
            wanted = self.table.number(number.removeprefix("trial-"), row.line)
            takes = [take for take in takes if take.slot.number == wanted]
        if len(takes) > 1 or (not (number or condition) and self._study.spec.trials > 1):
            cause = "these answers are about one trial. Say which, in a column `trial`."
            raise self.table.error(row.line, cause)
        return takes[0] if takes else None

    def _names_of(self, cell: str) -> list[str]:
        """A condition may be named with its group or without."""
        return [cell, cell.removeprefix(f"{self._study.group_of([cell])}+")]

    def _merge(
        self,
        row: Row,
        into: Take | VisitLog,
        forms: Forms,
        given: dict[str, str],
        fresh: set[tuple[int, str]] | None,
    ) -> None:
        """`fresh` are this import's answers. Older ones may be replaced, unless it is None."""
        try:
            answers, unanswered = answered(forms, merged(forms, into.answers, given))
        except InputError as error:
            raise self.table.error(row.line, str(error)) from None
        earlier = into.answers or {}
        for key in (key for key in given if earlier.get(key, answers[key]) != answers[key]):
            if fresh is None or (id(into), key) in fresh:
                cause = f"{key} differs from an earlier line, or from the answer that is stored"
                hint = "Delete one line" + ", or add --replace" * (fresh is None)
                raise self.table.error(row.line, f"{cause}. {hint}.")
        if fresh is not None:
            fresh.update((id(into), key) for key in given)
        self.stored += sum(earlier.get(key) != answers[key] for key in given)
        into.answers, into.unanswered = earlier | answers, unanswered


def _index(people: list[Participant]) -> dict[tuple[str, str], Participant]:
    """A code that two people share, once it is written plainly, names neither."""
    index = {("participant", _plain(person.id)): person for person in people}
    codes = [_plain(person.code) for person in people]
    counts = Counter(codes)
    unique = ((code, p) for code, p in zip(codes, people, strict=True) if counts[code] == 1)
    return index | {("code", code): person for code, person in unique if code}


def _plain(name: str) -> str:
    """A spreadsheet turns 007 into 7."""
    return (name.lstrip("0") or "0") if name.isdecimal() else name.casefold()

"""A tidy table that a user brings, as the measurements of one measure."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nodalong.core.errors import InputError, unknown_name
from nodalong.core.value import Array
from nodalong.files.tables import Row, Table, read_table
from nodalong.studies.statistics.sample import Measurement

MAX_ROWS = 2_000_000
_LARGEST = 1e60  # Its fourth power must still be a number.
_PERSON = ("participant", "participant_id", "subject", "person", "id")
_NO_LEVEL = ("", "NA", "#N/A", "NaN", "nan")  # "na" and "none" may be levels.
_TRUTHS = {"true": "1", "false": "0"}
_WHOLE = re.compile(r"(-?\d+)[.,]0+")  # A column with a gap comes out of pandas as 1.0 and 2.0.
_CODES = (-9999, -999, -99, -9, 99, 999, 9999)  # What other tools store for no answer.
_MAX_NAMED = 12


@dataclass(frozen=True)
class ScaleKey:
    """How a measure is made from items: their mean, after turning round the `reversed` ones."""

    items: Sequence[str]
    reversed: Sequence[str] = ()
    span: tuple[float, float] | None = None


@dataclass
class TidyTable:
    """The rows that are analysed. `keyed` has their items, if the measure is a scale."""

    measurements: list[Measurement]
    levels: dict[str, list[str]]
    keyed: Array
    notes: list[str] = field(default_factory=list)

    def hints(self, within: Sequence[str]) -> Iterator[str]:
        """The usual reasons why cells are empty: a factor of the wrong kind, or a slip."""
        given = [each for each in self.measurements if each.value is not None]
        for factor, levels in self.levels.items():
            met = {(each.person, each.levels[factor]) for each in given}
            people = Counter(level for _, level in met)
            if factor in within and len(met) == len({who for who, _ in met}):
                yield f"Each person has only one {factor}. If those are groups, use --between."
            elif len(levels) <= _MAX_NAMED and 2 * min(people.values()) < max(people.values()):
                counts = ", ".join(f"{level} ({people[level]})" for level in levels)
                yield f"The levels of {factor}, with their numbers of people, are {counts}."


def read_tidy(
    path: Path,
    key: ScaleKey,
    between: Sequence[str],
    within: Sequence[str],
    keep: Mapping[str, Sequence[str]],
    order: str | None,
) -> TidyTable:
    """A plain measure is a `key` of one item. With `order`, rows are sorted by that column."""
    factors = [*between, *within]
    table = read_table(path, [_PERSON[0], *factors, *key.items])
    person = table.index(*_PERSON)
    columns, items = ([table.index(name) for name in names] for names in (factors, key.items))
    if len({person, *columns, *items}) < 1 + len(columns) + len(items):
        raise InputError("a column is named twice among the participant, factors and measure")
    rows = _kept(table, keep)
    if order:
        rows.sort(key=lambda row: _position(table, row, order))
    keyed = np.array([[_value(table, row, at, key) for at in items] for row in rows])
    notes = [] if key.span else list(_codes_in(keyed))
    if key.span:
        turned = [table.index(name) in map(table.index, key.reversed) for name in key.items]
        keyed[:, turned] = sum(key.span) - keyed[:, turned]
    spellings: dict[int, dict[str, str]] = {at: {} for at in (person, *columns)}
    measurements, unplaced, groups = [], [], dict[tuple[str, str], str]()
    placed = [not any(row.cells[at] in _NO_LEVEL for at in spellings) for row in rows]
    for row, value, has_place in zip(rows, keyed.mean(axis=1).tolist(), placed, strict=True):
        cells = [row.cells[at] for at in spellings]
        who, *levels = (
            known.setdefault(_plain(cell), cell)
            for known, cell in zip(spellings.values(), cells, strict=True)
        )
        if not has_place:
            unplaced += [row.line] * (not math.isnan(value))
            continue
        own = dict(zip(factors, levels, strict=True))
        for factor in between:
            if (first := groups.setdefault((who, factor), own[factor])) != own[factor]:
                cause = f"{who} has both {first} and {own[factor]} as their {factor}"
                hint = "If everyone meets each, use --within. Two people cannot share an id."
                raise table.error(row.line, f"{cause}. {hint}")
        measurements.append(Measurement(who, own, None if math.isnan(value) else value))
    found = TidyTable(measurements, _levels(table, measurements, factors), keyed[placed], notes)
    for factor, tested in found.levels.items():
        if empty := sorted({each.levels[factor] for each in measurements} - set(tested)):
            names = ", ".join(empty[:_MAX_NAMED])
            notes.append(f"Nobody has a value for {factor} = {names}, so the tests leave that out.")
    if unplaced:
        notes.append(
            f"{len(unplaced)} row(s) lack a participant or a level, and are left out. "
            f"The first is line {min(unplaced)}."
        )
    return found


def _plain(text: str) -> str:
    whole = _WHOLE.fullmatch(text)
    return whole[1] if whole else unicodedata.normalize("NFKC", text).casefold()


def _codes_in(values: Array) -> Iterator[str]:
    coded = np.isin(values, _CODES)
    if not coded.any() or not (rest := values[~coded & ~np.isnan(values)]).size:
        return
    for code in np.unique(values[coded]):
        if max(code - rest.max(), rest.min() - code) > np.ptp(rest):
            yield (
                f"{code:g} lies far from the other values, and is analysed as a number. "
                "If it stands for a missing value, empty those cells."
            )


def _kept(table: Table, keep: Mapping[str, Sequence[str]]) -> list[Row]:
    wanted = {table.index(name): set(map(_plain, values)) for name, values in keep.items()}
    rows, held = [], {at: dict[str, None]() for at in wanted}
    for row in table.rows():
        if row.line > MAX_ROWS:
            raise InputError(f"{table.path} is over the limit of {MAX_ROWS:,} rows")
        for at, cells in held.items():
            cells[row.cells[at]] = None
        if all(_plain(row.cells[at]) in values for at, values in wanted.items()):
            rows.append(row)
    for name, values in keep.items():
        known = set(map(_plain, cells := held[table.index(name)]))
        for value in (value for value in values if known and _plain(value) not in known):
            raise unknown_name(f"value of {name}", value, list(cells)[:100])
    if not rows:
        raise InputError(f"{table.path} has no rows" + " that --keep lets through" * bool(keep))
    return rows


def _position(table: Table, row: Row, order: str) -> float:
    if math.isnan(position := table.number(row.cells[table.index(order)], row.line)):
        raise table.error(row.line, f"{order} is empty, so the order is not known")
    return position


def _value(table: Table, row: Row, at: int, key: ScaleKey) -> float:
    cell, column = row.cells[at], table.columns[at]
    try:
        value = table.number(_TRUTHS.get(cell.casefold(), cell), row.line)
    except InputError:
        cause = f"{column} is {cell[:40]!r}, which is not a number"
        raise table.error(row.line, f"{cause}. Correct it, or leave the cell empty.") from None
    low, high = key.span or (-_LARGEST, _LARGEST)
    if value < low or value > high:
        where = f"{low:g} to {high:g}" if key.span else "what can be analysed"
        raise table.error(row.line, f"{column} is {cell[:40]}, outside {where}")
    return value


def _levels(
    table: Table, measurements: list[Measurement], factors: list[str]
) -> dict[str, list[str]]:
    """As R orders them: by number if all are numbers, and otherwise by the alphabet."""
    given = [each.levels for each in measurements if each.value is not None]
    if not given:
        raise InputError(f"{table.path}: no row has a value of the measure and every factor")
    levels = {}
    for factor in factors:
        names = sorted({each[factor] for each in given}, key=str.casefold)
        if len(names) < 2:
            raise InputError(f"{table.path}: {factor} is always {names[0]}, so it cannot be tested")
        numeric = all(name.removeprefix("-").replace(".", "", 1).isdecimal() for name in names)
        levels[factor] = sorted(names, key=float) if numeric else names
    return levels

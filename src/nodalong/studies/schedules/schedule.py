"""A schedule: who gets which conditions in which order, and what is off about it."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import count, product
from math import prod
from random import Random
from typing import NamedTuple

from nodalong.core.errors import InputError
from nodalong.core.seeds import stream
from nodalong.files.tables import table_text
from nodalong.studies.schedules.allocation import allocate, stratum_sizes
from nodalong.studies.schedules.balance import Balance
from nodalong.studies.schedules.williams import can_balance, sequences

MAX_CONDITIONS = 200
MAX_TRIALS = 1_000_000  # Over all participants.
JOINER = "+"


class ScheduleRow(NamedTuple):
    """One participant's order. `place` counts from 1 within the stratum."""

    stratum: str
    place: int
    conditions: tuple[str, ...]
    group: str = ""


@dataclass(frozen=True)
class Schedule:
    """Each participant's order of conditions.

    `notes` say what could not be balanced, and which numbers could be.
    """

    conditions: tuple[str, ...]
    rows: tuple[ScheduleRow, ...]
    notes: tuple[str, ...]

    @property
    def balance(self) -> Balance:
        return Balance(self.conditions, (row.conditions for row in self.rows))

    @property
    def columns(self) -> list[str]:
        added = ["stratum"] * self._stratified + ["group"] * bool(self.rows[0].group)
        return ["participant", "trial", "block", "condition", *added]

    def lines(self) -> Iterator[list[str | int]]:
        size = len(self.conditions)
        for number, row in enumerate(self.rows, 1):
            for index, condition in enumerate(row.conditions):
                line: list[str | int] = [pseudonym(number), index + 1, index // size + 1, condition]
                yield line + [row.stratum] * self._stratified + [row.group] * bool(row.group)

    def csv(self) -> str:
        return table_text(self.columns, self.lines())

    @property
    def _stratified(self) -> bool:
        return bool(self.rows[0].stratum)


def pseudonym(number: int) -> str:
    return f"P{number:02}"


def crossed(factors: Sequence[Sequence[str]], kind: str) -> tuple[str, ...]:
    """Every combination of one level from each factor, such as `happy+near`."""
    if prod(map(len, factors)) > MAX_CONDITIONS:
        raise InputError(f"there are more {kind} than the limit of {MAX_CONDITIONS}")
    names = tuple(JOINER.join(levels) for levels in product(*factors))
    folded = [name.casefold() for name in names]
    if twice := [name for name in names if folded.count(name.casefold()) > 1]:
        raise InputError(f"{twice[0]!r} is among the {kind} twice")
    return names


def make_schedule(
    conditions: Sequence[str],
    participants: int,
    trials: int,
    seed: int,
    strata: Sequence[str],
    groups: Sequence[str] = ("",),
    earlier_sizes: Sequence[int] = (),
) -> Schedule:
    """`strata` and `groups` are a single empty name if there are none.

    Rows keep the groups that they had when the study had its `earlier_sizes`.
    """
    if not conditions or not strata or not groups:
        raise InputError("name at least one condition, and one level of each kind of stratum")
    if participants < len(strata) or trials < 1:
        raise InputError("a schedule needs at least one trial, and a participant in each stratum")
    if participants * trials > MAX_TRIALS:
        raise InputError(f"participants times trials is over the limit of {MAX_TRIALS:,}")
    if participants < len(groups):
        raise InputError(f"{len(groups)} groups need at least {len(groups)} participants")
    if not groups[0]:
        counts = stratum_sizes(participants, len(strata))
        rows = _rows(conditions, dict(zip(strata, counts, strict=True)), trials, seed, "")
        return Schedule(tuple(conditions), rows, tuple(_notes(conditions, rows, strata, trials)))
    assigned = allocate(groups, strata, [*earlier_sizes, participants], seed)
    by_seat = {}
    for group in groups:
        places = {s: [at + 1 for at, g in enumerate(assigned[s]) if g == group] for s in strata}
        for row in _rows(conditions, {s: len(places[s]) for s in strata}, trials, seed, group):
            place = places[row.stratum][row.place - 1]
            by_seat[place, strata.index(row.stratum)] = row._replace(place=place)
    rows = tuple(by_seat[seat] for seat in sorted(by_seat))
    return Schedule(
        tuple(conditions), rows, tuple(_notes(conditions, rows, strata, trials, groups))
    )


def _rows(
    conditions: Sequence[str], counts: dict[str, int], trials: int, seed: int, group: str
) -> tuple[ScheduleRow, ...]:
    """The Williams squares of one group, which has so many people in each stratum."""
    rng = Random(int(stream(seed, "schedule", *filter(None, [group])).integers(2**63)))
    n = len(conditions)
    names = rng.sample(list(conditions), n)
    seats = _seats(n, counts)
    numbered = sequences(n, [stratum for stratum, _ in seats], trials, rng) if seats else []
    return tuple(
        ScheduleRow(stratum, place, tuple(names[index] for index in order), group)
        for (stratum, place), order in zip(seats, numbered, strict=True)
    )


def _seats(n: int, counts: dict[str, int]) -> list[tuple[str, int]]:
    """Strata take turns at whole squares, so that a larger study begins as the smaller did.

    Those left over from each stratum come last, and share squares.
    """
    size, strata, participants = n * (1 + n % 2), list(counts), sum(counts.values())
    turns = sorted(
        (place // size if place < people // n * n else participants, index, place)
        for index, people in enumerate(counts.values())
        for place in range(people)
    )
    return [(strata[index], place + 1) for _, index, place in turns]


def _notes(
    conditions: Sequence[str],
    rows: Sequence[ScheduleRow],
    strata: Sequence[str],
    trials: int,
    groups: Sequence[str] = ("",),
) -> Iterator[str]:
    n = len(conditions)
    if trials % n:
        yield (
            f"{trials} trials do not make whole blocks of {n}, so a person meets some conditions "
            f"more often than others. Use {_nearest(trials, n)} trials."
        )
    parts = len(strata) * len(groups)
    sizes = _nearest(len(rows), n * parts, lambda squares: can_balance(n, squares, trials))
    advice = f"Use {sizes} participants."

    def faults_of(own: list[tuple[str, ...]], shares: int) -> str:
        uneven = [f"it has {len(own)} participants"] * (len(own) * shares != len(rows))
        return ", and ".join(uneven + Balance(conditions, own).faults())

    for group in groups:
        if faults := faults_of([r.conditions for r in rows if r.group == group], len(groups)):
            where = f"in {group}, " * bool(group)
            yield f"Not balanced with {len(rows)} participants: {where}{faults}. {advice}"
            return
    for stratum, group in product(strata, groups) if len(strata) > 1 else ():
        own = [row.conditions for row in rows if (row.stratum, row.group) == (stratum, group)]
        if faults := faults_of(own, parts):
            where = " and ".join(filter(None, (stratum, group)))
            yield f"Strata are not balanced. In {where}, {faults}. {advice}"
            return


def _nearest(number: int, unit: int, fits: Callable[[int], bool] = lambda _: True) -> str:
    """The multiples of `unit` on either side, of those whose count of units `fits`."""
    sides = range((number - 1) // unit, 0, -1), count(number // unit + 1)
    found = (next(filter(fits, side), 0) for side in sides)
    return " or ".join(str(units * unit) for units in found if units)

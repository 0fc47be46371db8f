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
        return ["participant", "trial", "block", "condition"] + ["stratum"] * self._stratified

    def lines(self) -> Iterator[list[str | int]]:
        size = len(self.conditions)
        for number, row in enumerate(self.rows, 1):
            for index, condition in enumerate(row.conditions):
                line: list[str | int] = [pseudonym(number), index + 1, index // size + 1, condition]
                yield line + [row.stratum] * self._stratified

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
    conditions: Sequence[str], participants: int, trials: int, seed: int, strata: Sequence[str]
) -> Schedule:
    """`strata` is a single empty name if there are none."""
    if not conditions or not strata:
        raise InputError("name at least one condition, and one level of each kind of stratum")
    if participants < len(strata) or trials < 1:
        raise InputError("a schedule needs at least one trial, and a participant in each stratum")
    if participants * trials > MAX_TRIALS:
        raise InputError(f"participants times trials is over the limit of {MAX_TRIALS:,}")
    rng = Random(int(stream(seed, "schedule").integers(2**63)))
    n = len(conditions)
    names = rng.sample(list(conditions), n)
    seats = _seats(n, participants, strata)
    numbered = sequences(n, [stratum for stratum, _ in seats], trials, rng)
    rows = tuple(
        ScheduleRow(stratum, place, tuple(names[index] for index in order))
        for (stratum, place), order in zip(seats, numbered, strict=True)
    )
    return Schedule(tuple(conditions), rows, tuple(_notes(conditions, rows, strata, trials)))


def _seats(n: int, participants: int, strata: Sequence[str]) -> list[tuple[str, int]]:
    """Strata take turns at whole squares, so that a larger study begins as the smaller did.

    Those left over from each stratum come last, and share squares.
    """
    size = n * (1 + n % 2)
    each, extra = divmod(participants, len(strata))
    counts = [each + (index < extra) for index in range(len(strata))]
    turns = sorted(
        (place // size if place < people // n * n else participants, index, place)
        for index, people in enumerate(counts)
        for place in range(people)
    )
    return [(strata[index], place + 1) for _, index, place in turns]


def _notes(
    conditions: Sequence[str], rows: Sequence[ScheduleRow], strata: Sequence[str], trials: int
) -> Iterator[str]:
    n = len(conditions)
    if trials % n:
        yield (
            f"{trials} trials do not make whole blocks of {n}, so a person meets some conditions "
            f"more often than others. Use {_nearest(trials, n)} trials."
        )
    sizes = _nearest(len(rows), n * len(strata), lambda squares: can_balance(n, squares, trials))
    advice = f"Use {sizes} participants."
    if faults := Balance(conditions, (row.conditions for row in rows)).faults():
        yield f"Not balanced with {len(rows)} participants: {', and '.join(faults)}. {advice}"
    elif len(strata) > 1:
        for stratum in strata:
            own = [row.conditions for row in rows if row.stratum == stratum]
            uneven = [f"it has {len(own)} participants"] * (len(own) * len(strata) != len(rows))
            if faults := uneven + Balance(conditions, own).faults():
                yield f"Strata are not balanced. In {stratum}, {', and '.join(faults)}. {advice}"
                return


def _nearest(number: int, unit: int, fits: Callable[[int], bool] = lambda _: True) -> str:
    """The multiples of `unit` on either side, of those whose count of units `fits`."""
    sides = range((number - 1) // unit, 0, -1), count(number // unit + 1)
    found = (next(filter(fits, side), 0) for side in sides)
    return " or ".join(str(units * unit) for units in found if units)

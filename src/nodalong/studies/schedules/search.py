"""Annealing, for the numbers that Williams squares do not balance as they stand.

Every move keeps blocks whole and positions as even as they are. Rows hold whole blocks, of which
the first `trials` places count.
"""

from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise
from math import exp
from random import Random
from typing import NamedTuple, TypeAlias

_REPEAT_COST = 4
Rows: TypeAlias = list[list[int]]

# Limits are counts, so that the result never depends on the machine's speed.
_MOVES = 80_000
_MOVES_A_TRIAL = 2_000
_WORK = 30_000_000  # Moves times the cells of a block, since a chain may visit each.
_HOT, _COLD = 0.65, 0.28
_COOLING_A_CELL = 100  # Moves from hot to cold, after which it is heated again.
_LOOKS = 4  # For a pair that is too common, before settling for any.


class PairTally:
    """Counts which condition follows which.

    `excess` is the sum of squared counts over its least, so 0 when they differ by at most 1. With
    `cyclic`, each row stands for its whole square, and pairs are counted by their step.
    """

    def __init__(self, n: int, rows: Iterable[Sequence[int]], *, cyclic: bool = False) -> None:
        self._keys = [[(b - a) % n if cyclic else a * n + b for b in range(n)] for a in range(n)]
        self._counts = [0] * n * n
        pairs = [pair for row in rows for pair in pairwise(row)]
        kinds = n - 1 if cyclic else n * (n - 1)
        each, extra = divmod(len(pairs), kinds)
        self._most = each + bool(extra)
        self._repeat_cost = 2 * each + _REPEAT_COST  # Dearer than any pair that it replaces.
        self.excess, self.repeats = -kinds * each**2 - extra * (2 * each + 1), 0
        self.count(pairs, 1)

    def count(self, pairs: Iterable[tuple[int, int]], change: int) -> None:
        keys, counts, excess = self._keys, self._counts, self.excess
        for a, b in pairs:
            if a == b:
                self.repeats += change
                excess += change * self._repeat_cost
            else:
                key = keys[a][b]
                excess += 2 * change * counts[key] + 1
                counts[key] += change
        self.excess = excess

    def total(self, row: Sequence[int]) -> int:
        """How often this row's pairs have been counted so far."""
        return sum(self._counts[self._keys[a][b]] for a, b in pairwise(row))

    def is_crowded(self, a: int, b: int) -> bool:
        return a == b or self._counts[self._keys[a][b]] > self._most


class _Edit(NamedTuple):
    """A change to a row. `joins` are the places after which the pair may have changed."""

    row: int
    order: list[int]
    joins: Sequence[int]


class ScheduleSearch:
    """Improves a schedule's balance.

    Rows of one group are a stratum's. Each method says whether it reached balance.
    """

    def __init__(self, n: int, trials: int, rng: Random) -> None:
        self._n, self._trials, self._rng = n, trials, rng

    def even_squares(self, bases: Rows, groups: Sequence[str]) -> bool:
        """Reorder the first rows of whole squares, for balance in all and in each named group."""
        members: dict[str, Rows] = {}
        for base, group in zip(bases, groups, strict=True):
            members.setdefault(group, []).append(base)
        whole = self._tally(bases, cyclic=True)
        own = {name: [self._tally(rows, cyclic=True)] for name, rows in members.items() if name}

        def propose(row: int, i: int) -> list[_Edit]:
            return [self._swapped(bases, row, i, self._beside(i))]

        return self._anneal(bases, [[whole, *own.get(g, ())] for g in groups], propose, _MOVES)

    def even_rows(self, rows: Rows, groups: Sequence[str], fixed: Rows, effort: float) -> bool:
        """Reorder single rows, which trade only within their group. `fixed` ones only count."""
        mates = {g: [row for row, own in enumerate(groups) if own == g] for g in set(groups)}

        def propose(row: int, i: int) -> list[_Edit]:
            among = mates[groups[row]]
            if i and i % self._n == 0 and self._rng.random() < 0.7:
                return _traded(rows, row, among[self._below(len(among))], i)
            j = self._beside(i)
            return [self._swapped(rows, each, i, j) for each in self._chain(rows, among, row, i, j)]

        moves = int(effort * min(_MOVES, _WORK // (len(rows) * self._n)))
        return self._anneal(rows, [[self._tally(fixed + rows)]] * len(rows), propose, moves)

    def _anneal(
        self,
        rows: Rows,
        tallies: list[list[PairTally]],
        propose: Callable[[int, int], list[_Edit]],
        moves: int,
    ) -> bool:
        """Leave the best rows that were met. Each row counts in its `tallies`."""
        best = excess = sum(tally.excess for tally in {t for own in tallies for t in own})
        kept, cooling = rows[:], min(_COOLING_A_CELL * len(rows) * self._n, moves)
        for move in range(min(moves, _MOVES_A_TRIAL * len(rows) * self._trials)):
            if not best:
                break
            edits = propose(*self._trouble(rows, tallies))
            undo = [_Edit(row, rows[row], joins) for row, _, joins in edits]
            rise = _apply(rows, tallies, edits)
            temperature = _HOT + (_COLD - _HOT) * (move / cooling % 1)
            if rise > 0 and self._rng.random() > exp(-rise / temperature):
                _apply(rows, tallies, undo)
            elif (excess := excess + rise) < best and not tallies[0][0].repeats:
                best, kept = excess, rows[:]
        rows[:] = kept
        return not best

    def _trouble(self, rows: Rows, tallies: list[list[PairTally]]) -> tuple[int, int]:
        """A row and a place in it, most likely at a pair that is too common."""
        for _ in range(_LOOKS):
            row, i = self._below(len(rows)), self._below(self._trials - 1)
            if any(tally.is_crowded(rows[row][i], rows[row][i + 1]) for tally in tallies[row]):
                break
        return row, i + self._below(2)

    def _chain(self, rows: Rows, among: list[int], first: int, i: int, j: int) -> list[int]:
        """The rows that must swap two places together for both to stay as even as they are."""
        chain = [first]
        gained = {i: rows[first][j], j: rows[first][i]}
        for this, other in ((i, j), (j, i)):
            while gained[i] != gained[j]:
                holders = [row for row in among if rows[row][this] == gained[this]]
                if len(holders) < [rows[row][other] for row in among].count(gained[this]):
                    break
                if not (free := [row for row in holders if row not in chain]):
                    return []
                chain.append(free[self._below(len(free))])
                gained[this] = rows[chain[-1]][other]
        return chain

    def _swapped(self, rows: Rows, row: int, i: int, j: int) -> _Edit:
        order = rows[row][:]
        order[i], order[j] = order[j], order[i]
        return _Edit(row, order, [k for k in {i - 1, i, j - 1, j} if 0 <= k < self._trials - 1])

    def _beside(self, i: int) -> int:
        """Another place in the same block."""
        return i - i % self._n + (i + 1 + self._below(self._n - 1)) % self._n

    def _below(self, limit: int) -> int:
        return int(self._rng.random() * limit)

    def _tally(self, rows: Rows, cyclic: bool = False) -> PairTally:
        return PairTally(self._n, (row[: self._trials] for row in rows), cyclic=cyclic)


def _traded(rows: Rows, a: int, b: int, join: int) -> list[_Edit]:
    """Two rows exchange all their blocks from `join` on, which changes only that join."""
    pairs = ((a, b), (b, a)) if a != b else ()
    return [_Edit(own, rows[own][:join] + rows[other][join:], [join - 1]) for own, other in pairs]


def _apply(rows: Rows, tallies: list[list[PairTally]], edits: list[_Edit]) -> int:
    rise = 0
    for row, new, joins in edits:
        old, rows[row] = rows[row], new
        for tally in tallies[row]:
            rise -= tally.excess
            tally.count([(old[k], old[k + 1]) for k in joins], -1)
            tally.count([(new[k], new[k + 1]) for k in joins], 1)
            rise += tally.excess
    return rise

"""Sequences made of Williams squares (Williams 1949), with the joins between blocks balanced too.

A square's rows are one base sequence plus 0, 1, … modulo n. A step of d in the base therefore puts
every pair (a, a + d) side by side once, and carry-over is balanced when all steps are equally used.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import cycle, islice, pairwise
from random import Random

from nodalong.studies.schedules.search import PairTally, Rows, ScheduleSearch

# Plus 0, 3 and 6, these make one square of 9 with every pair once, which no single base can.
# They were found by backtracking. There is no such square of 3, 5 or 7, and none of 11 is known.
_NINE = ([6, 5, 1, 0, 2, 4, 8, 7, 3], [5, 0, 6, 4, 1, 3, 7, 8, 2], [4, 7, 5, 2, 3, 8, 6, 0, 1])
_LOOSENED = 2  # Whole squares that may be reordered to make up for an incomplete one.


def williams_row(n: int) -> list[int]:
    """0, 1, n−1, 2, n−2, …"""
    return [(i + 1) // 2 if i % 2 else -(i // 2) % n for i in range(n)]


def can_balance(n: int, squares: int, trials: int) -> bool:
    """Whether so many whole squares come out balanced. One block of an odd n may not."""
    if n % 2 == 0 or n in (1, len(_NINE[0])) or trials != n:
        return True
    return squares % 2 == 0 if n == 3 else squares > 1


def sequences(n: int, strata: Sequence[str], trials: int, rng: Random) -> Rows:
    """One for each participant, given by their stratum.

    Each run of n is a square, and any left over are part of one.
    """
    if n == 1:
        return [[0] * trials] * len(strata)
    if n == trials == len(_NINE[0]):
        square = [_shifted(base, shift, n) for shift in (0, 3, 6) for base in _NINE]
        return list(islice(cycle(square + [row[::-1] for row in square]), len(strata)))
    squares, spare = divmod(len(strata), n)
    runs = [strata[at * n : at * n + n] for at in range(squares)]
    owners = [run[0] if run.count(run[0]) == n else "" for run in runs]
    bases, search = _bases(n, owners, trials, rng), ScheduleSearch(n, trials, rng)
    _even_squares(bases, owners, search)
    rows = [_shifted(base, shift, n) for base in bases for shift in range(n)]
    if spare:
        rows += _incomplete(n, spare, trials, rows)
        _mend(rows, [owner for owner in (*owners, "") for _ in range(n)], n, search)
    return [row[:trials] for row in rows]


def _even_squares(bases: Rows, owners: list[str], search: ScheduleSearch) -> None:
    """Each stratum by itself, then all together. If both cannot be had, the study comes first."""
    for owner in filter(None, dict.fromkeys(owners)):
        places = [at for at, each in enumerate(owners) if each == owner]
        own = [bases[at] for at in places]
        search.even_squares(own, [""] * len(own))
        for at, base in zip(places, own, strict=True):
            bases[at] = base
    if not search.even_squares(bases, owners) and any(owners):
        search.even_squares(bases, [""] * len(bases))


def _incomplete(n: int, count: int, trials: int, before: Rows) -> Rows:
    """Block by block, each row takes the free row of a square whose pairs are the rarest so far."""
    tally = PairTally(n, (row[:trials] for row in before))
    rows: Rows = [[] for _ in range(count)]
    for block, start in enumerate(range(0, trials, n)):
        free = [_shifted(_first_row(n, len(before) // n + block), shift, n) for shift in range(n)]
        for row in rows:
            last = row[-1:]
            options = (each for each in free if each[:1] != last)
            chosen = min(options, key=lambda each: tally.total(last + each[: trials - start]))
            tally.count(pairwise(last + chosen[: trials - start]), 1)
            free.remove(chosen)
            row += chosen
    return rows


def _mend(rows: Rows, groups: list[str], n: int, search: ScheduleSearch) -> None:
    """Even out an incomplete square by itself, or failing that with the squares before it."""
    whole = len(rows) // n * n
    for start, effort in ((whole, 0.05), (max(whole - _LOOSENED * n, 0), 1.0)):
        loose = rows[start:]
        balanced = search.even_rows(loose, groups[start : len(rows)], rows[:start], effort)
        rows[start:] = loose
        if balanced:
            return


def _bases(n: int, owners: Sequence[str], trials: int, rng: Random) -> Rows:
    """Whole blocks, even where the last is cut short.

    Each join takes the step least used in its square's stratum, and of those the least used in all.
    """
    blocks = [
        [_first_row(n, base + block) for block in range(-(-trials // n))]
        for base in range(len(owners))
    ]
    within: defaultdict[str, Counter[int]] = defaultdict(Counter)
    for owner, own in zip(owners, blocks, strict=True):
        for index, block in enumerate(own):
            within[owner].update((b - a) % n for a, b in pairwise(block[: trials - index * n]))
    used = sum(within.values(), Counter[int]())
    steps = rng.sample(range(1, n), n - 1)
    bases = []
    for owner, (first, *others) in zip(owners, blocks, strict=True):
        base = list(first)
        for block in others:
            step = min(steps, key=lambda step: (within[owner][step], used[step]))
            used[step] += 1
            within[owner][step] += 1
            base += _shifted(block, base[-1] + step, n)
        bases.append(base)
    return bases


def _first_row(n: int, turn: int) -> list[int]:
    """For an odd n, every other square is mirrored, and the two together are balanced."""
    row = williams_row(n)
    return [-condition % n for condition in row] if n % 2 and turn % 2 else row


def _shifted(row: list[int], shift: int, n: int) -> list[int]:
    return [(condition + shift) % n for condition in row]

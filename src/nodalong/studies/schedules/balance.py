"""Counting how balanced some sequences are, whether planned or as they were really run."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import pairwise, permutations


class Balance:
    """Counts positions and pairs. Only conditions with the same `group` can follow each other."""

    def __init__(
        self,
        conditions: Sequence[str],
        orders: Iterable[Sequence[str]],
        group: Callable[[str], str] = lambda _: "",
    ) -> None:
        self.conditions, self._groups = conditions, {name: group(name) for name in conditions}
        self.pairs: Counter[tuple[str, str]] = Counter()
        self.positions: Counter[tuple[int, str]] = Counter()
        self.trials = 0
        for order in orders:
            self.trials = max(self.trials, len(order))
            self.pairs.update(pairwise(order))
            self.positions.update(enumerate(order))

    @property
    def pair_range(self) -> tuple[int, int]:
        """The fewest and the most times that one condition follows another."""
        pairs, groups = permutations(self.conditions, 2), self._groups
        counts = [self.pairs[a, b] for a, b in pairs if groups[a] == groups[b]] or [0]
        return min(counts), max(counts)

    @property
    def position_range(self) -> tuple[int, int]:
        """The fewest and the most times that a condition fills a position."""
        cells = ((at, name) for at in range(self.trials) for name in self.conditions)
        counts = [self.positions[cell] for cell in cells] or [0]
        return min(counts), max(counts)

    @property
    def repeats(self) -> int:
        return sum(self.pairs[name, name] for name in self.conditions)

    def faults(self) -> list[str]:
        (low, high), (fewest, most) = self.position_range, self.pair_range
        faults = [f"a condition fills a position {low} to {high} times"] * (high > low)
        return faults + [f"one follows another {fewest} to {most} times"] * (most > fewest + 1)

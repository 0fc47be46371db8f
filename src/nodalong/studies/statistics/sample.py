"""One measure's values, as one mean for each person and cell."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from itertools import product
from math import prod
from statistics import fmean
from typing import NamedTuple, TypeAlias

import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.value import Array

MAX_CELLS = 1000
FactorLevels: TypeAlias = Mapping[str, Sequence[str]]
# A spread this small, against the size of the values, is only rounding.
_ROUNDING = 1e-12


class Measurement(NamedTuple):
    """One value of a measure, or None where it is missing. `levels` are by factor."""

    person: str
    levels: Mapping[str, str]
    value: float | None


@dataclass(frozen=True)
class CellMeans:
    """The people who have a value in every cell.

    `values` has a row for each person and a column for each combination of within levels, and
    `groups` each person's combination of between levels. The last factor varies fastest.
    `dropped` says why each of the others is left out.
    """

    between: FactorLevels
    within: FactorLevels
    people: list[str]
    groups: Array
    values: Array
    dropped: dict[str, str]

    @property
    def factors(self) -> dict[str, Sequence[str]]:
        return {**self.between, **self.within}

    @property
    def by_group(self) -> list[Array]:
        return [self.values[self.groups == g] for g in range(len(combinations_of(self.between)))]

    @property
    def noise(self) -> float:
        """The largest standard deviation that counts as none."""
        return _ROUNDING * float(np.abs(self.values).max(initial=0))

    def at(self, factor: str, level: str) -> Array:
        """Each person's mean at one level, whatever the other factors are."""
        side = self.between if factor in self.between else self.within
        fits = np.array([cell[factor] == level for cell in combinations_of(side)])
        chosen = self.values[fits[self.groups]] if side is self.between else self.values[:, fits]
        return np.asarray(chosen.mean(axis=1))

    def problem(self) -> str:
        """Why nothing can be tested, or nothing if all is well."""
        if not self.people:
            return "Nobody has a value" + " in every cell" * bool(self.within) + "."
        if not self.factors:
            return "There is only one condition, so there is nothing to compare."
        for cell, rows in zip(combinations_of(self.between), self.by_group, strict=True):
            if len(rows) < 2:
                who = "Only one person" if len(rows) else "Nobody"
                where = f" in the group {named(cell)}" if cell else ""
                return f"{who}{where} has every value, and a test needs at least two."
        if np.ptp(self.values) <= self.noise:
            return f"Every value is {self.values[0, 0]:g}, so there is nothing to test."
        return ""


def combinations_of(factors: FactorLevels) -> list[dict[str, str]]:
    return [dict(zip(factors, levels, strict=True)) for levels in product(*factors.values())]


def named(cell: Mapping[str, str]) -> str:
    return ", ".join(f"{factor} = {level}" for factor, level in cell.items())


def cell_means(
    measurements: Iterable[Measurement], between: FactorLevels, within: FactorLevels
) -> CellMeans:
    """Average each person's trials in each cell, and drop anyone who lacks a cell."""
    if prod(map(len, (*between.values(), *within.values()))) > MAX_CELLS:
        raise InputError(
            f"the factors make more than {MAX_CELLS} cells. Is one of them a measure or an id?"
        )
    groups = {levels: at for at, levels in enumerate(product(*between.values()))}
    cells = list(product(*within.values()))
    found: dict[str, dict[tuple[str, ...], list[float]]] = defaultdict(lambda: defaultdict(list))
    groups_of: dict[str, set[int]] = defaultdict(set)
    for person, levels, value in measurements:
        own = found[person]
        if value is not None:
            groups_of[person].add(groups[tuple(levels[factor] for factor in between)])
            own[tuple(levels[factor] for factor in within)].append(value)
    dropped = {}
    for person, own in found.items():
        if not own:
            dropped[person] = "no value"
        elif len(groups_of[person]) > 1:
            dropped[person] = "has trials in more than one group"
        elif lacking := next((cell for cell in cells if cell not in own), None):
            dropped[person] = f"no value for {named(dict(zip(within, lacking, strict=True)))}"
    people = [person for person in found if person not in dropped]
    values = np.array([[fmean(found[person][cell]) for cell in cells] for person in people])
    group = np.array([min(groups_of[person]) for person in people], dtype=int)
    return CellMeans(between, within, people, group, values.reshape(-1, len(cells)), dropped)

"""Everything that is worked out for one measure."""

from collections.abc import Iterator, Mapping, Sequence
from math import sqrt

import msgspec

from nodalong.studies.statistics.anova import AnovaRow, anova
from nodalong.studies.statistics.comparisons import (
    Contrast,
    PairTest,
    RankTest,
    contrasts,
    half_width,
    pair_tests,
    rank_test,
)
from nodalong.studies.statistics.reliability import Reliability
from nodalong.studies.statistics.sample import (
    CellMeans,
    FactorLevels,
    Measurement,
    cell_means,
    combinations_of,
)

MAX_LEVELS = 12  # A factor with more gets no comparisons of pairs.
MAX_SIMPLE_CELLS = 48
FIRST, BLOCK = "first condition", "block number"


class Inference(msgspec.Struct):
    """One measure's statistics. Tests are two-sided, and intervals are 95% and unadjusted.

    With a `problem`, there are cells and no tests. `left_out` says why each person is `dropped`.
    """

    measure: str
    between: list[str]
    within: list[str]
    n: int
    dropped: list[str]
    left_out: dict[str, str]
    cells: list[dict[str, object]]
    problem: str = ""
    anova: list[AnovaRow] = []
    contrasts: dict[str, list[Contrast]] = {}
    simple_effects: dict[str, list[Contrast]] = {}
    t_tests: dict[str, list[PairTest]] = {}
    rank_tests: list[RankTest] = []
    order_effects: list[AnovaRow] = []
    reliability: Reliability | None = None
    notes: list[str] = []
    sentences: list[str] = []


def infer(measure: str, sample: CellMeans) -> Inference:
    found = Inference(
        measure,
        list(sample.between),
        list(sample.within),
        len(sample.people),
        list(sample.dropped),
        sample.dropped,
        list(_cells(sample)),
        sample.problem(),
    )
    if found.problem:
        return found
    found.anova = anova(sample)
    if all(row.note for row in found.anova):
        found.problem = "People in the same cell all have the same value, so nothing can be tested."
        found.anova = []
        return found
    for factor, levels in sample.factors.items():
        found.rank_tests += filter(None, [rank_test(sample, factor)])
        if len(levels) > MAX_LEVELS:
            found.notes.append(f"{factor} has over {MAX_LEVELS} levels, so pairs are not compared.")
            continue
        found.contrasts[factor] = contrasts(sample, factor)
        found.t_tests[factor] = pair_tests(sample, factor)
        if len(sample.factors) > 1 and len(found.cells) <= MAX_SIMPLE_CELLS:
            found.simple_effects[factor] = contrasts(sample, factor, simple=True)
    return found


def add_order_effects(
    found: Inference, trials: Sequence[Measurement], between: FactorLevels, within: FactorLevels
) -> None:
    """Test whether it matters which condition came first, and whether later blocks differ.

    `trials` are in the order in which each person did them.
    """
    if found.problem or not within:
        return
    firsts: dict[str, str] = {}
    met: dict[tuple[str, str], int] = {}
    marked = []
    for person, levels, value in trials:
        cell = "+".join(levels[factor] for factor in within)
        met[person, cell] = met.get((person, cell), 0) + 1
        added = {FIRST: firsts.setdefault(person, cell), BLOCK: str(met[person, cell])}
        marked.append(Measurement(person, {**levels, **added}, value))
    starts, blocks = sorted(set(firsts.values())), [str(n + 1) for n in range(max(met.values()))]
    if len(starts) < 2:
        found.notes.append(
            "Everyone began with the same condition, so order may explain an effect."
        )
    elif len(starts) > MAX_LEVELS or len(found.cells) > MAX_SIMPLE_CELLS:
        found.notes.append("There are too many conditions to test which came first.")
    else:
        _add_tests(found, FIRST, cell_means(marked, {**between, FIRST: starts}, within))
    if 1 < len(blocks) <= MAX_LEVELS and len(found.cells) <= MAX_SIMPLE_CELLS:
        _add_tests(found, BLOCK, cell_means(marked, between, {**within, BLOCK: blocks}))


def _add_tests(found: Inference, factor: str, sample: CellMeans) -> None:
    if problem := sample.problem():
        found.notes.append(f"The {factor} could not be tested. {problem}")
    else:
        found.order_effects += [row for row in anova(sample) if factor in row.effect.split(":")]


def _cells(sample: CellMeans) -> Iterator[dict[str, object]]:
    for group, rows in zip(combinations_of(sample.between), sample.by_group, strict=True):
        for cell, values in zip(combinations_of(sample.within), rows.T, strict=True):
            n, mean = len(values), float(values.mean()) if len(values) else None
            row: dict[str, object] = {**_as_columns(group | cell), "n": n, "mean": mean}
            row |= dict.fromkeys(("sd", "ci_low", "ci_high"))
            if mean is not None and n > 1:
                half = half_width((sd := float(values.std(ddof=1))) / sqrt(n), n - 1)
                row |= {"sd": sd, "ci_low": mean - half, "ci_high": mean + half}
            yield row


def _as_columns(levels: Mapping[str, str]) -> dict[str, str]:
    taken = ("n", "mean", "sd", "ci_low", "ci_high", "measure", "role")
    return {f"factor_{name}" if name in taken else name: level for name, level in levels.items()}

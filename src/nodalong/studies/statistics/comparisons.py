"""Comparing the levels of one factor: the model's contrasts, t tests and rank tests."""

from collections.abc import Mapping, Sequence
from itertools import combinations
from math import exp, inf, lgamma, sqrt
from typing import TypeVar

import msgspec
import numpy as np
from msgspec.structs import replace
from scipy import special

from nodalong.core.value import Array
from nodalong.studies.statistics.anova import ALPHA, is_flat, moments_of, noncentrality
from nodalong.studies.statistics.sample import CellMeans, FactorLevels, combinations_of

_DIGITS = 9  # Values are rounded before ranking, so that floating-point noise breaks no tie.
_LARGEST_T = 300.0  # Beyond it the noncentral t is slow, and a normal interval is as good.
_FLAT = "People do not differ at all here, so there is no test."


class Contrast(msgspec.Struct, frozen=True, omit_defaults=True):
    """A difference between two levels, with groups weighed alike and their error pooled."""

    contrast: str
    estimate: float
    at: str = ""
    se: float | None = None
    df: int | None = None
    t: float | None = None
    ci_low: float | None = None
    ci_high: float | None = None
    p: float | None = None
    p_holm: float | None = None
    note: str = ""


class PairTest(msgspec.Struct, frozen=True, omit_defaults=True):
    """Welch's or the paired t test, and Mann-Whitney's or Wilcoxon's, ignoring other factors.

    A paired `hedges_g` is in SDs of the differences, and `hedges_g_av` in SDs of the two levels.
    """

    contrast: str
    test: str
    difference: float
    ci_low: float | None = None
    ci_high: float | None = None
    t: float | None = None
    df: float | None = None
    p: float | None = None
    p_holm: float | None = None
    hedges_g: float | None = None
    g_low: float | None = None
    g_high: float | None = None
    hedges_g_av: float | None = None
    student_t: float | None = None
    student_p: float | None = None
    rank_statistic: float | None = None
    rank_p: float | None = None
    note: str = ""


class RankTest(msgspec.Struct, frozen=True):
    """Kruskal and Wallis's test or Friedman's, over three or more levels."""

    effect: str
    test: str
    chi2: float
    df: int
    p: float


Tested = TypeVar("Tested", Contrast, PairTest)


def with_holm(rows: Sequence[Tested]) -> list[Tested]:
    tested = sorted((row.p, at) for at, row in enumerate(rows) if row.p is not None)
    adjusted, highest = list(rows), 0.0
    for rank, (p, at) in enumerate(tested):
        highest = max(highest, min(p * (len(tested) - rank), 1.0))
        adjusted[at] = replace(rows[at], p_holm=highest)
    return adjusted


def half_width(se: float, df: float) -> float:
    return se * float(special.stdtrit(df, 1 - ALPHA / 2))


def contrasts(sample: CellMeans, factor: str, simple: bool = False) -> list[Contrast]:
    """Every pair of levels. With `simple`, at each combination of the other factors' levels."""
    moments, rows = moments_of(sample), []
    others = {name: levels for name, levels in sample.factors.items() if name != factor}
    df = int(moments.df)
    for at in combinations_of(others if simple else {}):
        for first, second in combinations(sample.factors[factor], 2):
            across, inside = (
                _weights(side, at | {factor: first}) - _weights(side, at | {factor: second})
                if factor in side
                else _weights(side, at)
                for side in (sample.between, sample.within)
            )
            estimate = float(across @ moments.means @ inside)
            error = float(inside @ moments.products @ inside)
            row = Contrast(f"{first} - {second}", estimate, ", ".join(at.values()))
            if is_flat(error, df, moments, sample.noise):
                rows.append(replace(row, note=_FLAT))
                continue
            se = sqrt(error / df * float((across**2 / moments.sizes).sum()))
            rows.append(replace(row, se=se, **_t_test(estimate, se, df)))
    return with_holm(rows)


def pair_tests(sample: CellMeans, factor: str) -> list[PairTest]:
    test = _paired if factor in sample.within else _welch
    return with_holm(
        [
            test(f"{a} - {b}", sample.at(factor, a), sample.at(factor, b), sample.noise)
            for a, b in combinations(sample.factors[factor], 2)
        ]
    )


def rank_test(sample: CellMeans, factor: str) -> RankTest | None:
    """None with two levels, whose rank test is among `pair_tests`, or if all values tie."""
    levels = [_rounded(sample.at(factor, level)) for level in sample.factors[factor]]
    paired = factor in sample.within
    if len(levels) < 3 or not np.ptp(levels if paired else np.concatenate(levels), axis=0).any():
        return None
    from scipy import stats  # It is slow to import, and two levels do without it.

    name, test = (
        ("Friedman", stats.friedmanchisquare) if paired else ("Kruskal-Wallis", stats.kruskal)
    )
    chi2, p = test(*levels)
    return RankTest(factor, name, float(chi2), len(levels) - 1, float(p))


def _weights(factors: FactorLevels, chosen: Mapping[str, str]) -> Array:
    """Of a plain mean over the cells that have the chosen levels."""
    cells = combinations_of(factors)
    fits = np.array([all(chosen.get(f, level) == level for f, level in c.items()) for c in cells])
    return np.asarray(fits / fits.sum())


def _t_test(estimate: float, se: float, df: float) -> dict[str, float]:
    t, half = estimate / se, half_width(se, df)
    p = 2 * float(special.stdtr(df, -abs(t)))
    return {"t": t, "df": df, "p": p, "ci_low": estimate - half, "ci_high": estimate + half}


def _paired(name: str, a: Array, b: Array, noise: float) -> PairTest:
    differences, n = a - b, len(a)
    mean, sd = float(differences.mean()), float(differences.std(ddof=1))
    if sd <= noise:
        return PairTest(name, "paired", mean, note=_FLAT)
    test = _t_test(mean, sd / sqrt(n), n - 1)
    sizes = _hedges(test["t"], n - 1, 1 / sqrt(n))
    if sizes:
        sizes["hedges_g_av"] = sizes["hedges_g"] * sd / sqrt((a.var(ddof=1) + b.var(ddof=1)) / 2)
    if len(moved := (rounded := _rounded(differences))[rounded != 0]):
        ranks = _ranks(abs(moved))
        sizes |= _rank_sum_test(ranks[moved > 0].sum(), ranks.sum() / 2, (ranks**2).sum() / 4)
    return replace(PairTest(name, "paired", mean), **_floats(test | sizes))


def _welch(name: str, a: Array, b: Array, noise: float) -> PairTest:
    mean, counts = float(a.mean() - b.mean()), np.array([len(a), len(b)])
    variances, df = np.array([a.var(ddof=1), b.var(ddof=1)]), len(a) + len(b) - 2
    if (pooled := sqrt((counts - 1) @ variances / df)) <= noise:
        return PairTest(name, "welch", mean, note=_FLAT)
    errors, unit = variances / counts, sqrt((1 / counts).sum())
    test = _t_test(mean, sqrt(errors.sum()), errors.sum() ** 2 / (errors**2 / (counts - 1)).sum())
    student = _t_test(mean, pooled * unit, df)
    test |= {"student_t": student["t"], "student_p": student["p"]} | _hedges(student["t"], df, unit)
    if np.ptp(ranks := _ranks(_rounded(np.concatenate([a, b])))):
        u, pairs = ranks[: len(a)].sum() - len(a) * (len(a) + 1) / 2, len(a) * len(b)
        test |= _rank_sum_test(u, pairs / 2, pairs * ranks.var(ddof=1) / len(ranks))
    return replace(PairTest(name, "welch", mean), **_floats(test))


def _ranks(values: Array) -> Array:
    """Values that tie share the mean of their ranks."""
    _, which, counts = np.unique(values, return_inverse=True, return_counts=True)
    return np.asarray((counts.cumsum() - (counts - 1) / 2)[which])


def _rank_sum_test(statistic: float, mean: float, variance: float) -> dict[str, float]:
    """By the normal approximation, with the correction for continuity."""
    z = max(abs(statistic - mean) - 0.5, 0) / sqrt(variance)
    return {"rank_statistic": statistic, "rank_p": 2 * float(special.ndtr(-z))}


def _hedges(t: float, df: int, unit: float) -> dict[str, float]:
    """With the exact correction, which one degree of freedom does not allow."""
    if df < 2:
        return {}
    unit *= exp(lgamma(df / 2) - lgamma((df - 1) / 2)) / sqrt(df / 2)
    if abs(t) < _LARGEST_T:
        low, high = noncentrality(lambda shift: special.nctdtr(df, shift, t), t, -inf)
    else:
        low, high = (t + z * sqrt(1 + t**2 / (2 * df)) for z in (-1.96, 1.96))
    return {"hedges_g": t * unit, "g_low": low * unit, "g_high": high * unit}


def _rounded(values: Array) -> Array:
    return np.round(values, _DIGITS)


def _floats(values: dict[str, float]) -> dict[str, float]:
    return {name: float(value) for name, value in values.items()}

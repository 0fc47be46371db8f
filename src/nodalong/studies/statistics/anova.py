"""Type III analysis of variance, for any mix of between and within factors.

It works from each group's means and size and the pooled cross-products. These may have leading
axes, so that the power analysis tests thousands of studies at once with the same code.
"""

from collections.abc import Callable, Iterator
from itertools import combinations
from typing import NamedTuple

import msgspec
import numpy as np
from scipy import linalg, optimize, special

from nodalong.core.value import Array
from nodalong.studies.statistics.sample import CellMeans, FactorLevels

ALPHA = 0.05
_LARGEST_STATISTIC = 1e5  # Beyond it the noncentral distributions are slow, and add nothing.


class Moments(NamedTuple):
    """Means (groups, cells), sizes (groups) and residual cross-products (cells, cells)."""

    means: Array
    sizes: Array
    products: Array

    @property
    def df(self) -> Array:
        return np.asarray(self.sizes.sum(axis=-1) - self.sizes.shape[-1])


class Term(NamedTuple):
    """An effect, as orthonormal contrasts over the groups and over the within cells."""

    name: str
    between: Array
    within: Array


class FTest(NamedTuple):
    squares: Array
    error: Array
    df1: int
    df2: Array
    f: Array
    epsilon: Array

    @property
    def p_gg(self) -> Array:
        return np.asarray(special.fdtrc(self.df1 * self.epsilon, self.df2 * self.epsilon, self.f))


class AnovaRow(msgspec.Struct, frozen=True, omit_defaults=True):
    """One effect's test. `df1` and `df2` are uncorrected. A `note` says why there is no test."""

    effect: str
    df1: int
    df2: int
    F: float | None = None
    mse: float | None = None
    p: float | None = None
    gg_epsilon: float | None = None
    p_gg: float | None = None
    partial_eta2: float | None = None
    partial_eta2_low: float | None = None
    partial_eta2_high: float | None = None
    generalised_eta2: float | None = None
    mauchly_w: float | None = None
    mauchly_p: float | None = None
    note: str = ""


def moments_of(sample: CellMeans) -> Moments:
    groups = sample.by_group
    means = np.array([rows.mean(axis=0) for rows in groups])
    residuals = sample.values - means[sample.groups]
    return Moments(means, np.array([len(rows) for rows in groups]), residuals.T @ residuals)


def terms_of(between: FactorLevels, within: FactorLevels) -> list[Term]:
    """In the order of R's afex."""
    return [
        Term(":".join(across + inside), _contrasts(between, across), _contrasts(within, inside))
        for inside in _subsets(within)
        for across in _subsets(between)
        if across or inside
    ]


def f_test(term: Term, moments: Moments) -> FTest:
    """F is NaN or infinite where nothing varies within the cells."""
    rows, columns = term.between, term.within
    estimate = rows @ moments.means @ columns.T
    weights = (rows / moments.sizes[..., None, :]) @ rows.T
    squares = (estimate * np.linalg.solve(weights, estimate)).sum(axis=(-2, -1))
    residual = columns @ moments.products @ columns.T
    error = np.trace(residual, axis1=-2, axis2=-1)
    df1, df2 = len(rows) * len(columns), moments.df * len(columns)
    with np.errstate(divide="ignore", invalid="ignore"):
        epsilon = error**2 / (len(columns) * (residual**2).sum(axis=(-2, -1)))
        f = squares / df1 / (error / df2)
    return FTest(squares, error, df1, df2, f, np.minimum(epsilon, 1.0))


def anova(sample: CellMeans) -> list[AnovaRow]:
    moments = moments_of(sample)
    return [_row(term, moments, sample.noise) for term in terms_of(sample.between, sample.within)]


def is_flat(error: float, df: float, moments: Moments, noise: float) -> bool:
    """Whether a residual sum of squares is only what rounding leaves of the others."""
    return error <= max(df * noise**2, 1e-14 * float(np.trace(moments.products)))


def noncentrality(cdf: Callable[[float], float], start: float, lowest: float) -> list[float]:
    """The 95% interval of a noncentrality, given the chance of a smaller statistic under each."""

    def solve(chance: float) -> float:
        def excess(value: float) -> float:
            below = cdf(value)  # scipy gives NaN far out in a tail.
            return (float(value < start) if np.isnan(below) else below) - chance

        reach = 10 + 4 * abs(start)
        low = max(lowest, start - reach)
        return low if excess(low) <= 0 else float(optimize.brentq(excess, low, start + 4 * reach))

    return [solve(1 - ALPHA / 2), solve(ALPHA / 2)]


def _row(term: Term, moments: Moments, noise: float) -> AnovaRow:
    test = f_test(term, moments)
    squares, error, df1, df2 = float(test.squares), float(test.error), test.df1, int(test.df2)
    if is_flat(error, df2, moments, noise):
        note = "People do not differ at all in this effect, so it cannot be tested."
        return AnovaRow(term.name, df1, df2, note=note)
    f, epsilon, partial = float(test.f), float(test.epsilon), squares / (squares + error)
    ends = [partial, partial]
    if f * df1 < _LARGEST_STATISTIC:
        u, v = df1 * epsilon, df2 * epsilon
        shifts = noncentrality(lambda shift: special.ncfdtr(u, v, shift, f), f * u, 0.0)
        ends = [shift / (shift + v) for shift in shifts]
    sphericity, sphericity_p = _mauchly(term, moments)
    return AnovaRow(
        term.name,
        df1,
        df2,
        F=f,
        mse=error / df2,
        p=float(special.fdtrc(df1, df2, f)),
        gg_epsilon=epsilon,
        p_gg=float(test.p_gg),
        partial_eta2=partial,
        partial_eta2_low=ends[0],
        partial_eta2_high=ends[1],
        generalised_eta2=squares / (squares + float(np.trace(moments.products))),
        mauchly_w=sphericity,
        mauchly_p=sphericity_p,
    )


def _mauchly(term: Term, moments: Moments) -> tuple[float | None, float | None]:
    """With Box's second-order term as R has it, where `cells` stands in one place for `q`."""
    (q, cells), df = term.within.shape, int(moments.df)
    residual = term.within @ moments.products @ term.within.T
    if q < 2 or np.linalg.matrix_rank(residual) < q:
        return None, None
    log_w = np.linalg.slogdet(residual * q / np.trace(residual))[1]
    scale = df - (2 * q**2 + q + 2) / (6 * q)
    second = (q + 2) * (q - 1) * (q - 2) * (2 * q**3 + 6 * q**2 + 3 * cells + 2)
    first, next_ = special.chdtrc(q * (q + 1) / 2 - 1 + np.array([0, 4]), max(-scale * log_w, 0))
    p = first + second / (288 * (scale * q) ** 2) * (next_ - first)
    return float(np.exp(log_w)), min(float(p), 1.0)


def _subsets(factors: FactorLevels) -> Iterator[tuple[str, ...]]:
    for size in range(len(factors) + 1):
        yield from combinations(factors, size)


def _contrasts(factors: FactorLevels, tested: tuple[str, ...]) -> Array:
    """The first row of a Helmert matrix is constant, and the others are contrasts."""
    parts = (
        linalg.helmert(len(levels), full=True)[slice(1, None) if name in tested else slice(1)]
        for name, levels in factors.items()
    )
    whole: Array = np.ones((1, 1))
    for part in parts:
        whole = np.kron(whole, part)
    return whole

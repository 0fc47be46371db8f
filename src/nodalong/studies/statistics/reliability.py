"""Cronbach's alpha of a scale."""

import msgspec
import numpy as np
from scipy import special

from nodalong.core.value import Array
from nodalong.studies.statistics.anova import ALPHA


class Reliability(msgspec.Struct, frozen=True, omit_defaults=True):
    """How well a scale's items agree, over the complete sets of answers.

    `alpha_if_not_reversed` is what forgetting the key would give. A `note` says why there is no
    alpha, or that the key may be wrong.
    """

    scale: str
    items: list[str]
    reversed: list[str]
    n_complete: int
    alpha: float | None = None
    alpha_ci_feldt: list[float] | None = None
    alpha_standardised: float | None = None
    alpha_if_dropped: list[float | None] | None = None
    alpha_pairwise_deletion: float | None = None
    alpha_if_not_reversed: float | None = None
    note: str = ""


def reliability(scale: str, items: list[str], turned: list[str], keyed: Array) -> Reliability:
    """`keyed` is (answers, items), with NaN for none, and the `turned` items already reversed."""
    whole, count = keyed[~np.isnan(keyed).any(axis=1)], len(items)
    known = Reliability(scale, items, turned, len(whole))
    if count < 2 or len(whole) < 3:
        note = "Alpha needs two items, and three complete sets of answers."
        return msgspec.structs.replace(known, note=note)
    covariance = np.cov(whole.T)
    if (alpha := _alpha(covariance)) is None:
        return msgspec.structs.replace(known, note="The score never varies, so it has no alpha.")
    df, signs = len(whole) - 1, np.array([-1 if item in turned else 1 for item in items])
    spreads = np.sqrt(covariance.diagonal())
    with_rest = covariance.sum(axis=1) - spreads**2
    against = [item for item, shared in zip(items, with_rest, strict=True) if shared < 0]
    quantiles = special.fdtri(df, df * (count - 1), np.array([1 - ALPHA / 2, ALPHA / 2]))
    return msgspec.structs.replace(
        known,
        alpha=alpha,
        alpha_ci_feldt=(1 - (1 - alpha) * quantiles).tolist(),
        alpha_standardised=_alpha(np.corrcoef(whole.T)) if spreads.all() else None,
        alpha_if_dropped=[
            _alpha(np.delete(np.delete(covariance, at, 0), at, 1)) for at in range(count)
        ],
        alpha_pairwise_deletion=_alpha(_pairwise(keyed)),
        alpha_if_not_reversed=_alpha(covariance * np.outer(signs, signs)),
        note=f"Against the other items: {', '.join(against)}. Check the key." * bool(against),
    )


def _alpha(covariance: Array) -> float | None:
    count, total, own = len(covariance), covariance.sum(), np.trace(covariance)
    return (
        float(count / (count - 1) * (1 - own / total))
        if count > 1 and total > 1e-12 * own
        else None
    )


def _pairwise(keyed: Array) -> Array:
    """Each covariance from the rows that have both of its items."""
    given, values = (~np.isnan(keyed)).astype(float), np.nan_to_num(keyed)
    counts, sums = given.T @ given, values.T @ given
    return np.asarray((values.T @ values - sums * sums.T / counts) / (counts - 1))

"""Power, by drawing many studies and testing each as the report would."""

from collections.abc import Callable, Sequence
from typing import TypeAlias

import numpy as np

from nodalong.core.value import Array
from nodalong.studies.statistics.anova import ALPHA, Moments, Term, f_test

STUDIES = 10_000  # For each size, so that a power has a standard error of 0.005 at most.
_MOST_NUMBERS = 4e6  # In one draw. A design with very many cells gets fewer studies.
# Given each study's group sizes (studies, groups), it draws those studies.
StudySampler: TypeAlias = Callable[[Array, np.random.Generator], Moments]


def normal_scores(means: Array, covariance: Array) -> StudySampler:
    """Each person's cells are normal. A study's moments are drawn directly, whatever its size."""
    root, cells = np.linalg.cholesky(covariance), len(covariance)

    def draw(sizes: Array, rng: np.random.Generator) -> Moments:
        errors = rng.standard_normal((*sizes.shape, cells)) @ root.T / np.sqrt(sizes)[..., None]
        # Bartlett's decomposition of a Wishart matrix. Columns beyond its df are zero.
        left = (sizes.sum(axis=1) - sizes.shape[1])[:, None] - np.arange(cells)
        factor = np.tril(rng.standard_normal((len(sizes), cells, cells)), -1)
        factor[:, range(cells), range(cells)] = np.sqrt(rng.chisquare(np.maximum(left, 1)))
        factor = root @ (factor * (left > 0)[:, None, :])
        return Moments(means + errors, sizes, factor @ factor.transpose(0, 2, 1))

    return draw


def resampled(pools: Sequence[Array]) -> StudySampler:
    """Each group's people are drawn, with replacement, from its pool (people, cells)."""

    def draw(sizes: Array, rng: np.random.Generator) -> Moments:
        means, products = [], np.zeros((len(sizes), *pools[0].shape[1:] * 2))
        for pool, n in zip(pools, sizes.T, strict=True):
            counts = rng.multinomial(n, np.full(len(pool), 1 / len(pool)))
            centred = pool - pool.mean(axis=0)
            offset = counts @ centred / n[:, None]
            products += np.tensordot(counts, centred[:, :, None] * centred[:, None, :], 1)
            products -= n[:, None, None] * offset[:, :, None] * offset[:, None, :]
            means.append(pool.mean(axis=0) + offset)
        return Moments(np.stack(means, axis=1), sizes, products)

    return draw


def power_at(
    population: StudySampler,
    terms: Sequence[Term],
    enrolled: Sequence[int],
    kept: Sequence[float],
    rng: np.random.Generator,
) -> list[float]:
    """For each term. In each group, a person is analysed with the chance `kept`.

    A study that is left with under two people in a group finds nothing.
    """
    groups, cells = terms[0].between.shape[1], terms[0].within.shape[1]
    studies = int(min(STUDIES, max(_MOST_NUMBERS / (groups + cells) ** 2, 500)))
    sizes = rng.binomial(enrolled, kept, (studies, groups))
    moments, testable = population(np.maximum(sizes, 2), rng), (sizes >= 2).all(axis=1)
    tests = (f_test(term, moments) for term in terms)
    return [float(np.mean(testable & np.isfinite(t.f) & (t.p_gg < ALPHA))) for t in tests]

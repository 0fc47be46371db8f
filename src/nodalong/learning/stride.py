"""Fitting the default gait method, to one kind of skeleton or to several."""

import numpy as np
from pydantic import Field

from nodalong.core.value import Array
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.classifiers.gaussian import Gaussians
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.emotion import DEFAULT_GAIT
from nodalong.perception.gait.default import ALONE, StrideRecogniser, change
from nodalong.perception.gait.features import STYLE

# Round guesses, which cross-validation on E-Gait is not sensitive to.
_SHRINKAGE = 0.5  # Of a covariance toward its diagonal.
_FREEDOM = 12.0
_LEAST_SPREAD = 0.02
_BUILD_SPREAD = 0.05  # People's proportions differ at least this much.
_UNSEEN = 1e6  # The variance of a feature that the data lacks, which then decides nothing.
# A person's neutral walk varies from one pass to the next by about this share of the variance of
# their acted ones. Measured on GIST's walks with the six sensors averaged, as a geometric mean.
_REPEAT_SHARE = 0.1
_LEAST_REPEATS = 8


class StrideOptions(Options):
    least_score: float = Field(
        default=0.4, ge=0, le=1, description="Below this the answer is unsure"
    )
    least_odds: float = Field(
        default=2.5, ge=0, description="Of an emotion against neutral, likewise"
    )


def fit_stride(data: TrainingSet, skeletons: Array | None = None) -> dict[str, Array]:
    """`skeletons` names each walk's kind of skeleton.

    A kind that lacks a label only shows what is usual on it. Its emotions are taken to shift a walk
    as they do on the others, so the model cannot learn that a kind of skeleton means neutral.
    """
    walks = np.array([features.walk for features in data.features])
    kinds = np.zeros(len(walks)) if skeletons is None else skeletons
    arrays = stored("alone", _alone(walks[:, ALONE], data.targets, kinds))
    if changes := _change(data):
        arrays |= stored("change", changes)
    return arrays


def _alone(walks: Array, targets: Array, kinds: Array) -> Gaussians:
    style, count = len(STYLE), targets.max() + 1
    sets = [(walks[kinds == kind], targets[kinds == kind]) for kind in np.unique(kinds)]
    acted = [(x[:, :style], y) for x, y in sets if len(set(y)) == count]
    centred = np.concatenate([x - _by_label(x, y)[0].mean(0) for x, y in acted])
    shifts, spread = _by_label(centred, np.concatenate([y for _, y in acted]))
    means = np.zeros((len(sets), count, walks.shape[1]))
    means[..., :style] = shifts
    covariances = np.zeros((len(sets), walks.shape[1], walks.shape[1]))
    for i, (x, y) in enumerate(sets):
        means[i] += _centre(x - means[i, y])
        covariances[i] = np.diag(np.diag(_covariance(x - _centre(x))) + _BUILD_SPREAD**2)
        covariances[i, :style, :style] = spread
    if len(sets) > 1:  # One more kind, which is any other: as far off as these are from each other.
        other = covariances.mean(0) + np.diag(means.mean(1).var(0, ddof=1))
        means = np.concatenate([means, [means.mean(0)]])
        covariances = np.concatenate([covariances, [other]])
    return Gaussians(means, np.repeat(covariances[:, None], count, axis=1), np.array(_FREEDOM))


def _change(data: TrainingSet) -> Gaussians | None:
    """How walks differ from the same person's neutral ones, given as baselines or as examples."""
    if "neutral" not in data.labels:
        return None
    neutral = data.labels.index("neutral")
    pairs = []
    for row, (features, target) in enumerate(zip(data.features, data.targets, strict=True)):
        others = np.flatnonzero((data.people == data.people[row]) & (data.targets == neutral))
        others = others[others != row]
        if features.baseline is not None:
            pairs.append((change(*features), target))
        elif len(others):
            baseline = data.features[others[row % len(others)]].walk
            pairs.append((change(features.walk, baseline), target))
    changes, targets = np.array([c for c, _ in pairs]), np.array([t for _, t in pairs], int)
    if len(set(targets) | {neutral}) < len(data.labels):
        return None
    acted = targets != neutral
    shifts, spread = _by_label(changes[acted, :-1], targets[acted])
    shifts = np.insert(shifts, neutral, 0.0, axis=0)
    # One group for the tracker of the acted walks, and one for that of any repeated neutral ones.
    groups = [(acted, _REPEAT_SHARE * spread)]
    if (~acted).sum() >= _LEAST_REPEATS:
        groups.append((~acted, _covariance(changes[~acted, :-1])))
    means = np.zeros((len(groups), len(shifts), changes.shape[1]))
    covariances = np.zeros((*means.shape, changes.shape[1]))
    for i, (rows, repeat_spread) in enumerate(groups):
        means[i, :, :-1], means[i, :, -1] = shifts, changes[rows, -1].mean()
        covariances[i, :, :-1, :-1] = spread
        covariances[i, neutral, :-1, :-1] = repeat_spread
        covariances[i, :, -1, -1] = changes[rows, -1].var() + _LEAST_SPREAD**2
    return Gaussians(means, covariances, np.array(_FREEDOM))


def _by_label(values: Array, targets: Array) -> tuple[Array, Array]:
    """The mean of each label that is present, and the covariance about those means."""
    labels, index = np.unique(targets, return_inverse=True)
    means = np.array([_centre(values[targets == label]) for label in labels])
    return means, _covariance(values - means[index])


def _centre(values: Array) -> Array:
    return np.asarray(np.nansum(values, 0) / np.isfinite(values).sum(0).clip(1))


def _covariance(residuals: Array) -> Array:
    seen = np.isfinite(residuals).sum(0)
    scaled = np.nan_to_num(residuals) / np.sqrt(seen.clip(1))
    full = scaled.T @ scaled
    diagonal = _SHRINKAGE * np.diag(full) + _LEAST_SPREAD**2 + _UNSEEN * (2 * seen < len(residuals))
    return np.asarray((1 - _SHRINKAGE) * full + np.diag(diagonal))


METHOD = Method(
    DEFAULT_GAIT,
    "Cadence, swing and posture, with or without a baseline (the default for gait)",
    StrideRecogniser,
    lambda data, options, rng: fit_stride(data),
    StrideOptions,
)

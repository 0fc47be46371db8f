"""Gaussian densities, and the mixtures and hidden Markov models made of them."""

from dataclasses import dataclass

import numpy as np

from nodalong.core.value import Array


@dataclass(frozen=True, eq=False)
class Gaussians:
    """Gaussian densities.

    `means` is (groups, labels, features), with a covariance for each. Groups weigh the same. The
    tails are Student's, so that one wild feature does not settle the answer.
    """

    means: Array
    covariances: Array
    freedom: Array

    def log_likelihoods(self, features: Array) -> Array:
        """For each label, of one feature vector that may hold NaN."""
        seen = np.flatnonzero(np.isfinite(features))
        covariances = self.covariances[..., seen[:, None], seen]
        offsets = features[seen] - self.means[..., seen]
        distances = (offsets * np.linalg.solve(covariances, offsets[..., None])[..., 0]).sum(-1)
        logs = -(self.freedom + len(seen)) / 2 * np.log1p(distances / self.freedom)
        logs -= np.linalg.slogdet(covariances)[1] / 2
        return np.asarray(np.logaddexp.reduce(logs, axis=0))


@dataclass(frozen=True, eq=False)
class Hmm:
    """A sequence may start in any state. Sequences are (count, frames, features)."""

    transitions: Array
    means: Array
    variances: Array

    def log_likelihoods(self, sequences: Array) -> Array:
        return self.forward(sequences)[2]

    def forward(self, sequences: Array) -> tuple[Array, Array, Array]:
        """Rabiner's scaled forward pass: state beliefs, scaled emissions and log-likelihoods.

        The first two are (frames, states, count), so that each frame's work is on whole rows.
        """
        centre, precisions = self.means.mean(0), 1 / self.variances
        means = self.means - centre  # So that little cancels below.
        frames = np.ascontiguousarray((sequences - centre).transpose(1, 2, 0))
        own = (np.log(2 * np.pi * self.variances) + means**2 * precisions).sum(-1, keepdims=True)
        logs = (means * precisions) @ frames - (precisions @ frames**2 + own) / 2
        peaks = logs.max(1, keepdims=True)
        emissions = np.exp(logs - peaks)
        beliefs, scales = np.empty_like(emissions), np.empty_like(peaks)
        ones, onward = np.ones((1, len(means))), self.transitions.T.copy()
        expected = ones.T / len(means)
        for emission, belief, scale in zip(emissions, beliefs, scales, strict=True):
            np.multiply(expected, emission, belief)
            belief /= ones.dot(belief, scale)
            expected = onward.dot(belief)
        return beliefs, emissions / scales, (np.log(scales) + peaks).sum((0, 1))


@dataclass(frozen=True, eq=False)
class Mixtures:
    """Gaussian mixtures.

    `weights` is (labels, components). `means` and `variances` add an axis of features.
    """

    weights: Array
    means: Array
    variances: Array

    def log_likelihoods(self, frames: Array) -> Array:
        """For each label, the mean over (frames, features)."""
        precisions = 1 / self.variances
        own = np.log(2 * np.pi * self.variances) + self.means**2 * precisions
        distances = precisions @ (frames**2).T - 2 * (self.means * precisions) @ frames.T
        logs = (np.log(self.weights) - own.sum(-1) / 2)[..., None] - distances / 2
        best = logs.max(1)
        return np.asarray((best + np.log(np.exp(logs - best[:, None]).sum(1))).mean(-1))

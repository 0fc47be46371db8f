"""Baum-Welch estimation of a hidden Markov model, on sequences of one length."""

import numpy as np

from nodalong.core.value import Array
from nodalong.perception.classifiers.gaussian import Hmm

_VARIANCE_FLOOR = 0.01  # Of each feature's own variance, so that no state collapses on a point.
_FLOOR = 1e-3  # Added to counts, so that nothing becomes impossible.


def fit_hmm(sequences: Array, states: int, iterations: int, rng: np.random.Generator) -> Hmm:
    """States start at frames spread along one sequence, so they start as phases of a cycle."""
    frames = np.linspace(0, sequences.shape[1] // 2, states, endpoint=False).astype(int)
    variance = sequences.var((0, 1)) + 1e-9
    transitions = 0.7 * np.eye(states) + 0.3 / states
    hmm = Hmm(transitions, rng.choice(sequences)[frames], np.tile(variance, (states, 1)))
    for _ in range(iterations):
        hmm = _improved(hmm, sequences, _VARIANCE_FLOOR * variance)
    return hmm


def _improved(hmm: Hmm, sequences: Array, least_variance: Array) -> Hmm:
    beliefs, emissions, _ = hmm.forward(sequences)
    futures = np.ones_like(beliefs)
    for frame in range(len(futures) - 1, 0, -1):
        futures[frame - 1] = hmm.transitions.dot(emissions[frame] * futures[frame])
    moves = (beliefs[:-1] @ (emissions * futures)[1:].transpose(0, 2, 1)).sum(0)
    moves = moves * hmm.transitions + _FLOOR
    weights = (beliefs * futures).transpose(1, 2, 0).reshape(len(moves), -1) + 1e-12
    weights /= weights.sum(1, keepdims=True)
    frames = sequences.reshape(-1, sequences.shape[-1])
    means = weights @ frames
    variances = np.maximum(weights @ frames**2 - means**2, least_variance)
    return Hmm(moves / moves.sum(1, keepdims=True), means, variances)

"""Fitting a network to short crops of utterances, each disturbed afresh."""

import numpy as np

from nodalong.core.threads import one_blas_thread
from nodalong.core.value import Array
from nodalong.learning.fitting.cnn import CnnFit
from nodalong.perception.classifiers.cnn import Cnn
from nodalong.perception.voice.features import LEAST_STEPS

_CHANNELS = 32
_BATCHES, _BATCH = 2500, 32
# In standard deviations. An offset is added to a whole crop, as another speaker's habits would be.
_OFFSET, _NOISE = 0.3, 0.2


def fit_network(
    sequences: list[Array], targets: Array, weights: Array, rng: np.random.Generator
) -> Cnn:
    """Each sequence is drawn with the probability in `weights`."""
    steps, lengths = np.vstack(sequences), np.array([len(each) for each in sequences])
    centre, scale = steps.mean(0), steps.std(0) + 1e-9
    steps, firsts = (steps - centre) / scale, lengths.cumsum() - lengths
    fit = CnnFit(len(centre), _CHANNELS, targets.max() + 1, rng, damping=3)
    with one_blas_thread():  # More threads only spin.
        for done, rows in enumerate(rng.choice(len(sequences), (_BATCHES, _BATCH), p=weights)):
            starts = firsts[rows] + rng.integers(lengths[rows] - LEAST_STEPS + 1)
            crops = steps[starts[:, None] + np.arange(LEAST_STEPS)]
            crops += _OFFSET * rng.standard_normal(crops[:, :1].shape, np.float32)
            crops += _NOISE * rng.standard_normal(crops.shape, np.float32)
            # At a steady rate, the last few batches would decide which label the network leans to.
            fit.step(crops, targets[rows], 5e-3 * min((done + 1) / 30, 1 - done / _BATCHES))
    return fit.fitted(centre, scale)

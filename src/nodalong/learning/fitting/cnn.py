"""Fitting the convolutional network.

It is so small that torch would spend most of each step on its own overhead, and take three times
as long.
"""

from itertools import accumulate, pairwise

import numpy as np

from nodalong.core.threads import one_blas_thread
from nodalong.core.value import Array
from nodalong.perception.classifiers.cnn import STRIDE, Cnn, patches_of

_CHANNELS = 24
_KERNEL = 7
_BATCH = 32
_MEAN_KEPT, _SQUARE_KEPT, _WEIGHT_DECAY = 0.9, 0.999, 0.1  # For AdamW.


class CnnFit:
    """A network that learns from one batch at a time. `damping` divides its starting variance."""

    def __init__(
        self, features: int, channels: int, labels: int, rng: np.random.Generator, damping: int = 1
    ) -> None:
        self._shapes = (
            (channels, features, _KERNEL),
            (channels, channels, _KERNEL),
            (labels, channels),
        )
        parts = []
        for shape in self._shapes:
            start = rng.normal(0, (damping * np.prod(shape[1:])) ** -0.5, shape)
            parts += [start.T.reshape(-1, shape[0]), np.zeros(shape[0])]
        # Each layer's matrix and bias are views of one vector, which a step changes at once.
        self.weights = np.concatenate(parts, axis=None, dtype=np.float32)
        edges = pairwise(accumulate((part.size for part in parts), initial=0))
        self._layers = [
            self.weights[a:b].reshape(part.shape) for (a, b), part in zip(edges, parts, strict=True)
        ]
        self._mean, self._square = np.zeros((2, len(self.weights)), np.float32)
        self._steps = 0

    def step(self, batch: Array, targets: Array, rate: float, balance: Array | None = None) -> None:
        """`batch` is standardised (count, frames, features). `balance` weighs each label."""
        shares = np.ones(len(targets)) if balance is None else balance[targets]
        gradient = self.gradient(batch.astype(np.float32), targets, shares / shares.sum())
        self._steps += 1
        self._mean += (1 - _MEAN_KEPT) * (gradient - self._mean)
        self._square += (1 - _SQUARE_KEPT) * (gradient**2 - self._square)
        spread = np.sqrt(self._square / (1 - _SQUARE_KEPT**self._steps)) + 1e-8
        self.weights *= 1 - rate * _WEIGHT_DECAY
        self.weights -= rate / (1 - _MEAN_KEPT**self._steps) * self._mean / spread

    def gradient(self, batch: Array, targets: Array, shares: Array) -> Array:
        """Of the cross-entropy by the `weights`, where each example counts by its share."""
        first, first_bias, second, second_bias, last, last_bias = self._layers
        count, channels = len(batch), len(first_bias)
        seen = patches_of(batch, _KERNEL).reshape(-1, len(first))
        lower = np.maximum(seen @ first + first_bias, 0).reshape(count, -1, channels)
        passed = patches_of(lower, _KERNEL).reshape(-1, len(second))
        upper = np.maximum(passed @ second + second_bias, 0).reshape(count, -1, channels)
        places = upper.shape[1]
        pooled = np.einsum("ijk->ik", upper) / places
        logits = pooled @ last + last_bias

        by_logits = np.exp(logits - logits.max(1, keepdims=True))
        by_logits /= by_logits.sum(1, keepdims=True)
        by_logits[np.arange(count), targets] -= 1
        by_logits *= shares[:, None]
        by_upper = ((by_logits @ last.T / places)[:, None] * (upper > 0)).reshape(-1, channels)
        by_patches = (by_upper @ second.T).reshape(count, places, _KERNEL, channels)
        by_lower = np.zeros_like(lower)
        for place in range(places):
            by_lower[:, STRIDE * place : STRIDE * place + _KERNEL] += by_patches[:, place]
        by_lower = (by_lower * (lower > 0)).reshape(-1, channels)
        layers = (seen, by_lower), (passed, by_upper), (pooled, by_logits)
        parts = [part for inputs, by in layers for part in (inputs.T @ by, np.einsum("ij->j", by))]
        return np.concatenate(parts, axis=None)

    def fitted(self, centre: Array, scale: Array) -> Cnn:
        arrays = [layer.copy() for layer in self._layers]
        matrices = zip(arrays[::2], self._shapes, strict=True)
        arrays[::2] = [matrix.reshape(shape[::-1]).T.copy() for matrix, shape in matrices]
        return Cnn(centre, scale, *arrays)


def fit_cnn(sequences: Array, targets: Array, epochs: int, rng: np.random.Generator) -> Cnn:
    centre, scale = sequences.mean((0, 1)), sequences.std((0, 1)) + 1e-9
    inputs, balance = ((sequences - centre) / scale).astype(np.float32), 1 / np.bincount(targets)
    fit = CnnFit(len(centre), _CHANNELS, len(balance), rng)
    # On batches this small more threads only spin, and on a busy machine take ten times as long.
    with one_blas_thread():
        for _ in range(epochs):
            for rows in np.split(rng.permutation(len(inputs)), range(_BATCH, len(inputs), _BATCH)):
                # Dropping the first few frames shows the network each walk at other phases.
                batch = inputs[rows, rng.integers(inputs.shape[1] // 4) :]
                fit.step(batch, targets[rows], 3e-3, balance)
    return fit.fitted(centre, scale)

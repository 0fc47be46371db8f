"""Noise for simulated sensors: fresh in each image, or drifting over time."""

import math
from collections.abc import Iterator, Sequence
from functools import cache

import numpy as np

from nodalong.core.value import Array

_SPAN = 50  # Frames filtered by one matrix product.
_STARTS = 1 << 17


class Drift:
    """First-order autoregressive noise of unit variance, in several channels."""

    def __init__(self, channels: int, correlation: float, rng: np.random.Generator) -> None:
        self._filter = _filter(correlation)
        self._rng = rng
        self._last = rng.standard_normal((1, channels), np.float32)

    def take(self, count: int) -> Array:
        """The next frames (count, channels)."""
        noise = self._rng.standard_normal((count + 1, self._last.shape[1]), np.float32)
        noise[0] = self._last
        for start in range(0, count, _SPAN):
            span = noise[start : start + _SPAN + 1]
            span[1:] = self._filter[1 : len(span), : len(span)] @ span
        self._last = noise[-1:]
        return noise[1:].copy()


@cache
def _filter(correlation: float) -> Array:
    """Maps the last value and fresh white noise to the values that follow."""
    lags = np.subtract.outer(np.arange(_SPAN + 1), np.arange(_SPAN + 1))
    weights = np.tril(correlation ** abs(lags))
    weights[:, 1:] *= np.sqrt(1 - correlation**2)
    weights[weights < 1e-9] = 0  # Subnormal numbers are slow.
    return np.asarray(weights, np.float32)


def rows_of(drift: Drift, scales: Sequence[float] | Array) -> Iterator[list[float]]:
    """Scaled noise a frame at a time, as plain floats, for code that must not wait for NumPy."""
    while True:
        yield from (drift.take(3 * _SPAN) * scales).tolist()


class NoiseBank:
    """Gaussian noise drawn once. Each frame is a run of it from a random place."""

    def __init__(self, rng: np.random.Generator, spread: float, dtype: type = np.float32) -> None:
        self._rng = rng
        self._spread = spread
        self._start = 0
        self._bank: Array = np.empty(0, dtype)

    def frame(self, shape: tuple[int, ...]) -> Array:
        size = math.prod(shape)
        if len(self._bank) < size + _STARTS:
            noise = self._spread * self._rng.standard_normal(size + _STARTS, np.float32)
            whole = np.issubdtype(self._bank.dtype, np.integer)
            self._bank = (np.rint(noise) if whole else noise).astype(self._bank.dtype)
        # Never the same run twice running, which would look like a frozen camera.
        self._start = (self._start + int(self._rng.integers(1, _STARTS))) % _STARTS
        return self._bank[self._start : self._start + size].reshape(shape)

"""A small convolutional network over time."""

from dataclasses import dataclass

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.value import Array

STRIDE = 2


@dataclass(frozen=True, eq=False)
class Cnn:
    """Two rectified convolutions, a mean over time and a linear layer, in torch's layouts."""

    centre: Array
    scale: Array
    first: Array
    first_bias: Array
    second: Array
    second_bias: Array
    last: Array
    last_bias: Array

    def logits(self, sequences: Array) -> Array:
        """(count, labels) for sequences of (count, frames, features)."""
        hidden = (sequences - self.centre) / self.scale
        for kernels, bias in ((self.first, self.first_bias), (self.second, self.second_bias)):
            patches = patches_of(hidden, kernels.shape[-1])
            hidden = np.maximum(patches @ kernels.T.reshape(-1, len(bias)) + bias, 0)
        return np.asarray(hidden.mean(1) @ self.last.T + self.last_bias)


def patches_of(sequences: Array, size: int) -> Array:
    """What a kernel sees at each place: (count, places, `size` frames of features in a row)."""
    count, _, features = sequences.shape
    windows = sliding_window_view(sequences.reshape(count, -1), size * features, axis=1)
    return np.ascontiguousarray(windows[:, :: STRIDE * features])

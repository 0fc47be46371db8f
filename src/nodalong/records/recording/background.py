"""The empty room in a depth or thermal image, whose noise would be most of a recording.

A run of pixels along a row is replaced by its mean if all of it is background, and it differs from
that mean by no more than noise. Every other pixel stays as it was read.
"""

import numpy as np
from numba import njit

from nodalong.core.value import Array
from nodalong.records.recording.planes import IndexedImage

RUN = 32  # Pixels. That is wider than any head beyond `FAR_MM`.
FAR_MM = 2500
COOL_C = 24.0  # Skin and clothes are warmer.
# How far a run's pixels may be from their mean, in the sensor's own steps: on average, and at most.
NOISE_STEPS, MOST_STEPS = 1, 3
_WIDEST_STEP = 0.03  # Of the depth. Structured light steps by 2.3% at 8 m. More is a gap.


def levelled(image: IndexedImage) -> IndexedImage:
    """The image holds whole millimetres, or else °C."""
    indices, values = image.indices.copy(), image.values.copy()
    others = np.concatenate([[0], np.cumsum(~_is_background(image.palette))])
    _level(indices, values, image.palette, others)
    return IndexedImage(values, indices, image.palette)


def _is_background(palette: Array) -> Array:
    if palette.dtype.kind == "f":
        return palette < COOL_C
    steps = np.diff(palette.astype(float), prepend=0)
    return np.asarray((palette > FAR_MM) & (steps < _WIDEST_STEP * palette))


@njit(cache=True)
def _level(indices: Array, values: Array, palette: Array, others: Array) -> None:
    """`others[i]` counts the entries of the palette before `i` that are not background."""
    for row in range(len(indices)):
        for start in range(0, indices.shape[1] - RUN + 1, RUN):
            run = indices[row, start : start + RUN]
            low, high, total = 255, 0, 0
            for i in range(len(run)):
                low, high, total = min(low, run[i]), max(high, run[i]), total + run[i]
            mean = (total + RUN // 2) // RUN
            if others[high + 1] > others[low] or max(high - mean, mean - low) > MOST_STEPS:
                continue
            distance = 0
            for i in range(len(run)):
                distance += abs(run[i] - mean)
            if distance < NOISE_STEPS * RUN:
                run[:] = mean
                values[row, start : start + RUN] = palette[mean]

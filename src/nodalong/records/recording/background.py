"""The empty room in a depth or thermal image, whose noise would be most of a recording.

A run of pixels along a row is replaced by its mean if all of it is background, and it differs from
that mean by no more than noise. Every other pixel stays as it was read.
"""

import numpy as np

from nodalong.core.value import Array
from nodalong.records.recording.planes import IndexedImage

RUN = 32  # Pixels. That is wider than any head beyond `FAR_MM`.
FAR_MM = 2500
COOL_C = 24.0  # Skin and clothes are warmer.
# How far a run's pixels may be from their mean, in the sensor's own steps: on average, and at most.
NOISE_STEPS, MOST_STEPS = 1, 3
_WIDEST_STEP = 0.03  # Of the depth. Structured light steps by 2.3% at 8 m. More is a gap.
_WEIGHT = 6  # Keeps a fraction of a step through a mean in whole numbers.
_REFUSED = 255  # One pixel that counts this much lifts its run's mean over the limit.
_COUNTS = np.array([n * _WEIGHT if n <= MOST_STEPS else _REFUSED for n in range(256)], np.uint8)


def levelled_depth(image: IndexedImage) -> IndexedImage:
    depths = image.palette.astype(float)
    close = abs(np.diff(depths)) < _WIDEST_STEP * depths[1:]
    return _levelled(image, (depths > FAR_MM) & np.r_[False, close] & np.r_[close, False])


def levelled_heat(image: IndexedImage) -> IndexedImage:
    return _levelled(image, image.palette < COOL_C)


def _levelled(image: IndexedImage, background: Array) -> IndexedImage:
    """`background` says which of the palette's values may be changed."""
    import cv2

    indices = image.indices
    if indices.shape[1] % RUN:
        return image
    runs = indices.reshape(-1, RUN)
    means = _means(runs)
    level = means.repeat(RUN).reshape(runs.shape)
    counts: Array = cv2.LUT(cv2.absdiff(runs, level), _COUNTS)
    counts |= cv2.LUT(runs, np.where(background, 0, _REFUSED).astype(np.uint8))
    kept = (_means(counts) >= NOISE_STEPS * _WEIGHT) | ~background[means]
    level[kept] = runs[kept]
    return image._replace(indices=level.reshape(indices.shape))


def _means(runs: Array) -> Array:
    import cv2

    return cv2.resize(runs, (1, len(runs)), interpolation=cv2.INTER_AREA).ravel()

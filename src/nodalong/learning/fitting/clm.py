"""Fitting a constrained local model to images whose 68 points are known."""

from collections.abc import Sequence

import numpy as np

from nodalong.core.value import Array
from nodalong.learning.fitting.svm import separating_planes
from nodalong.perception.classical.clm import (
    PATCH,
    SEARCH,
    WIDTHS,
    LocalModel,
    contrast,
    squares,
    warped,
)
from nodalong.perception.classical.shapes import POINTS, Similarity, coordinates, normalised

_MODES = 30  # Head pose is most of the variance, so a share of that would leave expression out.
_MISSES = 5  # Patches beside each point, for the one on it.
_LEAST_VIEWS = 100  # Fewer images than this are each seen several times.
_JITTER = 0.05  # Of the warp's scale and roll.
_COST = 0.01


def fit_clm(
    images: Sequence[Array], shapes: Array, base: Array, rng: np.random.Generator
) -> LocalModel:
    """`shapes` is (images, 68). Their mean is given the place and size of `base`."""
    for _ in range(2):
        base = normalised(np.mean([normalised(shape, base) for shape in shapes], axis=0), base)
    deviations = coordinates(np.array([normalised(shape, base) - base for shape in shapes]))
    _, sizes, modes = np.linalg.svd(deviations, full_matrices=False)
    spreads = np.maximum(sizes[:_MODES] / np.sqrt(len(shapes)), 1e-6)
    rows = np.resize(np.arange(len(images)), max(len(images), _LEAST_VIEWS)).tolist()
    levels = [
        _experts([_patches(images[row], shapes[row], base, width, rng) for row in rows])
        for width in WIDTHS
    ]
    return LocalModel(base, modes[:_MODES], spreads, *map(np.array, zip(*levels, strict=True)))


def _patches(
    image: Array, shape: Array, base: Array, width: int, rng: np.random.Generator
) -> Array:
    """(points, 1 + _MISSES, pixels): the patch on each point, then some in its search window."""
    warp = Similarity.between(base, shape)
    warp = warp._replace(turn=warp.turn * complex(*rng.normal((1, 0), _JITTER)))
    view = warped(image, warp, width)
    size = (POINTS, _MISSES)
    misses = rng.uniform(2, SEARCH / 2 + 1, size) * np.exp(2j * np.pi * rng.random(size))
    centres = np.round(warp.from_image(shape)[:, None] * width + np.pad(misses, ((0, 0), (1, 0))))
    patches = squares(view, centres, PATCH) / squares(contrast(view), centres, 1)
    patches = patches.reshape(POINTS, 1 + _MISSES, -1)
    return np.asarray(patches - patches.mean(2, keepdims=True))


def _experts(patches: list[Array]) -> tuple[Array, Array]:
    on_point = (np.arange(len(patches) * (1 + _MISSES)) % (1 + _MISSES) == 0)[:, None]
    planes = [
        separating_planes(np.concatenate([each[point] for each in patches]), on_point, _COST)
        for point in range(POINTS)
    ]
    weights, biases = map(np.concatenate, zip(*planes, strict=True))
    # Weights that sum to zero ignore a patch's brightness, so the search need not remove it.
    return weights - weights.mean(1, keepdims=True), biases

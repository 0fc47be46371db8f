"""The constrained local model (CLM) of AFERS (Ryan et al. 2009). The paper gives no sizes."""

from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.value import Array
from nodalong.files.models import shipped_model
from nodalong.perception.classical.shapes import POINTS, Similarity, coordinates, grey, normalised
from nodalong.perception.classical.viola_jones import detect
from nodalong.perception.classifiers.scores import restored

WIDTHS = (28, 44, 72)  # Pixels across the face for each set of patch experts, coarse to fine.
PATCH, SEARCH = 11, 11  # Pixels square.
REACH = 2.0  # The side of the warped image, in faces' widths.
_FLAT = 2.0  # Grey levels. Less contrast than this is noise, and is not amplified.
# The next four were chosen on GENKI-4K.
_SHARPNESS = 7.0  # From a margin to log odds.
_KERNELS = (
    3.0,
    2.0,
    2.0,
    1.5,
    1.0,
    1.0,
)  # Pixels: how far from each point its responses still count.
_NOISE = 2.0  # Pixels by which one expert errs, which sets the strength of the shape prior.
_LOST = 0.05  # A mean margin below this is no face.
_STEPS = np.arange(SEARCH) - SEARCH // 2


class ShapeFit(NamedTuple):
    """A shape fitted to a face.

    `margin` is the mean of the patch experts' margins at the `points`.
    """

    points: Array
    margin: float


@dataclass(frozen=True, eq=False)
class LocalModel:
    """A point distribution model, and a linear SVM for each point at each of `WIDTHS`.

    `base` is the mean shape in a face detector's box. `modes` (modes, 136) are orthonormal, and
    `spreads` are their standard deviations. `experts` is (widths, points, PATCH * PATCH).
    """

    base: Array
    modes: Array
    spreads: Array
    experts: Array
    biases: Array

    def fit(self, image: Array, points: Array, levels: tuple[int, ...] = (0, 1, 1, 2)) -> ShapeFit:
        """Improve `points` with the experts of each of `levels` in turn.

        The warp is composite: every step is solved in the base shape's frame, on the image as the
        last step warps it, so the face's size and roll do not matter.
        """
        margin = 0.0
        for level in levels:
            warp, width = Similarity.between(self.base, points), WIDTHS[level]
            shape = warp.from_image(points) * width
            centres = np.round(shape)
            margins = self._search(warped(image, warp, width), centres, level)
            shape = self._constrain(shape, centres, margins, width)
            offsets = np.round(coordinates(shape - centres)).clip(_STEPS[0], _STEPS[-1])
            columns, rows = (offsets.astype(int) + SEARCH // 2).reshape(2, -1)
            margin = float(margins[np.arange(POINTS), rows, columns].mean())
            points = warp.to_image(shape / width)
        return ShapeFit(points, margin)

    def parameters(self, points: Array) -> Array:
        """How much of each mode a shape has."""
        return np.asarray(self.modes @ coordinates(normalised(points, self.base) - self.base))

    def _search(self, view: Array, centres: Array, level: int) -> Array:
        """The exhaustive local search: each expert's margin everywhere about its point."""
        windows = squares(view, centres, PATCH + SEARCH - 1)
        patches = sliding_window_view(windows, (PATCH, PATCH), (1, 2)).reshape(
            POINTS, SEARCH**2, -1
        )
        products = (patches @ self.experts[level, :, :, None]).reshape(POINTS, SEARCH, SEARCH)
        contrasts = squares(contrast(view), centres, SEARCH)
        return np.asarray(products / contrasts + self.biases[level, :, None, None])

    def _constrain(self, shape: Array, centres: Array, margins: Array, width: int) -> Array:
        """Move each point toward its best responses, as far as the shape model allows."""
        odds = 1 / (1 + np.exp(-_SHARPNESS * margins.clip(-10, 10)))
        basis, base = self._basis, self.base * width
        prior = np.diag(np.r_[np.zeros(4), (_NOISE / width / self.spreads) ** 2])
        for kernel in _KERNELS:
            apart = _STEPS - coordinates(shape - centres)[:, None]
            across, down = np.exp(-0.5 * (apart / kernel) ** 2).reshape(2, POINTS, SEARCH)
            near = odds * down[:, :, None] * across[:, None, :] + 1e-30
            total = near.sum((1, 2))
            targets = centres + (near.sum(1) @ _STEPS + 1j * near.sum(2) @ _STEPS) / total
            trust = np.sqrt(total / total.mean())
            weighted = basis * np.r_[trust, trust]
            amounts = np.linalg.solve(
                weighted @ basis.T + prior, weighted @ coordinates(targets - base)
            )
            shape = base + (1, 1j) @ (amounts @ basis).reshape(2, -1)
        return shape

    @cached_property
    def _basis(self) -> Array:
        """The four directions of a similarity transform, then the modes."""
        ones = np.ones(POINTS)
        rigid = np.array([self.base, 1j * self.base, ones, 1j * ones])
        return np.vstack([coordinates(rigid), self.modes])


class Tracker:
    """Follows the largest face in a video with no network: Viola-Jones finds it, and refinds it."""

    def __init__(self, model: LocalModel | None = None) -> None:
        self._model = model or shipped_clm()
        self._points: Array | None = None

    def track(self, image: Array) -> Array | None:
        """The 68 points in the next frame, as column + row * 1j, or None if it has no face."""
        fit = None if self._points is None else self._model.fit(image, self._points, (0, 1, 2))
        if fit is None or fit.margin < _LOST:
            boxes = detect(image, smallest=min(image.shape[:2]) // 8, step=1.2)
            fit = self._model.fit(image, boxes[0].to_image(self._model.base)) if boxes else None
        self._points = fit.points if fit and fit.margin >= _LOST else None
        return self._points


@cache
def shipped_clm() -> LocalModel:
    return restored(LocalModel, "clm", shipped_model("clm").arrays)


def warped(image: Array, warp: Similarity, width: int) -> Array:
    """The image in the base shape's frame, whose origin is the centre of the middle pixel."""
    size = round(REACH * width) + 1
    return grey(warp.view(image, size / width, size)).astype(np.float32)


def squares(view: Array, centres: Array, side: int) -> Array:
    """The pixels about each of `centres`, which are whole pixels from the middle of the view."""
    corner = (len(view) - side) // 2
    columns, rows = (
        (part.astype(int) + corner).clip(0, len(view) - side)
        for part in (centres.real, centres.imag)
    )
    return np.asarray(sliding_window_view(view, (side, side))[rows, columns])


def contrast(view: Array) -> Array:
    """The standard deviation of the patch about each pixel."""
    mean, square = cv2.blur(view, (PATCH, PATCH)), cv2.blur(view * view, (PATCH, PATCH))
    return np.asarray(np.sqrt(np.maximum(square - mean * mean, 0) + _FLAT**2))

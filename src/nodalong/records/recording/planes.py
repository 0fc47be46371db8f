"""Arrays as a recording stores them, without loss."""

import math
from typing import NamedTuple

import msgspec
import numpy as np
import zstandard

from nodalong.core.errors import InputError
from nodalong.core.value import Array

PALETTE_SIZE = 256
_SAMPLED_ROW = 16
_BLOCK_ROWS = 20
# Short repeats in sensor noise cost more than they save, so hardly any are looked for.
_FOR_NOISE = zstandard.ZstdCompressionParameters.from_level(1, hash_log=6, min_match=7)


class Plane(msgspec.Struct, frozen=True):
    """An array's bytes in C order, compressed with Zstandard.

    With a `palette` of 256 values, the bytes are indices into that, each less the one above it.
    """

    dtype: str
    shape: tuple[int, ...]
    zstd: bytes
    palette: bytes | None = None


class IndexedImage(NamedTuple):
    """An image of few distinct `values`, which are `palette[indices]`."""

    values: Array
    indices: Array
    palette: Array


def index_depth(millimetres: Array) -> IndexedImage | None:
    """Structured light reads in steps, so a frame has few distinct depths."""
    places = millimetres.astype(np.intp)
    present = np.zeros(int(millimetres.max()) + 1, bool)
    present[places.ravel()] = True
    if len(depths := np.flatnonzero(present)) > PALETTE_SIZE:
        return None
    ranks = np.zeros(len(present), np.uint8)
    ranks[depths] = np.arange(len(depths))
    palette = np.zeros(PALETTE_SIZE, millimetres.dtype)
    palette[: len(depths)] = depths
    return IndexedImage(millimetres, ranks.take(places), palette)


def index_heat(celsius: Array) -> IndexedImage | None:
    """A camera that reads in tenths of a degree gives few distinct values."""
    low, high = celsius.min(), celsius.max()
    if celsius.dtype != np.float32 or not high - low < 25.5:
        return None
    import cv2

    indices: Array = cv2.convertScaleAbs(celsius, alpha=10, beta=-10 * float(low))
    palette = np.full(PALETTE_SIZE, np.inf, np.float32)
    # A few rows give nearly all of the palette, and the pixels that it gets wrong give the rest.
    palette[indices[::_SAMPLED_ROW]] = celsius[::_SAMPLED_ROW]
    wrong = np.flatnonzero(cv2.LUT(indices, palette) != celsius)
    places, values = indices.take(wrong), celsius.take(wrong)
    free = np.isinf(palette[places]).all()
    palette[places] = values
    exact = free and np.array_equal(palette[places], values)
    return IndexedImage(celsius, indices, palette) if exact else None


def squeeze(image: Array | IndexedImage) -> Plane:
    if not isinstance(image, IndexedImage):
        return Plane(image.dtype.str, image.shape, zstandard.compress(image.tobytes(), 1))
    steps = image.indices.copy()
    steps[1:] -= image.indices[:-1]
    zstd = zstandard.ZstdCompressor(compression_params=_FOR_NOISE).compress(steps.data)
    return Plane(image.palette.dtype.str, steps.shape, zstd, image.palette.tobytes())


def expand(plane: Plane) -> Array:
    try:
        return _expanded(plane)
    except (zstandard.ZstdError, MemoryError, TypeError, ValueError) as error:
        raise InputError("a recorded image or sound is damaged") from error


def _expanded(plane: Plane) -> Array:
    content = zstandard.decompress(plane.zstd)
    if plane.palette is None:
        return np.frombuffer(content, plane.dtype).reshape(plane.shape)
    import cv2

    indices = _summed_down(np.frombuffer(content, np.uint8).reshape(plane.shape))
    return cv2.LUT(indices, np.frombuffer(plane.palette, plane.dtype))


def _summed_down(steps: Array) -> Array:
    """As `cumsum(0)`, which walks each column in turn and takes four times as long."""
    height, width = steps.shape
    rows = math.gcd(height, _BLOCK_ROWS)
    blocks = steps.reshape(-1, rows, width).copy()
    for row in range(1, rows):
        blocks[:, row] += blocks[:, row - 1]
    blocks[1:] += blocks[:-1, -1].cumsum(0, np.uint8)[:, None]
    return blocks.reshape(steps.shape)

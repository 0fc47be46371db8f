"""Radiometric sequences: TIFF pages in any usual scale, and tables in °C."""

import logging
import math
import warnings
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera
from nodalong.core.samples import ThermalFrame
from nodalong.core.value import Array
from nodalong.files.tables import Table
from nodalong.records.readers.contents import ReadOptions, ThermalSequence
from nodalong.records.readers.thermal_scales import (
    CENTIKELVIN,
    COUNTS,
    ThermalScale,
    is_faint,
    is_scene,
    scale_of,
)
from nodalong.records.readers.times import clock_column, clock_times, rate_of

log = logging.getLogger(__name__)

TIFF_SUFFIXES = (".tif", ".tiff")
USUAL_RATE = 9.0
MAX_PIXELS = 1 << 24
_FIELD_OF_VIEW = math.radians(57)  # A Lepton 3.5's longer side. Only positions depend on it.
_MOST_SAMPLES = 100
_SHORTEST_SIDE = 24
_FEWEST_PIXELS = 32 * 24
_HOTTEST_C = 1e6  # Far above any number by which a camera marks a dead pixel.
_WIDEST_SENSORS = (1024, 1280)


def is_thermal_tiff(path: Path) -> bool:
    """Whether a file is a TIFF of heat, as against a photograph."""
    if path.suffix.lower() not in TIFF_SUFFIXES:
        return False
    try:
        first = next(_pages(path))
    except InputError:
        return False
    return is_faint(first) or _scale(_samples(path)) is not None


def read_thermal_tiff(path: Path, options: ReadOptions) -> ThermalSequence:
    samples = _samples(path)
    if (scale := _scale(samples)) is None:
        steps = ", ".join(scale.name for scale in COUNTS)
        raise InputError(
            f"{path} does not hold temperatures in a known scale ({steps}). "
            "Export it in centikelvin (°C x 100 + 27315)."
        )
    if scale != CENTIKELVIN:
        log.warning("%s: going by its values, it is read in steps of %s", path, scale.name)
    times = _times(path, len(samples), options)
    return ThermalSequence(times, lambda: _frames(times, map(scale.celsius, _pages(path))))


def is_thermal_table(table: Table) -> bool:
    columns = _pixel_columns(table)
    if len(columns) < _SHORTEST_SIDE:
        return False
    line, cells = next(table.rows())
    return is_scene(np.array([table.number(cells[column], line) for column in columns]))


def read_thermal_table(table: Table, options: ReadOptions) -> ThermalSequence:
    """Grids one below another, or a whole frame in each row."""
    lines, celsius = table.numbers_by_line(_pixel_columns(table), captions=True)
    if len(impossible := lines[(np.abs(celsius) > _HOTTEST_C).any(axis=1)]):
        raise table.error(int(impossible[0]), "one of these values cannot be a temperature")
    if celsius.shape[1] >= _FEWEST_PIXELS and celsius.shape[1] not in _WIDEST_SENSORS:
        images = celsius.reshape(len(celsius), -1, _width(table.path, celsius[0]))
    else:
        images = celsius.reshape(-1, _height(table.path, lines, celsius), celsius.shape[1])
    if (clock := clock_column(table)) is None:
        times = _times(table.path, len(images), options)
    else:
        stamps = table.numbers_by_line([clock], captions=True)[1][:: len(celsius) // len(images), 0]
        times = clock_times(table, stamps, options, USUAL_RATE)
        if not (np.diff(times, prepend=-np.inf) > 0).all():
            raise InputError(f"{table.path}: {table.columns[clock]} must rise from frame to frame")
    return ThermalSequence(times, lambda: _frames(times, images))


def _pages(path: Path) -> Iterator[Array]:
    from PIL import Image, ImageSequence

    try:
        with _quietly(Image.open, path, "r", ["TIFF"]) as tiff:
            pages = ImageSequence.Iterator(tiff)
            while page := _quietly(next, pages, None):
                if page.mode[0] not in "IF" or page.width * page.height > MAX_PIXELS:
                    raise InputError(
                        f"{path} is not a 16-bit or 32-bit grey TIFF of up to 16 megapixels"
                    )
                yield _quietly(np.asarray, page)
    except InputError:
        raise
    except Exception as error:  # Pillow lets through whatever a damaged tag causes.
        cause = getattr(error, "strerror", None) or "not a TIFF, or damaged or cut short"
        raise InputError(f"{path}: {cause}") from error


def _quietly(step: Callable[..., Any], *arguments: object) -> Any:
    """Pillow warns of every odd tag. The filter must not stay on while a page is yielded."""
    with warnings.catch_warnings(action="ignore"):
        return step(*arguments)


def _samples(path: Path) -> list[Array]:
    """A few hundred pixels of every page, since the room may be empty in the first."""
    return [page.ravel()[:: page.size // 700 | 1].copy() for page in _pages(path)]


def _scale(samples: list[Array]) -> ThermalScale | None:
    return scale_of(samples[:: len(samples) // _MOST_SAMPLES + 1])


def _times(path: Path, count: int, options: ReadOptions) -> Array:
    return np.arange(count) / (rate_of(path, options, USUAL_RATE) if count > 1 else 1.0)


def _frames(times: Array, images: Iterable[Array]) -> Iterator[ThermalFrame]:
    for time, image in zip(times.tolist(), images, strict=False):
        height, width = image.shape
        focal = max(width, height) / 2 / math.tan(_FIELD_OF_VIEW / 2)
        camera = Camera(width, height, focal, (width / 2, height / 2))
        yield ThermalFrame("thermal", time, camera, image.astype(np.float32, copy=False))


def _pixel_columns(table: Table) -> list[int]:
    """Pixels have no names, or numbered ones."""
    return [n for n in range(table.width) if not table.columns or table.columns[n][-1:].isdigit()]


def _height(path: Path, lines: Array, rows: Array) -> int:
    """Frames end where the file leaves a line out, or else where the picture starts again."""
    count, width = rows.shape
    blocks = np.diff(np.flatnonzero(np.diff(lines, prepend=-1, append=math.inf) > 1))
    heights = _sides(count, width / 2, width * 2)
    if len(blocks) > 1 and (blocks == blocks[0]).all() and blocks[0] in heights:
        return int(blocks[0])
    doubt = 2 if count <= 2 * width else 1  # So few rows may well be one frame.
    repeating = [
        h for h in heights if h < count and doubt * _change(rows, h) < _change(rows, h // 2)
    ]
    if repeating:
        return min(repeating, key=lambda height: _change(rows, height))
    if not _SHORTEST_SIDE <= count <= 2 * width:
        raise InputError(f"{path}: {count} rows of {width} temperatures do not make whole frames")
    return len(rows)


def _width(path: Path, pixels: Array) -> int:
    """At the right width, each pixel is like the one below it."""
    side = math.sqrt(len(pixels))
    if widths := _sides(len(pixels), side / 1.5, side * 1.5):
        return min(widths, key=lambda width: _change(pixels, width))
    raise InputError(f"{path}: a row of {len(pixels)} temperatures does not make a picture")


def _sides(count: int, least: float, most: float) -> list[int]:
    return [n for n in range(max(int(least), _SHORTEST_SIDE), int(most) + 1) if count % n == 0]


def _change(values: Array, lag: int) -> float:
    values = values[: 20 * lag if values.ndim > 1 else None]
    return float(np.nan_to_num(np.abs(values[lag:] - values[:-lag])).mean())

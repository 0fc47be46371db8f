"""Seconds from whatever a file has: time stamps in any usual unit, frame numbers or nothing."""

import logging
import math
from itertools import pairwise
from pathlib import Path

import numpy as np

from nodalong.core.value import Array
from nodalong.files.tables import Table
from nodalong.records.readers.contents import ReadOptions

log = logging.getLogger(__name__)

_SECONDS = ("time_s", "t_s", "timestamp_s", "time_sec", "seconds")
_STAMPS = ("time", "timestamp", "t", "time_ms", "timestamp_ms", "time_us", "time_ns")
_FRAMES = ("frame", "framenum", "frame_number", "frame_index", "frame_id")
_UNITS = (1.0, 1e-3, 1e-6, 1e-7, 1e-9)  # Windows counts in ticks of 100 ns.
_CAMERA_RATES = (2.0, 300.0)
_A_DAY = 86_400


def rate_of(path: Path, options: ReadOptions, usual: float) -> float:
    """The frame rate of a file that has no times."""
    if options.rate is None:
        log.warning("%s has no times: assuming %g frames/s (--rate sets another)", path, usual)
    return options.rate or usual


def clock_column(table: Table) -> int | None:
    """The column that says when each row was taken: its time, or failing that its frame."""
    time, frame = table.find(*_SECONDS, *_STAMPS), table.find(*_FRAMES)
    # OpenFace stamps every frame of a folder of images with zero.
    return frame if time is None or _never_changes(table, time) else time


def clock_times(
    table: Table, values: Array, options: ReadOptions, usual: float, fastest: float = math.inf
) -> Array:
    """The `values` of a table's `clock_column`, in seconds.

    Stamps of more than `fastest` frames/s are wrong, and so are odd ones that `--rate` contradicts.
    """
    frame = table.find(*_FRAMES)
    if clock_column(table) == frame:
        return _from_zero(values) / rate_of(table.path, options, usual)
    if table.find(*_SECONDS) is not None:
        return _from_a_sensible_zero(values)
    seconds = stamps_in_seconds(values, usual)
    stamped, rate = 1 / _step(seconds, usual), options.rate or usual
    contradicted = options.rate and not 0.8 < stamped / rate < 1.25
    if stamped > fastest or (contradicted and not _CAMERA_RATES[0] < stamped < _CAMERA_RATES[1]):
        advice = "" if options.rate else " (--rate sets another)"
        log.warning("%s is stamped at %g frames/s: taking %g%s", table.path, stamped, rate, advice)
        # Stamps that are too close may have been rounded into one another.
        if frame is not None and len(frames := table.numbers([frame])[:, 0]) == len(values):
            return _from_zero(frames) / rate
        return _from_zero(seconds) * stamped / rate
    if contradicted:
        log.warning("%s keeps its own %.3g frames/s, whatever --rate says", table.path, stamped)
    elif stamped < _CAMERA_RATES[0] and not options.rate:
        log.warning(
            "%s is stamped at only %.3g frames/s (--rate sets another)", table.path, stamped
        )
    return seconds


def stamps_in_seconds(stamps: Array, usual: float) -> Array:
    """Take the unit that brings the frame rate nearest to `usual`, and unwrap a seconds hand."""
    step = _step(stamps, usual)
    unit = min(_UNITS, key=lambda unit: abs(math.log(step * unit * usual)))
    if unit != 1:
        return _from_zero(stamps) * unit
    if (np.abs(np.diff(stamps) + 60) < 1).any() and not (stamps >= 60).any():
        return _from_zero(stamps + 60 * np.cumsum(np.diff(stamps, prepend=stamps[0]) < -30))
    return _from_a_sensible_zero(stamps)


def _step(stamps: Array, usual: float) -> float:
    steps = np.diff(np.unique(stamps[np.isfinite(stamps)]))
    return float(np.median(steps)) if len(steps) else 1 / usual


def _never_changes(table: Table, column: int) -> bool:
    repeats = (a.cells[column] == b.cells[column] for a, b in pairwise(table.rows()))
    return next(repeats, False) and all(repeats)


def _from_a_sensible_zero(seconds: Array) -> Array:
    """Times within a recording are kept, so that they match its video. Dates are not."""
    return _from_zero(seconds) if (seconds > _A_DAY).any() else seconds


def _from_zero(values: Array) -> Array:
    return np.asarray(values - np.fmin.reduce(values))

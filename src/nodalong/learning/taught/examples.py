"""Labelled stretches of people's movement, cut into the windows that a model sees."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from nodalong.core.value import Array
from nodalong.perception.taught.features import (
    FIRST_S,
    HOP_S,
    LONGEST_GAP_S,
    WINDOW_S,
    Part,
    features_of,
    resampled,
    window_times,
)
from nodalong.records.codings import CodedEvent

NONE = "none"
PACES = (1.0, 0.75, 1.3)  # Each example is also learnt as if it were slower and faster.
_UNMARKED_S = 10.0  # Unmarked time is cut into examples of at most this length.


@dataclass(frozen=True, eq=False)
class CueExample:
    """One labelled stretch. `features` is (paces, windows, features), and they end at `ends`.

    It is `timed` if its own start and end were marked, and not only its file.
    """

    label: str
    person: str
    start: float
    end: float
    timed: bool
    ends: Array
    features: Array

    @property
    def inside(self) -> Array:
        """Which windows are centred in it. The others only show where a cue starts and ends."""
        centres = self.ends - WINDOW_S / 2
        near = np.abs(centres - (self.start + self.end) / 2) <= (self.end - self.start) / 2 + HOP_S
        return np.asarray(near | (not self.timed) | (not near.any()))


def examples_in(
    times: Array, signals: Array, marks: Sequence[CodedEvent], part: Part
) -> Iterator[tuple[CodedEvent | None, CueExample | None]]:
    """Each mark of one person's track with its example, or with None if they were not seen then.

    Time that is not marked gives examples of `none`.
    """
    ends = _window_ends(times)
    first, last = float(times[0]), float(times[-1])

    def example(mark: CodedEvent, chosen: Array, timed: bool) -> CueExample:
        windows = (resampled(times, signals, window_times(chosen, pace)) for pace in PACES)
        features = np.stack([features_of(each, part) for each in windows])
        start, end = max(mark.start, first), min(mark.end, last)
        return CueExample(mark.label, mark.person, start, end, timed, chosen, features)

    unmarked = np.ones(len(ends), bool)
    for mark in marks:
        touching = (ends > mark.start) & (ends - WINDOW_S < mark.end)
        unmarked &= ~touching
        if mark.label == NONE:  # A window that also holds a neighbouring cue is no example of none.
            for other in (other for other in marks if other.label != NONE):
                touching &= (ends <= other.start) | (ends - WINDOW_S >= other.end)
            if not touching.any():
                continue
        seen = touching.any() and ((times >= mark.start) & (times <= mark.end + HOP_S)).any()
        timed = mark.start > first + HOP_S or mark.end < last - HOP_S
        yield mark, example(mark, ends[touching], timed) if seen else None
    for chosen in _runs(ends[unmarked]):
        rest = CodedEvent(NONE, float(chosen[0] - WINDOW_S), float(chosen[-1]), marks[0].person)
        yield None, example(rest, chosen, False)


def _window_ends(times: Array) -> Array:
    """As the detector places them, starting afresh after each gap."""
    breaks = [0, *(np.flatnonzero(np.diff(times) > LONGEST_GAP_S) + 1), len(times)]
    runs = (np.arange(times[a] + FIRST_S, times[b - 1], HOP_S) for a, b in pairwise(breaks))
    return np.concatenate(list(runs))


def _runs(ends: Array) -> Iterator[Array]:
    for run in np.split(ends, np.flatnonzero(np.diff(ends) > 1.5 * HOP_S) + 1):
        if len(run):
            yield from np.array_split(run, math.ceil(len(run) * HOP_S / _UNMARKED_S))

"""The parts of a timeline. `templates/charts.html` draws them.

A `tone` names one of the colours in `static/page.css`.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Protocol, TypeVar

import numpy as np
from numpy.typing import ArrayLike

WIDTH, HEIGHT = 1000, 100  # A lane's own coordinates. The page stretches them.
GAP_SECONDS = 0.6
_LETTERS_ACROSS = 88  # About so many fit along the narrowest lane that a page gives speech.
_LONGEST_LABELS = (64, 32, 16)  # Labels get shorter until their lane has few enough rows.
_MOST_ROWS = 7
_SLACK_S = 0.05  # One line may begin just before the last is reported to have ended.


class Interval(Protocol):
    @property
    def start(self) -> float: ...

    @property
    def end(self) -> float: ...


Stacked = TypeVar("Stacked", bound=Interval)


def stack(intervals: Iterable[Stacked], margin: float = 0.0) -> list[list[Stacked]]:
    """Rows in which nothing overlaps, as few as will do."""
    return _stack_in_order(sorted(intervals, key=lambda each: each.start), margin)


def _stack_in_order(intervals: Iterable[Stacked], margin: float) -> list[list[Stacked]]:
    rows: list[list[Stacked]] = []
    for interval in intervals:
        row = next((row for row in rows if row[-1].end + margin <= interval.start), None)
        if row is None:
            rows.append([interval])
        else:
            row.append(interval)
    return rows


@dataclass(frozen=True)
class Span:
    start: float
    end: float
    text: str
    tone: str
    detail: str = ""


@dataclass
class PlacedSpan:
    """A span on its lane, in seconds. From `start` to `end` are its bar and its label together.

    The label has the room from `label_start` to `label_end`, and keeps right if it is `late`.
    """

    span: Span
    start: float
    end: float
    label_start: float
    label_end: float
    late: bool


@dataclass(frozen=True)
class SpanLane:
    """Labelled stretches of time. Labels of `brief` ones stand beside their bars.

    Spans move to further rows to make room for their labels, unless the lane is `unbroken`.
    """

    title: str
    spans: Sequence[Span]
    brief: bool = False
    unbroken: bool = False
    kind = "spans"

    def __bool__(self) -> bool:
        return bool(self.spans)

    def rows(self, duration: float) -> list[list[PlacedSpan]]:
        """No label covers another, however wide the page is, since each has only its own room."""
        rows = self._stacked(duration)
        for row in rows:
            for each, limit in zip(row, [*(o.start for o in row[1:]), duration], strict=True):
                each.label_end = each.label_end if each.late else limit
        return rows

    def _stacked(self, duration: float) -> list[list[PlacedSpan]]:
        spans = sorted(self.spans, key=lambda span: span.start)
        for letters in () if self.unbroken else _LONGEST_LABELS:
            placed = [self._placed(span, duration, letters) for span in spans]
            crowded = sum(each.end - each.start for each in placed) > _MOST_ROWS * duration
            if not crowded and len(rows := _stack_in_order(placed, -_SLACK_S)) <= _MOST_ROWS:
                return rows
        return stack((self._placed(span, duration, 0) for span in spans), -_SLACK_S)

    def _placed(self, span: Span, duration: float, letters: int) -> PlacedSpan:
        start, end = min(span.start, duration), min(span.end, duration)
        width = min(len(span.text) + 2, letters) * duration / _LETTERS_ACROSS
        after, before = (end, start) if self.brief else (start, end)
        if after + width <= duration or before <= duration - after:
            return PlacedSpan(span, start, max(end, after + width), after, after + width, False)
        left = max(before - width, 0.0)
        return PlacedSpan(span, min(start, left), end, left, before, True)


class Trace:
    """A value over time. It breaks at NaN, and wherever samples are more than `gap` apart."""

    def __init__(
        self, name: str, tone: str, times: ArrayLike, values: ArrayLike, gap: float = GAP_SECONDS
    ) -> None:
        self.name, self.tone, self.gap = name, tone, gap
        known = np.isfinite(values)
        self.times, self.values = np.asarray(times)[known], np.asarray(values)[known]

    def path(self, duration: float, low: float, high: float) -> str:
        """SVG path data, of bounded size however many samples there are."""
        if not len(self.times):
            return ""
        x = np.rint(self.times / duration * WIDTH).astype(int)
        y = np.clip((high - self.values) / (high - low), 0, 1) * HEIGHT
        starts = np.flatnonzero(np.diff(x, prepend=x[0] - 1))
        apart = np.diff(self.times, prepend=-math.inf)[starts] > self.gap
        # Each column keeps its extremes, so that a nod still shows in an hour.
        columns = zip(
            apart.tolist(),
            x[starts].tolist(),
            np.minimum.reduceat(y, starts).tolist(),
            np.maximum.reduceat(y, starts).tolist(),
            strict=True,
        )
        return "".join(
            f"{'M' if lift else 'L'}{at} {top:.1f}" + (f"V{foot:.1f}" if lift or foot > top else "")
            for lift, at, top, foot in columns
        )


@dataclass(frozen=True)
class TraceLane:
    """Traces on one scale, with a faint line at `guide`. The `truths` are dashed."""

    title: str
    traces: Sequence[Trace]
    low: float
    high: float
    unit: str = ""
    guide: float | None = None
    truths: Sequence[Trace] = ()
    kind = "traces"

    def __bool__(self) -> bool:
        return any(len(trace.times) for trace in self.traces)

    @classmethod
    def fitted(cls, title: str, traces: Sequence[Trace], unit: str) -> "TraceLane":
        """Scaled to the whole numbers either side of the values."""
        values = np.concatenate([trace.values for trace in traces])
        low = math.floor(values.min()) if len(values) else 0
        return cls(title, traces, low, math.floor(values.max(initial=low)) + 1, unit)


Lane = SpanLane | TraceLane


class Timeline:
    """Lanes over one axis of time. Empty lanes are left out."""

    def __init__(self, duration: float, lanes: Iterable[Lane]) -> None:
        self.duration = max(duration, 0.1)
        self.lanes = [lane for lane in lanes if lane]

    def percent(self, seconds: float) -> str:
        return f"{min(max(seconds / self.duration, 0), 1):.3%}"

    @property
    def ticks(self) -> list[tuple[float, str]]:
        steps = (0.1, 0.2, 0.5, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600, 1800, 3600)
        step = next((each for each in steps if self.duration / each <= 10), self.duration / 10)
        times = np.arange(0, self.duration * 0.97, step).tolist()
        return [(at, f"{at:g} s" if step < 60 else f"{at / 60:.0f} min") for at in times]

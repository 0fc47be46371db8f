"""A study's figures. Each is one SVG that stands in the page and in a paper alike."""

from collections.abc import Mapping, Sequence
from math import ceil, floor, log10
from typing import Any, NamedTuple

import numpy as np
from markupsafe import Markup

from nodalong.reports.page import environment
from nodalong.studies.statistics.sample import CellMeans, combinations_of

_LETTER = 6.9  # Pixels, for a generous guess at a label's width.
_LONGEST_LABEL = 28
_COLOURS = ("#2f74d8", "#c47a00", "#1d9472", "#b8508f", "#7a63d1", "#c9503c")
_TOP, _FOOT = 30, 250  # Of a plot, in pixels.


class IntervalEstimate(NamedTuple):
    name: str
    value: float
    low: float
    high: float


def grid(
    caption: str,
    rows: tuple[str, Sequence[str]],
    columns: tuple[str, Sequence[str]],
    counts: Sequence[Sequence[int]],
) -> Markup:
    """Counts, shaded by their share of the row. Each axis is a title and its labels."""
    row_names, column_names = ([_cut(name) for name in axis[1]] for axis in (rows, columns))
    shades = [[count / max(sum(row), 1) for count in row] for row in counts]
    return _draw(
        "grid",
        caption=caption,
        row_title=_cut(rows[0]),
        title_height=_width([_cut(rows[0])]),
        column_title=columns[0],
        rows=list(zip(row_names, counts, shades, strict=True)),
        columns=column_names,
        left=_width(row_names) + 30,
        cell=max(_width(column_names) + 6, 26),
        least_width=_width([caption]),
    )


def intervals(
    caption: str, estimates: Sequence[IntervalEstimate], marks: Mapping[str, float]
) -> Markup:
    """Shares from 0 to 1 with their intervals, against some named reference values."""
    named = [estimate._replace(name=_cut(estimate.name)) for estimate in estimates]
    left = _width([estimate.name for estimate in named]) + 14
    return _draw("intervals", caption=caption, estimates=named, marks=marks, left=left)


def people_plot(caption: str, sample: CellMeans, cells: Sequence[Mapping[str, Any]]) -> Markup:
    """A dot for each person, joined across their cells, beside each mean and its interval."""
    names, labels = (
        [_cut(", ".join(levels.values())) for levels in combinations_of(side)]
        for side in (sample.between, sample.within)
    )
    ends = [cell[key] for cell in cells for key in ("ci_low", "ci_high") if cell[key] is not None]
    ticks = _ticks(min([sample.values.min(), *ends]), max([sample.values.max(), *ends]))
    texts = [f"{tick:.10g}" for tick in ticks]
    left, step = _width(texts) + 12, max(_width(labels) + 14, _width(names) // len(labels) + 8, 84)
    span, groups = step * len(labels) + 16, []

    def y(value: float) -> str:
        return f"{np.interp(value, (ticks[0], ticks[-1]), (_FOOT, _TOP)):.1f}"

    for at, (name, rows) in enumerate(zip(names, sample.by_group, strict=True)):
        xs = [left + 8 + at * span + step * (index + 0.5) for index in range(len(labels))]
        people = [
            [f"{x - 22 + 26 * (n * 0.618 % 1):.1f} {y(v)}" for x, v in zip(xs, row, strict=True)]
            for n, row in enumerate(rows)
        ]
        bars = ""
        for x, cell in zip(xs, cells[at * len(xs) :], strict=False):
            bars += f"M{x + 10} {y(cell['mean'])}h16" if cell["n"] else ""
            bars += f"M{x + 18} {y(cell['ci_low'])}V{y(cell['ci_high'])}" if cell["n"] > 1 else ""
        groups.append(
            {
                "name": name,
                "colour": _COLOURS[at % len(_COLOURS)],
                "middle": (xs[0] + xs[-1]) / 2,
                "cells": list(zip(labels, xs, strict=True)),
                "lines": "".join("M" + "L".join(points) for points in people if len(points) > 1),
                "dots": "".join(f"M{point}h0" for points in people for point in points),
                "bars": bars,
            }
        )
    return _draw(
        "people",
        caption=caption,
        width=max(left + span * len(names), _width([caption])),
        foot=_FOOT,
        left=left,
        ticks=[(text, float(y(tick))) for text, tick in zip(texts, ticks, strict=True)],
        groups=groups,
        faint=0.6 if len(sample.people) < 200 else 0.25,
    )


def power_plot(
    caption: str,
    sizes: Sequence[int],
    powers: Mapping[str, Sequence[float]],
    target: float,
    planned: int,
) -> Markup:
    """A line for each effect. Dashes mark the power that is aimed at, and the planned size."""
    left, right, marks = 44, 404, _ticks(0, max(*sizes, planned, 5))

    def x(size: float) -> float:
        return round(left + (right - left) * size / marks[-1], 1)

    def y(power: float) -> float:
        return round(_FOOT - (_FOOT - _TOP) * power, 1)

    lines = [
        (
            _cut(name),
            _COLOURS[at % len(_COLOURS)],
            " ".join(map("{},{}".format, map(x, sizes), map(y, own))),
        )
        for at, (name, own) in enumerate(powers.items())
    ]
    return _draw(
        "curves",
        caption=caption,
        width=max(right + 16 + _width([name for name, _, _ in lines]), _width([caption])),
        foot=_FOOT,
        left=left,
        right=right,
        ticks=[(f"{percent}%", y(percent / 100)) for percent in range(0, 101, 20)],
        sizes=[(f"{mark:g}", x(mark)) for mark in marks],
        lines=lines,
        target=y(target),
        planned=x(planned),
    )


def _ticks(low: float, high: float) -> list[float]:
    """Round numbers, from at or below `low` to at or above `high`."""
    if high - low <= 1e-9 * max(abs(low), 1e-30):
        low, high = low - max(abs(low) / 2, 1), high + max(abs(low) / 2, 1)
    unit = 10.0 ** floor(log10((high - low) / 6))
    step = next(size * unit for size in (1, 2, 5, 10) if (high - low) / (size * unit) <= 6)
    return [n * step for n in range(floor(low / step), ceil(high / step) + 1)]


def _draw(figure: str, **values: object) -> Markup:
    macros = environment().get_template("study_figures.svg").module
    return Markup(getattr(macros, figure)(**values)).strip()


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def _width(names: Sequence[str]) -> int:
    return round(_LETTER * max(map(len, names), default=0))

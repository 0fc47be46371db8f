"""A study's figures. Each is one SVG that stands in the page and in a paper alike."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from markupsafe import Markup

from nodalong.reports.page import environment

_LETTER = 6.9  # Pixels, for a generous guess at a label's width.
_LONGEST_LABEL = 28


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
        row_title=rows[0],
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


def _draw(figure: str, **values: object) -> Markup:
    macros = environment().get_template("study_figures.svg").module
    return Markup(getattr(macros, figure)(**values)).strip()


def _cut(name: str) -> str:
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 1]}…"


def _width(names: Sequence[str]) -> int:
    return round(_LETTER * max(map(len, names), default=0))

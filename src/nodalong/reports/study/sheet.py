"""A table that is both shown on a page and saved as CSV."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path

from nodalong.files.tables import write_table
from nodalong.studies.statistics.apa import p_value

MAX_ROWS = 400  # On a page. The files have them all.
_UNITS = {"s": "(s)", "min": "(min)", "m": "(m)"}


@dataclass(frozen=True)
class Sheet:
    """A table to show and to save.

    Rows map column names to values. `shares` are the columns shown as percentages.
    """

    rows: list[dict[str, object]]
    leading: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()
    p_values: tuple[str, ...] = ()
    headings: Mapping[str, str] = field(default_factory=dict)
    digits: int = 2

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.leading, *(key for row in self.rows for key in row)]))

    def save(self, path: Path) -> None:
        columns = self.columns
        write_table(path, columns, ([row.get(key) for key in columns] for row in self.rows))

    def without_empty(self, among: Iterable[str] | None = None) -> "Sheet":
        """Without the columns that have nothing in them, of all or of those named."""
        filled = {key for row in self.rows for key, value in row.items() if value not in (None, "")}
        empty = set(self.columns if among is None else among) - filled
        return replace(
            self, rows=[{k: v for k, v in r.items() if k not in empty} for r in self.rows]
        )

    def heading(self, column: str) -> str:
        if column in self.headings:
            return self.headings[column]
        *words, last = column.replace("_per_min", "_a_minute").split("_")
        text = " ".join([*words, _UNITS.get(last, last) if words else last])
        return text[:1].upper() + text[1:]

    def is_number(self, column: str) -> bool:
        return any(isinstance(row.get(column), int | float) for row in self.rows)

    def shown(self, row: Mapping[str, object], column: str) -> str:
        value = row.get(column)
        if isinstance(value, float) and column in self.p_values:
            return p_value(value).removeprefix("= ")
        if isinstance(value, float):
            return f"{value:.0%}" if column in self.shares else f"{value:.{self.digits}f}"
        return "" if value is None else str(value)


def beside(row: dict[str, object], extra: Mapping[str, object], prefix: str) -> dict[str, object]:
    """Add users' own columns, with `prefix` on any whose name is taken."""
    return row | {f"{prefix}_{key}" if key in row else key: item for key, item in extra.items()}


def share(outcomes: Iterable[bool]) -> float | None:
    counted = list(outcomes)
    return sum(counted) / len(counted) if counted else None

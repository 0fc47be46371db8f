"""A table that is both shown on a page and saved as CSV."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path

from nodalong.files.tables import write_table

_UNITS = {"s": "(s)", "min": "(min)"}


@dataclass(frozen=True)
class Sheet:
    """A table to show and to save.

    Rows map column names to values. `shares` are the columns shown as percentages.
    """

    rows: list[dict[str, object]]
    leading: tuple[str, ...] = ()
    shares: tuple[str, ...] = ()

    @property
    def columns(self) -> list[str]:
        return list(dict.fromkeys([*self.leading, *(key for row in self.rows for key in row)]))

    def save(self, path: Path) -> None:
        columns = self.columns
        write_table(path, columns, ([row.get(key) for key in columns] for row in self.rows))

    def heading(self, column: str) -> str:
        *words, last = column.split("_")
        text = " ".join([*words, _UNITS.get(last, last) if words else last])
        return text[:1].upper() + text[1:]

    def is_number(self, column: str) -> bool:
        return any(isinstance(row.get(column), int | float) for row in self.rows)

    def shown(self, row: Mapping[str, object], column: str) -> str:
        value = row.get(column)
        if isinstance(value, float):
            return f"{value:.0%}" if column in self.shares else f"{value:.2f}"
        return "" if value is None else str(value)


def beside(row: dict[str, object], extra: Mapping[str, object], prefix: str) -> dict[str, object]:
    """Add users' own columns, with `prefix` on any whose name is taken."""
    return row | {f"{prefix}_{key}" if key in row else key: item for key, item in extra.items()}


def share(outcomes: Iterable[bool]) -> float | None:
    counted = list(outcomes)
    return sum(counted) / len(counted) if counted else None

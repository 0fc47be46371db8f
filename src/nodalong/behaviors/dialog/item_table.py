"""The table of items that an `each` step goes through."""

import re
from collections.abc import Mapping, Sequence
from itertools import islice
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.files.strict import folded
from nodalong.files.tables import read_table

MAX_ROWS, MAX_COLUMNS = 2000, 50


def rows_of(path: Path, expected: Sequence[str]) -> list[dict[str, str]]:
    """`expected` are names that the steps use, which tell the header from a title above it."""
    table = read_table(path, expected)
    table = table if table.columns else read_table(path)
    if not table.columns:
        raise InputError(f"{path} needs a first row that names its columns")
    names = [re.sub(r"[^\w -]+", " ", column).strip(" -") for column in table.columns]
    if twice := [
        name for name in names if name and list(map(folded, names)).count(folded(name)) > 1
    ]:
        raise InputError(f"{path} has two columns named {twice[0]!r}")
    rows = [
        {name: cell for name, cell in zip(names, row.cells, strict=True) if name}
        for row in islice(table.rows(), MAX_ROWS + 1)
    ]
    if fault := table_fault(rows):
        raise InputError(f"{path}: {fault}")
    return rows


def table_fault(rows: Sequence[Mapping[str, str]]) -> str | None:
    if not rows:
        return "the table has no rows"
    if len(rows) > MAX_ROWS or len(rows[0]) > MAX_COLUMNS:
        return f"a table of items has at most {MAX_ROWS} rows and {MAX_COLUMNS} columns"
    for number, row in enumerate(rows, 1):
        if odd := row.keys() ^ rows[0].keys():
            return f"rows 1 and {number} differ in the column {min(odd)!r}"
    return None

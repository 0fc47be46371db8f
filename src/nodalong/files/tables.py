"""The one reader of the tables that users bring, and a writer that is safe for spreadsheets.

A `Table` holds only the layout of its file. Rows are read afresh at each call, so that a long file
never sits in memory as text.
"""

import csv
import io
import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice, takewhile
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from nodalong.core.errors import InputError
from nodalong.files.atomic import write_atomically
from nodalong.files.text import read_lines

if TYPE_CHECKING:
    from nodalong.core.value import Array

LABEL_TABLE = "labels.csv"  # What a folder of examples calls its table of labels.
UNKNOWN = ("na", "n/a", "#n/a", "nan")  # How R, Excel and pandas write an empty cell.
MAX_COLUMNS = 1_500_000  # A row may hold a thermal frame of 1280 × 1024.
_SEPARATORS = ("\t", ";", ",", "|")  # Semicolons come before commas, which may be decimal marks.
_BLANK = " \t\n,;"
_SAMPLE_ROWS = 40
_CHUNK_CELLS = 200_000
_BLOCK_CHARACTERS = 1 << 18
_MISSING = {"", *UNKNOWN, "null", "none", "-"}
_MISSING |= {"nan(ind)", "-nan(ind)"}  # As C++ programs on Windows, such as OpenFace, print NaN.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")
_FENCE = re.compile(r"```\w*\s*")  # Round a table that was pasted from a chat or a wiki.
_PLAIN_NUMBER = re.compile(r"-?\d+(?:\.\d+)?(?:e[-+]?\d+)?")
_GROUPED = {mark: re.compile(rf"[-+]?[1-9]\d{{0,2}}(?:[{mark}]\d{{3}})+") for mark in ".,"}


class Row(NamedTuple):
    """One row of a table. `line` is where the row starts in its file, counted from 1."""

    line: int
    cells: list[str]


def column_key(name: str) -> str:
    """What is left of a name without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", name.casefold())


@dataclass(frozen=True)
class Table:
    """A table file's layout.

    `columns` is empty if there is no header. A column is asked for by name or by index.
    """

    path: Path
    columns: tuple[str, ...]
    width: int
    separator: str | None  # None for runs of spaces.
    decimal_comma: bool
    first_line: int

    def find(self, *names: str) -> int | None:
        """The index of the first of `names` that is a column, however it is cased or spaced."""
        for name in names:
            found = self._indices.get(column_key(name), [])
            if len(found) > 1:
                raise InputError(f"{self.path} has {len(found)} columns named {name!r}")
            if found:
                return found[0]
        return None

    def index(self, *names: str) -> int:
        """As `find`, for a column that must be there."""
        index = self.find(*names)
        if index is None:
            present = ", ".join(self.columns[:20]) or "none (there is no header)"
            raise InputError(f"{self.path} has no column {names[0]!r}. Its columns: {present}")
        return index

    def rows(self) -> Iterator[Row]:
        """Every row that is not empty, as `width` cells of text without stray spaces."""
        for line, cells in self._padded_rows():
            yield Row(line, [_unguarded(cell.strip()) for cell in cells[: self.width]])

    def number(self, cell: str, line: int) -> float:
        """A cell's value, or NaN if it is empty."""
        text = "".join(cell.split()).replace("−", "-")
        if text.lower() in _MISSING:
            return math.nan
        grouping = "." if self.decimal_comma else ","
        if "." in text and "," in text:
            text = text.replace(min(".,", key=text.rfind), "")
        elif _GROUPED[grouping].fullmatch(text):
            text = text.replace(grouping, "")
        try:
            return float(text.replace(",", "."))
        except ValueError:
            raise self.error(line, f"{cell.strip()[:40]!r} is not a number") from None

    def numbers(self, columns: Sequence[int | str] | None = None) -> "Array":
        """The given columns, or all, as floats (rows, columns), with NaN for empty cells."""
        return self.numbers_by_line(columns)[1]

    def numbers_by_line(
        self, columns: Sequence[int | str] | None = None, *, captions: bool = False
    ) -> tuple["Array", "Array"]:
        """Each row's line in the file, and `numbers`.

        With `captions`, rows of a cell or two, such as "Frame 2" between grids, are passed over.
        """
        import numpy as np

        wanted = range(self.width) if columns is None else columns
        indices = [self.index(c) if isinstance(c, str) else c for c in wanted]
        if not captions and (plain := self._plain_numbers(indices)):
            return plain
        rows = (r for r in self._padded_rows() if not captions or any(map(str.strip, r.cells[2:])))
        picked = (Row(line, [cells[i] for i in indices]) for line, cells in rows)
        lines: list[int] = []
        blocks = [np.empty((0, len(indices)))]
        while chunk := list(islice(picked, 1 + _CHUNK_CELLS // max(len(indices), 1))):
            lines += [row.line for row in chunk]
            blocks.append(np.array([self._floats(row) for row in chunk]))
        numbers = np.concatenate(blocks)
        numbers[np.isinf(numbers)] = np.nan
        return np.array(lines, dtype=int), numbers

    def error(self, line: int, cause: str) -> InputError:
        return InputError(f"{self.path}, line {line}: {cause}")

    @cached_property
    def _indices(self) -> dict[str, list[int]]:
        indices: dict[str, list[int]] = {}
        for index, name in enumerate(self.columns):
            indices.setdefault(column_key(name), []).append(index)
        return indices

    def _plain_numbers(self, indices: list[int]) -> tuple["Array", "Array"] | None:
        """NumPy reads a table that a program wrote several times faster. None for any other."""
        import numpy as np

        from nodalong.files.plain_numbers import plain_numbers

        if self.decimal_comma or not self.separator or not indices:
            return None
        blocks = read_lines(self.path, block=_BLOCK_CHARACTERS)
        try:
            *above, first = next(blocks).split("\n", self.first_line - 1)
            texts = chain([first], blocks)
            read = plain_numbers(texts, self.separator, self.width, indices)
        except (ValueError, StopIteration):
            return None
        read[np.isinf(read)] = np.nan
        lines = np.arange(len(read)) + self.first_line
        return (lines, read) if len(above) == self.first_line - 1 else None

    def _floats(self, row: Row) -> list[float]:
        if not self.decimal_comma:
            try:
                return list(map(float, row.cells))
            except ValueError:
                pass
        return [self.number(cell, row.line) for cell in row.cells]

    def _padded_rows(self) -> Iterator[Row]:
        for row in _split(self.path, read_lines(self.path), self.separator):
            line, cells = row
            if line < self.first_line or self._repeats_header(cells):
                continue
            if any(cell.strip() for cell in cells[self.width :]):
                cause = f"{len(cells)} cells where the table has {self.width} columns"
                raise self.error(line, f"{cause}. Put quotes round a cell that holds a separator.")
            cells += [""] * (self.width - len(cells))
            yield row

    def _repeats_header(self, cells: list[str]) -> bool:
        """Files that were joined end to end have their header several times."""
        same = (cell.strip() == name for cell, name in zip(cells, self.columns, strict=False))
        return 1 < len(self.columns) <= len(cells) and all(same)


def read_table(path: Path | str, expected: Sequence[str] = ()) -> Table:
    """Find a table's separator, decimal mark and header, below any title.

    For a table of words, give the `expected` column names: the header is then the first row that
    has one of them, and there is none if no row does. Otherwise the header is the first full row,
    unless that holds numbers.
    """
    path = Path(path)
    lines = _opening(path)
    separator = _separator(lines)
    if any(line.count(separator or " ") > MAX_COLUMNS for line in lines):
        raise InputError(f"{path} is over the limit of {MAX_COLUMNS:,} columns")
    # The last of these rows may have a quoted cell that runs on past the opening.
    rows = _split(path, iter(lines), separator, islice(read_lines(path), len(lines), None))
    sample = [Row(n, _trimmed(cells)) for n, cells in rows]
    if not any(line.strip(_BLANK) for line in lines) or not sample:
        raise InputError(f"{path} is empty")
    header = _named_header(sample, expected) if expected else None
    top = header or _first_full_row(sample)
    if not expected and (not _is_numeric(top.cells) or _counts_columns(top.cells)):
        header = top
    first_line = _last_header_line(header, sample) + 1 if header else top.line
    body = [row.cells for row in sample if row.line >= first_line]
    columns = tuple(map(_unguarded, header.cells)) if header else ()
    width = len(columns) or max(map(len, body))
    return Table(path, columns, width, separator, _has_decimal_commas(body, separator), first_line)


def table_text(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> str:
    """CSV in which None and NaN are empty, and text can never run as a formula."""
    buffer = io.StringIO()
    writer = csv.writer(buffer, lineterminator="\n")
    writer.writerows([_cell(value) for value in row] for row in chain([columns], rows))
    return buffer.getvalue()


def write_table(path: Path, columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Save `table_text`. `read_table` gives the same text back."""
    write_atomically(path, table_text(columns, rows).encode(errors="replace"))


def _opening(path: Path) -> list[str]:
    """The first lines. Comments, and Excel's line that names the separator, are blanked."""
    lines: list[str] = []
    filled = 0
    for line in read_lines(path):
        preamble = not filled and line.lower().startswith(("# ", "sep="))
        lines.append("\n" if preamble else line)
        filled += bool(lines[-1].strip(_BLANK))
        if filled >= _SAMPLE_ROWS:
            break
    return lines


def _separator(lines: list[str]) -> str | None:
    filled = [re.sub(r'"[^"]*"', "q", line).strip() for line in lines]
    filled = [line for line in filled if line.strip(_BLANK)]
    best = max(_SEPARATORS, key=lambda mark: sum(mark in line for line in filled))
    if 2 * sum(best in line for line in filled) > len(filled) - 2:
        return best
    spaced = sum(len(cells := line.split()) > 2 and _is_numeric(cells) for line in filled)
    return None if 2 * spaced >= len(filled) else best


def _split(
    path: Path, lines: Iterator[str], separator: str | None, further: Iterable[str] = ()
) -> Iterator[Row]:
    """The rows that are not empty. Only lines with quotes need the slower csv module."""
    number = 0
    for line in lines:
        number += 1
        start = number
        if '"' in line:
            marks = separator or " "
            text = chain([line], lines, further, _past_the_end())
            reader = csv.reader(text, delimiter=marks, skipinitialspace=True)
            try:
                cells = next(reader)
            except csv.Error as error:
                raise InputError(f"{path}, line {start}: a quote is never closed") from error
            number += reader.line_num - 1
        else:
            cells = line.split(separator)
        if any(cell.strip() for cell in cells) and not _FENCE.fullmatch(line):
            yield Row(start, cells)


def _past_the_end() -> Iterator[str]:
    """The csv module would take the rest of the file for one cell, and say nothing."""
    yield from ()
    raise csv.Error


def _trimmed(cells: list[str]) -> list[str]:
    cells = list(map(str.strip, cells))
    while not cells[-1]:
        cells.pop()
    return cells


def _named_header(sample: list[Row], expected: Sequence[str]) -> Row | None:
    keys = set(map(column_key, expected))
    best = max(sample, key=lambda row: len(keys.intersection(map(column_key, row.cells))))
    return best if keys.intersection(map(column_key, best.cells)) else None


def _last_header_line(header: Row, sample: list[Row]) -> int:
    """Qualtrics puts the questions' wording below the names, and below that its own ids."""
    last = header.line
    words = {at: key for at, key in enumerate(map(column_key, header.cells)) if key.isalpha()}
    for row in [row for row in sample if row.line > header.line][:2]:
        repeated = sum(column_key(c) == words[at] for at, c in enumerate(row.cells) if at in words)
        if repeated > 1 or row.cells[0].startswith(('{"ImportId"', "{'ImportId'")):
            last = row.line
    return last


def _first_full_row(sample: list[Row]) -> Row:
    """A title fills a cell or two, and a header about as many as the rows below it."""
    filled = [sum(map(bool, row.cells)) for row in sample]
    usual = sorted(filled)[len(filled) // 2]
    full = [row for row, count in zip(sample, filled, strict=True) if 2 * count > usual]
    # A title with commas in it is shorter than the header, and that has no numbers.
    wordy = takewhile(lambda row: not any(map(_NUMBER.fullmatch, row.cells)), full[1:])
    if len(full[0].cells) < usual:
        return next((row for row in wordy if len(row.cells) >= usual), full[0])
    return full[0]


def _is_numeric(cells: list[str]) -> bool:
    filled = [cell for cell in cells if cell.lower() not in _MISSING]
    return 2 * sum(bool(_NUMBER.fullmatch(cell)) for cell in filled) > len(filled)


def _counts_columns(cells: list[str]) -> bool:
    """pandas and R name the columns of a grid 0, 1, 2 and so on."""
    last = cells[-8:]
    return (
        len(last) == 8 and last[0].isdecimal() and last == [str(int(last[0]) + n) for n in range(8)]
    )


def _has_decimal_commas(body: list[list[str]], separator: str | None) -> bool:
    """Cells such as 1,234 could be either, so they count only when no other cell settles it."""
    if separator == "," and not any("," in "".join(cells) for cells in body):
        return False
    numbers = [cell for cells in body for cell in cells[:200] if _NUMBER.fullmatch(cell)]
    marked = [(max(".,", key=cell.rfind), cell) for cell in numbers if "." in cell or "," in cell]
    marks = [mark for mark, cell in marked if not _GROUPED[mark].fullmatch(cell)]
    if not marks and separator != ",":
        marks = [mark for mark, _ in marked] or ["," if separator == ";" else "."]
    return marks.count(",") > marks.count(".")


def _cell(value: object) -> str:
    if value is None:
        return ""
    if isinstance(value, float):
        return "" if math.isnan(value) else f"{value:.12g}"
    text = str(value)
    if text.lstrip(" ").startswith(_FORMULA_STARTS) and not _PLAIN_NUMBER.fullmatch(text):
        return f"'{text}"
    return text


def _unguarded(cell: str) -> str:
    return cell[1:] if cell.startswith("'") and cell[1:].startswith(_FORMULA_STARTS) else cell

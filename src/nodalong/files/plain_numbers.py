"""Reading rows of bare numbers with NumPy, many times faster than cell by cell."""

from collections.abc import Iterable

import numpy as np

from nodalong.core.value import Array

_WIDE = 4  # With this many columns for each that is wanted, cutting the others out pays.


def plain_numbers(blocks: Iterable[str], separator: str, width: int, columns: list[int]) -> Array:
    """The `columns` of blocks of whole lines.

    It is a ValueError unless each line has `width` cells and no quotes. Only the last may be empty.
    """
    found, ended = [], False
    for block in blocks:
        if rows := block.rstrip("\n"):
            if ended or '"' in rows:
                raise ValueError("a line is empty, or a cell is quoted")
            found.append(_numbers(rows + "\n", separator, width, columns))
        ended |= len(block) - len(rows) > bool(rows)
    return np.concatenate(found)


def _numbers(text: str, separator: str, width: int, columns: list[int]) -> Array:
    codes = np.frombuffer(text.encode(), np.uint8)
    breaks = codes == ord("\n")
    ends = np.flatnonzero(breaks | (codes == ord(separator))).reshape(-1, width)
    if len(ends) != np.count_nonzero(breaks) or not breaks[ends[:, -1]].all():
        raise ValueError("the rows differ in length")
    if width >= _WIDE * len(columns):
        wanted = sorted(set(columns))
        text, columns = _only(codes, ends, wanted), np.searchsorted(wanted, columns).tolist()
    numbers = np.loadtxt(text.split("\n"), float, None, separator, usecols=columns, ndmin=2)
    if len(numbers) != len(ends):
        raise ValueError("a line is empty")
    return numbers


def _only(codes: Array, ends: Array, columns: list[int]) -> str:
    """The lines with only these columns, and the last. `ends` has the mark that ends each cell."""
    cells = np.arange(len(ends))[:, None] * ends.shape[1] + sorted({*columns, ends.shape[1] - 1})
    stops = ends.ravel()[cells.ravel()] + 1
    starts = np.where(cells, ends.ravel()[cells - 1] + 1, 0).ravel()
    sizes = stops - starts
    kept = np.repeat(stops - sizes.cumsum(), sizes) + np.arange(sizes.sum())
    return bytes(codes[kept]).decode()

"""A table with a row for each example: its file, its label and, if known, its person."""

import logging
import os
import unicodedata
from collections import Counter
from collections.abc import Callable
from functools import cache, partial
from pathlib import Path

from nodalong.core.errors import InputError
from nodalong.files.tables import LABEL_TABLE, UNKNOWN, Table, read_table
from nodalong.learning.dataset import Example, label_of
from nodalong.learning.sources.episodes import read_episode
from nodalong.learning.sources.folders import person_in
from nodalong.perception.emotion import Episode
from nodalong.records.readers import ReadOptions

log = logging.getLogger(__name__)

FILE_COLUMNS = ("file", "filename", "path", "filepath", "recording", "clip", "image")
_FURTHER = ("thermal", "face", "voice")  # Columns for the same example's other files.
_LABEL = ("label", "emotion", "class")
_PEOPLE = ("person", "participant", "subject", "walker", "speaker", "actor")
PERSON_COLUMNS = (*_PEOPLE, *(f"{name}_id" for name in _PEOPLE))


def from_label_table(
    path: Path, label: str | None, person: str | None, options: ReadOptions, cropped: bool
) -> tuple[list[Example], list[Path]]:
    """The examples, and their files. `label` names the label's column, and `person` a pattern."""
    table = read_table(path, (*FILE_COLUMNS, *_LABEL, *PERSON_COLUMNS))
    if table.find(*FILE_COLUMNS) is None:
        raise InputError(
            f"{path} is not a table of labels, which has the columns file, label and person. "
            "Give such a table, or a folder with a folder for each label."
        )
    file, answer = table.index(*FILE_COLUMNS), table.index(*([label] if label else _LABEL))
    baseline, who = table.find("baseline"), table.find(*PERSON_COLUMNS)
    columns = [i for i in (file, *map(table.find, _FURTHER)) if i is not None]
    examples, files = [], []
    listed: dict[tuple[Path, ...], tuple[int, str, str]] = {}
    find = path_finder(table)
    for line, cells in table.rows():
        if not _is_given(given := label_of(cells[answer])):
            examples.append(Example(cells[file], "", None, Episode))
            continue
        paths = find(line, [cells[i] for i in columns])
        if not paths:
            raise table.error(line, "no file is named")
        neutral = find(line, [cells[baseline]] if baseline is not None else [])
        named = person_in(Path(cells[file]), person) if who is None or person else cells[who]
        named = named if named and _is_given(named) else None
        resolved = tuple(path.resolve() for path in paths)
        row = line, given, (named or "").casefold()
        if (first := listed.setdefault(resolved, row))[1:] != row[1:]:
            raise table.error(line, f"line {first[0]} gives {paths[0]} another label or person")
        if first != row:
            log.warning("%s, line %d repeats line %d, and is left out", path, line, first[0])
            continue
        load = partial(_load, paths, neutral, options, cropped)
        examples.append(Example(str(resolved[0]), given, named, load))
        files += paths
    return examples, files


def label_table_in(folder: Path) -> Path | None:
    return next((p for p in sorted(folder.glob("*.*")) if p.name.lower() == LABEL_TABLE), None)


def path_finder(table: Table) -> Callable[[int, list[str]], list[Path]]:
    """Gives the files that some cells of a line name."""
    return partial(_paths, table, cache(_by_spelling))


def _paths(
    table: Table, entries: Callable[[Path], dict[str, Path]], line: int, cells: list[str]
) -> list[Path]:
    """Paths are relative to the table, with either kind of slash.

    As on a Mac, letter case and the way that an accent is stored do not matter.
    """
    paths = []
    for typed in (Path(cell.replace("\\", "/")) for cell in cells if _is_given(cell)):
        path = table.path.parent / typed
        if not os.path.isfile(path):  # noqa: PTH113 (a Path raises if the name is too long)
            path = table.path.parent / typed.anchor
            for part in typed.relative_to(typed.anchor).parts:
                path = entries(path).get(_spelling(part), path / part)
        if not os.path.isfile(path):  # noqa: PTH113
            raise table.error(line, f"there is no file {path}")
        paths.append(path)
    return paths


def _is_given(cell: str) -> bool:
    return bool(cell) and cell.casefold() not in UNKNOWN


def _by_spelling(folder: Path) -> dict[str, Path]:
    """Names that differ only in spelling are left out, since either may be meant."""
    try:
        names = [(_spelling(entry.name), entry) for entry in folder.iterdir()]
    except (OSError, ValueError):
        return {}
    counts = Counter(name for name, _ in names)
    return {name: entry for name, entry in names if counts[name] == 1}


def _spelling(name: str) -> str:
    return unicodedata.normalize("NFC", name).casefold()


def _load(paths: list[Path], neutral: list[Path], options: ReadOptions, cropped: bool) -> Episode:
    return read_episode(paths, options, cropped).against(read_episode(neutral, options, cropped))

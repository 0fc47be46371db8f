"""From the paths that a user gave to the files to analyse."""

import logging
import os
import re
from collections.abc import Iterator, Sequence
from pathlib import Path

from nodalong.api.analysis.tables import TABLES, is_result_table
from nodalong.core.errors import InputError
from nodalong.files.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from nodalong.files.output import OutputFolder
from nodalong.files.sound import SOUND_SUFFIXES
from nodalong.files.tables import LABEL_TABLE
from nodalong.records.readers import SUFFIXES
from nodalong.records.recording import review

log = logging.getLogger(__name__)

REPORT = "report.html"
_READABLE = IMAGE_SUFFIXES | VIDEO_SUFFIXES | SOUND_SUFFIXES | set(SUFFIXES)


def input_files(paths: Sequence[Path], out: Path) -> list[Path]:
    """Files in the order given, each once, with folders searched in the order of their names.

    A folder with nothing to analyse stays in the list, to be reported with the other failures.
    """
    files: dict[Path, Path] = {}
    for path in paths:
        for file in (_readable_files(path, out) if path.is_dir() else None) or [path]:
            files.setdefault(file.parent.resolve() / file.name, file)
    return list(files.values())


def check_results_spare(inputs: Sequence[Path], out: Path, more: Sequence[str] = ()) -> None:
    names = [*TABLES, *more, REPORT]
    results = [path for name in names if os.access(path := out / name, os.F_OK)]
    for file in inputs:
        if file.exists() and any(map(file.samefile, results)):
            raise InputError(f"the results would replace the input {file}. Choose another --out.")
    OutputFolder(out).require_free(names)


def name_of(path: Path) -> str:
    """The path as it was typed. Bytes that are not text are spelt out."""
    return os.fsencode(path.as_posix()).decode(errors="backslashreplace")


def _readable_files(folder: Path, out: Path) -> list[Path]:
    found = _walk(folder, {folder.resolve(), out.resolve()})
    files = [file for file in found if file.name.lower() != LABEL_TABLE]
    others = [file for file in files if file.suffix.lower() not in _READABLE]
    if suffixes := sorted({file.suffix.lower() or file.name for file in others}):
        log.info("%s: passing over files of other kinds (%s)", folder, ", ".join(suffixes[:8]))
    return [f for f in files if f.suffix.lower() in _READABLE and not is_result_table(f)]


def _walk(folder: Path, barred: set[Path]) -> Iterator[Path]:
    """Links are followed, but never round in a circle."""
    try:
        entries = sorted(folder.iterdir(), key=_natural_order)
    except OSError as error:
        raise InputError(f"{folder}: {error.strerror}") from error
    for entry in entries:
        if entry.name.startswith(".") or entry.name == "__MACOSX" or entry.suffix == review.SUFFIX:
            continue
        if not entry.is_dir():
            yield entry
        elif (real := entry.resolve()) not in barred:
            yield from _walk(entry, barred | {real})


def _natural_order(path: Path) -> tuple[str, str]:
    """Trial 2 comes before trial 10."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name

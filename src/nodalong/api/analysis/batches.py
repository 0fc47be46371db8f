"""Sharing files out among cores, and keeping each result so that a run that is cut can go on."""

import hashlib
import logging
import shutil
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path

import msgspec

from nodalong.api.analysis.task import (
    AnalysisOptions,
    FileResult,
    FileTask,
    analyse_files,
    unpacked,
)
from nodalong.files.media import VIDEO_SUFFIXES
from nodalong.files.output import hash_of
from nodalong.runtime.parallel import run_all

log = logging.getLogger(__name__)

PROGRESS = ".nodalong-progress"
_DIGEST_BYTES = 32
# Small files go together, in batches that take a few times as long as starting a worker.
_BATCH_FILES, _BATCH_BYTES = 64, 4 << 20
_SHORT_VIDEO_BYTES = 32 << 10


class SavedResults:
    """The results of a run that has not finished, in a hidden folder of `out`.

    One counts only while its file, the options and the files that they name are unchanged.
    """

    def __init__(self, out: Path, options: AnalysisOptions, named: Iterable[Path]) -> None:
        self._folder = out / PROGRESS
        self._run = repr((version("nodalong"), options, [hash_of(path) for path in named]))
        self._places: dict[str, Path] = {}

    def load(self, task: FileTask) -> FileResult | None:
        """Call it before the work, so that a file that changes meanwhile is done again."""
        with suppress(OSError, ValueError, msgspec.DecodeError):
            state = task.path.stat()
            key = self._run, task, task.path.absolute(), state.st_size, state.st_mtime_ns
            place = self._folder / hashlib.sha256(ascii(key).encode()).hexdigest()
            self._places[task.name] = place
            content = place.read_bytes()
            digest, result = content[:_DIGEST_BYTES], content[_DIGEST_BYTES:]
            if digest == hashlib.sha256(result).digest():  # A crash may have damaged it.
                return unpacked(result)
        return None

    def save(self, name: str, result: bytes) -> None:
        if place := self._places.get(name):
            self._folder.mkdir(exist_ok=True)
            place.write_bytes(hashlib.sha256(result).digest() + result)

    def erase(self) -> None:
        shutil.rmtree(self._folder, ignore_errors=True)


def results_of(
    tasks: Sequence[FileTask],
    options: AnalysisOptions,
    saved: SavedResults,
    jobs: int | None,
    scheduler: str | None,
) -> Iterator[tuple[str, FileResult]]:
    """Each file's name and result, as they become ready."""
    earlier = {task.name: kept for task in tasks if (kept := saved.load(task))}
    if earlier:
        log.info("Going on from an earlier run: %d of %d files are done", len(earlier), len(tasks))
    for name, result in earlier.items():
        yield name, _warned(result)
    batches = _batches([task for task in tasks if task.name not in earlier])
    if jobs is None and len(batches) > 1 and not scheduler:
        from joblib import cpu_count

        jobs = cpu_count()
    here = not scheduler and (jobs == 1 or len(batches) < 2)
    if not here:
        batches = [[t._replace(path=t.path.absolute()) for t in batch] for batch in batches]
        batches.sort(key=lambda batch: -sum(map(_size, batch)))  # So that cores finish together.
    work = partial(analyse_files, options)
    for packed in run_all(work, batches, jobs=jobs, scheduler=scheduler, ordered=False):
        for name, content in packed.items():
            if not (result := unpacked(content)).error:
                saved.save(name, content)
            yield name, result if here and log.hasHandlers() else _warned(result)


def _warned(result: FileResult) -> FileResult:
    for warning in result.warnings:
        log.warning("%s", warning)
    return result


def _batches(tasks: Sequence[FileTask]) -> list[list[FileTask]]:
    batches: list[list[FileTask]] = []
    room = 0
    for task in tasks:
        size = _size(task)
        if task.path.suffix.lower() in VIDEO_SUFFIXES and size > _SHORT_VIDEO_BYTES:
            size = _BATCH_BYTES
        if not batches or size > room or len(batches[-1]) == _BATCH_FILES:
            batches.append([])
            room = _BATCH_BYTES
        batches[-1].append(task)
        room -= size
    return batches


def _size(task: FileTask) -> int:
    with suppress(OSError, ValueError):
        return task.path.stat().st_size
    return 0

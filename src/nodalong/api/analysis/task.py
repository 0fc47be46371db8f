"""The work on one file, wherever it runs: here, in another process, or on a cluster."""

import logging
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import msgspec
import numpy as np

from nodalong.api.analysis.coding import CueCoder
from nodalong.api.analysis.findings import examine
from nodalong.api.analysis.judging import FileRecognisers
from nodalong.api.analysis.sources import open_source
from nodalong.api.analysis.speech import Transcription
from nodalong.api.analysis.tables import Tables
from nodalong.core.errors import InputError
from nodalong.core.skeleton import Motion
from nodalong.files.models import Card
from nodalong.records.readers import ReadOptions
from nodalong.reports.analysis import FileFindings
from nodalong.reports.stills import Stills

if TYPE_CHECKING:
    from nodalong.behaviors.interpreter.settings import InterpreterSettings

log = logging.getLogger(__name__)

_STILL = ("image", "sound")


@dataclass(frozen=True)
class AnalysisOptions:
    """What is the same for every file. Paths are absolute, since a worker has its own folder."""

    read: ReadOptions
    cropped: bool
    body: bool
    baseline: Motion | None
    model: Path | None
    settings: "InterpreterSettings | None"
    detectors: tuple[str, ...]
    speech: Transcription | None = None


class FileTask(NamedTuple):
    """One file to analyse. The report shows so many `stills` of it."""

    name: str
    path: Path
    stills: int


class FileResult(msgspec.Struct):
    """What a file gave, or its `error`. `models` are those that had judged anyone by then."""

    tables: Tables | None = None
    findings: FileFindings | None = None
    error: str = ""
    models: list[Card] = []
    warnings: list[str] = []


def analyse_files(options: AnalysisOptions, tasks: Sequence[FileTask]) -> dict[str, bytes]:
    """Each file's packed result, by its name. The models are loaded once for them all."""
    judge = FileRecognisers(options.model, options.baseline)
    return {task.name: _PACKER.encode(_analyse(task, options, judge)) for task in tasks}


def unpacked(result: bytes) -> FileResult:
    return msgspec.msgpack.decode(result, type=FileResult)


def _analyse(task: FileTask, options: AnalysisOptions, judge: FileRecognisers) -> FileResult:
    result, coder = FileResult(), CueCoder(options.settings, options.detectors)
    with _warnings() as warnings:
        try:
            body = options.body or coder.needs_bodies
            source = open_source(task.path, options.read, cropped=options.cropped, body=body)
            words = options.speech and options.speech.words_in(task.path)
            found = examine(task.name, source, judge, Stills(task.stills), coder, words)
            result.tables, result.findings = found
            if coder.needs_bodies and not coder.saw_bodies and source.kind not in _STILL:
                log.warning("%s shows no body, so it has none of the taught cues", task.name)
        except InputError as error:
            result.error = str(error).replace(str(task.path), task.name)
    result.models = [each.model.card for each in judge.used]
    result.warnings = [warning.replace(str(task.path), task.name) for warning in warnings]
    return result


@contextmanager
def _warnings() -> Iterator[list[str]]:
    """Those of this thread. A worker's own would never reach the user."""
    messages: list[str] = []
    thread, logger = threading.get_ident(), logging.getLogger("nodalong")

    def note(record: logging.LogRecord) -> bool:
        if record.thread == thread:
            messages.append(record.getMessage())
        return False

    handler = logging.Handler(logging.WARNING)
    handler.addFilter(note)
    logger.addHandler(handler)
    try:
        yield messages
    finally:
        logger.removeHandler(handler)


def _plain(value: Any) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    raise NotImplementedError(type(value))


_PACKER = msgspec.msgpack.Encoder(enc_hook=_plain)

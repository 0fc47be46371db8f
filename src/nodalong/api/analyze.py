"""Head pose, smiles, cues, emotion and temperatures from files."""

import logging
import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, TypeAlias

from nodalong.api.analysis.batches import SavedResults, results_of
from nodalong.api.analysis.coding import CueCoder
from nodalong.api.analysis.elan_files import ELAN_FOLDER, write_elan_files
from nodalong.api.analysis.inputs import REPORT, check_results_spare, input_files, name_of
from nodalong.api.analysis.judging import FileRecognisers, read_baseline
from nodalong.api.analysis.speech import transcription
from nodalong.api.analysis.tables import SPEECH, TABLES, write_tables
from nodalong.api.analysis.task import AnalysisOptions, FileResult, FileTask
from nodalong.core.errors import InputError
from nodalong.files.models import TAUGHT, Card, load_model
from nodalong.files.output import OutputFolder
from nodalong.records.readers import ReadOptions
from nodalong.reports.analysis import AnalysisReport, FileFindings, stills_for
from nodalong.rigs.parts import within

if TYPE_CHECKING:
    from nodalong.behaviors.interpreter.settings import InterpreterSettings

log = logging.getLogger(__name__)

AnyPath: TypeAlias = str | os.PathLike[str]


@dataclass(frozen=True)
class Analysis:
    """How many `files` and `people` are in the tables, and why each `failed` file is not."""

    files: int
    people: int
    failed: dict[str, str]
    report: Path
    summary: Path
    frames: Path
    cues: Path
    elan: Path | None = None  # The folder of ELAN files, if there are any.
    speech: Path | None = None


def analyze(
    paths: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    cropped: bool = False,
    body: bool = False,
    baseline: AnyPath | None = None,
    model: AnyPath | Iterable[AnyPath] | None = None,
    settings: AnyPath | None = None,
    detectors: str | Iterable[str] = (),
    rate: float | None = None,
    joint_order: str | None = None,
    transcribe: bool = False,
    language: str | None = None,
    recogniser: str | Path | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
) -> Analysis:
    """Analyse files and folders, and write tables, ELAN files and `report.html` into `out`.

    `cropped` says that each still image is one face. `body` also finds skeletons in videos.
    `baseline` is a neutral walk by the same person, and a `model` is made by `train` or `teach`.
    `settings` is a file of thresholds. Each of the `detectors` is `FILE.py:NAME` or an entry point.
    `rate` and `joint_order` settle what a file leaves unsaid: see `ReadOptions`.
    `transcribe` also writes what was said. Its `recogniser` is tiny, base, small or a folder.

    A file that cannot be read is logged and listed in the result, and the others are still done.
    `jobs` is every core by default, and `scheduler` is the address of a Dask cluster.
    A run that was cut short goes on where it stopped.
    """
    out, read = Path(out), ReadOptions(rate, joint_order)
    files = input_files(_paths(paths), out)
    named = _paths(model) + _paths(baseline) + _paths(settings)
    check_results_spare(files + named, out, [SPEECH] * transcribe)
    emotion_model, taught = _sorted_out(_paths(model))
    references = [detectors] if isinstance(detectors, str) else detectors
    options = AnalysisOptions(
        read=read,
        cropped=cropped,
        body=body,
        baseline=read_baseline(Path(baseline), read) if baseline else None,
        model=emotion_model,
        settings=_thresholds(Path(settings)) if settings else None,
        detectors=(*(within(each, Path.cwd()) for each in references), *map(str, taught)),
        speech=transcription(transcribe, recogniser, language),
    )
    judge = FileRecognisers(options.model, options.baseline)
    CueCoder(options.settings, options.detectors)  # A wrong name is refused before the work.
    out.mkdir(parents=True, exist_ok=True)

    shown = zip(files, stills_for(files), strict=True)
    tasks = [FileTask(name_of(path), path, stills) for path, stills in shown]
    code = [Path(each.rpartition(":")[0]) for each in options.detectors]
    saved = SavedResults(out, options, named + code)
    results: dict[str, FileResult] = {}
    for name, result in results_of(tasks, options, saved, jobs, scheduler):
        results[name] = result
        _tell(name, result, len(results), len(tasks))
    models = {card.method: card for task in tasks for card in results[task.name].models}
    judge.warn_if_idle([*models.values()])
    analysis = _write(out, [(task, results[task.name]) for task in tasks], [*models.values()])
    if analysis.files:
        saved.erase()
    return analysis


def _paths(given: AnyPath | Iterable[AnyPath] | None) -> list[Path]:
    paths = [given] if isinstance(given, str | os.PathLike) else given or ()
    return [Path(path) for path in paths]


def _sorted_out(models: Sequence[Path]) -> tuple[Path | None, list[Path]]:
    """The model of emotion, and those of taught cues."""
    emotion, taught = list[Path](), list[Path]()
    for path in models:
        card = load_model(path).card
        (taught if card.method == TAUGHT else emotion).append(path.absolute())
        if not card.real_data:
            log.warning("%s was fitted to simulated people, so it says little of real ones", path)
    if emotion[1:]:
        raise InputError(f"{emotion[0].name} and {emotion[1].name} both judge emotion. Name one.")
    return next(iter(emotion), None), taught


def _thresholds(path: Path) -> "InterpreterSettings":
    from nodalong.files.yaml import load_yaml
    from nodalong.runtime.settings import Settings

    return load_yaml(path, Settings).interpreter


def _tell(name: str, result: FileResult, done: int, total: int) -> None:
    if result.findings is None:
        log.error("error: %s", result.error)
    elif result.findings.kind != "image" or total <= 20 or done % 200 == 0:
        log.info("[%d/%d] %s: %s", done, total, name, _in_brief(result.findings))


def _write(
    out: Path, done: Sequence[tuple[FileTask, FileResult]], models: Sequence[Card]
) -> Analysis:
    failed = {task.name: result.error for task, result in done if result.error}
    found = {task.path: result.findings for task, result in done if result.findings}
    report, folder, elan = AnalysisReport(), OutputFolder(out), False
    for findings in found.values():
        report.add(findings)
    if found or not (out / REPORT).exists():  # A mistyped name must not wipe earlier results.
        with folder.replacing(whole=False) as draft:
            write_tables(draft, [result.tables for _, result in done if result.tables])
            elan = write_elan_files(draft, out, found)
            report.write(draft / REPORT, failed, models)
    people = sum(len(file.people) for file in report.files)
    page, summary, frames, cues = (folder.placed.get(n, out / n) for n in (REPORT, *TABLES))
    coded = out / ELAN_FOLDER if elan else None
    speech = folder.placed.get(SPEECH)
    return Analysis(len(found), people, failed, page, summary, frames, cues, coded, speech)


def _in_brief(findings: FileFindings) -> str:
    if not findings.people:
        return "nobody"
    first, count = findings.people[0], len(findings.people)
    people = f"{count} people" if count > 1 else "1 person"
    return "; ".join(filter(None, [people, first.summary.get("emotion"), first.cue_counts]))

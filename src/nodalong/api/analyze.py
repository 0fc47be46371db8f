"""Head pose, smiles, cues, emotion and temperatures from files."""

import logging
import os
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TypeAlias

from threadpoolctl import ThreadpoolController

from nodalong.api.analysis.findings import examine
from nodalong.api.analysis.inputs import REPORT, check_results_spare, input_files, name_of
from nodalong.api.analysis.judging import FileRecognisers, read_baseline
from nodalong.api.analysis.sources import open_source
from nodalong.api.analysis.tables import TABLES, write_tables
from nodalong.core.errors import InputError
from nodalong.files.output import OutputFolder
from nodalong.records.readers import ReadOptions
from nodalong.reports.analysis import AnalysisReport, FileFindings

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


def analyze(
    paths: AnyPath | Iterable[AnyPath],
    out: AnyPath,
    *,
    cropped: bool = False,
    body: bool = False,
    baseline: AnyPath | None = None,
    model: AnyPath | None = None,
    rate: float | None = None,
    joint_order: str | None = None,
) -> Analysis:
    """Analyse files and folders, and write three tables and `report.html` into the folder `out`.

    `cropped` says that each still image is one face. `body` also finds skeletons in videos.
    `baseline` is a neutral walk by the same person, and `model` is a file made by `train`.
    `rate` and `joint_order` settle what a file leaves unsaid: see `ReadOptions`.

    A file that cannot be read is logged and listed in the result, and the others are still done.
    """
    out, options = Path(out), ReadOptions(rate, joint_order)
    given = [paths] if isinstance(paths, str | os.PathLike) else paths
    files = input_files([Path(path) for path in given], out)
    check_results_spare(files + [Path(path) for path in (baseline, model) if path], out)
    walk = read_baseline(Path(baseline), options) if baseline else None
    judge = FileRecognisers(Path(model) if model else None, walk)
    out.mkdir(parents=True, exist_ok=True)

    report, tables, failed = AnalysisReport(), [], {}
    blas = ThreadpoolController().select(user_api="blas")
    for done, path in enumerate(files, 1):
        name = name_of(path)
        try:
            with blas.limit(limits=1):  # On products this small, more threads only spin.
                source = open_source(path, options, cropped=cropped, body=body)
                rows, findings = examine(name, source, judge, report.stills_for(source.kind))
        except InputError as error:
            failed[name] = str(error).replace(str(path), name)
            log.error("error: %s", failed[name])
            continue
        tables.append(rows)
        report.add(findings)
        if source.kind != "image" or len(files) <= 20 or done % 200 == 0:
            log.info("[%d/%d] %s: %s", done, len(files), name, _in_brief(findings))

    judge.warn_if_idle()
    results = OutputFolder(out)
    if tables or not (out / REPORT).exists():  # A mistyped name must not wipe earlier results.
        with results.replacing(whole=False) as draft:
            write_tables(draft, tables)
            report.write(draft / REPORT, failed, [each.model.card for each in judge.used])
    people = sum(len(file.people) for file in report.files)
    written = (results.placed.get(name, out / name) for name in (REPORT, *TABLES))
    return Analysis(len(tables), people, failed, *written)


def _in_brief(findings: FileFindings) -> str:
    if not findings.people:
        return "nobody"
    first, count = findings.people[0], len(findings.people)
    people = f"{count} people" if count > 1 else "1 person"
    return "; ".join(filter(None, [people, first.summary.get("emotion"), first.cue_counts]))

"""The pages of a scenario sweep: an index, and each run's report with its verdict."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from nodalong.behaviors.dialog.survey import outline
from nodalong.files.output import write_output
from nodalong.records.recording.reader import Recording
from nodalong.reports.charts import Span, SpanLane
from nodalong.reports.page import rendered, write_page
from nodalong.reports.study.results import wilson_interval
from nodalong.reports.trial import trial_values
from nodalong.runtime.parallel import run_all
from nodalong.scenarios.scenario import Scenario
from nodalong.scenarios.sweep import FailedRun, SweepResult

_LEAD_S = 0.5  # A failure's page opens this long before the moment.


@dataclass(frozen=True)
class RunVerdict:
    """One run of a scenario, for its page. `failed` is None if it passed."""

    scenario: str
    seed: int
    recording: Path
    faults: list[Span]
    failed: FailedRun | None

    @property
    def page(self) -> Path:
        return self.recording.with_suffix(".html")


def write_sweep_pages(
    out: Path,
    scenarios: Sequence[Scenario],
    result: SweepResult,
    recordings: Sequence[Path],
    jobs: int | None,
) -> None:
    """`recordings` are in the order of the scenarios, and then of the seeds."""
    paths, rows = iter(recordings), []
    reached: dict[str, Counter[str]] = defaultdict(Counter)
    causes: dict[tuple[str, str], list[tuple[RunVerdict, str]]] = defaultdict(list)
    for scenario, own in zip(scenarios, result.scenarios, strict=True):
        failed, faults = {run.seed: run for run in own.failed_runs}, _faults(scenario)
        runs = [RunVerdict(own.name, n, next(paths), faults, failed.get(n)) for n in own.seeds]
        interval = wilson_interval(own.passed, len(runs))
        rows.append((own, interval, runs))
        if scenario.dialog:
            reached[scenario.dialog.name].update(own.reached)
        for run in runs:
            for failure in run.failed.failures if run.failed else ():
                causes[own.name, failure.expectation].append((run, failure.problem))
    list(run_all(_write_run, [run for *_, runs in rows for run in runs], jobs=jobs))
    dialogs = {each.dialog.name: each.dialog for each in scenarios if each.dialog}
    page = rendered(
        "sweep.html",
        result=result,
        rows=sorted(rows, key=lambda row: (row[0].ok, not row[0].failed)),
        causes=sorted(causes.items(), key=lambda cause: -len(cause[1])),
        trees=[(name, outline(dialog), reached[name]) for name, dialog in dialogs.items()],
    )
    write_output(out / "index.html", page)


def _faults(scenario: Scenario) -> list[Span]:
    return [
        Span(f.start, f.end or float("inf"), f.kind.replace("_", " "), "sensor", f.sensor or "")
        for f in scenario.file.faults
    ]


def _write_run(run: RunVerdict) -> None:
    failures = run.failed.failures if run.failed else []
    end = Recording(run.recording).summary.duration
    marks = [Span(f.time_s, f.time_s, f.expectation, "sensor", f.problem) for f in failures]
    faults = [replace(each, end=min(each.end, end)) for each in run.faults if each.start < end]
    lanes = [SpanLane("Failed", marks, brief=True), SpanLane("Faults", faults)]
    moment = max(failures[0].time_s - _LEAD_S, 0.0) if failures else None
    values = trial_values(run.recording, first_lanes=lanes, moment=moment)
    write_page(run.page, "scenario_run.html", **values, run=run)

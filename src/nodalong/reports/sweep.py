"""The pages of a scenario sweep: an index, and each run's report with its verdict."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import get_args

from nodalong.behaviors.diagram import Node
from nodalong.behaviors.dialog.survey import outline
from nodalong.files.output import write_output
from nodalong.records.recording.reader import Recording
from nodalong.reports.charts import Span, SpanLane
from nodalong.reports.lanes import spoken
from nodalong.reports.page import rendered, write_page
from nodalong.reports.study.results import wilson_interval
from nodalong.reports.transcript import BranchChoice
from nodalong.reports.trial import trial_values
from nodalong.runtime.parallel import run_all
from nodalong.runtime.trial_recorder import plan_of
from nodalong.scenarios.scenario import Scenario
from nodalong.scenarios.sweep import FailedRun, SweepResult
from nodalong.sim.faults import Fault, StandInFaultKind

_LEAD_S = 0.5  # A failure's page opens this long before the moment.
_MOMENT = re.compile(r" at \d+(\.\d+)? s\b")
_SECONDS = re.compile(r"\d+\.\d+(?= s$)")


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


@dataclass(frozen=True)
class FailureCause:
    """Runs that broke one expectation in the same way. `choice` is where their dialog strayed."""

    problem: str
    choice: BranchChoice | None
    runs: list[RunVerdict]


def write_sweep_pages(
    out: Path,
    scenarios: Sequence[Scenario],
    result: SweepResult,
    recordings: Sequence[Path],
    jobs: int | None,
) -> None:
    """`recordings` are in the order of the scenarios, and then of the seeds."""
    paths, rows = iter(recordings), []
    reached: dict[tuple[str, tuple[Node, ...]], Counter[str]] = defaultdict(Counter)
    for scenario, own in zip(scenarios, result.scenarios, strict=True):
        failed = {run.seed: run for run in own.failed_runs}
        faults = [_fault_span(f) for f in scenario.file.faults if _is_played(f)]
        runs = [RunVerdict(own.name, n, next(paths), faults, failed.get(n)) for n in own.seeds]
        rows.append((own, wilson_interval(own.passed, len(runs)), runs))
        dialog = scenario.dialog or plan_of(Recording(runs[0].recording)).dialog
        reached[dialog.name, outline(dialog)].update(own.reached)
    every = [run for *_, runs in rows for run in runs]
    written = zip(every, run_all(_write_run, every, jobs=jobs), strict=True)
    taken = {run.recording: choices for run, choices in written}
    rows.sort(key=lambda row: (row[0].ok, -row[0].failed))
    broken = [(own, *each) for own, _, runs in rows for each in _causes(runs, taken).items()]
    page = rendered("sweep.html", result=result, rows=rows, broken=broken, reached=reached)
    write_output(out / "index.html", page)


def _causes(
    runs: Sequence[RunVerdict], taken: dict[Path, list[BranchChoice]]
) -> dict[str, list[FailureCause]]:
    """By expectation, the commonest first. Runs that differ only in their times go together."""
    usual = {each.path for run in runs if not run.failed for each in taken[run.recording]}
    alike: dict[tuple[str, ...], list[tuple[RunVerdict, str, BranchChoice | None]]] = {}
    for run in runs:
        for failure in run.failed.failures if run.failed else ():
            choice = _straying(taken[run.recording], usual, failure.time_s)
            how = (choice.path, choice.reason) if choice else ()
            key = failure.expectation, _SECONDS.sub("", failure.problem), *how
            alike.setdefault(key, []).append((run, failure.problem, choice))
    causes = defaultdict(list)
    for (expectation, *_), same in sorted(alike.items(), key=lambda item: -len(item[1])):
        problem = _summed_up([problem for _, problem, _ in same])
        causes[expectation].append(FailureCause(problem, same[0][2], [run for run, *_ in same]))
    return causes


def _straying(choices: list[BranchChoice], usual: set[str], time: float) -> BranchChoice | None:
    """The first branch that no passing run took. If none passed, the one nearest the failure."""
    if usual:
        found = next((each for each in choices if each.path not in usual), None)
    else:
        found = min(choices, key=lambda each: abs(each.time - time), default=None)
    return found and replace(found, reason=_MOMENT.sub("", found.reason))


def _summed_up(problems: list[str]) -> str:
    """Such as "it took 1.10 to 1.42 s"."""
    times = sorted({time[0] for each in problems if (time := _SECONDS.search(each))}, key=float)
    return _SECONDS.sub(f"{times[0]} to {times[-1]}", problems[0]) if times[1:] else problems[0]


def _is_played(fault: Fault) -> bool:
    return fault.kind not in get_args(StandInFaultKind)


def _fault_span(fault: Fault) -> Span:
    settings = fault.model_dump(exclude_unset=True, exclude={"kind", "start", "end"})
    detail = ", ".join(f"{name}: {value}" for name, value in settings.items())
    return Span(fault.start, fault.end or math.inf, spoken(fault.kind), "sensor", detail)


def _write_run(run: RunVerdict) -> list[BranchChoice]:
    failures = sorted(run.failed.failures if run.failed else [], key=lambda each: each.time_s)
    end = Recording(run.recording).summary.duration
    marks = [Span(f.time_s, f.time_s, f.expectation, "sensor", f.problem) for f in failures]
    faults = [replace(each, end=min(each.end, end)) for each in run.faults if each.start < end]
    lanes = [SpanLane("Failed", marks, brief=True), SpanLane("Faults", faults)]
    moment = max(failures[0].time_s - _LEAD_S, 0.0) if failures else None
    values = trial_values(run.recording, first_lanes=lanes, moment=moment)
    write_page(run.page, "scenario_run.html", **values, run=run, faults=faults, failures=failures)
    return list(values["choices"])

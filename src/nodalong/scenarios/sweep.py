"""Scenarios over many seeds, and what the runs add up to."""

import shlex
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np

from nodalong.behaviors.dialog.survey import branch_paths
from nodalong.rigs.rig_file import Fidelity
from nodalong.runtime.parallel import run_all
from nodalong.scenarios.scenario import Scenario
from nodalong.scenarios.trial import Failure, Run, run_scenario

_BATCH = 10  # Seeds to a task at `percepts` fidelity, where one run is too short to send off.


class FailedRun(msgspec.Struct, frozen=True):
    seed: int
    failures: list[Failure]
    repeat: str

    def __str__(self) -> str:
        lines = [
            f"expected {failure.expectation}, but {failure.problem}" for failure in self.failures
        ]
        timeline = (f"  {line}" for line in self.failures[0].timeline)
        return "\n".join([*lines, *timeline, f"repeat with: {self.repeat}"])


class ScenarioResult(msgspec.Struct, frozen=True):
    """How one scenario did on its seeds.

    `reply_s` is the median and 95th percentile of reply latency, if anyone answered. It is `ok` if
    the share of runs that passed is at least `must_pass`.
    """

    name: str
    passed: int
    failed: int
    simulated_s: float
    outcomes: dict[str, int]
    reply_s: tuple[float, float] | None
    seeds: list[int]
    failed_runs: list[FailedRun]
    must_pass: float
    ok: bool
    reached: dict[str, int]  # How many runs entered each step or branch.


class SweepResult(msgspec.Struct, frozen=True):
    """How all the scenarios did.

    `passed` and `failed` count runs. `unreached` has each dialog's branches that none took.
    It is `ok` if every scenario is.
    """

    passed: int
    failed: int
    simulated_s: float
    fidelity: str
    scenarios: list[ScenarioResult]
    unreached: dict[str, list[str]]
    ok: bool


class _Task(NamedTuple):
    position: int
    scenario: Scenario
    seeds: range
    fidelity: Fidelity
    recording: Path | None


def sweep(
    scenarios: Sequence[Scenario],
    seeds: range,
    fidelity: Fidelity,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    recording_for: Callable[[str], Path] | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SweepResult:
    """A scenario that replays a recording has nothing random in it, and runs once."""
    size = 1 if fidelity == "sensors" or recording_for else _BATCH
    tasks = []
    for position, scenario in enumerate(scenarios):
        own = seeds[:1] if scenario.recording else seeds
        for batch in (own[first : first + size] for first in range(0, len(own), size)):
            stem = f"{scenario.name}-seed{batch[0]}"
            path = recording_for(stem) if recording_for else None
            tasks.append(_Task(position, scenario, batch, fidelity, path))
    runs: list[list[Run]] = [[] for _ in scenarios]
    total = sum(len(task.seeds) for task in tasks)
    for task, done in zip(tasks, run_all(_run, tasks, jobs=jobs, scheduler=scheduler), strict=True):
        runs[task.position] += done
        if progress:
            progress(sum(map(len, runs)), total)
    # A repeat must not replace this sweep's index, which may well be in `runs`.
    options = f"--fidelity {fidelity} --out {'runs/repeat' if recording_for else 'runs'}"
    results = [_result(*pair, options) for pair in zip(scenarios, runs, strict=True)]
    return SweepResult(
        sum(result.passed for result in results),
        sum(result.failed for result in results),
        sum(result.simulated_s for result in results),
        fidelity,
        results,
        _unreached(scenarios, runs),
        all(result.ok for result in results),
    )


def _run(task: _Task) -> list[Run]:
    return [run_scenario(task.scenario, seed, task.fidelity, task.recording) for seed in task.seeds]


def _result(scenario: Scenario, runs: list[Run], options: str) -> ScenarioResult:
    command = f"nodalong test {shlex.quote(scenario.address)} {options}"
    failed = [
        FailedRun(r.seed, r.failures, f"{command} --seed {r.seed}") for r in runs if r.failures
    ]
    latencies = [latency for run in runs for latency in run.latencies]
    median, high = np.percentile(latencies or [0.0], [50, 95]).round(3).tolist()
    return ScenarioResult(
        scenario.name,
        len(runs) - len(failed),
        len(failed),
        sum(run.simulated_s for run in runs),
        dict(Counter(run.outcome for run in runs)),
        (median, high) if latencies else None,
        [run.seed for run in runs],
        failed,
        scenario.file.must_pass,
        1 - len(failed) / len(runs) >= scenario.file.must_pass - 1e-9,
        dict(sorted(Counter(path for run in runs for path in run.paths).items())),
    )


def _unreached(scenarios: Sequence[Scenario], runs: list[list[Run]]) -> dict[str, list[str]]:
    branches: dict[str, dict[str, None]] = defaultdict(dict)
    taken: dict[str, set[str]] = defaultdict(set)
    for scenario, own in zip(scenarios, runs, strict=True):
        if dialog := scenario.dialog:
            branches[dialog.name] |= dict.fromkeys(branch_paths(dialog))
            taken[dialog.name].update(*(run.paths for run in own))
    return {name: [p for p in paths if p not in taken[name]] for name, paths in branches.items()}

"""Running scenario tests."""

import os
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import get_args

from nodalong.core.errors import InputError, choice
from nodalong.files.output import OutputFolder
from nodalong.records.recording.naming import next_recording
from nodalong.reports.junit import write_junit
from nodalong.rigs.rig_file import Fidelity
from nodalong.scenarios.scenario import bundled_scenarios, load_scenarios
from nodalong.scenarios.sweep import SweepResult, sweep

MAX_SEEDS = 1_000_000


def run_scenarios(
    scenarios: Iterable[Path | str] | Path | str = (),
    *,
    seeds: int = 5,
    first_seed: int = 0,
    fidelity: str = "percepts",
    jobs: int | None = None,
    scheduler: str | None = None,
    junit: Path | str | None = None,
    out: Path | str | None = None,
    progress: Callable[[int, int], None] | None = None,
) -> SweepResult:
    """Run scenario files, folders of them or bundled ones (all, by default) on `seeds` seeds each.

    With `out`, every run leaves a recording and a page there, with `index.html` over them all.
    `progress` is given the runs done and the total. No result depends on `jobs` or `scheduler`.
    """
    if not 1 <= seeds <= MAX_SEEDS:
        raise InputError(f"the number of seeds must be from 1 to {MAX_SEEDS:,}, and not {seeds}")
    chosen: Fidelity = choice("fidelity", fidelity, get_args(Fidelity))
    if junit and os.path.isdir(junit):  # noqa: PTH112, since Path raises on too long a name.
        raise InputError(f"{junit} is a folder. Name a file for the JUnit XML.")
    if junit:
        OutputFolder(Path(junit).parent).require_free([Path(junit).name])
    if out:
        OutputFolder(Path(out)).require_free(["index.html"])
    named = [scenarios] if isinstance(scenarios, Path | str) else list(scenarios)
    recordings: list[Path] = []

    def recording_for(stem: str) -> Path:
        recordings.append(next_recording(Path(out or "").resolve(), stem, recordings))
        return recordings[-1]

    loaded = load_scenarios(named or bundled_scenarios())
    result = sweep(
        loaded,
        range(first_seed, first_seed + seeds),
        chosen,
        jobs=jobs,
        scheduler=scheduler,
        recording_for=recording_for if out else None,
        progress=progress,
    )
    if junit:
        write_junit(result, Path(junit))
    if out:
        from nodalong.reports.sweep import write_sweep_pages

        write_sweep_pages(Path(out), loaded, result, recordings, jobs)
    return result

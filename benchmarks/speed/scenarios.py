"""The bundled scenarios at `percepts` fidelity, on one core and on two."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import nodalong
from benchmarks.speed.bench import Bench, command

SEEDS = {5: 1.7, 50: 1.8}  # And what two cores should gain. The first is the command's default.
EITHER = 0, 1  # On seeds that nothing was tuned to, a run may fail.


def sweep(bench: Bench, seeds: int, jobs: int) -> list:
    return ["test", "--seed", bench.seed, "--seeds", seeds, "--jobs", jobs, "--json"]


def ceiling(bench: Bench) -> float:
    """What a second core is worth here at best. Two virtual cores may share one real one."""
    alone = partial(command, *sweep(bench, 2, 1), statuses=EITHER)
    with ThreadPoolExecutor(2) as pool:
        together = max(run.wall for run in pool.map(lambda _: alone(), range(2)))
    return 2 * alone().wall / together


def measure(bench: Bench) -> None:
    nodalong.run_scenarios("bystander", seeds=1)
    for seeds, least in SEEDS.items():
        call = partial(nodalong.run_scenarios, seeds=seeds, first_seed=bench.seed, jobs=1)
        size = f"Every bundled scenario on {seeds} seeds"
        one, _ = bench.feature(
            "`test`", size, sweep(bench, seeds, 1), call, cold=False, statuses=EITHER
        )
        two = command(*sweep(bench, seeds, 2), statuses=EITHER)
        speed, gain = one.result["simulated_s"] / one.cpu, one.wall / two.wall
        work = f"Scenarios at `percepts` fidelity on {seeds} seeds"
        bench.target(f"{work}, one core", "≥ 400× real time", f"{speed:.0f}×", speed >= 400)
        bench.target(f"{work}, two cores", f"≥ {least}× one core", f"{gain:.2f}×", gain >= least)
    arguments = [*sweep(bench, 1, 1), "--out", bench.fresh()]
    call = partial(
        nodalong.run_scenarios, seeds=1, first_seed=bench.seed, jobs=1, out=bench.fresh()
    )
    size = "Every bundled scenario on 1 seed"
    bench.feature("`test --out`", size, arguments, call, cold=False, statuses=EITHER)
    bench.detail("Two separate sweeps at once, against one at a time", f"{ceiling(bench):.2f}×")

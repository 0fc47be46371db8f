"""Replaying and reporting a short trial and a long one, at `percepts` fidelity."""

from functools import partial
from pathlib import Path

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from benchmarks.speed.inputs import lively
from benchmarks.timing import cpu_seconds
from nodalong.records.recording.writer import Recorder
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan

SECONDS = 60


def record(bench: Bench, seconds: int) -> Path:
    setup = simulate(World([lively(seconds)]), bench.seed, "percepts")
    steps = [{"say": "Do go on."}, {"wait": 9}] * (seconds // 10)
    run_trial(setup, Plan(nodalong.Dialog(steps=steps)), path := bench.fresh(".mcap"))
    return path


def items(bench: Bench, recording: nodalong.Recording) -> None:
    entries = list(recording.entries())

    def write() -> None:
        with Recorder(bench.fresh(".mcap"), recording.header) as out:
            for tick, item in entries:
                out.write(tick, item)

    writing, reading = (
        1e6 * cpu_seconds(work) / len(entries)
        for work in (write, lambda: list(recording.entries()))
    )
    bench.detail(
        "Writing and reading an item of a recording", f"{writing:.0f} and {reading:.0f} µs"
    )


def measure(bench: Bench) -> None:
    replays, reports = [], []
    for seconds in SECONDS, LARGER * SECONDS:
        path, size = record(bench, seconds), f"A trial of {seconds // 60} min"
        call = partial(nodalong.replay, path)
        replays.append(bench.feature("`replay`", size, ["replay", path], call).python)
        reports.append(
            cpu_seconds(partial(nodalong.write_trial_report, path, bench.fresh(".html")))
        )
        bench.costs("Its report", size, None, reports[-1])
    bench.linear("`replay`", *replays)
    bench.linear("A trial's report", *reports)
    items(bench, nodalong.Recording(path))

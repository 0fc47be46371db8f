"""Statistics on a tidy table, and planning the conversation study."""

from functools import partial
from itertools import product
from pathlib import Path

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from nodalong.core.seeds import stream
from nodalong.files.tables import write_table

PEOPLE = 60


def stats(bench: Bench, people: int) -> float:
    """Two groups, and two factors within, with ten trials in each cell."""
    rng, cells = stream(bench.seed, "stats"), product(range(people), "abc", "xy", range(10))
    rows = [(f"P{n}", "gh"[n % 2], gaze, voice, rng.normal()) for n, gaze, voice, _ in cells]
    write_table(path := bench.fresh(".csv"), ["participant", "group", "gaze", "voice", "y"], rows)
    factors = ["--between", "group", "--within", "gaze", "--within", "voice"]
    call = partial(nodalong.stats, path, "y", between="group", within=["gaze", "voice"])
    arguments = ["stats", path, "--measure", "y", *factors]
    return bench.feature("`stats`", f"{len(rows):,} rows", arguments, call).python


def survey(bench: Bench, study: Path) -> None:
    """New answers about every trial, in place of the rehearsal's own."""
    trials = [
        (p.id, t.slot.number) for p, log in nodalong.open_study(study).visits() for t in log.trials
    ]
    tables = [bench.fresh(".csv") for _ in range(2)]
    for answer, table in enumerate(tables, 1):
        write_table(table, ["participant", "trial", "fun"], [(*each, answer) for each in trials])
    arguments = ["study", "import", study, tables[0], "--replace"]
    call = partial(nodalong.import_answers, study, tables[1], replace=True)
    bench.feature(
        "`study import`", f"Answers about {len(trials)} trials", arguments, call, cold=False
    )


def measure(bench: Bench) -> None:
    bench.linear("`stats`", stats(bench, PEOPLE), stats(bench, LARGER * PEOPLE))
    steps = {
        "power": partial(nodalong.study_power, jobs=1),
        "preregister": partial(nodalong.preregister_study, jobs=1),
        "rehearse": partial(nodalong.rehearse_study, jobs=1),
    }
    ours, theirs = bench.fresh(), bench.fresh()
    for folder in ours, theirs:
        nodalong.init_study(folder, "conversation")
    size = "The conversation template"
    for name, call in steps.items():
        arguments = ["study", name, ours, "--jobs", 1]
        timed = bench.feature(f"`study {name}`", size, arguments, partial(call, theirs), cold=False)
    done = ours.with_name(f"{ours.name}-rehearsal")
    call = partial(nodalong.report_study, done, jobs=1)
    arguments = ["study", "report", done, "--jobs", 1]
    report = bench.feature("`study report`", size, arguments, call, cold=False)
    share = report.command.cpu / timed.command.cpu
    work = "`study report` on the conversation template, against rehearsing it"
    bench.target(work, "≤ 0.3× the time", f"{share:.2f}×", share <= 0.3)
    survey(bench, done)

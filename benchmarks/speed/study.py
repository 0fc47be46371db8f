"""The template study: rehearsed, then opened, exported, reported and changed."""

import re
from functools import partial
from pathlib import Path

import nodalong
from benchmarks.speed.bench import LARGER, Bench, command

PEOPLE, TRIALS = 16, 2


def template(folder: Path, people: int, trials: int) -> Path:
    nodalong.init_study(folder)
    file = folder / "study.yaml"
    text = re.sub(r"(?m)^participants: \d+", f"participants: {people}", file.read_text())
    file.write_text(re.sub(r"(?m)^trials: \d+", f"trials: {trials}", text))
    return folder


def small(bench: Bench) -> dict[str, float]:
    """The CPU seconds of each command, in one process."""
    study, size = template(bench.fresh(), PEOPLE, TRIALS), f"{PEOPLE} people × {TRIALS}"
    done, one = bench.fresh(), ["--jobs", 1]
    steps = {
        "rehearse": (
            [study, "--out", done, "--seed", bench.seed, *one],
            partial(nodalong.rehearse_study, study, bench.fresh(), seed=bench.seed, jobs=1),
        ),
        "status": ([done], partial(nodalong.study_status, done)),
        "export": ([done, *one], partial(nodalong.export_study, done, jobs=1)),
        "report": ([done, *one], partial(nodalong.report_study, done, jobs=1)),
    }
    return {
        name: bench.feature(f"`study {name}`", size, ["study", name, *more], call, cold=False)[
            0
        ].cpu
        for name, (more, call) in steps.items()
    }


def more_people(bench: Bench) -> float:
    """The CPU seconds of a rehearsal that differs from the small one only in its people."""
    study = template(bench.fresh(), LARGER * PEOPLE, TRIALS)
    run = command("study", "rehearse", study, "--seed", bench.seed, "--jobs", 1)
    bench.costs("`study rehearse`", f"{LARGER * PEOPLE} people × {TRIALS}", run)
    return run.cpu


def bookkeeping(bench: Bench, study: Path, size: str) -> None:
    """Two people are excluded, two withdraw, and two new ones take rows that are now free."""
    strata = {person.id: person.stratum for person, _ in nodalong.open_study(study).visits()}
    given = {"sex": "female", "extraversion": 34}
    answers = [f"--answer={name}={value}" for name, value in given.items()]
    steps = {
        "exclude": (["P01", "--reason", "late"], partial(nodalong.exclude, study, "P02", "late")),
        "withdraw": (["P03", "--yes"], partial(nodalong.withdraw, study, "P04")),
        "enroll": (
            ["--consent", *answers, "--stratum", strata["P01"]],
            partial(nodalong.enroll, study, given, consent=True, stratum=strata["P02"]),
        ),
    }
    for name, (more, call) in steps.items():
        bench.feature(f"`study {name}`", size, ["study", name, study, *more], call, cold=False)


def measure(bench: Bench) -> None:
    before = small(bench)
    bench.linear("`study rehearse`, by participants", before["rehearse"], more_people(bench))
    trials, done = LARGER * TRIALS, bench.fresh()
    study, size = template(bench.fresh(), PEOPLE, trials), f"{PEOPLE} people × {trials}"
    rehearsal = command("study", "rehearse", study, "--out", done, "--seed", bench.seed, "--json")
    runs = {name: command("study", name, done) for name in ("status", "export", "report")}
    for name, run in ({"rehearse": rehearsal} | runs).items():
        bench.costs(f"`study {name}`", size, run)
    bookkeeping(bench, done, size)
    bench.linear("`study report`", before["report"], runs["report"].cpu)
    share = runs["report"].cpu / rehearsal.cpu
    work = "`study report` on the walk-up template"
    bench.target(
        f"{work}, against rehearsing {size}", "≤ 0.3× the time", f"{share:.2f}×", share <= 0.3
    )
    speed = rehearsal.result["simulated_s"] / rehearsal.wall
    work = f"Rehearsal of {size} with recordings, on every core"
    bench.target(work, "≥ 200× real time", f"{speed:.0f}×", speed >= 200)
    waited = f"{rehearsal.wall:.0f} s and {runs['report'].wall:.0f} s"
    bench.detail(f"Waiting for a rehearsal of {size}, and for its report", waited)

"""Coders' agreement, teaching a cue, and transcribing speech."""

from functools import partial
from pathlib import Path

import numpy as np

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from benchmarks.speed.files import write_skeletons
from benchmarks.speed.inputs import EYE
from benchmarks.speed.voice import write_sound
from nodalong.core.seeds import stream
from nodalong.files.sound import RATE
from nodalong.files.tables import write_table
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.piper import rendered

MOVEMENTS = {"wave": "hand.wave", "raise_hand": "hand.raise", "nod": "none"}
PLACES = "library", "station", "museum", "garden", "kitchen", "market", "harbour"


def codings(bench: Bench, events: int) -> list[Path]:
    """Two coders, who see the same event every 4 s, and differ a little about its ends."""
    rng = stream(bench.seed, "codings")
    labels, starts = rng.choice(["nod", "shake", "smile"], events), 1 + 4 * np.arange(events)
    paths = [bench.fresh(".csv") for _ in range(2)]
    for path in paths:
        ends = np.c_[starts, starts + 1.5] + rng.normal(0, 0.2, (events, 2))
        write_table(path, ["label", "start_s", "end_s"], zip(labels, *ends.T, strict=True))
    return paths


def examples(bench: Bench, people: int) -> Path:
    (folder := bench.fresh()).mkdir()
    rows = [
        (f"{n}-{act}.csv", cue, n, act) for n in range(people) for act, cue in MOVEMENTS.items()
    ]
    for name, _, number, act in rows:
        script = PersonScript(route="stand", reactions=[{"at": 1, "do": act}])
        write_skeletons(folder / name, SimulatedPerson(script, bench.seed + number, EYE))
    write_table(folder / "labels.csv", ["file", "label", "person"], [row[:3] for row in rows])
    return folder / "labels.csv"


def talk(bench: Bench, sentences: int) -> tuple[Path, float]:
    lines = (f"Could you show me the way to the {place}" for place in PLACES)
    spoken = [np.r_[rendered("john", line), np.zeros(RATE)] for line in lines]
    sound = np.concatenate([spoken[n] for n in stream(bench.seed).integers(7, size=sentences)])
    write_sound(path := bench.fresh(".wav"), sound)
    return path, len(sound) / RATE


def agreement(bench: Bench, events: int) -> float:
    paths = codings(bench, events)
    arguments = ["agreement", *paths, "--out", bench.fresh()]
    call = partial(nodalong.agreement, *paths, bench.fresh())
    return bench.feature("`agreement`", f"{events:,} events", arguments, call).python


def teach(bench: Bench, people: int) -> float:
    labels = examples(bench, people)
    arguments = ["teach", labels, "--out", bench.fresh(".npz"), "--simulated"]
    call = partial(nodalong.teach, labels, bench.fresh(".npz"), simulated=True, jobs=1)
    return bench.feature("`teach`", f"{people} people × 3 clips", arguments, call).python


def transcribe(bench: Bench, sentences: int) -> float:
    path, seconds = talk(bench, sentences)
    arguments = ["analyze", path, "--transcribe", "--language", "en", "--out", bench.fresh()]
    call = partial(nodalong.analyze, path, bench.fresh(), transcribe=True, language="en")
    size = f"{seconds:.0f} s of speech"
    return bench.feature("`analyze --transcribe`", size, arguments, call, cold=sentences < 9).python


def measure(bench: Bench) -> None:
    sizes = {
        "`agreement`": (agreement, 900),
        "`teach`": (teach, 5),
        "Transcribing": (transcribe, 4),
    }
    for name, (timed, small) in sizes.items():
        bench.linear(name, timed(bench, small), timed(bench, LARGER * small))

"""Fitting and scoring methods. Simulating the walkers is part of the time."""

from functools import partial

from PIL import Image

import nodalong
from benchmarks.speed.bench import LARGER, Bench
from benchmarks.speed.inputs import portraits

METHOD, PEOPLE = "gait-stride", 6


def compare(bench: Bench, people: int) -> float:
    folder = bench.fresh()
    for number in range(people):
        # These people smile from their sixth second.
        frames = portraits(bench.seed + number, 14, rate=1 / 7)
        for label, frame in zip(("neutral", "happy"), frames, strict=True):
            (folder / label).mkdir(parents=True, exist_ok=True)
            Image.fromarray(frame.color).save(folder / label / f"P{number:02}.jpg")
    call, size = partial(nodalong.compare, folder), f"{people} people × 2 photographs"
    return bench.feature("`compare`", size, ["compare", folder], call, cold=people == PEOPLE).python


def measure(bench: Bench) -> None:
    bench.linear("`compare`", compare(bench, PEOPLE), compare(bench, LARGER * PEOPLE))
    for people in PEOPLE, LARGER * PEOPLE:
        data, size, seed = f"simulated:{people}x4", f"{people} people × 4 walks", bench.seed
        model, cold = bench.fresh(".npz"), people == PEOPLE
        arguments = ["train", METHOD, data, "--seed", seed, "--out", model]
        call = partial(nodalong.train, METHOD, data, bench.fresh(".npz"), seed=seed)
        bench.feature(f"`train {METHOD}`", size, arguments, call, cold=cold)
        arguments = ["evaluate", "default-gait", data, "--seed", seed]
        call = partial(nodalong.evaluate, "default-gait", data, seed=seed)
        bench.feature("`evaluate default-gait`", size, arguments, call, cold=cold)

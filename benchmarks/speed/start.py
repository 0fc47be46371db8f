"""Commands that should answer at once."""

from functools import partial

import nodalong
from benchmarks.speed.bench import LARGER, Bench, command

QUICK_S = 0.5
CONDITIONS = ["neutral", "happy", "angry", "sad"]


def schedule(people: int, seed: int) -> list:
    sizes = ["--participants", people, "--trials", 20, "--seed", seed]
    return ["schedule", "--conditions", ",".join(CONDITIONS), *sizes]


def measure(bench: Bench) -> None:
    for arguments in ["--help"], schedule(16, bench.seed):
        wall = min(command(*arguments).wall for _ in range(5))
        bench.target(f"`{arguments[0]}`", f"< {QUICK_S} s", f"{wall:.2f} s", wall < QUICK_S)
    for people in 16, 16 * LARGER:
        call = partial(nodalong.schedule, CONDITIONS, people, 20, bench.seed)
        bench.feature("`schedule`", f"{people} people × 20", schedule(people, bench.seed), call)
    for name, call in {"check": nodalong.check, "draw": nodalong.draw}.items():
        bench.feature(f"`{name}`", "The walk-up", [name, "walk-up"], partial(call, "walk-up"))
    bench.feature("`schema`", "", ["schema"], nodalong.schema)
    bench.feature("`methods`", "", ["methods"], nodalong.methods)
    bench.feature("`new`", "", ["new", bench.fresh()], lambda: nodalong.new(bench.fresh()))
    call = partial(nodalong.doctor, out=bench.fresh())
    bench.feature("`doctor`", "No rig", ["doctor", "--out", bench.fresh()], call)

"""The walk-up with every sensor rendered: alone, as `demo`, and replayed from its images."""

from functools import partial
from pathlib import Path

import nodalong
from benchmarks.speed.bench import Bench
from benchmarks.timing import cpu_seconds
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.rigs.building import simulate
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp


def times_real_time(seed: int) -> float:
    plan, lasted = Plan(nodalong.load_dialog("walk-up"), WalkUp(), seed=seed), []

    def walk_up() -> None:
        world = World([participant(plan.protocol, "sad", seed)])
        setup = simulate(world, seed, "sensors", EmotionEstimator(nodalong.default_gait()))
        lasted.append(run_trial(setup, plan).time)

    spent = cpu_seconds(walk_up, 1)
    return lasted[0] / spent


def measure(bench: Bench) -> None:
    speed = times_real_time(bench.seed)
    work = "Walk-up at `sensors` fidelity, every sensor on"
    bench.target(work, "≥ 2× real time", f"{speed:.1f}×", speed >= 2)
    arguments = ["demo", "--seed", bench.seed, "--out", bench.fresh(), "--json"]
    call = partial(nodalong.demo, bench.seed, out=bench.fresh())
    run, _ = bench.feature("`demo`", "One walk-up", arguments, call, cold=False)
    speed = run.result["duration_s"] / run.cpu
    work = "`demo`, in CPU time, with start-up, recording and report"
    bench.target(work, "≥ 2.5× real time", f"{speed:.2f}×", speed >= 2.5)
    recording = Path(run.result["recording"])
    megabytes = recording.stat().st_size / 1e6
    followed = nodalong.replay(recording, perceive=True).identical
    work = "Its recording, which `replay --perceive` must still follow"
    measured = f"{megabytes:.0f} MB, {'followed' if followed else 'not followed'}"
    bench.target(work, "≤ 50 MB", measured, megabytes <= 50 and followed)
    call = partial(nodalong.replay, recording, perceive=True)
    arguments = ["replay", recording, "--perceive"]
    bench.feature("`replay --perceive`", "That walk-up", arguments, call, cold=False)
    arguments = ["export", recording, "--out", bench.fresh(".mcap")]
    call = partial(nodalong.export_recording, recording, bench.fresh(".mcap"))
    bench.feature("`export`", "That walk-up", arguments, call, cold=False)
    rig = bench.fresh(".yaml")
    rig.write_text("sensors: {camera: simulated-camera, kinect: simulated-kinect}")
    arguments, call = ["calibrate", "kinect", "--rig", rig], partial(nodalong.calibrate_kinect, rig)
    bench.feature("`calibrate kinect`", "One walk of 10 s", arguments, call, cold=False)

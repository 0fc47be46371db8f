"""The live loop under a full rig.

Colour with depth, skeletons and 640×480 thermal images of a simulated person who keeps nodding are
rendered first, and then sent at 30 frames/s from a thread each. Emotion is inferred and the trial
is recorded. Delays are wall time, so they need an idle machine. The CPU figures do not.
"""

import itertools
import tempfile
import time
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from benchmarks.speed.bench import Bench
from nodalong import Dialog
from nodalong.core.clock import RealTimeClock
from nodalong.core.cues import Cue
from nodalong.core.geometry import Pose
from nodalong.core.percepts import Observation
from nodalong.core.rig import Rig
from nodalong.hardware.threaded import ThreadedSensor
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.rigs.simulator import SensorMount, Simulator, usual_stand
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.runtime.timing import TimingMeter
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.robot import SimulatedPepper

RATE, FILM_S, SECONDS = 30, 3, 15
SENSORS = ("camera", "kinect", "thermal")
WARM_UP_S = 2


class Film(ThreadedSensor):
    real_people = False

    def __init__(self, name, frames):
        super().__init__(name, RATE)
        self.frames = frames

    def readings(self, clock):
        for number, frame in enumerate(itertools.cycle(self.frames)):
            self.stopping.wait(number / RATE - clock.stamp())
            yield replace(frame, time=number / RATE)

    def release(self):
        pass


def render(seed):
    person = PersonScript(
        route="stand", population="still", reactions=[{"at": 1, "do": "nod", "size_deg": 10}]
    )
    simulator, films = Simulator([person], seed, rendered=True), {}
    stands = {name: usual_stand(name) for name in SENSORS}
    # Too far from the thermal camera for its faces to be carried over without a fit.
    stands["camera"] = SensorMount(replace(stands["camera"].camera, pose=Pose((0, 0, 1.6))))
    for name, stand in stands.items():
        sensor = simulator.sensor(name, name, stand)
        films[name] = [sensor.read(number / RATE) for number in range(FILM_S * RATE)]
    simulator.robot.stop()
    return films


def cost(films):
    """CPU milliseconds that perception spends on each frame."""
    perception, spent = Perception(EmotionEstimator(), ["camera"]), {name: [] for name in films}
    for number in range(3 * FILM_S * RATE):
        for name, frames in films.items():
            frame = replace(frames[number % len(frames)], time=number / RATE)
            before = time.thread_time()
            perception.observe(frame)
            spent[name].append(1000 * (time.thread_time() - before))
    return {name: np.array(times[WARM_UP_S * RATE :]) for name, times in spent.items()}


def live(films, seconds):
    clock = RealTimeClock()
    rig = Rig(clock, [Film(name, frames) for name, frames in films.items()], SimulatedPepper())
    setup = Setup(rig, Perception(EmotionEstimator(), ["camera"]), False, False)
    keeper, delays, newest = TimingMeter(setup.tick_rate), {"frame": [], "cue": []}, [0.0]

    def watch(tick, item):
        if tick < WARM_UP_S * setup.tick_rate:
            return
        keeper(tick, item)
        if isinstance(item, Observation) and item.sensor == "camera":
            newest[0] = item.time
            delays["frame"].append(1000 * (clock.stamp() - item.time))
        elif isinstance(item, Cue) and item.kind == "nod":
            delays["cue"].append(1000 * (clock.stamp() - newest[0]))

    plan = Plan(Dialog(steps=[{"wait": seconds + WARM_UP_S}]))
    with tempfile.TemporaryDirectory() as folder:
        before = time.process_time()
        lasted = run_trial(setup, plan, Path(folder, "live.mcap"), [watch]).time
        return keeper.timing(), delays, (time.process_time() - before) / lasted, lasted - WARM_UP_S


def measure(bench: Bench) -> None:
    films = render(bench.seed)
    costs = cost(films)
    timing, delays, cores, lasted = live(films, SECONDS)
    for name, spent in costs.items():
        rate = timing.sensors[name].used / lasted
        bench.detail(
            f"Live loop, {name}", f"{rate:.1f} frames/s, {spent.mean():.1f} ms of CPU each"
        )
    for name, measured in delays.items():
        median, p95 = np.percentile(measured or [np.nan], (50, 95))
        what = "the decision on a frame" if name == "frame" else "a nod's cue"
        spread = f"Median {median:.0f} ms and p95 {p95:.0f} ms, of {len(measured)}"
        bench.detail(f"Live loop, from capture to {what}", spread)
    bench.detail("Live loop, in all", f"{cores:.0%} of a core")

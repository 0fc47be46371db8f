"""Memory over a long open day with simulated visitors: python benchmarks/soak.py [HOURS]

One rig, with a camera and a Kinect at `percepts` fidelity, runs throughout. It infers emotion and
records and reports each visitor. The exit status is 1 if memory grows after the first eighth.
"""

import gc
import signal
import sys
import tempfile
import time
from itertools import count
from pathlib import Path

import psutil

import nodalong
from nodalong.api.trial import report_on
from nodalong.core.clock import Clock
from nodalong.core.rig import Rig
from nodalong.core.seeds import stream
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.runtime.open_day import OpenDay
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect
from nodalong.sim.sensors.percept_faces import SimulatedFaces

PARTY_S = 90
STRETCHES = 8
FLAT_MB, FLAT_OBJECTS = 5, 10_000  # Whoever is in the room accounts for up to 6,000.


class Relay(ClockedSensor):
    """One sensor to the rig, and behind it a new one for each party, with new track numbers.

    A simulated sensor knows its people from the start, so it could not forget those who have left.
    """

    def __init__(self, name):
        super().__init__(name, 30.0)
        self.tracks = count(1)

    def take(self, sensor):
        sensor._tracks, self.sensor = self.tracks, sensor

    def read(self, time):
        return self.sensor.read(time)


def party(number, now):
    """A visitor, and now and then someone who passes behind them."""
    rng = stream(number, "party")
    answer = str(rng.choice(["nod", "shake", "smile", "nothing", "leave"]))
    # Fidgets are drawn from time 0, which would be most of the work by the evening.
    usual = {"traits": {"fidgeting": 0}, "enters": now + rng.uniform(0, 30)}
    reactions = [{"question": True, "do": answer}]
    yield PersonScript(stays=rng.uniform(3, 25), reactions=reactions, **usual)
    if rng.random() < 0.3:
        yield PersonScript(name="passer-by", route="pass_by", **usual)


def soak(hours, folder):
    clock, people, sizes = Clock(), [], []
    robot, camera, kinect = SimulatedPepper(people), Relay("camera"), Relay("kinect")
    setup = Setup(Rig(clock, [camera, kinect], robot), Perception(EmotionEstimator()), False, False)
    viewpoint = robot.camera().viewpoint

    def come_and_go():
        for number in count():
            people[:] = [SimulatedPerson(s, number, viewpoint) for s in party(number, clock.now)]
            rng = stream(number, "sensors")
            camera.take(SimulatedFaces("camera", people, robot.camera, rng))
            kinect.take(SimulatedKinect("kinect", people, DEFAULT_KINECT_POSE, rng))
            yield clock.timeout(PARTY_S)

    def measure():
        for _ in range(STRETCHES):
            yield clock.timeout(3600 * hours / STRETCHES)
            gc.collect()
            sizes.append((psutil.Process().memory_info().rss / 1e6, sys.getallocatedblocks()))
            megabytes, objects = sizes[-1]
            print(f"{clock.now / 3600:5.2f} h {megabytes:7.1f} MB {objects:9,} objects", flush=True)
        signal.raise_signal(signal.SIGINT)  # As whoever closes the day would.

    clock.process(come_and_go())
    clock.process(measure())
    plan = Plan(nodalong.load_dialog("greeting"))
    day = OpenDay(lambda: setup, plan, folder, report_on)
    return day.serve(), sizes


if __name__ == "__main__":
    hours = float(sys.argv[1]) if sys.argv[1:] else 8.0
    with tempfile.TemporaryDirectory() as folder:
        result, sizes = soak(hours, Path(folder))
    megabytes, objects = (last - first for first, last in zip(sizes[0], sizes[-1], strict=True))
    print(f"{result.visitors} visitors {dict(result.outcomes)}, {time.process_time():.0f} s of CPU")
    print(f"Growth after the first eighth: {megabytes:+.1f} MB, {objects:+,} objects")
    sys.exit(megabytes > FLAT_MB or objects > FLAT_OBJECTS)

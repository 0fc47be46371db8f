"""Whether a long open day leaks: python -m benchmarks.soak [HOURS] [--networks]

One rig runs throughout. It infers emotion, and records and reports each simulated visitor. By
default it has a camera and a Kinect at `percepts` fidelity. With `--networks`, the camera's images
are rendered and a microphone hears synthesised speech, so the face, expression, voice, voice
activity and Whisper networks all run. The exit status is 1 if anything keeps growing.
"""

import argparse
import gc
import signal
import sys
import tempfile
import time
from collections import Counter
from itertools import count
from pathlib import Path
from typing import NamedTuple

import psutil

import nodalong
from nodalong.core.clock import Clock
from nodalong.core.rig import Rig
from nodalong.core.seeds import stream
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.pipeline import Perception
from nodalong.reports.trial import report_on
from nodalong.runtime.open_day import OpenDay
from nodalong.runtime.plan import Plan
from nodalong.runtime.setup import Setup
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect
from nodalong.sim.sensors.percept_faces import SimulatedFaces

STRETCHES = 8
NAMES = "David", "Maria", "Peter", "Susan", "Thomas", "Laura", "Michael", "Helen"
SPOKEN_DIALOG = """
steps:
  - {ask: Are you well?, timeout: 3, retries: 0, yes: Good., no: I am sorry.}
  - ask_open: What is your name?
    pick: name
    store: name
    timeout: 3
    retries: 0
    answered: "Hello, {name}."
"""


class Usage(NamedTuple):
    """What the process holds."""

    megabytes: float
    objects: int
    threads: int
    files: int

    @classmethod
    def now(cls):
        gc.collect()
        me = psutil.Process()
        resident = round(me.memory_info().rss / 1e6, 1)
        return cls(resident, sys.getallocatedblocks(), me.num_threads(), me.num_fds())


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


class CountedPerception(Perception):
    """Counts the percepts of each kind, to show that every network had work to do."""

    def __init__(self, *arguments, **options):
        super().__init__(*arguments, **options)
        self.counts = Counter()

    def observe(self, reading):
        observation = super().observe(reading)
        for percept in observation.percepts:
            self.counts[f"{type(percept).__name__} {getattr(percept, 'modality', '')}".strip()] += 1
        return observation


def party(number, now, networks):
    """A visitor, and now and then someone who passes behind them."""
    rng = stream(number, "party")
    answer = str(rng.choice(["nod", "shake", "smile", "nothing", "leave"]))
    # Fidgets are drawn from time 0, which would be most of the work by the evening.
    usual = {"traits": {"fidgeting": 0}, "enters": now + rng.uniform(0, 1 if networks else 30)}
    reactions = [{"question": True, "do": answer}]
    if networks:  # They come close together, since an empty room is costly to render too.
        words = f"It is a fine day, and my name is {rng.choice(NAMES)}."
        reactions.insert(0, {"hears": "your name", "say": words})
        yield PersonScript(start=2.5, stays=rng.uniform(10, 15), reactions=reactions, **usual)
    else:
        yield PersonScript(stays=rng.uniform(3, 25), reactions=reactions, **usual)
    if rng.random() < 0.3:
        yield PersonScript(name="passer-by", route="pass_by", **usual)


def rendered_sensors(people, robot, robot_lines):
    """A camera and a microphone, and the perception that reads them."""
    from nodalong.perception.speech.live import SpeechDecoder
    from nodalong.perception.speech.recogniser import load_speech_recogniser
    from nodalong.sim.scene import Scene
    from nodalong.sim.sensors.camera import SimulatedCamera
    from nodalong.sim.sensors.microphone import SimulatedMicrophone

    camera = SimulatedCamera("camera", Scene(people, robot), robot.camera, stream(0, "camera"))
    microphone = SimulatedMicrophone("microphone", people, robot_lines, stream(0, "sound"), True)
    speech = SpeechDecoder(load_speech_recogniser("tiny"), threaded=False)
    perception = CountedPerception(EmotionEstimator(), ["camera"], ["microphone"], speech)
    return [camera, microphone], [speech], perception


def soak(hours, folder, networks):
    clock, people, robot_lines, usages = Clock(), [], RobotSpeechLog(), []
    listeners = []
    robot, kinect = SimulatedPepper(listeners), Relay("kinect")
    viewpoint = robot.camera().viewpoint
    if networks:
        sensors, accessories, perception = rendered_sensors(people, robot, robot_lines)
        (dialog := folder / "dialog.yaml").write_text(SPOKEN_DIALOG)
    else:
        sensors, accessories, dialog = [Relay("camera")], [], "greeting"
        perception = CountedPerception(EmotionEstimator())
    setup = Setup(Rig(clock, [*sensors, kinect], robot, accessories), perception, False, False)

    def come_and_go():
        for number in count():
            scripts = party(number, clock.now, networks)
            people[:] = [SimulatedPerson(script, number, viewpoint) for script in scripts]
            listeners[:], robot_lines.lines = [*people, robot_lines], robot_lines.lines[-4:]
            rng = stream(number, "sensors")
            if not networks:
                sensors[0].take(SimulatedFaces("camera", people, robot.camera, rng))
            kinect.take(SimulatedKinect("kinect", people, DEFAULT_KINECT_POSE, rng))
            yield clock.timeout(25 if networks else 90)

    def measure():
        for _ in range(STRETCHES):
            yield clock.timeout(3600 * hours / STRETCHES)
            usages.append(Usage.now())
            row = (
                "{:4.0f} min {:7.1f} MB {:9,} objects {:3} threads {:3} open files {:6.0f} s of CPU"
            )
            print(row.format(clock.now / 60, *usages[-1], time.process_time()), flush=True)
        signal.raise_signal(signal.SIGINT)  # As whoever closes the day would.

    clock.process(come_and_go())
    clock.process(measure())
    day = OpenDay(lambda: setup, Plan(nodalong.load_dialog(dialog)), folder, report_on).serve()
    print(f"{day.visitors} visitors {dict(day.outcomes)}, percepts {dict(perception.counts)}")
    return usages


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("hours", type=float, nargs="?", default=8.0)
    parser.add_argument("--networks", action="store_true")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        usages = soak(options.hours, Path(folder), options.networks)
    # With the networks, memory rises for half an hour, and then moves up and down by 35 MB.
    settled, megabytes = (STRETCHES // 2, 50) if options.networks else (1, 5)
    pairs = zip(usages[settled - 1], usages[-1], strict=True)
    growth = Usage(*(after - before for before, after in pairs))
    row = "Growth since row {}: {:+.1f} MB, {:+,} objects, {:+} threads, {:+} open files"
    print(row.format(settled, *growth))
    # Whoever is in the room accounts for up to 6,000 objects, and their trial for two threads.
    flat = Usage(megabytes, 10_000, 2, 2)
    return any(grown > most for grown, most in zip(growth, flat, strict=True))


if __name__ == "__main__":
    sys.exit(main())

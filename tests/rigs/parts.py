"""Another lab's parts, as the tests' rig files name them."""

from pathlib import Path

import numpy as np

from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Camera
from nodalong.core.percepts import Observation
from nodalong.core.samples import AudioBlock, ColorFrame, Skeleton, SkeletonFrame, ThermalFrame
from nodalong.core.skeleton import Joint
from nodalong.hardware.threaded import ThreadedSensor
from nodalong.sim.pepper.robot import SimulatedPepper
from nodalong.sim.sensors.clocked import ClockedSensor


class Noise(ClockedSensor):
    """Sees noise, except within the spells `frozen` and `silent`. It notes its fate in `diary`."""

    real_people = True

    def __init__(self, name, pose, frozen=(0, 0), silent=(0, 0), heat=False, rate=30, diary=None):
        super().__init__(name, rate)
        self.camera, self.heat = Camera(80, 48, 70.0, (40, 24), pose), heat
        self.frozen, self.silent, self.diary = frozen, silent, diary

    def prepare(self):
        self.note("prepared")

    def start(self, clock, emit):
        self.note("started")
        super().start(clock, lambda f: self.silent[0] <= f.time < self.silent[1] or emit(f))

    def stop(self):
        self.note("stopped")
        super().stop()

    def note(self, word):
        if self.diary:
            with Path(self.diary).open("a") as file:
                print(word, file=file)

    def read(self, time):
        seed = 0 if self.frozen[0] <= time < self.frozen[1] else round(1000 * time) + 1
        levels = np.random.default_rng(seed).integers(60, 90, (48, 80, 3), np.uint8)
        if self.heat:
            return ThermalFrame(self.name, time, self.camera, levels[..., 0].astype("f4") / 4)
        return ColorFrame(self.name, time, self.camera, levels)


class Hum(ClockedSensor):
    real_people = True

    def __init__(self, name, pose):
        super().__init__(name, 10)

    def read(self, time):
        return AudioBlock(self.name, time, 16000, np.sin(np.arange(1600, dtype="f4") / 9) / 50)


class Arm(ClockedSensor):
    """Someone at 1.2 m, who holds a hand up from 3 s to 5 s and swings it by `swing` metres."""

    def __init__(self, name, pose, swing):
        super().__init__(name, 30)
        self.swing = swing

    def read(self, time):
        joints = np.tile((1.2, 0.0, 1.5), (25, 1))
        joints[Joint.ShoulderLeft, 1], joints[Joint.ShoulderRight, 1] = -0.2, 0.2
        if 3 <= time < 5:
            joints[Joint.WristRight] += 0, self.swing * np.sin(12 * time), 0.25
        return SkeletonFrame(self.name, time, (Skeleton(9, joints),))


def unplugged(name, pose):
    raise DeviceError("it is unplugged. Plug it in.")


def puppet(profile, body):
    robot = SimulatedPepper(profile=profile)
    robot.body = body
    return robot


class Ticker(ThreadedSensor):
    """It reads on a thread of its own, as a real device does."""

    def __init__(self, name, pose):
        super().__init__(name, 30)

    def readings(self, clock):
        while not self.stopping.wait(1 / self.rate):
            yield Observation(self.name, clock.stamp())

    def release(self):
        pass

"""What the bridge costs for colour, depth, skeletons and thermal images, each at 30 frames/s.

Frames are simulated, with sensor noise, at the sizes that the Kinect and Optris adapters give.
They cross loopback between two processes.
"""

import math
import multiprocessing
import time
from collections import Counter
from itertools import count

import numpy as np
from msgspec.structs import replace

from benchmarks.speed.bench import Bench
from benchmarks.timing import cpu_seconds
from nodalong.core.clock import RealTimeClock
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import Skeleton, SkeletonFrame
from nodalong.core.seeds import stream
from nodalong.hardware.bridge import wire
from nodalong.hardware.bridge.client import BridgedSensor
from nodalong.hardware.bridge.keys import make_keys
from nodalong.hardware.bridge.messages import Batch
from nodalong.hardware.bridge.server import BridgeServer
from nodalong.hardware.kinect import registered_depth, upright_color
from nodalong.hardware.threaded import ThreadedSensor

RATE, SECONDS = 30, 5
POSE = Pose((0.0, 0.0, 1.3))


class Repeater(ThreadedSensor):
    def __init__(self, name, samples):
        super().__init__(name, RATE)
        self.samples = samples

    def readings(self, clock):
        for tick in count():
            self.stopping.wait(tick / RATE - clock.stamp())
            now = clock.stamp()
            yield from (replace(sample, time=now) for sample in self.samples)

    def release(self):
        pass


def simulated(seed):
    from nodalong.sim.people.person import SimulatedPerson
    from nodalong.sim.people.script import PersonScript
    from nodalong.sim.scene import Scene
    from nodalong.sim.sensors.camera import SimulatedCamera
    from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera

    scene = Scene([SimulatedPerson(PersonScript(), seed, POSE.position)])
    wide = Camera.with_field_of_view(960, 540, math.radians(84), POSE)
    narrow = Camera.with_field_of_view(640, 480, math.radians(60), POSE)
    color = SimulatedCamera("kinect", scene, lambda: wide, stream(1)).read(8.0)
    thermal = SimulatedThermalCamera("thermal", scene, lambda: narrow, stream(2)).read(8.0)
    skeletons = SkeletonFrame("kinect", 0.0, (Skeleton(1, stream(3).random((25, 3))),))
    return {"kinect": [skeletons, color], "thermal": [thermal]}


def serve(samples, keys, pipe):
    server = BridgeServer([Repeater(*item) for item in samples.items()], keys=keys)
    server.start(clock := RealTimeClock())
    pipe.send((server.url, clock.stamp() - time.perf_counter()))
    while pipe.recv():
        pipe.send(time.process_time())
    server.stop()


def cross(samples, keys, compress):
    ours, theirs = multiprocessing.Pipe()
    process = multiprocessing.get_context("spawn").Process(
        target=serve, args=(samples, keys, theirs)
    )
    process.start()
    url, offset = ours.recv()
    sensors = [BridgedSensor(name, url, keys=keys, compress=compress) for name in samples]

    def spent():
        ours.send(True)
        return np.array([ours.recv(), time.process_time()])

    before, clock, heard = spent(), RealTimeClock(), []
    for sensor in sensors:
        sensor.start(clock, lambda one: heard.append((type(one), clock.stamp() - one.time)))
    time.sleep(SECONDS)
    for sensor in sensors:
        sensor.stop()
    bridge, rig = (spent() - before) / clock.stamp()
    ours.send(False)
    process.join()
    kinds, delays = zip(*heard, strict=True)
    batch = Batch("", 0, 0, tuple(one for some in samples.values() for one in some))
    return (
        f"{len(wire.encode(batch, compress)) * RATE * 8e-6:.0f} Mbit/s, "
        f"{min(Counter(kinds).values()) / SECONDS:.1f} frames/s. "
        f"Delay {1e3 * np.median(delays):.0f} ms, p95 {1e3 * np.percentile(delays, 95):.0f} ms. "
        f"Bridge {bridge:.0%} and rig {rig:.0%} of a core. "
        f"Clocks within {1e3 * max(abs(s.probe.offset - offset) for s in sensors):.2f} ms"
    )


def kinect_milliseconds():
    rng = stream(4)
    color = rng.integers(0, 256, (1080, 1920, 4), np.uint8)
    depth = rng.integers(500, 4500, (424, 512), np.uint16)
    rows, columns = np.mgrid[:424, :512].astype(np.float32)
    pixels = np.dstack([960 + (columns - 256) * 2.9, 540 + (rows - 212) * 2.9])
    return 1e3 * cpu_seconds(lambda: (upright_color(color), registered_depth(depth, pixels)), 20)


def measure(bench: Bench) -> None:
    frames = simulated(bench.seed)
    make_keys(keys := bench.fresh())
    bench.detail("Bridge, plain", cross(frames, None, False))
    bench.detail("Bridge, with keys", cross(frames, keys, False))
    bench.detail("Bridge, with keys and compressed", cross(frames, keys, True))
    bench.detail("Un-mirroring and registering a Kinect frame", f"{kinect_milliseconds():.1f} ms")

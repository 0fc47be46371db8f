"""How heads are read with the lights off, at both fidelities, and on Biwi's real sample frames.

    python -m benchmarks.depth_tracks [--people N] [--biwi FRAMES.npz]

What is read of people who nod, shake and tilt is regressed on the truth. The `sensors` rows are
what the constants of sim/sensors/percept_depth.py stand for.
"""

import argparse
import math
import time
from itertools import chain
from pathlib import Path

import numpy as np

from benchmarks.fidelity_noise import GESTURES, ROBOT, channels, jitter
from nodalong.behaviors.interpreter.interpreter import cues_in
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.seeds import stream
from nodalong.learning.depth.biwi import angles_from
from nodalong.perception.depth.decoder import DepthDecoder
from nodalong.perception.depth.finder import find_heads
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.percept_faces import SimulatedFaces

TIMES = np.arange(30, 150) / 30


def watch(fidelity, seed, metres, costs, gestures=GESTURES, times=TIMES):
    """The person, and the faces that were found in each frame."""
    script = PersonScript(route="stand", population="still", stop=metres, reactions=gestures)
    person = SimulatedPerson(script, seed, ROBOT)
    pose = Pose(ROBOT, *bearing(ROBOT, person.state(0).position))
    camera, rng = Camera.with_field_of_view(640, 480, math.radians(56.3), pose), stream(seed, "eye")
    found = []
    if fidelity == "sensors":
        sensor = SimulatedCamera("camera", Scene([person], light=lambda _: 0), lambda: camera, rng)
        decoder = DepthDecoder()
        for frame in map(sensor.read, times):
            before = time.process_time()
            found.append(decoder.decode(frame.time, find_heads(frame.depth, camera)))
            costs.append(time.process_time() - before)
    else:
        sensor = SimulatedFaces(
            "camera", [person], lambda: camera, rng, light=lambda _: 0, depth=True
        )
        found = [sensor.read(moment).percepts for moment in times]
    return person, found


def tracks(person, found):
    """What was read and what was true (frames, 3), in degrees."""
    read = [channels(faces[0] if faces else None) for faces in found]
    return np.array(read)[:, :3], np.array([channels(person.state(t)) for t in TIMES])[:, :3]


def errors(read, true):
    seen = np.isfinite(read[:, 0])
    gain, bias = np.transpose([np.polyfit(true[seen, i], read[seen, i], 1) for i in range(3)])
    residual = read - gain * true - bias
    correlation = np.nanmean(residual[1:] * residual[:-1], 0) / np.nanvar(residual, 0)
    return {
        "error": np.nanmean(abs(read - true), 0),
        "bias": bias,
        "gain": gain,
        "residual": np.nanstd(residual, 0),
        "its correlation": correlation,
        "jitter": jitter(read - true),
    }


def false_gestures(fidelity, people, costs):
    """Nods and shakes that are read into people who only stand, sway and fidget for ten seconds."""
    count = 0
    for seed in range(people):
        _, found = watch(fidelity, seed, (1.0, 1.6)[seed % 2], costs, (), np.arange(300) / 30)
        cues = cues_in(chain.from_iterable(found), InterpreterSettings())
        count += sum(cue.kind in ("nod", "shake") for cue in cues)
    print(f"{fidelity}: {count} false nods and shakes in {10 * people} s")


def biwi(path):
    sample = np.load(path)
    (focal, _, column), (_, _, row), _ = sample["K"].tolist()
    camera = Camera(640, 480, focal, (column, row))
    print("Real Kinect frames: read, then true")
    gaps = []
    for depth, *pose in zip(
        *(sample[k] for k in ("depth_mm", "head_centre_mm", "angles_deg")), strict=True
    ):
        faces = DepthDecoder().decode(0.0, find_heads(depth, camera))
        read = channels(faces[0] if faces else None)[:3]
        true = np.degrees(angles_from(*pose))
        gaps.append(abs(read - true))
        print(" ", read.round(1), true.round(1))
    print("  Mean absolute error:", np.mean(gaps, 0).round(1))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--people", type=int, default=8)
    parser.add_argument("--biwi", type=Path)
    arguments, costs = parser.parse_args(), []
    print("Yaw, pitch and roll in degrees: mean ± spread between people.")
    for fidelity in ("sensors", "percepts"):
        for metres in (1.0, 1.6):
            trials = [tracks(*watch(fidelity, s, metres, costs)) for s in range(arguments.people)]
            missed = np.mean([np.isnan(read[:, 0]) for read, _ in trials])
            print(f"{fidelity}, {metres} m: {missed:.1%} of frames missed")
            figures = [errors(*trial) for trial in trials if np.isfinite(trial[0]).any()]
            for name in figures[0] if figures else ():
                rows = [figure[name] for figure in figures]
                cells = zip(np.mean(rows, 0), np.std(rows, 0), strict=True)
                print(f"  {name:18}" + "".join(f"{m:8.2f} ±{s:5.2f}" for m, s in cells))
        false_gestures(fidelity, arguments.people, costs)
    print(f"{1000 * np.median(costs):.1f} ms of CPU a frame")
    if arguments.biwi:
        biwi(arguments.biwi)


if __name__ == "__main__":
    main()

"""How far the `percepts` fidelity's faces are from the `sensors` fidelity's, and from real tracks.

    python -m benchmarks.fidelity_noise [--data DATA] [--people N]

The same simulated people gesture before both fidelities, and what each reads is regressed on the
truth. DATA holds `buhmap-head-gestures` and `face-videos`, for the same figures on real heads.
"""

import argparse
import csv
import gzip
import math
from pathlib import Path

import numpy as np

from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.seeds import stream
from nodalong.files.media import read_video
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.percept_faces import SimulatedFaces

ROBOT = (0.0, 0.0, 1.15)
UNITS = np.array([180 / math.pi] * 3 + [1.0])
STILL = 45  # Frames before the first gesture.
GESTURES = [
    {"at": 1.5, "do": "nod", "size_deg": 8, "cycles": 2},
    {"at": 2.5, "do": "shake", "size_deg": 16, "cycles": 2},
    {"at": 3.8, "do": "tilt", "hold": 0.2},
    {"at": 5.0, "do": "smile", "hold": 0.5},
]
SMILING = 150  # The frame on which the smile begins.


def channels(head):
    return (
        np.array([head.yaw, head.pitch, head.roll, head.smile]) * UNITS
        if head
        else np.full(4, np.nan)
    )


def watch(fidelity, seed, frames, **options):
    """What was read and what was true (frames, 4)."""
    person, faces = watched(fidelity, seed, frames, **options)
    true = [channels(person.state(frame / 30)) for frame in range(frames)]
    return np.array([channels(face) for face in faces]), np.array(true)


def watched(fidelity, seed, frames, light=1.0, **script):
    """A person, and their face or None in each frame of a camera that is aimed at them."""
    script = PersonScript(route="stand", population="still", traits={"ambiguity": 1}, **script)
    person = SimulatedPerson(script, seed, ROBOT)
    pose = Pose(ROBOT, *bearing(ROBOT, person.state(0).position))
    camera = Camera.with_field_of_view(640, 480, math.radians(56.3), pose)
    rng, times = stream(seed, "camera"), np.arange(frames) / 30
    if fidelity == "sensors":
        scene, decoder = Scene([person], light=lambda _: light), FaceDecoder()
        sensor = SimulatedCamera("camera", scene, lambda: camera, rng)
        faces = (decoder.decode(sensor.read(time)) for time in times)
    else:
        sensor = SimulatedFaces("camera", [person], lambda: camera, rng, light=lambda _: light)
        faces = (sensor.read(time).percepts[:1] for time in times)  # Without the expression.
    return person, [found[0] if found else None for found in faces]


def jitter(track):
    """The white noise that would make a track as rough as it is."""
    return 1.4826 * np.nanmedian(abs(np.diff(track, 2, axis=0)), axis=0) / 6**0.5


def errors(read, true):
    """Rows of figures for one person. Angles are fitted before the smile, which disturbs them."""
    rows = {name: [] for name in ("bias", "gain", "residual", "its correlation", "lag, frames")}
    for channel in range(4):
        span = slice(SMILING if channel < 3 else None)
        x, y = true[span, channel], read[span, channel]
        seen = np.isfinite(y)
        gain, bias = np.polyfit(x[seen], y[seen], 1)
        residual = y - gain * x - bias
        lag = -np.polyfit(gain * np.gradient(x)[seen], residual[seen], 1)[0]
        correlation = np.nanmean(residual[1:] * residual[:-1]) / np.nanvar(residual)
        for row, value in zip(
            rows.values(), (bias, gain, np.nanstd(residual), correlation, lag), strict=True
        ):
            row.append(value)
    error = read - true
    rows["jitter"] = jitter(error[:STILL])
    rows["moved by a smile"] = np.nanmean(error[165:177], 0) - np.nanmean(error[140:SMILING], 0)
    return rows


def show(title, rows):
    cells = zip(np.nanmean(rows, axis=0), np.nanstd(rows, axis=0), strict=True)
    print(f"  {title:24}" + "".join(f"{mean:8.2f} ±{spread:5.2f}" for mean, spread in cells))


def found(fidelity, people, frames=15, **options):
    """The share of people whose face is there in the last frame."""
    ends = [watch(fidelity, seed, frames, **options)[0][-1, 0] for seed in range(people)]
    return f"{np.isfinite(ends).mean():.0%}"


def lips(fidelity, seed):
    """AU25 and AU26 at the widest syllable, and their spread at rest."""
    words = [{"at": 1.2, "say": "Let me tell you all about it"}]
    person, faces = watched(fidelity, seed, 70, reactions=words)
    found = [face for face in faces if face and face.time > 0.3]
    units = np.array([[face.action_units[unit] for unit in ("AU25", "AU26")] for face in found])
    opening = np.array([person.lips(face.time) for face in found])
    return [*np.polyfit(opening, units, 1)[0], *units[opening == 0].std(axis=0)]


def compare(fidelity, people):
    for distance in (1.0, 2.5):
        trials = [
            watch(fidelity, seed, 195, stop=distance, reactions=GESTURES) for seed in range(people)
        ]
        missed = np.mean([np.isnan(read[15:, 0]) for read, _ in trials])
        print(f"{fidelity}, {distance} m: {missed:.1%} of frames missed")
        figures = [errors(*trial) for trial in trials if np.isfinite(trial[0][:STILL]).any()]
        for name in figures[0]:
            show(name, [rows[name] for rows in figures])
        read, true = (np.concatenate(part)[:, 3] for part in zip(*trials, strict=True))
        levels = (0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.8)
        curve = {x: round(float(np.nanmean(read[abs(true - x) < 0.05])), 2) for x in levels}
        print("  smile score by true smile", curve)
    show("AU25, 26: gain, noise", [lips(fidelity, seed) for seed in range(people)])
    few = min(people, 4)
    print("  found at", {m: found(fidelity, few, stop=m) for m in (0.6, 4.0, 5.0, 6.0, 7.0)})
    print("  in light", {x: found(fidelity, few, light=x) for x in (0.2, 0.1, 0.05, 0.02)})
    turns = {d: [{"at": 0.2, "do": "look_away", "size_deg": d}] for d in (60, 75, 90)}
    print("  turned  ", {d: found(fidelity, few, 27, reactions=rule) for d, rule in turns.items()})


def real_tracks(data):
    folder = data / "buhmap-head-gestures"
    rotation = np.degrees(np.load(folder / "frames.npz")["rotation"][:, [1, 0, 2]])
    with gzip.open(folder / "clips.csv.gz", "rt") as file:
        rows = [row for row in csv.DictReader(file) if row["label"] == "neutral"]
    still = [rotation[int(row["first_frame"]) :][:STILL] for row in rows]
    made = [watch("percepts", seed, STILL)[0][:, :3] for seed in range(40)]
    for title, tracks in (("real (BUHMAP, OpenFace)", still), ("percepts", made)):
        print(f"Still heads, {title}")
        show("spread over 1.5 s", [np.nanstd(track, axis=0) for track in tracks])
        show("jitter", [jitter(track) for track in tracks])
    print("Real videos through the face decoder, their own movement included")
    for name in ("smiling_man", "neutral_to_smile"):
        decoder, frames = FaceDecoder(), read_video(data / "face-videos" / f"{name}.mp4")
        track = [channels(next(iter(decoder.decode(frame)), None)) for frame in frames]
        show(f"jitter, {name}", [jitter(np.array(track))])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--people", type=int, default=8)
    arguments = parser.parse_args()
    print("Yaw, pitch and roll in degrees, then the smile score: mean ± spread between people.")
    compare("sensors", arguments.people)
    compare("percepts", 5 * arguments.people)
    if arguments.data:
        real_tracks(arguments.data)


if __name__ == "__main__":
    main()

"""How well cues are found, in real tracks and in simulated people, and what a tick costs.

    python -m benchmarks.cue_accuracy [--data DATA] [--people N] [--rendered N]

DATA holds `buhmap-head-gestures`, `lse-headshakes`, `talking-head-pose`, `headset-gestures`,
`webcam-nod-shake` and `face-videos`.
"""

import argparse
import math
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from msgspec.structs import replace

from nodalong.behaviors.interpreter import Interpreter, InterpreterSettings, cues_in
from nodalong.behaviors.interpreter.clarity import fitted_odds
from nodalong.behaviors.interpreter.cue_detector import CueDetector
from nodalong.behaviors.interpreter.meanings import Evidence
from nodalong.behaviors.interpreter.shake_scorer import MODEL
from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.percepts import Face
from nodalong.core.seeds import stream
from nodalong.files.media import read_video
from nodalong.files.models import shipped_model
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.percept_faces import SimulatedFaces
from training import real_heads as heads
from training.head_tracks import clips, f1, rows

ROBOT = (0.0, 0.0, 1.15)
RATE = 30
ONSET = 2.0  # Of a simulated gesture.
GESTURES = ("nod", "shake", "head_up", "head_down", "tilt", "smile", "look_away")


def has(tracks, kind):
    return np.array([any(cue.kind == kind for cue in cues_in(faces)) for faces in tracks])


def per_minute(tracks):
    minutes = sum(faces[-1].time - faces[0].time for faces in tracks) / 60
    counts = Counter(cue.kind for faces in tracks for cue in cues_in(faces))
    rates = ", ".join(f"{kind} {counts[kind] / minutes:.2f}" for kind in GESTURES[:5])
    return f"{rates} a minute, over {minutes:.1f} minutes"


def shrunk(faces, size, every):
    """Smaller turns and leans about the first pose, in fewer frames."""
    first = faces[0]
    return [
        replace(
            face,
            yaw=first.yaw + size * (face.yaw - first.yaw),
            pitch=first.pitch + size * (face.pitch - first.pitch),
            roll=first.roll + size * (face.roll - first.roll),
            position=tuple(
                np.add(first.position, size * np.subtract(face.position, first.position))
            ),
        )
        for face in faces[::every]
    ]


def buhmap(data):
    acted = [clip for clip in clips(data / "buhmap-head-gestures") if clip.label != "sadness"]
    gestures = np.array([clip.gesture for clip in acted])
    for size, every in (1, 1), (0.4, 1), (1, 2), (0.4, 2), (1, 3):
        tracks = [shrunk(clip.faces, size, every) for clip in acted]
        scores = {
            kind: round(f1(has(tracks, kind), gestures == kind.removeprefix("head_")), 3)
            for kind in ("nod", "shake", "head_up")
        }
        print(f"BUHMAP at {size} of the size and {30 // every} frames/s, F1: {scores}")
    print("BUHMAP, still or smiling:", per_minute([c.faces for c in acted if c.gesture == "none"]))


def natural(data):
    signed = clips(data / "lse-headshakes")
    found = has([clip.faces for clip in signed], "shake")
    shaken = np.array([clip.gesture == "shake" for clip in signed])
    fitted = f1(found, shaken)
    draws = stream(0, "interval").integers(len(signed), size=(2000, len(signed)))
    low, high = np.quantile([f1(found[draw], shaken[draw]) for draw in draws], (0.025, 0.975))
    print(f"LSE_GFE has {shaken.sum()} negations. The F1's 95% interval is {low:.2f} to {high:.2f}")
    print(
        f"LSE_GFE shake F1: {fitted:.3f} on the fitted signers;", shipped_model(MODEL).card.scores
    )
    print("LSE_GFE without negations:", per_minute([c.faces for c in signed if not c.negations]))
    spoken = defaultdict(list)
    for row in rows(data / "talking-head-pose" / "angles.csv.gz"):
        faces, angles = spoken[row["clip"]], (float(row[a]) for a in ("yaw", "pitch", "roll"))
        faces.append(Face(len(faces) / 12.5, 0, (1.0, 0.0, 0.0), *angles, 0.0))
    print("Speaking:", per_minute(list(spoken.values())))


def by_rules_and_judge(name, tracks, kind):
    """How many tracks have such a cue, by the rules alone and with the fitted judge."""
    counts = []
    for judge in lambda *_: -math.inf, fitted_odds:
        counts.append(0)
        for faces in tracks:
            evidence = Evidence(0)
            reader = CueDetector(
                faces[0], InterpreterSettings(), evidence, lambda: False, clarity=judge
            )
            for face in faces:
                reader.see(face)
            reader.miss(reader.time)
            counts[-1] += any(cue.kind == kind for cue in evidence.cues)
    print(f"{name}, {len(tracks)} tracks: a {kind} in {counts[0]} by rules, {counts[1]} in all")


def slow_wide_and_noisy(data):
    times, rng = np.arange(0, 4.5, 1 / RATE), stream(0, "slow")
    dip = heads.resting(times)
    dip[:, 2] = 4 * np.sin(np.pi * np.clip((times - 2.5) / 0.9, 0, 1)) ** 2
    noisy = [heads.faces_of(dip, heads.camera_noise(len(dip), RATE, rng)) for _ in range(60)]
    by_rules_and_judge("A synthetic 4° nod of 0.9 s", noisy, "nod")
    commands = heads.labelled(data / "headset-gestures", "headset")
    for label, kind in ("nod", "nod"), ("turn", "shake"):
        chosen = [t for t in commands if t.label.startswith(label) and heads.is_set_aside(t.person)]
        tracks = [
            [Face(row[0], 0, (1.0, 0.0, 0.0), *np.radians(row[1:4]), 0.0) for row in track.rows]
            for track in chosen
        ]
        by_rules_and_judge(f"Headset {label}s of people set aside", tracks, kind)
    prompted = defaultdict(lambda: defaultdict(list))
    for row in rows(data / "webcam-nod-shake" / "angles.csv.gz"):
        faces = prompted[row["label"]][row["clip"]]
        angles = (math.radians(float(row[axis])) for axis in ("yaw", "pitch", "roll"))
        faces.append(Face(len(faces) / 9, 0, (1.0, 0.0, 0.0), *angles, 0.0))
    for label, tracks in prompted.items():
        for kind in "nod", "shake":
            by_rules_and_judge(f"Noisy webcam, {label}", list(tracks.values()), kind)


def videos(data):
    for path in sorted((data / "face-videos").glob("*.mp4")):
        decoder, tracks = FaceDecoder(), defaultdict(list)
        for frame in read_video(path):
            for face in decoder.decode(frame):
                tracks[face.person].append(face)
        print(path.name, [[cue.kind for cue in cues_in(faces)] for faces in tracks.values()])


def watch(seed, seconds, rendered=False, **script):
    """A person who stands before the robot, and the faces seen on each tick."""
    person = SimulatedPerson(PersonScript(route="stand", **script), seed, ROBOT)
    pose = Pose(ROBOT, *bearing(ROBOT, person.state(0).position))
    camera = Camera.with_field_of_view(640, 480, math.radians(56.3), pose)
    rng, times = stream(seed, "camera"), [tick / RATE for tick in range(int(seconds * RATE))]
    if rendered:
        sensor, decoder = (
            SimulatedCamera("camera", Scene([person]), lambda: camera, rng),
            FaceDecoder(),
        )
        return person, [decoder.decode(sensor.read(time)) for time in times]
    sensor = SimulatedFaces("camera", [person], lambda: camera, rng)
    return person, [[p for p in sensor.read(t).percepts if isinstance(p, Face)] for t in times]


def interpret(ticks):
    """Faces come a tick after their capture, as they do from a camera."""
    interpreter = Interpreter()
    situations = (interpreter.update((i + 1) / RATE, faces) for i, faces in enumerate(ticks))
    return [cue for situation in situations for cue in situation.cues if cue.kind != "arrive"]


def found(name, people, rendered=False, population="typical", seconds=2.0, **reaction):
    delays, others = [], Counter()
    for seed in range(people):
        script = {"population": population, "reactions": [{"at": ONSET, **reaction}]}
        person, ticks = watch(seed, ONSET + seconds, rendered, **script)
        (act,) = (act for act in person.acts(math.inf) if act.kind == reaction["do"])
        cues = interpret(ticks)
        hits = [cue for cue in cues if cue.kind == act.kind and cue.time > act.time][:1]
        delays += [cue.time - (act.end if "cycles" in reaction else act.time) for cue in hits]
        others.update(cue.kind for cue in cues if cue not in hits)
    since = "end" if "cycles" in reaction else "start"
    median, worst = np.percentile(delays or [math.nan], [50, 100])
    print(
        f"{name}: {len(delays)} of {people}, {median:+.2f} s from its {since} "
        f"(worst {worst:+.2f}); other cues: {dict(others)}"
    )


def simulated(people, rendered):
    found("A single 4° nod", people, rendered, "still", do="nod", size_deg=4, cycles=1)
    found("One cycle of a shake", people, rendered, "still", do="shake", cycles=1)
    if rendered:
        return
    for kind in GESTURES:
        found(kind, people, seconds=6, do=kind)
    for population in "shy", "slow", "expressive":
        for kind in "nod", "shake":
            found(f"{kind}, {population}", people, False, population, 5, do=kind)
    for population in "typical", "fidgety":
        traits = {"backchannel": 0}
        runs = (watch(seed, 60, population=population, traits=traits)[1] for seed in range(30))
        print(population, per_minute([[face for tick in run for face in tick] for run in runs]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path)
    parser.add_argument("--people", type=int, default=200, help="at the percepts fidelity")
    parser.add_argument("--rendered", type=int, default=0, help="people at the sensors fidelity")
    arguments = parser.parse_args()
    if arguments.data:
        for measure in buhmap, natural, slow_wide_and_noisy, videos:
            measure(arguments.data)
    for count, rendered in (arguments.people, False), (arguments.rendered, True):
        if count:
            print("Rendered people" if rendered else "Simulated percepts")
            simulated(count, rendered)

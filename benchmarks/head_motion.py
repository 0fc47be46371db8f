"""How often the default simulated person sets off cues, beside real people doing the same.

    python -m benchmarks.head_motion [DATA] [--people N]

DATA holds `queue-waiting`, `triad-head-mocap`, `courtroom-speakers`, `chico-feedback` and
`buhmap-head-gestures`. Simulated people are watched for a minute each at `percepts` fidelity.
"""

import argparse
import csv
import math
from collections import Counter
from pathlib import Path

import numpy as np

from nodalong.behaviors.interpreter.interpreter import cues_in
from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.percepts import Face
from nodalong.core.seeds import stream
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.playback import HeadTrack
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.percept_faces import SimulatedFaces
from training.head_motion import angles_in, at_desk, conversations, speaks
from training.head_tracks import clips

ROBOT = (0.0, 0.0, 1.15)
CUES = ("nod", "shake", "tilt", "look_away", "head_up", "head_down")
SENTENCE_S = 3.0


def simulated(activity, seed, seconds=60, population="typical"):
    reactions = [{"at": 0, "say": "and so on " * 3 * seconds}] * (activity == "speaking")
    script = PersonScript(route="stand", population=population, reactions=reactions)
    person = SimulatedPerson(script, seed, ROBOT)
    if activity == "listening":
        for start in np.arange(0, seconds, SENTENCE_S).tolist():
            person.hear("This is a sentence.", start, start + SENTENCE_S - 0.2)
    return watched(person, seed, seconds)


def played(faces, seed):
    """A real track as a simulated person's `motion`, through the same camera as the others."""
    script = PersonScript(route="stand", motion=__file__).with_tracks(lambda _: HeadTrack.of(faces))
    return watched(SimulatedPerson(script, seed, ROBOT), seed, int(faces[-1].time - faces[0].time))


def watched(person, seed, seconds):
    pose = Pose(ROBOT, *bearing(ROBOT, person.state(0).position))
    camera = Camera.with_field_of_view(640, 480, math.radians(56.3), pose)
    sensor = SimulatedFaces("camera", [person], lambda: camera, stream(seed, "camera"))
    return [face for frame in range(30 * seconds) for face in sensor.read(frame / 30).percepts[:1]]


def faces_of(track):
    angles = np.radians(track[:, 1:] - np.median(track[:, 1:], axis=0)).tolist()
    return [
        Face(t, 1, (1, 0, 0), *a, 0.0) for t, a in zip(track[:, 0].tolist(), angles, strict=True)
    ]


def rates(tracks):
    """Each cue's count a minute, and the minutes."""
    minutes = sum(faces[-1].time - faces[0].time for faces in tracks) / 60
    counts = Counter(cue.kind for faces in tracks for cue in cues_in(faces))
    return {kind: counts[kind] / minutes for kind in CUES}, minutes


def show(name, tracks):
    found, minutes = rates([faces for faces in tracks if len(faces) > 60])
    print(f"{name:52}{minutes:8.0f}" + "".join(f"{rate:11.2f}" for rate in found.values()))


def real(data):
    def turns(speaking):
        for track in conversations(data):
            mask = speaks(track)
            edges = np.flatnonzero(np.diff(mask)) + 1
            pairs = zip(np.split(track, edges), np.split(mask, edges), strict=True)
            yield from (part for part, own in pairs if own[0] == speaking)

    courtroom = sorted(data.glob("courtroom-speakers/tracks-nodalong/*"))
    for name, tracks in {
        "Real, at a desk, fitted to": at_desk(data, held_out=False),
        "Real, at a desk, kept out of the fit": at_desk(data, held_out=True),
        "Real, in conversation and quiet, fitted to": turns(False),
        "Real, in conversation and lively, fitted to": turns(True),
        "Real, speaking in court, kept out of the fit": map(angles_in, courtroom),
    }.items():
        heads = [faces_of(track) for track in tracks if len(track) > 60]
        show(name, heads)
        show("  the same, through the simulated camera", map(played, heads, range(len(heads))))


def off_axis(angles, main):
    """How much the other two axes move, as a share of the gesture's own."""
    spread = np.std(angles, axis=0)
    return np.linalg.norm(np.delete(spread, main)) / spread[main]


def gestures(data, count):
    print("\nGestures: 10th, 50th and 90th percentiles")
    labels = (data / "chico-feedback/labels.csv").read_text().splitlines() if data else []
    acted = clips(data / "buhmap-head-gestures") if data else []
    for kind, main in ("nod", 1), ("shake", 0):
        lengths, shares = [], []
        for seed in range(count):
            script = PersonScript(route="stand", reactions=[{"at": 0, "do": kind}])
            person = SimulatedPerson(script, seed, ROBOT)
            lengths.append(end := next(act.end for act in person.acts(1) if act.kind == kind))
            states = map(person.state, np.arange(0, end, 1 / 30).tolist())
            shares.append(off_axis([(s.yaw, s.pitch, s.roll) for s in states], main))
        rows = (row for row in csv.DictReader(labels) if row["label"] == kind)
        heads = ([(f.yaw, f.pitch, f.roll) for f in c.faces] for c in acted if c.gesture == kind)
        for name, values in {
            "seconds, simulated": lengths,
            "seconds, real (ChiCo)": [float(row["end_s"]) - float(row["start_s"]) for row in rows],
            "off its axis, simulated": shares,
            "off its axis, real (BUHMAP)": [off_axis(angles, main) for angles in heads],
        }.items():
            if values:
                print(f"  {kind}, {name}:", np.percentile(values, [10, 50, 90]).round(2))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("--people", type=int, default=60)
    arguments = parser.parse_args()
    print(f"{'Cues a minute':52} minutes" + "".join(f"{kind:>11}" for kind in CUES))
    for activity in "idle", "listening", "speaking":
        show(f"Simulated, {activity}", [simulated(activity, n) for n in range(arguments.people)])
    if arguments.data:
        real(arguments.data)
    gestures(arguments.data, 5 * arguments.people)


if __name__ == "__main__":
    main()

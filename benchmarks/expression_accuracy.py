"""How well expressions are read: real stills, real faces made hard, and simulated people.

python -m benchmarks.expression_accuracy DATA [real] [hard] [simulated]

The real part also prints the confusion that sim/sensors/percept_expressions.py holds.
"""

import math
import sys
from collections import Counter
from itertools import compress
from pathlib import Path

import cv2
import numpy as np
from msgspec.structs import replace

from nodalong.core.emotions import EMOTIONS, UNSURE, WALK_UP_EMOTIONS
from nodalong.core.geometry import Pose, bearing
from nodalong.core.percepts import EmotionScores
from nodalong.core.profile import PEPPER
from nodalong.core.seeds import stream
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.emotion import Episode, Portrait
from nodalong.perception.expression.reading import read_still
from nodalong.perception.face.mesh import FaceMesh
from nodalong.perception.face.stills import cropped_mesh, faces_in
from nodalong.perception.pipeline import Perception
from nodalong.perception.recognisers import default_face
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from training.expression_data import fer_faces, lfw_faces, near_copies, recalls
from training.face_data import labelled, still

RECOGNISER = default_face()
PEOPLE = 40


def describe(name, truths, judged, common=8):
    labels = np.array([EMOTIONS.index(label) for label in truths])
    scores = np.array([list(each.scores.values()) for each in judged])
    answers, sureness = scores.argmax(1), scores.max(1)
    errors = (answers == labels) - sureness
    calibration = np.abs(np.bincount((10 * sureness).astype(int), errors)).sum() / len(labels)
    each = recalls(labels, answers)
    counts = np.bincount(labels)[np.unique(labels)]
    # The faces of each label are drawn again, which shows how little the rare ones settle.
    drawn = stream(0, "interval").binomial(counts, each, (2000, len(each))) / counts
    low, high = np.quantile(drawn[:, :common].mean(1), (0.025, 0.975))
    print(
        f"{name}, {len(labels)} faces: accuracy {np.mean(answers == labels):.1%}, "
        f"UAR {each[:common].mean():.1%} ({low:.0%} to {high:.0%}), "
        f"calibration error {calibration:.1%}, recalls {each.round(2)} of {counts}"
    )


def real(data):
    for name, faces, common in ("FER+", fer_faces(data), 8), ("LFW", lfw_faces(data), 5):
        frames = (still(color) for color, _ in faces)
        judged = [read_still(RECOGNISER, f, faces_in(f, cropped=True)[0], True) for f in frames]
        truths = [label for _, label in faces]
        describe(name, truths, judged, common)
        if name == "FER+":
            new = ~near_copies(data, faces)
            describe("FER+ without near copies", *([*compress(x, new)] for x in (truths, judged)))
        print(f"  {sum(each.label == UNSURE for each in judged)} of {len(faces)} unsure")
        for emotion in EMOTIONS:
            read = (
                each.label
                for each, (_, shown) in zip(judged, faces, strict=True)
                if shown == emotion
            )
            print(f'  "{emotion}":', dict(Counter(read).most_common()))


def hard(data):
    """LFW through the single live crop, and how often plain faces still read neutral at angles."""
    faces, network, rng = lfw_faces(data)[::2], FaceMesh(), stream(0, "noise")

    def live(color):
        portrait = Portrait(color, cropped_mesh(network, color).landmarks)
        return RECOGNISER.judge(Episode(face=portrait))

    def dimmed(color):
        return (0.15 * color + rng.normal(0, 1.8, color.shape)).clip(0, 255).astype(np.uint8)

    def shrunk(width):  # The face takes 0.85 of an LFW image.
        side = round(width / 0.85)
        return lambda color: cv2.resize(color, (side, side), interpolation=cv2.INTER_AREA)

    changes = {"Live crop": np.asarray, "15% light": dimmed}
    changes |= {f"{width} pixels": shrunk(width) for width in (32, 22, 16)}
    for name, change in changes.items():
        describe(name, [label for _, label in faces], [live(change(c)) for c, _ in faces], 5)
    by_yaw = {}
    for row, color in list(labelled(data / "pointing04"))[::2]:
        frame = still(color)
        for face in faces_in(frame)[:1]:
            turn = 15 * round(abs(float(row["pan"])) / 15)
            if abs(float(row["tilt"])) <= 30:
                by_yaw.setdefault(turn, []).append(read_still(RECOGNISER, frame, face).label)
    for turn, labels in sorted(by_yaw.items()):
        print(f"Pointing'04 at {turn}°:", dict(Counter(labels).most_common(3)))


def watched(identity, emotion, speaking=False, light=1.0):
    """A skin tone, and a simulated person's face labels over a second before Pepper's camera."""
    script = {"emotion": emotion, "identity": identity, "route": "stand", "population": "still"}
    viewpoint = Pose(PEPPER.neck).then(PEPPER.camera.pose).position
    person = SimulatedPerson(
        PersonScript.model_validate(script | _talk(speaking)), identity, viewpoint
    )
    x, y, z = person.state(1.0).position
    neck = Pose(PEPPER.neck, *bearing(PEPPER.neck, (x, y, z - PEPPER.camera.pose.position[2])))
    lens = replace(PEPPER.camera, pose=neck.then(PEPPER.camera.pose), rest_position=viewpoint)
    scene, rng = Scene([person], light=lambda _: light), stream(identity, "camera")
    camera = SimulatedCamera("camera", scene, lambda: lens, rng, depth=False)
    perception = Perception(EmotionEstimator(RECOGNISER))
    seen = (p for step in range(8) for p in perception.observe(camera.read(1 + step / 10)).percepts)
    labels = [p.label for p in seen if isinstance(p, EmotionScores) and p.modality == "face"]
    return person.build.skin_tone, labels[-1] if labels else UNSURE


def _talk(speaking):
    return {"reactions": [{"at": 0.5, "say": "Let me tell you all about my day."}] * speaking}


def simulated(_):
    trials = [
        (e, *watched(n, e))
        for n in range(PEOPLE)
        for e in EMOTIONS
        if e in WALK_UP_EMOTIONS or n % 2
    ]
    for emotion in EMOTIONS:
        counts = Counter(label for shown, _, label in trials if shown == emotion)
        print(f'"{emotion}":', dict(counts.most_common()))
    for third, name in enumerate(("Light", "Middle", "Dark")):
        own = [(e, label) for e, tone, label in trials if math.floor(3 * tone) == third]
        right = [e == label for e, label in own if e in WALK_UP_EMOTIONS]
        print(f"{name} skin: {np.mean(right):.0%} of {len(right)}")
    for name, how in ("Speaking", {"speaking": True}), ("20% light", {"light": 0.2}):
        right = [watched(n, e, **how)[1] == e for n in range(PEOPLE // 2) for e in WALK_UP_EMOTIONS]
        print(f"{name}: {np.mean(right):.0%} of {len(right)}")


if __name__ == "__main__":
    for part in (real, hard, simulated):
        if part.__name__ in sys.argv or len(sys.argv) == 2:
            part(Path(sys.argv[1]))

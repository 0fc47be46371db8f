"""Faces, head pose and smiles on real photographs and clips.

python -m benchmarks.face_accuracy DATA
"""

import json
import sys
from collections import Counter
from itertools import combinations
from pathlib import Path

import numpy as np

from nodalong.files.media import read_video
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.face.mesh import LEFT_EYE, NOSE_TIP, RIGHT_EYE
from nodalong.perception.face.stills import faces_in
from training.face_data import held_out, images, labelled, still

# Eye corners, nose tip and mouth corners, in the mesh and in the iBUG 68 points.
SHARED_POINTS = {RIGHT_EYE: 36, 133: 39, 362: 42, LEFT_EYE: 45, NOSE_TIP: 30, 61: 48, 291: 54}
FER_UPSET = (3, 4, 5, 6)


def correlation(a, b):
    return np.corrcoef(a, b)[0, 1]


def pointing(folder):
    """Its pan is positive to the person's right and its tilt upward: both the reverse of ours."""
    rows = []
    for row, color in labelled(folder):
        faces = faces_in(still(color))
        angles = np.degrees([faces[0].yaw, faces[0].pitch]) if faces else (np.nan, np.nan)
        rows.append(
            (-float(row["pan"]), -float(row["tilt"]), int(row["subject"]), *angles, len(faces))
        )
    pan, tilt, person, yaw, pitch, count = np.transpose(rows)
    for most_pan, most_tilt in ((45, 30), (90, 60)):
        within = (abs(pan) <= most_pan) & (abs(tilt) <= most_tilt)
        found = within & (count > 0)
        print(f"Pointing'04 within ±{most_pan}° pan and ±{most_tilt}° tilt, {within.sum()} images")
        print(
            f"  found {found.sum() / within.sum():.1%}, with a second face {sum(count[within] > 1)}"
        )
        for name, ours, label in (("yaw", yaw, pan), ("pitch", pitch, tilt)):
            people = [found & (person == who) for who in np.unique(person)]
            own = np.mean([correlation(ours[one], label[one]) for one in people])
            slope, zero = np.polyfit(label[found], ours[found], 1)
            pooled = correlation(ours[found], label[found])
            print(f"  {name} r {pooled:.3f}, within a person {own:.3f}", end=", ")
            print(f"slope {slope:.2f}, zero {zero:.1f}°")
            offsets = [np.mean(ours[one] - slope * label[one] - zero) for one in people]
            threes = (a | b | c for a, b, c in combinations(people, 3))
            worst = min(correlation(ours[three], label[three]) for three in threes)
            print(f"    a person's offset is up to {np.abs(offsets).max():.1f}°", end=", ")
            print(f"and r over three people is at least {worst:.2f}")


def genki(folder):
    pairs = [(row, faces_in(still(color))) for row, color in labelled(folder) if held_out(row)]
    found = [(row, faces[0]) for row, faces in pairs if faces]
    scores = np.array([face.smile for _, face in found])
    smiles = np.array([int(row["smile"]) for row, _ in found])
    print(f"GENKI, {len(pairs)} images not fitted: found {len(found) / len(pairs):.1%}")
    print(f"  smiles right {((scores >= 0.5) == smiles).sum() / len(pairs):.1%} (a miss is wrong)")
    bins = np.minimum(scores * 10, 9).astype(int)
    print(f"  calibration error {abs(np.bincount(bins, scores - smiles)).sum() / len(found):.3f}")
    for name, sign in (("yaw", 1), ("pitch", -1), ("roll", -1)):
        ours = np.degrees([getattr(face, name) for _, face in found])
        label = sign * np.degrees([float(row[name]) for row, _ in found])
        print(f"  {name} r {correlation(ours, label):.3f}, error {abs(ours - label).mean():.1f}°")


def groups(folder):
    reference = json.loads((folder / "faces.json").read_text(encoding="utf-8"))
    errors, extra = [], 0
    for name, color in images(folder):
        ours = [face.landmarks[list(SHARED_POINTS)] for face in faces_in(still(color))]
        extra += len(ours)
        for face in reference[name]:
            points = np.array(face["points"], float)
            span = np.linalg.norm(points[36] - points[45])
            gaps = [
                np.linalg.norm(o - points[[*SHARED_POINTS.values()]], axis=1).mean() for o in ours
            ]
            errors.append(min(gaps, default=np.inf) / span)
    matched = [error for error in errors if error < 0.5]
    print(f"Group photographs: {len(matched)} of {len(errors)} found, {extra - len(matched)} more")
    print(f"  median landmark error {np.median(matched):.1%} of the eyes' span")


def crops(folder):
    right = [
        (faces_in(still(color), cropped=True)[0].smile >= 0.5) == (row["label"] == "happiness")
        for row, color in labelled(folder)
        if row["label"] in ("happiness", "neutral")
    ]
    print(f"LFW crops, happy against neutral: {np.mean(right):.1%} of {len(right)}")


def grimaces(path, count=1500):
    with np.load(path) as archive:
        greys, label = archive["images"][:count], archive["label"][:count]
    stills = (still(np.dstack([grey] * 3)) for grey in greys)
    smiling = np.array([faces_in(frame, cropped=True)[0].smile >= 0.5 for frame in stills])
    happy, upset = smiling[label == 1], smiling[np.isin(label, FER_UPSET)]
    print(f"FER+ validation faces that score as smiling: {happy.mean():.1%} of {len(happy)} happy")
    print(f"  {upset.mean():.1%} of {len(upset)} sad, angry, disgusted or fearful")


def videos(folder):
    for path in sorted(folder.glob("*.mp4")):
        decoder = FaceDecoder()
        frames = [decoder.decode(frame) for frame in read_video(path)]
        seen = Counter(face.person for faces in frames for face in faces)
        print(f"{path.name}: {len(frames)} frames, of which each person is in {[*seen.values()]}")


if __name__ == "__main__":
    data = Path(sys.argv[1])
    pointing(data / "pointing04")
    genki(data / "genki4k")
    groups(data / "landmarks68")
    crops(data / "lfw-expressions")
    grimaces(data / "ferplus" / "val.npz")
    videos(data / "face-videos")

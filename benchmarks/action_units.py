"""Checks of the action units. None of the data was coded by people.

python -m benchmarks.action_units DATA
"""

import csv
import gzip
import sys
from pathlib import Path

import numpy as np

from nodalong.core.emotions import EMOTIONS
from nodalong.core.seeds import stream
from nodalong.files.models import shipped_model
from nodalong.learning.dataset import label_of
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.face.stills import faces_in
from nodalong.sim.people.appearance import draw_build
from training.action_units import face_units
from training.expression_data import fer_faces, lfw_faces
from training.face_data import still
from training.sitter import Sitter, film, looking_at

UNITS = shipped_model("action-units").card.labels
LABELS = EMOTIONS[:7]
PEOPLE = 10


def rendered(person):
    """The intensities (shown, read) of someone who rests, and then makes each unit in turn."""
    script = [None] * 6 + [shown for unit in UNITS for shown in (unit, unit, None, None)]

    def units(time):
        return face_units(unit) if (unit := script[round(time * 10)]) else {}

    def sway(time):
        return 4 * np.sin([time, 1.7 * time, 2.3 * time])

    build = draw_build(stream(person, "unseen action units"))
    sitter = Sitter(lambda _: (0.9, 0.0), sway, units, build)
    decoder, frames = (
        FaceDecoder(),
        film([sitter], len(script) / 10, aim=looking_at(sitter), rate=10),
    )
    read = np.array([list(decoder.decode(frame)[0].action_units.values()) for frame in frames])
    return read[7::4], read[9::4]


def profile(faces):
    """Each label's mean intensities, (labels, units). A face that seems masked has none."""
    seen = [(faces_in(still(c), cropped=True)[0].action_units, label) for c, label in faces]
    read = np.array([list(units.values()) for units, _ in seen if units])
    labels = np.array([label for units, label in seen if units])
    return np.array([read[labels == label].mean(0) for label in LABELS])


def ravdess_profile(data):
    with gzip.open(data / "ravdess-mean-aus" / "aus.csv.gz", "rt") as file:
        rows = list(csv.DictReader(file))
    read = np.array([[float(row[f"{unit}_r"]) for unit in UNITS] for row in rows])
    labels = np.array([label_of(row["emotion"]) for row in rows])
    return np.array([read[labels == label].mean(0) for label in LABELS])


def buhmap(data):
    """The correlation of each distance with OpenFace's unit, on OpenFace's own 68 points.

    There are no images, so this checks what is measured, and not the mesh that measures it.
    """
    folder = data / "buhmap-head-gestures"
    frames = dict(np.load(folder / "frames.npz"))
    with gzip.open(folder / "clips.csv.gz", "rt") as file:
        clips = list(csv.DictReader(file))
    people = np.repeat([c["subject"] for c in clips], [int(c["n_frames"]) for c in clips])
    points = frames["landmarks3d_x10"].astype(float)
    up = points[:, [0, 16, 27]].mean(1) - points[:, [4, 12, 33]].mean(1)
    heights = np.einsum("tpc,tc->tp", points, up / np.linalg.norm(up, axis=1, keepdims=True))
    upper, lower, corners = [37, 38, 43, 44], [40, 41, 46, 47], [36, 39, 42, 45]
    distances = {
        "AU01": ([20, 21, 22, 23], [39, 42]),
        "AU02": ([17, 18, 25, 26], [36, 45]),
        "AU04": ([39, 42], [20, 21, 22, 23]),
        "AU05": (upper, lower),
        "AU06": (lower, corners),
        "AU12": ([48, 54], corners),
        "AU25": ([62], [66]),
        "AU45": (corners, upper),
    }
    names, found = [str(name)[:4] for name in frames["au_intensity_names"]], {}
    for unit, (above, below) in distances.items():
        ours = heights[:, above].mean(1) - heights[:, below].mean(1)
        ours += np.linalg.norm(points[:, 48] - points[:, 54], axis=1) * (unit == "AU12")
        theirs = frames["au_intensity"][:, names.index(unit)]
        own = ((people == person) & (frames["success"] > 0) for person in np.unique(people))
        found[unit] = np.median([np.corrcoef(ours[rows], theirs[rows])[0, 1] for rows in own])
    return found


def main(data):
    shown, resting = map(np.array, zip(*map(rendered, range(PEOPLE)), strict=True))
    fer, lfw = profile(fer_faces(data)), profile(lfw_faces(data))
    ravdess, tracks = ravdess_profile(data), buhmap(data)
    print("Unit | rendered: shown, at rest | highest in FER+ | in LFW | r RAVDESS | r BUHMAP")
    for i, unit in enumerate(UNITS):
        highest = [
            ", ".join(f"{LABELS[k]} {means[k, i]:.1f}" for k in np.argsort(-means[:, i])[:2])
            + f" (neutral {means[0, i]:.1f})"
            for means in (fer, lfw[:5])  # LFW has too few of the other labels.
        ]
        agreement = np.corrcoef(fer[:, i], ravdess[:, i])[0, 1]
        print(
            f"{unit} | {shown[:, i, i].mean():.1f}, {resting[..., i].mean():.1f}",
            *highest,
            f"{agreement:.2f} | {tracks.get(unit, np.nan):.2f}",
            sep=" | ",
        )


if __name__ == "__main__":
    main(Path(sys.argv[1]))

"""Fit the check on what the mesh has found: python -m training.face_check DATA"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch

from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.perception.face.check import KINDS, LAYERS, SIDE, FaceCheck, standardised
from training.face_data import (
    GENKI_CREDIT,
    GENKI_TERMS,
    POINTING_CREDIT,
    genki_meshes,
    held_out,
    pointing_meshes,
)
from training.face_disguises import SIZE, from_behind, masked
from training.small_network import fit_network

ROUNDS, EPOCHS = 6, 3
LEFT_OUT = {3, 7, 11, 14}  # Of Pointing'04's people.


def examples(meshes, rng):
    """Each face twice as it is, once with its mouth covered, and once as no face."""
    for mesh in meshes:
        image = cv2.resize(mesh.patch, (SIZE, SIZE), interpolation=cv2.INTER_AREA)
        points = (mesh.points[:, :2] + 0.5) * SIZE
        yield filmed(image, rng), 0
        yield filmed(image, rng), 0
        yield filmed(masked(image, points, rng), rng), 1
        if (chance := rng.random()) < 0.6:
            yield filmed(from_behind(image, points, rng), rng, spread=2.5), 2
        else:
            turns = 2 if chance < 0.85 else rng.choice([1, 3])
            yield filmed(np.rot90(image, turns).copy(), rng, spread=1.5), 2


def filmed(image, rng, spread=1.0):
    """Framed less well, further off, in another light, and sometimes without colour."""
    zoom = np.exp(rng.normal(0, 0.08))
    turn = cv2.getRotationMatrix2D((SIZE / 2, SIZE / 2), rng.normal(0, 7 * spread), zoom)
    turn[:, 2] += rng.normal(0, 1.8 * spread, 2)
    image = cv2.warpAffine(image, turn, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
    side = int(min(14 * 6 ** rng.random(), SIDE))
    image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA) / np.float32(255)
    image = image ** np.exp(rng.normal(0.1, 0.35)) * np.exp(rng.normal(0, 0.07, 3))
    light = cv2.resize(np.exp(rng.normal(0, 0.22, (3, 3))), (side, side))[..., None]
    image = image * light * min(rng.uniform(0.15, 2), 1.1)
    image += rng.normal(0, rng.uniform(0, 0.012), image.shape)
    if rng.random() < 0.25:
        image = image.mean(2, keepdims=True).repeat(3, 2)
    image = cv2.resize((255 * image).clip(0, 255).astype(np.uint8), (SIDE, SIDE))
    return np.ascontiguousarray(image[:, :: rng.choice([-1, 1])])


def fit(meshes, rng):
    made = [(standardised(i), kind) for _ in range(ROUNDS) for i, kind in examples(meshes, rng)]
    images = np.array([image for image, _ in made], np.float16)
    kinds = torch.tensor([kind for _, kind in made])

    def loss_of(outputs, rows):
        return torch.nn.functional.cross_entropy(outputs, kinds[rows], label_smoothing=0.01)

    return fit_network(images, LAYERS, len(KINDS), loss_of, EPOCHS, rng)


def main(genki, pointing):
    """Each is a list of a label row and its mesh."""
    parts = {False: [], True: []}
    for row, mesh in genki:
        parts[held_out(row)].append(mesh)
    for row, mesh in pointing:
        parts[int(row["subject"]) in LEFT_OUT].append(mesh)
    arrays = fit(parts[False], stream(0, "face check"))
    check = FaceCheck(arrays)
    plain = np.array([check(mesh.patch) for mesh in parts[True]])
    tried = np.array([(*check(i), kind) for i, kind in examples(parts[True], stream(1))])
    scores = {
        "faces_refused": (plain[:, 0] < 0.5).mean(),
        "bare_mouths_taken_for_covered": (plain[:, 1] > 0.5).mean(),
        "painted_masks_noticed": (tried[tried[:, 2] == 1, 1] > 0.5).mean(),
        "painted_and_turned_heads_refused": (tried[tried[:, 2] == 2, 0] < 0.5).mean(),
    }
    card = Card(
        method="face-check",
        data=f"{GENKI_CREDIT}: four fifths. {POINTING_CREDIT}: 8 people. Scored on the rest. "
        "Masks and backs of heads are painted onto these photographs",
        terms=f"{GENKI_TERMS} Pointing'04 may be used for any purpose if it is cited.",
        real_data=True,
        labels=KINDS,
        scores={name: round(float(value), 4) for name, value in scores.items()},
        command="python -m training.face_check DATA",
    )
    save_model(SHIPPED / "face-check.npz", ModelFile(card, arrays))
    print(card.scores)


if __name__ == "__main__":
    data = Path(sys.argv[1])
    main([(row, mesh) for row, _, mesh in genki_meshes(data)], list(pointing_meshes(data)))

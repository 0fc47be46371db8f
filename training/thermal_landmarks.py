"""Fit the network that finds faces in thermal images: python -m training.thermal_landmarks DATA

It sees no real heat: only real faces' shapes, with made-up temperatures painted onto them.
"""

import sys
from pathlib import Path

import cv2
import numpy as np
import torch
from torch.nn.functional import binary_cross_entropy_with_logits, smooth_l1_loss

from nodalong.core.seeds import stream
from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.perception.face.mesh import CHIN, FOREHEAD
from nodalong.perception.face.region import Region
from nodalong.perception.thermal.landmarks import LAYERS, view_of
from nodalong.perception.thermal.regions import ThermalFace, nose_share
from training.face_data import (
    GENKI_CREDIT,
    GENKI_TERMS,
    POINTING_CREDIT,
    genki_meshes,
    pointing_meshes,
)
from training.small_network import fit_network
from training.thermal_scenes import LENGTH, SIZE, filmed, scene

SCENES, EPOCHS, SHAPES = 26_000, 4, 14
PROFILE = 0.15  # With the nose nearer one side than this, a face counts as turned away.


def painted(mesh, kind, rng):
    """A scene, and the landmarks in it."""
    scale = LENGTH / np.linalg.norm((mesh.points[CHIN] - mesh.points[FOREHEAD])[:2])
    axes = Region(0, 0, scale, rng.normal(0, 0.1)).axes() * np.exp(rng.normal(0, 0.05, 2))
    # Photographs are mostly frontal, and the mesh never shows a full profile.
    yaw, pitch = rng.normal(0, (0.8, 0.25)) if (turned := rng.random() < 0.45) else (0.0, 0.0)
    solid = (mesh.points - (0, 0, 0.1)) @ cv2.Rodrigues(np.array([pitch, yaw, 0.0]))[0]
    points = solid[:, :2] @ axes.T + (SIZE / 2, 40)
    grey = cv2.resize(cv2.cvtColor(mesh.patch, cv2.COLOR_RGB2GRAY), (64, 64)) / np.float32(255)
    grey *= not turned
    onto = np.c_[axes / 64, (SIZE / 2 - 0.5, 39.5) - axes @ (31.5 / 64, 31.5 / 64)]
    grey = cv2.warpAffine(grey, onto, (SIZE, SIZE), borderMode=cv2.BORDER_REPLICATE)
    image, zoom = filmed(scene(points, grey, kind, rng), rng)
    return image, points * zoom


def examples(mesh, rng):
    """Views of one scene, each with whether it shows a face, and the landmarks if they count."""
    kind = rng.choice(["face", "back", "nobody"], p=[0.8, 0.16, 0.04])
    image, points = painted(mesh, kind, rng)
    true = ThermalFace(points, (0, 0, 0)).region
    facing = kind == "face" and PROFILE < nose_share(points) < 1 - PROFILE
    placed = kind == "face" and -0.5 < nose_share(points) < 1.5
    for spread in (0.25, 0.5, 1):
        shift = rng.normal(0, 0.1 * spread, 2).clip(-0.2, 0.2) * true.size
        size = true.size * np.exp(np.clip(rng.normal(0, 0.2 * spread), -0.35, 0.35))
        region = Region(*(true[:2] + shift), size, true.angle + rng.normal(0, 0.1 + 0.15 * spread))
        local = (points - region[:2]) @ np.linalg.inv(region.axes()).T
        yield view_of(image, region), facing, local.ravel() if placed else None
    for _ in range(1 + rng.integers(2)):
        place = np.add(true[:2], rng.normal((0, 0.4), 0.45) * true.size).clip(0, len(image))
        region = Region(*place, true.size * np.exp(rng.uniform(-0.9, 0.6)), rng.normal(0, 0.15))
        if np.hypot(*(place - true[:2])) > 0.4 * true.size or region.size < 0.5 * true.size:
            yield view_of(image, region), False, None


def main(meshes):
    rng, views, faces, shapes = stream(0, "thermal landmarks"), [], [], []
    for index in rng.integers(len(meshes), size=SCENES):
        for view, facing, points in examples(meshes[index], rng):
            views.append(view.astype(np.float16))
            faces.append(facing)
            shapes.append(None if points is None else points.astype(np.float32))
    sample = np.array([points for points in shapes[:5000] if points is not None])
    mean = sample.mean(0)
    basis = np.linalg.eigh(np.cov(sample.T))[1][:, ::-1][:, :SHAPES].T
    unit = 0.1 * len(mean) ** 0.5  # So that 1 moves the landmarks by a tenth of the region.
    known = torch.tensor([points is not None for points in shapes])
    targets = np.array([basis @ (0 * mean if p is None else p - mean) / unit for p in shapes])
    targets, faces = torch.tensor(targets).float(), torch.tensor(faces).float()

    to_nose = torch.tensor(10 * unit * basis.reshape(SHAPES, -1, 2)[:, 4]).float()

    def loss_of(outputs, rows):
        misses = smooth_l1_loss(outputs[:, 1:], targets[rows], reduction="none", beta=0.1)
        nose = ((outputs[:, 1:] - targets[rows]) @ to_nose).square().sum(1).add(1e-4).sqrt()
        presence = binary_cross_entropy_with_logits(outputs[:, 0], faces[rows])
        return presence + ((0.6 * misses.sum(1) + nose) * known[rows]).mean()

    views = np.array(views)
    arrays = fit_network(views, LAYERS, 1 + SHAPES, loss_of, EPOCHS, rng)
    card = Card(
        method="thermal-landmarks",
        data=f"Simulated heat, painted onto the faces of {GENKI_CREDIT} and {POINTING_CREDIT}",
        terms=f"{GENKI_TERMS} Pointing'04 may be used for any purpose if it is cited.",
        real_data=False,
        command="python -m training.thermal_landmarks DATA",
    )
    arrays |= {"mean": mean, "shapes": np.float32(basis * unit)}
    save_model(SHIPPED / "thermal-landmarks.npz", ModelFile(card, arrays))


if __name__ == "__main__":
    data = Path(sys.argv[1])
    main([mesh for *_, mesh in (*genki_meshes(data), *pointing_meshes(data))])

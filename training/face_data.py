"""Readers for the public face sets that the face models are fitted to and measured on.

Each set is a folder with `images.tar.gz` and `labels.csv.gz`, except FER+, which is NumPy archives.
"""

import csv
import gzip
import io
import tarfile
from collections.abc import Iterator
from pathlib import Path

import numpy as np
from PIL import Image

from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.files.media import assumed_camera
from nodalong.perception.face.detector import FaceDetector, whole
from nodalong.perception.face.mesh import FaceMesh, FittedMesh

GENKI_CREDIT = "http://mplab.ucsd.edu, The MPLab GENKI-4K Dataset"
GENKI_TERMS = "GENKI-4K asks for acknowledgement and has no formal licence. No image is included."
POINTING_CREDIT = "Pointing'04 (Gourier, Hall and Crowley, ICPR workshop, Cambridge, 2004)"


def images(folder: Path) -> Iterator[tuple[str, Array]]:
    with tarfile.open(folder / "images.tar.gz") as archive:
        for member in archive:
            if file := archive.extractfile(member):
                image = Image.open(io.BytesIO(file.read())).convert("RGB")
                yield Path(member.name).name, np.asarray(image)


def labelled(folder: Path) -> Iterator[tuple[dict[str, str], Array]]:
    with gzip.open(folder / "labels.csv.gz", "rt") as file:
        rows = {row["file"]: row for row in csv.DictReader(file)}
    return ((rows[name], color) for name, color in images(folder) if name in rows)


def held_out(row: dict[str, str]) -> bool:
    """The fifth of GENKI that no shipped model is fitted to. The set has no person ids."""
    return int(Path(row["file"]).stem.removeprefix("file")) % 5 == 0


def still(color: Array) -> ColorFrame:
    return ColorFrame("camera", 0.0, assumed_camera(color), color)


def genki_meshes(data: Path) -> Iterator[tuple[dict[str, str], Array, FittedMesh]]:
    """The labels, image and mesh of each GENKI photograph in which the face is clear."""
    detector, network = FaceDetector.short_range(), FaceMesh()
    for row, color in labelled(data / "genki4k"):
        if found := detector.detect(color, whole(color.shape[1], color.shape[0])):
            mesh = network.settle(color, max(found, key=lambda d: d.region.size * d.score).region)
            if mesh.presence > 0:
                yield row, color, mesh


def pointing_meshes(data: Path) -> Iterator[tuple[dict[str, str], FittedMesh]]:
    """The labels and mesh of each Pointing'04 image in which a face is found, to a tilt of 60°."""
    near, far, network = FaceDetector.short_range(), FaceDetector.full_range(), FaceMesh()
    for row, color in labelled(data / "pointing04"):
        if abs(int(row["tilt"])) <= 60:
            view = whole(color.shape[1], color.shape[0])
            found = near.detect(color, view, 0.3) or far.detect(color, view, 0.3)
            if found and (mesh := network.settle(color, found[0].region)).presence > 0:
                yield row, mesh

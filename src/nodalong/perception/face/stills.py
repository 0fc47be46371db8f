"""Faces in a single image."""

import math
from collections.abc import Iterator
from functools import cache

from nodalong.core.percepts import Face
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.face.detector import SURE_IF_TURNED, FaceCandidate, tiles, turned, whole
from nodalong.perception.face.mesh import FaceMesh, FittedMesh
from nodalong.perception.face.reader import FaceReader
from nodalong.perception.face.region import Region

_SMALLEST_TILE = 200  # Pixels. The detector's own input is 192.
_TILE_LEVELS = 3  # Each halves the view, so the last finds faces of a hundredth of the image.

_reader = cache(FaceReader)


def faces_in(frame: ColorFrame, *, cropped: bool = False) -> list[Face]:
    """Everybody in a still, numbered from 1, the most prominent first.

    With `cropped`, the image is taken to be one face and little else, and so always gives one.
    Call it from one thread at a time.
    """
    reader = _reader()
    if cropped:
        meshes = [cropped_mesh(reader.mesh, frame.color)]
    else:
        meshes = sorted(_meshes(reader, frame.color), key=lambda m: -_prominence(m, frame.color))
    return [
        reader.describe(frame, number, reader.head.fit(mesh), _covered(reader, mesh, cropped))
        for number, mesh in enumerate(meshes, start=1)
    ]


def _covered(reader: FaceReader, mesh: FittedMesh, cropped: bool) -> float:
    """Around a crop there is only its smeared edge, so doubt of the face is doubt of the mask."""
    odds = reader.check(mesh.patch)
    return odds.covered * odds.face if cropped else odds.covered


def cropped_mesh(network: FaceMesh, color: Array) -> FittedMesh:
    """The mesh of an image that is one face, starting from where a face detector's box puts it."""
    height, width = color.shape[:2]
    return network.settle(color, Region(width / 2, 0.55 * height, 1.38 * math.sqrt(width * height)))


def _meshes(reader: FaceReader, color: Array) -> list[FittedMesh]:
    height, width = color.shape[:2]
    meshes = _confirmed(reader, color, list(_upright(reader, color)))
    # A photograph that is turned with no tag to say so, or someone lying down.
    for view in turned(width, height):
        if not meshes:
            meshes = _confirmed(reader, color, reader.far.detect(color, view, SURE_IF_TURNED))
    return meshes


def _upright(reader: FaceReader, color: Array) -> Iterator[FaceCandidate]:
    height, width = color.shape[:2]
    view = whole(width, height)
    yield from reader.near.detect(color, view._replace(size=1.25 * view.size), 0.4)
    yield from reader.far.detect(color, view, 0.3)
    for level in range(1, _TILE_LEVELS + 1):
        if (size := view.size * 1.1 / 2**level) >= _SMALLEST_TILE:
            for tile in tiles(width, height, size):
                yield from reader.far.detect(color, tile)


def _confirmed(
    reader: FaceReader, color: Array, detections: list[FaceCandidate]
) -> list[FittedMesh]:
    meshes: list[FittedMesh] = []
    for region, _ in sorted(detections, key=lambda detection: -detection.score):
        if any(region.same_face(mesh.region) for mesh in meshes):
            continue
        found = reader.confirmed(color, region)
        if found and not any(found.region.same_face(mesh.region) for mesh in meshes):
            meshes.append(found)
    return [m for m in meshes if not any(m.region.part_of(o.region) for o in meshes if o is not m)]


def _prominence(mesh: FittedMesh, color: Array) -> float:
    """Size, marked down toward the edges, where bystanders are."""
    height, width = color.shape[:2]
    column, row, size, _ = mesh.region
    return size * (1 - math.hypot(column / width - 0.5, row / height - 0.5) / 2)

"""Triangle meshes, and the primitive shapes that the robot and the furniture are made of."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from nodalong.core.geometry import Point, Pose
from nodalong.core.value import Array

ROOM_CELSIUS = 22.0


@dataclass(frozen=True)
class Mesh:
    """Every field but `triangles` has a row for each point."""

    points: Array
    triangles: Array
    normals: Array
    colors: Array  # sRGB from 0 to 255, before lighting.
    gloss: Array  # From 0 (matt) to 1. Below 0, the surface gives off its own light.
    celsius: Array

    def placed(self, pose: Pose) -> "Mesh":
        rotation = pose.rotation.T.astype(np.float32)
        points = self.points @ rotation + np.array(pose.position, np.float32)
        return replace(self, points=points, normals=self.normals @ rotation)


def painted(
    points: Array,
    triangles: Array,
    colors: ArrayLike,
    gloss: ArrayLike = 0.0,
    celsius: ArrayLike = ROOM_CELSIUS,
    normals: Array | None = None,
) -> Mesh:
    """A mesh from values that are given once or for each point."""

    def each(values: ArrayLike, *shape: int) -> Array:
        return np.array(np.broadcast_to(values, (len(points), *shape)), np.float32, order="C")

    return Mesh(
        each(points, 3),
        np.ascontiguousarray(triangles, np.uint32),
        each(normals_of(points, triangles) if normals is None else normals, 3),
        each(colors, 3),
        each(gloss),
        each(celsius),
    )


def joined(meshes: Sequence[Mesh]) -> Mesh:
    starts = np.cumsum([0, *(len(mesh.points) for mesh in meshes)]).tolist()
    return Mesh(
        np.concatenate([mesh.points for mesh in meshes]),
        np.concatenate([mesh.triangles + starts[i] for i, mesh in enumerate(meshes)]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.colors for mesh in meshes]),
        np.concatenate([mesh.gloss for mesh in meshes]),
        np.concatenate([mesh.celsius for mesh in meshes]),
    )


def unit(vectors: Array) -> Array:
    return np.asarray(vectors / np.sqrt(np.vecdot(vectors, vectors) + 1e-30)[..., None])


def smoothstep(values: Array, start: ArrayLike, end: ArrayLike) -> Array:
    """0 at `start`, easing to 1 at `end`, which may be the smaller."""
    share = np.clip((values - start) / np.subtract(end, start), 0, 1)
    return np.asarray(share * share * (3 - 2 * share))


def blend(under: ArrayLike, over: ArrayLike, share: Array) -> Array:
    """Colours (points, 3), moved toward `over` by each point's `share`."""
    return np.asarray(under + np.subtract(over, under) * share[:, None])


def normals_of(points: Array, triangles: Array) -> Array:
    a, b, c = points[triangles.T]
    faces = np.repeat(np.cross(b - a, c - a), 3, axis=0)
    sums = [np.bincount(triangles.ravel(), axis, len(points)) for axis in faces.T]
    return unit(np.column_stack(sums))


def split_quads(quads: Array) -> Array:
    return quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)


def grid(rows: int, columns: int, *, closed: bool = False) -> Array:
    """Triangles over points in rows, facing a viewer who reads them left to right and downward."""
    index = np.arange(rows * columns).reshape(rows, columns)
    if closed:
        index = np.column_stack([index, index[:, 0]])
    corners = [index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]]
    return split_quads(np.stack(corners, axis=-1).reshape(-1, 4))


def loft(sections: ArrayLike, color: ArrayLike, gloss: float = 0.0, sides: int = 20) -> Mesh:
    """A skin over level ellipses, top first: height, x of the centre, radius in x, radius in y."""
    z, x, depth, width = np.asarray(sections, float).T[:, :, None]
    angles = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    rings = np.broadcast_arrays(x + depth * np.cos(angles), width * np.sin(angles), z)
    points = np.stack(rings, axis=-1).reshape(-1, 3)
    return painted(points, grid(len(z), sides, closed=True), color, gloss)


def ellipsoid(
    centre: Point, radii: Point, color: ArrayLike, gloss: float = 0.0, sides: int = 14
) -> Mesh:
    polar = np.linspace(0.01, np.pi - 0.01, sides * 2 // 3)
    sections = np.column_stack([np.cos(polar), 0 * polar, np.sin(polar), np.sin(polar)])
    ball = loft(sections, color, gloss, sides)
    points, normals = ball.points * radii + centre, unit(ball.points / radii)
    return painted(points, ball.triangles, color, gloss, normals=normals)


def box(centre: Point, size: Point, color: ArrayLike, gloss: float = 0.0) -> Mesh:
    square = np.array([[1, -1, 1], [1, 1, 1], [1, -1, -1], [1, 1, -1]]) / 2
    turned = [side for face in (square, -square[[1, 0, 3, 2]]) for side in _each_axis(face)]
    return joined([painted(side * size + centre, grid(2, 2), color, gloss) for side in turned])


def _each_axis(points: Array) -> list[Array]:
    return [np.roll(points, shift, axis=1) for shift in range(3)]

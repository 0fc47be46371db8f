"""A clothed person who can take any posture."""

from collections.abc import Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numba import njit
from scipy import sparse

from nodalong.core.errors import unknown_name
from nodalong.core.value import Array
from nodalong.sim.figure import Build, Posture
from nodalong.sim.render import skin
from nodalong.sim.render.clothes import dressed
from nodalong.sim.render.hair import hair, hair_color
from nodalong.sim.render.mesh import Mesh, joined
from nodalong.sim.render.physique import BodyPart, Physique
from nodalong.sim.render.skinning import Armature, SkinWeights

# Changes of position in metres, of the normal and of light that no picture would show.
_UNSEEN = np.repeat([2e-6, 5e-4, 5e-4], [3, 3, 1])
# What a smile at full strength adds. The asset's own keeps the lips shut, as a broad one does not.
_PARTED_LIPS = {
    "mouthUpperUpLeft": 0.3,
    "mouthUpperUpRight": 0.3,
    "mouthLowerDownLeft": 0.45,
    "mouthLowerDownRight": 0.45,
    "jawOpen": 0.1,
}


class Human:
    def __init__(self, build: Build) -> None:
        physique = Physique(build)
        base = physique.base
        parts = _parts(physique)
        sources = sparse.vstack([part.surface.sources for part in parts], format="csr")
        self._skin = skin_weights = SkinWeights(sources @ base.weights)
        sources = sources[skin_weights.order]
        self._mesh = mesh = _reordered(joined([part.mesh for part in parts]), skin_weights.order)
        added_light = np.zeros(len(mesh.points), np.float32)
        self._state = np.column_stack([mesh.points, mesh.normals, added_light]).T.copy()
        self._steady_celsius, self._regions = skin.thermal_response(
            mesh.celsius, sources @ base.points
        )

        face = sources[:, base.unit_points].astype(np.float32)
        moved = np.flatnonzero(abs(face).sum(axis=1))
        units = face[moved] @ base.units.reshape(len(base.units), -1)
        units = units.reshape(-1, *base.units.shape[1:])
        units[..., 6] *= -skin.SHADE_PER_CREASE
        self._units = {}
        for name, unit in zip(base.unit_names, units.transpose(1, 0, 2), strict=True):
            own = np.flatnonzero((abs(unit) > _UNSEEN).any(axis=1))  # A small part of the face.
            self._units[name] = moved[own].astype(np.uint32), unit[own]
        self.rest_joints = physique.joints()
        self._armature = Armature(self.rest_joints)

    def posed(self, posture: Posture) -> Mesh:
        state = self._state.copy()
        for name, amount in _with_parted_lips(posture.face_units).items():
            if name not in self._units:
                raise unknown_name("face unit", name, self._units)
            if amount:
                _add_unit(state, *self._units[name], np.float32(amount))
        points, normals, colors = self._skin.posed(
            state, self._mesh.colors, self._armature.bones(posture)
        )
        celsius = self._steady_celsius + np.array(posture.temperatures, np.float32) @ self._regions
        return replace(self._mesh, points=points, normals=normals, colors=colors, celsius=celsius)


@lru_cache(maxsize=8)
def human(build: Build) -> Human:
    return Human(build)


@njit(cache=True)
def _add_unit(state: Array, points: Array, changes: Array, amount: np.float32) -> None:
    for i, point in enumerate(points):
        for field in range(len(state)):
            state[field, point] += amount * changes[i, field]


def _with_parted_lips(units: Mapping[str, float]) -> Mapping[str, float]:
    smile = min(units.get("mouthSmileLeft", 0.0), units.get("mouthSmileRight", 0.0))
    breadth = max(smile - 0.35, 0.0) / 0.65
    parted = {name: units.get(name, 0.0) + breadth * most for name, most in _PARTED_LIPS.items()}
    return {**units, **parted}


def _parts(physique: Physique) -> list[BodyPart]:
    color = hair_color(physique.build)
    colors, celsius = skin.skin_field(physique, color)
    clothes, bare = dressed(physique)
    return [
        skin.skin(physique, bare, colors, celsius),
        skin.brows(physique, colors, celsius, color),
        skin.lashes(physique),
        skin.eye(physique, "l"),
        skin.eye(physique, "r"),
        *skin.mouth(physique),
        *hair(physique, colors),
        *clothes,
    ]


def _reordered(mesh: Mesh, order: Array) -> Mesh:
    triangles = np.argsort(order).astype(np.uint32)[mesh.triangles]
    fields = (mesh.normals, mesh.colors, mesh.gloss, mesh.celsius)
    return Mesh(mesh.points[order], triangles, *(field[order] for field in fields))

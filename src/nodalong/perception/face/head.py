"""Splitting a mesh into a rigid head pose and the shape that is left over."""

import math
from dataclasses import dataclass

import cv2
import numpy as np

from nodalong.core.geometry import Camera, Point, angles_of, rotation_from
from nodalong.core.value import Array
from nodalong.perception.face.mesh import FittedMesh, sight_line

# From the mesh's right, down and away to a facing head's forward, left and up.
FACING = np.array([[0.0, 0.0, -1.0], [1.0, 0.0, 0.0], [0.0, -1.0, 0.0]])


@dataclass(frozen=True, eq=False)
class Head:
    """A head fitted to a mesh.

    `shape` (468, 3) is the face turned to the front and scaled to the average one's size, in metres
    forward, left and up from the centre of the head. Expression is read from it.
    """

    mesh: FittedMesh
    shape: Array
    angles: Point  # Yaw, pitch and roll against the line of sight.
    centre: Array  # In the coordinates of `mesh.points`.
    scale: float  # Those coordinates' units in a metre, if the face is of average size.

    def depth_by_size(self, camera: Camera) -> float:
        """How far the head's centre is along the optical axis, if the face is of average size."""
        yaw, pitch = sight_line(camera, self.mesh.source.column, self.mesh.source.row)
        to_face = camera.focal / (self.scale * self.mesh.source.size)
        return (to_face + float(self.centre[2]) / self.scale) * math.cos(yaw) * math.cos(pitch)

    def position(self, camera: Camera, depth: float) -> Point:
        column, row = self.mesh.to_image(self.centre).tolist()
        return camera.unproject(column, row, depth)

    def rotation(self, camera: Camera) -> Array:
        """The head's rotation in the room."""
        yaw, pitch = sight_line(camera, self.mesh.source.column, self.mesh.source.row)
        facing = rotation_from(yaw + math.pi, -pitch, 0.0)
        return np.asarray(camera.pose.rotation @ facing @ rotation_from(*self.angles))


class HeadModel:
    """Kabsch's rigid fit of the average face, on landmarks that speech and smiles leave alone."""

    def __init__(self, template: Array, weights: Array, gains: Array) -> None:
        """`gains` turn the network's yaw and pitch into true ones."""
        self._weights = weights / weights.sum()
        self._middle = self._weights @ template
        self._weighted = (template - self._middle) * self._weights[:, None]
        self._spread = float((self._weighted * template).sum())
        self._gains = gains.tolist()

    def fit(self, mesh: FittedMesh) -> Head:
        strengths, left, right = cv2.SVDecomp(mesh.points.T @ self._weighted)
        turn = left @ right
        scale = float(strengths.sum()) / self._spread
        centre = self._weights @ mesh.points - scale * turn @ self._middle
        shape = (mesh.points - centre) @ (turn / scale)
        yaw, pitch, roll = angles_of(rotation_from(0.0, 0.0, -mesh.source.angle) @ FACING @ turn)
        return Head(
            mesh, shape, (yaw * self._gains[0], pitch * self._gains[1], roll), centre, scale
        )

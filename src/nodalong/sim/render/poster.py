"""A flat picture of a face, which a colour camera alone cannot tell from a person."""

import math
from dataclasses import dataclass, field

import numpy as np

from nodalong.core.geometry import Camera, Pose
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.sim.figure import Build, Posture
from nodalong.sim.render.human import human
from nodalong.sim.render.lighting import lit
from nodalong.sim.render.mesh import Mesh, box, grid, joined, painted
from nodalong.sim.render.raster import draw

_LIFE_SIZE = 0.36
_COLUMNS, _ROWS = 84, 112
_PAPER = (236, 232, 222)
_STAND = (84, 88, 96)
_FOOT = (0.3, 0.3, 0.02)
_SMILE = {"mouthSmileLeft": 0.5, "mouthSmileRight": 0.5}


@dataclass(frozen=True)
class Poster:
    """A picture in the room.

    `pose` is its centre, with x out of the picture. At the default width it is life-size.
    """

    pose: Pose = field(default_factory=lambda: Pose((2.5, 0.9, 1.55), yaw=math.pi))
    width: float = _LIFE_SIZE
    build: Build = field(default_factory=Build)

    def mesh(self) -> Mesh:
        rows, columns = np.mgrid[:_ROWS, :_COLUMNS].reshape(2, -1) + 0.5
        points = np.column_stack([0 * rows, columns - _COLUMNS / 2, _ROWS / 2 - rows])
        points *= self.width / _COLUMNS
        front = painted(points, grid(_ROWS, _COLUMNS), self._portrait().reshape(-1, 3), -1.0)
        corners = points[[_COLUMNS - 1, 0, -1, -_COLUMNS]]
        picture = joined([front, painted(corners, grid(2, 2), _PAPER)]).placed(self.pose)
        x, y, z = self.pose.then(Pose((-0.02, 0.0, 0.0))).position
        pole, foot = box((x, y, z / 2), (0.02, 0.02, z), _STAND), box((x, y, 0.01), _FOOT, _STAND)
        return joined([picture, pole, foot])

    def _portrait(self) -> Array:
        sitter = human(self.build)
        turn = Pose(yaw=math.pi)  # To face the light.
        joints = turn.to_parent(sitter.rest_joints - sitter.rest_joints[Joint.Head])
        mesh = sitter.posed(Posture(joints, turn.rotation, _SMILE))
        lens = 2 * math.atan(_LIFE_SIZE / 2 / 1.5)
        camera = Camera.with_field_of_view(_COLUMNS, _ROWS, lens, Pose((-1.55, 0.0, -0.04)))
        image = np.full((_ROWS, _COLUMNS, 3), _PAPER, np.uint8)
        depth = np.full((_ROWS, _COLUMNS), 9, np.float32)
        draw(image, depth, camera, mesh.points, mesh.triangles, lit(mesh, camera.pose.position))
        return image

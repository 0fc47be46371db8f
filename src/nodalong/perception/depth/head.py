"""A head in a depth image, and the face that is cut from it."""

from dataclasses import dataclass, field

import cv2
import numpy as np

from nodalong.core.geometry import Camera, Point, bearing, head_angles, rotation_from
from nodalong.core.value import Array
from nodalong.perception.depth.dmp import FACE_HEIGHT, Pattern, dmp

FACE_AHEAD = 0.07  # Metres from the centre of a head to most of its face.
_IN_FRONT, _BEHIND = 170.0, 40.0  # Millimetres from the centre within which a reading is the head.


@dataclass(frozen=True, eq=False)
class DepthHead:
    """One head, cut out of a depth image.

    `depth` is millimetres, in the pixels of `camera`. `centre` is in the room.
    """

    depth: Array
    camera: Camera
    centre: Point
    _described: dict[Pattern, Array] = field(default_factory=dict, init=False, repr=False)

    def descriptor(self, pattern: Pattern) -> Array:
        """Computed once, however many of pose and expression ask for it."""
        if pattern not in self._described:
            self._described[pattern] = dmp(self.face(pattern.size), pattern)
        return self._described[pattern]

    def face(self, size: tuple[int, int]) -> Array:
        """Millimetres beyond the centre, or NaN, as an upright camera aimed at it sees them."""
        camera = self.camera
        axes = rotation_from(*bearing(camera.pose.position, self.centre), 0.0)
        ahead, left, up = (camera.pose.rotation.T @ axes).T.astype(np.float32)
        distance = float(np.linalg.norm(camera.pose.to_local(np.array(self.centre))))
        pitch = FACE_HEIGHT / size[0] / (distance - FACE_AHEAD)
        across, down = ((np.arange(n, dtype=np.float32) - (n - 1) / 2) * pitch for n in size[::-1])
        x, y, z = (ahead[i] - across * left[i] - down[:, None] * up[i] for i in range(3))
        column = camera.centre[0] - 0.5 - camera.focal * y / x
        row = camera.centre[1] - 0.5 - camera.focal * z / x
        window, column, row = self._window(column, row)
        middle = 1000 * distance * float(ahead[0])
        near = ((window > middle - _IN_FRONT) & (window < middle + _BEHIND)).astype(np.float32)
        # Interpolating readings and their presence apart keeps the wall out of the head's edge.
        total = cv2.remap(window * near, column, row, cv2.INTER_LINEAR)
        share = cv2.remap(near, column, row, cv2.INTER_LINEAR)
        share[share < 0.5] = np.nan
        return np.asarray(total / share / x - 1000 * distance, np.float32)

    def against_viewpoint(self, angles: Point) -> Point:
        """From angles that are zero when facing the lens, to those of a `Face`."""
        facing = rotation_from(*bearing(self.centre, self.camera.pose.position), 0.0)
        return head_angles(facing @ rotation_from(*angles), self.centre, self.camera.viewpoint)

    def _window(self, column: Array, row: Array) -> tuple[Array, Array, Array]:
        height, width = self.depth.shape
        left, top = int(column.min().clip(0, width - 1)), int(row.min().clip(0, height - 1))
        part = self.depth[
            top : max(int(row.max()), top) + 2, left : max(int(column.max()), left) + 2
        ]
        return part.astype(np.float32), column - left, row - top

"""Keeping a still head's angles still.

The mesh reads the start of a smile as a dip of about 4°, which is the size of a small nod. But a
head turns about the neck, so a real turn also carries the nose across the image, and optical flow
sees that far more finely. The angles may follow the mesh as fast as that movement allows, and
otherwise only drift toward it. So a real nod, even at 6 Hz, comes through on time.
"""

import math

import cv2
import msgspec
import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.percepts import Face
from nodalong.core.value import Array
from nodalong.perception.face.mesh import FittedMesh

_BRIDGE = 168  # The landmark between the eyes, where skin lies on bone.
_BRIDGE_AHEAD = 0.09  # Metres from the middle of the head.
_LEVER = 0.05  # Less than that, so that no real turn is held back.
# The share of the camera's own sweep that an error in its pose or its timing may leave behind.
_SWEEP_ERROR = 0.25
_DRIFT_TIME = 2.0
_MAX_GAP = 0.25
_PATCH = 96
_WINDOW = (13, 21)


class SteadyPose:
    def __init__(self) -> None:
        self._last: tuple[Face, FittedMesh, Camera, Array] | None = None

    def steadied(self, face: Face, mesh: FittedMesh, camera: Camera) -> Face:
        grey = cv2.cvtColor(mesh.patch, cv2.COLOR_RGB2GRAY)
        grey = cv2.resize(grey, (_PATCH, _PATCH), interpolation=cv2.INTER_AREA)
        if self._last and (step := face.time - self._last[0].time) < _MAX_GAP:
            across, down = self._movement(mesh, camera, grey)
            before, drift = self._last[0], step / _DRIFT_TIME
            face = msgspec.structs.replace(
                face,
                yaw=_follow(before.yaw, face.yaw, across, drift),
                pitch=_follow(before.pitch, face.pitch, down, drift),
            )
        self._last = (face, mesh, camera, grey)
        return face

    def _movement(self, mesh: FittedMesh, camera: Camera, grey: Array) -> tuple[float, float]:
        """Metres that the bridge of the nose moved across and down, less the camera's part."""
        assert self._last is not None
        face, old_mesh, old_camera, old_grey = self._last
        start, guess = (_in_patch(m.points[_BRIDGE]) for m in (old_mesh, mesh))
        end, found, _ = cv2.calcOpticalFlowPyrLK(
            old_grey, grey, start, guess, None, None, _WINDOW, 0, flags=cv2.OPTFLOW_USE_INITIAL_FLOW
        )
        if not found.item():
            return math.inf, math.inf
        column, row = old_mesh.landmarks[_BRIDGE].tolist()
        depth = float(old_camera.pose.to_local(np.array(face.position))[0]) - _BRIDGE_AHEAD
        doubt = 0.0
        if camera != old_camera:
            point, before = np.array(old_camera.unproject(column, row, depth)), (column, row)
            column, row, _ = camera.project(point).tolist()
            doubt = _SWEEP_ERROR * math.dist(before, (column, row))
        new_column, new_row = mesh.to_image((end[0] + 0.5) / _PATCH - 0.5).tolist()
        across, down = (max(abs(m) - doubt, 0.0) for m in (new_column - column, new_row - row))
        return across * depth / camera.focal, down * depth / camera.focal


def _in_patch(point: Array) -> Array:
    return ((point[None, :2] + 0.5) * _PATCH - 0.5).astype(np.float32)


def _follow(angle: float, target: float, movement: float, drift: float) -> float:
    # Seen from the side, a turn carries the nose toward the camera more than across the image.
    limit = movement / (_LEVER * max(math.cos(target), 0.1)) + drift * abs(target - angle)
    return angle + min(max(target - angle, -limit), limit)

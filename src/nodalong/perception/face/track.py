"""One face followed over time, and where to look for it next."""

import math

import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.value import Array
from nodalong.perception.face.action_units import RestingFace
from nodalong.perception.face.mesh import sight_line
from nodalong.perception.face.region import Region
from nodalong.perception.face.smile import GrimaceCheck
from nodalong.perception.face.steady import SteadyPose

_REGION_METRES = 0.27  # The side of an average face's region.
# Guesses. Only their ratio matters: it sets how closely the filter follows.
_ACCELERATION_DENSITY = 0.3  # m²/s³
_MEASUREMENT_VARIANCE = 0.006**2  # m²
_COAST = 0.5  # Seconds for which a lost face is taken to keep moving.


class FaceTrack:
    """A constant-velocity Kalman filter on the region's place in the room.

    Because the state is in the room, the prediction moves across the image when the camera turns.
    The three axes share one covariance.
    """

    def __init__(self, time: float, camera: Camera, region: Region) -> None:
        self.person: int | None = None  # Given when it is first reported.
        self.lost_frames = 0
        self.checked = time  # When the detector last agreed.
        self.lifelike = 0.0  # Recent votes of the depth image, from -1 to 1.
        self.covered = 0.0  # The chance that the mouth is hidden, smoothed over recent looks.
        self.inspected = -math.inf
        self.patch: Array | None = None  # The mesh's last view of it.
        self.pose = SteadyPose()
        self.resting = RestingFace()
        self.grimace = GrimaceCheck()
        self.restart(time, camera, region)

    def restart(self, time: float, camera: Camera, region: Region) -> None:
        self.seen = time
        self.region = region
        self._place = _place_of(camera, region)
        self._velocity = np.zeros(3)
        self._covariance = (_MEASUREMENT_VARIANCE, 0.0, 1.0)

    def predict(self, time: float, camera: Camera) -> Region | None:
        """None when the face is expected outside the image."""
        place = self._expected(time)
        column, row, depth = camera.project(place).tolist()
        if depth < 0.05:
            return None
        size = camera.focal * _REGION_METRES / math.dist(place.tolist(), camera.pose.position)
        margin = size / 4
        if -margin < column < camera.width + margin and -margin < row < camera.height + margin:
            return Region(column, row, size, self.region.angle)
        return None

    def update(self, time: float, camera: Camera, region: Region) -> None:
        step = time - self.seen
        pp, pv, vv = self._covariance
        pp += step * (2 * pv + step * vv) + _ACCELERATION_DENSITY * step**3 / 3
        pv += step * vv + _ACCELERATION_DENSITY * step**2 / 2
        vv += _ACCELERATION_DENSITY * step
        gain, velocity_gain = pp / (pp + _MEASUREMENT_VARIANCE), pv / (pp + _MEASUREMENT_VARIANCE)
        expected = self._expected(time)
        surprise = _place_of(camera, region) - expected
        self._place = expected + gain * surprise
        self._velocity = self._velocity + velocity_gain * surprise
        self._covariance = ((1 - gain) * pp, (1 - gain) * pv, vv - velocity_gain * pv)
        self.seen, self.region = time, region

    def mismatch(self, time: float, camera: Camera, region: Region) -> float:
        """How far a face is from where this one should be. Below 1, it could be the same."""
        place = _place_of(camera, region)
        ray = place - camera.pose.position
        distance = float(np.linalg.norm(ray))
        reach = 0.2 + 0.5 * min(time - self.seen, 1.0)

        def gap(origin: Array) -> float:
            # Range comes from the face's size, so it is far less certain than direction.
            along = float((place - origin) @ ray) / distance
            across = float(np.linalg.norm(place - origin - along * ray / distance))
            return math.hypot(across / reach, along / (reach + 0.25 * distance))

        return min(gap(self._expected(time)), gap(self._place) + 0.2)

    def _expected(self, time: float) -> Array:
        return self._place + self._velocity * min(time - self.seen, _COAST)


def _place_of(camera: Camera, region: Region) -> Array:
    yaw, pitch = sight_line(camera, region.column, region.row)
    depth = camera.focal * _REGION_METRES / region.size * math.cos(yaw) * math.cos(pitch)
    return np.array(camera.unproject(region.column, region.row, depth))

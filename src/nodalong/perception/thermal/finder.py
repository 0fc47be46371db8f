"""Finding faces in the thermal image itself: warm spots propose, and a small network decides."""

import cv2
import numpy as np

from nodalong.core.geometry import Camera
from nodalong.core.value import Array
from nodalong.files.models import shipped_model
from nodalong.perception.face.detector import MARGIN
from nodalong.perception.face.region import Region
from nodalong.perception.thermal.landmarks import ThermalLandmarks
from nodalong.perception.thermal.mesh_finder import MeshFinder
from nodalong.perception.thermal.regions import (
    LEAST_FACE_PIXELS,
    SKIN_C,
    ThermalFace,
    on_cold_nose,
    read_regions,
)

# Log odds from the network.
NEW_PRESENCE, KNOWN_PRESENCE = 2.5, 2.0
VOUCHED_PRESENCE = -6.0  # Another camera sees the face, so the network has only to place it.
_MESH_MARGIN = 0.5  # What the mesh needs beyond these.
_HOPELESS = -4.0
_PROPOSALS = 3
_PASSES = 4
_SETTLED = 0.05  # Of the region.
_GROWTH = 1.35  # From one size of face that is looked for to the next.
_SPOT = 7  # The pixels that a face is shrunk to, for finding warm spots.
_SPOTS_OF_A_SIZE = 4
_LEAST_RISE_C = 0.2
_FACE_LENGTH_M = 0.18
_HEAD_BEHIND_M = 0.08
_LEAST_RELIEF_C = 0.1  # A reference source is flat to within the camera's noise. Skin never is.


def warm_spots(celsius: Array) -> list[Region]:
    """Places of each size that are as warm as skin, and warmer than what is around them."""
    height, width = celsius.shape
    image: Array = np.minimum(celsius, SKIN_C[1]).astype(np.float32)
    regions = []
    length = max(1.15 * LEAST_FACE_PIXELS, max(width, height) / 30)
    while length < min(width, height):
        size = round(width * _SPOT / length), round(height * _SPOT / length)
        image = cv2.resize(image, size, interpolation=cv2.INTER_AREA)
        middle = cv2.GaussianBlur(image, (0, 0), 0.25 * _SPOT)
        rise = middle - cv2.GaussianBlur(image, (0, 0), 0.5 * _SPOT)
        peaks = rise >= cv2.dilate(rise, np.ones((3, 3), np.uint8))
        rows, columns = np.nonzero(peaks & (rise > _LEAST_RISE_C) & (image > SKIN_C[0]))
        for n in np.argsort(-rise[rows, columns])[:_SPOTS_OF_A_SIZE]:
            column, row = (columns[n] + 0.5) * width / size[0], (rows[n] + 0.5) * height / size[1]
            regions.append(Region(float(column), float(row), MARGIN * length))
        length *= _GROWTH
    return regions


class FaceFinder:
    """Reads faces from heat alone, in two ways that miss different faces.

    Use each instance from one thread only.
    """

    def __init__(self) -> None:
        self._mesh, self._network = MeshFinder(), _NetworkFinder()

    def propose(self, celsius: Array) -> list[Region]:
        return self._mesh.propose(celsius) + self._network.propose(celsius)[:_PROPOSALS]

    def fit(
        self, celsius: Array, camera: Camera, region: Region, least: float
    ) -> ThermalFace | None:
        """The face near `region`. The mesh has the first say, since it places a nose better."""
        sure = self._mesh.fit(celsius, camera, region, max(least + _MESH_MARGIN, KNOWN_PRESENCE))
        if sure and read_regions(celsius, sure):
            return sure
        return self._network.fit(celsius, camera, region, least)


class _NetworkFinder:
    """Finds faces with `ThermalLandmarks`."""

    def __init__(self) -> None:
        self._network = ThermalLandmarks(shipped_model("thermal-landmarks"))

    def propose(self, celsius: Array) -> list[Region]:
        """Where there may be a face, the likeliest first."""
        looks = [self._network(celsius, region) for region in warm_spots(celsius)]
        looks = sorted((look for look in looks if look[0] > _HOPELESS), key=lambda look: -look[0])
        return [ThermalFace(landmarks, (0.0, 0.0, 0.0)).region for _, landmarks in looks]

    def fit(
        self, celsius: Array, camera: Camera, region: Region, least: float
    ) -> ThermalFace | None:
        """The face near `region`, if the network settles on one whose log odds reach `least`."""
        for done in range(_PASSES):
            presence, landmarks = self._network(celsius, region)
            sighting = ThermalFace(landmarks, (0.0, 0.0, 0.0))
            before, region = region, sighting.region
            if presence < min(least, _HOPELESS):
                return None
            moved = max(region.offset(before), abs(region.size / before.size - 1) / 2)
            if done and moved < _SETTLED:
                break
        else:
            return None
        presence, landmarks = self._network.twice(celsius, region)
        sighting = ThermalFace(landmarks, (0.0, 0.0, 0.0))
        middle = _middle(celsius, region)
        if presence < least or sighting.length < LEAST_FACE_PIXELS:
            return None
        if not middle.size or middle.std() < _LEAST_RELIEF_C:
            return None
        depth = camera.focal * _FACE_LENGTH_M / sighting.length + _HEAD_BEHIND_M
        position = camera.unproject(region.column, region.row, depth)
        return on_cold_nose(celsius, sighting._replace(position=position))


def _middle(celsius: Array, region: Region) -> Array:
    reach = 0.17 * region.size
    top, bottom, left, right = (
        max(round(centre + sign * reach), 0)
        for centre in (region.row, region.column)
        for sign in (-1, 1)
    )
    return np.asarray(celsius[top:bottom, left:right])

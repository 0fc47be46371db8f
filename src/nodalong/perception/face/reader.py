"""The networks and models that turn a place in an image into a `Face`."""

import math

from nodalong.core.geometry import Camera, Point, angles_of, head_angles, rotation_from
from nodalong.core.percepts import Face
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.files.models import shipped_model
from nodalong.perception.face.action_units import ActionUnits, RestingFace
from nodalong.perception.face.check import FaceCheck
from nodalong.perception.face.detector import FaceDetector
from nodalong.perception.face.head import Head, HeadModel
from nodalong.perception.face.mesh import FaceMesh, FittedMesh
from nodalong.perception.face.region import Region
from nodalong.perception.face.smile import GrimaceCheck, smile_score
from nodalong.perception.recognisers import default_face

_SMALLEST_SMILE = 40  # Pixels of region. The score was fitted to none smaller, and fades below it.
# Chances from `FaceCheck`. Keeping a face takes less than finding one.
_NEW_FACE, _KNOWN_FACE = 0.5, 0.1
COVERED = 0.7
_BEYOND_DOUBT = 14.0  # Log odds from the mesh, which no back of a head has reached.
_WORTH_TURNING, _CLEARER = 0.5, 4.0  # The detector's score, and a gain in those log odds.
_ON_ITS_SIDE = math.radians(65)  # No neck tilts so far.


class FaceReader:
    """What stills and video share. It keeps nothing between calls."""

    def __init__(self) -> None:
        self.far = FaceDetector.full_range()
        self.near = FaceDetector.short_range()
        self.mesh = FaceMesh()
        head, smile = shipped_model("head"), shipped_model("smile")
        self.head = HeadModel(**head.arrays)
        self._smile = smile.arrays
        check = shipped_model("face-check")
        self.check = FaceCheck(check.arrays)
        self._expression = default_face()
        units = shipped_model("action-units")
        self._units = ActionUnits(units.card.labels, units.arrays)
        networks = (self.far.network, self.near.network, self.mesh.network)
        self.model_hashes = {network.name: network.sha256 for network in networks}
        self.model_hashes |= {
            "face-check": check.sha256,
            "head": head.sha256,
            "smile": smile.sha256,
            "grimace": self._expression.model.sha256,
            "action-units": units.sha256,
        }

    def confirmed(
        self, color: Array, region: Region, camera: Camera | None = None
    ) -> FittedMesh | None:
        """The mesh of a detection, the right way up, if the other networks agree on a face."""
        mesh = self.mesh.settle(color, region, camera)
        if mesh.presence < _BEYOND_DOUBT and (turned := self._turned(color, mesh, camera)):
            mesh = turned
        return mesh if self.is_face(mesh) and self.shows_face(color, mesh.region) else None

    def _turned(self, color: Array, mesh: FittedMesh, camera: Camera | None) -> FittedMesh | None:
        """A clearer face in the same place, on its side or upside down.

        The mesh finds a doubtful upright face in many an upside-down one, with a brow for a mouth.
        """
        region = mesh.source
        angles = (region.angle + turns * math.pi / 2 for turns in (2, 1, -1))
        views = (region._replace(size=2 * region.size, angle=angle) for angle in angles)
        found = [d for view in views for d in self.near.detect(color, view, _WORTH_TURNING)]
        found = [d for d in found if d.region.offset(region) < 0.6 and _is_across(d.region, region)]
        for candidate, _ in sorted(found, key=lambda detection: -detection.score)[:2]:
            turned = self.mesh.settle(color, candidate, camera)
            clearer = turned.presence > max(mesh.presence, 0) + _CLEARER
            if clearer and _is_across(turned.region, region) and self.is_face(turned):
                return turned
        return None

    def is_face(self, mesh: FittedMesh, *, known: bool = False) -> bool:
        if mesh.presence >= _BEYOND_DOUBT:
            return True
        least = _KNOWN_FACE if known else _NEW_FACE
        return mesh.presence > 0 and self.check(mesh.patch).face > least

    def shows_face(self, color: Array, region: Region, threshold: float = 0.5) -> bool:
        """A second opinion, because the mesh, once started, will cling to hair or a wall."""
        view = region._replace(size=region.size * 1.6)
        return any(d.region.same_face(region) for d in self.near.detect(color, view, threshold))

    def describe(
        self,
        frame: ColorFrame,
        person: int,
        head: Head,
        covered: float = 0.0,
        depth: float | None = None,
        resting: RestingFace | None = None,
        grimace: GrimaceCheck | None = None,
    ) -> Face:
        """`depth` is the head's along the optical axis, where a sensor measured it.

        `covered` is the chance that the mouth is hidden.
        Action units are against the person's `resting` face, or without one the average face.
        """
        camera, mesh = frame.camera, head.mesh
        position = head.position(camera, depth or head.depth_by_size(camera))
        angles = _own_angles(head_angles(head.rotation(camera), position, camera.viewpoint))
        seen = (mesh.confidence, mesh.box, mesh.landmarks)
        if covered > COVERED:
            return Face(frame.time, person, position, *angles, 0.0, *seen, mouth_covered=True)
        legibility = min(mesh.source.size / _SMALLEST_SMILE, 1.0) ** 2
        smile, measures = smile_score(head.shape, self._smile), self._units.measures(head)
        if resting:
            resting.see(frame.time, measures, smile)
            measures = measures - resting.measures
        grimace = grimace or GrimaceCheck()
        smile = grimace.discount(smile * legibility, self._expression, frame, mesh.landmarks)
        units = self._units.intensities(measures * legibility)
        return Face(frame.time, person, position, *angles, smile, *seen, units)


def _is_across(one: Region, other: Region) -> bool:
    return abs(math.remainder(one.angle - other.angle, math.tau)) > math.pi / 4


def _own_angles(angles: Point) -> Point:
    """In a picture that is on its side or upside down, a nod is still pitch and a shake yaw.

    Upside down, roll runs on past 180° so that it does not jump.
    """
    if abs(angles[2]) < _ON_ITS_SIDE:
        return angles
    turn = (-1, 0, 1, 2)[(round(angles[2] / (math.pi / 2)) + 1) % 4] * math.pi / 2
    yaw, pitch, roll = angles_of(rotation_from(0.0, 0.0, -turn) @ rotation_from(*angles))
    return yaw, pitch, roll + turn

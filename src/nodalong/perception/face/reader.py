"""The networks and models that turn a place in an image into a `Face`."""

from nodalong.core.geometry import Camera, head_angles
from nodalong.core.percepts import Face
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.files.models import shipped_model
from nodalong.perception.face.action_units import ActionUnits, RestingFace
from nodalong.perception.face.detector import FaceDetector
from nodalong.perception.face.head import Head, HeadModel
from nodalong.perception.face.mesh import FaceMesh, FittedMesh
from nodalong.perception.face.region import Region
from nodalong.perception.face.smile import GrimaceCheck, smile_score
from nodalong.perception.recognisers import default_face

_SMALLEST_SMILE = 40  # Pixels of region. The score was fitted to none smaller, and fades below it.


class FaceReader:
    """What stills and video share. It keeps nothing between calls."""

    def __init__(self) -> None:
        self.far = FaceDetector.full_range()
        self.near = FaceDetector.short_range()
        self.mesh = FaceMesh()
        head, smile = shipped_model("head"), shipped_model("smile")
        self.head = HeadModel(**head.arrays)
        self._smile = smile.arrays
        self._expression = default_face()
        units = shipped_model("action-units")
        self._units = ActionUnits(units.card.labels, units.arrays)
        networks = (self.far.network, self.near.network, self.mesh.network)
        self.model_hashes = {network.name: network.sha256 for network in networks}
        self.model_hashes |= {
            "head": head.sha256,
            "smile": smile.sha256,
            "grimace": self._expression.model.sha256,
            "action-units": units.sha256,
        }

    def confirmed(
        self, color: Array, region: Region, camera: Camera | None = None
    ) -> FittedMesh | None:
        """The mesh of a detection, if the other two networks agree that it is a face."""
        mesh = self.mesh.settle(color, region, camera)
        return mesh if mesh.presence > 0 and self.shows_face(color, mesh.region) else None

    def shows_face(self, color: Array, region: Region, threshold: float = 0.5) -> bool:
        """A second opinion, because the mesh, once started, will cling to hair or a wall."""
        view = region._replace(size=region.size * 1.6)
        return any(d.region.same_face(region) for d in self.near.detect(color, view, threshold))

    def describe(
        self,
        frame: ColorFrame,
        person: int,
        head: Head,
        depth: float | None = None,
        resting: RestingFace | None = None,
        grimace: GrimaceCheck | None = None,
    ) -> Face:
        """`depth` is the head's along the optical axis, where a sensor measured it.

        Action units are against the person's `resting` face, or without one the average face.
        """
        camera, mesh = frame.camera, head.mesh
        position = head.position(camera, depth or head.depth_by_size(camera))
        legibility = min(mesh.source.size / _SMALLEST_SMILE, 1.0) ** 2
        smile, measures = smile_score(head.shape, self._smile), self._units.measures(head)
        if resting:
            resting.see(frame.time, measures, smile)
            measures = measures - resting.measures
        grimace = grimace or GrimaceCheck()
        return Face(
            frame.time,
            person,
            position,
            *head_angles(head.rotation(camera), position, camera.viewpoint),
            smile=grimace.discount(smile * legibility, self._expression, frame, mesh.landmarks),
            confidence=mesh.confidence,
            box=mesh.box,
            landmarks=mesh.landmarks,
            action_units=self._units.intensities(measures * legibility),
        )

"""Faces in a stream of frames."""

import math
from collections import deque
from itertools import count

from nodalong.core.percepts import Face
from nodalong.core.samples import ColorFrame
from nodalong.perception.face.cuts import NEW_SCENE, SAME_LOOK, CutFinder, unlikeness
from nodalong.perception.face.depth import range_face
from nodalong.perception.face.detector import SURE_IF_TURNED, turned
from nodalong.perception.face.mesh import SHARP_SIZE, FittedMesh
from nodalong.perception.face.reader import FaceReader
from nodalong.perception.face.region import Region
from nodalong.perception.face.search import FaceSearch
from nodalong.perception.face.track import FaceTrack

FORGET_AFTER = 3.0  # Seconds for which a lost face keeps its number.
# Seconds between the detector's second opinions, for a clear mesh and for a doubtful one.
_CHECK_EVERY = (1.0, 0.15)
_DOUBTFUL_PRESENCE = 10.0  # Clear faces get about 20.
_STILL_A_FACE = 0.35  # Keeping a track takes less than starting one.
_PICTURE_EVERY = 0.5  # Seconds between looks at a face that depth has shown to be a picture.
_REFIT_BEYOND = 0.07
_INSPECT_EVERY = 0.3  # Seconds between looks at whether a mouth is covered.
_MOST_PARTED = 30
_TURN_EVERY = 1.0  # Seconds between looks for a face on its side, while nobody is seen.


class FaceDecoder:
    """Follows everybody whom one camera sees. Give it that camera's frames in order.

    With `cuts`, the frames may have been edited together, and `was_cut` tells of the last one.
    """

    def __init__(self, *, cuts: bool = True) -> None:
        self.was_cut = False
        self._cuts = CutFinder() if cuts else None
        self._parted: deque[FaceTrack] = deque(maxlen=_MOST_PARTED)  # Those whom a cut took away.
        self._reader = FaceReader()
        self.model_hashes = self._reader.model_hashes
        self._search: FaceSearch | None = None
        self._tracks: list[FaceTrack] = []
        self._numbers = count(1)
        self._turned = -math.inf

    def decode(self, frame: ColorFrame) -> list[Face]:
        """The faces measured in this frame, the nearest first."""
        self._tracks = [t for t in self._tracks if 0 <= frame.time - t.seen < FORGET_AFTER]
        jump = self._cuts.jump(frame.color) if self._cuts else 0.0
        gone = [track for track in self._tracks if jump and not self._stays(frame, track, jump)]
        staying = [track for track in self._tracks if track not in gone]
        self._tracks = staying.copy()
        self._parted += gone
        if gone or jump > NEW_SCENE:
            self._search = None
        meshes = self._measure(frame)
        self.was_cut = bool(gone) and (jump > NEW_SCENE or bool({*meshes} - {*staying, *gone}))
        if not self.was_cut:  # Nobody took their place, so something has only hidden them.
            for track in [track for track in gone if track in self._parted]:
                self._parted.remove(track)
                self._tracks.append(track)
        nearest_first = sorted(meshes.items(), key=lambda item: -item[1].region.size)
        return [face for track, mesh in nearest_first if (face := self._report(frame, track, mesh))]

    def _stays(self, frame: ColorFrame, track: FaceTrack, jump: float) -> bool:
        """Whether a face looks as it did before the picture jumped."""
        region = track.predict(frame.time, frame.camera)
        if track.lost_frames or region is None or track.patch is None:
            return jump < NEW_SCENE
        mesh = self._reader.mesh.settle(frame.color, region, frame.camera, _REFIT_BEYOND)
        return unlikeness(mesh.patch, track.patch) < SAME_LOOK

    def _measure(self, frame: ColorFrame) -> dict[FaceTrack, FittedMesh]:
        # Tracks are kept in the room's frame, so they outlast a change of the picture's size.
        if self._search is None or self._search.shape != frame.color.shape[:2]:
            self._search = FaceSearch(frame)
        meshes, pictures = self._follow(frame)
        views = self._search.views(frame, [mesh.region for mesh in meshes.values()])
        found = [d.region for view in views for d in self._reader.far.detect(frame.color, view)]
        for region in sorted(found, key=lambda region: -region.size):
            if not any(region.same_face(picture) for picture in pictures):
                self._adopt(frame, region, meshes)
        # A file may have been filmed on its side, with no tag to say so.
        if self._cuts and not self._tracks and frame.time - self._turned >= _TURN_EVERY:
            self._turned = frame.time
            for view in turned(frame.camera.width, frame.camera.height):
                for detection in self._reader.far.detect(frame.color, view, SURE_IF_TURNED):
                    self._adopt(frame, detection.region, meshes)
        return meshes

    def _follow(self, frame: ColorFrame) -> tuple[dict[FaceTrack, FittedMesh], list[Region]]:
        """The mesh of each track that is still there, and where known pictures hang."""
        followed: list[tuple[FaceTrack, FittedMesh]] = []
        lost, pictures = [], []
        for track in self._tracks:
            region = track.predict(frame.time, frame.camera)
            if region and track.lifelike < -0.5 and frame.time - track.seen < _PICTURE_EVERY:
                pictures.append(region)
            elif region and not track.lost_frames and (mesh := self._refit(frame, track, region)):
                followed.append((track, mesh))
            else:
                track.lost_frames += 1
                # Look often at first, when it is most likely to be back.
                if region and (track.lost_frames < 8 or track.lost_frames % 4 == 0):
                    lost.append(region)
        meshes = _one_track_a_face(frame, followed)
        for region in lost:
            view = region._replace(size=2.2 * region.size)
            for detection in self._reader.near.detect(frame.color, view):
                self._adopt(frame, detection.region, meshes)
        return meshes, pictures

    def _refit(self, frame: ColorFrame, track: FaceTrack, region: Region) -> FittedMesh | None:
        mesh = self._reader.mesh.settle(frame.color, region, frame.camera, _REFIT_BEYOND)
        if mesh.presence < 0:
            return None
        if frame.time - track.checked > _CHECK_EVERY[mesh.presence < _DOUBTFUL_PRESENCE]:
            if not self._reader.shows_face(frame.color, mesh.region, _STILL_A_FACE):
                return None
            if self._turned_away(frame, mesh) or not self._reader.is_face(mesh, known=True):
                return None
            track.checked = frame.time
        return mesh

    def _turned_away(self, frame: ColorFrame, mesh: FittedMesh) -> bool:
        """The back of a distant head fools the close-up networks, but not the wider one."""
        region = mesh.region
        if mesh.presence >= _DOUBTFUL_PRESENCE or region.size >= SHARP_SIZE:
            return False
        found = self._reader.far.detect(frame.color, region._replace(size=4 * region.size), 0.55)
        return not any(detection.region.same_face(region) for detection in found)

    def _adopt(
        self, frame: ColorFrame, region: Region, meshes: dict[FaceTrack, FittedMesh]
    ) -> None:
        """Give a detection to the lost track that it fits best, or to a new one."""
        if any(region.part_of(known.region) for known in meshes.values()):
            return
        mesh = self._reader.confirmed(frame.color, region, frame.camera)
        if mesh is None or any(mesh.region.part_of(known.region) for known in meshes.values()):
            return
        if self._turned_away(frame, mesh):
            return
        sighting = (frame.time, frame.camera, mesh.region)
        gaps = {t: t.mismatch(*sighting) for t in self._tracks if t not in meshes}
        if near := [track for track, gap in gaps.items() if gap < 1]:
            track = min(near, key=gaps.__getitem__)
            track.restart(*sighting)
        else:
            track = self._returning(frame, mesh) or FaceTrack(*sighting)
            self._tracks.append(track)
        track.lost_frames = 0
        meshes[track] = mesh

    def _returning(self, frame: ColorFrame, mesh: FittedMesh) -> FaceTrack | None:
        """Whoever looked like this in this place before a cut, as when a call changes speaker."""
        sighting = (frame.time, frame.camera, mesh.region)
        gaps = {
            track: unlikeness(track.patch, mesh.patch)
            for track in self._parted
            if track.patch is not None and track.mismatch(*sighting) < 1
        }
        if min(gaps.values(), default=SAME_LOOK) >= SAME_LOOK:
            return None
        self._parted.remove(track := min(gaps, key=gaps.__getitem__))
        track.restart(*sighting)
        return track

    def _report(self, frame: ColorFrame, track: FaceTrack, mesh: FittedMesh) -> Face | None:
        track.patch = mesh.patch
        if (since := frame.time - track.inspected) >= _INSPECT_EVERY:
            gain = min(since / (2 * _INSPECT_EVERY), 1.0)
            track.covered += gain * (self._reader.check(mesh.patch).covered - track.covered)
            track.inspected = frame.time
        head = self._reader.head.fit(mesh)
        if ranging := range_face(frame, head):
            track.lifelike += 0.25 * ((1 if ranging.lifelike else -1) - track.lifelike)
        if track.lifelike < 0:
            return None
        if track.person is None:
            track.person = next(self._numbers)
        # A range that does not fit a known person is that of whatever is passing in front.
        depth = ranging.depth if ranging and ranging.lifelike else None
        face = self._reader.describe(
            frame, track.person, head, track.covered, depth, track.resting, track.grimace
        )
        return track.pose.steadied(face, mesh, frame.camera)


def _one_track_a_face(
    frame: ColorFrame, followed: list[tuple[FaceTrack, FittedMesh]]
) -> dict[FaceTrack, FittedMesh]:
    """When one person hides another, both meshes land on one face. The likelier keeps it."""
    if len(followed) > 1:
        followed.sort(key=lambda pair: pair[0].mismatch(frame.time, frame.camera, pair[1].region))
    meshes: dict[FaceTrack, FittedMesh] = {}
    for track, mesh in followed:
        if any(mesh.region.same_face(known.region) for known in meshes.values()):
            track.lost_frames += 1
        else:
            track.update(frame.time, frame.camera, mesh.region)
            meshes[track] = mesh
    return meshes

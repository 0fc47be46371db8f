"""Faces in a stream of depth images, whatever the light."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from nodalong.core.geometry import Point
from nodalong.core.percepts import Face
from nodalong.perception.classifiers.linear import Logistic
from nodalong.perception.classifiers.scores import restored
from nodalong.perception.depth.dmp import Pattern
from nodalong.perception.depth.flow import SteadyAngles
from nodalong.perception.depth.head import DepthHead
from nodalong.perception.depth.recognisers import DmpPose
from nodalong.perception.emotion import Recogniser
from nodalong.perception.recognisers import default_pose

_FORGET_S = 3.0
_REACH_M, _WALKING_M_S = 0.2, 0.5
_FACING_GAIN = 0.3


@dataclass(eq=False)
class _HeadTrack:
    number: int
    position: Point
    seen: float
    facing: float  # Above zero while recent frames showed a face and not the back of a head.
    angles: SteadyAngles = field(default_factory=SteadyAngles)


class DepthDecoder:
    """Follows the heads that one camera sees. Its faces have no landmarks and no smile.

    `pose` is a `dmp-pose` model to use in place of the shipped one.
    """

    def __init__(self, pose: Recogniser[Any] | None = None) -> None:
        shipped = default_pose()
        pose = pose or shipped
        assert isinstance(pose, DmpPose)
        self._pose = pose
        self._facing = restored(Logistic, "facing", shipped.model.arrays)
        self.model_hashes = {pose.model.card.method: pose.model.sha256}
        self._tracks: list[_HeadTrack] = []
        self._numbers = count(1)

    def decode(self, time: float, heads: Sequence[DepthHead]) -> list[Face]:
        """Of one frame's heads, those that show their face."""
        self._tracks = [track for track in self._tracks if 0 <= time - track.seen < _FORGET_S]
        free, faces = list(self._tracks), []
        for head in heads:
            facing = float(self._facing.logits(head.descriptor(Pattern()))[1])
            if track := _nearest(free, time, head.centre):
                free.remove(track)
                track.position, track.seen = head.centre, time
                track.facing += _FACING_GAIN * (facing - track.facing)
            else:
                self._tracks.append(
                    track := _HeadTrack(next(self._numbers), head.centre, time, facing)
                )
            if track.facing > 0:
                faces.append(self._face(time, track, head))
        return faces

    def _face(self, time: float, track: _HeadTrack, head: DepthHead) -> Face:
        angles = self._pose.angles(head.descriptor(self._pose.pattern))
        angles = head.against_viewpoint(track.angles.steadied(time, head, angles))
        return Face(time, track.number, head.centre, *angles, smile=0.0)


def _nearest(tracks: Sequence[_HeadTrack], time: float, position: Point) -> _HeadTrack | None:
    def gap(track: _HeadTrack) -> float:
        reach = _REACH_M + _WALKING_M_S * min(time - track.seen, 1.0)
        return math.dist(track.position, position) / reach

    return min((track for track in tracks if gap(track) < 1), key=gap, default=None)

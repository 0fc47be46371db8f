"""Whose face a camera can see, worked out without rendering."""

import math
from collections.abc import Callable, Sequence

import msgspec

from nodalong.core.geometry import Camera
from nodalong.core.truth import TrueState
from nodalong.sim.people.person import SimulatedPerson

FACE_WIDTH = 0.16
_HEAD_RADIUS, _HALF_SHOULDERS, _SHOULDERS_BELOW = 0.11, 0.22, 0.2


class FaceView(msgspec.Struct, frozen=True):
    who: int  # An index into the people.
    state: TrueState
    distance: float  # Along the optical axis.
    column: float
    row: float
    width: float  # Of the face, in pixels.


class Sight:
    def __init__(self, people: Sequence[SimulatedPerson], camera: Callable[[], Camera]) -> None:
        self._people = people
        self._camera = camera

    def faces(self, time: float) -> list[FaceView]:
        """Heads that are inside the picture and behind nobody, whichever way they are turned."""
        if len(self._people) == 1:
            state = self._people[0].state(time)
            return [alone] if state and (alone := _project(self._camera(), 0, state)) else []
        states = [person.state(time) for person in self._people]
        if not any(states):
            return []
        camera = self._camera()
        sightings = []
        for who, state in enumerate(states):
            if state and (sighting := _project(camera, who, state)):
                others = states[:who] + states[who + 1 :]
                if not (others and any(o and _hides(o, state, camera) for o in others)):
                    sightings.append(sighting)
        return sightings


def _project(camera: Camera, who: int, state: TrueState) -> FaceView | None:
    """`Camera.project` for one point, in plain arithmetic, which is ten times as fast."""
    pose = camera.pose
    (x, y, z), (x0, y0, z0) = state.position, pose.position
    x, y, z = x - x0, y - y0, z - z0
    cos, sin = math.cos(pose.yaw), math.sin(pose.yaw)
    x, y = cos * x + sin * y, cos * y - sin * x
    cos, sin = math.cos(pose.pitch), math.sin(pose.pitch)
    x, z = cos * x - sin * z, cos * z + sin * x
    if pose.roll:
        cos, sin = math.cos(pose.roll), math.sin(pose.roll)
        y, z = cos * y + sin * z, cos * z - sin * y
    if x < 2 * _HEAD_RADIUS:
        return None
    scale = camera.focal / x
    column, row = camera.centre[0] - scale * y, camera.centre[1] - scale * z
    margin = scale * FACE_WIDTH / 4  # A face is still found with a little of it cut off.
    if margin < column < camera.width - margin and margin < row < camera.height - margin:
        return FaceView(who, state, x, column, row, scale * FACE_WIDTH)
    return None


def _hides(other: TrueState, state: TrueState, camera: Camera) -> bool:
    """Whether the line of sight to `state` runs through the other's head or trunk."""
    x0, y0, z0 = camera.pose.position
    x, y = state.position[0] - x0, state.position[1] - y0
    ox, oy = other.position[0] - x0, other.position[1] - y0
    length = math.hypot(x, y)
    share = (ox * x + oy * y) / length**2
    below = other.position[2] - (z0 + share * (state.position[2] - z0))
    if not 0 < share < 1 or below < -_HEAD_RADIUS:
        return False
    half_width = _HALF_SHOULDERS if below > _SHOULDERS_BELOW else _HEAD_RADIUS
    return abs(ox * y - oy * x) / length < half_width

"""A body tracker's pose in the room, from one walk that the robot's camera sees too.

The face tells where the walker is. One straight line leaves the roll about it open, and the
walker's upright spine and feet on the floor settle that.
"""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Point
from nodalong.core.percepts import Body, Face
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.perception.tracking import head_of
from nodalong.rigs.calibration.fit import CalibrationFit, pose_from

_SHORTEST_WALK_M = 0.8
_FEWEST_MATCHES = 12
_SAME_MOMENT_S, _GAP_S, _SAME_PERSON_M = 0.05, 1.0, 0.6
_BIN_M, _IN_A_BIN = 0.25, 10  # So that standing still does not outweigh the walk.
# Guesses. Range from a face's size is off by a factor that is much the same all the way.
_ACROSS_M, _RANGE_PART, _SCALE_PART = 0.03, 0.05, 0.15
_ANKLE_HEIGHT_M, _ANKLE_M, _LEAN_M = 0.08, 0.06, 0.04


@dataclass(frozen=True)
class _Matches:
    faces: Array
    joints: Array


def fit_kinect(faces: Sequence[Face], bodies: Sequence[Body], viewpoint: Point) -> CalibrationFit:
    """`bodies` are in the tracker's own frame, and `faces` in the room. Others may stand about."""
    matches = _matched(_walker(faces, "camera"), _walker(bodies, "Kinect"))
    heads, joints = matches.joints[:, Joint.Head], matches.joints
    rays = matches.faces - viewpoint
    ranges = np.linalg.norm(rays, axis=1, keepdims=True)
    along = rays / ranges

    def misses(values: Array) -> Array:
        return pose_from(values).to_parent(heads) - (viewpoint + rays * math.exp(values[6]))

    def residuals(values: Array) -> Array:
        miss, room = misses(values), pose_from(values).to_parent(joints)
        radial = (miss * along).sum(axis=1, keepdims=True)
        ankles = room[:, (Joint.AnkleLeft, Joint.AnkleRight), 2].min(axis=1)
        spine = room[:, Joint.SpineShoulder] - room[:, Joint.SpineBase]
        parts = (
            (miss - radial * along) / _ACROSS_M,
            radial / (_RANGE_PART * ranges),
            (ankles - _ANKLE_HEIGHT_M) / _ANKLE_M,
            np.cross(along, spine)[:, 2] / _LEAN_M,
            values[6:] / _SCALE_PART,
        )
        return np.concatenate([np.nan_to_num(part).ravel() for part in parts])

    values = least_squares(residuals, _first_guess(heads, matches.faces), loss="soft_l1").x
    values[3:6] = [math.remainder(angle, math.tau) for angle in values[3:6]]
    error = float(np.median(np.linalg.norm(misses(values), axis=1)))
    return CalibrationFit(pose_from(values), error, len(heads))


def _first_guess(heads: Array, faces: Array) -> Array:
    """A level sensor, turned so that the two paths lie along each other."""
    local, room = (path[:, 0] + 1j * path[:, 1] for path in (heads, faces))
    yaw = float(np.angle(np.vdot(local - local.mean(), room - room.mean())))
    place = room.mean() - local.mean() * np.exp(1j * yaw)
    return np.array([place.real, place.imag, np.mean(faces[:, 2] - heads[:, 2]), yaw, 0, 0, 0])


def _walker(seen: Iterable[Face] | Iterable[Body], sensor: str) -> list[Face | Body]:
    """Whoever went furthest. They are followed by place, as a track's number may change."""
    paths: list[tuple[list[Face | Body], list[Point]]] = []
    for percept in seen:
        if (head := head_of(percept)) is None:
            continue
        open_paths = [path for path in paths if 0 < percept.time - path[0][-1].time < _GAP_S]
        path = min(open_paths, key=lambda path: math.dist(path[1][-1], head), default=None)
        if path is None or math.dist(path[1][-1], head) > _SAME_PERSON_M:
            paths.append(path := ([], []))
        path[0].append(percept)
        path[1].append(head)
    walks = [(_extent(np.array(heads)), percepts) for percepts, heads in paths]
    length, walk = max(walks, key=lambda walk: walk[0], default=(0.0, []))
    if length < _SHORTEST_WALK_M:
        raise DeviceError(f"the {sensor} saw nobody walk. Walk from 4 m to 1 m, facing the robot.")
    return walk


def _matched(faces: Sequence[Face | Body], bodies: Sequence[Face | Body]) -> _Matches:
    whole = [b for b in bodies if isinstance(b, Body) and np.isfinite(b.joints[Joint.Head]).all()]
    times = np.array([body.time for body in whole] or [math.inf])
    bins: dict[int, list[tuple[Point, Array]]] = {}
    for face in faces:
        nearest = int(np.abs(times - face.time).argmin())
        if isinstance(face, Face) and abs(times[nearest] - face.time) < _SAME_MOMENT_S:
            joints = whole[nearest].joints
            stretch = int(np.linalg.norm(joints[Joint.Head]) / _BIN_M)
            bins.setdefault(stretch, []).append((face.position, joints))
    pairs = [pair for kept in bins.values() for pair in kept[:_IN_A_BIN]]
    places = np.array([place for place, _ in pairs])
    if len(pairs) < _FEWEST_MATCHES or _extent(places) < _SHORTEST_WALK_M:
        raise DeviceError(
            "the camera and the Kinect saw too little of the walk together. Walk more slowly, and "
            "turn the Kinect so that it sees your head all the way."
        )
    return _Matches(places, np.array([joints for _, joints in pairs]))


def _extent(points: Array) -> float:
    """Over the floor, without the few points that noise throws furthest."""
    low, high = np.percentile(points[:, :2], (1, 99), axis=0)
    return float(np.linalg.norm(high - low))

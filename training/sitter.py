"""Rendered people whose every movement is dictated, for the face tests and benchmarks."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field

import msgspec
import numpy as np

from nodalong.core.geometry import Pose, bearing, rotation_from
from nodalong.core.profile import PEPPER
from nodalong.core.skeleton import Joint
from nodalong.sim.figure import Build, Posture
from nodalong.sim.render.human import human
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera

VIEWPOINT = Pose(PEPPER.neck).then(PEPPER.camera.pose).position
SMILE = {"mouthSmileLeft": 0.9, "mouthSmileRight": 0.9}


@dataclass
class Sitter:
    """`place`, `degrees` (yaw, pitch and roll) and `face_units` are functions of time."""

    place: Callable = lambda _: (1.0, 0.0)
    degrees: Callable = lambda _: (0.0, 0.0, 0.0)
    face_units: Callable = lambda _: {}
    build: Build = field(default_factory=Build)
    body_turn: Callable = lambda _: 0.0

    def posture(self, time):
        if (place := self.place(time)) is None:
            return None
        heading = math.atan2(place[1], place[0]) + math.pi + self.body_turn(time)
        rest = human(self.build).rest_joints
        joints = Pose((*place, 0.03 - rest[Joint.FootLeft, 2]), heading).to_parent(rest)
        yaw, pitch = bearing(joints[Joint.Head], VIEWPOINT)
        toward = rotation_from(yaw + self.body_turn(time), pitch, 0.0)
        head = toward @ rotation_from(*np.radians(self.degrees(time)))
        return Posture(joints, head, self.face_units(time))

    def head(self, time=0.0):
        return self.posture(time).joints[Joint.Head]


def film(sitters, seconds, *, aim=lambda _: (0.0, -15.0), rate=30, depth=True, **scene):
    """Frames from Pepper's head camera, whose yaw and pitch in degrees are `aim(time)`."""

    def camera():
        pose = Pose(PEPPER.neck, *map(math.radians, aim(time))).then(PEPPER.camera.pose)
        return msgspec.structs.replace(PEPPER.camera, pose=pose, rest_position=VIEWPOINT)

    rng = np.random.default_rng(0)
    sensor = SimulatedCamera("camera", Scene(sitters, **scene), camera, rng, depth=depth)
    for index in range(round(seconds * rate)):
        time = index / rate
        yield sensor.read(time)


def looking_at(sitter):
    """An `aim` that holds still on a sitter's head."""
    x, y, z = sitter.head()
    yaw, pitch = np.degrees(bearing(PEPPER.neck, (x, y, z - PEPPER.camera.pose.position[2])))
    return lambda _: (yaw, pitch)

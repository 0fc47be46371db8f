"""A Kinect v2 body tracker, with its range, field of view, jitter and dropouts."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import count

import numpy as np

from nodalong.core.geometry import Pose, rotation_from
from nodalong.core.samples import Skeleton, SkeletonFrame
from nodalong.core.skeleton import Joint, Motion
from nodalong.core.value import Array
from nodalong.files.models import ModelFile, shipped_model
from nodalong.sim.people.carriage import Block
from nodalong.sim.people.gait import RATE
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.sensors.noise import Drift

DEFAULT_KINECT_POSE = Pose((0.0, -0.35, 1.0))  # Level, beside the robot.

# Microsoft's figures.
NEAREST, FURTHEST = 0.5, 4.5
MAX_BODIES = 6
_HALF_VIEW = (math.tan(math.radians(35)), math.tan(math.radians(30)))
# Rough readings of the figures that training/kinect.py prints, which rest on two people.
_RANGE_GAIN = ((3.5, 4.5), (1.0, 1.5))  # Jitter grows in the last metre.
_MOTION_GAIN = ((0.05, 0.6), (0.25, 1.0))  # By the ankles' speed: a still body jitters less.


@cache
def _calibration() -> ModelFile:
    return shipped_model("kinect")


class _Tracker:
    """What the sensor makes of one body, a stretch of frames at a time."""

    def __init__(self, pose: Pose, rng: np.random.Generator) -> None:
        self._model = _calibration().arrays
        self._rng = rng
        self._position, self._rotation = np.array(pose.position), pose.rotation
        # The jitter was measured in the frame of someone who faces the sensor.
        facing = rotation_from(pose.yaw + math.pi, 0.0, 0.0)
        mixing = self._model["mixing"].reshape(-1, 3) @ facing.T
        self._mixing = mixing.reshape(75, 75).astype(np.float32)
        self._jitter = Drift(75, float(self._model["correlation"]), rng)
        self._bursts = Drift(self._model["bursts"].shape[0], 0.8, rng)

    def track(self, joints: Array) -> tuple[Array, Array, Array]:
        """The joints as read, whether the body is in view, and whether the frame was dropped."""
        depth, left, up = self._rotation.T @ (joints.reshape(-1, 3).T - self._position[:, None])
        seen = (abs(left) < _HALF_VIEW[0] * depth) & (abs(up) < _HALF_VIEW[1] * depth)
        seen, depth = seen.reshape(-1, 25), depth.reshape(-1, 25)
        distance = depth[:, Joint.SpineBase]
        in_view = seen[:, Joint.SpineBase] & (distance > NEAREST) & (distance < FURTHEST)
        if not in_view.any():
            return joints, in_view, in_view
        read = joints + self._error(joints, distance)
        read[~seen] = np.nan
        return read, in_view, self._dropouts(len(joints))

    def _error(self, joints: Array, distance: Array) -> Array:
        frames = len(joints)
        ankles = joints[:, (Joint.AnkleLeft, Joint.AnkleRight)]
        moved = np.diff(ankles, axis=0, prepend=ankles[:1])
        speed = np.fmax(np.sqrt((moved * moved).sum(axis=(1, 2))) * RATE, 0)
        gain = np.interp(distance, *_RANGE_GAIN) * np.interp(speed, *_MOTION_GAIN)
        # Errors come in bursts, a limb at a time, which gives them their heavy tails.
        sizes = np.exp(self._bursts.take(frames) @ self._model["bursts"]) * gain[:, None]
        jitter = self._jitter.take(frames) @ self._mixing
        return np.asarray(jitter.reshape(frames, 25, 3) * sizes[..., None])

    def _dropouts(self, frames: int) -> Array:
        dropped = np.zeros(frames, bool)
        gaps = self._model["gaps"]
        for start in np.flatnonzero(self._rng.random(frames) < self._model["gap_chance"]):
            dropped[start : start + gaps[self._rng.integers(len(gaps))]] = True
        return dropped


def through_kinect(motion: Motion, pose: Pose, rng: np.random.Generator) -> Motion:
    """What a Kinect at `pose` would record of a motion in the room.

    The result is at 30 frames/s and holds only the frames in which the body was tracked, which may
    be none. Joints outside the field of view are NaN.
    """
    if not len(motion.times):
        return motion
    frames = int((motion.times[-1] - motion.times[0]) * RATE + 1e-3) + 1
    times = motion.times[0] + np.arange(frames) / RATE
    columns = motion.joints.reshape(len(motion.times), -1).T
    joints = np.array([np.interp(times, motion.times, column) for column in columns])
    read, in_view, dropped = _Tracker(pose, rng).track(joints.T.reshape(frames, 25, 3))
    tracked = in_view & ~dropped
    return Motion(times[tracked], read[tracked])


class _Body:
    def __init__(self, person: SimulatedPerson, tracker: _Tracker) -> None:
        self.track: int | None = None
        self._person = person
        self._tracker = tracker
        self._block: Block | None = None

    def read(self, time: float) -> Array | None:
        """Leaving the view ends the track. A dropped frame does not."""
        if self._person.present(time):
            frame = round(time * RATE)
            block = self._person.carriage.block(frame)
            if block is not self._block:
                self._block = block
                self._joints, in_view, dropped = self._tracker.track(block.joints)
                self._in_view, self._dropped = in_view.tolist(), dropped.tolist()
            row = frame - block.first
            if self._in_view[row]:
                return None if self._dropped[row] else self._joints[row]
        self.track = None
        return None


class SimulatedKinect(ClockedSensor):
    """Emits a `SkeletonFrame` in the room's frame, 30 times a second."""

    def __init__(
        self, name: str, people: Sequence[SimulatedPerson], pose: Pose, rng: np.random.Generator
    ) -> None:
        super().__init__(name, float(RATE))
        streams = zip(people, rng.spawn(len(people)), strict=True)
        self._bodies = [_Body(person, _Tracker(pose, own)) for person, own in streams]
        self._tracks = count(1)

    def read(self, time: float) -> SkeletonFrame:
        skeletons = []
        for body in self._bodies:
            if (joints := body.read(time)) is not None:
                body.track = body.track or next(self._tracks)
                skeletons.append(Skeleton(body.track, joints))
        return SkeletonFrame(self.name, time, tuple(skeletons[:MAX_BODIES]))

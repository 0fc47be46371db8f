"""Opening the real devices that a rig file names. Each driver loads only when it is asked for."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from nodalong.behaviors.dialog.checker import FREE_SPEECH, not_offered_in, require_runnable
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.core.clock import Clock
from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.profile import PEPPER, RobotProfile
from nodalong.core.rig import Carrying, Reading, Robot, Sensor
from nodalong.core.samples import ColorFrame, Skeleton, SkeletonFrame, ThermalFrame
from nodalong.files.strict import folded
from nodalong.hardware.lsl import LslOutlets, outlets_named
from nodalong.rigs import parts
from nodalong.rigs.rig_file import LslEntry, RigFile, RobotEntry, SensorEntry

_AT_THE_NECK = Camera(1, 1, 1.0, (0.0, 0.0))
# A camera that is given no pose stands in for the robot's eyes, but does not turn with them.
DESK_POSE = Pose((0.0, 0.0, 1.15))


class MountedSensor:
    """A sensor with another lens than it assumes, or one that `on_head` places in the room."""

    def __init__(
        self,
        sensor: Sensor,
        on_head: Callable[[Camera], Camera] | None,
        field_of_view: float | None,
    ) -> None:
        self.name, self.rate, self.real_people = sensor.name, sensor.rate, sensor.real_people
        self.device, self._on_head, self._field_of_view = sensor, on_head, field_of_view

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        self.device.start(clock, lambda reading: emit(self._placed(reading)))

    def stop(self) -> None:
        self.device.stop()

    def _placed(self, reading: Reading) -> Reading:
        if isinstance(reading, ColorFrame | ThermalFrame):
            camera = reading.camera
            if self._field_of_view:
                camera = replace(camera, focal=camera.width / 2 / math.tan(self._field_of_view / 2))
            return replace(reading, camera=self._on_head(camera) if self._on_head else camera)
        if isinstance(reading, SkeletonFrame) and self._on_head:
            head = self._on_head(_AT_THE_NECK).pose
            moved = (
                Skeleton(body.track, head.to_parent(body.joints)) for body in reading.skeletons
            )
            return replace(reading, skeletons=tuple(moved))
        return reading


def profile_of(entry: RobotEntry) -> RobotProfile:
    if folded(entry.profile) == PEPPER.name:
        return PEPPER
    profile = parts.find(entry.profile, "profile", [PEPPER.name])
    if not isinstance(profile, RobotProfile):
        raise InputError(f"{entry.profile} is a {type(profile).__name__}, and not a RobotProfile")
    return profile


def offered_by(rig: RigFile) -> set[str]:
    """The kinds of action that some part of the rig can carry out."""
    offered = set(profile_of(rig.robot).actions)
    if rig.recogniser or not rig.sensors:  # With no sensors, the words are typed.
        offered.add(FREE_SPEECH)
    if rig.has_screen:
        offered.add("Show")
    return offered | ({"Generate"} if rig.language_model else set())


def require_suited(dialog: Dialog, rig: RigFile) -> None:
    require_runnable(dialog, profile_of(rig.robot))
    for finding in not_offered_in(dialog, offered_by(rig)):
        raise InputError(f"dialog {dialog.name!r}: {finding.message}")


def open_robot(entry: RobotEntry, profile: RobotProfile) -> Robot:
    if entry.kind == "pepper":
        from nodalong.hardware.pepper.link import PepperLink
        from nodalong.hardware.pepper.robot import Pepper

        return Pepper(PepperLink(str(entry.url)), profile)
    robot: Robot = parts.make(entry.kind, "robot", profile, **entry.options)
    return robot


def open_lsl(rig: RigFile) -> LslOutlets | None:
    if rig.lsl is False:
        return None
    entry = LslEntry() if rig.lsl is True else rig.lsl
    (outlets := outlets_named(entry.name)).await_recorder(entry.wait_s)
    return outlets


def pose_of(entry: SensorEntry, profile: RobotProfile) -> Pose:
    """Where a real sensor is taken to be, in the head's frame or the room's."""
    if entry.pose:
        return entry.pose.pose()
    return profile.camera.pose if entry.on_head else DESK_POSE


def open_sensor(name: str, entry: SensorEntry, robot: Any = None) -> Sensor:
    """`robot` is needed only for its own sensors, and for one on its head."""
    if entry.of_the_robot:
        return _open_on_pepper(name, entry, robot)
    if entry.on_head and not isinstance(robot, Carrying):
        raise InputError(f"{name} cannot be on the head of a robot that has no `mounted` method")
    on_head = robot.mounted if entry.on_head else None
    sensor = _open(name, entry, pose_of(entry, robot.profile if on_head else PEPPER))
    lens = entry.field_of_view_deg and math.radians(entry.field_of_view_deg)
    return MountedSensor(sensor, on_head, lens) if on_head or lens else sensor


def _open_on_pepper(name: str, entry: SensorEntry, robot: Any) -> Sensor:
    from nodalong.hardware.pepper.camera import PepperCamera
    from nodalong.hardware.pepper.microphone import PepperMicrophone
    from nodalong.hardware.pepper.words import PepperWords

    if entry.kind == "pepper-camera":
        return PepperCamera(name, robot, **entry.given("depth", "width", "field_of_view_deg"))
    if entry.kind == "pepper-words":
        return PepperWords(name, robot, **entry.given("confidence"))
    return PepperMicrophone(name, robot)


def _open(name: str, entry: SensorEntry, pose: Pose) -> Sensor:
    match entry.kind:
        case "webcam":
            from nodalong.hardware.webcam import Webcam

            return Webcam(name, entry.index or 0, pose)
        case "video":
            from nodalong.hardware.video import VideoCamera

            return VideoCamera(name, Path(str(entry.path)), pose)
        case "kinect":
            from nodalong.hardware.kinect import Kinect

            return Kinect(name, pose, color=bool(entry.color))
        case "realsense":
            from nodalong.hardware.realsense import RealSense

            return RealSense(name, pose, serial=entry.serial)
        case "optris":
            from nodalong.hardware.optris import Optris

            return Optris(name, pose, str(entry.xml), library=entry.library)
        case "microphone":
            from nodalong.hardware.microphone import Microphone

            return Microphone(name, entry.device)
        case "recorded-microphone":
            from nodalong.hardware.recorded_microphone import RecordedMicrophone

            return RecordedMicrophone(name, Path(str(entry.path)))
        case "bridge":
            return _open_bridged(name, entry, pose if entry.pose or entry.on_head else None)
    sensor: Sensor = parts.make(entry.kind, "sensor", name, pose, **entry.options)
    return sensor


def _open_bridged(name: str, entry: SensorEntry, pose: Pose | None) -> Sensor:
    from nodalong.hardware.bridge.client import BridgedSensor

    return BridgedSensor(name, str(entry.url), pose, **entry.given("sensor", "keys", "compress"))

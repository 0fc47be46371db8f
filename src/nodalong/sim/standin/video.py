"""ALVideoDevice. A frame is rendered only when a client asks for it."""

import math
import threading
from collections import deque
from dataclasses import dataclass, field
from functools import partial
from time import monotonic
from typing import Annotated, Any, Literal

from pydantic import Field

from nodalong.core.geometry import Camera, Pose
from nodalong.core.inbox import SensorEnded
from nodalong.core.kinematics import on_head
from nodalong.core.profile import RobotProfile
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.sim.faults import SensorFaults
from nodalong.sim.sensors.clocked import ClockedSensor
from nodalong.sim.standin.memory import robot_stamp
from nodalong.sim.standin.motion import ALMotion
from nodalong.sim.standin.room import Room, RoomState

_USES_OF_A_NAME = 6
# From the NAOqi 2.5 manual's pages on Pepper 1.8a, and its URDF.
_OV5640, _XTION = 3, 4
_TOP, _DEPTH = 0, 2
_Y, _YUV422, _RGB, _BGR, _DISTANCE = 0, 9, 11, 13, 17
_TOP_LENS_DEG, _DEPTH_LENS_DEG = 57.2, 58.0
_DEPTH_MOUNT = Pose((0.05138, 0.039, 0.1194))
# What each camera offers: each resolution's size and highest rate, and colour spaces.
_MODES: dict[int, tuple[dict[int, tuple[int, int, int]], tuple[int, ...]]] = {
    _TOP: (
        {0: (160, 120, 30), 1: (320, 240, 30), 2: (640, 480, 30), 3: (1280, 960, 1)},
        (_Y, _YUV422, _RGB, _BGR),
    ),
    _DEPTH: ({0: (160, 120, 20), 1: (320, 240, 20)}, (_DISTANCE,)),
}


@dataclass
class _Stream:
    index: int
    lens: Camera
    space: int
    rate: int
    faults: SensorFaults
    frame: int = -1
    image: tuple[Any, ...] | None = None
    coming: deque[tuple[float, tuple[Any, ...]]] = field(default_factory=deque)  # With due times.


class ALVideoDevice:
    """The top camera, and the Xtion of Pepper 1.8a in its own place beside it."""

    def __init__(self, room: Room, motion: ALMotion, profile: RobotProfile) -> None:
        self._room, self._motion, self._profile = room, motion, profile
        self._streams: dict[str, _Stream] = {}
        self._lock = threading.Lock()
        self._taken = 0.0

    def getCameraModel(self, camera: Literal[0, 2]) -> int:
        return _XTION if camera == _DEPTH else _OV5640

    def getSubscribers(self) -> list[str]:
        return list(self._streams)

    def subscribeCamera(
        self, name: str, camera: int, resolution: int, space: int, rate: Annotated[int, Field(ge=1)]
    ) -> str:
        """As on a robot, a failure gives an empty handle."""
        sizes, spaces = _MODES.get(camera, ({}, ()))
        if resolution not in sizes or space not in spaces or rate > sizes[resolution][2]:
            return ""
        stream = _Stream(
            camera, self._lens(camera, resolution), space, rate, self._room.faults_of("camera")
        )
        self._sensor(stream, self._room.rehearsal()).read(0.0)  # The first frame is slow.
        with self._lock:
            handles = (f"{name}_{use}" for use in range(_USES_OF_A_NAME))
            if handle := next((h for h in handles if h not in self._streams), ""):
                self._streams[handle] = stream
        return handle

    def unsubscribe(self, handle: str) -> bool:
        return self._streams.pop(handle, None) is not None

    def setResolution(self, handle: str, resolution: int) -> bool:
        stream = self._stream(handle)
        if offered := _MODES[stream.index][0].get(resolution, (0, 0, 0))[2] >= stream.rate:
            with self._room.visit():  # For its lock: not in the middle of a frame.
                stream.lens = self._lens(stream.index, resolution)
        return offered

    def setColorSpace(self, handle: str, space: int) -> bool:
        stream = self._stream(handle)
        if offered := space in _MODES[stream.index][1]:
            with self._room.visit():
                stream.space = space
        return offered

    def getImageRemote(self, handle: str) -> Any:
        """The same frame comes again until the next is due."""
        stream = self._stream(handle)
        with self._room.visit():
            if (frame := int(monotonic() * stream.rate)) != stream.frame:
                name = f"camera {stream.index} at {stream.lens.width}"
                taken = self._room.read(name, partial(self._sensor, stream))
                stream.frame, (reading, delay) = frame, stream.faults.apply(taken)
                if isinstance(reading, SensorEnded):
                    raise ValueError(reading.failure)
                if isinstance(reading, ColorFrame):
                    stream.coming.append(
                        (self._taken + delay, _image(stream, reading, self._taken))
                    )
            while stream.coming and stream.coming[0][0] <= monotonic():
                stream.image = stream.coming.popleft()[1]
            return stream.image

    def _stream(self, handle: str) -> _Stream:
        if (stream := self._streams.get(handle)) is None:
            raise ValueError(f"{handle!r} is not subscribed")
        return stream

    def _lens(self, camera: int, resolution: int) -> Camera:
        view, mount = math.radians(_TOP_LENS_DEG), self._profile.camera.pose
        width, height, _ = _MODES[camera][0][resolution]
        if camera == _DEPTH:  # The simulated camera's depth is half its size.
            width, height = 2 * width, 2 * height
            view, mount = math.radians(_DEPTH_LENS_DEG), _DEPTH_MOUNT
        return Camera.with_field_of_view(width, height, view, mount)

    def _sensor(self, stream: _Stream, visit: RoomState) -> ClockedSensor:
        from nodalong.sim.sensors.camera import SimulatedCamera

        def camera() -> Camera:
            self._taken = monotonic()
            return on_head(self._profile, stream.lens, self._motion.head_now())

        depth = stream.index == _DEPTH
        return SimulatedCamera("camera", visit.scene, camera, visit.rng("camera"), depth=depth)


def _image(stream: _Stream, frame: ColorFrame, taken: float) -> tuple[Any, ...]:
    pixels, lens = _pixels(frame, stream.space), stream.lens
    height, width = pixels.shape[:2]
    left, top = (math.atan(size / 2 / lens.focal) for size in (lens.width, lens.height))
    form = width, height, pixels.nbytes // (width * height), stream.space
    return *form, *robot_stamp(taken), pixels.tobytes(), stream.index, left, top, -left, -top


def _pixels(frame: ColorFrame, space: int) -> Array:
    import cv2

    if frame.depth is not None:
        return frame.depth
    if space == _Y:
        return cv2.cvtColor(frame.color, cv2.COLOR_RGB2GRAY)
    if space == _YUV422:
        return cv2.cvtColor(frame.color, cv2.COLOR_RGB2YUV_YUYV)
    return frame.color if space == _RGB else frame.color[..., ::-1]

"""The head's top camera, with the depth camera registered to it if asked."""

import math
from collections.abc import Iterator
from contextlib import suppress
from time import monotonic
from typing import Any

import cv2
import numpy as np

from nodalong.core import naoqi
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, unknown_name
from nodalong.core.geometry import Camera
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.hardware.device_clock import DeviceClock
from nodalong.hardware.pepper.link import SLOW_CALL_S, CallRefused
from nodalong.hardware.pepper.robot import Pepper
from nodalong.hardware.threaded import ThreadedSensor

_CLIENT = "nodalong"
_RATE = 30
_OLDEST_S = 3.0  # A frame that seems older was stamped by another clock than the robot's events.
_PAIRED_S = 0.1
_COARSER = 0.8  # Than the depth camera's own pixels, so that moving them leaves no cracks.
# Resolution, frames a second and horizontal field of view, from the NAOqi 2.8 manual.
_XTION, _STEREO = (1, 20, naoqi.XTION_LENS_DEG), (10, 15, 72.0)


class PepperCamera(ThreadedSensor):
    """Pepper's head camera. Each frame has its time of capture, and the head's pose at that time.

    A `width` of 320 takes a quarter of the bandwidth, for Wi-Fi.
    """

    def __init__(self, name: str, robot: Pepper, *, depth: bool = False, width: int = 640) -> None:
        super().__init__(name, float(_RATE))
        resolutions = {size[0]: number for number, size in naoqi.RESOLUTIONS.items()}
        if width not in resolutions:
            raise unknown_name("width", str(width), map(str, resolutions))
        self._robot, self._link = robot, robot.link
        self._handles: list[str] = []
        self._own_clock = DeviceClock()
        robot.attach(self.stop)
        self._clear_leftovers()
        self._subscribe(naoqi.TOP_CAMERA, resolutions[width], naoqi.YUV422, _RATE)
        if depth:
            model = self._link.call("ALVideoDevice.getCameraModel", naoqi.DEPTH_CAMERA)
            resolution, rate, self._depth_lens_deg = _XTION if model == naoqi.XTION else _STEREO
            self._subscribe(naoqi.DEPTH_CAMERA, resolution, naoqi.MILLIMETRES, rate)

    def readings(self, clock: Clock) -> Iterator[ColorFrame]:
        newest, previous, due = None, 0.0, 0.0
        while not self.stopping.wait(due - monotonic()):
            calls = [self._link.send("ALVideoDevice.getImageRemote", h) for h in self._handles]
            image, *depths = map(self._link.result, calls)
            # The robot gives its latest frame, which may be the last one again, or none yet.
            if not image or image[4:6] == newest:
                due = monotonic() + 0.25 / _RATE
                continue
            newest, due = image[4:6], calls[0].sent + 1 / _RATE
            taken = self._taken(_stamp(image))
            time = previous = max(clock.stamp() - (monotonic() - taken), previous + 1e-6)
            yield self._frame(time, taken, image, depths[0] if depths else None)

    def release(self) -> None:
        self._link.settle(*(["ALVideoDevice.unsubscribe", handle] for handle in self._handles))

    def _clear_leftovers(self) -> None:
        """A name can be subscribed only six times, and a crash leaves its handles behind."""
        with suppress(CallRefused):
            for handle in self._link.call("ALVideoDevice.getSubscribers"):
                if handle.startswith(f"{_CLIENT}-{self.name}_"):
                    self._link.call("ALVideoDevice.unsubscribe", handle)

    def _subscribe(self, camera: int, *form: int) -> None:
        method, client = "ALVideoDevice.subscribeCamera", f"{_CLIENT}-{self.name}"
        if not (handle := self._link.call(method, client, camera, *form, deadline=SLOW_CALL_S)):
            raise DeviceError(f"the robot's camera {camera} will not start. Restart the robot.")
        self._handles.append(handle)

    def _taken(self, stamp: float) -> float:
        """The moment of capture, by `time.monotonic`."""
        now, offset = monotonic(), self._link.clock_offset
        if offset is None or not -_PAIRED_S < now - (stamp - offset) < _OLDEST_S:
            return self._own_clock.time_of(stamp, now)
        return min(stamp - offset, now)

    def _frame(self, time: float, taken: float, image: Any, ranging: Any) -> ColorFrame:
        if self._robot.joints.latest < taken:
            self._robot.joints.read()
        width, height = image[:2]
        pixels = np.frombuffer(image[6], np.uint8).reshape(height, width, 2)
        camera = self._robot.mounted(self._robot.profile.camera, taken)
        camera, depth = _scaled(camera, width / camera.width), None
        if ranging and abs(apart := _stamp(ranging) - _stamp(image)) < _PAIRED_S:
            lens = math.radians(self._depth_lens_deg)
            ranger = Camera.with_field_of_view(ranging[0], ranging[1], lens, naoqi.DEPTH_MOUNT)
            millimetres = np.frombuffer(ranging[6], "<u2").reshape(ranger.height, ranger.width)
            columns = min(width, 4 * int(_COARSER * width * ranger.focal / camera.focal / 4))
            view = _scaled(camera, columns / width)
            depth = registered(millimetres, self._robot.mounted(ranger, taken + apart), view)
        color = cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUYV)
        return ColorFrame(self.name, time, camera, color, depth)


def registered(millimetres: Array, source: Camera, view: Camera) -> Array:
    """The depth image that `view` would have taken. The nearer of two surfaces hides the other."""
    rows, columns = np.nonzero(millimetres)
    ahead = millimetres[rows, columns] / 1000
    left = (source.centre[0] - columns - 0.5) * ahead / source.focal
    up = (source.centre[1] - rows - 0.5) * ahead / source.focal
    column, row, depth = view.project(source.pose.to_parent(np.stack([ahead, left, up], 1))).T
    seen = (depth > 0) & (column >= 0) & (column < view.width) & (row >= 0) & (row < view.height)
    nearest = np.full(view.height * view.width, np.inf)
    np.minimum.at(
        nearest, row[seen].astype(int) * view.width + column[seen].astype(int), depth[seen]
    )
    nearest[np.isinf(nearest)] = 0
    return np.asarray(np.rint(1000 * nearest), np.uint16).reshape(view.height, view.width)


def _stamp(image: Any) -> float:
    return float(image[4] + image[5] / 1e6)


def _scaled(camera: Camera, ratio: float) -> Camera:
    width, height = round(camera.width * ratio), round(camera.height * ratio)
    centre = camera.centre[0] * ratio, camera.centre[1] * ratio
    return Camera(width, height, camera.focal * ratio, centre, camera.pose, camera.rest_position)

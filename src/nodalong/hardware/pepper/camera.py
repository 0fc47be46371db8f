"""The head's top camera, with the depth camera registered to it if asked."""

import logging
import math
from collections.abc import Iterator
from time import monotonic
from typing import Any

import cv2
import numpy as np
from msgspec.structs import replace

from nodalong.core.clock import Clock
from nodalong.core.errors import unknown_name
from nodalong.core.geometry import Camera
from nodalong.core.inbox import SensorNote
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.hardware.device_clock import DeviceClock
from nodalong.hardware.pepper import naoqi
from nodalong.hardware.pepper.image_modes import modes_for
from nodalong.hardware.pepper.image_stream import ImageStream
from nodalong.hardware.pepper.robot import Pepper
from nodalong.hardware.threaded import ThreadedSensor

log = logging.getLogger(__name__)

_OLDEST_S = 3.0  # A frame that seems older was stamped by another clock than the robot's events.
_PAIRED_S = 0.1
_JOINTS_S = 0.04  # The longest wait for the joint reading that follows a capture.
_COARSER = 0.8  # Than the depth camera's own pixels, so that moving them leaves no cracks.
_LENSES_DEG = (45, 75)  # A robot that reports a view outside these is not believed.


class PepperCamera(ThreadedSensor):
    """Pepper's head camera. Each frame has its time of capture, and the head's pose at that time.

    It asks for the best images that the link can carry, and a `SensorNote` tells of each choice.
    Smaller ones are enlarged, since landmarks and videos keep one size for a whole trial.
    """

    def __init__(
        self,
        name: str,
        robot: Pepper,
        *,
        depth: bool = False,
        width: int | None = None,
        field_of_view_deg: float | None = None,
    ) -> None:
        if width not in (None, *naoqi.RESOLUTIONS):
            raise unknown_name("width", str(width), map(str, naoqi.RESOLUTIONS))
        modes = modes_for(width, depth)
        self._robot, self._link, self._width = robot, robot.link, modes[0].width
        self._lens_deg, self._own_clock = field_of_view_deg, DeviceClock()
        self._stream = ImageStream(name, robot.link, modes)
        self.chooser = self._stream.chooser
        super().__init__(name, round(self.chooser.rate, 1))
        robot.attach(self.stop)

    def readings(self, clock: Clock) -> Iterator[ColorFrame | SensorNote]:
        previous, newest, noted = 0.0, -math.inf, None
        for image, ranging in self._stream.images(self.stopping):
            if (choice := (self.chooser.mode, self.chooser.reads_nods)) != noted:
                yield self._note(clock.stamp())
                noted = choice
            # An answer may repeat a frame, or be overtaken. Much older means a clock set back.
            if not image or newest - _OLDEST_S < _stamp(image) <= newest:
                continue
            taken = self._taken(newest := _stamp(image))
            time = previous = max(clock.stamp() - (monotonic() - taken), previous + 1e-6)
            yield self._frame(time, taken, image, ranging)

    def release(self) -> None:
        self._stream.close()

    def _note(self, time: float) -> SensorNote:
        chooser = self.chooser
        mode, mbps, rate = chooser.mode, round(8e-6 * chooser.bandwidth, 1), round(chooser.rate, 1)
        text = f"{mode}, at about {rate:.0f} a second over {mbps:g} Mb/s"
        if words_only := not chooser.reads_nods:
            text += ". Nods cannot be read, so answers must be spoken"
            log.warning("warning: %s: %s. Use a cable.", self.name, text)
        details = {**mode._asdict(), "rate": rate, "bandwidth_mbps": mbps}
        details["round_trip_s"] = round(self._link.round_trip, 4)
        return SensorNote(self.name, time, text, details, words_only)

    def _taken(self, stamp: float) -> float:
        """The moment of capture, by `time.monotonic`."""
        now, offset = monotonic(), self._link.clock_offset
        if offset is None or not -_PAIRED_S < now - (stamp - offset) < _OLDEST_S:
            return self._own_clock.time_of(stamp, now)
        return min(stamp - offset, now)

    def _frame(self, time: float, taken: float, image: Any, ranging: Any) -> ColorFrame:
        self._robot.joints.wait_for(taken, _JOINTS_S)
        camera, depth = self._robot.mounted(self._lens(image), taken), None
        if ranging and abs(apart := _stamp(ranging) - _stamp(image)) < _PAIRED_S:
            lens = math.radians(self._stream.depth_lens_deg)
            ranger = Camera.with_field_of_view(ranging[0], ranging[1], lens, naoqi.DEPTH_MOUNT)
            millimetres = np.frombuffer(ranging[6], "<u2").reshape(ranger.height, ranger.width)
            width = camera.width
            columns = min(width, 4 * int(_COARSER * width * ranger.focal / camera.focal / 4))
            view = _scaled(camera, columns / width)
            depth = registered(millimetres, self._robot.mounted(ranger, taken + apart), view)
        return ColorFrame(self.name, time, camera, _color(image, camera), depth)

    def _lens(self, image: Any) -> Camera:
        """Peppers' lenses differ, and each image tells the angles of its left and right edges."""
        camera = self._robot.profile.camera
        camera, told = _scaled(camera, self._width / camera.width), abs(image[8] - image[10])
        believed = math.degrees(told) if _LENSES_DEG[0] < math.degrees(told) < _LENSES_DEG[1] else 0
        if not (degrees := self._lens_deg or believed):
            return camera
        return replace(camera, focal=camera.width / 2 / math.tan(math.radians(degrees) / 2))


def _color(image: Any, camera: Camera) -> Array:
    pixels: Array = np.frombuffer(image[6], np.uint8).reshape(image[1], image[0], -1)
    grey = image[3] == naoqi.LUMA
    pixels = pixels if grey else cv2.cvtColor(pixels, cv2.COLOR_YUV2RGB_YUYV)
    if image[0] != camera.width:
        pixels = cv2.resize(pixels, (camera.width, camera.height), interpolation=cv2.INTER_LINEAR)
    return cv2.cvtColor(pixels, cv2.COLOR_GRAY2RGB) if grey else pixels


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

"""A Kinect v2, through kinect-next. Tested against that library's data types, not on a device."""

from collections.abc import Iterator
from itertools import product
from time import monotonic
from typing import TYPE_CHECKING

import cv2
import numpy as np

from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, MissingExtraError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ColorFrame, Skeleton, SkeletonFrame
from nodalong.core.skeleton import Joint
from nodalong.core.value import Array
from nodalong.hardware.device_clock import DeviceClock
from nodalong.hardware.threaded import ThreadedSensor
from nodalong.hardware.waiting import TURN_S, arrivals

if TYPE_CHECKING:
    from kinect_next import Body, CoordinateMapper, FrameSet


_FULL_WIDTH = 1920
# At half size a face at 1 m spans 85 pixels, much as in Pepper's own camera.
WIDTH, HEIGHT = 960, 540
# Coarser than the depth camera's own pixels, so that moving them leaves no holes.
_DEPTH_WIDTH, _DEPTH_HEIGHT = 480, 270
_NO_DEPTH = np.iinfo(np.uint16).max
_RATE = 30.0
_WAKE_S = 6.0  # kinect-next allows a cold sensor 1 to 3 s for its first frame.
_SILENT = "the Kinect gives no frames. Check its power supply, and that it has a USB 3 port."


def color_camera(mapper: "CoordinateMapper", pose: Pose) -> Camera | None:
    """This unit's colour camera, which sits beside the depth camera at `pose`.

    The SDK gives its calibration only by mapping points, so a pinhole is fitted to some. None until
    the SDK has read the calibration from the device.
    """
    from kinect_next import Vector3

    rays = np.array(list(product((-0.5, 0, 0.5), (-0.3, 0, 0.3), (1.0, 2.0, 4.0))))
    mapped = [mapper.map_camera_point_to_color_space(Vector3(x * z, y * z, z)) for x, y, z in rays]
    pixels = np.array([(pixel.x, pixel.y) for pixel in mapped])
    if not np.isfinite(pixels).all() or not np.ptp(pixels, axis=0).all():
        return None
    pixels = (pixels + 0.5) * WIDTH / _FULL_WIDTH
    column, across, beside = _fit(rays[:, 0], rays[:, 2], WIDTH - pixels[:, 0])
    row, down, above = _fit(rays[:, 1], rays[:, 2], pixels[:, 1])
    offset = Pose((0.0, beside, above))
    return Camera(WIDTH, HEIGHT, (across + down) / 2, (column, row), pose.then(offset))


def upright_color(bgra: Array) -> Array:
    small = cv2.resize(bgra, (WIDTH, HEIGHT), interpolation=cv2.INTER_AREA)
    return cv2.cvtColor(cv2.flip(small, 1), cv2.COLOR_BGRA2RGB)


def registered_depth(depth: Array, color_pixels: Array) -> Array:
    """Move each reading to the colour pixel that shows the same point. The nearest hides others."""
    scale = _DEPTH_WIDTH / _FULL_WIDTH
    columns = (_FULL_WIDTH - 0.5 - color_pixels[..., 0]) * scale
    rows = (color_pixels[..., 1] + 0.5) * scale
    seen = (columns >= 0) & (columns < _DEPTH_WIDTH) & (rows >= 0) & (rows < _DEPTH_HEIGHT)
    seen &= depth > 0
    cells = rows[seen].astype(np.intp) * _DEPTH_WIDTH + columns[seen].astype(np.intp)
    nearest = np.full(_DEPTH_HEIGHT * _DEPTH_WIDTH, _NO_DEPTH, np.uint16)
    np.minimum.at(nearest, cells, depth[seen])
    nearest[nearest == _NO_DEPTH] = 0
    return nearest.reshape(_DEPTH_HEIGHT, _DEPTH_WIDTH)


def _fit(slopes: Array, depths: Array, pixels: Array) -> tuple[float, float, float]:
    """Along one axis: pixel = centre - focal * (slope - offset / depth)."""
    terms = np.column_stack([np.ones_like(slopes), -slopes, 1 / depths])
    centre, focal, parallax = np.linalg.lstsq(terms, pixels)[0].tolist()
    return centre, focal, parallax / focal


def skeleton_of(body: "Body", pose: Pose) -> Skeleton:
    """The SDK's axes point to the sensor's left, up and ahead. Its sides are the person's own."""
    joints = np.full((len(Joint), 3), np.nan)
    for joint in body.joints:
        if joint.tracking_state and joint.position.z > 0:
            joints[joint.joint_type] = joint.position.z, joint.position.x, joint.position.y
    return Skeleton(body.tracking_id, pose.to_parent(joints))


class Kinect(ThreadedSensor):
    """Skeletons, and with `color` also images with depth. `pose` is that of the depth camera."""

    def __init__(self, name: str, pose: Pose, *, color: bool = False) -> None:
        try:
            from kinect_next import KinectError, KinectSensor, StreamType
        except ImportError:
            raise MissingExtraError("a Kinect", "kinect") from None
        super().__init__(name, _RATE)
        self.pose = pose
        streams = StreamType.BODY | (StreamType.COLOR | StreamType.DEPTH if color else 0)
        try:
            self._device = KinectSensor(StreamType(streams), reuse_buffers=True)
        except KinectError as error:
            raise DeviceError(f"the Kinect will not open: {error}") from None
        try:
            self._camera = self._wake()
        except BaseException:
            self.release()
            raise

    def readings(self, clock: Clock) -> Iterator[SkeletonFrame | ColorFrame]:
        device_clock = DeviceClock()
        for frames in arrivals(self._next, self.stopping, _SILENT):
            stamp = max(
                frames.relative_time_ns, frames.color.relative_time_ns if frames.color else 0
            )
            start = device_clock.time_of(stamp / 1e9, clock.stamp()) - stamp / 1e9
            yield from sorted(self._samples(frames, start), key=lambda sample: sample.time)

    def release(self) -> None:
        self._device.close()

    def _wake(self) -> Camera:
        """Opening succeeds with nothing plugged in, so only a frame shows that it is there."""
        deadline = monotonic() + _WAKE_S
        while monotonic() < deadline:
            if self._next() and (camera := color_camera(self._device.mapper, self.pose)):
                return camera
        raise DeviceError(_SILENT)

    def _next(self) -> "FrameSet | None":
        from kinect_next import KinectError, KinectTimeoutError

        try:
            return self._device.wait_for_frames(round(TURN_S * 1000))
        except KinectTimeoutError:
            return None
        except KinectError as error:
            raise DeviceError(f"the Kinect failed: {error}") from None

    def _samples(self, frames: "FrameSet", start: float) -> Iterator[SkeletonFrame | ColorFrame]:
        # A body frame has six slots even when nobody is there. With none, the frame was missed.
        if frames.bodies:
            skeletons = tuple(skeleton_of(body, self.pose) for body in frames.tracked_bodies)
            yield SkeletonFrame(self.name, start + frames.relative_time_ns / 1e9, skeletons)
        if frames.color:
            depth = None
            if frames.depth:
                pixels = self._device.mapper.map_depth_frame_to_color_space(frames.depth)
                depth = registered_depth(frames.depth.data, pixels)
            time = start + frames.color.relative_time_ns / 1e9
            yield ColorFrame(self.name, time, self._camera, upright_color(frames.color.data), depth)

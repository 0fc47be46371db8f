"""A webcam, through OpenCV. Tested against a stand-in for OpenCV's capture, not yet on a device."""

from collections.abc import Iterator

import cv2

from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError
from nodalong.core.geometry import Pose
from nodalong.core.samples import ColorFrame
from nodalong.files.media import assumed_camera
from nodalong.files.quiet import quiet_stderr
from nodalong.hardware.threaded import ThreadedSensor

_WIDTH, _HEIGHT, _RATE = 640, 480, 30.0
_READ_ATTEMPTS = 10  # Cameras drop a frame or two when they wake or change exposure.
_RETRY_AFTER = 0.03


class Webcam(ThreadedSensor):
    """Asks for 640×480 at 30 Hz, and takes what the camera gives. 0 is the first camera."""

    def __init__(self, name: str, index: int, pose: Pose) -> None:
        self._index, self._pose = index, pose
        cv2.utils.logging.setLogLevel(cv2.utils.logging.LOG_LEVEL_SILENT)
        with quiet_stderr():
            # OpenCV reads the hundreds of an index as the choice of a driver.
            self._capture = cv2.VideoCapture(index) if 0 <= index < 100 else cv2.VideoCapture()
        if not self._capture.isOpened():
            raise DeviceError(
                f"camera {index} will not open. Check that it is plugged in, that no other "
                "program is using it, and that this terminal may use it."
            )
        self._capture.set(cv2.CAP_PROP_FRAME_WIDTH, _WIDTH)
        self._capture.set(cv2.CAP_PROP_FRAME_HEIGHT, _HEIGHT)
        self._capture.set(cv2.CAP_PROP_FPS, _RATE)
        # Frames that queue are stamped late, but with one buffer V4L2 can miss every other frame.
        self._capture.set(cv2.CAP_PROP_BUFFERSIZE, 2)
        rate = self._capture.get(cv2.CAP_PROP_FPS)
        super().__init__(name, rate if rate > 0 else _RATE)

    def readings(self, clock: Clock) -> Iterator[ColorFrame]:
        failures = 0
        while failures < _READ_ATTEMPTS:
            delivered, image = self._capture.read()
            time = clock.stamp()
            if delivered:
                failures = 0
                color = cv2.cvtColor(image, cv2.COLOR_BGR2RGB)
                yield ColorFrame(self.name, time, assumed_camera(color, self._pose), color)
            else:
                failures += 1
                self.stopping.wait(_RETRY_AFTER)
        raise DeviceError(f"camera {self._index} gives no frames. Check its cable.")

    def release(self) -> None:
        self._capture.release()

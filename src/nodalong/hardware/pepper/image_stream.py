"""Fetching images as fast as the link allows, on a connection of their own."""

import threading
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import suppress
from time import monotonic
from typing import Any

from nodalong.core.errors import DeviceError
from nodalong.hardware.pepper import naoqi
from nodalong.hardware.pepper.image_modes import FASTEST, ImageMode, ModeChooser
from nodalong.hardware.pepper.link import SLOW_CALL_S, Call, CallRefused, PepperLink

_CLIENT = "nodalong"
_FETCH = "ALVideoDevice.getImageRemote"
_FIRST_FRAME_S = 3.0
_SLOW_FRAME_S = 0.2  # A link this slow is measured well enough by one frame.
_BURST = 4
_POLL_MS = 5
_EAGERNESS = 1.1  # Asking a little faster than the link was measured keeps it full.
# Resolution, frames a second and horizontal field of view, from the NAOqi 2.8 manual.
_XTION, _STEREO = (1, 20, naoqi.XTION_LENS_DEG), (10, 15, 72.0)


class ImageStream:
    """Subscribes to the top camera, measures the link, and keeps to the mode that suits it.

    On one connection, every other answer from the robot would wait behind whole images.
    """

    def __init__(self, name: str, main: PepperLink, modes: Sequence[ImageMode]) -> None:
        self._main, self._client = main, f"{_CLIENT}-{name}"
        self._handles: list[str] = []
        self._link = PepperLink(main.url, beside=main)
        try:
            self._open(modes)
        except BaseException:
            self.close()
            raise

    def images(self, stopping: threading.Event) -> Iterator[tuple[Any, Any]]:
        """Each answer's image and depth image. The robot may repeat a frame, or have none yet."""
        link, chooser = self._link, self.chooser
        flying: deque[list[Call]] = deque()
        ready: deque[list[Any]] = deque()
        due = arrived = 0.0
        while not stopping.is_set():
            now = monotonic()
            if now >= due and len(flying) < chooser.in_flight(self._main.round_trip):
                handles = self._handles[: 1 + self._mode.depth]
                flying.append([link.send(_FETCH, handle) for handle in handles])
                # Evenly spaced, or frames would come in pairs with long gaps between.
                period = 1 / min(_EAGERNESS * chooser.rate, FASTEST)
                due = max(due + period, now + 0.75 * period)
            elif ready:  # Only now, so that the link is busy while the caller is.
                images = ready.popleft()
                yield images[0], images[1] if len(images) > 1 else None
            elif not flying:
                stopping.wait(due - now)
            elif link.answered(flying[0][-1], SLOW_CALL_S, _POLL_MS):
                calls = flying.popleft()
                ready.append([link.result(call, SLOW_CALL_S) for call in calls])
                began, arrived = max(calls[0].sent + self._main.round_trip, arrived), monotonic()
                size = sum(len(image[6]) for image in ready[-1] if image)
                if size and chooser.note(arrived, size, max(arrived - began, 0.0)):
                    self._switch(chooser.mode)

    def close(self) -> None:
        self._link.close()
        self._main.settle(*(["ALVideoDevice.unsubscribe", handle] for handle in self._handles))

    def _open(self, modes: Sequence[ImageMode]) -> None:
        # A name can be subscribed only six times, and a crash leaves its handles behind.
        with suppress(CallRefused):
            for handle in self._main.call("ALVideoDevice.getSubscribers"):
                if handle.startswith(f"{self._client}_"):
                    self._main.call("ALVideoDevice.unsubscribe", handle)
        width = min(modes[0].width, 320)
        self._mode = ImageMode(width, grey=True)
        rate = 1 if modes[0].width > 640 else FASTEST
        self._subscribe(naoqi.TOP_CAMERA, naoqi.RESOLUTIONS[width], naoqi.LUMA, rate)
        self.chooser = ModeChooser(modes, self._bandwidth())
        self._switch(self.chooser.mode)
        if modes[0].depth:
            model = self._main.call("ALVideoDevice.getCameraModel", naoqi.DEPTH_CAMERA)
            resolution, rate, self.depth_lens_deg = _XTION if model == naoqi.XTION else _STEREO
            self._subscribe(naoqi.DEPTH_CAMERA, resolution, naoqi.MILLIMETRES, rate)

    def _subscribe(self, camera: int, *form: int) -> None:
        method = "ALVideoDevice.subscribeCamera"
        if not (
            handle := self._main.call(method, self._client, camera, *form, deadline=SLOW_CALL_S)
        ):
            raise DeviceError(f"the robot's camera {camera} will not start. Restart the robot.")
        self._handles.append(handle)

    def _bandwidth(self) -> float:
        deadline = monotonic() + _FIRST_FRAME_S
        while not self._link.call(_FETCH, self._handles[0], deadline=SLOW_CALL_S):
            if monotonic() > deadline:
                break  # The trial notices a camera that stays silent.
        if (one := self._burst(1)) < self._mode.size / _SLOW_FRAME_S:
            return max(one, self._burst(1))
        return max(self._burst(_BURST), self._burst(_BURST))

    def _burst(self, count: int) -> float:
        calls = [self._link.send(_FETCH, self._handles[0]) for _ in range(count)]
        for call in calls:
            self._link.result(call, SLOW_CALL_S)
        took = monotonic() - calls[0].sent - self._main.round_trip
        return count * self._mode.size / max(took, 1e-4)

    def _switch(self, mode: ImageMode) -> None:
        call, handle, before = self._main.call, self._handles[0], self._mode
        done = mode.width == before.width or call(
            "ALVideoDevice.setResolution", handle, naoqi.RESOLUTIONS[mode.width]
        )
        done &= mode.grey == before.grey or call(
            "ALVideoDevice.setColorSpace", handle, naoqi.LUMA if mode.grey else naoqi.YUV422
        )
        if not done:
            raise DeviceError(f"the robot's camera will not change to {mode}. Restart the robot.")
        self._mode = mode

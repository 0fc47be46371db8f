"""An Optris PI thermal camera, through the maker's C library.

Tested against a small library with the same interface, not on a device.
"""

import ctypes
import ctypes.util
import math
import os
import threading
from collections.abc import Iterator
from pathlib import Path
from time import monotonic
from xml.etree import ElementTree

import numpy as np

from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import Observation
from nodalong.core.samples import ThermalFrame
from nodalong.core.value import Array
from nodalong.hardware.device_clock import DeviceClock
from nodalong.hardware.threaded import ThreadedSensor
from nodalong.hardware.waiting import arrivals

_RATE = 32.0  # A PI640's, at 640×480.
_LENS_DEG = 60.0  # A guess, for a configuration that names no lens.
_INIT_ATTEMPTS, _INIT_PAUSE_S = 4, 0.25  # Public drivers report that a first attempt often fails.
_RETRY_S = 0.005
_SILENT = "the Optris gives no frames. Check its cable."
_SHUT_S = 15.0  # A guess, far above the shutter's usual second, to allow for a cold start.
_MANUAL, _FLAG_OPEN = 0, 0

_in_use = threading.Lock()  # The library has one camera for the whole process.


class _Metadata(ctypes.Structure):
    """A frame's metadata. `EvoIRFrameMetadata`. Its timestamps count steps of 100 ns."""

    _fields_ = (
        ("counter", ctypes.c_uint),
        ("counter_hw", ctypes.c_uint),
        ("timestamp", ctypes.c_longlong),
        ("timestamp_media", ctypes.c_longlong),
        ("flag_state", ctypes.c_int),
        ("temp_chip", ctypes.c_float),
        ("temp_flag", ctypes.c_float),
        ("temp_box", ctypes.c_float),
    )


class Optris(ThreadedSensor):
    """An Optris thermal camera.

    `xml` is the camera's own configuration, and `library` the SDK if the system cannot find it. The
    shutter closes when the sensor starts and at `prepare`, and at no other time. While it is not
    open, empty observations take the place of frames, to show that the camera is alive.
    """

    def __init__(
        self, name: str, pose: Pose, xml: Path | str, *, library: Path | str | None = None
    ) -> None:
        rate, lens = _configuration(Path(xml))
        super().__init__(name, rate)
        self.pose = pose
        self._shutter_due = threading.Event()
        self._counter: int | None = None
        self._initialised = False
        self._sdk = _load(library)
        if not _in_use.acquire(blocking=False):
            raise DeviceError("an Optris is open already. Serve a second one over a bridge")
        try:
            self._camera = Camera.with_field_of_view(*self._open(Path(xml)), lens, pose)
        except BaseException:
            self.release()
            raise
        self.prepare()

    def prepare(self) -> None:
        """Correct the camera's drift now, so that no trial is interrupted. Returns at once."""
        self._shutter_due.set()

    def readings(self, clock: Clock) -> Iterator[ThermalFrame | Observation]:
        device_clock, last_open = DeviceClock(), monotonic()
        for raw, metadata in arrivals(self._next, self.stopping, _SILENT):
            time = device_clock.time_of(metadata.timestamp / 1e7, clock.stamp())
            if metadata.flag_state == _FLAG_OPEN:
                last_open = monotonic()
                celsius = (raw.astype(np.float32) - 1000) / 10
                yield ThermalFrame(self.name, time, self._camera, celsius)
            elif monotonic() - last_open < _SHUT_S:
                yield Observation(self.name, time)
            else:
                raise DeviceError("the Optris's shutter stays closed. Plug the camera in again.")

    def release(self) -> None:
        if self._initialised:
            self._sdk.evo_irimager_terminate()
        _in_use.release()

    def _open(self, xml: Path) -> tuple[int, int]:
        for _ in range(_INIT_ATTEMPTS):
            if self._sdk.evo_irimager_usb_init(os.fsencode(xml.resolve()), None, None) == 0:
                self._initialised = True
                break
            self.stopping.wait(_INIT_PAUSE_S)
        else:
            raise DeviceError(
                f"the Optris will not open. Check its cable, that {xml.name} has its serial "
                "number, and that its calibration files are installed (ir_download_calibration)."
            )
        width, height = ctypes.c_int(), ctypes.c_int()
        self._sdk.evo_irimager_get_thermal_image_size(ctypes.byref(width), ctypes.byref(height))
        if min(width.value, height.value) <= 0 or self._sdk.evo_irimager_set_shutter_mode(_MANUAL):
            raise DeviceError("the Optris opens, but cannot be set up. Plug it in again.")
        return width.value, height.value

    def _next(self) -> tuple[Array, _Metadata] | None:
        if self._shutter_due.is_set():
            self._shutter_due.clear()
            if self._sdk.evo_irimager_trigger_shutter_flag():
                raise DeviceError("the Optris cannot work its shutter. Plug it in again.")
        raw, metadata = np.empty((self._camera.height, self._camera.width), np.uint16), _Metadata()
        size = (ctypes.byref(ctypes.c_int(side)) for side in reversed(raw.shape))
        arguments = *size, ctypes.c_void_p(raw.ctypes.data), ctypes.byref(metadata)
        failed = self._sdk.evo_irimager_get_thermal_image_metadata(*arguments)
        if failed or metadata.counter == self._counter:
            self.stopping.wait(_RETRY_S)
            return None
        self._counter = metadata.counter
        return raw, metadata


def _configuration(xml: Path) -> tuple[float, float]:
    """The frame rate, and the lens's field of view."""
    try:
        imager = ElementTree.parse(xml).getroot()
        rate, lens, precise = (
            float((imager.findtext(tag) or "").strip() or 0)
            for tag in ("framerate", "fov", "enable_high_precision")
        )
    except OSError as error:
        raise InputError(f"{xml}: {error.strerror}. ir_generate_configuration makes it") from None
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        raise InputError(f"{xml} is no Optris configuration: {error}") from None
    if imager.tag != "imager":
        raise InputError(f"{xml} is no Optris configuration: it has no <imager>")
    if precise:
        # The C interface does not say how many decimals the readings then have.
        raise InputError(f"{xml}: set enable_high_precision to 0, or temperatures would be wrong")
    return rate if 0 < rate < 1e4 else _RATE, math.radians(lens if 0 < lens < 180 else _LENS_DEG)


def _load(library: Path | str | None) -> ctypes.CDLL:
    find = ctypes.util.find_library
    found = Path(library).resolve() if library else find("irdirectsdk") or find("libirimager")
    if not found:
        raise DeviceError(
            "Optris's IR Imager Direct SDK is not installed. Install it, or give the path of "
            "libirdirectsdk.so or libirimager.dll as `library`"
        )
    try:
        sdk = ctypes.CDLL(str(found))
    except OSError as error:
        raise DeviceError(f"Optris's library will not load: {error}") from None
    if not hasattr(sdk, "evo_irimager_get_thermal_image_metadata"):
        raise DeviceError(f"{found} is not Optris's IR Imager Direct SDK, or is too old")
    return sdk

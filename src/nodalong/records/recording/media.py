"""Images and sound as a recording stores them."""

import numpy as np
from msgspec.structs import replace

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.core.value import Array, Value
from nodalong.records.recording.planes import (
    IndexedImage,
    Plane,
    expand,
    index_depth,
    index_heat,
    squeeze,
)
from nodalong.records.recording.video import VideoEncoder, VideoPacket, to_rgb

JPEG_QUALITY = 90  # At 80, head pitch at 3 m is a third noisier.
QUANTISER = 19  # H.264's, at which a rendered face's grey levels are as true as in that JPEG.
_FULL_SCALE = 32768


class PackedFrame(Value, frozen=True):
    """A colour frame has `jpeg` or `h264`, and perhaps `depth`. A thermal frame has `celsius`."""

    sensor: str
    time: float
    camera: Camera
    jpeg: bytes | None = None
    depth: Plane | None = None
    celsius: Plane | None = None
    h264: VideoPacket | None = None


class PackedSound(Value, frozen=True):
    """A block of int16 `samples`. Perception ignores what is heard while `robot_speaking`."""

    sensor: str
    time: float
    rate: int
    samples: Plane
    robot_speaking: bool = False


MEDIA = PackedFrame, PackedSound


def pack_sound(block: AudioBlock, robot_speaking: bool) -> PackedSound:
    levels = np.rint(block.samples * _FULL_SCALE).clip(-_FULL_SCALE, _FULL_SCALE - 1).astype("<i2")
    return PackedSound(block.sensor, block.time, block.rate, squeeze(levels), robot_speaking)


def unpack_sound(packed: PackedSound) -> AudioBlock:
    samples = expand(packed.samples).astype(np.float32) / _FULL_SCALE
    return AudioBlock(packed.sensor, packed.time, packed.rate, samples)


class FramePacker:
    """Packs one camera's frames, in order.

    Each picture is a JPEG, and depth and temperature lose nothing. That is for real people.
    `compact` is for simulated ones, whom a seed brings back: pictures are H.264, and the empty
    room's depth and temperature lose their noise.
    """

    def __init__(self, compact: bool = False, quantiser: int = QUANTISER) -> None:
        self._compact = compact
        self._video = VideoEncoder(quantiser)

    def pack(self, frame: ColorFrame | ThermalFrame) -> PackedFrame:
        return self._pack(frame)[0]

    def keep(
        self, frame: ColorFrame | ThermalFrame
    ) -> tuple[PackedFrame, ColorFrame | ThermalFrame]:
        """The frame packed, and what `unpack` will make of that."""
        packed, measured = self._pack(frame)
        if isinstance(frame, ThermalFrame):
            return packed, replace(frame, celsius=measured)
        return packed, replace(frame, color=_color(packed), depth=measured)

    def _pack(self, frame: ColorFrame | ThermalFrame) -> tuple[PackedFrame, Array | None]:
        packed, measured = PackedFrame(frame.sensor, frame.time, frame.camera), None
        if isinstance(frame, ThermalFrame):
            plane, measured = self._plane(frame.celsius, index_heat(frame.celsius))
            return replace(packed, celsius=plane), measured
        if frame.depth is not None:
            plane, measured = self._plane(frame.depth, index_depth(frame.depth))
            packed = replace(packed, depth=plane)
        if self._compact and not any(side % 2 for side in frame.color.shape[:2]):
            return replace(packed, h264=self._video.encode(frame.color)), measured
        return replace(packed, jpeg=to_jpeg(frame.color)), measured

    def _plane(self, image: Array, indexed: IndexedImage | None) -> tuple[Plane, Array]:
        if indexed and self._compact:
            from nodalong.records.recording.background import levelled  # It loads numba.

            indexed = levelled(indexed)
        return squeeze(indexed or image), indexed.values if indexed else image


def pack(frame: ColorFrame | ThermalFrame) -> PackedFrame:
    """One frame that needs no other."""
    return FramePacker().pack(frame)


def unpack(packed: PackedFrame) -> ColorFrame | ThermalFrame:
    if packed.celsius is not None:
        return ThermalFrame(packed.sensor, packed.time, packed.camera, expand(packed.celsius))
    depth = None if packed.depth is None else expand(packed.depth)
    return ColorFrame(packed.sensor, packed.time, packed.camera, _color(packed), depth)


def _color(packed: PackedFrame) -> Array:
    import cv2

    color = None
    if packed.h264 and (yuv := packed.h264.picture()) is not None:
        color = to_rgb(yuv)
    if packed.jpeg:
        color = cv2.imdecode(np.frombuffer(packed.jpeg, np.uint8), cv2.IMREAD_COLOR_RGB)
    if color is None:
        raise InputError(f"the recorded {packed.sensor} image at {packed.time:.2f} s is damaged")
    return color


def to_jpeg(color: Array, quality: int = JPEG_QUALITY) -> bytes:
    import cv2

    bgr = cv2.cvtColor(color, cv2.COLOR_RGB2BGR)
    return cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, quality))[1].tobytes()

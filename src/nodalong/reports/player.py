"""What a trial report's player shows: one video with every view in it, and marks to draw on top."""

import io
import math
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import msgspec
import numpy as np

from nodalong.core.percepts import Face, Observation
from nodalong.core.value import Array
from nodalong.records.recording.header import SensorInfo
from nodalong.records.recording.media import PackedFrame, to_jpeg, unpack
from nodalong.records.recording.video import BT601, to_rgb, to_yuv, video_frame
from nodalong.reports.marks import Mark, marks_of, picture_of

SCENE = "scene"
FRAME_RATE = 15
MAX_FRAMES = 1800  # A longer trial plays at a lower rate, so that its page stays small.
HOLD_SECONDS = 0.4  # How long a slow sensor's marks stay up.
_TILE_HEIGHTS = {SCENE: 360, "camera": 480, "thermal": 240}
_VGA = (640, 480)


@dataclass
class View:
    """A panel. `size` is in its sensor's pixels, and `tile` is its box within the video."""

    sensor: str
    kind: str
    size: tuple[int, int]
    tile: tuple[int, int, int, int] | None = None


class Player:
    """Takes a recording's observations and frames, and keeps what its own frames will show."""

    def __init__(self, duration: float, sensors: Iterable[SensorInfo] = ()) -> None:
        self._sizes = {sensor.name: sensor.size for sensor in sensors}
        seconds = math.ceil(duration) or 1
        self.rate = min(Fraction(FRAME_RATE), Fraction(MAX_FRAMES, seconds))
        self.count = math.floor(duration * self.rate) + 1
        self._shown: dict[str, dict[int, Observation]] = defaultdict(dict)
        self._filmed: dict[str, View] = {}
        self._drawn: dict[str, View] = {}

    def add(self, item: Observation | PackedFrame) -> None:
        if isinstance(item, PackedFrame):
            if item.sensor not in self._filmed:
                kind = SCENE if item.sensor == SCENE else "thermal" if item.celsius else "camera"
                size = item.camera.width, item.camera.height
                self._filmed[item.sensor] = View(item.sensor, kind, size)
            return
        self._shown[item.sensor][self.frame_at(item.time)] = item
        if item.sensor not in self._drawn and any(type(seen) is Face for seen in item.percepts):
            size = self._sizes.get(item.sensor) or _VGA
            self._drawn[item.sensor] = View(item.sensor, "camera", size)

    def frame_at(self, time: float) -> int:
        """The first of the player's frames that can show what was captured at `time`."""
        return math.ceil(time * self.rate.numerator / self.rate.denominator - 1e-6)

    @property
    def views(self) -> list[View]:
        """The scene comes first. Where none was filmed, the browser sketches it from percepts."""
        views = {SCENE: View(SCENE, SCENE, _VGA)} | self._drawn | self._filmed
        return sorted(views.values(), key=lambda view: (view.kind != SCENE, view.kind))

    def marks(self) -> dict[str, dict[int, list[Mark]]]:
        """By sensor and frame. Sensors that showed nobody are left out."""
        marks = {
            sensor: {frame: marks_of(seen.percepts) for frame, seen in shown.items()}
            for sensor, shown in self._shown.items()
        }
        return {sensor: frames for sensor, frames in marks.items() if any(frames.values())}

    def film(self, frames: Iterable[PackedFrame], still: int) -> tuple[bytes, bytes] | None:
        """H.264 in MP4, which all browsers play, and frame `still` as JPEG. None without images."""
        if not self._filmed:
            return None
        import av

        buffer, poster, size = io.BytesIO(), b"", self._lay_out()
        with av.open(buffer, "w", format="mp4") as container:
            # A fixed quantiser spares x264 a look ahead, which is a third of its time.
            options = {"preset": "ultrafast", "qp": "23", "g": "45", "threads": "1"}
            stream = container.add_stream("libx264", self.rate, options=options)
            assert isinstance(stream, av.VideoStream)
            codec = stream.codec_context
            codec.width, codec.height, codec.pix_fmt, codec.colorspace = *size, "yuv420p", BT601
            for index, mosaic in enumerate(self._mosaics(frames, size)):
                if index == still:
                    poster = to_jpeg(to_rgb(mosaic), 80)
                container.mux(stream.encode(video_frame(mosaic)))
            container.mux(stream.encode(None))
        return buffer.getvalue(), poster

    def _lay_out(self) -> tuple[int, int]:
        """Stack the views in one picture, so that they cannot drift apart as it plays."""
        top = widest = 0
        for view in self._filmed.values():
            scale = min(1, _TILE_HEIGHTS[view.kind] / view.size[1])
            width, height = (max(2, 2 * round(side * scale / 2)) for side in view.size)
            view.tile = 0, top, width, height
            top, widest = top + 16 * math.ceil(height / 16), max(widest, width)
        return widest, top

    def _mosaics(self, frames: Iterable[PackedFrame], size: tuple[int, int]) -> Iterator[Array]:
        mosaic = to_yuv(np.zeros((size[1], size[0], 3), np.uint8))
        waiting: dict[str, PackedFrame] = {}
        frames = iter(frames)
        ahead = next(frames, None)
        for index in range(self.count):
            while ahead and self.frame_at(ahead.time) <= index:
                waiting[ahead.sensor], ahead = ahead, next(frames, None)
            while waiting:
                sensor, packed = waiting.popitem()
                _, top, width, height = self._filmed[sensor].tile or (0, 0, 0, 0)
                _paste(_tile(packed, (width, height)), mosaic, top)
            yield mosaic


def _tile(packed: PackedFrame, size: tuple[int, int]) -> Array:
    """Video of the right size needs no conversion to RGB and back."""
    fits = (packed.camera.width, packed.camera.height) == size
    if fits and packed.h264 and (yuv := packed.h264.picture()) is not None:
        return yuv
    return to_yuv(picture_of(unpack(msgspec.structs.replace(packed, depth=None)), size))


def _paste(tile: Array, mosaic: Array, top: int) -> None:
    for part, whole, row in zip(_planes(tile), _planes(mosaic), (top, top // 2), strict=True):
        whole[..., row : row + part.shape[-2], : part.shape[-1]] = part


def _planes(yuv: Array) -> tuple[Array, Array]:
    """Views of the brightness, and of the two colour planes at half the size."""
    height = len(yuv) * 2 // 3
    return yuv[:height], yuv[height:].reshape(2, height // 2, -1)

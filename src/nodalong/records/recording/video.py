"""One camera's pictures as H.264. Each gives one packet at once, so a crash loses no more."""

from fractions import Fraction
from typing import TYPE_CHECKING

from nodalong.core.value import Array

if TYPE_CHECKING:
    import av

BT601 = 6  # FFmpeg's number for the matrix that OpenCV converts with.
KEY_EVERY = 60  # Pictures. No more than these are decoded to reach any one.
# By default x264 drops a block's small changes, which would calm the jitter of a still face.
_KEEP_SMALL_CHANGES = "dct-decimate=0"


class _PictureGroup:
    """The packets from one key picture to the next, and how far they have been decoded."""

    def __init__(self, first: bytes) -> None:
        self.packets = [first]
        self._decoder: av.VideoCodecContext | None = None
        self._decoded = 0

    def decode(self, index: int) -> "av.VideoFrame":
        import av

        decoder, self._decoder = self._decoder, None  # After a failure, the next call starts anew.
        if decoder is None or index < self._decoded:
            decoder, self._decoded = av.CodecContext.create("h264", "r"), 0
            decoder.thread_count = 1
        for data in self.packets[self._decoded : index + 1]:
            (picture,) = decoder.decode(av.Packet(data))
        self._decoder, self._decoded = decoder, index + 1
        return picture


class VideoPacket:
    """One picture, in H.264's Annex B form. Unless it is a `key`, it needs those before it.

    Pictures can be had in any order, and most quickly in their own.
    """

    def __init__(self, data: bytes, key: bool) -> None:
        self.data, self.key = data, key
        self._group, self._index = _PictureGroup(data), 0

    def __eq__(self, other: object) -> bool:
        return isinstance(other, VideoPacket) and self.data == other.data

    def follow(self, previous: "VideoPacket | None") -> None:
        """Join it to the last packet of the same camera."""
        if previous and not self.key:
            self._group, self._index = previous._group, len(previous._group.packets)
            self._group.packets.append(self.data)

    def picture(self) -> Array | None:
        """In the form that `to_yuv` gives, or None if it cannot be decoded."""
        import av

        try:
            return self._group.decode(self._index).to_ndarray(format="yuv420p")
        except (av.FFmpegError, ValueError):
            return None


class VideoEncoder:
    """Encodes one camera's RGB pictures, whose sides must be even. A lower `quantiser` is finer."""

    def __init__(self, quantiser: int) -> None:
        self._quantiser = quantiser
        self._codec: av.VideoCodecContext | None = None
        self._last: VideoPacket | None = None

    def encode(self, color: Array) -> VideoPacket:
        height, width = color.shape[:2]
        if self._codec is None or (self._codec.width, self._codec.height) != (width, height):
            self._codec = self._open(width, height)
        (encoded,) = self._codec.encode(video_frame(to_yuv(color)))
        packet = VideoPacket(bytes(encoded), encoded.is_keyframe)
        packet.follow(self._last)
        self._last = packet
        return packet

    def _open(self, width: int, height: int) -> "av.VideoCodecContext":
        import av

        codec = av.CodecContext.create("libx264", "w")
        codec.width, codec.height, codec.pix_fmt = width, height, "yuv420p"
        codec.time_base, codec.gop_size, codec.thread_count = Fraction(1, 30), KEY_EVERY, 1
        codec.colorspace = BT601
        codec.options = {
            "preset": "ultrafast",
            "tune": "zerolatency",
            "qp": str(self._quantiser),
            "x264-params": _KEEP_SMALL_CHANGES,
        }
        return codec


def to_yuv(color: Array) -> Array:
    """An RGB picture's planes Y, U and V, end to end. OpenCV takes a tenth of FFmpeg's time."""
    import cv2

    return cv2.cvtColor(color, cv2.COLOR_RGB2YUV_I420)


def to_rgb(yuv: Array) -> Array:
    import cv2

    return cv2.cvtColor(yuv, cv2.COLOR_YUV2RGB_I420)


def video_frame(yuv: Array) -> "av.VideoFrame":
    import av

    return av.VideoFrame.from_numpy_buffer(yuv, "yuv420p")

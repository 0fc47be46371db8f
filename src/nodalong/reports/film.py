"""A recording's camera as an ordinary video, on the trial's clock, for coding in ELAN."""

from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from msgspec.structs import replace

from nodalong.core.value import Array
from nodalong.records.recording.media import PackedFrame, PackedSound, unpack, unpack_sound
from nodalong.records.recording.reader import Recording
from nodalong.reports.marks import picture_of

if TYPE_CHECKING:
    import av

RATE = 30  # Constant, since ELAN steps through a video by one frame's length.
_SOUND_RATE = 16_000
_SOUND_BITS = 48_000  # At its default, too high for this rate, FFmpeg's AAC can loop for ever.
_DRIFT_S = 0.04  # Blocks of sound are joined end to end, unless that is further from their stamps.


def film_beside(recording: Recording) -> Path | None:
    """Made once, where the recording is kept, since it shows the same people."""
    path = recording.path.with_suffix(".elan.mp4")
    if not path.exists():
        if not write_film(recording, partial := path.with_suffix(".partial")):
            return None
        partial.replace(path)
    return path


def write_film(recording: Recording, path: Path) -> bool:
    """Write H.264 in MP4, with the sound if any was kept. False if there is no colour image."""
    if not recording.header.media:
        return False
    sensors = {sensor.name for sensor in recording.header.sensors}
    frames = (f for f in recording.items(PackedFrame) if not f.celsius and f.sensor in sensors)
    if (first := next(frames, None)) is None:
        return False
    import av

    duration, width, height = recording.summary.duration, first.camera.width, first.camera.height
    size = width + width % 2, height + height % 2
    sound = _sound(recording.items(PackedSound), duration)
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path.absolute()), "w", format="mp4") as container:
        options = {"preset": "veryfast", "crf": "21", "g": "15", "bf": "0", "threads": "1"}
        video = container.add_stream("libx264", RATE, options=options)
        assert isinstance(video, av.VideoStream)
        codec = video.codec_context
        codec.width, codec.height, codec.pix_fmt = *size, "yuv420p"
        if sound:
            audio = container.add_stream("aac", _SOUND_RATE, layout="mono", bit_rate=_SOUND_BITS)
            container.mux(audio.encode(sound))
            container.mux(audio.encode(None))
        own = (frame for frame in chain([first], frames) if frame.sensor == first.sensor)
        for picture in _evenly(own, size, duration):
            container.mux(video.encode(av.VideoFrame.from_ndarray(picture, "rgb24")))
        container.mux(video.encode(None))
    return True


def _evenly(
    frames: Iterator[PackedFrame], size: tuple[int, int], duration: float
) -> Iterator[Array]:
    """Each picture stays until the next was captured. Before the first, the video is black."""
    picture: Array = np.zeros((size[1], size[0], 3), np.uint8)
    ahead = next(frames, None)
    for index in range(int(duration * RATE) + 1):
        due = None
        while ahead and ahead.time * RATE < index + 0.5:
            due, ahead = ahead, next(frames, None)
        if due:
            picture = picture_of(unpack(replace(due, depth=None)), size)
        yield picture


def _sound(blocks: Iterable[PackedSound], duration: float) -> "av.AudioFrame | None":
    """The first microphone's, with silence wherever none was kept."""
    import av

    rest = iter(blocks)
    if (first := next(rest, None)) is None:
        return None
    rate, filled = first.rate, 0
    track = np.zeros(int(duration * rate) + 1, np.float32)
    for block in map(unpack_sound, chain([first], rest)):
        if block.sensor == first.sensor:
            stamped = max(0, round(block.time * rate) - len(block.samples))
            start = stamped if abs(stamped - filled) > _DRIFT_S * rate else filled
            room = track[start : (filled := start + len(block.samples))]
            room[:] = block.samples[: len(room)]
    frame = av.AudioFrame.from_ndarray(track[None], "fltp", "mono")
    frame.sample_rate, frame.pts = rate, 0
    return frame

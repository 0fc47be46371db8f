"""Audio files and videos' sound tracks, as mono blocks at one rate."""

import logging
from collections.abc import Generator, Iterable, Iterator
from contextlib import closing
from itertools import chain, groupby
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.errors import InputError
from nodalong.core.samples import AudioBlock
from nodalong.core.value import Array
from nodalong.files.container import open_container

if TYPE_CHECKING:
    import av

log = logging.getLogger(__name__)

SOUND_SUFFIXES = frozenset(
    {".aac", ".ac3", ".aif", ".aiff", ".amr", ".au", ".caf", ".flac", ".m4a", ".m4b", ".mka"}
    | {".mp2", ".mp3", ".oga", ".ogg", ".opus", ".w64", ".wav", ".weba", ".wma", ".wv"}
)
RATE = 16_000
MAX_CLIP_SECONDS = 600
_SILENT_SHARE = 0.1  # Of the liveliest track.
_STEP = RATE // 10
_OUTLASTS_A_CLICK = 5  # Steps.
_SENSOR = "microphone"


def read_sound(path: Path, *, optional: bool = False) -> Generator[AudioBlock, None, None]:
    """The first track that is not silent, a second at a time, timed from any first picture.

    A file that is damaged or cut short gives the sound that it has, and a warning. With
    `optional`, a file that has no sound track gives nothing.
    """
    import av

    try:
        container = open_container(path)
    except av.FFmpegError as error:
        cause = error.strerror if isinstance(error, OSError) else "not sound, or damaged or empty"
        raise InputError(f"{path}: {cause}") from error
    with container:
        tracks = [track for track in container.streams.audio if track.codec_context is not None]
        time, heard = 0.0, False
        for track in [tracks[_first_heard(path, tracks)]] if tracks else []:
            time = _start(track) - _start((container.streams.video or tracks)[0])
            for channels in _resampled(_decoded(path, container, track)):
                time, heard = time + channels.shape[1] / RATE, True
                yield AudioBlock(_SENSOR, time, RATE, _mono(channels))
        if not heard and not optional:
            raise InputError(f"{path} holds no sound that can be decoded")


def has_sound(path: Path) -> bool:
    with closing(read_sound(path, optional=True)) as blocks:
        return next(blocks, None) is not None


def read_clip(path: Path) -> AudioBlock:
    """All of a short file's sound, as one block."""
    blocks = []
    for block in read_sound(path):
        if block.time > MAX_CLIP_SECONDS:
            raise InputError(f"{path} is over the limit of {MAX_CLIP_SECONDS} s for one example")
        blocks.append(block)
    return AudioBlock(_SENSOR, blocks[-1].time, RATE, np.concatenate([b.samples for b in blocks]))


def _first_heard(path: Path, tracks: list["av.AudioStream"]) -> int:
    """A camera or a screen recorder writes a track for each input, even one that was unplugged."""
    if len(tracks) == 1:
        return 0
    swings = [_swing(path, track.index) for track in tracks]
    first = next(n for n, swing in enumerate(swings) if swing >= _SILENT_SHARE * max(swings))
    log.info("%s has %d sound tracks: using track %d", path, len(tracks), first + 1)
    return first


def _swing(path: Path, index: int) -> float:
    """How far a track's level moves, which in silence, hiss, hum and clicks is next to nothing."""
    with open_container(path) as container:
        track = next(track for track in container.streams.audio if track.index == index)
        levels = [
            part.std()
            for channels in _resampled(_decoded(path, container, track))
            for part in _mono(channels)[: channels.shape[1] // _STEP * _STEP].reshape(-1, _STEP)
        ]
    if len(levels) < _OUTLASTS_A_CLICK:
        return 0.0
    held = np.median(sliding_window_view(levels, _OUTLASTS_A_CLICK), axis=1)
    return float(np.nan_to_num(held.std()))


def _start(stream: "av.stream.Stream") -> float:
    return float((stream.start_time or 0) * (stream.time_base or 0))


def _decoded(
    path: Path, container: "av.container.InputContainer", track: "av.AudioStream"
) -> Iterator["av.AudioFrame"]:
    import av

    seconds, damaged = 0.0, False
    try:
        for packet in container.demux(track):
            try:
                frames = track.decode(packet)
            except av.FFmpegError:
                frames, damaged = [], True
            damaged |= packet.is_corrupt
            seconds += sum(frame.samples / frame.sample_rate for frame in frames)
            yield from frames
    except av.FFmpegError:
        damaged = True
    promised = float((track.duration or 0) * (track.time_base or 0))
    if seconds and (damaged or promised - seconds > max(0.25, 0.02 * promised)):
        log.warning("%s is damaged or cut short: using the %.1f s of sound it has", path, seconds)


def _resampled(frames: Iterable["av.AudioFrame"]) -> Iterator[Array]:
    """(channels, samples). The form may change part-way, as where two files were joined."""
    import av

    for _, run in groupby(frames, lambda f: (f.sample_rate, f.format.name, f.layout.name)):
        resampler = av.AudioResampler("flt", rate=RATE, frame_size=RATE)
        for frame in chain(run, [None]):
            if frame is not None:
                frame.pts = None
            for second in resampler.resample(frame):
                yield second.to_ndarray().reshape(second.samples, -1).T


def _mono(channels: Array) -> Array:
    channels = np.where(np.isfinite(channels), channels, np.float32(0))
    if len(channels) == 1:
        return np.asarray(channels[0])
    mixed, peaks = channels.mean(0), np.abs(channels).max(1)
    # A lead wired the wrong way round makes two channels cancel.
    cancelled = np.abs(mixed).max() < peaks.max() / (4 * len(channels))
    return np.asarray(channels[peaks.argmax()] if cancelled else mixed)

"""Videos and still images, as upright RGB frames."""

import logging
import math
import warnings
from collections.abc import Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.files.container import open_container
from nodalong.files.quiet import quiet_stderr

if TYPE_CHECKING:
    import av
    from PIL.Image import Image

log = logging.getLogger(__name__)

VIDEO_SUFFIXES = frozenset(
    {".3gp", ".avi", ".flv", ".gif", ".m2ts", ".m4v", ".mkv", ".mov", ".mp4", ".mpeg", ".mpg"}
    | {".mts", ".ogv", ".ts", ".webm", ".wmv"}
)
IMAGE_SUFFIXES = frozenset(
    {".avif", ".bmp", ".heic", ".heif", ".hif", ".jfif", ".jpeg", ".jpg", ".pgm", ".png", ".ppm"}
    | {".tif", ".tiff", ".webp"}
)
MAX_PIXELS = 120_000_000
# A guess, along the longer side: files do not say, and webcams and phones are mostly 55 to 75°.
FIELD_OF_VIEW = math.radians(62)
_SENSOR = "camera"
_ORIGIN = Pose()


def assumed_camera(color: Array, pose: Pose = _ORIGIN) -> Camera:
    """A typical camera, for an image whose lens is not known."""
    height, width = color.shape[:2]
    focal = max(width, height) / 2 / math.tan(FIELD_OF_VIEW / 2)
    return Camera(width, height, focal, (width / 2, height / 2), pose)


def read_image(path: Path) -> ColorFrame:
    """A still image, turned as its EXIF tag says, with anything transparent on white."""
    from pi_heif import register_heif_opener
    from PIL import Image, ImageOps

    register_heif_opener()  # For any name: phones and messengers also call such a file .jpg.
    _check_present(path)
    try:
        with quiet_stderr(), warnings.catch_warnings(action="ignore"), Image.open(path) as image:
            _check_size(path, *image.size)
            color = _rgb(ImageOps.exif_transpose(image))
    except Image.DecompressionBombError as error:
        raise _too_large(path) from error
    except (EOFError, OSError, RuntimeError, SyntaxError, ValueError) as error:
        raise InputError(f"{path} is not an image, or is damaged or cut short") from error
    return ColorFrame(_SENSOR, 0.0, assumed_camera(color), color)


def read_video(path: Path) -> Generator[ColorFrame, None, None]:
    """A video's frames, one at a time, with their own times counted from the first.

    A file that is damaged or cut short gives the frames that it has, and a warning.
    """
    from av.video.reformatter import VideoReformatter

    reformatter = VideoReformatter()
    with _open_video(path) as container:
        video = container.streams.video[0]
        _check_size(path, video.codec_context.width, video.codec_context.height)
        stretch = float(video.sample_aspect_ratio or 1)
        orientation = None
        for time, frame in _timed(_decoded(path, container, video), _period(video)):
            # Asked once: it leaves the frame in a reference cycle, which holds on to its pixels.
            turns, mirrored = orientation = orientation or _orientation(frame)
            width = round(frame.width * stretch)
            color: Array = reformatter.reformat(frame, width, format="rgb24").to_ndarray()
            color = np.ascontiguousarray(np.rot90(color[::-1] if mirrored else color, turns))
            yield ColorFrame(_SENSOR, time, assumed_camera(color), color)


def is_sound_only(path: Path) -> bool:
    """Whether a file that is named as a video has sound, and no picture but perhaps a cover."""
    import av

    try:
        with open_container(path) as container:
            cover = av.stream.Disposition.attached_pic
            pictures = [video for video in container.streams.video if not video.disposition & cover]
            return bool(container.streams.audio) and not pictures
    except av.FFmpegError:
        return False


def _open_video(path: Path) -> "av.container.InputContainer":
    import av

    _check_present(path)
    try:
        container = open_container(path)
    except av.FFmpegError as error:
        raise InputError(f"{path} is not a video, or is damaged or cut short") from error
    if not container.streams.video or container.streams.video[0].codec_context is None:
        container.close()
        raise InputError(f"{path} holds no video that can be decoded")
    return container


def _orientation(frame: "av.VideoFrame") -> tuple[int, bool]:
    """Quarter turns anticlockwise, and whether to flip the rows first, as some selfies ask."""
    if (side_data := frame.side_data.get("DISPLAYMATRIX")) is None:
        return 0, False
    a, b, _, c, d = np.frombuffer(bytes(side_data), np.int32)[:5].tolist()
    return round(frame.rotation / 90), a * d < b * c


def _period(video: "av.VideoStream") -> float:
    return 1 / float(video.guessed_rate or 30)


def _decoded(
    path: Path, container: "av.container.InputContainer", video: "av.VideoStream"
) -> Iterator["av.VideoFrame"]:
    import av

    count, damaged, end = 0, False, 0.0
    try:
        for packet in container.demux():
            # Sound may outlast the picture, so every stream counts toward the file's length.
            if packet.pts is not None:
                end = max(end, float((packet.pts + (packet.duration or 0)) * packet.time_base))
            if packet.stream is not video:
                continue
            try:
                frames = video.decode(packet)
            except av.FFmpegError:
                frames, damaged = [], True
            damaged |= packet.is_corrupt
            count += len(frames)
            yield from frames
    except av.FFmpegError:
        damaged = True
    if not count:
        raise InputError(f"{path} holds no frame that can be decoded")
    missing = (container.duration or 0) / av.time_base - end
    if damaged or missing > max(0.25, 2 * _period(video)):
        log.warning("%s is damaged or cut short: using the %d frames that it has", path, count)


def _timed(
    frames: Iterator["av.VideoFrame"], period: float
) -> Iterator[tuple[float, "av.VideoFrame"]]:
    """Times always rise: a stamp that is absent or goes back follows on by one period."""
    origin, time = math.inf, -period
    for frame in frames:
        stamp = time + period if frame.time is None else frame.time
        if stamp - origin <= time:
            origin = stamp - (time + period)
        time = stamp - origin
        yield time, frame


def _rgb(image: "Image") -> Array:
    from PIL import Image

    if image.mode.startswith("I") or image.mode == "F":
        # Cameras put 10 or 12 bits in a 16-bit file, so full scale is the next power of two.
        grey = np.nan_to_num(np.asarray(image, np.float32))
        peak = float(grey.max())
        full_scale = 1 if peak <= 1 else 2 ** max(int(peak).bit_length(), 8) - 1
        image = Image.fromarray((grey * (255 / full_scale)).clip(0, 255).round().astype(np.uint8))
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return np.asarray(image.convert("RGB"))


def _check_present(path: Path) -> None:
    try:
        with path.open("rb") as file:
            if not file.read(1):
                raise InputError(f"{path} is empty")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _check_size(path: Path, width: int, height: int) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large(path)


def _too_large(path: Path) -> InputError:
    return InputError(f"{path} is over the limit of {MAX_PIXELS // 10**6} megapixels")

"""Every kind of file as the same thing: moments in time order, each with its percepts."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from msgspec.structs import replace

from nodalong.core.errors import InputError
from nodalong.core.percepts import Body, Percept
from nodalong.core.samples import AudioBlock, ColorFrame, ThermalFrame
from nodalong.files.media import (
    IMAGE_SUFFIXES,
    VIDEO_SUFFIXES,
    is_sound_only,
    read_image,
    read_video,
)
from nodalong.files.sound import SOUND_SUFFIXES, read_sound
from nodalong.perception.tracking import PersonTracker
from nodalong.records.readers import (
    FaceTracks,
    ReadOptions,
    Skeletons,
    ThermalSequence,
    is_thermal_tiff,
    read_file,
)


class Moment(NamedTuple):
    time: float
    percepts: Sequence[Percept]
    frame: ColorFrame | ThermalFrame | None = None


@dataclass(frozen=True)
class Source:
    """One file's moments, to analyse.

    In a `ranked` source, people are already numbered from the most prominent down.
    """

    kind: str
    moments: Iterable[Moment]
    ranked: bool = False
    cropped: bool = False
    unmeasured: tuple[str, ...] = ()  # Columns that its percepts hold only a stand-in for.
    sound: Iterable[AudioBlock] = ()


def open_source(path: Path, options: ReadOptions, *, cropped: bool, body: bool) -> Source:
    if path.is_dir():
        raise InputError(f"{path} holds no videos, images, sound or tables to analyse")
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    suffix = path.suffix.lower()
    if suffix in SOUND_SUFFIXES or (suffix in VIDEO_SUFFIXES and is_sound_only(path)):
        return Source("sound", (), sound=read_sound(path))
    if suffix in VIDEO_SUFFIXES:
        return Source("video", _video(path, body), sound=read_sound(path, optional=True))
    if suffix in IMAGE_SUFFIXES and not is_thermal_tiff(path):
        return Source("image", [_image(path, cropped)], ranked=True, cropped=cropped)
    match read_file(path, options):
        case Skeletons(people):
            bodies = (
                Body(time, person, joints)
                for person, motion in enumerate(people, 1)
                for time, joints in zip(motion.times.tolist(), motion.joints, strict=True)
            )
            return Source("skeletons", _by_time(bodies), ranked=True)
        case FaceTracks(faces, times, has_smile, kind):
            unmeasured = () if has_smile else ("smile",)
            return Source(kind, _by_time(faces, times.tolist()), unmeasured=unmeasured)
        case sequence:
            return Source("thermal", _thermal(sequence))


def _video(path: Path, body: bool) -> Iterator[Moment]:
    from nodalong.perception.face.decoder import FaceDecoder

    decoder = FaceDecoder()
    moments = (Moment(frame.time, decoder.decode(frame), frame) for frame in read_video(path))
    return _with_bodies(moments, lambda: decoder.was_cut) if body else moments


def _with_bodies(moments: Iterable[Moment], was_cut: Callable[[], bool]) -> Iterator[Moment]:
    from nodalong.perception.body.decoder import BodyDecoder

    decoder, tracker = BodyDecoder(), PersonTracker()
    for time, faces, frame in moments:
        assert isinstance(frame, ColorFrame)
        if was_cut():
            decoder.forget()
            tracker.part()
        bodies = tracker.join("body", time, decoder.decode(frame))
        yield Moment(time, bodies + tracker.join("face", time, faces), frame)


def _image(path: Path, cropped: bool) -> Moment:
    from nodalong.perception.face.stills import faces_in

    frame = read_image(path)
    faces = enumerate(faces_in(frame, cropped=cropped), 1)
    return Moment(0.0, [replace(face, person=person) for person, face in faces], frame)


def _thermal(sequence: ThermalSequence) -> Iterator[Moment]:
    from nodalong.perception.thermal.decoder import ThermalDecoder

    decoder = ThermalDecoder()
    return (Moment(frame.time, decoder.decode(frame), frame) for frame in sequence.frames)


def _by_time(percepts: Iterable[Percept], times: Iterable[float] = ()) -> Iterator[Moment]:
    """Grouped into moments. Those of `times` are there even if nobody was seen."""
    moments: dict[float, list[Percept]] = defaultdict(list, {time: [] for time in times})
    for percept in percepts:
        moments[percept.time].append(percept)
    return (Moment(time, moments[time]) for time in sorted(moments))

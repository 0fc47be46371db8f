"""The evidence in a file: a recording, a face, a scan, sound, skeletons or thermal frames."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from nodalong.core.decisions import Phase
from nodalong.core.errors import InputError
from nodalong.core.percepts import Body, FaceTemperature, Observation
from nodalong.core.samples import ColorFrame
from nodalong.files.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_image, read_video
from nodalong.files.sound import SOUND_SUFFIXES, has_sound, read_clip
from nodalong.learning.depth.bosphorus import SCAN, in_scan
from nodalong.perception.appraisal import motion_of
from nodalong.perception.emotion import Episode, Portrait
from nodalong.records.readers import (
    ReadOptions,
    Skeletons,
    ThermalSequence,
    is_thermal_tiff,
    read_file,
)
from nodalong.records.recording.reader import Recording

RECORDING = ".mcap"


def read_episode(paths: Sequence[Path], options: ReadOptions, cropped: bool = False) -> Episode:
    """One person's evidence, from a file for each modality. A `cropped` image is one face."""
    # A video gives only what no other file does.
    ordered = sorted(paths, key=lambda path: path.suffix.lower() in VIDEO_SUFFIXES)
    episodes = [_in_file(path, options, cropped) for path in ordered]
    return Episode(
        next((episode.motion for episode in episodes if episode.motion), None),
        next((episode.temperatures for episode in episodes if episode.temperatures), ()),
        face=next((episode.face for episode in episodes if episode.face), None),
        sound=next((episode.sound for episode in episodes if episode.sound), None),
        head=next((episode.head for episode in episodes if episode.head), None),
    )


def _in_file(path: Path, options: ReadOptions, cropped: bool) -> Episode:
    if path.suffix.lower() == RECORDING:
        return in_recorded(Recording(path).items(Phase, Observation))
    if path.suffix.lower() == SCAN:
        return in_scan(path)
    if path.suffix.lower() in SOUND_SUFFIXES:
        return Episode(sound=read_clip(path))
    if path.suffix.lower() in VIDEO_SUFFIXES:
        sound = read_clip(path) if has_sound(path) else None
        return Episode(face=portrait_in(middle_frame(path), cropped), sound=sound)
    if path.suffix.lower() in IMAGE_SUFFIXES and not is_thermal_tiff(path):
        return Episode(face=portrait_in(read_image(path), cropped))
    contents = read_file(path, options)
    if isinstance(contents, Skeletons):
        return Episode(contents.people[0] if contents.people else None)
    if isinstance(contents, ThermalSequence):
        from nodalong.perception.thermal.decoder import ThermalDecoder

        decoder = ThermalDecoder()
        faces = [face for frame in contents.frames for face in decoder.decode(frame)]
        return Episode(temperatures=_most_seen(faces))
    raise InputError(f"{path} holds face tracks, which no method learns from")


def middle_frame(video: Path) -> ColorFrame:
    middle = sum(1 for _ in read_video(video)) // 2
    return next(islice(read_video(video), middle, None))


def portrait_in(frame: ColorFrame, cropped: bool) -> Portrait | None:
    """Of the most prominent face."""
    from nodalong.perception.face.stills import faces_in

    meshes = (face.landmarks for face in faces_in(frame, cropped=cropped))
    landmarks = next(meshes, None)
    return None if landmarks is None else Portrait(frame.color, landmarks, True, cropped)


def in_recorded(items: Iterable[object]) -> Episode:
    """The body in the walk phase and the temperatures in the stand, or all if it has no phases."""
    bodies: list[Body] = []
    temperatures: list[FaceTemperature] = []
    phase = None
    for item in items:
        if type(item) is Observation and phase in (None, "walk", "stand"):
            for percept in item.percepts:
                if type(percept) is Body and phase != "stand":
                    bodies.append(percept)
                elif type(percept) is FaceTemperature and phase != "walk":
                    temperatures.append(percept)
        elif type(item) is Phase:
            if phase is None:
                bodies, temperatures = [], []
            phase = item.name
    # A bystander may be in the Kinect's view for longer, but does not stand before the robot.
    temperatures = _most_seen(temperatures)
    theirs = [body for body in bodies if temperatures and body.person == temperatures[0].person]
    return Episode(motion_of(theirs or _most_travelled(bodies)), temperatures)


def _most_seen(percepts: list[FaceTemperature]) -> list[FaceTemperature]:
    counts = Counter(percept.person for percept in percepts)
    person = max(counts, key=counts.__getitem__, default=None)
    return [percept for percept in percepts if percept.person == person]


def _most_travelled(bodies: list[Body]) -> list[Body]:
    tracks: dict[int, list[Body]] = {}
    for body in bodies:
        tracks.setdefault(body.person, []).append(body)

    def travel(track: list[Body]) -> float:
        return float(np.nansum(np.abs(track[-1].joints - track[0].joints)))

    return max(tracks.values(), key=travel, default=[])

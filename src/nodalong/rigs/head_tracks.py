"""Reading the files that a simulated person's `motion` and `play` name."""

from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

from msgspec.structs import replace

from nodalong.core.errors import InputError
from nodalong.core.percepts import Face
from nodalong.files.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES, read_video
from nodalong.records.readers import FaceTracks, read_file
from nodalong.sim.people.playback import HeadTrack


def read_head_track(path: Path) -> HeadTrack:
    """The head that is seen for longest in a video or a table."""
    if not path.is_file():
        raise InputError(f"{path}: no such file")
    status = path.stat()
    return _read(path, (status.st_mtime_ns, status.st_size))


@lru_cache(maxsize=32)
def _read(path: Path, version: tuple[int, int]) -> HeadTrack:
    people: dict[int, list[Face]] = defaultdict(list)
    for face in _faces(path):
        track = people[face.person]
        if not track or face.time > track[-1].time:
            track.append(replace(face, landmarks=None))
    if len(longest := max(people.values(), key=len, default=[])) < 2:
        raise InputError(
            f"{path} shows no head in motion. Give a video of a face, an OpenFace table, "
            "or a table of time_s, yaw_deg, pitch_deg and roll_deg"
        )
    return HeadTrack.of(longest)


def _faces(path: Path) -> Iterable[Face]:
    if path.suffix.lower() in IMAGE_SUFFIXES - VIDEO_SUFFIXES:
        return ()
    if path.suffix.lower() in VIDEO_SUFFIXES:
        from nodalong.perception.face.decoder import FaceDecoder

        decoder = FaceDecoder()
        return (face for frame in read_video(path) for face in decoder.decode(frame))
    contents = read_file(path)
    return contents.faces if isinstance(contents, FaceTracks) else ()

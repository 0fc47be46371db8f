"""Sets that users license themselves, known by the names of their files."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from itertools import groupby
from pathlib import Path
from typing import NamedTuple

from nodalong.core.errors import InputError
from nodalong.files.media import IMAGE_SUFFIXES, VIDEO_SUFFIXES
from nodalong.files.sound import SOUND_SUFFIXES, read_clip, read_sound
from nodalong.files.text import read_lines
from nodalong.learning.dataset import Dataset, Example, label_of
from nodalong.learning.sources.episodes import middle_frame, portrait_in, read_episode
from nodalong.learning.sources.folders import person_in, visible_files
from nodalong.perception.emotion import Episode
from nodalong.records.readers import ReadOptions

_CK_LABELS = ("neutral", "angry", "contempt", "disgusted", "fearful", "happy", "sad", "surprised")
_CK_FRAME = re.compile(r"S\d{3}_\d{3}_\d{8}")
_SHARED = {"AN": "angry", "DI": "disgusted", "HA": "happy", "NE": "neutral", "SA": "sad"}
_JAFFE_LABELS = _SHARED | {"FE": "fearful", "SU": "surprised"}
_JAFFE = re.compile(rf"([A-Z]{{2}})\.({'|'.join(_JAFFE_LABELS)})\d\.\d+")
_KDEF_LABELS = _SHARED | {"AF": "fearful", "SU": "surprised"}
_KDEF = re.compile(rf"[AB]([FM]\d\d)({'|'.join(_KDEF_LABELS)})(FL|HL|S|HR|FR)")
_RAVDESS_LABELS = ("neutral", "calm", "happy", "sad", "angry", "fearful", "disgusted", "surprised")
_RAVDESS = re.compile(r"0([123])-(0[12]-0([1-8])-0[12]-0[12]-0[12]-(\d\d))")
_BOTH, _SILENT = "1", "2"  # RAVDESS's modalities. The third is sound alone.


class CorpusClip(NamedTuple):
    """One example. `face` is an image or a video, and `neutral` another image of that person."""

    label: str
    person: str
    face: Path | None
    neutral: Path | None = None
    sound: Path | None = None

    @property
    def path(self) -> Path:
        found = self.face or self.sound
        assert found
        return found


def from_corpus(folder: Path, person: str | None, cropped: bool) -> Dataset | None:
    """None unless the folder holds CK+, JAFFE, KDEF or RAVDESS, at any depth."""
    files = visible_files(folder)
    found = {name: takes for name, read in _CORPORA.items() if (takes := [*read(files)])}
    if len(found) > 1:
        raise InputError(f"{folder} holds {' and '.join(found)}. Name the folder of one.")
    for name, takes in found.items():
        if 2 * len(takes) < len(_media(files)) and name in ("JAFFE", "KDEF"):
            return None  # A few of their images, in a set of the user's own.
        # A person's examples come in a row and share a neutral face.
        face_in = lru_cache(16)(partial(_face, cropped=cropped))
        examples = [
            Example(
                str(take.path),
                label,
                person_in(take.path.relative_to(folder), person) if person else take.person,
                partial(_load, take, face_in),
            )
            for take, label in zip(takes, _labels(folder, takes), strict=True)
        ]
        return Dataset(name, examples)
    return None


def _labels(folder: Path, takes: Sequence[CorpusClip]) -> list[str]:
    """Their own, unless the user has sorted the files into a folder for each label."""
    tops = [take.path.relative_to(folder).parts for take in takes]
    homes = {(take.label, top[0]) for take, top in zip(takes, tops, strict=True)}
    spread = {(take.person, top[0]) for take, top in zip(takes, tops, strict=True)}
    by_label = len(homes) == len({take.label for take in takes})
    if min(map(len, tops)) > 1 and by_label and len(spread) > len({t.person for t in takes}):
        return [label_of(top[0]) for top in tops]
    return [take.label for take in takes]


def _load(take: CorpusClip, face_in: Callable[[Path], Episode]) -> Episode:
    episode = face_in(take.face) if take.face else Episode()
    episode = episode.against(face_in(take.neutral)) if take.neutral else episode
    if not take.sound or (take.sound == take.face and _is_silent(take.sound)):
        return episode
    return replace(episode, sound=read_clip(take.sound))


def _is_silent(video: Path) -> bool:
    """A copy that was shrunk or cropped for its faces has often lost its sound."""
    with closing(read_sound(video, optional=True)) as blocks:
        return next(blocks, None) is None


def _face(path: Path, cropped: bool) -> Episode:
    """A video gives its middle frame."""
    if path.suffix.lower() not in VIDEO_SUFFIXES:
        return read_episode([path], ReadOptions(), cropped)
    return Episode(face=portrait_in(middle_frame(path), cropped))


def _media(files: Sequence[Path], suffixes: frozenset[str] = IMAGE_SUFFIXES) -> list[Path]:
    return [path for path in files if path.suffix.lower() in suffixes]


def _ck(files: Sequence[Path]) -> Iterator[CorpusClip]:
    """Each labelled sequence's last frame, against its first, and one neutral face a person.

    That face is set against another sequence's first frame, as against itself it would be trivial.
    """
    frames = [path for path in _media(files) if _CK_FRAME.fullmatch(path.stem)]
    frames = [path for path in frames if path.parent.name == path.name[5:8]]
    codes = {path.name[:8]: path for path in files if path.name.lower().endswith("_emotion.txt")}
    if frames and not codes:
        raise InputError(
            f"{frames[0].parents[2]} has CK+'s images but not its labels. "
            "Name the folder that holds both cohn-kanade-images and Emotion."
        )
    for person, theirs in groupby(frames, lambda path: path.name[:4]):
        sequences = {name: [*run] for name, run in groupby(theirs, lambda path: path.name[:8])}
        labelled = {name: run for name, run in sequences.items() if name in codes}
        for name, run in labelled.items():
            yield CorpusClip(
                _ck_label(codes[name]), person, run[-1], run[0] if len(run) > 1 else None
            )
        firsts = [run[0] for run in sequences.values() if len(run) > 1]
        if labelled and len(firsts) > 1:
            yield CorpusClip("neutral", person, *firsts[:2])


def _ck_label(path: Path) -> str:
    try:
        return dict[float, str](enumerate(_CK_LABELS))[float("".join(read_lines(path)))]
    except (ValueError, KeyError) as error:
        raise InputError(f"{path} should hold one number from 0 to 7") from error


def _posed(
    pattern: re.Pattern[str], labels: Mapping[str, str], files: Sequence[Path]
) -> Iterator[CorpusClip]:
    """The pattern's groups are the person, the label and any angle.

    Each image is set against another that is neutral, of that person at that angle.
    """
    matches = {path: pattern.fullmatch(path.stem.upper()) for path in _media(files)}
    parts = {path: found.groups() for path, found in matches.items() if found}
    neutrals: dict[tuple[str, ...], list[Path]] = {}
    for path, (person, code, *angle) in parts.items():
        if code == "NE":
            neutrals.setdefault((person, *angle), []).append(path)
    for path, (person, code, *angle) in parts.items():
        others = (each for each in neutrals.get((person, *angle), ()) if each.name != path.name)
        yield CorpusClip(labels[code], person, path, next(others, None))


def _ravdess(files: Sequence[Path]) -> Iterator[CorpusClip]:
    """A performance comes in up to three files, and is one example."""
    performances: dict[tuple[str, ...], dict[str, Path]] = {}
    for path in _media(files, VIDEO_SUFFIXES | SOUND_SUFFIXES):
        if found := _RAVDESS.fullmatch(path.stem):
            modality = found[1] if path.suffix.lower() in VIDEO_SUFFIXES else "sound"
            performances.setdefault(found.groups()[1:], {})[modality] = path
    for (_, code, actor), kinds in performances.items():
        face, sound = kinds.get(_BOTH, kinds.get(_SILENT)), kinds.get("sound", kinds.get(_BOTH))
        if face or sound:
            yield CorpusClip(_RAVDESS_LABELS[int(code) - 1], f"Actor_{actor}", face, sound=sound)


_CORPORA: dict[str, Callable[[Sequence[Path]], Iterator[CorpusClip]]] = {
    "CK+": _ck,
    "JAFFE": partial(_posed, _JAFFE, _JAFFE_LABELS),
    "KDEF": partial(_posed, _KDEF, _KDEF_LABELS),
    "RAVDESS": _ravdess,
}

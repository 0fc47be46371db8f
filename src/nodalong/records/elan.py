"""ELAN annotation files."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import NamedTuple, TypeAlias

from pympi import Eaf  # type: ignore[import-untyped]

from nodalong.core.cues import Cue, is_own_cue

_NOT_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_SHORTEST_MS = 40  # ELAN has no instants, so an event lasts about a frame.
_CUE_TIERS = {"smile": "smile", "look_away": "gaze", "arrive": "presence", "leave": "presence"}
_MEDIA_TYPES = {".mp4": "video/mp4", ".m4v": "video/mp4", ".mov": "video/quicktime"}
_MEDIA_TYPES |= {".mpg": "video/mpeg", ".mpeg": "video/mpeg", ".wav": "audio/x-wav"}


class Annotation(NamedTuple):
    start: float
    end: float
    text: str


Tiers: TypeAlias = dict[str, list[Annotation]]


def cue_tiers(cues: Iterable[Cue]) -> Tiers:
    """The cues by channel: head, smile, gaze, presence, and `hand` for a cue like `hand.wave`."""
    tiers: Tiers = {name: [] for name in ("head", *_CUE_TIERS.values())}
    for cue in cues:
        other = cue.kind.partition(".")[0] if is_own_cue(cue.kind) else "head"
        annotation = Annotation(cue.start, cue.end, cue.kind)
        tiers.setdefault(_CUE_TIERS.get(cue.kind, other), []).append(annotation)
    return tiers


def without_overlaps(tiers: Mapping[str, Iterable[Annotation]]) -> Tiers:
    """A nod during a tilt goes on a further tier, `head 2`, so that neither is cut short."""
    spread: Tiers = {}
    for name, annotations in tiers.items():
        rows: list[list[Annotation]] = [[]]
        for each in sorted(annotations):
            free = next((row for row in rows if not row or row[-1].end <= each.start), None)
            if free is None:
                rows.append(free := [])
            free.append(each)
        spread |= {f"{name} {n}" if n > 1 else name: row for n, row in enumerate(rows, 1)}
    return spread


def write_elan(
    path: Path,
    tiers: Mapping[str, Iterable[Annotation]],
    participant: str | Mapping[str, str],
    date: str = "",
    *,
    video: Path | None = None,
    folder: Path | None = None,
) -> None:
    """With a `date`, the same tiers always give the same file. `participant` may be by tier.

    A relative `video` is linked from the file's own folder, and names no path of this machine. An
    absolute one is linked both ways. `folder` is where the file will be, if it is to be moved.
    """
    document = Eaf(author="nodalong")
    document.adocument["DATE"] = date or document.adocument["DATE"]
    document.remove_tier("default")
    if video:
        kind = _MEDIA_TYPES.get(video.suffix.lower(), "video/*")
        document.add_linked_file(*_links(video, folder or path.parent), kind)
    for name, annotations in tiers.items():
        who = participant if isinstance(participant, str) else participant[name]
        document.add_tier(name, part=who)
        for start, end, text in _apart(annotations):
            document.add_annotation(name, start, end, _NOT_XML.sub("", text))
    path.parent.mkdir(parents=True, exist_ok=True)
    document.to_file(str(path))


def _links(video: Path, folder: Path) -> tuple[str, str | None]:
    """As ELAN writes them, with spaces and accents left as they are."""
    if not video.is_absolute():
        return _relative_link(video), _relative_link(video)
    whole = _link("file:///", video)
    if video.anchor != folder.resolve().anchor:  # Another drive of Windows.
        return whole, None
    return whole, _relative_link(Path(os.path.relpath(video, folder.resolve())))


def _relative_link(path: Path) -> str:
    return _link("" if path.parts[0] == ".." else "./", path)


def _link(prefix: str, path: Path) -> str:
    return _NOT_XML.sub("", prefix + path.as_posix().lstrip("/"))


def _apart(annotations: Iterable[Annotation]) -> Iterator[tuple[int, int, str]]:
    """In milliseconds. A tier allows no overlap, so each ends where the next one starts."""
    ordered = sorted(annotations)
    free = 0
    for index, (began, ended, text) in enumerate(ordered, 1):
        start = max(round(began * 1000), free)
        end = max(round(ended * 1000), start + _SHORTEST_MS)
        if index < len(ordered):
            end = min(end, round(ordered[index].start * 1000))
        free = max(end, start + 1)
        yield start, free, text

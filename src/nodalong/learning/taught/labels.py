"""What `teach` is given: a table of files and labels, or ELAN files."""

import logging
import math
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from nodalong.core.cues import is_own_cue
from nodalong.core.errors import InputError
from nodalong.files.tables import UNKNOWN, read_table
from nodalong.learning.sources.label_table import (
    FILE_COLUMNS,
    PERSON_COLUMNS,
    label_table_in,
    path_finder,
)
from nodalong.learning.taught.examples import NONE
from nodalong.records.codings import CodedEvent, corrected_only, read_codings

log = logging.getLogger(__name__)

_NAMING = "Name a cue with a dot in it, such as hand.wave, and other movement `none`."


class MarkedTrack(NamedTuple):
    """Whom marks are about: a person's number in a file, or else whoever is seen longest."""

    file: Path
    number: int | None = None


def read_marks(
    paths: Sequence[Path], names: Mapping[str, str]
) -> dict[MarkedTrack, list[CodedEvent]]:
    """`names` gives labels other names. A mark without times runs from minus to plus infinity."""
    marks: dict[MarkedTrack, list[CodedEvent]] = defaultdict(list)
    for path in (file for given in paths for file in _files(given)):
        read = _from_elan if path.suffix.lower() == ".eaf" else _from_table
        for track, mark in read(path, names):
            if mark not in marks[track]:
                marks[track].append(mark)
    if not {mark.label for listed in marks.values() for mark in listed} - {NONE}:
        raise InputError(f"no example of a cue is marked in {paths[0]}. {_NAMING}")
    return marks


def _files(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    table = label_table_in(path)
    if files := [table] if table else sorted(path.rglob("[!.]*.[eE][aA][fF]")):
        return corrected_only(files)
    raise InputError(f"{path} holds neither labels.csv nor ELAN files")


def _label(text: str, names: Mapping[str, str]) -> str | None:
    label = names.get(text.casefold(), text).casefold()
    return label if label == NONE or is_own_cue(label) else None


def _from_table(path: Path, names: Mapping[str, str]) -> Iterator[tuple[MarkedTrack, CodedEvent]]:
    table = read_table(path, (*FILE_COLUMNS, "label", *PERSON_COLUMNS))
    file, said = table.index(*FILE_COLUMNS), table.index("label", "cue")
    who, find = table.find(*PERSON_COLUMNS), path_finder(table)
    times = table.find("start_s", "start"), table.find("end_s", "end")
    for line, cells in table.rows():
        if cells[said].casefold() in ("", *UNKNOWN):
            log.warning("%s, line %d has no label, and is left out", path, line)
            continue
        if (label := _label(cells[said], names)) is None:
            raise table.error(line, f"{cells[said][:40]!r} cannot be a cue. {_NAMING}")
        if not (found := find(line, [cells[file]])):
            raise table.error(line, "no file is named")
        start, end = (math.nan if n is None else table.number(cells[n], line) for n in times)
        start, end = -math.inf if math.isnan(start) else start, math.inf if math.isnan(end) else end
        if end < start:
            raise table.error(line, f"it ends at {end:g} s, before its start at {start:g} s")
        person = "" if who is None or cells[who].casefold() in UNKNOWN else cells[who]
        yield MarkedTrack(found[0].resolve()), CodedEvent(label, start, end, person)


def _from_elan(path: Path, names: Mapping[str, str]) -> Iterator[tuple[MarkedTrack, CodedEvent]]:
    (coding,) = read_codings(path)
    if coding.video is None:
        raise InputError(f"the video that {path} links is missing. Put it beside that file.")
    if others := sorted({e.label[:30] for e in coding.events if not _label(e.label, names)}):
        log.info("%s: passing over labels that name no new cue (%s)", path, ", ".join(others[:8]))
    for event in coding.events:
        if label := _label(event.label, names):
            # On the tiers that `analyze` writes, a participant is only a number within one video.
            ours = re.match(r"person (\d{1,6}) ", event.tier)
            track = MarkedTrack(coding.video.resolve(), int(ours[1]) if ours else None)
            person = "" if ours and event.person == ours[1] else event.person
            yield track, CodedEvent(label, event.start, event.end, person)

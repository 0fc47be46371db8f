"""Reading what a coder marked: ELAN files, BORIS's projects and exports, and plain tables."""

import logging
import math
import os
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Any, NamedTuple
from urllib.parse import unquote
from xml.etree import ElementTree

import msgspec

from nodalong.core.errors import InputError
from nodalong.files.tables import Table, read_table

log = logging.getLogger(__name__)

MAX_BYTES = 256 << 20
LONGEST_S = 1e6  # Over eleven days. A time beyond it is a date, or is in another unit.
_LABEL = ("cue", "behavior", "behaviour", "label", "value", "code")
_START, _END = ("start_s", "start", "time", "onset"), ("end_s", "stop (s)", "end", "stop", "offset")
_PERSON = ("person", "subject", "participant")
_FILE = ("file", "media file name", "media file", "media file path")


class CodedEvent(NamedTuple):
    """One event, in seconds of its video. A point event starts and ends at once."""

    label: str
    start: float
    end: float
    person: str = ""
    tier: str = ""


@dataclass
class Coding:
    """The events that were marked in one video, which is called `name` and may be at `video`.

    `source` is that video as a table wrote it. `duration` is 0 if it is not known.
    """

    name: str
    video: Path | None = None
    events: list[CodedEvent] = field(default_factory=list)
    source: str = ""
    duration: float = 0.0


def read_codings(path: Path, label: str | None = None) -> list[Coding]:
    """One coding for each video that the file tells of. `label` names a table's column."""
    suffix = path.suffix.lower()
    if suffix == ".eaf":
        return [_read_elan(path)]
    return (
        _read_boris_project(path)
        if suffix == ".boris"
        else _read_events(path, [label] if label else _LABEL)
    )


def corrected_only(files: Sequence[Path]) -> list[Path]:
    """Without any `NAME.new.eaf`, which `analyze` wrote beside a file that a coder had changed."""
    later = {file.with_name(f"{file.stem}.new{file.suffix}") for file in files}
    for file in sorted(later.intersection(files)):
        log.warning("%s is passed over, for the corrected file beside it", file)
    return [file for file in files if file not in later]


def _content(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_BYTES:
            raise InputError(f"{path} is over the limit of {MAX_BYTES >> 20} MiB for a coding")
        return path.read_bytes()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from error


def _read_elan(path: Path) -> Coding:
    content = _content(path)
    try:
        root = ElementTree.fromstring(content)
        if root.tag != "ANNOTATION_DOCUMENT":
            raise ValueError("another kind of XML")
        links = root.findall("HEADER/MEDIA_DESCRIPTOR")
        link = min(links, key=lambda each: "audio" in each.get("MIME_TYPE", ""), default=None)
        told = {} if link is None else link.attrib
        events = _checked(_annotations(root, float(told.get("TIME_ORIGIN", 0)) / 1000))
    except (ElementTree.ParseError, LookupError, ValueError, RecursionError) as error:
        raise InputError(f"{path} is not an ELAN file, or is damaged or cut short") from error
    names = [told[key] for key in ("RELATIVE_MEDIA_URL", "MEDIA_URL") if told.get(key)]
    return Coding(_stem(names[0]) if names else path.stem, _find(names, path.parent), events)


def _annotations(root: ElementTree.Element, origin: float) -> Iterator[CodedEvent]:
    """Parts that have no times of their own take those of what they are part of."""
    slots = {s.attrib["TIME_SLOT_ID"]: s.get("TIME_VALUE") for s in root.iter("TIME_SLOT")}
    known = {each.attrib["ANNOTATION_ID"]: each for each in root.iterfind("TIER/ANNOTATION/*")}
    earlier, later = _filled(slots.items()), _filled(reversed(slots.items()))

    def span(annotation: ElementTree.Element) -> tuple[float, float]:
        if parent := annotation.get("ANNOTATION_REF"):
            return span(known[parent])
        start, end = (annotation.attrib[f"TIME_SLOT_REF{n}"] for n in (1, 2))
        return origin + earlier[start], origin + later[end]

    for tier in root.iter("TIER"):
        name, person = tier.get("TIER_ID", ""), tier.get("PARTICIPANT", "")
        for annotation in tier.iterfind("ANNOTATION/*"):
            # On a tier for one behaviour, coders often leave the annotations empty.
            label = annotation.findtext("ANNOTATION_VALUE", "").strip() or name
            yield CodedEvent(label, *span(annotation), person, name)


def _filled(slots: Iterable[tuple[str, str | None]]) -> dict[str, float]:
    times, last = {}, math.nan
    for name, milliseconds in slots:
        times[name] = last = last if milliseconds is None else float(milliseconds) / 1000
    return times


def _read_boris_project(path: Path) -> list[Coding]:
    content = _content(path)
    try:
        project: dict[str, Any] = msgspec.json.decode(content.removeprefix(b"\xef\xbb\xbf"))
        states = {b["code"] for b in project["behaviors_conf"].values() if "State" in b["type"]}
        codings = []
        for name, observation in project["observations"].items():
            videos = (observation.get("file") or {}).get("1") or []
            coding = Coding(_stem(videos[0]) if videos else name, _find(videos[:1], path.parent))
            begun: dict[tuple[str, str, str], float] = {}
            for time, subject, code, modifier, *_ in sorted(observation["events"]):
                if code in states and (subject, code, modifier) not in begun:
                    begun[subject, code, modifier] = time
                else:
                    start = begun.pop((subject, code, modifier), time)
                    coding.events += _checked([CodedEvent(str(code), start, time, str(subject))])
            for (_, code, _), time in begun.items():
                raise InputError(f"{path}: in {name}, {code} starts at {time:g} s and never stops")
            codings.append(coding)
    except (
        msgspec.DecodeError,
        LookupError,
        TypeError,
        ValueError,
        AttributeError,
        RecursionError,
    ) as error:
        raise InputError(f"{path} is not a BORIS project, or is damaged or cut short") from error
    return codings


def _checked(events: Iterable[CodedEvent]) -> list[CodedEvent]:
    if not all(map(_is_timed, listed := list(events))):
        raise ValueError("an event has impossible times")
    return listed


def _is_timed(event: CodedEvent) -> bool:
    return -LONGEST_S < event.start <= event.end < LONGEST_S


def _read_events(path: Path, label_names: Sequence[str]) -> list[Coding]:
    """A row is an event. In BORIS's tabular export, it may be an event's start or its stop."""
    table = read_table(path, (*_LABEL, *_START, *_END, *_PERSON, *_FILE, "observation id"))
    label, start = table.index(*label_names), table.index(*_START)
    end, edge = table.find(*_END), table.find("status", "behavior type")
    length = table.find("observation duration", "total duration", "total length")
    further = _PERSON, ("channel", "tier"), _FILE, ("observation id",), ("trial",)
    places = [table.find(*names) for names in further]
    modifiers = [n for n, name in enumerate(table.columns) if name.lower().startswith("modifier")]
    codings: dict[tuple[str, ...], Coding] = {}
    begun: dict[tuple[object, ...], tuple[int, float]] = {}
    for line, cells in table.rows():
        person, tier, file, observation, trial = ("" if n is None else cells[n] for n in places)
        if not (cells[label] or file):
            continue
        name = _stem(file) or observation or (f"{person}-trial-{trial:0>2}" if trial else path.stem)
        if (key := (name, file, observation)) not in codings:
            codings[key] = Coding(
                name, _find([file], path.parent, path.parent.parent, Path.cwd()), source=file
            )
            if (
                length is not None
                and 0 < (seconds := _seconds(table, cells[length], line)) < LONGEST_S
            ):
                codings[key].duration = seconds
        if not cells[label]:
            continue
        first = last = _seconds(table, cells[start], line)
        if math.isnan(first):
            raise table.error(line, f"{cells[label][:40]} has no time")
        state = key, person, cells[label], *(cells[n] for n in modifiers)
        kind = "" if edge is None or end is not None else cells[edge].upper()
        if kind == "START":
            if state in begun:
                raise table.error(begun[state][0], f"{cells[label]} starts and never stops")
            begun[state] = line, first
            continue
        if kind == "STOP":
            if state not in begun:
                raise table.error(line, f"{cells[label]} stops without having started")
            first = begun.pop(state)[1]
        elif end is not None and cells[end].upper() not in ("", "NA"):
            last = _seconds(table, cells[end], line)
        if not _is_timed(event := CodedEvent(cells[label], first, last, person, tier)):
            raise table.error(line, f"an event cannot run from {first:g} s to {last:g} s")
        codings[key].events.append(event)
    for line, _ in begun.values():
        raise table.error(line, "this behavior starts and never stops")
    return list(codings.values()) or [Coding(path.stem)]


def _seconds(table: Table, cell: str, line: int) -> float:
    """From seconds, or from hours:minutes:seconds."""
    parts = [table.number(part, line) for part in reversed(cell.split(":")[-3:])]
    return float(sum(part * 60**place for place, part in enumerate(parts)))


def _stem(name: str) -> str:
    return PureWindowsPath(unquote(name)).stem  # Which knows either kind of slash.


def _find(names: Iterable[str], *folders: Path) -> Path | None:
    """Where a link points, or else the file of that name beside the coding, as ELAN looks."""
    typed = [name.removeprefix("file:").replace("\\", "/") for name in names if name]
    # Windows' drives follow three slashes. A path on another machine is never looked at.
    typed = [n.removeprefix("///") if n[4:5] == ":" else n.replace("///", "/", 1) for n in typed]
    typed += [unquote(name) for name in typed]
    local = [name for name in typed if not name.startswith("//")]
    for name in (*local, *(name.rpartition("/")[2] for name in typed)):
        for folder in folders:
            if os.path.isfile(folder / name):  # noqa: PTH113 (a Path raises if the name is too long)
                return folder / name
    return None

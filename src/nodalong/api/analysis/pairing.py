"""Making two codings comparable: which video is which, who is who, and which labels count."""

import logging
import re
import tempfile
from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace
from itertools import takewhile
from pathlib import Path

from nodalong.api.analyze import analyze
from nodalong.core.cues import CUE_KINDS
from nodalong.core.errors import InputError, unknown_name
from nodalong.files.media import VIDEO_SUFFIXES
from nodalong.records.codings import CodedEvent, Coding, corrected_only, read_codings

log = logging.getLogger(__name__)

_CODINGS = (".eaf", ".boris", ".mcap"), (".csv", ".tsv"), VIDEO_SUFFIXES


def codings_in(path: Path) -> tuple[list[Coding], bool]:
    """A file's or folder's codings, and whether they are nodalong's own cues."""
    if (path / "cues.csv").is_file():
        path /= "cues.csv"
    files = _files_in(path) if path.is_dir() else [path]
    if files[0].suffix.lower() in VIDEO_SUFFIXES:
        with tempfile.TemporaryDirectory() as folder:
            result = analyze(files, folder)
            if result.failed:
                raise InputError(next(iter(result.failed.values())))
            return codings_in(result.cues)
    if files[0].suffix.lower() == ".mcap":
        return [_recorded(file) for file in files], True
    codings = [coding for file in files for coding in read_codings(file)]
    if path.name != "cues.csv" or not (summary := path.with_name("summary.csv")).is_file():
        return codings, path.name == "cues.csv"
    # The summary also has the files without any cue, and how long each person was seen.
    cued = {coding.source: coding for coding in codings}
    for seen in read_codings(summary, label="frames"):
        cued.setdefault(seen.source, replace(seen, events=[]))
        cued[seen.source].duration = max((event.end for event in seen.events), default=0.0)
    return [coding for source, coding in cued.items() if source], True


def _files_in(folder: Path) -> list[Path]:
    files = corrected_only(sorted(file for file in folder.rglob("[!.]*") if file.is_file()))
    for suffixes in _CODINGS:
        if found := [file for file in files if file.suffix.lower() in suffixes]:
            return [file for file in found if file.suffix.lower() == found[0].suffix.lower()]
    raise InputError(f"{folder} holds no ELAN or BORIS files, recordings or videos")


def _recorded(path: Path) -> Coding:
    from nodalong.records.recording.reader import Recording
    from nodalong.runtime.whole_cues import whole_cues

    cues = whole_cues(recording := Recording(path))
    events = [CodedEvent(cue.kind, cue.start, cue.end) for cue in cues]
    return Coding(path.stem, None, events, duration=recording.summary.duration)


def paired(first: Sequence[Coding], second: Sequence[Coding]) -> list[tuple[Coding, Coding]]:
    """By their videos, or else their names. One coding on each side is of the same video."""
    if len(first) == len(second) == 1:
        if first[0].video and second[0].video and first[0].name != second[0].name:
            log.warning("%s is compared with %s, another video", first[0].name, second[0].name)
        return [(first[0], second[0])]
    pairs = []
    for other in second:
        named = [one for one in first if one.name.casefold() == other.name.casefold()]
        same = [
            one for one in first if one.video and other.video and one.video.samefile(other.video)
        ]
        if len(found := same or named) > 1:
            raise InputError(f"the first side has {len(found)} codings of {other.name}. Give one.")
        pairs += [(one, other) for one in found]
    for one, count in Counter(id(one) for one, _ in pairs).items():
        if count > 1:
            name = next(coding.name for coding in first if id(coding) == one)
            raise InputError(f"the second side has {count} codings of {name}. Give one.")
    used = {id(coding) for pair in pairs for coding in pair}
    alone = ", ".join([c.name for c in (*first, *second) if id(c) not in used][:8])
    if not pairs:
        raise InputError(f"the two sides have no video in common. They tell of {alone or 'none'}")
    if alone:
        log.warning("Left out, since only one side coded them: %s", alone)
    return pairs


def names_of(pairs: Sequence[tuple[Coding, Coding]]) -> list[str]:
    """Videos with one name, such as `P01/cam` and `P02/cam`, keep the folders that differ."""
    named = [other if other.video else one for one, other in pairs]
    folders = defaultdict(list)
    for coding in named:
        if coding.video:
            folders[coding.name].append(coding.video.resolve().parent)

    def name_of(coding: Coding) -> str:
        alike = folders[coding.name]
        if not coding.video or len(alike) < 2:
            return coding.name
        levels = zip(*(folder.parts for folder in alike), strict=False)
        shared = len(list(takewhile(lambda level: len(set(level)) == 1, levels)))
        own = coding.video.resolve().parent.parts[shared:]
        return "/".join([*own, coding.name if own else coding.video.name])

    return [name_of(coding) for coding in named]


def label_key(label: str) -> str:
    """`Look away` and `look_away` are one label."""
    return re.sub(r"[\s-]+", "_", label.strip().casefold())


def relabelled(
    side: Sequence[Coding], names: Mapping[str, str], tiers: Collection[str]
) -> list[Coding]:
    """A side that has none of the `tiers` stays whole, since they are then the other side's."""
    whole = not any(event.tier in tiers for coding in side for event in coding.events)

    def events(coding: Coding) -> list[CodedEvent]:
        keys = ((label_key(e.label), e) for e in coding.events if whole or e.tier in tiers)
        return [event._replace(label=names.get(key, key)) for key, event in keys]

    return [replace(coding, events=events(coding)) for coding in side]


def labels_to_compare(
    used: tuple[set[str], set[str]], ours: tuple[bool, bool], asked: Collection[str]
) -> list[str]:
    """Those asked for, or else all that both sides could have given."""
    for label in asked:
        if label not in used[0] | used[1] | set(CUE_KINDS):
            raise unknown_name("label", label, used[0] | used[1])
    if asked:
        return sorted(set(asked))
    if ours[0] == ours[1]:
        labels = used[0] | used[1] if used[0] & used[1] or not all(used) else set()
    else:  # A coder looked for some cues only, and nodalong for all of its own, found or not.
        own, coded = used if ours[0] else used[::-1]
        labels = coded & (own | set(CUE_KINDS))
    if not labels:
        lists = (", ".join(sorted(label[:30] for label in side)[:12]) or "none" for side in used)
        raise InputError(
            "the two sides have no label in common. The first has {}, and the second {}. "
            "Join them with --map LABEL=CUE.".format(*lists)
        )
    return sorted(labels)


def with_same_people(
    name: str, first: list[CodedEvent], second: list[CodedEvent], people: Mapping[str, str]
) -> tuple[list[CodedEvent], list[CodedEvent]]:
    """The events, with the second side's names for people, or with none if each side has one."""
    if people:
        first = [e._replace(person=people[e.person]) for e in first if e.person in people]
        if any(event.person for event in second):
            return first, [event for event in second if event.person in people.values()]
    ones, others = ({event.person for event in events} for events in (first, second))
    if max(len(ones), len(others)) > 1 and not people:
        if ones == others or not (ones and others) or ones & others - {""}:
            return first, second
        lists = (", ".join(sorted(who or "unnamed" for who in side)) for side in (ones, others))
        log.warning(
            "%s: people are not told apart, since the sides name them differently (%s; %s). "
            "Say who is who with --person FIRST=SECOND.",
            *(name, *lists),
        )
    return [e._replace(person="") for e in first], [e._replace(person="") for e in second]

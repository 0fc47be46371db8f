"""Comparing nodalong's cues with a coder's, or two coders with each other."""

import logging
import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nodalong.api.analysis.pairing import (
    codings_in,
    label_key,
    labels_to_compare,
    names_of,
    paired,
    relabelled,
    with_same_people,
)
from nodalong.core.errors import InputError, unknown_name
from nodalong.core.value import Array
from nodalong.files.output import OutputFolder
from nodalong.learning.agreement import (
    CodedPair,
    LabelAgreement,
    cohen_kappa,
    disagreements_in,
    event_kappa,
    event_table,
    frame_table,
    label_agreement,
)
from nodalong.records.codings import LONGEST_S, Coding
from nodalong.reports.agreement import FILES, ComparedVideo, length_of, write_agreement

log = logging.getLogger(__name__)

MAX_LABELS = 200


@dataclass(frozen=True)
class Agreement:
    """How well two codings of some `files` agree, on each of the `labels` and `overall`.

    `event_kappa` counts events that only one side has, and `event_kappa_linked` does not. A figure
    that is undefined is None. Labels that are `left_out` are those of one side alone.
    """

    files: int
    labels: dict[str, LabelAgreement]
    overall: LabelAgreement
    event_kappa: float | None
    event_kappa_linked: float | None
    disagreements: int
    left_out: list[str]
    report: Path


def agreement(
    first: str | os.PathLike[str],
    second: str | os.PathLike[str],
    out: str | os.PathLike[str] = "agreement",
    *,
    names: Mapping[str, str] | None = None,
    labels: Collection[str] = (),
    tiers: Collection[str] = (),
    people: Mapping[str, str] | None = None,
    overlap: float = 0.6,
    frame: float = 0.04,
    duration: float | None = None,
) -> Agreement:
    """Compare two codings, and write two tables and a page of the disagreements into `out`.

    Each is a video, `analyze`'s results, a recording, an ELAN or BORIS file, or a folder of such.
    `second` is the reference. `names` renames labels, and `people` gives the second side's name for
    each person of the first. Events are linked if they share `overlap` of the longer one.
    """
    _check_ranges(overlap, frame, duration)
    output = OutputFolder(Path(out))
    output.require_free(FILES)
    (ones, first_ours), (others, second_ours) = codings_in(Path(first)), codings_in(Path(second))
    renamed = {label_key(old): label_key(new) for old, new in (names or {}).items()}
    _require_known("label", renamed, (label_key(e.label) for c in ones + others for e in c.events))
    _require_known("tier", tiers, (e.tier for c in ones + others for e in c.events if e.tier))
    _require_known("person", people or (), (e.person for c in ones for e in c.events))
    codings = paired(relabelled(ones, renamed, tiers), relabelled(others, renamed, tiers))
    used = [{e.label for pair in codings for e in pair[side].events} for side in (0, 1)]
    asked = [renamed.get(key, key) for key in map(label_key, labels)]
    chosen = labels_to_compare((used[0], used[1]), (first_ours, second_ours), asked)
    if len(chosen) > MAX_LABELS:
        raise InputError(f"there are over {MAX_LABELS} labels. Choose with --tier or --label.")
    if left_out := sorted((used[0] | used[1]) - set(chosen)):
        log.info("Not compared: %s", ", ".join(label[:30] for label in left_out[:12]))

    videos = [
        _compared(name, *pair, chosen, people or {}, overlap, duration)
        for name, pair in zip(names_of(codings), codings, strict=True)
    ]
    pairs = [video.pair for video in videos]
    table = event_table(pairs, chosen, overlap)
    by_label, overall = _by_label(pairs, chosen, table, frame)
    kappas = event_kappa(table), cohen_kappa(table[:-1, :-1])
    sides = _side_names(Path(first), Path(second))
    with output.replacing(whole=False) as draft:
        method = {"overlap": overlap, "frame": frame, "left_out": left_out}
        write_agreement(draft, sides, videos, by_label, overall, kappas, table, method)
    count = sum(len(video.disagreements) for video in videos)
    page = output.placed[FILES[0]]
    return Agreement(len(videos), by_label, overall, *kappas, count, left_out, page)


def _check_ranges(overlap: float, frame: float, duration: float | None) -> None:
    for name, value, low, high in (
        ("overlap", overlap, 0.01, 1),
        ("frame", frame, 0.001, 60),
        ("duration", 1 if duration is None else duration, 0.01, LONGEST_S),
    ):
        if not low <= value <= high:
            raise InputError(f"--{name} must be from {low:g} to {high:g}, and not {value:g}")


def _require_known(kind: str, given: Iterable[str], present: Iterable[str]) -> None:
    known = set(present)
    for name in given:
        if name not in known:
            raise unknown_name(kind, name, sorted(known)[:40])


def _compared(
    name: str,
    one: Coding,
    other: Coding,
    labels: Sequence[str],
    people: Mapping[str, str],
    overlap: float,
    duration: float | None,
) -> ComparedVideo:
    video = other.video or one.video
    last = max((event.end for event in one.events + other.events), default=0.0)
    known = duration or (video and length_of(video)) or max(one.duration, other.duration)
    if not known:
        log.warning(
            "%s: its video is not at hand, so frame kappa counts the %.1f s up to the last event. "
            "--duration says how long it is.",
            *(name, last),
        )
    until = duration or LONGEST_S
    first, second = (
        [
            e._replace(end=min(e.end, until))
            for e in c.events
            if e.label in labels and e.start < until
        ]
        for c in (one, other)
    )
    sides = with_same_people(name, first, second, people)
    pair = CodedPair(name, *sides, duration or max(known, last))
    return ComparedVideo(pair, video, disagreements_in(pair, overlap))


def _by_label(
    pairs: Sequence[CodedPair], labels: Sequence[str], table: Array, frame: float
) -> tuple[dict[str, LabelAgreement], LabelAgreement]:
    """Each label's figures, and those of all together."""
    frames = [frame_table(pairs, label, frame) for label in labels]
    counts = np.c_[table.sum(axis=1), table.sum(axis=0), table.diagonal()][:-1]
    by_label = {
        label: label_agreement(row[0], row[1], row[2], [own])
        for label, row, own in zip(labels, counts.tolist(), frames, strict=True)
    }
    first, second, matched = counts.sum(axis=0).tolist()
    return by_label, label_agreement(first, second, matched, frames)


def _side_names(first: Path, second: Path) -> tuple[str, str]:
    return (first.name, second.name) if first.name != second.name else (str(first), str(second))

"""How well two codings of the same videos agree, event by event and frame by frame.

Event kappa follows EasyDIAg (Holle and Rein, 2015), as ELAN does. The second coding is the
reference for precision and recall.
"""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.records.codings import CodedEvent

POINT_S = 0.5  # How far from an event a point event may be, and still mark it.
_INSTANT_S = 0.05  # ELAN has no instants, so it stores one as a frame.


@dataclass(frozen=True)
class CodedPair:
    """Both codings of one video, which was coded for `duration` seconds."""

    name: str
    first: Sequence[CodedEvent]
    second: Sequence[CodedEvent]
    duration: float


class Disagreement(NamedTuple):
    """One or both codings' events, at a place where the codings differ."""

    file: str
    kind: str
    first: CodedEvent | None
    second: CodedEvent | None

    @property
    def span(self) -> tuple[float, float]:
        events = [event for event in (self.first, self.second) if event]
        return min(event.start for event in events), max(event.end for event in events)


@dataclass(frozen=True)
class LabelAgreement:
    """Counts of each coding's events, and of those that `matched`. None is undefined."""

    first: int
    second: int
    matched: int
    precision: float | None
    recall: float | None
    f1: float | None
    frame_kappa: float | None


def links_in(
    pair: CodedPair, overlap: float
) -> Iterator[tuple[CodedEvent | None, CodedEvent | None]]:
    """Each event, with its partner or None. Links are one to one, and best first.

    Events of one label are linked before others, since a nod and a smile may come together.
    """
    first, second = dict(enumerate(pair.first)), dict(enumerate(pair.second))
    for i, j in _best_links(first, second, lambda a, b: _share(a, b) >= overlap - 1e-9):
        yield first.pop(i), second.pop(j)
    yield from ((event, None) for event in first.values())
    yield from ((None, event) for event in second.values())


def disagreements_in(pair: CodedPair, overlap: float) -> list[Disagreement]:
    """In order of time. Unlinked events of one label that touch differ only in their timing."""
    links = list(links_in(pair, overlap))
    found = [
        Disagreement(pair.name, "label", a, b) for a, b in links if a and b and a.label != b.label
    ]
    first = {n: a for n, (a, b) in enumerate(links) if a and not b}
    second = {n: b for n, (a, b) in enumerate(links) if b and not a}
    for i, j in _best_links(first, second, lambda a, b: a.label == b.label and _share(a, b) > 0):
        found.append(Disagreement(pair.name, "timing", first.pop(i), second.pop(j)))
    found += (Disagreement(pair.name, "first only", event, None) for event in first.values())
    found += (Disagreement(pair.name, "second only", None, event) for event in second.values())
    return sorted(found, key=lambda each: each.span)


def event_table(pairs: Sequence[CodedPair], labels: Sequence[str], overlap: float) -> Array:
    """Links by the first coding's label and the second's. The last row and column are unlinked."""
    table = np.zeros((len(labels) + 1,) * 2, int)
    places = {label: place for place, label in enumerate(labels)}
    for link in (link for pair in pairs for link in links_in(pair, overlap)):
        table[tuple(places[event.label] if event else -1 for event in link)] += 1
    return table


def frame_table(pairs: Sequence[CodedPair], label: str, frame: float) -> Array:
    """Frames (2, 2) by whether each coding shows the label."""
    table = np.zeros((2, 2), int)
    for pair in pairs:
        for person in {event.person for event in (*pair.first, *pair.second)} or {""}:
            # Counted between changes, so that the cost does not grow with the number of frames.
            changes = Counter[int](), Counter[int]()
            for events, steps in zip((pair.first, pair.second), changes, strict=True):
                for event in (e for e in events if (e.label, e.person) == (label, person)):
                    steps[start := round(event.start / frame)] += 1
                    steps[max(round(event.end / frame), start + 1)] -= 1
            ones = others = 0
            edges = {0, round(pair.duration / frame), *changes[0], *changes[1]}
            for here, following in pairwise(sorted(edges)):
                ones, others = ones + changes[0][here], others + changes[1][here]
                table[int(ones > 0), int(others > 0)] += following - here
    return table


def label_agreement(
    first: int, second: int, matched: int, frames: Sequence[Array]
) -> LabelAgreement:
    """With several labels' tables of `frames`, agreement and chance are each summed over them."""
    shares = (matched, first), (matched, second), (2 * matched, first + second)
    precision, recall, f1 = (round(part / whole, 4) if whole else None for part, whole in shares)
    kappa = _kappa(np.sum(frames, axis=0), np.sum([_by_chance(each) for each in frames], axis=0))
    return LabelAgreement(first, second, matched, precision, recall, f1, kappa)


def cohen_kappa(table: Array) -> float | None:
    return _kappa(table, _by_chance(table))


def event_kappa(table: Array) -> float | None:
    """Nobody can agree that nothing happened, so chance is fitted with that cell held at zero."""
    expected = np.ones(table.shape)
    expected[-1, -1] = 0
    for _ in range(2000):
        for axis in 1, 0:
            sums = expected.sum(axis=axis, keepdims=True)
            expected *= table.sum(axis=axis, keepdims=True) / np.maximum(sums, 1e-300)
    return _kappa(table, expected) if len(table) > 2 else None  # One label leaves no choice.


def _by_chance(table: Array) -> Array:
    return np.outer(table.sum(axis=1) / max(table.sum(), 1), table.sum(axis=0))


def _kappa(table: Array, expected: Array) -> float | None:
    total, agreed, chance = table.sum(), np.trace(table), np.trace(expected)
    return round(float((agreed - chance) / (total - chance)), 4) if total - chance > 1e-6 else None


def _share(one: CodedEvent, other: CodedEvent) -> float:
    """Their overlap, as a share of the longer. A point event agrees wholly with what it marks."""
    shared = min(one.end, other.end) - max(one.start, other.start)
    shorter, longer = sorted((one.end - one.start, other.end - other.start))
    if shorter < _INSTANT_S:
        return 1 + (POINT_S + min(shared, 0)) if shared >= -POINT_S else 0.0
    return shared / longer


def _best_links(
    first: dict[int, CodedEvent],
    second: dict[int, CodedEvent],
    allowed: Callable[[CodedEvent, CodedEvent], bool],
) -> list[tuple[int, int]]:
    keys = np.array(list(second), int)
    starts, ends = np.array([(e.start, e.end) for e in second.values()]).reshape(-1, 2).T
    candidates = [
        (a.label != b.label, -_share(a, b), i, j)
        for i, a in first.items()
        for j in keys[(starts <= a.end + POINT_S) & (ends >= a.start - POINT_S)].tolist()
        if a.person == (b := second[j]).person and allowed(a, b)
    ]
    links: dict[int, int] = {}
    taken: set[int] = set()
    for *_, i, j in sorted(candidates):
        if i not in links and j not in taken:
            links[i] = j
            taken.add(j)
    return list(links.items())

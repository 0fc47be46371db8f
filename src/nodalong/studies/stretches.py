"""Sets of time, as sorted stretches that do not touch."""

import math
from bisect import bisect_right
from collections.abc import Iterable
from typing import TypeAlias

Stretches: TypeAlias = list[tuple[float, float]]


def united(spans: Iterable[tuple[float, float]]) -> Stretches:
    joined: Stretches = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = joined[-1][0], max(end, joined[-1][1])
        elif end > start:
            joined.append((start, end))
    return joined


def overlap(some: Stretches, others: Stretches) -> Stretches:
    return united((max(a, c), min(b, d)) for a, b in some for c, d in others if c < b and a < d)


def length(stretches: Stretches) -> float:
    return float(sum(end - start for start, end in stretches))


def within(time: float, stretches: Stretches) -> bool:
    at = bisect_right(stretches, (time, math.inf))
    return at > 0 and time < stretches[at - 1][1]

"""Head gestures and smiles, as smooth curves through their turning points."""

import math
from bisect import bisect_right
from dataclasses import dataclass
from itertools import accumulate

import numpy as np

from nodalong.sim.people.populations import Traits

YAW, PITCH, ROLL, SMILE, LIPS = range(5)

# Kihara, Fukushima and Naemura (2016): runs of one to five nods, and 96% of cycles in 0.17-0.57 s.
_NOD_RUNS = (55, 24, 12, 3, 2)
_NOD_CYCLE, _CYCLE_SPREAD = 0.31, 0.25
# Mori, Den and Jokinen (2025): cycles shrink along a run, and longer runs start larger. The amounts
# are guesses, as is everything about shakes and held poses.
_SHRINK, _GROWTH_PER_CYCLE = 0.78, 0.1
_SHAKE_RUNS = (15, 50, 25, 10)
_SHAKE_CYCLE, _SHAKE_TO_NOD = 0.48, 2.0
# The channel, the direction (0 for either), the usual degrees and the seconds held.
_POSES = {
    "head_up": (PITCH, -1, 18.0, 0.6),
    "head_down": (PITCH, 1, 22.0, 2.0),
    "tilt": (ROLL, 0, 16.0, 1.6),
    "look_away": (YAW, 0, 45.0, 3.0),
}


@dataclass(frozen=True, slots=True, eq=False)
class Movement:
    """One channel's offset from rest. It eases between `values`, which begin and end at zero."""

    channel: int
    times: tuple[float, ...]
    values: tuple[float, ...]

    def at(self, time: float) -> float:
        i = bisect_right(self.times, time)
        if not 0 < i < len(self.times):
            return 0.0
        share = (time - self.times[i - 1]) / (self.times[i] - self.times[i - 1])
        before = self.values[i - 1]
        return before + (self.values[i] - before) * (1 - math.cos(math.pi * share)) / 2

    def add_to(self, channels: list[float], time: float) -> None:
        channels[self.channel] += self.at(time)


@dataclass(frozen=True)
class GestureStyle:
    """How to make a gesture. What is None comes from the person and from chance."""

    size_deg: float | None = None
    cycles: int | None = None
    hold: float | None = None
    emphasis: float = 1.0  # Above 1 it is larger and longer.


class Mover:
    """Makes one person's gestures, no two alike."""

    def __init__(self, traits: Traits, rng: np.random.Generator) -> None:
        self._traits = traits
        self._rng = rng

    def gesture(self, kind: str, start: float, manner: GestureStyle) -> Movement:
        if kind == "nod":
            return self._nod(start, manner)
        if kind == "shake":
            return self._shake(start, manner)
        if kind == "smile":
            level = min(0.8 * manner.emphasis * self._vary(0.1), 1.0)
            return self._held(SMILE, start, level, manner.hold or 1.8 * self._vary(0.25))
        channel, direction, degrees, hold = _POSES[kind]
        # Large movements differ less between people than nods do.
        scale = (self._traits.gesture_size_deg / Traits().gesture_size_deg) ** 0.4
        size = math.radians(manner.size_deg or degrees * scale * self._vary(0.1))
        size = min(size * math.sqrt(manner.emphasis), math.pi / 2)
        hold = manner.hold or hold * self._vary(0.25)
        return self._held(channel, start, size * (direction or self._side()), hold)

    def fidget(self, start: float) -> Movement:
        """A glance or a shift of the head that means nothing."""
        channel = self._pick((50, 25, 25))
        size = math.radians((7.0, 3.5, 3.5)[channel]) * self._vary(0.4) * self._side()
        return self._held(channel, start, size, 1.2 * self._vary(0.6))

    def _nod(self, start: float, manner: GestureStyle) -> Movement:
        cycles = self._cycles(manner, _NOD_RUNS)
        size = self._size(manner, 1 + _GROWTH_PER_CYCLE * (cycles - 1))
        values = [depth for i in range(cycles) for depth in (size * _SHRINK**i, 0.0)]
        half = self._period(_NOD_CYCLE, size / math.radians(8)) / 2
        return _through(PITCH, start, [half * self._vary(0.08) for _ in values], values)

    def _shake(self, start: float, manner: GestureStyle) -> Movement:
        cycles = self._cycles(manner, _SHAKE_RUNS)
        size = self._size(manner, _SHAKE_TO_NOD)
        first = self._side() * size / 2
        values = [first * side * _SHRINK**i for i in range(cycles) for side in (1, -1)]
        half = self._period(_SHAKE_CYCLE, size / math.radians(16)) / 2
        spans = [0.7 * half, *(half * self._vary(0.08) for _ in values[1:]), 0.8 * half]
        return _through(YAW, start, spans, [*values, 0.0])

    def _held(self, channel: int, start: float, size: float, hold: float) -> Movement:
        rise = 0.4 * self._vary(0.2) / self._traits.gesture_speed
        return _through(channel, start, [rise, hold, 1.4 * rise], [size, 0.94 * size, 0.0])

    def _cycles(self, manner: GestureStyle, runs: tuple[int, ...]) -> int:
        return (manner.cycles or 1 + self._pick(runs)) + (manner.emphasis > 1)

    def _size(self, manner: GestureStyle, ratio: float) -> float:
        usual = self._traits.gesture_size_deg * ratio * self._vary(0.2)
        return math.radians(min((manner.size_deg or usual) * manner.emphasis, 90.0))

    def _period(self, usual: float, relative_size: float) -> float:
        """Larger swings take longer."""
        slowing = math.pow(max(relative_size, 1.0), 0.35)
        return usual * slowing * self._vary(_CYCLE_SPREAD) / self._traits.gesture_speed

    def _vary(self, spread: float) -> float:
        return math.exp(spread * min(max(self._rng.standard_normal(), -2.5), 2.5))

    def _side(self) -> int:
        return 1 if self._rng.random() < 0.5 else -1

    def _pick(self, weights: tuple[int, ...]) -> int:
        return bisect_right(list(accumulate(weights)), self._rng.random() * sum(weights))


def _through(channel: int, start: float, spans: list[float], values: list[float]) -> Movement:
    return Movement(channel, tuple(accumulate(spans, initial=start)), (0.0, *values))

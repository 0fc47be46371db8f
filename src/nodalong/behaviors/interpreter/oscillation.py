"""What nods and shakes share: swings of one angle that follow each other to and fro."""

import math
from collections import deque
from collections.abc import Callable
from itertools import pairwise
from typing import NamedTuple

from nodalong.behaviors.interpreter.angle import DEGREE, Angle, Swing
from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.clarity import HeadHistory
from nodalong.behaviors.interpreter.meanings import Evidence, Sign
from nodalong.behaviors.interpreter.movement import HeadMotion, measure
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.core.percepts import Face

SHORTEST_BEAT = 0.06  # Seconds. Half a cycle at 8 Hz is faster than a neck.
MOST_SWINGS = 14  # That are kept. A lowered head may bounce several times before it comes up.
PAUSE = 0.3  # Seconds of stillness that end a gesture.
# These are guesses.
WALKING_BOB = 15 * DEGREE  # The most that walking, and looking where one goes, moves the head.
ABOVE_GAIT = 1.4  # How many times the motion of a stride a smaller gesture must be.
MEANT = -1.0  # The log odds from which a movement that the rules refuse is a gesture after all.
# In a track this rough from frame to frame, in degrees, a gesture must be this many times larger.
ROUGH, ABOVE_ROUGH = 0.6, 30.0
PLAIN = 0.55  # Of the motion on its own axis. With less on the other, that margin shrinks.
LEAN_PER_RADIAN = 0.17  # Metres that a nod carries the head, about the neck's length.


def run_edge(source: str, trigger: str) -> Edge:
    return Edge(source, trigger, "reported", "is_repeated", "report_run")


COMMON = (
    Edge("out", "swing", "back", "is_reversal"),
    Edge("back", "swing", "out", "is_fresh_start"),
    Edge("reported", "swing", "out", "has_died_away"),
    *(Edge(state, "rest", "still") for state in ("out", "back", "reported")),
)


class Context(NamedTuple):
    """What the nod's and the shake's machines share."""

    settings: InterpreterSettings
    evidence: Evidence
    faces: deque[Face]  # The last few seconds.
    history: HeadHistory
    is_walking: Callable[[], bool]
    odds: Callable[[str, float], float]  # That a cue of this kind and start would be meant.


class Oscillation:
    """Follows the swings of one angle."""

    chart: Chart

    def __init__(self, angle: Angle, context: Context) -> None:
        self.state = self.chart.initial
        self._swings: list[Swing] = []
        self._angle, self._context, self._settings = angle, context, context.settings
        self._now = 0.0
        self._reported = 0.0  # The size of the gesture that was last reported.
        self._lively = 0.0  # When it last made a swing worth the name.
        self._announced: tuple[str, Sign] | None = None

    def update(self, now: float, swing: Swing | None) -> None:
        if swing:
            self._now = now
            self._take(swing)
        elif self._swings and not self._angle.direction and self._has_paused(now):
            self.rest(now)

    def rest(self, now: float) -> None:
        self._now = now
        self.chart.fire(self, "rest")
        self._swings.clear()
        self._finish()

    def _has_paused(self, now: float) -> bool:
        return now - self._swings[-1].end > PAUSE

    def _finish(self) -> None:
        if self._announced:
            (name, sign), self._announced = self._announced, None
            self._context.evidence.finish(name, sign, max(sign.end, self._lively), self._now)

    def moving_since(self) -> float:
        """The start of swings that may yet become a gesture, or infinity."""
        if self.state == "reported" or not (self._swings or self._angle.direction):
            return math.inf
        floor = self._floor(self._settings.nod_deg)
        for swing in self._swings[-2:]:
            if swing.size > floor:
                return swing.start
        return self._angle.swinging_since(floor)

    def lively_until(self, start: float) -> float:
        """How far the gesture that began at `start` has got, or `start` once it is over."""
        return self._lively if self._announced and self._announced[1].start == start else start

    def is_reversal(self) -> bool:
        return len(self._swings) > 1 and self._beats(2)[0] < self._settings.longest_period / 2

    def is_fresh_start(self) -> bool:
        return not self.is_reversal()

    def has_died_away(self) -> bool:
        """Or has given way to another movement: one that is out of step, or far larger."""
        *earlier, last = self._swings[-3:]
        longest = self._settings.longest_period / 2
        if last.end - self._lively > longest:
            return True
        if not earlier or last.start < self._announced_until():
            return False
        *before, beat = self._beats(3)
        out_of_step = beat > max(longest, 1.6 * sum(before))
        return out_of_step or last.size > 2.5 * max(each.size for each in earlier)

    def _announced_until(self) -> float:
        return self._announced[1].end if self._announced else -math.inf

    def report_run(self) -> None:
        self._report(self.chart.name, 3)

    def _take(self, swing: Swing) -> None:
        swings = self._swings
        if swings and not swings[-1].finished:
            swings.pop()
        if swings and swings[-1].travel * swing.travel > 0:
            swing = _joined(swings.pop(), swing)
        swings.append(swing)
        del swings[:-MOST_SWINGS]
        lively, was_reported = self._lively, self.state == "reported"
        if swing.size > max(0.15 * self._reported, self._floor(self._settings.swing_deg)):
            self._lively = swing.end if swing.finished or not was_reported else lively
        self.chart.fire(self, "swing" if swing.finished else "rebound")
        if self.state != "reported":
            if was_reported:  # This swing begins something else.
                self._lively = lively
                del swings[:-1]
            self._finish()

    def _floor(self, degrees: float) -> float:
        return max(degrees * DEGREE, self._settings.noise_margin * self._angle.noise)

    def _sizes(self, count: int) -> list[float]:
        return sorted(swing.size for swing in self._swings[-count:])

    def _beats(self, count: int) -> list[float]:
        """The half cycles within the last `count` swings."""
        return [b.middle - a.middle for a, b in pairwise(self._swings[-count:])]

    def _is_run(self, evenness: float, longest_beat: float = 0.0) -> bool:
        """Three swings of like size, at the pace of a gesture, that are not the gait's."""
        if len(self._swings) < 3:
            return False
        settings, (small, middle, large) = self._settings, self._sizes(3)
        longest = max(settings.longest_period / 2, longest_beat)
        return (
            small > max(settings.swing_deg * DEGREE, evenness * large)
            and (small + middle) / 2 > self._floor(settings.swing_deg)
            and large > 2 * settings.swing_deg * DEGREE
            and all(SHORTEST_BEAT < beat < longest for beat in self._beats(3))
            and not self._is_gait(middle, 3)
        )

    def _is_gait(self, size: float, count: int) -> bool:
        """While they walk, a gesture must stand out from the stride before it."""
        if size >= WALKING_BOB or not self._context.is_walking():
            return False
        usual = self._context.history.usual_swing(self.chart.name, self._swings[-count].start)
        return size < ABOVE_GAIT * usual

    def _is_above(self, jitter: float, size: float, off_axis: float) -> bool:
        """Noise may come in a burst, or before the track has shown how much it has."""
        if size < self._settings.noise_margin * jitter:
            return False
        rough = self._context.history.roughness(self._now - 3)
        # Noise goes every way, so a movement that keeps to its own axis needs less.
        margin = ABOVE_ROUGH * min(max(off_axis / PLAIN, 0.3), 1.0)
        return rough < ROUGH or size > margin * rough * DEGREE

    def _movement(self, count: int) -> HeadMotion:
        return measure(self._context.faces, self._swings[-count].start, self._swings[-1].end)

    def _report(self, name: str, count: int) -> None:
        first, last, sizes = self._swings[-count], self._swings[-1], self._sizes(count)
        self._reported, self._lively = sizes[-1], last.end
        margin = max(sum(sizes) / count / self._floor(self._settings.nod_deg), 1.0)
        sign = Sign(first.start, last.end, 1 - 0.5 / margin**2)
        self._context.evidence.report(name, sign, self._now, lasting=True)
        self._announced = name, sign


def _joined(first: Swing, second: Swing) -> Swing:
    """A swing that faltered and went on."""
    travel = first.travel + second.travel
    middle = max(first, second, key=lambda swing: swing.size).middle
    return Swing(first.start, middle, second.end, travel, second.finished)

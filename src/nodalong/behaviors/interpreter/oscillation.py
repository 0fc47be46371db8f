"""Nods and shakes: swings of one angle that follow each other to and fro."""

import math
from collections import deque
from collections.abc import Callable
from itertools import accumulate, pairwise
from typing import NamedTuple

from nodalong.behaviors.interpreter.angle import DEGREE, Angle, Swing
from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.clarity import HeadHistory
from nodalong.behaviors.interpreter.meanings import Evidence, Sign
from nodalong.behaviors.interpreter.movement import HeadMotion, measure
from nodalong.behaviors.interpreter.settings import InterpreterSettings
from nodalong.behaviors.interpreter.shake_scorer import ShakeFeatures, ShakeJudge
from nodalong.core.percepts import Face

SHORTEST_BEAT = 0.06  # Seconds. Half a cycle at 8 Hz is faster than a neck.
MOST_SWINGS = 14  # That are kept. A lowered head may bounce several times before it comes up.
PAUSE = 0.3  # Seconds of stillness that end a gesture.
# These are guesses.
WALKING_BOB = 15 * DEGREE  # The most that walking, and looking where one goes, moves the head.
ABOVE_GAIT = 1.4
SLOW_NOD = 10 * DEGREE  # A nod this large may take twice as long as a tiny one.
LOWERED = 0.55  # Seconds for which a nod may stay down.
SLOWEST_DIP = 1.8  # Seconds from the middle of a nod's way down to the middle of its way up.
SLOWEST_SWAY = 0.9  # The same, for a shake.
MEANT = -1.0  # The log odds from which a movement that the rules refuse is a gesture after all.
WIDE_LOOK = 65 * DEGREE  # Swings this wide are looks to each side, unless they go on.
# In a track this rough from frame to frame, in degrees, a gesture must be this many times larger.
ROUGH, ABOVE_ROUGH = 0.6, 30.0
LEAN_PER_RADIAN = 0.17  # Metres that a nod carries the head, about the neck's length.
RANGE_ERROR = 0.025  # Of the distance.
SLOW_LEAN = 0.6  # The share of those two that a slow nod is allowed.
SWAY = 0.01  # Metres that the body may move aside during a shake.
FLUTTER = 0.8  # Of the smile score. Sobbing, or a hand over the mouth, upsets the measured pitch.
SMILE_CHANGE, SMILE_SHIFT = 0.5, 3 * DEGREE  # A smile that comes or goes moves the measured pitch.
LAUGH_BEAT, LAUGH_BOB = 0.12, 4 * DEGREE  # Laughter shakes the head quickly and slightly.


def _run(source: str, trigger: str) -> Edge:
    return Edge(source, trigger, "reported", "is_repeated", "report_run")


_COMMON = (
    Edge("out", "swing", "back", "is_reversal"),
    Edge("back", "swing", "out", "is_fresh_start"),
    Edge("reported", "swing", "out", "has_died_away"),
    *(Edge(state, "rest", "still") for state in ("out", "back", "reported")),
)
# A rebound is a swing that is still under way. It is judged at once, so that speech can stop.
SHAKE = Chart(
    "shake",
    (
        Edge("still", "swing", "out"),
        _run("back", "rebound"),
        _run("back", "swing"),
        Edge("out", "swing", "reported", "is_meant_sway", "report_run"),
        Edge("back", "swing", "reported", "is_meant_sway", "report_run"),
        *_COMMON,
    ),
)
NOD = Chart(
    "nod",
    (
        Edge("still", "swing", "out"),
        _run("back", "swing"),
        Edge("out", "swing", "reported", "is_single_nod", "report_nod"),
        Edge("back", "swing", "reported", "is_single_nod", "report_nod"),
        Edge("out", "swing", "reported", "is_meant_dip", "report_dip"),
        Edge("back", "swing", "reported", "is_meant_dip", "report_dip"),
        Edge("back", "rest", "still", "is_toss", "report_toss"),
        *_COMMON,
    ),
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

    def _is_above(self, jitter: float, size: float) -> bool:
        """Noise may come in a burst, or before the track has shown how much it has."""
        if size < self._settings.noise_margin * jitter:
            return False
        rough = self._context.history.roughness(self._now - 3)
        return rough < ROUGH or size > ABOVE_ROUGH * rough * DEGREE

    def _movement(self, count: int) -> HeadMotion:
        return measure(self._context.faces, self._swings[-count].start, self._swings[-1].end)

    def _report(self, name: str, count: int) -> None:
        first, last, sizes = self._swings[-count], self._swings[-1], self._sizes(count)
        self._reported, self._lively = sizes[-1], last.end
        margin = max(sum(sizes) / count / self._floor(self._settings.nod_deg), 1.0)
        sign = Sign(first.start, last.end, 1 - 0.5 / margin**2)
        self._context.evidence.report(name, sign, self._now, lasting=True)
        self._announced = name, sign


class Shake(Oscillation):
    """There and back is only a glance. A shake takes a third swing."""

    chart = SHAKE

    def __init__(self, angle: Angle, context: Context, judge: ShakeJudge) -> None:
        super().__init__(angle, context)
        self._judge = judge

    def is_repeated(self) -> bool:
        if not self._is_run(evenness=0.15):
            return False
        small, middle, large = self._sizes(3)
        if large > WIDE_LOOK and not self._goes_on():
            return False
        movement = self._movement(3)
        if not self._is_in_place(movement, middle, large):
            return False
        longest = self._settings.longest_period / 2
        lead_in = self._beats(4)[0] if len(self._swings) > 3 else longest
        features = ShakeFeatures(
            math.log(min(small / DEGREE, 6.0)),
            small / large,
            math.log(min(max(lead_in, SHORTEST_BEAT), longest)),
            float(self._swings[-1].finished),
            math.log(max(movement.pitch_to_yaw, 0.2)),
            abs(movement.pitch_with_yaw),
            min(max(movement.roll_with_yaw, -1.0), 1.0),
            movement.sideways_with_yaw,
        )
        return self._judge(features)

    def is_meant_sway(self) -> bool:
        """A slow run is a shake if it is judged to be meant."""
        if not self._is_run(evenness=0.3, longest_beat=SLOWEST_SWAY):
            return False
        if max(self._beats(3)) < self._settings.longest_period / 2:  # The scorer has refused it.
            return False
        _, middle, large = self._sizes(3)
        if large > WIDE_LOOK or self._context.odds("shake", self._swings[-3].start) <= MEANT:
            return False
        return self._is_in_place(self._movement(3), middle, large)

    def _is_in_place(self, movement: HeadMotion, middle: float, large: float) -> bool:
        """Not part of a nod, of noise, or of turning to go."""
        return (
            movement.pitch_to_yaw <= 1.25
            and movement.sidestep <= LEAN_PER_RADIAN * large + SWAY
            and self._is_above(movement.yaw_jitter, middle)
        )

    def _goes_on(self) -> bool:
        if len(self._swings) < 4:
            return False
        sizes = self._sizes(4)
        return sizes[0] > 0.2 * sizes[-1] and self._beats(4)[0] < self._settings.longest_period / 2


class Nod(Oscillation):
    """Down and back is already a nod. Up and back, with nothing after it, is a raised head."""

    chart = NOD

    def is_repeated(self) -> bool:
        # A tracker's drift comes in runs too, so even a run needs one swing of a nod's size.
        return (
            self._is_run(evenness=0.2)
            and self._sizes(3)[-1] > self._settings.nod_deg * DEGREE
            and self._is_brisk(3)
            and self._is_on_its_own(3)
        )

    def is_single_nod(self) -> bool:
        if len(self._swings) < 2 or self._swings[-2].travel < 0:
            return False
        return self._is_there_and_back() and self._is_brisk(2) and self._is_on_its_own(2)

    def is_meant_dip(self) -> bool:
        """A slow dip, or one that bounces on the way, is a nod if it is judged to be meant."""
        if not (count := self._dip()):
            return False
        start = self._swings[-count].start
        return self._context.odds("nod", start) > MEANT and self._is_on_its_own(count, slow=True)

    def report_dip(self) -> None:
        self._report("nod", self._dip())

    def _dip(self) -> int:
        """How many of the last swings make one way down and most of the way back, or else 0."""
        last = self._swings[-1]
        if last.travel > 0 or last.size < self._settings.swing_deg * DEGREE:
            return 0
        for count in range(2, len(self._swings) + 1, 2):
            swings = self._swings[-count:]
            *lows, left = accumulate(swing.travel for swing in swings)
            depth, back = max(lows), max(lows) - left
            if (
                min(depth, back) > 0.45 * max(depth, back)
                and min(lows) > 0.2 * depth
                and min(swings[0].size, last.size) > 0.25 * depth
                and (depth + back) / 2 > self._floor(self._settings.nod_deg)
                and SHORTEST_BEAT < last.middle - swings[0].middle < SLOWEST_DIP
                and not self._is_gait(depth, count)
            ):
                return count
        return 0

    def _has_paused(self, now: float) -> bool:
        """A head that has gone down may stay a moment before it comes back."""
        still = now - self._swings[-1].end
        if not PAUSE < still <= LOWERED or self.state == "reported":
            return still > PAUSE
        lowered = self._floor(self._settings.nod_deg)
        travels = [0.0, *(swing.travel for swing in self._swings)]
        return not any(
            travel > 1.5 * abs(travels[at]) and sum(travels[at + 1 :]) > lowered
            for at, travel in enumerate(travels[1:])
        )

    def is_toss(self) -> bool:
        if len(self._swings) < 2 or -self._swings[-2].travel < self._settings.head_up_deg * DEGREE:
            return False
        return self._is_there_and_back()

    def report_nod(self) -> None:
        self._report("nod", 2)

    def report_toss(self) -> None:
        self._report("head_up", 2)

    def _is_there_and_back(self) -> bool:
        small, large = self._sizes(2)
        return (
            small > 0.45 * large
            and (small + large) / 2 > self._floor(self._settings.nod_deg)
            and SHORTEST_BEAT < self._beats(2)[0] < self._settings.longest_period / 2
            and not self._is_gait(large, 2)
        )

    def _is_brisk(self, count: int) -> bool:
        """Only a large nod may be slow. A small, slow dip is often posture or drift."""
        period = 2 * sum(self._beats(count)) / (count - 1)
        return period < self._settings.nod_period * (1 + self._sizes(count)[-1] / SLOW_NOD)

    def _is_on_its_own(self, count: int, slow: bool = False) -> bool:
        """Not the wobble that comes with laughter, a smile, a turn of the head or a lean."""
        size, smiling = self._sizes(count)[-1], self._context.faces[-1].smile > self._settings.smile
        if smiling and size < LAUGH_BOB and min(self._beats(3)) < LAUGH_BEAT:
            return False
        movement = self._movement(count)
        # A tracker drifts about every axis alike, so the least nods must be purely up and down.
        slight = self._sizes(count)[max(count - 2, 1)] < self._settings.nod_deg * DEGREE
        shifted = size < (1.5 * SMILE_SHIFT if slow else SMILE_SHIFT * slight)
        furthest = LEAN_PER_RADIAN * size + RANGE_ERROR * movement.distance
        if slow:  # Leaning in and smiling take their time too.
            furthest *= SLOW_LEAN
        return (
            movement.pitch_to_yaw > (2 if slight else 1)
            and not (shifted and movement.smile_change > SMILE_CHANGE)
            and movement.turn < 2 * size
            and self._is_above(movement.pitch_jitter, size)
            and movement.flutter < FLUTTER * max(count / 4, 1)
            and (movement.lean < furthest or self._context.is_walking())
        )


def _joined(first: Swing, second: Swing) -> Swing:
    """A swing that faltered and went on."""
    travel = first.travel + second.travel
    middle = max(first, second, key=lambda swing: swing.size).middle
    return Swing(first.start, middle, second.end, travel, second.finished)

"""Nods: a dip of the head and its return, or a run of swings of pitch."""

from itertools import accumulate

from nodalong.behaviors.interpreter.angle import DEGREE
from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.oscillation import (
    COMMON,
    LEAN_PER_RADIAN,
    MEANT,
    PAUSE,
    SHORTEST_BEAT,
    Oscillation,
    run_edge,
)

# These are guesses.
SLOW_NOD = 10 * DEGREE  # A nod this large may take twice as long as a tiny one.
LOWERED = 0.55  # Seconds for which a nod may stay down.
SLOWEST_DIP = 1.8  # Seconds from the middle of a nod's way down to the middle of its way up.
RANGE_ERROR = 0.025  # Of the distance.
SLOW_LEAN = 0.6  # The share of a brisk nod's lean that a slow one is allowed.
FLUTTER = 0.8  # Of the smile score. Sobbing, or a hand over the mouth, upsets the measured pitch.
SMILE_CHANGE, SMILE_SHIFT = 0.5, 3 * DEGREE  # A smile that comes or goes moves the measured pitch.
LAUGH_BEAT, LAUGH_BOB = 0.12, 4 * DEGREE  # Laughter shakes the head quickly and slightly.

NOD = Chart(
    "nod",
    (
        Edge("still", "swing", "out"),
        run_edge("back", "swing"),
        Edge("out", "swing", "reported", "is_single_nod", "report_nod"),
        Edge("back", "swing", "reported", "is_single_nod", "report_nod"),
        Edge("out", "swing", "reported", "is_meant_dip", "report_dip"),
        Edge("back", "swing", "reported", "is_meant_dip", "report_dip"),
        Edge("back", "rest", "still", "is_toss", "report_toss"),
        *COMMON,
    ),
)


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
            and self._is_above(movement.pitch_jitter, size, 1 / movement.pitch_to_yaw)
            and movement.flutter < FLUTTER * max(count / 4, 1)
            and (movement.lean < furthest or self._context.is_walking())
        )

"""Shakes: three swings of yaw or more."""

import math

from nodalong.behaviors.interpreter.angle import DEGREE, Angle
from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.movement import HeadMotion
from nodalong.behaviors.interpreter.oscillation import (
    COMMON,
    LEAN_PER_RADIAN,
    MEANT,
    SHORTEST_BEAT,
    Context,
    Oscillation,
    run_edge,
)
from nodalong.behaviors.interpreter.shake_scorer import ShakeFeatures, ShakeJudge

# These are guesses.
SLOWEST_SWAY = 0.9  # Seconds from the middle of one swing to the middle of the next.
WIDE_LOOK = 65 * DEGREE  # Swings this wide are looks to each side, unless they go on.
SWAY = 0.01  # Metres that the body may move aside during a shake.

# A rebound is a swing that is still under way. It is judged at once, so that speech can stop.
SHAKE = Chart(
    "shake",
    (
        Edge("still", "swing", "out"),
        run_edge("back", "rebound"),
        run_edge("back", "swing"),
        Edge("out", "swing", "reported", "is_meant_sway", "report_run"),
        Edge("back", "swing", "reported", "is_meant_sway", "report_run"),
        *COMMON,
    ),
)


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
            and self._is_above(movement.yaw_jitter, middle, movement.pitch_to_yaw)
        )

    def _goes_on(self) -> bool:
        if len(self._swings) < 4:
            return False
        sizes = self._sizes(4)
        return sizes[0] > 0.2 * sizes[-1] and self._beats(4)[0] < self._settings.longest_period / 2

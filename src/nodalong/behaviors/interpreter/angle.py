"""One head angle over time: smoothed to suit its own noise, and cut into swings."""

import math
from bisect import bisect_left
from dataclasses import dataclass

DEGREE = math.radians(1)
FIRST_NOISE = 0.4 * DEGREE  # Assumed until the track has shown its own.
NOISE_MEMORY = 90  # Frames.
# A tracker's errors last for several frames, so smoothing leaves more of them than of white noise.
FIRST_WANDER, MOST_WANDER = 1.6, 5.0
SMALLEST_SWING = 0.5 * DEGREE
DRIFT = 3 * DEGREE  # A second. Anything slower is posture.
STALL = 0.12  # Seconds without progress that end a swing.
KEPT = 256  # Frames: over 4 s at 60 frames/s.


@dataclass(slots=True)
class Swing:
    """A movement in one direction. It passed half of its signed `travel` at `middle`."""

    start: float
    middle: float
    end: float
    travel: float
    finished: bool

    @property
    def size(self) -> float:
        return abs(self.travel)


class Angle:
    """Splits one head angle into swings.

    `value` is the smoothed angle, and `noise` the standard deviation that is left in it.
    """

    def __init__(self, time: float, value: float) -> None:
        self.value = value
        self.noise = FIRST_NOISE
        self._raw_noise = FIRST_NOISE
        self._measurements = 6  # What the assumption is worth.
        self._wander = FIRST_WANDER
        self._raw, self._step, self._bends = value, 0.0, (0.0, 0.0)
        self._times, self._values = [time], [value]
        self.restart(time, value)

    def restart(self, time: float, value: float) -> None:
        """Carry on after a gap, in which the head may have done anything."""
        self.value = self._raw = self._trend = value
        self._lead = 0.0
        self.direction = 0
        self._low = self._high = self._origin = (time, value)
        self._rebound = math.inf

    def update(self, time: float, interval: float, raw: float) -> Swing | None:
        """A swing that has just ended, or one that has just undone much of the one before."""
        if raw != self._raw:  # A repeated frame says nothing about noise.
            self._measure_noise(raw)
        rough = self._raw_noise / (0.6 * DEGREE)
        lag = 0.01 + 0.035 * (rough if rough < 1.5 else 1.5)
        gain = 1 - math.exp(-interval / lag)
        self.value = value = self.value + gain * (raw - self.value)
        self.noise = self._raw_noise * math.sqrt(gain / (2 - gain)) * self._wander
        self._measure_wander(value, interval)
        self._times.append(time)
        self._values.append(value)
        if len(self._times) > 2 * KEPT:
            del self._times[:KEPT], self._values[:KEPT]
        if self.direction:
            return self._follow(time, value)
        self._wait(time, value)
        return None

    def swinging_since(self, size: float) -> float:
        """The start of the swing under way, if it has passed this size, or else infinity."""
        start, origin = self._origin
        return start if self.direction and abs(self.value - origin) > size else math.inf

    def finish(self) -> Swing | None:
        """End the swing under way, because no more of it will be seen."""
        swing = self._swing(finished=True) if self.direction else None
        self.restart(self._times[-1], self.value)
        return swing

    def _measure_noise(self, raw: float) -> None:
        # Noise flips the sign of the second difference frame after frame. Movement does not.
        step = raw - self._raw
        bend, (last, earlier) = step - self._step, self._bends
        seen = 0.0
        if bend * last < 0 and last * earlier < 0:
            seen = min(abs(bend), abs(last), abs(earlier), 4 * self._raw_noise + 0.2 * DEGREE)
        if self._measurements < NOISE_MEMORY:
            self._measurements += 1
        # For white noise, `seen` has a mean of 0.63 standard deviations.
        self._raw_noise += (seen / 0.63 - self._raw_noise) / self._measurements
        self._raw, self._step, self._bends = raw, step, (bend, last)

    def _measure_wander(self, value: float, interval: float) -> None:
        """Track a low quantile of the motion at a gesture's pace, which gestures hardly move."""
        gain = interval / (interval + 0.2)
        self._trend += gain * (value - self._trend)
        self._lead += gain * (value - self._trend - self._lead)
        # A third of the time, noise leaves less than a quarter of itself after these two filters.
        if abs(value - self._trend - self._lead) < 0.25 * self.noise:
            calmer = self._wander - 0.3 * interval * self._wander
            self._wander = calmer if calmer > 1 else 1.0
        elif self._wander < MOST_WANDER:
            self._wander += 0.15 * interval * self._wander

    def _wait(self, time: float, value: float) -> None:
        (low_time, low), (high_time, high) = self._low, self._high
        reversal = 3 * self.noise if 3 * self.noise > SMALLEST_SWING else SMALLEST_SWING
        if value <= low + DRIFT * (time - low_time):
            self._low = time, value
        elif value - low > reversal:
            self._begin(1, self._low, time, value)
            return
        if value >= high - DRIFT * (time - high_time):
            self._high = time, value
        elif high - value > reversal:
            self._begin(-1, self._high, time, value)

    def _begin(
        self, direction: int, origin: tuple[float, float], time: float, value: float
    ) -> None:
        self.direction, self._origin, self._peak = direction, origin, (time, value)

    def _follow(self, time: float, value: float) -> Swing | None:
        peak_time, peak = self._peak
        gained = (value - peak) * self.direction
        if gained > DRIFT * (time - peak_time):
            self._peak = time, value
            if abs(value - self._origin[1]) < self._rebound:
                return None
            self._rebound = math.inf
            return self._swing(finished=False)
        reversed_ = -gained > SMALLEST_SWING and -gained > 3 * self.noise
        if not reversed_ and time - peak_time < STALL:
            return None
        swing = self._swing(finished=True)
        self._rebound = 0.4 * swing.size
        if reversed_:
            self._begin(-self.direction, self._peak, time, value)
        else:
            here = time, value
            self._low, self._high = (here, self._peak) if swing.travel > 0 else (self._peak, here)
            self.direction = 0
        return swing

    def _swing(self, *, finished: bool) -> Swing:
        (start, origin), (end, peak) = self._origin, self._peak
        half = (origin + peak) / 2
        times, values = self._times, self._values
        index = bisect_left(times, end)
        while (
            index > 1 and times[index - 1] > start and (values[index - 1] > half) == (peak > half)
        ):
            index -= 1
        before, after = values[index - 1], values[index]
        share = min(max((after - half) / (after - before), 0.0), 1.0) if after != before else 0.0
        middle = times[index] - share * (times[index] - max(times[index - 1], start))
        return Swing(start, middle, end, peak - origin, finished)

"""Rig time: a simpy environment, stepped freely or paced to the wall clock."""

from time import monotonic

import simpy


class Clock(simpy.Environment):
    """Runs as fast as the work allows."""

    paced = False

    def begin(self) -> None:
        """Mark the end of slow set-up, just before the sensors start."""

    def advance(self, until: float) -> None:
        """As `run`, which would cost an event and an exception on every tick."""
        while self.peek() < until:
            self.step()
        self._now = until

    def stamp(self) -> float:
        """Rig time at this instant, for threads that capture between ticks."""
        return float(self.now)


class RealTimeClock(simpy.RealtimeEnvironment, Clock):
    """Waits for the wall clock before each event. It catches up when late, and never raises."""

    paced = True

    def __init__(self) -> None:
        super().__init__(strict=False)

    def begin(self) -> None:
        self.sync()

    def advance(self, until: float) -> None:
        self.run(until)

    def stamp(self) -> float:
        return monotonic() - self.real_start

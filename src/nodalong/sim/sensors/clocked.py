"""The base of simulated sensors that read at a steady rate."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Generator
from itertools import count

import simpy

from nodalong.core.clock import Clock
from nodalong.core.rig import Reading


class ClockedSensor(ABC):
    real_people = False

    def __init__(self, name: str, rate: float) -> None:
        self.name = name
        self.rate = rate
        self._running = False

    @abstractmethod
    def read(self, time: float) -> Reading:
        """What the sensor gives at `time`, which never goes back."""

    def start(self, clock: Clock, emit: Callable[[Reading], None]) -> None:
        self._running = True
        clock.process(self._run(clock, emit))

    def stop(self) -> None:
        self._running = False

    def _run(
        self, clock: Clock, emit: Callable[[Reading], None]
    ) -> Generator[simpy.Event, None, None]:
        began = clock.now
        # Frames are counted, because adding up a period such as 1/30 s drifts.
        for frame in count(1):
            if not self._running:
                return
            emit(self.read(now := clock.now))
            yield simpy.Timeout(clock, began + frame / self.rate - now)

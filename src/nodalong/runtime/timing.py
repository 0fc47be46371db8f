"""How well a run kept time."""

from collections import Counter, defaultdict

import msgspec

from nodalong.core.inbox import Lapse
from nodalong.core.percepts import Observation
from nodalong.records.recording.messages import Item
from nodalong.runtime.loop import LATE_S


class SensorTiming(msgspec.Struct, frozen=True):
    """Readings that were `used`, of which some were `late`, and frames that were `dropped`.

    `p95_ms` is from capture to the tick that decided on it.
    """

    used: int
    late: int
    dropped: int
    p95_ms: int


class Timing(msgspec.Struct, frozen=True):
    late_ticks: int
    sensors: dict[str, SensorTiming]


class TimingMeter:
    """A watcher of the loop, or of a recording's entries."""

    def __init__(self, tick_rate: float) -> None:
        self._tick_rate = tick_rate
        self._delays: dict[str, Counter[int]] = defaultdict(Counter)  # By the millisecond.
        self._lapses: Counter[tuple[str, str]] = Counter()

    def __call__(self, tick: int, item: Item) -> None:
        if isinstance(item, Observation):
            delay = max(tick / self._tick_rate - item.time, 0.0)
            self._delays[item.sensor][round(1000 * delay)] += 1
        elif isinstance(item, Lapse):
            self._lapses[item.sensor, item.kind] += 1

    def timing(self) -> Timing:
        sensors = {}
        for name, counts in self._delays.items():
            delays = sorted(counts.elements())
            late = sum(delay > 1000 * LATE_S for delay in delays)
            p95 = delays[int(0.95 * len(delays))]
            sensors[name] = SensorTiming(len(delays), late, self._lapses[name, "dropped"], p95)
        return Timing(self._lapses["", "late"], sensors)

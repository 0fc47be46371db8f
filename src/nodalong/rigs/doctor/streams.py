"""Measuring what a sensor really delivers."""

import statistics
from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from nodalong.core.clock import Clock
from nodalong.core.inbox import SensorEnded, SensorNote
from nodalong.core.rig import Reading, Sensor
from nodalong.core.samples import AudioBlock, ColorFrame, SkeletonFrame, ThermalFrame
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.runtime.feed import FreezeWatch

_SLOWEST, _SLOW = 10.0, 20.0  # Frames a second. The interpreter is tested down to the first.
_OLD_S = 0.25
_DARK = 25  # Grey levels. A guess.
_NAMES: dict[type, str] = {
    ColorFrame: "video",
    ThermalFrame: "thermal",
    SkeletonFrame: "skeletons",
    AudioBlock: "sound",
}
_FASTER_VIDEO = "Use a cable and not Wi-Fi, more light, or a USB 3 port."


class Stream:
    """Measures a sensor's readings for `doctor`.

    Give `take` to the sensor as its `emit`. No image outlives the next one.
    """

    def __init__(self, sensor: Sensor, clock: Clock, may_repeat: bool) -> None:
        self._sensor, self._clock = sensor, clock
        self._times: dict[type, list[float]] = defaultdict(list)
        self._ages: list[float] = []
        self._last: dict[type, Reading] = {}
        self._watch = None if may_repeat else FreezeWatch()
        self._frozen = self._sounded = False
        self._failure = ""
        self.notes: list[SensorNote] = []

    @property
    def has_begun(self) -> bool:
        return bool(self._ages or self._failure or not self._sensor.rate)

    def take(self, reading: Reading) -> None:
        if isinstance(reading, SensorEnded):
            self._failure = reading.failure
            return
        if isinstance(reading, SensorNote):
            self.notes.append(reading)
            return
        now = self._clock.stamp()
        self._times[type(reading)].append(reading.time)
        self._ages.append(now - reading.time)
        self._last[type(reading)] = reading
        if isinstance(reading, AudioBlock):
            self._sounded |= bool(reading.samples.any())
        elif self._watch and isinstance(reading, ColorFrame | ThermalFrame):
            self._frozen |= self._watch.see(reading, now) is not None

    def checks(self) -> Iterator[Check]:
        name = self._sensor.name
        if self._failure:
            yield failed(name, self._failure, "Check its cable, and start it again.")
        elif not self._sensor.rate:
            yield Check(name, "ok", "open, and reports when there is something to hear")
        elif not self._ages:
            yield Check(name, "fail", "opens, but sends nothing", "Plug it in again.")
        else:
            # While its shutter is closed, a thermal camera sends empty observations too.
            kinds = [kind for kind in _NAMES if kind in self._times] or list(self._times)
            yield from map(self._rate, kinds)
            yield from self._troubles()

    def facts(self) -> dict[str, object]:
        return {
            "rates": {_NAMES.get(kind, "percepts"): self._per_second(kind) for kind in self._times},
            "median_age_s": statistics.median(self._ages) if self._ages else None,
            "longest_age_s": max(self._ages, default=None),
            "choices": [note.details for note in self.notes],
        }

    def _per_second(self, kind: type) -> float:
        times = self._times[kind]
        return (len(times) - 1) / (times[-1] - times[0]) if times[-1] > times[0] else 0.0

    def _rate(self, kind: type) -> Check:
        rate, last = self._per_second(kind), self._last[kind]
        age = f"{1000 * max(statistics.median(self._ages), 0):.0f} ms old"
        found = f"{_NAMES.get(kind, 'percepts')} at {rate:.1f} a second, {age}"
        name = self._sensor.name
        if not isinstance(last, ColorFrame):
            usual = self._sensor.rate
            remedy = f"It should give {usual:.0f}. Check the cable, the network and the load."
            return judged(name, found, remedy, warn=rate < 0.7 * usual, fail=rate < 0.3 * usual)
        depth = "" if last.depth is None else " with depth"
        verdict = "too slow for nods" if rate < _SLOWEST else "small nods may be missed"
        verdict = verdict if rate < _SLOW else "fast enough for nods"
        form = f"{last.camera.width}×{last.camera.height}{depth}"
        form = self.notes[-1].text.partition(",")[0] if self.notes else form
        found = f"{form} {found}: {verdict}"
        return judged(name, found, _FASTER_VIDEO, warn=rate < _SLOW, fail=rate < _SLOWEST)

    def _troubles(self) -> Iterator[Check]:
        name, frame = self._sensor.name, self._last.get(ColorFrame)
        if self._frozen:
            yield Check(name, "fail", "repeats one picture", "Plug it in again, or restart it.")
        if isinstance(frame, ColorFrame) and np.percentile(frame.color[::8, ::8], 95) < _DARK:
            yield Check(name, "warn", "the picture is dark", "Uncover the lens, or add light.")
        if AudioBlock in self._last and not self._sounded:
            yield Check(name, "warn", "only silence", "Unmute it, and let this terminal use it.")
        if statistics.median(self._ages) > _OLD_S:
            yield Check(name, "warn", "readings come late", "Use a cable and not Wi-Fi.")

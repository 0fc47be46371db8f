"""Noticing that a sensor has gone quiet or repeats one picture, and when to give it up."""

import math
from collections.abc import Callable, Iterable

from nodalong.core.decisions import SensorState
from nodalong.core.inbox import Lapse
from nodalong.records.recording.header import SensorInfo
from nodalong.runtime.settings import Settings

NOTICE_S = 0.7
START_UP_S = 3.0  # Cameras take a while over their first frame.
_REVIEW_S = 0.09


class Watchdog:
    """Notices silent and frozen sensors.

    Call `check` once `due` has passed. Each change of a sensor's state goes to `tell`.
    """

    def __init__(
        self, sensors: Iterable[SensorInfo], settings: Settings, tell: Callable[[SensorState], None]
    ) -> None:
        self.due = 0.0
        self._settings, self._tell = settings, tell
        self._periods = {sensor.name: 1 / sensor.rate for sensor in sensors if sensor.rate}
        self._heard = dict.fromkeys(self._periods, START_UP_S)
        self._frozen: dict[str, float] = {}
        self._states = dict.fromkeys(self._periods, "working")

    def feed(self, sensor: str, now: float) -> None:
        self._heard[sensor] = now

    def note(self, lapse: Lapse, now: float) -> None:
        """A sensor whose readings are dropped or queued is alive: it is this machine that lags."""
        self.feed(lapse.sensor, now)
        if lapse.kind == "frozen":
            self._frozen[lapse.sensor] = now - NOTICE_S
        elif lapse.kind == "thawed":
            self._frozen.pop(lapse.sensor, None)

    def excuse(self, sensor: str) -> None:
        self._periods.pop(sensor, None)

    def check(self, now: float) -> str | None:
        """What has been lost, if anything has."""
        self.due = now + _REVIEW_S
        for name, period in self._periods.items():
            overdue = now - self._heard[name] - period
            if overdue > self._settings.sensor_timeout_s:
                return f"{name} stopped sending"
            if now - self._frozen.get(name, math.inf) > self._settings.frozen_timeout_s:
                return f"{name} keeps sending the same picture"
            if overdue > NOTICE_S:
                self._enter(SensorState(now, name, "silent"))
            elif name in self._frozen:
                self._enter(SensorState(now, name, "frozen"))
            elif self._states[name] != "working":
                self._enter(SensorState(now, name, "working"))
        return None

    def _enter(self, change: SensorState) -> None:
        if self._states[change.sensor] != change.state:
            self._states[change.sensor] = change.state
            self._tell(change)

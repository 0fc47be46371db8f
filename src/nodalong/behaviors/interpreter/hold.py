"""Postures and expressions: a level that passes its threshold and stays there."""

from nodalong.behaviors.interpreter.chart import Chart, Edge
from nodalong.behaviors.interpreter.meanings import ONGOING, Evidence, Sign

RELEASE = 0.7  # Of the threshold. The gap keeps a wavering level from being reported twice.

HOLD = Chart(
    "hold",
    (
        Edge("off", "rise", "rising"),
        Edge("rising", "fall", "off"),
        Edge("rising", "last", "held", action="report"),
        Edge("held", "fall", "fading", action="release"),
        Edge("fading", "rise", "held", action="resume"),
        Edge("fading", "last", "off", action="finish"),
    ),
)


class Hold:
    """Reports `name` once its level has been at 1 or more for `duration` seconds."""

    def __init__(self, name: str, duration: float, evidence: Evidence) -> None:
        self.state = HOLD.initial
        self.since = 0.0  # The last rise or fall.
        self._name, self._duration, self._evidence = name, duration, evidence
        self._now = self._level = 0.0

    def update(self, now: float, level: float) -> None:
        state = self.state
        if state == "off" and level < 1:
            return
        self._now, self._level = now, level
        if level >= 1 and state in ("off", "fading"):
            self.since = now
            HOLD.fire(self, "rise")
        elif level < RELEASE and state in ("rising", "held"):
            self.since = now
            HOLD.fire(self, "fall")
        elif now - self.since >= self._duration and state == ("rising" if level >= 1 else "fading"):
            HOLD.fire(self, "last")

    def report(self) -> None:
        self._sign = Sign(self.since, ONGOING, 1 - 0.5 / self._level**2)
        self._evidence.report(self._name, self._sign, self._now, lasting=True)

    def finish(self) -> None:
        self._evidence.finish(self._name, self._sign, self.since, self._now)

    def release(self) -> None:
        self._evidence.set_end(self._name, self.since)

    def resume(self) -> None:
        self._evidence.set_end(self._name, ONGOING)

"""What a study keeps of a trial beside its recording, so that opening it reads no recording."""

from collections import Counter
from statistics import median

import msgspec

from nodalong.core.actions import Progress, Say
from nodalong.core.cues import Cue, Meaning
from nodalong.core.decisions import Command, Outcome
from nodalong.core.inbox import Lapse, OperatorInput
from nodalong.core.percepts import Observation
from nodalong.records.recording.messages import Item
from nodalong.records.recording.reader import Recording

CRASHED = "crashed"
_ENOUGH_FRAMES = 0.7  # Of a sensor's own rate. A guess.
_REPLY_WINDOW_S = 5.0


class Facts(msgspec.Struct, frozen=True):
    """A trial in brief.

    `variables` are the dialog's. `interventions` counts what the operator put in, stops apart.
    `latencies` are seconds from a `cue`'s start to its detection, from a meaning to the start of
    the robot's `reply`, and (the trial's median) from capture to the end of `perception`.
    """

    outcome: str
    reason: str
    duration_s: float
    variables: dict[str, str]
    cues: dict[str, int]
    interventions: int
    latencies: dict[str, list[float]]
    frames: dict[str, int]
    sightings: dict[str, int]
    rates: dict[str, float]
    froze: list[str] = []

    def weaknesses(self) -> list[str]:
        found = [f"{sensor} froze" for sensor in self.froze]
        for sensor, rate in self.rates.items():
            frames, due = self.frames.get(sensor, 0), rate * self.duration_s
            if frames < _ENOUGH_FRAMES * due:
                found.append(f"{sensor} gave under {_ENOUGH_FRAMES:.0%} of its frames")
            elif not self.sightings.get(sensor):
                found.append(f"{sensor} measured nobody")
        return found


class FactCollector:
    """A watcher of the loop."""

    def __init__(self, tick_rate: float, rates: dict[str, float]) -> None:
        self._tick_rate, self._rates = tick_rate, rates
        self._tick = self._interventions = 0
        self._outcome: Outcome | None = None
        self._cues: Counter[str] = Counter()
        self._frames: Counter[str] = Counter()
        self._sightings: Counter[str] = Counter()
        self._froze: set[str] = set()
        self._lags: list[float] = []
        self._latencies: dict[str, list[float]] = {"cue": [], "reply": []}
        self._meant_at: float | None = None
        self._reply: tuple[int, float] | None = None

    def __call__(self, tick: int, item: Item) -> None:
        self._tick = tick
        if type(item) is Observation:
            self._frames[item.sensor] += 1
            if item.percepts:
                self._sightings[item.sensor] += 1
                self._lags.append(tick / self._tick_rate - item.time)
        elif type(item) is Cue:
            self._cues[item.kind] += 1
            if item.kind in ("nod", "shake") and item.time > item.start:
                self._latencies["cue"].append(round(item.time - item.start, 3))
        elif type(item) is Meaning and item.kind in ("agree", "disagree"):
            self._meant_at = item.time
        elif type(item) is Command and type(item.action) is Say and self._meant_at is not None:
            if item.time - self._meant_at < _REPLY_WINDOW_S:
                self._reply = item.action_id, self._meant_at
            self._meant_at = None
        elif type(item) is Progress and self._reply and item.action_id == self._reply[0]:
            if item.status == "running":
                self._latencies["reply"].append(round(item.time - self._reply[1], 3))
        elif type(item) is OperatorInput and item.kind != "stop":
            self._interventions += 1
        elif type(item) is Lapse and item.kind == "frozen":
            self._froze.add(item.sensor)
        elif type(item) is Outcome:
            self._outcome = item

    def facts(self) -> Facts:
        end = self._outcome or Outcome(
            self._tick / self._tick_rate, CRASHED, "the program ended during the trial"
        )
        lag = [round(max(median(self._lags), 0.0), 3)] if self._lags else []
        return Facts(
            end.name,
            end.reason,
            round(end.time, 3),
            end.variables,
            dict(self._cues),
            self._interventions,
            self._latencies | {"perception": lag},
            dict(self._frames),
            dict(self._sightings),
            self._rates,
            sorted(self._froze),
        )


def facts_in(recording: Recording, rates: dict[str, float]) -> Facts:
    """The same facts from the recording, for a trial whose process died before it saved them."""
    tally = FactCollector(recording.header.tick_rate, rates)
    for tick, item in recording.entries():
        tally(tick, item)
    return tally.facts()

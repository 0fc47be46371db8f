"""Sending a trial's events over Lab Streaming Layer, for EEG and eye trackers to line up with."""

import atexit
import logging
import math
import platform
from collections.abc import Callable
from functools import cache
from importlib import import_module
from time import monotonic, sleep
from typing import Any

from nodalong.core.actions import Gesture, Progress, Say
from nodalong.core.cues import Cue, CueEnd
from nodalong.core.decisions import Command, Outcome, Phase
from nodalong.core.errors import DeviceError, MissingExtraError
from nodalong.core.percepts import Face, Observation

log = logging.getLogger(__name__)

# Each stream's channels. Those of the head have units, and the rest are text.
_MARKERS = ("phases", "lines", "cues")
_HEAD = {"person": "", "yaw": "degrees", "pitch": "degrees", "roll": "degrees"}
_HEAD |= dict.fromkeys("xyz", "meters") | {"smile": ""}
_LAST_SAMPLE_S = 0.3  # An outlet sends from a thread, which the end of the program would cut off.


class LslOutlets:
    """The four streams. All are irregular, since readers move the times of a regular one."""

    def __init__(self, name: str) -> None:
        self._lsl, self._name = _load_lsl(), name
        self.outlets = {part: self._outlet(part, "Markers", {part: ""}) for part in _MARKERS}
        self.outlets["head"] = self._outlet("head", "MoCap", _HEAD)
        atexit.register(self._finish)

    def await_recorder(self, seconds: float) -> None:
        """Nothing is kept for a recorder that joins later."""
        if not self._connected():
            log.info("Waiting up to %g s for a recorder of %s's LSL streams.", seconds, self._name)
        deadline = monotonic() + seconds
        while not (connected := self._connected()) and monotonic() < deadline:
            sleep(0.05)
        if not connected:
            log.warning("warning: nothing is recording the LSL streams of %s", self._name)
        # A recorder opens its streams one by one.
        for outlet in self.outlets.values() if connected else ():
            outlet.wait_for_consumers(_LAST_SAMPLE_S)

    def watcher(self, zero: float) -> Callable[[int, object], None]:
        """For one trial, whose time begins at `zero` on `time.monotonic`'s clock."""
        readings = [(monotonic(), self._lsl.local_clock(), monotonic()) for _ in range(5)]
        before, theirs, after = min(readings, key=lambda reading: reading[2] - reading[0])
        return LslTrial(self.outlets, zero + theirs - (before + after) / 2)

    def _connected(self) -> bool:
        return any(outlet.have_consumers() for outlet in self.outlets.values())

    def _finish(self) -> None:
        sleep(_LAST_SAMPLE_S * self._connected())

    def _outlet(self, part: str, kind: str, channels: dict[str, str]) -> Any:
        name, form = f"{self._name}-{part}", "string" if kind == "Markers" else "double64"
        # With the same source, a recorder finds the stream again after a restart.
        source = f"{name}@{platform.node()}"
        info = self._lsl.StreamInfo(
            name, kind, len(channels), self._lsl.IRREGULAR_RATE, form, source
        )
        described = info.desc().append_child("channels")
        for label, unit in channels.items():
            channel = described.append_child("channel")
            channel.append_child_value("label", label).append_child_value("unit", unit)
        try:
            return self._lsl.StreamOutlet(info)
        except RuntimeError:
            raise DeviceError(
                f"the LSL stream {name} cannot be opened. Check the network."
            ) from None


class LslTrial:
    """A watcher of the loop. Each sample has the time of the event itself, not of its sending."""

    def __init__(self, outlets: dict[str, Any], zero: float) -> None:
        self._outlets, self._zero = outlets, zero
        self._asked: dict[int, str] = {}
        self._running: set[int] = set()
        self._send("phases", 0.0, "trial/start")

    def __call__(self, tick: int, item: object) -> None:
        match item:
            case Observation():
                for face in (each for each in item.percepts if type(each) is Face):
                    angles = map(math.degrees, (face.yaw, face.pitch, face.roll))
                    self._send("head", face.time, face.person, *angles, *face.position, face.smile)
            case Phase():
                self._send("phases", item.time, f"phase/{item.name}")
            case Outcome():
                for action_id in sorted(self._running):
                    self._follow(Progress(item.time, action_id, "cancelled"))
                self._send("phases", item.time, f"outcome/{item.name}")
            case Cue():
                self._send("cues", item.start, f"{item.kind}/start/{item.person}")
            case CueEnd():
                self._send("cues", item.end, f"{item.kind}/end/{item.person}")
            case Command(action=Say(text=text)):
                self._asked[item.action_id] = f"say/{text}"
            case Command(action=Gesture(name=name)):
                self._asked[item.action_id] = f"gesture/{name}"
            case Progress() if item.action_id in self._asked:
                self._follow(item)

    def _follow(self, report: Progress) -> None:
        kind, _, what = self._asked[report.action_id].partition("/")
        if report.status == "running":
            self._running.add(report.action_id)
            self._send("lines", report.time, f"{kind}/start/{what}")
        elif report.action_id in self._running:
            self._running.remove(report.action_id)
            edge = "end" if report.status == "done" else "cut"
            self._send("lines", report.time, f"{kind}/{edge}/{what}")

    def _send(self, part: str, time: float, *values: object) -> None:
        self._outlets[part].push_sample(list(values), self._zero + time)


@cache
def outlets_named(name: str) -> LslOutlets:
    """They stay open until the program ends, so that one recording spans a visit's trials."""
    return LslOutlets(name)


def _load_lsl() -> Any:
    try:
        return import_module("pylsl")
    except ImportError:
        raise MissingExtraError("Lab Streaming Layer", "lsl") from None
    except RuntimeError:
        raise DeviceError("pylsl finds no liblsl. Install it, or name it in PYLSL_LIB.") from None

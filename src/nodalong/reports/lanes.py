"""Timeline lanes for what was measured of a person, shared by every report."""

import math
import struct
from collections.abc import Iterable, Sequence

import msgspec
import numpy as np

from nodalong.core.cues import Cue
from nodalong.core.percepts import SMILE_THRESHOLD, Body, Face, FaceTemperature
from nodalong.core.skeleton import Joint
from nodalong.core.truth import TrueState
from nodalong.core.value import Array
from nodalong.reports.charts import Span, SpanLane, Trace, TraceLane

_ANGLES = ("yaw", "pitch", "roll")
_REGIONS = ("nose", "left cheek", "right cheek")


class PersonSeries(msgspec.Struct, eq=False):
    """One person's measurements as plain numbers, so that hours of them take little memory."""

    name: str
    start: float = math.inf
    end: float = -math.inf
    _heads: bytearray = bytearray()
    _temperatures: bytearray = bytearray()
    _steps: bytearray = bytearray()

    def add(self, seen: Face | TrueState | FaceTemperature | Body) -> None:
        self.start, self.end = min(self.start, seen.time), max(self.end, seen.time)
        if isinstance(seen, FaceTemperature):
            self._temperatures += _packed(seen.time, seen.nose, seen.left_cheek, seen.right_cheek)
        elif isinstance(seen, Body):
            ankles = seen.joints[Joint.AnkleLeft].tolist(), seen.joints[Joint.AnkleRight].tolist()
            self._steps += _packed(seen.time, math.dist(*ankles))
        else:
            distance = math.hypot(*seen.position[:2])
            self._heads += _packed(seen.time, seen.yaw, seen.pitch, seen.roll, seen.smile, distance)

    @property
    def heads(self) -> Array:
        """Rows of time, yaw, pitch, roll, smile and distance."""
        return _unpacked(self._heads, 6)

    @property
    def temperatures(self) -> Array:
        """Rows of time, nose, left cheek and right cheek."""
        return _unpacked(self._temperatures, 4)

    @property
    def steps(self) -> Array:
        """Rows of time and the distance between the ankles."""
        return _unpacked(self._steps, 2)


def track_lanes(
    tracks: Sequence[PersonSeries], truths: Sequence[PersonSeries] = (), whose: str = ""
) -> list[TraceLane]:
    """Head pose, smile, temperatures and steps of people who came one after another."""
    heads = np.concatenate([track.heads for track in tracks])
    heat = np.concatenate([track.temperatures for track in tracks])
    steps = np.concatenate([track.steps for track in tracks])
    reach = math.degrees(np.percentile(np.abs(heads[:, 1:4]), 99.5)) if len(heads) else 0
    reach = 10 * math.ceil(max(reach, 20) / 10)
    true_angles = [trace for truth in truths for trace in _angles(truth.heads)]
    true_smiles = [_smile(truth.heads) for truth in truths]
    regions = [
        Trace(name, tone, heat[:, 0], values, gap=1.5)
        for name, tone, values in zip(_REGIONS, _ANGLES, heat.T[1:], strict=True)
    ]
    return [
        TraceLane(f"Head pose{whose}", _angles(heads), -reach, reach, "°", 0, true_angles),
        TraceLane(f"Smile{whose}", [_smile(heads)], 0, 1, "", SMILE_THRESHOLD, true_smiles),
        TraceLane.fitted(f"Temperature{whose}", regions, " °C"),
        TraceLane(f"Feet apart{whose}", [Trace("feet", "gesture", *steps.T)], 0, 1, " m"),
    ]


def distance_lane(tracks: Sequence[PersonSeries], whose: str = "") -> TraceLane:
    heads = np.concatenate([track.heads for track in tracks])
    trace = Trace("distance", "phase", heads[:, 0], heads[:, 5])
    return TraceLane.fitted(f"Distance{whose}", [trace], " m")


def cue_lane(cues: Iterable[Cue]) -> SpanLane:
    spans = [
        Span(cue.start, cue.end, spoken(cue.kind), "cue", f"confidence {cue.confidence:.2f}")
        for cue in cues
    ]
    return SpanLane("Cues", spans, brief=True)


def spoken(name: str) -> str:
    return name.replace("_", " ")


def _packed(*values: float) -> bytes:
    return struct.pack(f"<{len(values)}d", *values)


def _unpacked(values: bytearray, columns: int) -> Array:
    return np.frombuffer(values, "<f8").reshape(-1, columns).copy()


def _angles(heads: Array) -> list[Trace]:
    degrees = np.degrees(heads.T[1:4])
    return [Trace(name, name, heads[:, 0], row) for name, row in zip(_ANGLES, degrees, strict=True)]


def _smile(heads: Array) -> Trace:
    return Trace("smile", "smile", heads[:, 0], heads[:, 4])

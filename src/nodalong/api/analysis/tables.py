"""The three tables of `analyze`. A row is a dictionary, and a column that it lacks stays empty."""

import math
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import msgspec

from nodalong.core.cues import Cue
from nodalong.core.emotions import EMOTIONS
from nodalong.core.percepts import EmotionScores, Face, FaceTemperature, Heard, Percept
from nodalong.files.tables import write_table

Row: TypeAlias = dict[str, Any]
TABLES = ("summary.csv", "frames.csv", "cues.csv")
SPEECH = "speech.csv"
_SPEECH_COLUMNS = ("file", "person", "start_s", "end_s", "text")
ANGLES = ("yaw_deg", "pitch_deg", "roll_deg")
TEMPERATURES = ("nose_c", "left_cheek_c", "right_cheek_c")
_CUE_COLUMNS = ("file", "person", "cue", "start_s", "end_s", "detected_s", "confidence")
_DEGREES = 180 / math.pi


def cells_of(percept: Percept) -> Row:
    if isinstance(percept, Face):
        units = percept.action_units or {}
        return {
            "smile": None if percept.mouth_covered else round(float(percept.smile), 4),
            "yaw_deg": round(float(percept.yaw) * _DEGREES, 2),
            "pitch_deg": round(float(percept.pitch) * _DEGREES, 2),
            "roll_deg": round(float(percept.roll) * _DEGREES, 2),
        } | {unit: round(float(value), 3) for unit, value in units.items()}
    if isinstance(percept, FaceTemperature):
        celsius = percept.nose, percept.left_cheek, percept.right_cheek
        return {name: round(float(c), 3) for name, c in zip(TEMPERATURES, celsius, strict=True)}
    if isinstance(percept, EmotionScores):
        scores = {f"p_{label}": round(float(p), 4) for label, p in percept.scores.items()}
        answer = {"emotion": percept.label, "emotion_from": percept.modality}
        return {**(percept.details or {}), **answer, **scores}
    return {}


def speech_cells(heard: Heard, person: int) -> Row:
    times = (round(time or 0.0, 3) for time in (heard.start, heard.end))
    return dict(zip(_SPEECH_COLUMNS[1:], (person, *times, heard.words), strict=True))


def cue_cells(cue: Cue) -> Row:
    numbers = (round(float(value), 4) for value in (cue.start, cue.end, cue.time, cue.confidence))
    return dict(zip(_CUE_COLUMNS[1:], (cue.person, cue.kind, *numbers), strict=True))


class Rows(msgspec.Struct):
    """One file's rows, packed as they come, since a folder can hold millions of frames."""

    columns: set[str] = set()
    lines: bytearray = bytearray()

    @classmethod
    def of(cls, rows: Iterable[Row]) -> "Rows":
        packed = cls()
        for row in rows:
            packed.add(row)
        return packed

    def add(self, row: Row) -> None:
        self.columns.update(row)
        self.lines += msgspec.json.encode(row) + b"\n"

    def __iter__(self) -> Iterator[Row]:
        return map(msgspec.json.decode, bytes(self.lines).splitlines())


class Tables(msgspec.Struct):
    """One file's share of each table."""

    file: str
    summary: Rows
    frames: Rows
    cues: Rows
    speech: Rows | None = None


def write_tables(out: Path, files: Sequence[Tables]) -> None:
    met = {name for file in files for name in file.summary.columns | file.frames.columns}
    scores = [f"p_{label}" for label in EMOTIONS]
    scores += sorted(name for name in met if name.startswith("p_") and name not in scores)
    units = sorted({"AU12"} | {name for name in met if name.startswith("AU")})
    measures = ["emotion", *scores, "smile", *ANGLES]
    shares = sorted(name for name in met if name.startswith("part_"))
    extras = ["emotion_from", *shares, "start_s", "end_s", "frames"]
    summary = ["file", "person", *measures, *TEMPERATURES, *extras]
    frames = ["file", "person", "time_s", *measures, *units, *TEMPERATURES, "frame"]
    details = sorted(met - {*summary, *frames})  # What a named model adds.
    kept = ([*summary, *details], [*frames, *details], _CUE_COLUMNS)
    layouts = dict(zip(TABLES, kept, strict=True))
    if any(file.speech is not None for file in files):
        layouts[SPEECH] = _SPEECH_COLUMNS
    for name, columns in layouts.items():
        rest = columns[1:]
        parts = ((file.file, getattr(file, name.removesuffix(".csv"))) for file in files)
        rows = ([file, *map(row.get, rest)] for file, part in parts for row in part)
        write_table(out / name, columns, rows)


def is_result_table(path: Path) -> bool:
    """Whether an earlier analysis wrote this file."""
    if path.name not in (*TABLES, SPEECH) or not path.is_file():
        return False
    with path.open("rb") as file:
        return file.read(12) == b"file,person,"

"""The tables that OpenFace 2 writes: head pose and action units for each face and frame."""

import math
import re

import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.percepts import SMILE_THRESHOLD, Face
from nodalong.core.value import Array
from nodalong.files.tables import Table, column_key
from nodalong.records.readers.contents import FaceTracks, ReadOptions
from nodalong.records.readers.times import clock_column, clock_times, rate_of

USUAL_RATE = 30.0
FASTEST_RATE = 300.0  # OpenFace copies the 1000 frames/s that a browser's recording claims.
LEAST_CONFIDENCE = 0.5  # A guess: below it OpenFace's pose is often that of something else.
SMILE_INTENSITY = 1.0  # The AU12 that counts as a smile: level A, a trace, on the FACS scale.
_ANGLES = ("pose_Rx", "pose_Ry", "pose_Rz")
# What stands in for a column that is absent. The face is then a metre in front of the camera.
_DEFAULTS = {
    "pose_Tx": 0.0,
    "pose_Ty": 0.0,
    "pose_Tz": 1000.0,
    "face_id": 0.0,
    "success": 1.0,
    "confidence": 1.0,
    "AU12_c": math.nan,
}
_INTENSITY = re.compile(r"au(\d+)r")


def is_openface(table: Table) -> bool:
    return table.find(*_ANGLES, "AU12_r") is not None


def read_openface(table: Table, options: ReadOptions) -> FaceTracks:
    matches = [_INTENSITY.fullmatch(column_key(column)) for column in table.columns]
    units = {f"AU{int(match[1]):02}": match[0] for match in matches if match}
    units = dict(sorted(units.items()))
    data = _columns(table, options, list(units.values()))
    pose = np.column_stack([data[name] for name in ("time", *_ANGLES)])
    measured = np.isfinite(pose).all(axis=1) & (data["success"] != 0)
    rows = np.flatnonzero(measured & (data["confidence"] >= LEAST_CONFIDENCE))
    if len(rows) and np.percentile(np.abs(pose[rows, 1:]), 90) > math.pi:
        raise InputError(f"{table.path}: pose_Rx, pose_Ry and pose_Rz must be in radians")
    rows = rows[(np.abs(pose[rows, 1:]) <= math.tau).all(axis=1)]
    # A face has one row at a time, even where files were joined or rows repeated.
    rows = rows[np.unique(np.c_[data["time"], data["face_id"]][rows], axis=0, return_index=True)[1]]
    data["smile"] = data["AU12_c"]
    if "AU12" in units and np.isfinite(data[units["AU12"]]).any():
        data["smile"] = data[units["AU12"]] * SMILE_THRESHOLD / SMILE_INTENSITY
    faces = _faces({name: column[rows] for name, column in data.items()}, units)
    times = np.unique(data["time"][np.isfinite(data["time"])])
    return FaceTracks(faces, times, bool(np.isfinite(data["smile"]).any()))


def _columns(table: Table, options: ReadOptions, units: list[str]) -> dict[str, Array]:
    """Every column that is used, in one pass over a file that may have 700 others."""
    present = [name for name in _DEFAULTS if table.find(name) is not None]
    indices = {name: table.index(name) for name in (*_ANGLES, *units, *present)}
    if (face := table.find("face_id", "face")) is not None:  # A still image's table has `face`.
        indices["face_id"] = face
    if (clock := clock_column(table)) is not None:
        indices["time"] = clock
    numbers = table.numbers(list(indices.values()))
    data = dict(zip(indices, numbers.T, strict=True))
    for name, default in _DEFAULTS.items():
        values = data.get(name, np.full(len(numbers), default))
        data[name] = np.where(np.isfinite(values), values, default)
    if clock is None:
        data["time"] = counted(data["face_id"]) / rate_of(table.path, options, USUAL_RATE)
    else:
        data["time"] = clock_times(table, data["time"], options, USUAL_RATE, FASTEST_RATE)
    return data


def counted(ids: Array) -> Array:
    """How many rows of the same face come before each row."""
    counts = np.zeros(len(ids))
    for face in np.unique(ids):
        counts[ids == face] = np.arange((ids == face).sum())
    return counts


def _faces(data: dict[str, Array], units: dict[str, str]) -> tuple[Face, ...]:
    """OpenFace's axes are the camera's: x to the right, y down and z ahead, in millimetres."""
    positions = np.array([data["pose_Tz"], -data["pose_Tx"], -data["pose_Ty"]]) / 1000
    smiles = np.nan_to_num(data["smile"]).clip(0, 1)
    others = -data["pose_Ry"], data["pose_Rx"], -data["pose_Rz"], smiles, data["confidence"]
    values = np.array([data[key] for key in units.values()]).reshape(len(units), len(smiles)).T
    intensities = [dict(zip(units, row, strict=False)) for row in values.tolist()]
    for row in np.flatnonzero(np.isnan(values).any(1)):
        intensities[row] = {unit: v for unit, v in intensities[row].items() if math.isfinite(v)}
    times, people = data["time"].tolist(), data["face_id"].tolist()
    rows = zip(times, people, *np.vstack([positions, *others]).tolist(), intensities, strict=True)
    return tuple(
        Face(time, int(person), (x, y, z), yaw, pitch, roll, smile, sure, action_units=own or None)
        for time, person, x, y, z, yaw, pitch, roll, smile, sure, own in rows
    )

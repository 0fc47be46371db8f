"""Tables of head angles in degrees: from a headset, an IMU, or `analyze`'s own frames.csv."""

import logging
import math
import re

import numpy as np

from nodalong.core.errors import InputError
from nodalong.core.percepts import SMILE_THRESHOLD, Face
from nodalong.core.value import Array
from nodalong.files.tables import Table, column_key
from nodalong.records.readers.contents import FaceTracks, ReadOptions
from nodalong.records.readers.openface import SMILE_INTENSITY, USUAL_RATE, counted
from nodalong.records.readers.times import clock_column, clock_times, rate_of

log = logging.getLogger(__name__)

_ANGLES = ("yaw_deg", "pitch_deg", "roll_deg")
_UNIT = re.compile(r"au(\d{1,2})(?!c$)[a-z]*")  # AU25 or au25_lips, but not OpenFace's yes or no.
_FURTHEST_SEEN = math.radians(75)  # No camera follows a face that is mostly turned further.
_AHEAD = (1.0, 0.0, 0.0)


def is_head_table(table: Table) -> bool:
    return table.find(*_ANGLES) is not None


def read_head_table(table: Table, options: ReadOptions) -> FaceTracks:
    """Every face is a metre in front of the camera, since such tables share no axes."""
    matches = (_UNIT.fullmatch(column_key(column)) for column in table.columns)
    units = dict(sorted({f"AU{int(match[1]):02}": match[0] for match in matches if match}.items()))
    has_smile = table.find("smile") is not None
    numbers = table.numbers([*_ANGLES, *units.values(), *["smile"] * has_smile])
    angles, intensities = numbers[:, :3], numbers[:, 3 : 3 + len(units)].clip(0, 5)
    smiles = numbers[:, -1] if has_smile else np.full(len(numbers), np.nan)
    if "AU12" in units and not np.isfinite(smiles).any():
        smiles = intensities[:, list(units).index("AU12")] * SMILE_THRESHOLD / SMILE_INTENSITY

    filled = np.isfinite(angles).any(axis=0)
    if filled.any() and not filled.all():
        empty = _ANGLES[filled.argmin()]
        raise InputError(f"{table.path}: {empty} is empty. Fill it with 0 if it was not measured")

    people = _people(table)
    if (clock := clock_column(table)) is None:
        times = counted(people) / rate_of(table.path, options, USUAL_RATE)
    else:
        times = clock_times(table, table.numbers([clock])[:, 0], options, USUAL_RATE)
    rows = np.flatnonzero(np.isfinite(angles).all(axis=1) & np.isfinite(times))
    if (np.abs(angles[rows, 1:]) > 360).any():
        raise InputError(f"{table.path}: pitch_deg and roll_deg must be from -360 to 360 degrees")
    # A person has one row at a time, even where files were joined or rows repeated.
    rows = rows[np.unique(np.c_[times, people][rows], axis=0, return_index=True)[1]]
    people, angles = people[rows], np.radians(angles[rows] % 360)
    for person in np.unique(people):
        angles[people == person, 0] -= _ahead(table, angles[people == person, 0])
    angles = (angles + math.pi) % math.tau - math.pi

    columns = times[rows], people, angles, np.nan_to_num(smiles[rows]).clip(0, 1), intensities[rows]
    faces = (
        Face(time, person, _AHEAD, yaw, pitch, roll, smile, action_units=_known(units, levels))
        for time, person, (yaw, pitch, roll), smile, levels in zip(
            *(column.tolist() for column in columns), strict=True
        )
    )
    every_time = np.unique(times[np.isfinite(times)])
    return FaceTracks(tuple(faces), every_time, bool(np.isfinite(smiles).any()), "head angles")


def _people(table: Table) -> Array:
    """Each row's person. Numbers are kept, unless there are names too or several files."""
    file, person = table.find("file"), table.find("person")
    keys = [
        ("" if file is None else cells[file], "1" if person is None else cells[person])
        for _, cells in table.rows()
    ]
    known = list(dict.fromkeys(key for key in keys if key[1]))
    numbered = all(name.isdecimal() and len(name) < 10 for _, name in known)
    own = numbered and len({file for file, _ in known}) == 1
    numbers = {key: int(key[1]) if own else number for number, key in enumerate(known, 1)}
    return np.array([numbers.get(key, 0) for key in keys])


def _ahead(table: Table, yaws: Array) -> float:
    """The yaw that counts as straight ahead. A headset or a compass may have its zero anywhere."""
    usual = float(np.angle(np.exp(1j * yaws).mean()))
    if abs(usual) <= _FURTHEST_SEEN:
        return 0.0
    log.info("%s: taking a yaw of %.0f° as straight ahead", table.path, math.degrees(usual))
    return usual


def _known(units: dict[str, str], levels: list[float]) -> dict[str, float] | None:
    pairs = zip(units, levels, strict=True)
    return {unit: level for unit, level in pairs if math.isfinite(level)} or None

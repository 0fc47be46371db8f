"""Public head tracks as arrays, split by person, and the means to play them before a camera.

A row is the time, yaw, pitch and roll in degrees, the smile, AU25 and AU26. Lips may be NaN.
"""

import csv
import gzip
import math
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.signal import lfilter

from nodalong.core.percepts import Face
from training.head_tracks import rows as table

FURTHEST_TURN = 65  # Degrees, beyond which a camera loses the face.
CAMERA_NOISE = np.array([0.5, 0.5, 0.27])  # Degrees, as benchmarks/fidelity_noise.py measures it.
NOISE_TIME = 0.3  # Seconds for which a tracker's error lasts.
RETURN = 3.0  # Seconds in which a head comes back from where a gesture left it.


class Track(NamedTuple):
    person: str
    label: str
    rows: np.ndarray

    @property
    def seconds(self) -> float:
        return float(self.rows[-1, 0])


def is_set_aside(person: str) -> bool:
    """These people had no part in any fit or design choice. The split was made first."""
    name, _, who = person.partition(":")
    number = int(who.lstrip("abps"))
    return number % 3 == 0 if name == "queue" else number % 2 == 0


def _labels(folder: Path) -> list[dict[str, str]]:
    with (folder / "labels.csv").open(encoding="utf-8") as file:
        return list(csv.DictReader(file))


@cache
def _read(path: Path) -> np.ndarray:
    with gzip.open(path, "rt", encoding="utf-8") as file:
        names = file.readline().strip().split(",")
        values = np.array(list(csv.reader(file)), float).reshape(-1, len(names))
    columns = dict(zip(names, values.T, strict=True))
    missing = np.full(len(columns["time_s"]), np.nan)
    smile = columns.get(
        "smile", np.minimum(np.nan_to_num(columns.get("au12_smile", missing)) / 2, 1)
    )
    angles = [np.unwrap(columns[f"{axis}_deg"], period=360) for axis in ("yaw", "pitch", "roll")]
    lips = [columns.get(name, missing) for name in ("au25_lips", "au26_jaw")]
    return np.column_stack([columns["time_s"], *angles, smile, *lips])


def cut(rows: np.ndarray, start: float, end: float) -> np.ndarray:
    """This stretch from time zero, turned so that its usual pose faces the robot."""
    part = rows[slice(*np.searchsorted(rows[:, 0], [start, end + 1e-6]))].copy()
    if len(part):
        part[:, 0] -= part[0, 0]
        part[:, 1:4] -= np.median(part[:, 1:4], axis=0)
    return part


def labelled(folder: Path, name: str, tracks: str = "tracks") -> list[Track]:
    found = []
    for row in _labels(folder):
        if (path := folder / tracks / f"{row['track']}.csv.gz").exists():
            rows = cut(_read(path), float(row["start_s"]), float(row["end_s"]))
            found.append(Track(f"{name}:{row['person']}", row["label"], rows))
    return [track for track in found if len(track.rows) > 10]


def conversation(data: Path) -> list[Track]:
    paths = sorted((data / "triad-head-mocap" / "tracks").glob("*.csv.gz"))
    return [
        Track(f"triad:{place}", "conversation", cut(_read(path), 0, math.inf))
        for place, path in enumerate(paths, 1)
    ]


def packed(folder: Path, name: str) -> list[Track]:
    """BUHMAP's or LSE_GFE's clips. An LSE_GFE clip that has a negation is labelled a shake."""
    frames = dict(np.load(folder / "frames.npz"))
    events = table(folder / "events.csv.gz") if (folder / "events.csv.gz").exists() else []
    negating = {event["clip"] for event in events if event["label"].startswith("n.")}
    pitch, yaw, roll = np.degrees(frames["rotation"]).T
    smile, lips, jaw = frames["au_intensity"][:, [8, 14, 15]].T
    rows = np.column_stack(
        [frames["time"], -yaw, pitch, -roll, np.minimum(smile / 2, 1), lips, jaw]
    )
    found = []
    for row in table(folder / "clips.csv.gz"):
        span = slice(int(row["first_frame"]), int(row["first_frame"]) + int(row["n_frames"]))
        label = row.get("gesture", "shake" if row["clip"] in negating else "none")
        seen = cut(rows[span][frames["success"][span].astype(bool)], -math.inf, math.inf)
        found.append(Track(f"{name}:{row['subject']}", label, seen))
    return [track for track in found if len(track.rows) > 10]


def sampled(rows: np.ndarray, times: np.ndarray) -> np.ndarray:
    """The track at these times. It runs forward and backward in turn, so that it never jumps."""
    within = times % (2 * rows[-1, 0])
    within = np.minimum(within, 2 * rows[-1, 0] - within)
    return np.column_stack([times, *(np.interp(within, rows[:, 0], c) for c in rows[:, 1:].T)])


def resting(times: np.ndarray) -> np.ndarray:
    return np.column_stack([times, np.zeros((len(times), 4)), np.full((len(times), 2), np.nan)])


def with_gesture(rows: np.ndarray, gesture: np.ndarray, start: float, own: float) -> np.ndarray:
    """Add a gesture, during which the head keeps the share `own` of its own motion."""
    times, end = rows[:, 0], start + gesture[-1, 0]
    mixed = rows.copy()
    share = np.interp(times, [start - 0.1, start + 0.1, end + 0.2, end + 0.8], [1, own, own, 1])
    mixed[1:, 1:4] = rows[0, 1:4] + np.cumsum(share[1:, None] * np.diff(rows[:, 1:4], axis=0), 0)
    fading = (1 + np.cos(np.pi * np.clip((times - end) / RETURN, 0, 1))) / 2
    during = (times >= start) & (times <= end)
    for column in range(1, 7):
        played = np.interp(times - start, gesture[:, 0], gesture[:, column])
        if column < 4:
            mixed[:, column] += fading * (played - gesture[0, column])
        else:
            mixed[during, column] = played[during]
    return mixed


def camera_noise(count: int, rate: float, rng: np.random.Generator) -> np.ndarray:
    kept = math.exp(-1 / (rate * NOISE_TIME))
    drift = lfilter([math.sqrt(1 - kept**2)], [1, -kept], rng.normal(size=(count + 30, 3)), axis=0)
    return CAMERA_NOISE * drift[30:]


def faces_of(rows: np.ndarray, noise: np.ndarray | float = 0.0) -> list[Face | None]:
    """What a camera 1 m away reports for each row, or None while the face is turned too far."""
    angles = np.radians(rows[:, 1:4] + noise).tolist()
    return [
        Face(
            time,
            1,
            (1.0, 0.0, 1.6),
            *pose,
            smile,
            action_units=None if math.isnan(lips) else {"AU25": lips, "AU26": jaw},
        )
        if math.hypot(yaw, pitch) < FURTHEST_TURN
        else None
        for (time, yaw, pitch, _, smile, lips, jaw), pose in zip(rows.tolist(), angles, strict=True)
    ]

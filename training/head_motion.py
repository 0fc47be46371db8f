"""Fit how real heads move while people idle, listen and speak, for the simulated people.

    python -m training.head_motion DATA

DATA holds `queue-waiting` and `triad-head-mocap`. Each activity gets a switching autoregression,
fitted by expectation-maximisation to the angles alone: no cue detector has a part in it.
`python -m benchmarks.head_motion DATA` compares the result with real people.
"""

import argparse
import csv
from pathlib import Path

import numpy as np
from scipy.ndimage import gaussian_filter1d, median_filter

from nodalong.files.models import SHIPPED, Card, ModelFile, save_model
from nodalong.sim.people.head_motion import ORDER, STEP_RATE

STATES = 18
RUN = 4 * STEP_RATE  # Steps in each of the runs that tracks are cut into.
FURTHEST_DEG = 90.0  # Beyond this a person has turned their back on the desk.
NOISE_FLOOR_DEG = 0.02


def angles_in(path: Path) -> np.ndarray:
    """Time, yaw, pitch and roll, in degrees."""
    return np.loadtxt(path, delimiter=",", skiprows=1, usecols=range(4), ndmin=2)


def is_held_out(person: str) -> bool:
    return int(person[1:]) % 4 == 0


def at_desk(data: Path, *, held_out: bool) -> list[np.ndarray]:
    """Each stay at the desk, measured from its usual pose."""
    stays = []
    for row in csv.DictReader((data / "queue-waiting/labels.csv").read_text().splitlines()):
        if row["label"] == "at_desk" and is_held_out(row["person"]) == held_out:
            track = angles_in(data / f"queue-waiting/tracks/{row['track']}.csv.gz")
            stay = track[
                (track[:, 0] >= float(row["start_s"])) & (track[:, 0] <= float(row["end_s"]))
            ]
            stay[:, 1:] -= np.median(stay[:, 1:], axis=0)
            stays.append(stay)
    return stays


def conversations(data: Path) -> list[np.ndarray]:
    return [angles_in(path) for path in sorted(data.glob("triad-head-mocap/tracks/*"))]


def speaks(track: np.ndarray) -> np.ndarray:
    """For each frame, a guess at whether the person speaks, which the set does not say.

    One of three speaks at a time, and speakers move most. Pitch is left out, since listeners nod.
    """
    sideways = track[:, [1, 3]]
    quick = gaussian_filter1d(sideways, 1, axis=0) - gaussian_filter1d(sideways, 4, axis=0)
    activity = gaussian_filter1d(np.log(np.linalg.norm(quick, axis=1) + 0.02), 45)
    return activity > np.quantile(activity, 2 / 3)


def toward_one_partner(track: np.ndarray) -> np.ndarray:
    """Without the lasting turns from one partner to the other. Glances stay."""
    lasting = np.column_stack([median_filter(angle, 8 * 30 + 1) for angle in track[:, 1:].T])
    return np.c_[track[:, 0], track[:, 1:] - gaussian_filter1d(lasting, 1, axis=0)]


def runs_of(track: np.ndarray, usable: np.ndarray) -> list[np.ndarray]:
    """Runs (ORDER + RUN, 3) at the model's rate, in which every frame is usable."""
    fine = np.arange(track[0, 0], track[-1, 0], 1 / (4 * STEP_RATE))
    even = np.column_stack([np.interp(fine, track[:, 0], c) for c in (*track[:, 1:].T, usable)])
    steps = gaussian_filter1d(even, 1.0, axis=0)[::4]
    runs, first = [], 0
    while first + ORDER + RUN <= len(steps):
        run = steps[first : first + ORDER + RUN]
        good = run[:, 3].min() > 0.5
        runs += [run[:, :3]] * bool(good)
        first += RUN if good else 3
    return runs


def fit(runs: np.ndarray, rounds: int = 40) -> dict[str, np.ndarray]:
    # People are taken to be alike to the left and to the right.
    runs = np.concatenate([runs, runs * (-1, 1, -1)])
    past = np.concatenate([runs[:, lag : lag + RUN] for lag in range(ORDER)], axis=2)
    x, y = past.reshape(-1, 3 * ORDER), runs[:, ORDER:].reshape(-1, 3)
    weights = _first_guess(runs)
    changes = 0.8 * np.eye(STATES) + 0.2 / STATES
    for _ in range(rounds):
        laws, spreads, fits = [], [], []
        for w in weights.T:
            weighted = x.T * w
            law = np.linalg.solve(weighted @ x + 1e-3 * np.eye(3 * ORDER), weighted @ y)
            error = y - x @ law
            spread = np.linalg.cholesky(
                (error.T * w) @ error / w.sum() + NOISE_FLOOR_DEG**2 * np.eye(3)
            )
            white = error @ np.linalg.inv(spread).T
            fits.append(-0.5 * (white**2).sum(axis=1) - np.log(np.diag(spread)).sum())
            laws.append(law.T)
            spreads.append(spread)
        shares = weights.mean(axis=0)
        weights, changes = _posterior(np.stack(fits, 1).reshape(-1, RUN, STATES), shares, changes)
    return {
        "laws": np.array(laws),
        "spreads": np.array(spreads),
        "changes": changes,
        "shares": shares,
    }


def _first_guess(runs: np.ndarray) -> np.ndarray:
    """States by how briskly the head moves, and by whether that is mostly in pitch."""
    brisk = gaussian_filter1d(np.abs(np.diff(runs, 2, axis=1)), 2, axis=1)[:, -RUN:].reshape(-1, 3)
    level = brisk.sum(axis=1).argsort().argsort() * (STATES // 2) // len(brisk)
    state = 2 * level + (brisk[:, 1] > brisk[:, 0])
    return np.eye(STATES)[state] + 1e-6


def _posterior(fits: np.ndarray, shares: np.ndarray, changes: np.ndarray) -> tuple[np.ndarray, ...]:
    """Forward and backward over all runs at once: each step's states, and new transitions."""
    likely = np.exp(fits - fits.max(axis=2, keepdims=True)) + 1e-30
    forward, counts = np.empty_like(likely), np.zeros_like(changes)
    for t in range(RUN):
        forward[:, t] = likely[:, t] * (forward[:, t - 1] @ changes if t else shares)
        forward[:, t] /= forward[:, t].sum(axis=1, keepdims=True)
    smooth = forward.copy()
    for t in reversed(range(RUN - 1)):
        ratio = smooth[:, t + 1] / (forward[:, t] @ changes + 1e-300)
        smooth[:, t] *= ratio @ changes.T
        counts += changes * (forward[:, t].T @ ratio)
    return smooth.reshape(-1, STATES), counts / counts.sum(axis=1, keepdims=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    data = parser.parse_args().data
    talks = [(toward_one_partner(track), speaks(track)) for track in conversations(data)]
    sources = {
        "idle": [
            (t, np.hypot(t[:, 1], t[:, 2]) < FURTHEST_DEG) for t in at_desk(data, held_out=False)
        ],
        "listening": [(track, ~speaking) for track, speaking in talks],
        "speaking": talks,
    }
    arrays = {}
    for activity, tracks in sources.items():
        runs = np.array([run for track, usable in tracks for run in runs_of(track, usable)])
        print(f"{activity}: {len(runs) * RUN / STEP_RATE / 60:.1f} minutes")
        arrays |= {f"{activity}_{name}": array for name, array in fit(runs).items()}
    card = Card(
        method="Switching autoregression of head angles in degrees, for simulating people",
        data="People at a virtual reception desk (Ibragimov, Megyeri, Banerjee, Banerjee and "
        "Shivakumar, Terascale All-sensing Research Studio); two people in a conversation of three "
        "(Meng-Chen Lee, University of Houston)",
        terms="The first set is Apache-2.0. The second is MIT, copyright 2025 Meng-Chen Lee.",
        real_data=True,
        labels=tuple(sources),
        command="python -m training.head_motion DATA",
    )
    save_model(SHIPPED / "head-motion.npz", ModelFile(card, arrays))


if __name__ == "__main__":
    main()

"""Synthetic gestures that are uneven, off-axis and of any pace. All their ranges are guesses."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

RATE = 60


def _between(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))


def _through(turns: list[float], seconds: np.ndarray) -> np.ndarray:
    """A smooth path through these turning points, with the seconds from each to the next."""
    knots = np.r_[0, np.cumsum(seconds)]
    place = np.interp(np.arange(0, knots[-1] + 0.1, 1 / RATE), knots, np.arange(len(knots)))
    eased = np.floor(place) + (1 - np.cos(np.pi * (place % 1))) / 2
    return np.interp(eased, np.arange(len(knots)), turns)


def _beats(rng: np.random.Generator, count: int, period: float) -> np.ndarray:
    beats = period / 2 * rng.lognormal(0, 0.15, count) * rng.uniform(0.88, 1.05) ** np.arange(count)
    beats[-1] *= rng.uniform(1, 1.8)
    return beats


def _nod(rng: np.random.Generator) -> np.ndarray:
    style = rng.choice(["deep", "lowered", "plain"], p=[0.08, 0.3, 0.62])
    if style == "deep":
        size = _between(rng, 12, 60)
        turns = [0, size, size * rng.uniform(-0.1, 0.25)]
        return _through(turns, _beats(rng, 2, rng.uniform(1, 2.5)))
    size = _between(rng, 4, 25)
    turns = [0.0, -size * rng.uniform(0.1, 0.7)] if rng.random() < 0.45 else [0.0]
    top, fading = turns[-1], rng.uniform(0.6, 1.05)
    if style == "lowered":  # The head goes down, bounces there, and comes back at the end.
        cycles, bounce = rng.integers(2, 7), size * _between(rng, 0.12, 0.6)
        for cycle in range(cycles):
            low = top + size * (1 - cycle * rng.uniform(0, 0.08))
            turns += [low, low - bounce * fading ** (cycle / 2) * rng.lognormal(0, 0.2)]
        beats = _beats(rng, len(turns) - 1, _between(rng, 0.24, 0.55))
        beats[[-2 * cycles, -1]] *= rng.uniform(1, 2.2, 2)
    else:
        cycles = rng.choice([1, 2, 3, 4, 5], p=[0.32, 0.28, 0.24, 0.11, 0.05])
        for cycle in range(cycles):
            top += size * rng.normal(0.04, 0.1)
            turns += [turns[-1] + size * fading**cycle * rng.lognormal(0, 0.15), top]
        beats = _beats(rng, len(turns) - 1, _between(rng, 0.26, 0.8 + 0.3 * (cycles < 3)))
    turns[-1] = size * rng.normal(0, 0.15)
    return _through(turns, beats)


def _shake(rng: np.random.Generator) -> np.ndarray:
    size, fading = _between(rng, 6, 55), rng.uniform(0.68, 1.03)
    count, centre = (
        rng.choice([2, 3, 4, 5, 6], p=[0.16, 0.22, 0.3, 0.16, 0.16]),
        rng.uniform(-0.1, 0.4),
    )
    sides = [(-1) ** turn * fading**turn * rng.lognormal(0, 0.18) / 2 for turn in range(count)]
    turns = [
        0.0,
        *(size * (side + centre * (count > 2)) for side in sides),
        size * rng.normal(0, 0.08),
    ]
    return rng.choice([-1, 1]) * _through(turns, _beats(rng, count + 1, _between(rng, 0.28, 1.3)))


def _posture(rng: np.random.Generator, shortest: float) -> np.ndarray:
    size = _between(rng, 11, 28)
    seconds = [rng.uniform(0.25, 0.8), rng.uniform(shortest, 2.5), rng.uniform(0.3, 0.9)]
    return _through([0, size, size * rng.uniform(0.9, 1.1), 0], np.array(seconds))


def gesture(kind: str, rng: np.random.Generator) -> np.ndarray:
    """Rows as in `real_heads`."""
    if kind == "nod":
        axis, path, leaks = 1, _nod(rng), [0.12, 0, 0.12]
    elif kind == "shake":
        axis, path, leaks = 0, _shake(rng), [0, 0.13, 0.28]
    elif kind == "tilt":
        axis, path, leaks = 2, rng.choice([-1, 1]) * _posture(rng, 1.0), [0.2, 0.15, 0]
    else:
        axis, path, leaks = 1, -_posture(rng, 0.02), [0.1, 0, 0.1]
    angles = np.outer(path, rng.normal(0, leaks))
    wobble = gaussian_filter1d(rng.normal(size=angles.shape), _between(rng, 2, 12), axis=0)
    wobble *= np.ptp(path) * rng.uniform(0, 0.07 if kind == "shake" else 0.05) / wobble.std(axis=0)
    angles += wobble * np.sin(np.linspace(0, np.pi, len(path)))[:, None] ** 0.5
    angles[:, axis] += path
    if kind == "shake":  # The chin swings in an arc.
        angles[:, 1] += rng.normal(0, 0.12) * path**2 / np.abs(path).max()
    rest = np.tile([0, np.nan, np.nan], (len(path), 1))
    return np.column_stack([np.arange(len(path)) / RATE, angles, rest])

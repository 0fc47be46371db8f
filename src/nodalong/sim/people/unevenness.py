"""Making a clean gesture as untidy as a real one, and moving the lips in speech."""

import math
from itertools import accumulate

import numpy as np

from nodalong.core.value import Array
from nodalong.sim.people.movements import LIPS, PITCH, ROLL, YAW, Movement

# Against the clean curves. Whole nods and shakes then last about as long as the ChiCo corpus's,
# whose medians are 0.85 and 0.9 s (Bodur et al. 2021). benchmarks/head_motion.py compares them.
_SLOWING = {"nod": 1.6, "shake": 0.85}
_TEMPO_SPREAD = 0.25  # Of the logarithm, from gesture to gesture.
# Guesses. The first two are spreads of a logarithm, and the others shares of the gesture's size.
_STROKE_TIME, _STROKE_SIZE = 0.2, 0.2
_MISSED_RETURN = 0.15  # By which a stroke misses its resting place.
_SLANT, _WOBBLE = 0.15, 0.06  # Into another axis: in step with the gesture, and at random.
_DRIFT, _SETTLING_S = 0.15, 2.5  # Where the head is left, until it settles.
_LIFT_CHANCE, _LIFT = 0.3, 0.35  # Some nods begin with a small rise.

# Guesses, around the 4 to 5 syllables a second of most languages.
_SYLLABLE_S, _SYLLABLE_SPREAD = 0.22, 0.3
_OPEN, _CLOSED = (0.3, 1.0), (0.0, 0.25)


def uneven(clean: Movement, kind: str, amount: float, rng: np.random.Generator) -> list[Movement]:
    """The gesture, and then what it does to the other axes and to the head's resting place."""

    def normal(count: int) -> Array:
        return np.asarray(amount * rng.standard_normal(count).clip(-2.5, 2.5))

    spans, values = np.diff(clean.times), np.array(clean.values)
    size = float(np.ptp(values))
    if kind in _SLOWING:
        tempo = _SLOWING[kind] ** amount * math.exp(_TEMPO_SPREAD * normal(1)[0])
        spans *= tempo * np.exp(_STROKE_TIME * normal(len(spans)))
        inner = values[1:-1]
        inner *= np.exp(_STROKE_SIZE * normal(len(inner)))
        inner += (inner == 0) * _MISSED_RETURN * size * normal(len(inner))
        if kind == "nod" and rng.random() < _LIFT_CHANCE * amount:
            spans, values = np.r_[0.7 * spans[0], spans], np.r_[0.0, -_LIFT * size, values[1:]]
        values *= size / np.ptp(values)
    times = tuple(accumulate(spans.tolist(), initial=clean.times[0]))
    parts = [Movement(clean.channel, times, tuple(values.tolist()))]
    for channel in YAW, PITCH, ROLL:
        if channel != clean.channel:
            aside = _SLANT * normal(1) * values + _WOBBLE * size * normal(len(values))
            parts.append(Movement(channel, times, (0.0, *aside[1:-1].tolist(), 0.0)))
    if kind in _SLOWING:
        left = _DRIFT * size * float(normal(1)[0])
        settled = times[0], times[-1], times[-1] + _SETTLING_S
        parts.append(Movement(clean.channel, settled, (0.0, left, 0.0)))
    return parts


def syllables(start: float, end: float, rng: np.random.Generator) -> Movement:
    """The lips' opening, from 0 to 1, through one utterance."""
    count = max(round((end - start) / _SYLLABLE_S), 1)
    halves = np.repeat(rng.lognormal(0.0, _SYLLABLE_SPREAD, count), 2).cumsum()
    times = start + (end - start) * halves / halves[-1]
    values = np.c_[rng.uniform(*_OPEN, count), rng.uniform(*_CLOSED, count)].ravel()
    return Movement(LIPS, (start, *times.tolist()), (0.0, *values[:-1].tolist(), 0.0))

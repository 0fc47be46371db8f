"""What a head does by itself while its owner idles, listens or speaks.

Each activity is a switching autoregression that training/head_motion.py fitted to real heads. A
hidden state, such as resting, turning or bobbing, says how the next pose follows from the last few.
"""

import math
from bisect import bisect
from functools import cache
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.files.models import shipped_model

# Where they overlap, the later in this list wins.
Activity: TypeAlias = Literal["idle", "listening", "speaking", "gesturing"]
_ACTIVITIES: tuple[Activity, ...] = get_args(Activity)

STEP_RATE = 15
ORDER = 6  # Past poses that the next depends on.
_CHUNK, _KEPT = 24, 120  # Steps made at a time, and kept. An older one is made again.
_BANK_STEPS = (20_011, 20_021)  # Primes, so that no pairing of the two comes round for months.
_AHEAD = 3  # Steps that interpolation may have read, which a change of plan must leave alone.
_LIMITS = np.array([65.0, 40.0, 30.0])  # Degrees. The model has no neck to stop it.
_LIMITS_RAD = np.radians(_LIMITS)
# A head that makes a gesture does nothing else: it stops, and drifts back to the robot. A guess.
_STOPPING, _RETURNING = 0.4, 0.94


class _Dynamics(NamedTuple):
    laws: list[Array]  # By state: from the last poses and their noise, and new noise, to a pose.
    changes: list[list[float]]  # By state: the cumulative chances of the next.
    shares: list[float]  # The same, for the first.


class ActivitySpan(NamedTuple):
    activity: Activity
    start: float
    end: float


@cache
def _dynamics() -> list[_Dynamics]:
    arrays = dict(shipped_model("head-motion").arrays)
    settling = [0.0] * (ORDER - 2) + [-_STOPPING * _RETURNING, _STOPPING + _RETURNING]
    arrays["gesturing_laws"] = np.kron(settling, np.eye(3))[None]
    arrays["gesturing_spreads"] = np.zeros((1, 3, 3))
    arrays["gesturing_changes"], arrays["gesturing_shares"] = np.ones((1, 1)), np.ones(1)
    found = []
    for activity in _ACTIVITIES:
        laws, spreads, changes, shares = (
            arrays[f"{activity}_{part}"] for part in ("laws", "spreads", "changes", "shares")
        )
        # A step is stored as its noise and then its pose, so that one product makes the next.
        past = np.pad(laws.reshape(-1, 3, ORDER, 3), [(0, 0)] * 3 + [(3, 0)])
        whole = np.concatenate([past.reshape(len(laws), 3, -1), spreads], axis=2)
        chances = changes.cumsum(axis=1)[:, :-1].tolist(), shares.cumsum()[:-1].tolist()
        found.append(_Dynamics(list(whole), *chances))
    return found


@cache
def _banks() -> tuple[Array, Array]:
    """Noise for poses, and chances for states. Each person reads each from a place of their own."""
    rng = stream(0, "head motion")
    noise, chances = rng.standard_normal((_BANK_STEPS[0], 3)), rng.random(_BANK_STEPS[1])
    return np.r_[noise, noise[:_CHUNK]], np.r_[chances, chances[:_CHUNK]]  # A chunk may wrap.


class InvoluntaryMotion:
    """One person's involuntary yaw, pitch and roll from `start` on, at `size` times real people's.

    It depends on the seed and the spans alone, and not on which times are asked for.
    """

    def __init__(self, start: float, size: float, rng: np.random.Generator) -> None:
        self._start, self._gains = start, size / _LIMITS
        self._offsets = rng.integers(_BANK_STEPS).tolist()
        self._spans: list[ActivitySpan] = []
        self._rewind()

    def begin(self, span: ActivitySpan) -> None:
        last = self._spans[-1] if self._spans else None
        if last and last.activity == span.activity and last.start <= span.start <= last.end:
            changed = last.end  # As when one line follows another.
        else:
            changed = span.start
        self._spans.append(span)
        self._redo_from(changed)

    def drop(self, span: ActivitySpan) -> None:
        self._spans.remove(span)
        self._redo_from(span.start)

    def add_to(self, channels: list[float], time: float) -> None:
        place = (time - self._start) * STEP_RATE + 1
        step = int(place)
        if step <= self._first:
            self._rewind()
        while step + 3 > self._first + len(self._poses):
            self._extend()
        # A Catmull-Rom curve through the four nearest steps.
        u = place - step
        v = 1 - u
        w0, w3 = -0.5 * u * v * v, -0.5 * u * u * v
        w1, w2 = v - 2 * w0 + w3, u - 2 * w3 + w0
        a, b, c, d = self._poses[step - self._first - 1 : step - self._first + 3]
        channels[0] += w0 * a[0] + w1 * b[0] + w2 * c[0] + w3 * d[0]
        channels[1] += w0 * a[1] + w1 * b[1] + w2 * c[1] + w3 * d[1]
        channels[2] += w0 * a[2] + w1 * b[2] + w2 * c[2] + w3 * d[2]

    def _step_after(self, time: float) -> int:
        return max(math.floor((time - self._start) * STEP_RATE) + 1 + _AHEAD, ORDER)

    def _rewind(self) -> None:
        self._first = 0  # The number of the oldest step that is kept.
        self._degrees = np.zeros((ORDER, 3))  # Before the size and the limits are applied.
        self._states = [(-1, 0)] * ORDER  # Each step's activity and hidden state.
        self._poses = [[0.0, 0.0, 0.0]] * ORDER

    def _redo_from(self, time: float) -> None:
        if (kept := self._step_after(time) - self._first) < ORDER:
            self._rewind()
        else:
            self._degrees = self._degrees[:kept]
            del self._states[kept:], self._poses[kept:]

    def _extend(self) -> None:
        first = self._first + len(self._poses)
        steps = np.empty((ORDER + _CHUNK, 6))
        noise, chances = (
            bank[(first + offset) % (len(bank) - _CHUNK) :][:_CHUNK]
            for bank, offset in zip(_banks(), self._offsets, strict=True)
        )
        steps[:ORDER, :3], steps[:ORDER, 3:], steps[ORDER:, :3] = 0, self._degrees[-ORDER:], noise
        dynamics, flat, at = _dynamics(), steps.ravel(), 6 * ORDER + 3
        before, state = self._states[-1]
        for activity, chance in zip(
            self._activities(first, first + _CHUNK), chances.tolist(), strict=True
        ):
            laws, changes, shares = dynamics[activity]
            state = bisect(changes[state] if activity == before else shares, chance)
            laws[state].dot(flat[at - 3 - 6 * ORDER : at], flat[at : at + 3])
            self._states.append((activity, state))
            before, at = activity, at + 6
        degrees = steps[ORDER:, 3:]
        self._poses += (np.tanh(degrees * self._gains) * _LIMITS_RAD).tolist()
        self._degrees = np.concatenate([self._degrees, degrees])[-_KEPT:]
        self._first += len(self._poses) - len(self._degrees)
        del self._states[:-_KEPT], self._poses[:-_KEPT]

    def _activities(self, first: int, last: int) -> list[int]:
        ranks = [0] * (last - first)
        since = self._start + (first - 1 - _AHEAD) / STEP_RATE
        for activity, start, end in self._spans:
            if end >= since:
                rank = _ACTIVITIES.index(activity)
                for step in range(
                    max(self._step_after(start), first), min(self._step_after(end), last)
                ):
                    ranks[step - first] = max(ranks[step - first], rank)
        return ranks

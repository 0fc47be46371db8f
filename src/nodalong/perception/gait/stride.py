"""A stride as a Fourier series of the body's angles, which noise and frame rate barely move."""

from dataclasses import dataclass

import numpy as np

from nodalong.core.skeleton import Motion
from nodalong.core.value import Array
from nodalong.perception.gait.bouts import (
    ANKLES,
    ELBOWS,
    HIPS,
    KNEES,
    SHOULDERS,
    WRISTS,
    Bout,
    BoutPart,
    find_bouts,
    length,
    median,
)

HARMONICS = 3
PERIODS = np.geomspace(0.55, 3.6, 64)  # Seconds a stride, from a sprint to a funeral march.
MIN_RHYTHM = 0.5  # The share of the ankles' fore-and-aft motion that one sine wave explains.
MIN_SWING = 0.12  # Its amplitude, in leg lengths.
JITTER_S = 0.12  # How long a tracking error lasts, so how often a look is fresh. A guess.
MAX_JITTER = 0.2  # Radians between the signals and their series. Beyond it, tracking has failed.
# Where walking ends. Times are of a stride, and angles are radians from straight.
_QUICKEST_WALK_S, _SLOWEST_RUN_S = 0.84, 1.05
_FASTEST_WALK = 2.6  # Leg lengths a second. People break into a run near a Froude number of 0.5.
_RUNNING_KNEE, _RUNNING_ELBOW = 0.45, 1.45
_RUNNING_HEEL = 1.65  # The swinging knee. No walk in the public sets passes 1.5.

_LIMBS = ("thigh", "shank", "upper_arm", "forearm")
_PAIRED = (*_LIMBS, "upper_arm_out", "forearm_out", "knee", "elbow")
SIGNALS = (*(f"{name}_{side}" for name in _PAIRED for side in "lr"), "trunk", "head", "neck")
SIGNALS += ("opening",)
_KNEES, _ELBOWS = ([SIGNALS.index(f"{name}_{side}") for side in "lr"] for name in ("knee", "elbow"))
_LIMB_STARTS = np.r_[HIPS, KNEES, SHOULDERS, ELBOWS]
_LIMB_ENDS = np.r_[KNEES, ANKLES, ELBOWS, WRISTS]


@dataclass(frozen=True, eq=False)
class Stride:
    """A walk's average stride.

    `series` has a row a signal: its mean, then each harmonic's amplitude. NaN if unseen.
    """

    bout: Bout
    period: float
    rhythm: float
    jitter: float
    series: Array

    @property
    def seconds(self) -> float:
        return float(self.bout.times[-1] - self.bout.times[0])


def find_strides(motion: Motion | None) -> list[Stride]:
    """The typical stride of each bout of walking. None at all means that nobody walks."""
    if motion is None:
        return []
    with np.errstate(all="ignore"):
        return [stride for bout in find_bouts(motion) if (stride := _fit(bout))]


def _fit(bout: Bout) -> Stride | None:
    times = bout.times - bout.times[0]
    signals = signals_of(bout.parts)
    period, rhythm = _period(times, signals[:, -1])
    duration = times[-1] * len(times) / (len(times) - 1)
    if bout.cut_to_length and 0.78 < period / duration < 1.5:
        period = duration  # Whoever cut the stride saw more of the walk than we do.
    if not rhythm > MIN_RHYTHM or duration < 0.75 * period:
        return None
    series, jitter = _series(2 * np.pi * times / period, signals, duration / JITTER_S)
    if not series[-1, 1] > MIN_SWING or jitter > MAX_JITTER:
        return None
    if _is_run(period, bout.speed, signals):
        return None
    return Stride(bout, float(period), rhythm, jitter, series)


def _is_run(period: float, speed: float, signals: Array) -> bool:
    """A runner is quicker than a walker can be, or lands on a bent knee with the arms drawn up.

    No one sign will do: some people walk fast, some crouch, and some swing bent arms.
    """
    opening = np.abs(signals[:, -1])
    knees = signals[opening <= np.percentile(opening, 30)][:, _KNEES]  # As the ankles pass.
    standing, swinging = np.median(np.sort(knees), axis=0)
    elbows = np.fmax.reduce(median(signals[:, _ELBOWS]))
    crouches, pumps = standing > _RUNNING_KNEE, elbows > _RUNNING_ELBOW
    if period < _QUICKEST_WALK_S and (crouches or pumps):
        return True
    if period < _SLOWEST_RUN_S and (speed > _FASTEST_WALK or (crouches and pumps)):
        return True
    return bool(swinging > _RUNNING_HEEL)


def signals_of(parts: Array) -> Array:
    """(frames, `SIGNALS`). Angles grow forward or outward, and `opening` is between the ankles."""
    limbs = parts[:, _LIMB_ENDS] - parts[:, _LIMB_STARTS]
    limbs /= length(limbs)[..., None]
    chest, head = parts[:, SHOULDERS].mean(1), parts[:, BoutPart.HEAD]
    spine = np.stack([chest, head - chest, head - parts[:, BoutPart.NECK]], axis=1)
    bends = (limbs[:, [0, 1, 4, 5]] * limbs[:, [2, 3, 6, 7]]).sum(-1)
    columns = [
        np.arctan2(limbs[..., 0], -limbs[..., 2]),
        np.arcsin(limbs[:, 4:, 1]) * (1, -1, 1, -1),
        np.arccos(bends.clip(-1, 1)),
        np.arctan2(spine[..., 0], spine[..., 2]),
        (parts[:, BoutPart.ANKLE_L] - parts[:, BoutPart.ANKLE_R])[:, :1],
    ]
    return np.concatenate(columns, axis=1)


def _period(times: Array, opening: Array) -> tuple[float, float]:
    """The period of the sine wave that fits best, and the share of variance that it explains."""
    waves = np.exp(2j * np.pi * times / PERIODS[:, None])
    waves -= waves.mean(1, keepdims=True)
    opening = opening - opening.mean()
    # Least squares for a cosine and a sine at once, in closed form.
    power, skew, match = (waves * waves.conj()).real.sum(1), (waves**2).sum(1), waves @ opening
    explained = 2 * (power * abs(match) ** 2 - (skew.conj() * match**2).real)
    explained /= (power**2 - abs(skew) ** 2) * (opening @ opening)
    best = int(np.clip(explained.argmax(), 1, len(PERIODS) - 2))
    before, peak, after = explained[best - 1 : best + 2]
    shift = np.clip((after - before) / (4 * peak - 2 * before - 2 * after), -1, 1)
    return float(PERIODS[best] * (PERIODS[1] / PERIODS[0]) ** shift), float(peak)


def _series(phases: Array, signals: Array, looks: float) -> tuple[Array, float]:
    """Least squares on the frames that each signal has, and again with wild ones played down."""
    turns = np.outer(phases, np.arange(1, HARMONICS + 1))
    basis = np.column_stack([np.ones(len(phases)), np.cos(turns), np.sin(turns)])
    size = basis.shape[1]
    products = (basis[:, :, None] * basis[:, None, :]).reshape(len(phases), -1)
    # A little damping keeps harmonics from filling a gap with a swing that nobody saw.
    damping = np.diag([1e-9, *[0.002 * len(phases)] * (size - 1)])
    seen = np.isfinite(signals.T)
    values = np.where(seen, signals.T, 0.0)

    def solve(weights: Array) -> Array:
        normal = (weights @ products).reshape(-1, size, size) + damping
        return np.linalg.solve(normal, ((weights * values) @ basis)[..., None])[..., 0]

    misses = np.abs(values - solve(seen.astype(float)) @ basis.T) * seen
    tolerated = 2 * misses.sum(1, keepdims=True) / seen.sum(1, keepdims=True).clip(1) + 0.02
    fitted = solve(seen * tolerated / np.maximum(misses, tolerated))
    fitted[seen.mean(1) < 0.6] = np.nan
    powers = fitted[:, 1 : HARMONICS + 1] ** 2 + fitted[:, HARMONICS + 1 :] ** 2
    # Jitter adds power to every harmonic, and would pass for a livelier walk if it were left in.
    noise = 2 * np.pi * (misses.sum(1) / seen.sum(1)) ** 2 / min(len(phases), looks)
    amplitudes = np.sqrt(np.maximum(powers - noise[:, None], powers / 4))
    return np.column_stack([fitted[:, 0], amplitudes]), float(misses.sum() / seen.sum())

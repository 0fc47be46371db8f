"""The gait signals of Yu and Tapus (2019): hip and knee angles, their velocities and spectra.

The paper gives no filter or Welch settings. These are plain choices.
"""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.skeleton import Motion
from nodalong.core.value import Array
from nodalong.perception.gait.stride import SIGNALS, Stride, find_strides, signals_of

RATE = 30.0
SEGMENT = 64  # Frames. Segments overlap by half.
_SMOOTHING = np.array([1, 4, 6, 4, 1]) / 16  # Halves the power at 4 Hz.
_LEGS = [SIGNALS.index(name) for name in ("thigh_l", "thigh_r", "knee_l", "knee_r")]


def angle_segments(motion: Motion | None) -> Array | None:
    """(segments, `SEGMENT`, 8): both hips' and knees' flexion, then their velocities."""
    strides = find_strides(motion)
    return np.concatenate([_segments(stride) for stride in strides]) if strides else None


def welch(segments: Array) -> Array:
    """The power spectral density of each signal, (frequencies, signals), with Hann's window."""
    window = np.hanning(SEGMENT + 1)[:-1, None]
    spectra = np.fft.rfft((segments - segments.mean(1, keepdims=True)) * window, axis=1)
    power = (np.abs(spectra) ** 2).mean(0) / (RATE * (window**2).sum())
    power[1:-1] *= 2
    return np.asarray(power)


def log_spectra(segments: Array | None) -> Array | None:
    """The eight spectra of `angle_segments`, as one vector."""
    return None if segments is None else np.log10(welch(segments) + 1e-10).T.ravel()


def _segments(stride: Stride) -> Array:
    signals = signals_of(stride.bout.parts)
    angles = signals[:, _LEGS]
    angles[:, :2] += signals[:, [SIGNALS.index("trunk")]]  # A hip flexes against the trunk.
    times = np.arange(max(int(stride.seconds * RATE), SEGMENT + len(_SMOOTHING) - 1)) / RATE
    # A walk shorter than one segment is continued by repeating its last stride.
    times -= np.ceil((times - stride.seconds).clip(0) / stride.period) * stride.period
    times += stride.bout.times[0]
    even = np.column_stack([np.interp(times, stride.bout.times, angle) for angle in angles.T])
    smooth = sliding_window_view(even, len(_SMOOTHING), axis=0) @ _SMOOTHING
    both = np.column_stack([smooth, np.gradient(smooth, axis=0) * RATE])
    return sliding_window_view(both, SEGMENT, axis=0)[:: SEGMENT // 2].transpose(0, 2, 1)

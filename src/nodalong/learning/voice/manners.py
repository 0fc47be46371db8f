"""The same utterance said in another manner, for the kinds of emotion that a corpus lacks.

EmoDB's emotions are all strong, and its sadness is all of the quiet, low kind. People also sound
mildly happy or angry, and sad as if near tears: high in pitch but without effort, and unsteady.
Calm people may be slow, soft and high too, as children and learners of a language are,
and the angry may be as slow as they.
The milder ranges undo 10% to 70% of EmoDB's mean changes from neutral. The others are guesses.
"""

from typing import NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.learning.voice.rooms import filtered
from nodalong.perception.voice.contours import Contours
from nodalong.perception.voice.spectra import FRAME_RATE, HOP, hann

# Classes of their own, each with its label and its weight. Tearful and quiet sadness lie on either
# side of neutral, and slow reading lies between the two.
TEARFUL, READ_ALOUD = ("sad", 0.8), ("neutral", 0.8)
_TILT = np.array([-0.5, -0.5, -0.5, -0.25, 0.1, 0.4, 0.5, 0.5])  # For each octave from 62.5 Hz.
_MARGIN = 600  # Samples: more than a period of the lowest pitch, however far it is lowered.

Range = tuple[float, float]


class SpeakingStyle(NamedTuple):
    """The ranges that changes are drawn from.

    `pitch` and `tremor` are in octaves, and `tilt` is in dB above 1 kHz against below. The rest
    are factors: on the pitch's range, on all durations, and further on those of pauses.
    """

    pitch: Range
    melody: Range
    duration: Range
    tilt: Range = (0, 0)
    pauses: Range = (1, 1)
    tremor: Range = (0, 0)
    tearful: bool = False


# Every label has this one, so that the marks of resynthesis say nothing about the label.
_ALIKE = SpeakingStyle((-0.35, 0.35), (0.7, 1.4), (0.77, 1.3), (-3, 3))
_READING = SpeakingStyle((0, 0.7), (0.6, 1.2), (1.1, 1.7), (-6, 1), (1, 2.5))
_DRAWN_OUT = SpeakingStyle((-0.3, 0.1), (0.7, 1.1), (1.2, 1.8), (-4, 1), (1, 2))
_MANNERS = {
    "neutral": [_READING],
    "happy": [
        SpeakingStyle((-0.54, -0.08), (0.75, 0.96), (1, 1), (-5.3, -0.8)),
        SpeakingStyle((-0.4, 0), (0.4, 0.8), (1, 1.35), (-12, -5), (1, 1), (0, 0.05), True),
    ],
    "angry": [SpeakingStyle((-0.57, -0.08), (0.79, 0.97), (0.95, 1), (-7.5, -1.1)), _DRAWN_OUT],
    "sad": [
        SpeakingStyle((0.02, 0.14), (1.04, 1.28), (0.79, 0.97), (0.3, 2.4), (0.3, 0.9)),
        SpeakingStyle((0.2, 0.9), (1, 1.6), (0.7, 1), (0, 6), (0.2, 1), (0, 0.05), True),
    ],
}


def manners_of(label: str) -> list[SpeakingStyle]:
    """Those that an utterance with this label can be turned into."""
    return [_ALIKE, *_MANNERS.get(label, [])]


def class_of(manner: SpeakingStyle) -> tuple[str, float] | None:
    """`TEARFUL` or `READ_ALOUD`, unless the manner stays in the class that it was made from."""
    return TEARFUL if manner.tearful else READ_ALOUD if manner == _READING else None


def respoken(
    samples: Array, contours: Contours, manner: SpeakingStyle, rng: np.random.Generator
) -> Array:
    """By pitch-synchronous overlap-add, which leaves the formants where they are."""
    pitch, melody, duration, tilt, pauses, tremor = (rng.uniform(*span) for span in manner[:-1])
    rates = rng.uniform(4, 8) * rng.normal(1, 0.3, len(contours.pitch))  # Hz.
    shaking = tremor * np.sin(2 * np.pi * rates.cumsum() / FRAME_RATE)
    tune = contours.pitch - np.median(contours.pitch[contours.voiced])
    periods = HOP / 2**contours.pitch  # A hop is one period of 100 Hz.
    new_periods = periods / 2 ** (pitch + (melody - 1) * tune + shaking).clip(-1, 1.5)
    slowing = duration * np.where(contours.level > -30, 1, pauses)
    pulses = _pulses(samples, periods)
    padded = np.pad(samples, _MARGIN)
    result = np.zeros(int(len(samples) * slowing.max()) + 3 * _MARGIN, np.float32)
    read, written = 0.0, float(_MARGIN)
    while (frame := round(read / HOP)) < len(periods):
        centre, step, half = int(read), float(HOP), HOP
        if contours.voiced[frame]:
            centre, step = pulses[np.abs(pulses - read).argmin()], new_periods[frame]
            half = int(min(periods[frame], 1.3 * step))
        grain = padded[_MARGIN + centre - half :][: 2 * half] * hann(2 * half)
        gain = (step / half) ** 0.5 * 2 ** (4 * shaking[frame])  # The level shakes with the pitch.
        result[round(written) - half :][: 2 * half] += gain * grain
        read, written = read + step / slowing[frame], written + step
    return filtered(result[_MARGIN : int(written)], tilt * _TILT)


def _pulses(samples: Array, periods: Array) -> Array:
    """A sample in each period, where the energy peaks as the glottis closes."""
    from scipy.signal import fftconvolve

    times = np.arange(len(samples))
    cycles = np.cumsum(1 / np.interp(times, HOP * np.arange(len(periods)), periods))
    beats = np.diff(samples, prepend=0) ** 2 * np.exp(-2j * np.pi * cycles)
    lead = np.unwrap(np.angle(fftconvolve(beats, hann(1200), "same"))) / (2 * np.pi)
    return np.flatnonzero(np.diff(np.floor(np.maximum.accumulate(cycles + lead))))

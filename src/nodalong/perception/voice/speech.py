"""Telling speech from noise, hum, tones and music.

Speech has a pitch that never rests and keeps to no scale, several harmonics, syllables that swell
and fade, vowels that change, and consonants that break the voicing. Each limit lies outside what
EmoDB's speakers do, also in simulated rooms.
"""

import numpy as np

from nodalong.core.samples import AudioBlock
from nodalong.core.value import Array
from nodalong.perception.voice.contours import Contours, contours_of
from nodalong.perception.voice.spectra import FRAME_RATE, cepstra, levelled, percentiles

_LEAST_VOICED = 15  # Frames: one syllable.
_PARTIALS = slice(4, 200)  # Bins from 60 Hz to 3.1 kHz.


def speech_in(block: AudioBlock | None) -> tuple[Array, Contours] | None:
    """The levelled samples and their contours, or None if they are not speech."""
    if block is None or (samples := levelled(block)) is None:
        return None
    contours = contours_of(samples)
    return (samples, contours) if is_speech(contours) else None


def is_speech(contours: Contours) -> bool:
    voiced = contours.voiced
    strong = np.flatnonzero(voiced & (contours.level > -20))
    return bool(
        len(strong) >= _LEAST_VOICED
        and voiced.sum() > 0.2 * (contours.level > -15).sum()
        and percentiles(contours.periodicity[strong], 75)[0] > 0.69
        and _unbroken(voiced) < 0.6
        and np.median(np.abs(contours.level[strong] - contours.level[strong - 3])) > 0.4
        and max(_resting(contours, lag, 0.2) for lag in (14, 17, 20)) < 0.55  # Through a vibrato.
        and not _accompaniment(contours, strong)
        and not _musical(contours, strong)
        and _overtones(contours.spectra[strong, _PARTIALS]) > 0.008
        and _articulation(contours, strong) > 5
    )


def _unbroken(voiced: Array) -> float:
    """The share of the voicing that is in stretches too long to be speech."""
    runs = np.diff(np.flatnonzero(np.diff(voiced, prepend=False, append=False)))[::2]
    return float(runs[runs > 2.8 * FRAME_RATE].sum() / runs.sum())


def _resting(contours: Contours, lag: int, semitones: float) -> float:
    """The share of voiced frames whose pitch is the same `lag` frames later."""
    both = contours.voiced[lag:] & contours.voiced[:-lag]
    steps = 12 * np.abs(contours.pitch[lag:] - contours.pitch[:-lag])[both]
    return float((steps < semitones).sum() / (len(steps) + 10))


def _accompaniment(contours: Contours, frames: Array) -> bool:
    """In a band, the pitch that is found is mostly the bass line's, and the rest plays over it.

    A speaker's vowels are the loudest thing that they say, and have little power below 70 Hz.
    """
    voiced, spectra = contours.voiced, contours.spectra[frames]
    others = contours.level[~voiced]
    lead = contours.level[voiced].mean() - others.mean() if len(others) else 15.0  # dB
    deep = 100 * 2 ** np.median(contours.pitch[voiced]) < 90
    bass = np.median(spectra[:, 2:5].sum(1) / spectra.sum(1))
    return bool(lead < 4 or (deep and bass > 0.1 and lead < 18))


def _musical(contours: Contours, frames: Array) -> bool:
    spectra = contours.spectra[:, _PARTIALS]
    places, weights = _partials(spectra[frames])
    ringing = _ringing(places, weights, spectra[(frames + 4) % len(spectra)])
    return not (ringing + _resting(contours, 3, 0.07) / 2 < 0.4 and _tuning(places, weights) < 0.1)


def _ringing(places: Array, weights: Array, later_spectra: Array) -> float:
    """The share of partials that stay within a quarter of a percent for 40 ms, as a chord's do."""
    later, later_weights = _partials(later_spectra)
    held = (later_weights > 0) & (np.abs(later / places - 1) < 0.0025)
    weights = weights * places
    return float(weights[held].sum() / (weights.sum() + 1e-9))


def _tuning(places: Array, weights: Array) -> float:
    """How closely partials keep to one scale of semitones, less what chance gives so few frames."""
    angles = 24 * np.pi * np.log2(places)
    pull = np.hypot(np.vdot(weights, np.cos(angles)), np.vdot(weights, np.sin(angles)))
    return float(pull / weights.sum() - 2 / len(places) ** 0.5)


def _partials(spectra: Array) -> tuple[Array, Array]:
    """For each bin, the exact place and the amplitude of its peak, which is 0 if it has none."""
    logs = np.log(spectra + 1e-9)
    below, at, above = logs[:, :-2], logs[:, 1:-1], logs[:, 2:]
    shifts = ((above - below) / (2 * (2 * at - below - above).clip(1e-6))).clip(-0.5, 0.5)
    bins = np.arange(_PARTIALS.start + 1, _PARTIALS.stop - 1, dtype=np.float32)
    return bins + shifts, np.exp(at / 2) * ((at > below) & (at > above))


def _overtones(spectra: Array) -> float:
    """The share of the power that is away from the strongest line, in the richer frames."""
    apart = np.abs(np.arange(spectra.shape[1]) - spectra.argmax(1)[:, None]) > 4
    return float(percentiles((spectra * apart).sum(1) / (spectra.sum(1) + 1e-12), 60)[0])


def _articulation(contours: Contours, frames: Array) -> float:
    """How far the timbre moves, in dB, beyond what the pitch accounts for."""
    bands = contours.bands[frames]
    timbre = cepstra(np.maximum(bands, bands.max(1, keepdims=True) - 30), 6)
    powers = np.vander(contours.pitch[frames], 3 if len(frames) > FRAME_RATE / 2 else 1)
    rest = timbre - powers @ np.linalg.lstsq(powers, timbre)[0]
    return float(np.median(np.linalg.norm(rest, axis=1)))

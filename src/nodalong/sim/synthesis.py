"""Speech sounds from a source and a filter (Fant 1960). They have syllables, but no real words."""

import math
import re

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.value import Array
from nodalong.files.sound import RATE
from nodalong.sim.people.voice import SimulatedVoice

ORDINARY_LEVEL = 0.02  # The RMS of an ordinary voice at 1 m, leaving 34 dB to full scale.
_FRAME, _HOP = 512, 128
_HERTZ = np.fft.rfftfreq(_FRAME, 1 / RATE)
# Men's first three formants in Hz (Peterson and Barney 1952). The rest of this file is guesswork.
_VOWELS = {
    "a": (730, 1090, 2440),
    "e": (530, 1840, 2480),
    "i": (270, 2290, 3010),
    "o": (570, 840, 2410),
    "u": (300, 870, 2240),
}
_MURMUR = (280, 1400, 2500)  # Nasals, liquids and glides.
_UPPER_FORMANTS = (3500, 4500, 5500, 6500)
_BANDWIDTHS = (90, 110, 170, 250, 300, 400, 500)
_HISSES, _STOPS = "cfhsx", "bdgkpqt"


def synthesise(
    voice: SimulatedVoice, words: str, seconds: float, rng: np.random.Generator
) -> Array:
    """`words` as heard at 1 m, lasting `seconds`."""
    count = max(round(seconds * RATE), _FRAME)
    times = np.arange(count // _HOP + 1) * _HOP / RATE
    voicing, hissing, *formants = _phones(words, voice.style.pausing, times, rng)
    pitch = _intonation(voice, times, voicing, rng)
    source = _glottis(pitch, count, voice.style.periodicity, rng)
    tract = _resonance(np.array(formants).T, voice.formants)
    vowels = _spectra(source) * tract
    for _ in range(3):  # Each of these disturbs the others a little.
        vowels = _opened(vowels, pitch, voicing, voice.style.fundamental)
        vowels *= (voicing[:, None] + 1e-6) / np.linalg.norm(vowels, axis=1, keepdims=True)
        vowels = _brightened(vowels, voice.style.brightness)
    hiss = _spectra(rng.standard_normal(count)) * np.interp(_HERTZ, (1500, 4500), (0.05, 1))
    hiss *= hissing[:, None] / np.linalg.norm(hiss, axis=1).mean()
    samples = _overlapped(vowels + hiss)[:count]
    return np.asarray(samples * ORDINARY_LEVEL * 10 ** (voice.level / 20) / samples.std(), "f4")


def brightness_of(powers: Array, seconds: float) -> float:
    """Of a power spectrum whose bins are 1 / `seconds` Hz apart."""
    low, middle, high = (round(hertz * seconds) for hertz in (50, 1000, 4000))
    return 10 * math.log10(powers[middle:high].sum() / powers[low:middle].sum())


def _phones(words: str, pausing: float, times: Array, rng: np.random.Generator) -> list[Array]:
    """At each time: the amplitudes of the voice and of hiss, and three formants."""
    rows: list[tuple[float, ...]] = []  # A phone's relative length comes first.
    for word in re.findall(r"\w+", words.casefold()) or ["a"]:
        for letter in word if re.search("[aeiou]", word) else "a".join(word) + "a":
            if letter in _VOWELS:
                rows.append((rng.uniform(1.2, 2.0), rng.uniform(0.5, 1), 0, *_VOWELS[letter]))
            elif letter in _HISSES:
                rows.append((0.9, 0, 0.12, *_MURMUR))
            elif letter in _STOPS:
                rows += [(0.5, 0.03, 0, *_MURMUR), (0.2, 0.03, 0.1, *_MURMUR)]
            else:
                rows.append((0.7, 0.3, 0, *_MURMUR))
        # Closures are silent too, and make up the first 6%.
        rows.append((max(pausing - 0.06, 0.001) * 2 * len(word), 0, 0, *_MURMUR))
    lengths, *targets = np.array(rows[:-1]).T
    phone = np.searchsorted(lengths.cumsum() / lengths.sum(), times / times[-1] - 1e-9)
    glide = np.hanning(9) / np.hanning(9).sum()
    tracks = [np.convolve(np.pad(each[phone], 4, "edge"), glide, "valid") for each in targets]
    fade = np.minimum(times, times[-1] - times).clip(0, 0.05) / 0.05
    return [tracks[0] * fade, tracks[1] * fade, *tracks[2:]]


def _intonation(
    voice: SimulatedVoice, times: Array, voicing: Array, rng: np.random.Generator
) -> Array:
    """Hz: accents about four times a second, on a falling line."""
    knots = np.arange(-0.25, times[-1] + 0.5, 0.25) + rng.uniform(0, 0.25)
    shape = np.interp(times, knots, rng.standard_normal(len(knots))) - 1.5 * times / times[-1]
    shape -= np.average(shape, weights=voicing)
    # A single word has no room for a sentence's whole range.
    spread = math.exp(voice.style.liveliness) * min(1.0, 0.3 + times[-1] / 1.5)
    octaves = shape * spread / np.average(shape**2, weights=voicing) ** 0.5
    return np.asarray((100 * 2 ** (voice.style.pitch + octaves)).clip(65, 600))


def _glottis(pitch: Array, count: int, periodicity: float, rng: np.random.Generator) -> Array:
    """Equal harmonics up to the highest frequency, with jitter, and breath."""
    periodicity = min(max(periodicity, 0.5), 0.99)
    rough = pitch * (1 + rng.normal(0, 0.04 * (1 - periodicity), len(pitch)))
    hertz = np.interp(np.arange(count) / _HOP, np.arange(len(pitch)), rough)
    half_phase = np.pi * (np.cumsum(hertz / RATE) % 1) + 1e-9
    pulses = np.sin((2 * (0.48 * RATE // hertz) + 1) * half_phase) / np.sin(half_phase) - 1
    # The measured periodicity also falls as the pitch moves, so only a part of the loss is breath.
    return np.asarray(
        pulses / pulses.std() + rng.normal(0, (0.25 * (1 - periodicity)) ** 0.5, count)
    )


def _resonance(formants: Array, scale: float) -> Array:
    """(frames, bins): a cascade of resonators, and the slope of the glottis and the lips."""
    gains = np.ones((len(formants), 1)) / (1 + 1j * _HERTZ / 150)
    centres = [*formants.T[..., None], *_UPPER_FORMANTS]
    for centre, width in zip(centres, _BANDWIDTHS, strict=True):
        squared = (centre * scale) ** 2
        gains = gains * squared / (squared - _HERTZ**2 + 1j * _HERTZ * width)
    return np.asarray(gains * np.interp(_HERTZ, (0, 60, 4000, 7000), (0, 1, 1, 0.02)))


def _opened(spectra: Array, pitch: Array, voicing: Array, fundamental: float) -> Array:
    """With the first harmonic raised or lowered until it has that share on average."""
    first = 1.5 * pitch[:, None] > _HERTZ
    powers = np.abs(spectra) ** 2
    odds = (powers * first).sum(1) / (powers * ~first).sum(1)
    gains = np.linspace(-30, 30, 13)  # dB
    shares = -10 * np.log10(1 + 1 / np.outer(10 ** (gains / 10), odds))
    gain = np.interp(fundamental, np.average(shares, 1, (voicing > 0.1) + 1e-6), gains)
    return np.where(first, 10 ** (gain / 20) * spectra, spectra)


def _brightened(spectra: Array, brightness: float) -> Array:
    """Tilted until the whole utterance has that brightness."""
    powers = (np.abs(spectra) ** 2).sum(0)
    octaves = np.log2(_HERTZ.clip(300, 3000) / 300)
    slopes = np.linspace(-12, 12, 13)  # dB an octave.
    reached = [brightness_of(powers * 10 ** (s * octaves / 10), _FRAME / RATE) for s in slopes]
    gains = 10 ** (np.interp(brightness, reached, slopes) * octaves / 20)
    return np.asarray(spectra * gains * (powers.sum() / (powers * gains**2).sum()) ** 0.5)


def _spectra(samples: Array) -> Array:
    frames = sliding_window_view(np.pad(samples, _FRAME // 2), _FRAME)[::_HOP]
    return np.fft.rfft(frames * np.hanning(_FRAME))


def _overlapped(spectra: Array) -> Array:
    frames = np.fft.irfft(spectra) * np.hanning(_FRAME)
    places = np.arange(len(frames))[:, None] * _HOP + np.arange(_FRAME)
    return np.bincount(places.ravel(), frames.ravel())[_FRAME // 2 :]

"""Saranya et al.'s voice method: mel and wavelet sub-band cepstra, and a GMM for each emotion.

The paper gives no sizes, so those here are the usual ones in speech processing.
"""

from collections.abc import Mapping
from functools import cache
from math import comb
from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.gaussian import Mixtures
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import Episode, Judgement, Recogniser
from nodalong.perception.voice.spectra import cepstra, decibels, framed, hann, mel_filters, power
from nodalong.perception.voice.speech import speech_in

_COEFFICIENTS = 12
_RANGE = 35  # dB. Frames further below the loudest are pauses.
_FRAME = 384  # 24 ms, which halves six times.
# The depth in the packet tree of each band, from 0 to 8 kHz. They widen as mel bands do.
SUB_BAND_DEPTHS = (6,) * 12 + (5,) * 6 + (4,) * 2 + (3,) * 4


def mel_cepstra(samples: Array) -> Array:
    return _described(power(samples, _FRAME, 512, 257) @ mel_filters(512, 26, 20, 8000))


def sub_band_cepstra(samples: Array) -> Array:
    return _described(sub_band_powers(framed(samples, _FRAME) * hann(_FRAME)))


def sub_band_powers(frames: Array) -> Array:
    """The mean square of the wavelet packet coefficients in each band."""
    basis, sizes = _packet_basis()
    return np.asarray(np.add.reduceat((frames @ basis) ** 2, sizes.cumsum() - sizes, 1) / sizes)


CEPSTRA = {"mfcc": mel_cepstra, "sbc": sub_band_cepstra}


def _described(bands: Array) -> Array:
    """Each frame's cepstra and its level below the loudest, and how fast those change."""
    level = decibels(bands.sum(1))
    level -= level.max()
    values = np.column_stack([cepstra(decibels(bands), _COEFFICIENTS), level])
    windows = sliding_window_view(np.pad(values, ((2, 2), (0, 0)), "edge"), 5, axis=0)
    return np.hstack([values, windows @ np.arange(-2, 3) / 10])[level > -_RANGE].astype(np.float32)


@cache
def _packet_basis() -> tuple[Array, Array]:
    """The transform is linear, so one matrix does the whole tree. Also each band's size."""
    low = _daubechies(8)
    high = low[::-1] * (-1) ** np.arange(len(low))
    leaves: list[Array] = []
    pending = [(np.eye(_FRAME), 0, False)]
    while pending:
        node, depth, mirrored = pending.pop()
        if depth == SUB_BAND_DEPTHS[len(leaves)]:
            leaves.append(node)
            continue
        size = node.shape[1]
        taps = node[:, (np.arange(0, size, 2)[:, None] + np.arange(len(low))) % size]
        # Halving the rate mirrors an upper band, so its own halves come in reverse order.
        lower, upper = (high, low) if mirrored else (low, high)
        pending += [(taps @ upper, depth + 1, True), (taps @ lower, depth + 1, False)]
    return np.hstack(leaves).astype(np.float32), np.array([leaf.shape[1] for leaf in leaves])


def _daubechies(order: int) -> Array:
    """The low-pass filter, by Daubechies' (1988) spectral factorisation."""
    roots = np.roots([comb(order - 1 + k, k) for k in reversed(range(order))])
    inner = [min(np.roots([1, 4 * root - 2, 1]), key=abs) for root in roots]
    taps = np.poly([*inner, *[-1] * order]).real
    return np.asarray(taps / np.linalg.norm(taps))


class CepstraGmm(Recogniser[dict[str, Array]]):
    """Judges a voice from its cepstra.

    With both kinds of cepstra, their log-likelihoods are summed.
    """

    modality = "voice"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        kinds = _kinds(model.card.settings)
        self._mixtures = {kind: restored(Mixtures, kind, model.arrays) for kind in kinds}

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> dict[str, Array] | None:
        if (speech := speech_in(episode.sound)) is None:
            return None
        samples, _ = speech
        emphasised = samples[1:] - 0.97 * samples[:-1]
        return {kind: CEPSTRA[kind](emphasised) for kind in _kinds(settings)}

    def decide(self, features: dict[str, Array]) -> Judgement:
        logs = [self._mixtures[kind].log_likelihoods(frames) for kind, frames in features.items()]
        return self.likeliest(softmax(np.sum(logs, axis=0)))


def _kinds(settings: Mapping[str, Any]) -> list[str]:
    return [kind for kind in CEPSTRA if settings["cepstra"] in (kind, "both")]

"""OpenAI's Whisper on CTranslate2, in 8 bits and on one thread."""

import json
import math
import re
from functools import cache
from pathlib import Path

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy import fft

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.files.hub import speech_library
from nodalong.files.output import hash_of
from nodalong.files.sound import RATE
from nodalong.perception.speech.weights import CONVERTED, TOKENIZER, vocabulary_of

_FRAME, _HOP = 400, 160
# Whisper was trained on 30 s. Half of that is as accurate on one phrase, at a quarter of the cost.
_WINDOW_S, _TRAINED_WINDOW_S = 15, 30
_SENTENCE_S, _DOUBTFUL = 3.0, -1.0  # A longer phrase that scores less gets the full effort.
_NO_SPEECH = 0.6  # OpenAI's own limit.
_BRIEF_S, _NO_WORD = 1.4, 0.42  # A stricter one, since it takes a beep or a note for "Oh".
# A short window can make it repeat itself without end.
_TOKENS, _TOKENS_A_SECOND = 12, 12
_LOOP = re.compile(r"(\b[^\W\d].{0,80}?)(?:[\s,.!?]+\1\b){3,}|([^\W\d]{1,8}?)\2{7,}", re.IGNORECASE)
_SOUND_EFFECT = re.compile(r"[\[(*♪][^\])*♪]*[\])*♪]")
# A token is written with one letter for each byte. Unprintable bytes take the letters from 256 on.
_UNPRINTABLE = dict(enumerate([*range(33), *range(127, 161), 173], start=256))


class Whisper:
    """Recognises up to 15 s of speech. It tries harder only where its first reading is poor."""

    def __init__(self, folder: Path) -> None:
        self._library = speech_library("ctranslate2")
        try:
            self._model = self._library.models.Whisper(
                str(folder), compute_type="int8", intra_threads=1
            )
            self._tokens = vocabulary_of(json.loads((folder / TOKENIZER).read_bytes()))
            self._first_special = self._tokens.index("<|endoftext|>")
        except Exception as error:  # A damaged file can fail in many ways.
            raise InputError(f"{folder} holds no usable Whisper model ({error})") from error
        self.sha256 = hash_of(folder / CONVERTED)

    def knows(self, language: str) -> bool:
        if not self._model.is_multilingual:
            return language == "en"
        return len(language) <= 3 and f"<|{language}|>" in self._tokens

    def transcribe(self, samples: Array, language: str | None) -> tuple[str, float]:
        text, score = self._decode(samples, language, _WINDOW_S, beam=1)
        if len(samples) > _SENTENCE_S * RATE and text and (score < _DOUBTFUL or _LOOP.search(text)):
            text, score = self._decode(samples, language, _TRAINED_WINDOW_S, beam=5)
        text = tidied(text)
        return text, math.exp(score) if text else 0.0

    def _decode(
        self, samples: Array, language: str | None, window: int, beam: int
    ) -> tuple[str, float]:
        """The text, and the mean log probability of its tokens."""
        features = log_mel(samples, self._model.n_mels, window)[None]
        encoded = self._model.encode(self._library.StorageView.from_array(features))
        prompt = ["<|startoftranscript|>"]
        if self._model.is_multilingual:
            tag = f"<|{language}|>" if language else self._model.detect_language(encoded)[0][0][0]
            prompt += [tag, "<|transcribe|>"]
        limit = _TOKENS + math.ceil(_TOKENS_A_SECOND * len(samples) / RATE)
        (found,) = self._model.generate(
            encoded,
            [prompt],
            beam_size=beam,
            max_length=2 * limit,  # CTranslate2 keeps half of it for a prompt.
            return_scores=True,
            return_no_speech_prob=True,
        )
        numbers = found.sequences_ids[0]
        text = text_of([self._tokens[n] for n in numbers if n < self._first_special])
        brief = len(samples) < _BRIEF_S * RATE
        if found.no_speech_prob > (_NO_WORD if brief else _NO_SPEECH):
            return "", 0.0
        return text, found.scores[0]


def text_of(tokens: list[str]) -> str:
    """One character may be spread over several tokens."""
    written = "".join(tokens).translate(_UNPRINTABLE)
    return written.encode("latin-1", "replace").decode(errors="replace")


def tidied(text: str) -> str:
    """Without captions such as "[music]", and with what it said four times running said once."""
    text = _LOOP.sub(r"\1\2", " ".join(_SOUND_EFFECT.sub(" ", text).split()))
    return text.lstrip("- ") if any(letter.isalnum() for letter in text) else ""


def log_mel(samples: Array, bands: int, window: int) -> Array:
    """Whisper's input, (bands, frames). The silence that fills the window is not transformed."""
    padded = np.pad(np.pad(samples, (0, _FRAME)), _FRAME // 2, "reflect")
    frames = sliding_window_view(padded, _FRAME)[::_HOP][: window * RATE // _HOP]
    power = np.abs(fft.rfft(frames * np.hanning(_FRAME + 1)[:-1].astype(np.float32))) ** 2
    levels = np.full((bands, window * RATE // _HOP), -10, np.float32)
    levels[:, : len(frames)] = np.log10((_mel_filters(bands) @ power.T).clip(1e-10))
    return np.asarray((np.maximum(levels, levels.max() - 8) + 4) / 4)


@cache
def _mel_filters(bands: int) -> Array:
    """Triangles of equal area on Slaney's scale, which is linear up to 1 kHz."""
    knee, growth = 15.0, math.log(6.4) / 27
    mels = np.linspace(0, knee + math.log(RATE / 2 / 1000) / growth, bands + 2)
    edges = 1000 * np.where(mels < knee, mels / knee, np.exp(growth * (mels - knee)))
    hertz = np.fft.rfftfreq(_FRAME, 1 / RATE)
    corners = sliding_window_view(edges, 3)
    return np.array([np.interp(hertz, c, (0, 2 / (c[2] - c[0]), 0)) for c in corners], np.float32)

"""Intelligible English for simulated speakers, from Piper's voices and CMU's dictionary."""

import json
import re
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache, lru_cache, partial
from pathlib import Path
from typing import Any

import numpy as np

from nodalong.core.value import Array
from nodalong.files.assets import CMUDICT, intact
from nodalong.files.hub import cached, download, onnx_session
from nodalong.files.sound import RATE
from nodalong.sim.people.voice import SimulatedVoice
from nodalong.sim.synthesis import ORDINARY_LEVEL

_DICTIONARY = "cmudict/data/cmudict.dict"
VOICES = {  # Both were made from recordings in the public domain.
    "ljspeech": "6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22",
    "john": "789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988",
}
_WOMEN_S_FORMANTS = 1.085
_PACE = (0.75, 1.3)  # How far speech may be hurried or drawn out, to fit its time.
_SOUNDS = (
    "AA ɑː AE æ AH ʌ AH0 ə AO ɔː AW aʊ AY aɪ B b CH tʃ D d DH ð EH ɛ ER ɜː ER0 ɚ EY eɪ F f G ɡ "
    "HH h IH ɪ IY iː IY0 i JH dʒ K k L l M m N n NG ŋ OW oʊ OY ɔɪ P p R ɹ S s SH ʃ T t TH θ UH "
    "ʊ UW uː V v W w Y j Z z ZH ʒ"
)
_IPA = dict(zip(_SOUNDS.split()[::2], _SOUNDS.split()[1::2], strict=True))
_STRESS = {"1": "ˈ", "2": "ˌ"}
# For a word that the dictionary lacks.
_LETTERS = dict(zip("abcdefghijklmnopqrstuvwxyz", "æbkdɛfɡhɪʒklmnɑpkɹstʌvwsiz", strict=True))
_DIGITS = "zero one two three four five six seven eight nine"


@lru_cache(maxsize=64)
def spoken(voice: SimulatedVoice, words: str, seconds: float) -> "Future[Array]":
    """Made on another thread, so that it can be asked for before it is due."""
    return _worker().submit(_fitted, voice, words, seconds)


@cache
def _worker() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(1, "piper")


def _fitted(voice: SimulatedVoice, words: str, seconds: float) -> Array:
    """`words` as heard at 1 m, and cut off if they cannot be hurried into `seconds`."""
    name = "ljspeech" if voice.formants > _WOMEN_S_FORMANTS else "john"
    sound = rendered(name, words)
    pace = float(np.clip(seconds * RATE / len(sound), *_PACE))
    if abs(pace - 1) > 0.05:
        sound = rendered(name, words, 0.97 * pace)
    level = ORDINARY_LEVEL * 10 ** (voice.level / 20) / (sound.std() + 1e-9)
    return np.asarray(sound[: max(round((seconds + 0.1) * RATE), 1)] * level, np.float32)


@lru_cache(maxsize=64)
def rendered(name: str, words: str, pace: float = 1.0) -> Array:
    """Without the voice's own randomness, so that a seed still fixes a run."""
    from scipy.signal import resample_poly  # It is slow to import.

    network, settings = _voice(name)
    table = settings["phoneme_id_map"]
    symbols = ["^", *(symbol for symbol in _phonemes(words) if symbol in table)]
    ids = [number for symbol in symbols for number in table[symbol] + table["_"]] + table["$"]
    given = {
        "input": np.array([ids], np.int64),
        "input_lengths": np.array([len(ids)], np.int64),
        "scales": np.array([0.0, pace, 0.0], np.float32),
    }
    sound = resample_poly(
        network.run(None, given)[0].ravel(), RATE, settings["audio"]["sample_rate"]
    )
    audible = np.flatnonzero(np.abs(sound) >= 0.01 * np.abs(sound).max())
    return np.asarray(sound[audible[0] : audible[-1] + 1], np.float32)


def load_voices() -> None:
    """Fetch and try them now, so that no trial waits for that."""
    for name in VOICES:
        rendered(name, "hello")


@cache
def _voice(name: str) -> tuple[Any, dict[str, Any]]:
    folder = cached(f"piper-{name}", partial(_fetch, name))
    network = folder / f"en_US-{name}-medium.onnx"
    return onnx_session(network), json.loads(Path(f"{network}.json").read_bytes())


def _fetch(name: str, scratch: Path) -> Path:
    network = f"en/en_US/{name}/medium/en_US-{name}-medium.onnx"
    download("rhasspy/piper-voices", {network: VOICES[name], f"{network}.json": ""}, scratch)
    return (scratch / network).parent


@cache
def _pronunciations() -> dict[str, str]:
    lines = (intact(CMUDICT) / _DICTIONARY).read_text(encoding="utf-8").splitlines()
    return dict(line.partition(" ")[::2] for line in lines)


def _phonemes(words: str) -> str:
    words = re.sub("[0-9]", lambda digit: f" {_DIGITS.split()[int(digit[0])]} ", words.casefold())
    tokens = re.findall(r"[a-z']+|[,.?!]", words.replace("’", "'"))
    return "".join(t if t in ",.?!" else f" {_word(t)}" for t in tokens).strip()


def _word(word: str) -> str:
    if not (entry := _pronunciations().get(word)):
        return "".join(_LETTERS.get(letter, "") for letter in word)
    phones = entry.partition("#")[0].split()
    return "".join(_STRESS.get(p[-1], "") + _IPA.get(p, _IPA.get(p[:-1], "")) for p in phones)

"""How one person speaks in one mood, drawn from the spread of real speakers."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from nodalong.core.emotions import WALK_UP_EMOTIONS, Emotion
from nodalong.files.models import ModelFile, shipped_model

# Guesses.
_SECONDS_A_LETTER = 0.07
_LEVEL_A_BRIGHTNESS = 0.8  # dB for each dB. The recordings were levelled, so effort stands in.
_LIMIT = 2.5  # Standard deviations.


class VoiceStyle(NamedTuple):
    pitch: float  # The median, in octaves over 100 Hz.
    liveliness: float  # The log of the pitch's standard deviation in octaves.
    slowness: float  # The log of a sentence's duration over the usual one.
    brightness: float  # The power from 1 to 4 kHz over that below, in dB.
    fundamental: float  # The first harmonic's share of a vowel, in dB. A pressed voice has less.
    periodicity: float  # The share of a vowel's power that is not breath.
    pausing: float  # The share of a sentence that is silent.


class SimulatedVoice(NamedTuple):
    """One person's voice.

    `level` is in dB over an ordinary voice. `formants` scales an adult man's.
    """

    style: VoiceStyle
    level: float
    formants: float

    def duration(self, words: str) -> float:
        return (0.2 + _SECONDS_A_LETTER * len(words)) * math.exp(self.style.slowness)


@cache
def _speakers() -> ModelFile:
    return shipped_model("speakers")


def draw_voice(
    emotion: Emotion,
    expressiveness: float,
    masculinity: float,
    own: np.random.Generator,
    trial: np.random.Generator,
) -> SimulatedVoice:
    """`own` fixes the person's habits. An emotion that was not measured sounds as neutral does."""
    model = _speakers().arrays
    row = WALK_UP_EMOTIONS.index(emotion) if emotion in WALK_UP_EMOTIONS else 0
    count = len(VoiceStyle._fields)
    person, chance = (rng.standard_normal(count).clip(-_LIMIT, _LIMIT) for rng in (own, trial))
    woman, man = model["neutral"]
    usual = woman + masculinity * (man - woman)
    change = expressiveness * model["shifts"][row] + model["within"][row] * chance
    style = VoiceStyle(*(usual + model["between"] * person + change).tolist())
    level = _LEVEL_A_BRIGHTNESS * VoiceStyle(*change.tolist()).brightness
    # Women's formants are about a sixth higher (Peterson and Barney 1952).
    return SimulatedVoice(style, level, 1.17 - 0.17 * masculinity)

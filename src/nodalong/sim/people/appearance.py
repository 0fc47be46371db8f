"""A person's build, and what emotion does to their face and its temperature."""

import math
from collections.abc import Mapping

import numpy as np

from nodalong.core.emotions import Emotion
from nodalong.sim.figure import Build

# ARKit face units at full strength, after the usual FACS prototypes. The weights are guesses.
# A name that ends in * stands for its left and right units.
_EXPRESSIONS: dict[Emotion, dict[str, float]] = {
    "neutral": {},
    "happy": {"cheekSquint*": 0.4, "eyeSquint*": 0.25, "browOuterUp*": 0.15},
    "angry": {"browDown*": 0.9, "eyeSquint*": 0.4, "mouthFrown*": 0.35, "noseSneer*": 0.4},
    "sad": {"browInnerUp": 0.8, "browDown*": 0.3, "mouthFrown*": 0.8, "mouthShrugLower": 0.4},
    "surprised": {"browInnerUp": 0.8, "browOuterUp*": 0.8, "eyeWide*": 0.8, "jawOpen": 0.35},
    "fearful": {"browInnerUp": 0.9, "eyeWide*": 0.9, "mouthStretch*": 0.6, "jawOpen": 0.15},
    "disgusted": {"noseSneer*": 0.9, "mouthUpperUp*": 0.6, "browDown*": 0.5},
    "contempt": {"mouthDimpleLeft": 0.8, "mouthSmileLeft": 0.3},
}
_SMILE = {"mouthSmile*": 1.0, "cheekSquint*": 0.5, "mouthUpperUp*": 0.25}
_SYLLABLE = {"jawOpen": 0.35, "mouthLowerDown*": 0.5, "mouthUpperUp*": 0.25}
# Perception's action units as face units, and each one's weight at the full intensity of 5.
_ACTION_UNITS: dict[str, dict[str, float]] = {
    "AU01": {"browInnerUp": 1.5},
    "AU02": {"browOuterUp*": 1.5},
    "AU04": {"browDown*": 1.5},
    "AU05": {"eyeWide*": 1.5},
    "AU06": {"cheekSquint*": 1.5},
    "AU09": {"noseSneer*": 1.5},
    "AU15": {"mouthFrown*": 1.5},
    "AU17": {"mouthShrugLower": 1.5},
    "AU20": {"mouthStretch*": 1.5},
    "AU25": {"mouthLowerDown*": 0.8},
    "AU26": {"jawOpen": 0.8},
}
_HAPPY_SMILE = 0.38  # A closed-lipped smile, short of one that could be taken for an answer.

# Guesses, in °C, for the nose and the left and right cheeks. Studies give only directions, and
# disagree on positive emotion. The nose responds most, to arousal (Kosonogov et al. 2017), and
# negative pictures cool the left side more (Aristizabal-Tique et al. 2023).
_WARMING: dict[Emotion, tuple[float, float, float]] = {
    "neutral": (0.0, 0.0, 0.0),
    "happy": (0.2, 0.1, 0.1),
    "angry": (-0.4, 0.1, 0.15),
    "sad": (-0.3, -0.15, -0.1),
    "surprised": (-0.3, 0.0, 0.0),
    "fearful": (-0.6, -0.2, -0.15),
    "disgusted": (-0.3, -0.15, -0.1),
    "contempt": (-0.1, 0.0, 0.0),
}
# Also guesses: the mean, then what one standard normal draw each for the whole face, the nose and
# the difference between the cheeks adds, from person to person and from trial to trial.
_SKIN = np.array([32.8, 33.9, 33.9])
_BETWEEN_PEOPLE = np.array([[0.9, 1.2, 0.0], [0.7, 0.0, 0.15], [0.7, 0.0, -0.15]])
_BETWEEN_TRIALS = np.array([[0.35, 0.45, 0.0], [0.25, 0.0, 0.06], [0.25, 0.0, -0.06]])
_BLINK, _BLINK_SLOT = 0.24, 3.5  # Seconds: one blink falls somewhere in each slot.


def draw_build(rng: np.random.Generator) -> Build:
    male, masculinity, weight, age, skin_tone = rng.random(5).tolist()
    height = (1.76 if male > 0.5 else 1.63) + 0.065 * min(max(rng.standard_normal(), -2.5), 2.5)
    masculinity = 0.3 * masculinity + (0.7 if male > 0.5 else 0.0)
    style = int(rng.integers(1 << 31))
    return Build(height, masculinity, 0.2 + 0.6 * weight, age**2, skin_tone, style)


class Skin:
    def __init__(
        self,
        emotion: Emotion,
        strength: float,
        own: np.random.Generator,
        trial: np.random.Generator,
    ) -> None:
        resting = _SKIN + _BETWEEN_PEOPLE @ own.standard_normal(3)
        self._resting = (resting + _BETWEEN_TRIALS @ trial.standard_normal(3)).tolist()
        self._warming = [strength * change for change in _WARMING[emotion]]

    def temperatures(self, time: float) -> tuple[float, float, float]:
        # The mood began before the trial, and skin follows it over tens of seconds.
        share = 1 - 0.4 * math.exp(-time / 20)
        (nose, left, right), warming = self._resting, self._warming
        return nose + share * warming[0], left + share * warming[1], right + share * warming[2]


class Expression:
    def __init__(self, emotion: Emotion, strength: float, rng: np.random.Generator) -> None:
        strength = math.sqrt(strength)  # A guess: faces differ less between people than walks do.
        self.resting_smile = _HAPPY_SMILE * min(1.15 * strength, 1.0) if emotion == "happy" else 0.0
        self._mood = _both_sides(_EXPRESSIONS[emotion], min(0.9 * strength, 1.0))
        self._blinks = rng.uniform(0, _BLINK_SLOT - _BLINK, 64)

    def face_units(self, time: float, smile: float, opening: float) -> dict[str, float]:
        """`opening` is that of the lips in speech, from 0 to 1."""
        # A smile displaces the mood's own expression.
        fading = 1 - max(smile - self.resting_smile, 0.0)
        units = {name: fading * weight for name, weight in self._mood.items()}
        extras = _both_sides(_SMILE, smile) | _both_sides({"eyeBlink*": 1.0}, self._blink(time))
        for name, weight in _both_sides(_SYLLABLE, opening).items():
            extras[name] = extras.get(name, 0.0) + weight
        return units | {name: max(w, units.get(name, 0.0)) for name, w in extras.items() if w}

    def _blink(self, time: float) -> float:
        slot, within = divmod(time, _BLINK_SLOT)
        share = (within - self._blinks[int(slot) % len(self._blinks)]) / _BLINK
        return math.sin(math.pi * share) ** 2 if 0 < share < 1 else 0.0


def shown(action_units: Mapping[str, float]) -> dict[str, float]:
    """The face units that show these action units."""
    return {
        name: min(weight, 1.0)
        for unit, level in action_units.items()
        for name, weight in _both_sides(_ACTION_UNITS.get(unit, {}), level / 5).items()
        if weight > 0
    }


def _both_sides(units: dict[str, float], strength: float) -> dict[str, float]:
    return {
        name.replace("*", side): weight * strength
        for name, weight in units.items()
        for side in ("Left", "Right")
    }

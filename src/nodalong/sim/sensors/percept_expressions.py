"""The expression network's output without the pixels, for the `percepts` fidelity."""

import math
from bisect import bisect
from itertools import accumulate

import numpy as np

from nodalong.core.emotions import EMOTIONS, UNSURE, Emotion
from nodalong.core.percepts import EmotionScores, Face

# How real faces were read, as benchmarks/expression_accuracy.py prints it. The counts are LFW's,
# with FER+'s validation faces added for the last three labels, of which LFW has very few.
CONFUSION: dict[Emotion, dict[str, int]] = {
    "neutral": {
        "neutral": 679,
        "happy": 27,
        "surprised": 27,
        "sad": 21,
        "angry": 16,
        "disgusted": 5,
    },
    "happy": {"happy": 685, "neutral": 50, "sad": 5, "angry": 4, "surprised": 1},
    "angry": {"angry": 131, "neutral": 17, "sad": 7, "happy": 7, "surprised": 6, "disgusted": 4},
    "sad": {
        "sad": 54,
        "neutral": 32,
        "happy": 4,
        "contempt": 2,
        "fearful": 2,
        "disgusted": 1,
        "angry": 1,
    },
    "surprised": {
        "surprised": 160,
        "neutral": 55,
        "angry": 27,
        "fearful": 18,
        "happy": 11,
        "sad": 11,
    },
    "fearful": {"fearful": 37, "surprised": 5, "neutral": 2, "angry": 2, "sad": 1},
    "disgusted": {"disgusted": 9, "angry": 6, "happy": 3, "sad": 2, "neutral": 1},
    "contempt": {"neutral": 8, "contempt": 4, "angry": 1, "happy": 1},
}
_SURENESS = 0.9  # A guess at the score of the label that is read.
_SMILING = 0.55  # The level of smile from which any face reads as happy. A guess.
_PERIOD = 1.0  # Seconds. Rarer than the real thing, to keep this fidelity fast.
# The limits of perception/expression/reading.py.
_STEEPEST_YAW, _STEEPEST_PITCH, _SMALLEST_FACE = math.radians(43), math.radians(40), 22.0


class ExpressionPercepts:
    """How one person's expression is read. A face that is misread is so for the whole trial.

    With the chance `ambiguity` it is read as real faces were, and otherwise rightly.
    """

    def __init__(self, emotion: Emotion, ambiguity: float, rng: np.random.Generator) -> None:
        labels, counts = zip(*CONFUSION[emotion].items(), strict=True)
        drawn = labels[bisect(list(accumulate(counts)), rng.random() * sum(counts))]
        self._label: str = drawn if rng.random() < ambiguity else emotion
        self.due = -math.inf

    def read(self, face: Face, smile: float, width: float) -> EmotionScores:
        self.due = face.time + _PERIOD
        label = "happy" if smile >= _SMILING else self._label
        scores = {label: _SURENESS}
        rest = (1 - sum(scores.values())) / (len(EMOTIONS) - len(scores))
        steep = abs(face.yaw) > _STEEPEST_YAW or abs(face.pitch) > _STEEPEST_PITCH
        label = UNSURE if steep or width < _SMALLEST_FACE else label
        every: dict[str, float] = dict.fromkeys(EMOTIONS, rest)
        return EmotionScores(face.time, face.person, "face", label, every | scores)

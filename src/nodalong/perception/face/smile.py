"""The smile score, and telling a smile from crying or a grimace, which stretch the mouth alike.

The mesh shows little of the brow and eyes, where they differ, so the expression network is asked.
"""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.emotion import Episode, Portrait, Recogniser

_UPSET = ("sad", "angry", "fearful", "disgusted")
_WORTH_A_LOOK = 0.3  # A lower score is no smile anyway.
_BETWEEN_LOOKS = 0.2  # Seconds.


def smile_score(shape: Array, weights: Mapping[str, Array]) -> float:
    """Principal components of `Head.shape`, then one hidden layer."""
    components = weights["components"] @ (shape.ravel() - weights["mean"]).astype(np.float32)
    hidden = np.maximum(components @ weights["hidden"] + weights["hidden_bias"], 0)
    return (1 + math.tanh((hidden @ weights["output"] + weights["output_bias"]).item() / 2)) / 2


class GrimaceCheck:
    """Lowers the smile score of a grimace. For one person's frames, in order."""

    def __init__(self) -> None:
        self._looked = -math.inf
        self._upset = 0.0

    def discount(
        self, smile: float, recogniser: Recogniser[Any], frame: ColorFrame, landmarks: Array
    ) -> float:
        """The smile score, less the chance that the face looks upset."""
        if smile < _WORTH_A_LOOK:
            return smile
        if frame.time - self._looked >= _BETWEEN_LOOKS:
            judgement = recogniser.judge(Episode(face=Portrait(frame.color, landmarks)))
            self._upset = sum(judgement.scores[label] for label in _UPSET) if judgement else 0.0
            self._looked = frame.time
        return smile * max(1 - self._upset, 0.0)

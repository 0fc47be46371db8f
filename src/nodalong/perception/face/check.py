"""Whether what the mesh has settled on is an upright face, and whether its mouth can be seen.

The mesh draws a face on whatever it is given: a smile on a mask, or eyes on the back of a head.
"""

from collections.abc import Mapping
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.value import Array
from nodalong.perception.classifiers.scores import softmax
from nodalong.perception.expression.network import Convolutions

SIDE = 32
LAYERS = ((16, True), (32, True), (48, False), (64, True))
KINDS = ("face", "covered mouth", "no face")
_CONTRAST_FLOOR = 8.0  # Of 255.


class FaceOdds(NamedTuple):
    """The chance that there is a face, and if there is, that its mouth is covered."""

    face: float
    covered: float


class FaceCheck:
    """A small network on the mesh's own view of a face. Use each instance from one thread only."""

    def __init__(self, arrays: Mapping[str, Array]) -> None:
        self._convolutions = Convolutions(arrays, LAYERS, SIDE, channels=3)
        self._head, self._bias = (arrays[name].astype(np.float32) for name in ("head", "head_bias"))

    def __call__(self, patch: Array) -> FaceOdds:
        features = self._convolutions(standardised(patch)).ravel()
        bare, covered, _ = softmax(self._head @ features + self._bias).tolist()
        return FaceOdds(bare + covered, covered / (bare + covered + 1e-12))


def standardised(patch: Array) -> Array:
    """(SIDE, SIDE, 3), whatever the light's level and colour."""
    small = cv2.resize(patch, (SIDE, SIDE), interpolation=cv2.INTER_AREA).astype(np.float32)
    small -= np.array(cv2.mean(small)[:3], np.float32)
    return np.asarray(small / np.float32(np.sqrt(np.mean(small * small)) + _CONTRAST_FLOOR))

"""Noticing a cut in a video, after which the face in the same place may be somebody else's."""

import cv2
import numpy as np

from nodalong.core.value import Array

_GRID = (24, 16)
_CHANGE = 0.18  # Of the mean level, so that a change of exposure is none.
_LEAST_SHARE = 0.02  # Of the picture: a face at 2 m.
_SUDDEN = 4.0  # Times what has lately been changing from one frame to the next.
_FADING = 0.7
_LOOK_SIDE = 12
NEW_SCENE = 0.3  # Of the picture.
SAME_LOOK = 0.55  # In one room, 96% of pairs of Pointing'04's people differ by more.


class CutFinder:
    """Says when a picture jumps. Give it a video's frames in order.

    It may be wrong, as at a flash, since each face is then still known by its look.
    """

    def __init__(self) -> None:
        self._last: Array | None = None
        self._lately = 0.0

    def jump(self, color: Array) -> float:
        """The share of the picture that changed all at once, or 0."""
        sampled = cv2.resize(color, (2 * _GRID[0], 2 * _GRID[1]), interpolation=cv2.INTER_LINEAR)
        small = cv2.resize(sampled, _GRID, interpolation=cv2.INTER_AREA).astype(np.float32)
        small /= sum(cv2.mean(small)) / 3 + 20
        last, self._last = self._last, small
        if last is None:
            return 0.0
        share = np.count_nonzero(cv2.absdiff(small, last) > _CHANGE) / small.size
        lately, self._lately = self._lately, max(share, _FADING * self._lately)
        return float(share) if share > _LEAST_SHARE + _SUDDEN * lately else 0.0


def _look_of(patch: Array) -> Array:
    """A head and what is behind it, too coarse to tell who it is outside this one video."""
    small = cv2.resize(patch, (_LOOK_SIDE, _LOOK_SIDE), interpolation=cv2.INTER_AREA).astype(float)
    small -= small.mean()
    return np.asarray(small.ravel() / (np.linalg.norm(small) + 1e-9))


def unlikeness(one: Array, other: Array) -> float:
    """Of two of the mesh's patches. Under `SAME_LOOK` they show one person in one place."""
    return float(np.linalg.norm(_look_of(one) - _look_of(other)))

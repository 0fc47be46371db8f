"""One camera's faces: from colour while there is light, and from depth when there is not."""

import logging
import math
from typing import Any

import numpy as np
from msgspec.structs import replace

from nodalong.core.percepts import Face
from nodalong.core.samples import ColorFrame
from nodalong.core.value import Array
from nodalong.perception.depth.decoder import DepthDecoder
from nodalong.perception.depth.finder import find_heads
from nodalong.perception.depth.head import DepthHead
from nodalong.perception.emotion import Recogniser
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.median import median_of

log = logging.getLogger(__name__)

# Median levels out of 255. The networks lose rendered faces near 6. A real camera turns up its gain
# and shows noise, so in any dim image depth takes over once they find nobody. DIM is a guess.
BLACK, DIM = 8, 50
_FRESH_S = 0.25  # After a longer gap, the head may really have turned.
_SETTLING_S = 4.0
_TOO_DARK = (
    "It is too dark for %s to see faces. `--model default-pose` reads heads from its depth, "
    "but was fitted to simulated people only."
)


class CameraDecoder:
    """Gives a frame to the colour or the depth decoder. Tracks from depth have negative numbers.

    `pose` reads heads in the dark. Without it, the dark shows nobody.
    """

    def __init__(self, pose: Recogniser[Any] | None = None, *, named: bool = False) -> None:
        self.dark = False  # Whether the last frame was read from its depth.
        self._colour, self._depth = FaceDecoder(cuts=False), DepthDecoder(pose) if pose else None
        self.model_hashes = self._colour.model_hashes.copy()
        self.model_hashes |= self._depth.model_hashes if self._depth else {}
        self._expects_depth = named
        self._told_of_dark = False
        self._searched: tuple[ColorFrame, list[DepthHead]] | None = None
        self._last: dict[int, tuple[Face, bool]] = {}  # By person, and whether it was dark.
        self._steps: dict[int, tuple[float, Array]] = {}

    def decode(self, frame: ColorFrame) -> list[Face]:
        if self._expects_depth and frame.depth is None:
            self._expects_depth = False
            log.warning("dmp-pose reads depth, and %s sent an image without any", frame.sensor)
        level = math.inf if frame.depth is None else _brightness(frame.color)
        faces = self._colour.decode(frame) if level >= BLACK else []
        if self._depth is None:
            if level < BLACK and not self._told_of_dark:
                self._told_of_dark = True
                log.warning(_TOO_DARK, frame.sensor)
            return faces
        self.dark = bool(level < DIM and not faces)
        if not self.dark:
            return faces
        faces = self._depth.decode(frame.time, self.heads(frame))
        return [replace(face, person=-face.person) for face in faces]

    def heads(self, frame: ColorFrame) -> list[DepthHead]:
        """Found once a frame, so that pose and expression share each head's descriptor."""
        if self._searched is None or self._searched[0] is not frame:
            found = [] if frame.depth is None else find_heads(frame.depth, frame.camera)
            self._searched = frame, found
        return self._searched[1]

    def steadied(self, face: Face) -> Face:
        """Take a face of the last frame, once the tracker has said whose it is.

        The two ways of reading a head differ by a few degrees, which at once would look like a
        gesture. So the angles carry on from where they were, and the difference fades.
        """
        self._last = {p: k for p, k in self._last.items() if face.time - k[0].time < _FRESH_S}
        self._steps = {p: k for p, k in self._steps.items() if face.time - k[0] < _SETTLING_S}
        last, was_dark = self._last.get(face.person, (face, self.dark))
        if was_dark != self.dark:
            self._steps[face.person] = face.time, _angles(last) - _angles(face)
        if face.person in self._steps:
            changed, step = self._steps[face.person]
            left = 1 - (face.time - changed) / _SETTLING_S
            yaw, pitch, roll = (_angles(face) + left * step).tolist()
            face = replace(face, yaw=yaw, pitch=pitch, roll=roll)
        self._last[face.person] = face, self.dark
        return face


def _brightness(color: Array) -> float:
    return median_of(color[::16, ::16].astype(np.int32))  # Bytes are slower to sort.


def _angles(face: Face) -> Array:
    return np.array([face.yaw, face.pitch, face.roll])

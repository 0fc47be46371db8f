"""A small network that places a face's landmarks in a thermal image, and says if there is one."""

import cv2
import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.expression.network import Convolutions
from nodalong.perception.face.region import Region, crop

SIDE = 40
LAYERS = ((16, True), (32, False), (40, True), (64, True))
CONTEXT = 1.15  # The view, in regions. The outline of the head says much where skin says little.
_LEAST_SPAN_C = 1.5
_DETAIL_C = 0.4  # Eyes, nostrils and lips differ from their surroundings by about this.


class ThermalLandmarks:
    """Use each instance from one thread only."""

    def __init__(self, model: ModelFile) -> None:
        arrays = model.arrays
        self._convolutions = Convolutions(arrays, LAYERS, SIDE, channels=2)
        self._head, self._bias = (arrays[name].astype(np.float32) for name in ("head", "head_bias"))
        self._mean, self._shapes = arrays["mean"], arrays["shapes"]
        face = self._mean.reshape(-1, 2)
        face = face - face.mean(0)
        self._opposites = np.linalg.norm(face[:, None] - face * (-1, 1), axis=-1).argmin(1)

    def __call__(self, celsius: Array, region: Region) -> tuple[float, Array]:
        """The log odds of a face that looks this way near `region`, and its landmarks in pixels."""
        presence, points = self._read(view_of(celsius, region))
        return presence, points @ region.axes().T + region[:2]

    def twice(self, celsius: Array, region: Region) -> tuple[float, Array]:
        """The mean of a look and of one in a mirror, which is steadier and harder to fool."""
        view = view_of(celsius, region)
        (first, points), (second, others) = self._read(view), self._read(view[:, ::-1].copy())
        points = (points + others[self._opposites] * (-1, 1)) / 2
        return (first + second) / 2, points @ region.axes().T + region[:2]

    def _read(self, view: Array) -> tuple[float, Array]:
        outputs = self._head @ self._convolutions(view).ravel() + self._bias
        return float(outputs[0]), (self._mean + outputs[1:] @ self._shapes).reshape(-1, 2)


def view_of(celsius: Array, region: Region) -> Array:
    """(SIDE, SIDE, 2): heat between the view's coolest and warmest, and its fine detail.

    Neither depends on the room's warmth or on the camera's own error.
    """
    view = crop(celsius, region[:2], CONTEXT * region.axes(), 2 * SIDE, cv2.BORDER_REPLICATE)
    view = cv2.resize(view, (SIDE, SIDE), interpolation=cv2.INTER_AREA)
    everything, middle = np.sort(view, axis=None), np.sort(view[10:-10, 10:-10], axis=None)
    cool, warm = everything[len(everything) // 10], middle[len(middle) * 9 // 10]
    heat = ((view - warm) / max(warm - cool, _LEAST_SPAN_C)).clip(-1.3, 0.5)
    detail = np.tanh((view - cv2.GaussianBlur(view, (9, 9), 2.0)) / _DETAIL_C)
    return np.dstack([2 * heat + 1, detail]).astype(np.float32)

"""Part of a thermal image, redrawn so that networks trained on photographs see a face in it."""

from dataclasses import dataclass
from typing import NamedTuple

import cv2
import numpy as np

from nodalong.core.value import Array
from nodalong.perception.face.region import Region, crop
from nodalong.perception.thermal.regions import SKIN_C

# Eyes, nostrils and lips differ from their surroundings by a few tenths of a degree. That much
# detail is boosted, while a cold nose or glasses are not.
_HEADROOM_C = 0.5
_DETAIL_C = 0.3
_DETAIL_PIXELS = 3.0
_SIZE = 192
_SKIN_TONE = (np.arange(256)[:, None, None] / 255 * (240, 185, 160)).astype(np.uint8)


class Tone(NamedTuple):
    """`span` is the °C from black to white, and `gain` the boost of fine detail."""

    span: float
    gain: float


# Chosen on real Lepton clips and rendered faces. The hard one shows glasses and the face's outline
# best, but turns a cold nose black, which the networks then take for an open mouth.
HARD, SOFT = Tone(6.0, 3.0), Tone(10.0, 5.0)


@dataclass(frozen=True, eq=False)
class Picture:
    """`color` shows `view`, an upright square of the thermal image."""

    color: Array
    view: Region

    @property
    def scale(self) -> float:
        return self.view.size / _SIZE

    @property
    def whole(self) -> Region:
        return Region(_SIZE / 2, _SIZE / 2, _SIZE)

    def to_image(self, points: Array) -> Array:
        return np.asarray((points - _SIZE / 2) * self.scale + self.view[:2])

    def region_in_image(self, region: Region) -> Region:
        column, row = self.to_image(np.array(region[:2])).tolist()
        return Region(column, row, region.size * self.scale, region.angle)


def picture_of(celsius: Array, view: Region, level: float, tone: Tone = HARD) -> Picture:
    """Skin at `level` °C becomes a light skin tone, and anything much cooler black."""
    view = view._replace(angle=0.0)
    patch = crop(celsius, (view.column, view.row), view.axes(), _SIZE, cv2.BORDER_REPLICATE)
    patch = np.clip(patch - np.float32(level + _HEADROOM_C - tone.span), 0, tone.span + 1)
    detail = patch - cv2.GaussianBlur(patch, (13, 13), _DETAIL_PIXELS)
    patch += tone.gain * np.clip(detail, -_DETAIL_C, _DETAIL_C)
    grey = np.clip(patch * (255 / tone.span), 0, 255).astype(np.uint8)
    return Picture(cv2.applyColorMap(grey, _SKIN_TONE), view)


def skin_level(celsius: Array) -> float | None:
    """How warm the warmer skin is among some pixels. None if they show next to none."""
    skin = celsius[(celsius > SKIN_C[0]) & (celsius < SKIN_C[1])]
    if len(skin) < 10:
        return None
    rank = len(skin) * 9 // 10
    return float(np.partition(skin, rank)[rank])

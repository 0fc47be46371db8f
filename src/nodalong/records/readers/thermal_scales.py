"""The scales in which cameras store temperatures. A TIFF does not name its own, so values tell."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nodalong.core.value import Array

_ZERO_K = -273.15
_ROOM_C = (5.0, 45.0)
_SCENE_C = (-30.0, 120.0)
_SKIN_C = (27.0, 42.0)
_COLDEST_WALL_C, _ABOVE_ROOM_C = 12.0, 2.5


class ThermalScale(NamedTuple):
    """°C is `step` times a stored value, plus `zero`."""

    name: str
    step: float
    zero: float

    def celsius(self, values: Array) -> Array:
        return values.astype(np.float32) * np.float32(self.step) + np.float32(self.zero)


CENTIKELVIN = ThermalScale("0.01 K", 0.01, _ZERO_K)
COUNTS = (
    CENTIKELVIN,
    ThermalScale("1/64 K", 1 / 64, _ZERO_K),  # InfiRay.
    ThermalScale("0.02 K", 0.02, _ZERO_K),  # Melexis.
    ThermalScale("0.04 K", 0.04, _ZERO_K),  # FLIR's high resolution, and flirpy.
    ThermalScale("0.1 K", 0.1, _ZERO_K),
    ThermalScale("0.1 °C from -100 °C", 0.1, -100.0),  # Optris.
    ThermalScale("0.01 °C", 0.01, 0.0),
    ThermalScale("0.1 °C", 0.1, 0.0),
)
DEGREES = (ThermalScale("1 °C", 1.0, 0.0), ThermalScale("1 K", 1.0, _ZERO_K))
# Only for 32-bit files. In 16 bits, a flat photograph would pass for the last of these.
_WIDE = (
    ThermalScale("1 °F", 5 / 9, -160 / 9),
    ThermalScale("0.001 K", 0.001, _ZERO_K),
    ThermalScale("0.001 °C", 0.001, 0.0),
)


def scale_of(images: Sequence[Array]) -> ThermalScale | None:
    """The scale that makes these a room, and best of all one with skin in it."""
    scales = list(DEGREES + COUNTS if images[0].dtype.kind == "f" else COUNTS)
    scales += _WIDE if images[0].itemsize >= 4 else ()
    rooms = [scale for scale in scales if any(is_scene(scale.celsius(i)) for i in images)]
    peopled = [s for s in rooms if any(_shows_skin(s.celsius(i)) for i in images)]
    # Counted from 0 °C, many a dim photograph would pass for an empty room.
    unmistakable = [scale for scale in rooms if scale.zero == _ZERO_K or scale in DEGREES]
    return next(iter(peopled + unmistakable), None)


def is_scene(celsius: Array) -> bool:
    low, middle, high = _percentiles(celsius, 2, 50, 98)
    return _ROOM_C[0] < middle < _ROOM_C[1] and _SCENE_C[0] < low and high < _SCENE_C[1]


def is_faint(image: Array) -> bool:
    """A sensor's raw counts lie close together, far from zero. A photograph's do not."""
    low, high = _percentiles(image, 2, 98)
    return 0 < high - low < low / 4


def _shows_skin(celsius: Array) -> bool:
    wall, warmest = _percentiles(celsius, 2, 99)
    return _SKIN_C[0] < warmest < _SKIN_C[1] and _COLDEST_WALL_C < wall < warmest - _ABOVE_ROOM_C


def _percentiles(values: Array, *ranks: float) -> list[float]:
    known = values[np.isfinite(values)]
    return list(np.percentile(known, ranks).tolist()) if len(known) else [np.nan] * len(ranks)

"""What the lab looks like: the paint on its six sides, and its furniture."""

from functools import cache

import cv2
import numpy as np

from nodalong.core.geometry import Pose
from nodalong.core.seeds import stream
from nodalong.core.value import Array
from nodalong.sim.render.mesh import Mesh, box, ellipsoid, joined, loft

# Opposite corners of the room.
LOW = (-3.0, -4.3, 0.0)
HIGH = (9.0, 4.3, 3.0)
TEXELS_PER_METRE = 80
FURNITURE_SHADOWS = ((0.6, 3.8, 1.0), (-2.3, 3.8, 0.45), (8.4, 3.2, 0.45), (5.8, 3.8, 0.45))

_Color = tuple[float, float, float]
_WALL = (228, 225, 217)
_ACCENT = (142, 170, 174)
_TRIM = (246, 246, 243)
_WOOD = (190, 152, 110)
_STEEL = (84, 88, 96)


class _Side:
    """A side's picture. Its columns and rows run along two of the room's axes."""

    def __init__(self, across: int, up: int, color: _Color) -> None:
        self._origin = np.array([LOW[across], LOW[up]])
        columns, rows = self._texel(HIGH[across], HIGH[up])
        self.image = np.full((rows, columns, 3), color, np.uint8)

    def _texel(self, u: float, v: float) -> tuple[int, int]:
        column, row = np.rint((np.array([u, v]) - self._origin) * TEXELS_PER_METRE).astype(int)
        return int(column), int(row)

    def patch(self, u: float, v: float, width: float, height: float, color: _Color) -> None:
        (left, low), (right, high) = self._texel(u, v), self._texel(u + width, v + height)
        self.image[max(low, 0) : high, max(left, 0) : right] = color

    def framed(
        self, u: float, v: float, width: float, height: float, color: _Color, frame: _Color = _TRIM
    ) -> None:
        self.patch(u - 0.05, v - 0.065, width + 0.1, height + 0.115, (176, 176, 172))
        self.patch(u - 0.04, v - 0.04, width + 0.08, height + 0.08, frame)
        self.patch(u, v, width, height, color)

    def lit(self) -> Array:
        """Softened, and darker toward the corners, where less light reaches."""
        rows, columns = (np.minimum(np.arange(n), np.arange(n)[::-1]) for n in self.image.shape[:2])
        light = np.outer(
            *(1 - 0.13 * np.exp(-edge / 40, dtype=np.float32) for edge in (rows, columns))
        )
        soft = cv2.GaussianBlur(self.image, (3, 3), 0)
        return cv2.multiply(soft, cv2.merge([light] * 3), dtype=cv2.CV_8U)


def paint_sides() -> list[Array]:
    """The sides at the low and the high end of x, then of y, then of z."""
    sides = [_wall(1, _WALL), _far_wall(), _wall(0, _WALL), _window_wall(), _floor(), _ceiling()]
    return [side.lit() for side in sides]


def _wall(across: int, color: _Color) -> _Side:
    wall = _Side(across, 2, color)
    wall.patch(LOW[across], 0, HIGH[across] - LOW[across], 0.1, _TRIM)
    return wall


def _far_wall() -> _Side:
    wall = _wall(1, _ACCENT)
    wall.framed(-2.6, 0.0, 0.95, 2.1, _WOOD)
    wall.patch(-2.52, 1.0, 0.14, 0.03, _STEEL)
    wall.framed(0.9, 1.0, 1.6, 1.0, (244, 246, 247), (190, 194, 198))
    for line, length in enumerate((0.5, 0.8, 0.65, 0.9)):
        wall.patch(2.35 - length, 1.8 - 0.16 * line, length, 0.02, (110, 136, 184))
    return wall


def _window_wall() -> _Side:
    wall = _wall(0, _WALL)
    for x in (-2.0, -1.0, 3.4, 4.4, 6.4, 7.4):
        wall.framed(x, 0.95, 0.92, 1.5, (226, 238, 248))
        for band in range(20):
            sky = (226 - 2.4 * band, 238 - 1.4 * band, 248)
            wall.patch(x, 0.95 + 0.075 * band, 0.92, 0.075, sky)
        wall.patch(x, 1.95, 0.92, 0.04, _TRIM)
    for x, color in ((0.1, (214, 140, 96)), (0.85, _ACCENT)):
        wall.framed(x, 1.4, 0.55, 0.72, _TRIM, _STEEL)
        wall.patch(x + 0.08, 1.5, 0.39, 0.34, color)
        wall.patch(x + 0.08, 1.86, 0.39, 0.16, (226, 200, 140))
    return wall


def _floor() -> _Side:
    floor = _Side(0, 1, _WOOD)
    rng = stream(0, "floor")
    for y in np.arange(LOW[1], HIGH[1], 0.2):
        for x in np.arange(LOW[0] - rng.uniform(0, 1.5), HIGH[0], 1.5).clip(LOW[0]):
            shade = rng.uniform(0.96, 1.04)
            floor.patch(x, y, 1.5, 0.2, (200 * shade, 174 * shade, 140 * shade))
    floor.patch(0.6, -0.6, 6.0, 1.2, (118, 128, 140))
    for metres in range(1, 7):
        color = (240, 200, 72) if metres in (1, 6) else (226, 228, 230)
        floor.patch(metres - 0.03, -0.45, 0.06, 0.9, color)
    return floor


def _ceiling() -> _Side:
    ceiling = _Side(0, 1, (222, 222, 220))
    for x in np.arange(-1.8, 8, 2.4):
        for y in (-2.4, 1.9):
            ceiling.framed(x, y, 1.2, 0.5, (255, 255, 252), (206, 206, 206))
    return ceiling


@cache
@cache
def furniture() -> list[Mesh]:
    desk, *plants = (Pose((x, y, 0.0)) for x, y, _ in FURNITURE_SHADOWS)
    return [_desk().placed(desk), *(_plant().placed(place) for place in plants)]


def _desk() -> Mesh:
    legs = [box((x, y, 0.36), (0.04, 0.04, 0.72), _STEEL) for x in (-0.7, 0.7) for y in (-0.3, 0.3)]
    return joined(
        [
            *legs,
            box((0, 0, 0.735), (1.5, 0.7, 0.04), _WOOD),
            box((0.1, 0.15, 1.02), (0.55, 0.03, 0.33), (48, 56, 70)),
            box((0.1, 0.18, 0.82), (0.06, 0.03, 0.14), _STEEL),
            box((0.1, -0.12, 0.76), (0.42, 0.13, 0.02), _STEEL),
        ]
    )


def _plant() -> Mesh:
    rng = stream(0, "plant")
    pot = loft(
        [(0.4, 0, 0, 0), (0.4, 0, 0.18, 0.18), (0.38, 0, 0.18, 0.18), (0, 0, 0.13, 0.13)], _TRIM
    )
    leaves = []
    for leaf in range(16):
        length, green = rng.uniform(0.25, 0.48), np.array([72, 128, 76]) * rng.uniform(0.8, 1.2)
        blade = ellipsoid((0, 0, length), (0.012, 0.05, length), green, sides=8)
        leaves.append(blade.placed(Pose((0, 0, 0.36), 2.4 * leaf, 0.08 + 0.032 * leaf)))
    return joined([pot, *leaves])

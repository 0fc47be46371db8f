"""Pepper's likeness in primitive shapes, sized by eye round the link frames of its URDF."""

import math
from collections.abc import Mapping
from functools import cache, lru_cache

import numpy as np
from scipy.interpolate import PchipInterpolator

from nodalong.core.geometry import Point, Pose
from nodalong.sim.render.mesh import Mesh, box, ellipsoid, joined, loft

_WHITE = (248, 248, 250)
_GREY = (150, 154, 160)
_BLACK = (24, 26, 30)
_GLOSS = 0.3
_ALONG_X = Pose(pitch=math.pi / 2)


def pepper(links: Mapping[str, Pose], eyes: Point) -> Mesh:
    """`eyes` is their red, green and blue, from 0 to 1."""
    return _assembled(tuple(links.items()), eyes)


@lru_cache(maxsize=1)
def _assembled(poses: tuple[tuple[str, Pose], ...], eyes: Point) -> Mesh:
    links = dict(poses)
    parts = [shell.placed(links[link]) for link, shell in _shells().items()]
    return joined([*parts, _rings(*eyes).placed(links["Head"])])


@lru_cache(maxsize=1)
def _rings(*eyes: float) -> Mesh:
    ring = ellipsoid((0, 0, 0), (0.009, 0.029, 0.027), 40 + 215 * np.array(eyes), -1.0)
    return joined([ring.placed(_eye(side)) for side in (1, -1)])


def _shell(*sections: tuple[float, float, float, float], color: Point = _WHITE) -> Mesh:
    """A smooth loft through the sections, top first."""
    steps = np.linspace(0, len(sections) - 1, 3 * len(sections) - 2)
    return loft(PchipInterpolator(range(len(sections)), sections)(steps), color, _GLOSS, 24)


def _eye(side: int) -> Pose:
    return Pose((0.0915, side * 0.046, 0.105), yaw=side * 0.5)


@cache
def _shells() -> dict[str, Mesh]:
    shells = {"Tibia": _base(), "Pelvis": _leg(), "torso": _torso(), "Head": _head()}
    shells["Hip"] = ellipsoid((0, 0, 0.045), (0.075, 0.085, 0.075), _GREY)
    for side, sign in (("L", 1), ("R", -1)):
        shells[f"{side}Bicep"] = _upper_arm(sign)
        shells[f"{side}ForeArm"] = _forearm()
        shells[f"{side.lower()}_wrist"] = _hand(sign)
    return shells


def _base() -> Mesh:
    skirt = _shell(
        (0.03, 0, 0.05, 0.06),
        (-0.08, 0, 0.085, 0.095),
        (-0.17, 0, 0.15, 0.16),
        (-0.24, 0, 0.21, 0.22),
        (-0.305, 0, 0.215, 0.225),
    )
    corners = ((0.09, 0.155), (0.09, -0.155), (-0.17, 0.0))
    lobes = [ellipsoid((x, y, -0.265), (0.105, 0.095, 0.062), _WHITE, _GLOSS) for x, y in corners]
    bumper = _shell((-0.3, 0, 0.21, 0.22), (-0.332, 0, 0.2, 0.21), color=_BLACK)
    return joined([skirt, bumper, *lobes])


def _leg() -> Mesh:
    return _shell(
        (0.32, 0, 0.06, 0.08),
        (0.27, 0, 0.1, 0.125),
        (0.18, 0.005, 0.092, 0.112),
        (0.06, 0.005, 0.068, 0.08),
        (-0.03, 0, 0.062, 0.074),
    )


def _torso() -> Mesh:
    chest = _shell(
        (0.285, -0.04, 0.01, 0.02),
        (0.265, -0.038, 0.07, 0.1),
        (0.2, -0.025, 0.105, 0.135),
        (0.1, -0.012, 0.095, 0.112),
        (0.02, 0, 0.074, 0.084),
        (-0.005, 0, 0.05, 0.06),
    )
    neck = _shell((0.35, -0.038, 0.032, 0.032), (0.27, -0.038, 0.04, 0.04), color=_GREY)
    tablet = [
        box((0, 0, 0), (0.014, 0.246, 0.175), _WHITE),
        box((0.007, 0, 0), (0.003, 0.236, 0.165), _BLACK),
        box((0.009, 0, 0), (0.002, 0.212, 0.138), (84, 160, 214), -1.0),
    ]
    return joined([chest, neck, joined(tablet).placed(Pose((0.096, 0, 0.17), pitch=-0.4))])


def _head() -> Mesh:
    parts = [
        ellipsoid((0.0, 0, 0.112), (0.106, 0.113, 0.103), _WHITE, _GLOSS, 30),
        ellipsoid((0.03, 0, 0.06), (0.066, 0.07, 0.05), _WHITE, _GLOSS, 20),
        ellipsoid((0.0925, 0, 0.05), (0.004, 0.014, 0.005), _BLACK),
        ellipsoid((0.0895, 0, 0.166), (0.003, 0.006, 0.006), _BLACK),
    ]
    for side in (1, -1):
        pupil = ellipsoid((0.004, 0, 0), (0.008, 0.018, 0.018), _BLACK, 0.6)
        parts += [
            pupil.placed(_eye(side)),
            ellipsoid((-0.008, side * 0.1, 0.108), (0.048, 0.02, 0.048), _WHITE, _GLOSS),
            ellipsoid((-0.008, side * 0.112, 0.108), (0.032, 0.011, 0.032), _GREY),
        ]
    return joined(parts)


def _upper_arm(side: int) -> Mesh:
    shoulder = ellipsoid((0, 0, 0), (0.056, 0.054, 0.056), _WHITE, _GLOSS)
    arm = ellipsoid((0.09, side * 0.01, 0), (0.1, 0.041, 0.043), _WHITE, _GLOSS, 18)
    return joined([shoulder, arm, ellipsoid((0.181, side * 0.015, 0), (0.032,) * 3, _GREY)])


def _forearm() -> Mesh:
    sections = (0.15, 0, 0.022, 0.024), (0.07, 0, 0.038, 0.039), (0.015, 0, 0.028, 0.03)
    return _shell(*sections).placed(_ALONG_X)


def _hand(side: int) -> Mesh:
    palm = ellipsoid((0.035, 0, 0), (0.046, 0.034, 0.021), _WHITE, _GLOSS)
    finger = ellipsoid((0.025, 0, 0), (0.032, 0.008, 0.008), _GREY, sides=8)
    places = [Pose((0.068, y, -0.003), 4 * y, 0.45) for y in (-0.022, -0.008, 0.008, 0.022)]
    places.append(Pose((0.03, -side * 0.022, -0.01), -side * 0.6, 0.6))
    return joined([palm, *(finger.placed(place) for place in places)])

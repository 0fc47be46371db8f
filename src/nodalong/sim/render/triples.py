"""Vectors as tuples of three numbers, and matrices as three of those, for compiled code.

On so few numbers, NumPy spends nearly all its time on making arrays.
"""

import math
from typing import TypeAlias

from numba import njit

from nodalong.core.geometry import Point
from nodalong.core.value import Array

Axes: TypeAlias = tuple[Point, Point, Point]  # A matrix's columns.


@njit(cache=True)
def at(row: Array) -> Point:
    return row[0], row[1], row[2]


@njit(cache=True)
def axes(matrix: Array) -> Axes:
    return at(matrix[:, 0]), at(matrix[:, 1]), at(matrix[:, 2])


@njit(cache=True)
def store(transform: Array, linear: Axes, shift: Point) -> None:
    for row in range(3):
        for column in range(3):
            transform[row, column] = linear[column][row]
        transform[row, 3] = shift[row]


@njit(cache=True)
def scaled(a: Point, factor: float) -> Point:
    return factor * a[0], factor * a[1], factor * a[2]


@njit(cache=True)
def plus(a: Point, b: Point, times: float = 1.0) -> Point:
    return a[0] + times * b[0], a[1] + times * b[1], a[2] + times * b[2]


@njit(cache=True)
def minus(a: Point, b: Point) -> Point:
    return plus(a, b, -1.0)


@njit(cache=True)
def dot(a: Point, b: Point) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@njit(cache=True)
def cross(a: Point, b: Point) -> Point:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@njit(cache=True)
def length(a: Point) -> float:
    return math.sqrt(dot(a, a) + 1e-30)


@njit(cache=True)
def unit(a: Point) -> Point:
    return scaled(a, 1 / length(a))


@njit(cache=True)
def turned(matrix: Axes, a: Point) -> Point:
    return plus(plus(scaled(matrix[0], a[0]), matrix[1], a[1]), matrix[2], a[2])


@njit(cache=True)
def swung(matrix: Axes, start: Point, end: Point) -> Axes:
    """After the least rotation that takes one unit vector to another, which is two reflections."""
    return _mirrored(_mirrored(matrix, unit(plus(start, end))), end)


@njit(cache=True)
def _mirrored(matrix: Axes, normal: Point) -> Axes:
    x, y, z = matrix
    return (
        plus(x, normal, -2 * dot(x, normal)),
        plus(y, normal, -2 * dot(y, normal)),
        plus(z, normal, -2 * dot(z, normal)),
    )

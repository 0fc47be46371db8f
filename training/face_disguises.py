"""Photographs of faces, repainted so that they show a mask or the back of a head.

Each takes the mesh's view of a face, `SIZE` pixels square, and its landmarks in those pixels.
"""

import cv2
import numpy as np

SIZE = 64
JAW = [234, 93, 132, 58, 172, 136, 150, 149, 176, 148, 152]
JAW += [377, 400, 378, 379, 365, 397, 288, 361, 323, 454]
OUTLINE = [*JAW, 356, 389, 251, 284, 332, 297, 338, 10, 109, 67, 103, 54, 21, 162, 127]
_CLOTHS = np.array([(235, 235, 235), (25, 25, 28), (150, 195, 225), (160, 220, 205), (60, 70, 110)])
_HAIRS = np.array([(18, 15, 15), (55, 40, 30), (110, 75, 45), (195, 165, 110), (165, 165, 165)])
_ROWS, _COLUMNS = np.mgrid[:SIZE, :SIZE].astype(np.float32)


def masked(image, points, rng):
    """A mask or scarf, from somewhere on the nose to under the chin."""
    top = points[rng.choice([6, 197, 195, 5, 4, 2], p=[0.2, 0.25, 0.25, 0.15, 0.1, 0.05])]
    jaw = points[JAW] + rng.normal(0, 0.7, (len(JAW), 2))
    jaw[:, 1] += rng.uniform(0, 5) * np.sin(np.linspace(0, np.pi, len(jaw)))
    jaw = jaw[(skip := rng.integers(2)) : len(jaw) - skip]
    edge = [(jaw[-1] + top) / 2 + (0, rng.normal()), top, (jaw[0] + top) / 2 + (0, rng.normal())]
    shape = _filled(np.vstack([jaw, edge]))
    if rng.random() < 0.15:
        shape = np.maximum(shape, _filled([jaw[0], jaw[-1], (SIZE - 6, SIZE), (6, SIZE)]))
    colour = _CLOTHS[rng.integers(len(_CLOTHS))] if rng.random() < 0.7 else rng.uniform(0, 255, 3)
    bow = rng.normal(0, 0.012) * (_COLUMNS - top[0]) ** 2 + rng.normal(0, 0.15) * _COLUMNS
    pleats = rng.uniform(0, 0.16) * np.sin(
        (_ROWS + bow) * rng.uniform(0.5, 1.6) + rng.uniform(0, 6)
    )
    shade = 1 + pleats + _noise(rng, 3, 4, 0.18) + _noise(rng, 14, 6, 0.12)
    cloth = (
        colour * shade[..., None] * rng.uniform(0.6, 1.1) + 255 * _noise(rng, 8, 5, 0.05)[..., None]
    )
    if rng.random() < 0.2:  # A print.
        cloth += cv2.resize(rng.normal(0, 40, (n := rng.integers(10, 32), n, 3)), (SIZE, SIZE))
    return _blended(image, cloth, shape)


def from_behind(image, points, rng):
    """Hair over the whole face, or down to a bare nape, or a bald scalp."""
    skin = np.median(image[shape_of(points) > 0.9], axis=0)
    outline = points[OUTLINE]
    middle = outline.mean(0)
    neck = rng.uniform(9, 16)
    nape = _filled(middle + np.array([(-neck, 0), (neck, 0), (neck, 40), (-neck, 40)]))
    flesh = (
        skin * (rng.uniform(0.7, 1) + _noise(rng, 4, 4, 0.15) + _noise(rng, 12, 8, 0.05))[..., None]
    )
    image = _blended(image, flesh, np.maximum(nape, _filled(middle + 1.05 * (outline - middle))))
    if rng.random() < 0.6:
        collar = middle[1] + rng.uniform(8, 26) - rng.normal(0, 0.01) * (_COLUMNS - middle[0]) ** 2
        cloth = rng.uniform(0, 255, 3) ** 2 / 255 * (1 + _noise(rng, 12, 6, 0.4))[..., None]
        image = _blended(image, cloth, (_ROWS - collar).clip(0, 1))
    if rng.random() < 0.1:
        return image
    colour = (
        _HAIRS[rng.integers(len(_HAIRS))] if rng.random() < 0.6 else image[3:9, 24:40].mean((0, 1))
    )
    hair = colour * (1 + _noise(rng, 4, 4, 0.3) + _noise(rng, 5, 28, 0.25))[..., None]
    line = middle[1] + rng.uniform(-9, 30) + _noise(rng, 1, 9, 3.0)
    line = line - rng.uniform(0, 0.7) * abs(_COLUMNS - middle[0] - rng.normal(0, 4))
    head = _filled(middle + (outline - middle) * rng.uniform(1.0, 1.3) - (0, rng.uniform(0, 6)))
    head = np.maximum(head, np.roll(head, -10, 0) * (middle[1] > _ROWS))
    return _blended(image, hair, head * ((line - _ROWS) / rng.uniform(1, 6)).clip(0, 1))


def shape_of(points):
    return _filled(points[OUTLINE])


def _filled(corners):
    canvas = np.zeros((SIZE, SIZE), np.uint8)
    cv2.fillPoly(canvas, [np.round(8 * np.array(corners)).astype(np.int32)], 255, cv2.LINE_AA, 3)
    return canvas / 255


def _noise(rng, rows, columns, most):
    coarse = rng.normal(0, rng.uniform(0, most), (rows, columns))
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)


def _blended(image, paint, share):
    return (image + share[..., None] * (paint - image)).clip(0, 255).astype(np.uint8)

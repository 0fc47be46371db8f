"""Made-up heat, painted onto the shapes of real faces. Every range is a guess, and a wide one.

A scene is `SIZE` pixels square. Heat runs from 0, the room, to 1, the skin, until `filmed`.
"""

import cv2
import numpy as np

from training.face_disguises import JAW, OUTLINE

SIZE, LENGTH = 112, 32  # The scene, and a face in it.
_ROWS, _COLUMNS = np.mgrid[:SIZE, :SIZE].astype(np.float32) + 0.5


def scene(points, grey, kind, rng):
    """°C of a head and shoulders. `kind` is `face`, `back` or `nobody`.

    `points` are the landmarks, and `grey` the photograph from 0 to 1, both in the scene's pixels.
    """
    contrast = 3 * 5 ** rng.random()  # °C from the room to the skin.
    heat = _room(rng)
    if kind != "nobody":
        middle = (points.min(0) + points.max(0)) / 2
        width = np.ptp(points[:, 0])
        ears = (points[234] + points[454]) / 2
        turn, bow = ears - points[4] - (0, -3)
        skull = (ears[0] + 0.3 * turn, middle[1] - rng.uniform(3, 11) + 0.2 * bow)
        hair = rng.uniform(0.1, 0.9) + _noise(rng, 8, 50, 0.12) + _noise(rng, 9, 9, 0.1)
        if rng.random() < (
            0.35 if kind == "face" else 0.6
        ):  # A hat, or a scalp that is bare or nearly so.
            level = rng.choice([0.1, rng.uniform(0.85, 1.05)], p=[0.25, 0.75])
            hair = level + _noise(rng, 9, 9, 0.04) + _noise(rng, 30, 30, 0.04)
        reach = (max(width, 25) * rng.uniform(0.46, 0.64) + 0.2 * abs(turn), rng.uniform(14, 21))
        _body(heat, skull[0], points[152, 1], rng)
        if rng.random() < 0.35:  # Long hair, on either side of the neck.
            for side in (-1, 1):
                lock = (skull[0] + side * reach[0] * 0.85, middle[1] + rng.uniform(0, 14))
                _paint(heat, hair * rng.uniform(0.5, 1), _oval(lock, (rng.uniform(3, 7), 20)))
        _paint(heat, hair, _oval(skull, reach))
        if rng.random() < 0.6:
            for ear in (234, 454):
                _paint(heat, rng.uniform(0.45, 1), _oval(points[ear] + (0, 1), (2.2, 4.5)))
        if kind == "face":
            _face(heat, points, grey, hair, contrast, rng)
        else:
            _paint(heat, 0.95 + _noise(rng, 14, 14, 0.07), _oval(middle, (width * 0.5, 16)))
            line = middle[1] + rng.uniform(0, 22) + _noise(rng, 1, 30, 2) - _ROWS
            head = _oval((skull[0], skull[1] + 4), (reach[0], 21))
            ear = _spot(middle + rng.normal(0, (8, 3)), (2, 3.5))  # As a head shows from the side.
            hair = hair - rng.uniform(0, 0.3) * ear
            _paint(heat, hair, head * (line / rng.uniform(1, 10)).clip(0, 1))
    for _ in range(rng.integers(3) + 4 * (kind == "nobody")):
        _thing(heat, rng, clear=kind != "nobody")
    return rng.uniform(30, 36) + contrast * (heat - 1)


def filmed(celsius, rng):
    """Through a camera that gives the face 15 to 40 pixels. The image, and its scale."""
    side = round(SIZE * min(15 * 3 ** rng.random(), 40) / LENGTH)
    image = cv2.GaussianBlur(celsius.astype(np.float32), (0, 0), rng.uniform(0.3, 1.1))
    if rng.random() < 0.15:  # Moving.
        image = cv2.blur(image, (2 * rng.integers(1, 3) + 1, 1))
    image = cv2.resize(image, (side, side), interpolation=cv2.INTER_AREA)
    image += rng.uniform(0.01, 0.12) * rng.standard_normal(image.shape, np.float32)
    return image, side / SIZE


def _room(rng):
    return _noise(rng, 4, 4, 0.08) + _noise(rng, 12, 12, 0.03)


def _body(heat, column, chin, rng):
    neck, top = rng.uniform(7, 14), chin + rng.uniform(-10, 8)
    column, across = column + rng.normal(0, 2.5), rng.uniform(20, 42)
    aside = abs(_COLUMNS - column)
    shoulders = (
        top + rng.uniform(0.1, 0.6) * (aside - neck) + rng.normal(0, 0.1) * (_COLUMNS - column)
    )
    trunk = (_ROWS - shoulders).clip(0, 1) * (across + 0.15 * (_ROWS - top) - aside).clip(0, 1)
    cloth = rng.uniform(0.1, 0.92) + _noise(rng, 7, 7, 0.12) + _noise(rng, 10, 40, 0.08)
    skin = rng.uniform(0.88, 1.06) + _noise(rng, 14, 14, 0.05)
    _paint(heat, skin, (neck - aside).clip(0, 1) * (chin - 16 < _ROWS) * (top + 8 > _ROWS))
    _paint(heat, cloth, trunk)
    neckline = top + rng.uniform(-2, 22) - rng.uniform(0.02, 0.12) * aside ** rng.uniform(1.7, 2.3)
    _paint(heat, skin, trunk * (neckline - _ROWS).clip(0, 1))


def _face(heat, points, grey, hair, contrast, rng):
    def spots(landmarks, radii, least, most):
        amount = rng.uniform(least, most)
        for place in points[landmarks]:
            skin[...] += amount * rng.uniform(0.7, 1.3) * _spot(place, radii)

    skin = _noise(rng, 16, 16, 0.3) + _noise(rng, 40, 40, 0.2)  # In °C.
    skin += rng.uniform(-1.5, 3) * (grey - cv2.GaussianBlur(grey, (0, 0), 3))
    spots([243, 463], (1.8, 1.8), 0.1, 1.1)  # The eyes' inner corners.
    spots([145, 374], (4, 2.5), -0.2, 0.7)
    spots([159, 386], (2.2, 0.9), -0.8, 0.3)
    spots([105, 334], (3.5, 1), -1.0, 0.1)  # Brows.
    spots([50, 280], (3.5, rng.uniform(3, 5)), -1.5, 0.4)  # Cheeks.
    spots([4], (rng.uniform(1.6, 2.8), rng.uniform(2, 4)), *((-5, 0), (-1.5, 0.3))[rng.integers(2)])
    spots([1], (rng.uniform(2.2, 3.6), rng.uniform(1.6, 2.6)), -1.8, 0)  # Its tip and wings.
    spots([14], (rng.uniform(3, 5), rng.uniform(1.5, 3.5)), -1.5, 0.3)  # Around the mouth.
    spots([2], (2.4, 0.9), -2.2, 0.1)  # Nostrils.
    spots([13], (3.6, 0.9), -1.5, 1.2)
    spots([0, 17], (3.5, 1), -0.9, 0.2)
    spots([199], (4, 2.5), -1.1, 0.3)  # The chin.
    outline = points[OUTLINE].copy()
    outline[:, 1] -= rng.uniform(0, 0.5) * (points[9, 1] - outline[:, 1]).clip(0)
    shape = _polygon(cv2.convexHull(np.float32(np.vstack([outline, points[[4, 1]]])))[:, 0])
    skin -= 2 * rng.random() ** 2 * (1 - cv2.GaussianBlur(shape, (0, 0), rng.uniform(1, 3)))
    skin *= rng.uniform(0.45, 1.1) * min((contrast / 7) ** 0.5, 1.2)
    _paint(heat, 1 + skin / contrast, cv2.GaussianBlur(shape, (0, 0), rng.uniform(0.2, 1)))
    if rng.random() < 0.25:  # A beard or a moustache.
        whiskers = 1 - rng.uniform(0.1, 0.6) + _noise(rng, 40, 40, 0.08)
        full = np.vstack([points[JAW[2:-2]] + (0, rng.uniform(0, 4)), points[[436, 2, 216]]])
        beard = (full, points[[2, 436, 400, 152, 176, 216]], points[[2, 410, 0, 186]])
        cover = cv2.GaussianBlur(_polygon(beard[rng.integers(3)]), (0, 0), 0.8)
        _paint(heat, whiskers, cover * (1 - _spot(points[14], (3.5, 1.4))))
    if rng.random() < 0.4:  # A fringe, a parting or a cap.
        line = points[9, 1] - rng.uniform(-1, 10) + _noise(rng, 1, 50, 1.8)
        line = line + rng.normal(0, 0.25) * (_COLUMNS - points[9, 0])
        line = line + rng.uniform(0, 0.7) * (abs(_COLUMNS - points[9, 0] - rng.normal(0, 4)) - 7)
        _paint(heat, hair, shape * (np.minimum(line, points[168, 1]) - _ROWS).clip(0, 1))
    if rng.random() < 0.3:  # Glasses, which heat does not pass through.
        lens, radii = rng.uniform(0.05, 0.75), (rng.uniform(4.3, 6.8), rng.uniform(2.4, 4.6))
        for eye in points[[145, 374]]:
            _paint(heat, lens, _oval(eye - (0, radii[0] / 6), radii))
        _paint(heat, lens, rng.random() * _spot(points[168], (12, 0.6)))


def _thing(heat, rng, clear):
    """A reference disc, a lamp, a radiator, a hand or a bare arm. If `clear`, not on the face."""
    place = rng.uniform(15, SIZE - 15, 2)
    radii = rng.uniform(3, 18) * np.exp(rng.normal(0, 0.35, 2) * rng.integers(2))
    if clear and (abs(place - (SIZE / 2, 40)) < radii + 17).all():
        return
    box = (
        place + radii * np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) + rng.normal(0, 1.5, (4, 2))
    )
    level = rng.uniform(0, 1.3) + rng.integers(2) * (
        _noise(rng, 14, 14, 0.2) + _noise(rng, 8, 40, 0.2)
    )
    _paint(heat, level, _oval(place, radii) if rng.random() < 0.6 else _polygon(box))


def _spot(centre, radii):
    across, down = (_COLUMNS[0] - centre[0]) / radii[0], (_ROWS[:, 0] - centre[1]) / radii[1]
    return np.outer(np.exp(-(down**2) / 2), np.exp(-(across**2) / 2)).astype(np.float32)


def _oval(centre, radii):
    across, down = (_COLUMNS[0] - centre[0]) / radii[0], (_ROWS[:, :1] - centre[1]) / radii[1]
    return ((1 - np.sqrt(np.float32(across**2 + down**2))) * float(min(radii)) + 0.5).clip(0, 1)


def _polygon(corners):
    canvas = np.zeros((SIZE, SIZE), np.uint8)
    cv2.fillPoly(canvas, [np.round(8 * corners - 4).astype(np.int32)], 255, cv2.LINE_AA, 3)
    return canvas / np.float32(255)


def _noise(rng, rows, columns, most):
    coarse = rng.uniform(0, most) * rng.standard_normal((rows, columns), np.float32)
    return cv2.resize(coarse, (SIZE, SIZE), interpolation=cv2.INTER_CUBIC)


def _paint(heat, level, share):
    heat += share * (level - heat)

import math

import cv2
import numpy as np
import pytest

from benchmarks.face_rendered import BUILDS
from nodalong.perception.face.stills import faces_in
from training.face_data import still
from training.sitter import SMILE, Sitter, film, looking_at


def portrait(**how):
    sitter = Sitter(build=BUILDS[0], **how)
    return next(film([sitter], 1, aim=looking_at(sitter))).color


def test_everyone_in_a_large_group_is_found_and_the_largest_comes_first():
    one = portrait()[120:360, 200:440]
    group = np.full((900, 1400, 3), 150, np.uint8)
    group[600:840, 580:820] = one
    for index in range(8):
        left = 30 + 170 * index
        group[100:220, left : left + 120] = cv2.resize(
            one, (120, 120), interpolation=cv2.INTER_AREA
        )
    faces = faces_in(still(group))
    assert [face.person for face in faces] == list(range(1, 10))
    assert faces[0].box[1] > 600


def test_a_face_near_profile_is_found():
    (face,) = faces_in(still(portrait(degrees=lambda _: (-70, 0, 0))))
    assert math.degrees(face.yaw) < -45


def test_a_photograph_on_its_side_is_read():
    (face,) = faces_in(still(np.rot90(portrait()).copy()))
    assert math.degrees(face.roll) == pytest.approx(90, abs=8)


@pytest.mark.parametrize("units", [{}, SMILE])
def test_a_small_grey_crop_is_one_face(units):
    color = portrait(face_units=lambda _: units)
    left, top, width, height = map(round, faces_in(still(color))[0].box)
    grey = cv2.cvtColor(color[top : top + height, left : left + width], cv2.COLOR_RGB2GRAY)
    crop = np.dstack([cv2.resize(grey, (48, 48), interpolation=cv2.INTER_AREA)] * 3)
    (face,) = faces_in(still(crop), cropped=True)
    assert (face.smile >= 0.5) == bool(units)


@pytest.mark.parametrize("shape", [(1, 1), (2, 900), (300, 300)])
def test_noise_of_any_shape_holds_no_face(shape):
    noise = np.random.default_rng(0).integers(0, 256, (*shape, 3), np.uint8)
    assert faces_in(still(noise)) == []

"""Faces that are covered, turned over, swapped by a cut or not there at all."""

import math

import cv2
import numpy as np
import pytest
from msgspec.structs import replace

from benchmarks.face_rendered import BUILDS
from nodalong.api.analysis.tables import cells_of
from nodalong.perception.expression.reading import read_still
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.perception.face.stills import faces_in
from nodalong.perception.recognisers import default_face
from training.face_data import still
from training.sitter import SMILE, Sitter, film, looking_at


def portrait(build, **how):
    sitter = Sitter(build=BUILDS[build], **how)
    return next(film([sitter], 1, aim=looking_at(sitter), depth=False)).color[120:360, 160:480]


@pytest.fixture(scope="module")
def smiling():
    return portrait(0, face_units=lambda _: SMILE, degrees=lambda _: (0, 15, 0))


@pytest.fixture(scope="module")
def stranger():
    return portrait(-2)


def followed(*pictures):
    decoder, frames = FaceDecoder(), (still(np.ascontiguousarray(p)) for p in pictures)
    return [decoder.decode(replace(frame, time=n / 30)) for n, frame in enumerate(frames)]


def numbers(*pictures):
    return [[face.person for face in faces] for faces in followed(*pictures)]


@pytest.mark.parametrize("cloth", [(150, 200, 230), (20, 20, 20)])
def test_a_masked_face_has_a_pose_but_no_smile_or_expression(smiling, cloth):
    (bare,) = faces_in(still(smiling))
    corners = bare.landmarks[[234, 172, 152, 397, 454, 197]].round().astype(np.int32)
    frame = still(cv2.fillPoly(smiling.copy(), [corners], cloth))
    assert not bare.mouth_covered
    for (face,) in (faces_in(frame), *followed(frame.color)):
        assert face.mouth_covered
        assert cells_of(face)["smile"] is None
        assert read_still(default_face(), frame, face).label == "unsure"


@pytest.mark.parametrize("turns", [1, 2, 3])
def test_a_turned_picture_gives_the_persons_own_angles(smiling, turns):
    ((upright,),), turned = followed(smiling), np.rot90(smiling, turns).copy()
    (photographed,) = faces_in(still(turned))
    ((filmed,),) = followed(turned)
    for face in (photographed, filmed):
        assert math.remainder(face.roll - turns * math.pi / 2, math.tau) == pytest.approx(
            0, abs=0.2
        )
        assert (face.yaw, face.pitch) == pytest.approx((upright.yaw, upright.pitch), abs=0.12)
        assert face.smile > 0.5


def test_a_cut_changes_the_person_and_a_cut_back_does_not(smiling, stranger):
    shots = [smiling] * 8 + [stranger] * 8 + [smiling] * 2
    assert numbers(*shots) == [[1]] * 8 + [[2]] * 8 + [[1]] * 2


def test_a_change_of_size_or_light_keeps_the_person(smiling):
    larger = cv2.resize(smiling, None, fx=1.5, fy=1.5)
    assert numbers(smiling, smiling, larger, larger // 2, larger) == [[1]] * 5


def test_something_that_suddenly_hides_a_face_does_not_make_two_people(smiling):
    hidden = smiling.copy()
    hidden[60:180, 110:210] = 40
    assert numbers(smiling, smiling, hidden, smiling) == [[1], [1], [], [1]]

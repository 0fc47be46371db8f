import numpy as np
import pytest

from nodalong.perception.face.action_units import RestingFace
from nodalong.perception.face.decoder import FaceDecoder
from nodalong.sim.figure import Build
from training.action_units import face_units
from training.sitter import Sitter, film, looking_at


def intensities(units, seconds):
    sitter, decoder = Sitter(face_units=units, build=Build(style=5)), FaceDecoder()
    frames = film([sitter], seconds, aim=looking_at(sitter), rate=10, depth=False)
    return [decoder.decode(frame)[0].action_units for frame in frames]


@pytest.mark.parametrize("unit", ["AU01", "AU04", "AU12", "AU15", "AU20", "AU26", "AU45"])
def test_a_unit_rises_from_the_persons_own_rest(unit):
    *_, resting, _, shown = intensities(lambda t: face_units(unit) if t > 0.35 else {}, 0.6)
    assert max(resting.values()) < 0.4
    assert shown[unit] > 0.6


def test_a_smile_from_the_first_frame_is_not_taken_for_rest():
    assert intensities(lambda _: face_units("AU12"), 1)[-1]["AU12"] > 1.5


def test_a_wrong_first_impression_is_outlived():
    resting, own = RestingFace(), np.full(13, 0.5)
    for step in range(600):
        resting.see(step / 30, own + (step < 30) * np.eye(13)[0] * 3, smile=0.0)
    assert resting.measures == pytest.approx(own, abs=0.2)

from types import SimpleNamespace

import numpy as np
import pytest

from nodalong.core.emotions import EMOTIONS
from nodalong.core.samples import ColorFrame
from nodalong.files.media import assumed_camera
from nodalong.perception.emotion import Judgement
from nodalong.perception.face.smile import GrimaceCheck

COLOR = np.zeros((8, 8, 3), np.uint8)


def discounted(smiles, looks):
    """Scores at 8 frames a second, where each look at the face gives the next of `looks`."""
    answers = (Judgement("", dict.fromkeys(EMOTIONS, 0.0) | scores) for scores in looks)
    recogniser, check = SimpleNamespace(judge=lambda _: next(answers)), GrimaceCheck()
    frames = (ColorFrame("eye", n / 8, assumed_camera(COLOR), COLOR) for n in range(len(smiles)))
    return [check.discount(s, recogniser, f, None) for s, f in zip(smiles, frames, strict=True)]


def test_a_stretched_mouth_is_no_smile_until_the_face_stops_looking_upset():
    looks = [{"sad": 0.6, "fearful": 0.3, "happy": 0.1}, {"happy": 0.5, "neutral": 0.5}]
    assert discounted([1.0] * 4, looks) == pytest.approx([0.1, 0.1, 1.0, 1.0])


def test_a_face_that_is_not_smiling_costs_no_look():
    assert discounted([0.1, 0.2], looks=[]) == [0.1, 0.2]

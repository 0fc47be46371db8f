import math

import pytest

from nodalong.behaviors.gestures.library import KeyframeScript, bundled_gestures, gesture
from nodalong.core.errors import InputError
from nodalong.core.profile import PEPPER


def own(*keyframes):
    return gesture("own", {"own": [KeyframeScript(**keyframe) for keyframe in keyframes]})


@pytest.mark.parametrize("name", bundled_gestures())
def test_gestures_end_at_rest_and_postures_do_not(name):
    last = gesture(name).keyframes[-1].angles
    at_rest = all(angle == PEPPER.joints[joint].rest for joint, angle in last.items())
    assert at_rest == (name not in ("neutral", "happy", "angry", "sad"))


def test_a_joint_with_no_side_is_mirrored_and_then_held():
    made = own({"time": 1, "angles_deg": {"shoulderroll": 30, "ShoulderPitch": 30}}, {"time": 2})
    angle = math.radians(30)
    assert made.keyframes[1].angles == {
        "LShoulderRoll": angle,
        "RShoulderRoll": -angle,
        "LShoulderPitch": angle,
        "RShoulderPitch": angle,
    }


@pytest.mark.parametrize(
    ("keyframe", "message"),
    [
        ({"time": 2, "angles_deg": {"HeadPitch": 40}}, r"40°.*from -40.50° to 25.50°"),
        ({"time": 2, "hands": {"left": 2}}, "LHand is 2"),
        ({"time": 1.1, "angles_deg": {"HipPitch": -50}}, "needs 0.30 s and has 0.10 s"),
        ({"time": 2, "angles_deg": {"HeadRoll": 1}}, "unknown joint 'HeadRoll'"),
        ({"time": 1}, "later than 1 s"),
    ],
)
def test_a_gesture_must_fit_the_robot(keyframe, message):
    with pytest.raises(InputError, match=f"gesture 'own', keyframe 2: .*{message}"):
        own({"time": 1}, keyframe)

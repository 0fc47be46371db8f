import numpy as np
import pytest

from nodalong.core.seeds import stream
from nodalong.core.skeleton import PARENTS, Joint
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect

HANDS = [Joint.HandLeft, Joint.HandRight]


def person(seed=0, **reaction):
    script = PersonScript(route="stand", stop=3, population="still", reactions=[reaction])
    return SimulatedPerson(script, seed, (0.0, 0.0, 1.15))


def skeletons(someone):
    return np.array([someone.posture(frame / 30).joints for frame in range(240)])


@pytest.mark.parametrize("seed", range(3))
def test_a_wave_swings_one_lifted_hand_so_many_times_and_stretches_no_bone(seed):
    joints = skeletons(person(seed, at=1, do="wave", cycles=3))
    hand = max(HANDS, key=lambda hand: joints[:, hand, 2].max())
    lifted = joints[:, hand, 2] > joints[:, hand, 2].max() - 0.1
    sideways = (joints[:, hand, 1] - joints[:, hand - 2, 1])[lifted]
    assert np.ptp(sideways) > 0.12
    assert 5 <= np.count_nonzero(np.diff(sideways > 0)) <= 7
    assert np.ptp(joints[:, sum(HANDS) - hand, 2]) < 0.02
    assert joints[-1, hand] == pytest.approx(joints[0, hand], abs=0.03)
    lengths = np.linalg.norm(joints - joints[:, list(PARENTS)], axis=2)
    assert np.ptp(lengths, axis=0).max() < 0.01


def test_the_kinect_sees_a_raised_hand_above_the_head():
    someone = person(at=1, do="raise_hand", hold=2)
    kinect = SimulatedKinect("kinect", [someone], DEFAULT_KINECT_POSE, stream(0))
    for time, raised in (0.5, False), (2.7, True), (6.0, False):
        (body,) = kinect.read(time).skeletons
        assert (body.joints[HANDS, 2].max() > body.joints[Joint.Head, 2]) == raised


def test_a_line_that_is_cut_off_gets_no_wave():
    someone = person(hears="goodbye", do="wave", delay=0.5)
    someone.hear("Goodbye", 0, 1)
    someone.hear_cut(0.5)
    assert np.ptp(skeletons(someone)[:, HANDS, 2], axis=0).max() < 0.02

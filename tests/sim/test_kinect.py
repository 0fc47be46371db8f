import numpy as np
import pytest

from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint, Motion
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.kinect import DEFAULT_KINECT_POSE, SimulatedKinect, through_kinect
from nodalong.sim.sensors.noise import Drift


def walker(**script):
    return SimulatedPerson(PersonScript(**script), 0, (0.0, 0.0, 1.15))


def walk_up(rate=30):
    person, times = walker(), np.arange(10 * rate) / rate
    return Motion(times, np.array([person.posture(time).joints for time in times]))


def test_a_walk_up_is_seen_from_four_and_a_half_metres_and_loses_its_feet():
    seen = through_kinect(walk_up(rate=50), DEFAULT_KINECT_POSE, stream(0))
    distance = seen.joints[:, Joint.SpineBase, 0]
    feet = np.isfinite(seen.joints[:, Joint.FootLeft, 0])
    assert np.median(np.diff(seen.times)) == pytest.approx(1 / 30)
    assert distance[0] == pytest.approx(4.5, abs=0.12)
    assert feet[distance > 2.3].all()
    assert not feet[distance < 1.3].any()


def test_jitter_is_correlated_and_worse_at_the_extremities():
    true, errors, dropped = walk_up(), [], 0
    for seed in range(20):
        seen = through_kinect(true, DEFAULT_KINECT_POSE, stream(seed))
        frames = np.rint(seen.times * 30).astype(int)
        errors.append((seen.joints - true.joints[frames])[:60, :, 2])
        dropped += np.sum(np.diff(frames) - 1)
    errors = np.concatenate(errors)
    size, knee = np.nanmedian(abs(errors), axis=0), errors[:, Joint.KneeLeft]
    assert 0.001 < size[Joint.SpineMid] < 0.5 * size[Joint.AnkleLeft] < 0.02
    assert 0.4 < np.corrcoef(knee[1:], knee[:-1])[0, 1] < 0.9
    assert 20 < dropped < 250


def test_a_motion_out_of_range_gives_no_frames():
    true = walk_up()
    far = Motion(true.times, true.joints + np.array([5, 0, 0]))
    assert through_kinect(far, DEFAULT_KINECT_POSE, stream(0)).joints.shape == (0, 25, 3)


def test_each_body_keeps_one_track_while_in_view():
    people = [walker(route="turn_back"), walker(name="other", route="bystander")]
    kinect = SimulatedKinect("kinect", people, DEFAULT_KINECT_POSE, stream(0))
    frames = [kinect.read(frame / 30) for frame in range(600)]
    sides = {(s.track, bool(s.joints[0, 1] > 0.5)) for frame in frames for s in frame.skeletons}
    assert sides == {(1, True), (2, False)}
    assert max(len(frame.skeletons) for frame in frames[-30:]) == 1


def test_drift_is_the_same_process_across_batches():
    drift = Drift(200, 0.8, stream(0))
    noise = np.concatenate([drift.take(count) for count in (1, 7, 50, 123)])
    assert noise.std() == pytest.approx(1, abs=0.05)
    assert (noise[1:] * noise[:-1]).mean(axis=1).min() > 0.5

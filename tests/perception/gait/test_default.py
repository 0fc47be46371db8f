import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest

from nodalong import Episode, default_gait
from nodalong.core.geometry import rotation_from
from nodalong.core.skeleton import Joint, Motion
from nodalong.learning.sources.loading import load_dataset
from nodalong.perception.gait.features import walk_features
from nodalong.perception.gait.stride import SIGNALS, find_strides
from tests.perception.gait.walker import STYLES, held, one_after_another, walk
from training.gait import Clip, cross_validate


def judge(motion, baseline=None):
    return default_gait().judge(Episode(motion, baseline=baseline))


def garbled(motion):
    joints = motion.joints.copy()
    joints[5], joints[20], joints[33, Joint.ElbowLeft], joints[41] = 0, 1e300, np.inf, np.nan
    joints[60] = np.random.default_rng(0).normal(0, 3, (25, 3))
    return Motion(motion.times, joints)


def jittered(motion):
    return Motion(motion.times, np.random.default_rng(0).normal(motion.joints, 0.03))


def with_gap(motion):
    kept = (motion.times < 1) | (motion.times > 1.4)
    return Motion(motion.times[kept], motion.joints[kept])


def with_hands_for_wrists(motion):
    order = list(Joint)
    order[Joint.WristLeft], order[Joint.HandLeft] = Joint.HandLeft, Joint.WristLeft
    order[Joint.WristRight], order[Joint.HandRight] = Joint.HandRight, Joint.WristRight
    return Motion(motion.times, motion.joints[:, order])


def there_and_back(motion):
    pose = motion.joints[-1] - motion.joints[-1, 0]
    turn = [pose @ rotation_from(yaw, 0, 0) for yaw in np.linspace(0, np.pi, 30)]
    back = Motion(motion.times, motion.joints * (-1, -1, 1))
    return one_after_another(motion, Motion(None, np.array(turn)), back)


CHANGES = {
    "tilt and heading": lambda m: Motion(m.times, m.joints @ rotation_from(2.0, 0.5, 0.2)),
    "millimetres": lambda m: Motion(m.times, m.joints * 1000),
    "mirrored": lambda m: Motion(m.times, m.joints * (1, -1, 1)),
    "10 frames a second": lambda m: Motion(m.times[::3], m.joints[::3]),
    "repeated times": lambda m: Motion(m.times.repeat(2), m.joints.repeat(2, axis=0)),
    "a clock since 1970": lambda m: Motion(m.times + 1.8e9, m.joints),
    "treadmill": lambda m: Motion(m.times, m.joints - m.joints[:, :1]),
    "one centred stride": lambda m: Motion(m.times[:36], (m.joints - m.joints[:, :1])[:36]),
    "standing before and after": lambda m: one_after_another(held(m, 0, 4), m, held(m, -1, 10)),
    "garbage": garbled,
    "a gap": with_gap,
    "hands for wrists": with_hands_for_wrists,
    "a turn": there_and_back,
}


def test_a_stride_has_the_period_and_amplitudes_that_were_walked():
    (stride,) = find_strides(walk(period=1.3, legs=0.4, arms=0.25, head=0.3, rate=100))
    series = dict(zip(SIGNALS, stride.series, strict=True))
    assert stride.period == pytest.approx(1.3, rel=0.01)
    assert series["thigh_l"][1] == pytest.approx(0.4, abs=0.01)
    assert series["upper_arm_r"][1] == pytest.approx(0.25, abs=0.01)
    assert series["elbow_l"][0] == pytest.approx(0.45, abs=0.01)
    assert series["neck"][0] - series["trunk"][0] == pytest.approx(0.3, abs=0.01)


@pytest.mark.parametrize("emotion", STYLES)
def test_plain_styles_are_recognised(emotion):
    judgement = judge(walk(**STYLES[emotion]))
    assert judgement.label == emotion
    assert sum(judgement.scores.values()) == pytest.approx(1)


@pytest.mark.parametrize("change", CHANGES)
def test_scores_survive(change):
    motion = walk(seconds=3.9)
    assert judge(CHANGES[change](motion)).scores == pytest.approx(judge(motion).scores, abs=0.08)


def test_legs_and_trunk_are_enough():
    motion = walk(**STYLES["sad"])
    motion.joints[:, [2, 3, 5, 6, 9, 10]] = np.nan
    assert judge(motion).label == "sad"


def test_a_walk_between_two_labels_is_unsure_and_still_scored():
    path = [judge(walk(period=p, arms=0.3)) for p in np.linspace(1.25, 0.9, 12)]
    unsure = [judgement for judgement in path if judgement.label == "unsure"]
    assert unsure
    assert all(sum(judgement.scores.values()) == pytest.approx(1) for judgement in unsure)


def test_a_slow_walker_is_neutral_against_their_own_baseline():
    usual = walk(**STYLES["sad"])
    assert judge(walk(**STYLES["sad"], seconds=4), usual).label == "neutral"
    assert judge(walk(period=1.35, legs=0.3, arms=0.14, head=0.35), usual).label != "sad"


def test_the_walk_itself_helps_a_baseline_say_which_emotion():
    def sad_against_angry(period):
        scores = judge(walk(period=period, head=0.3), walk(period=period)).scores
        return scores["sad"] / scores["angry"]

    assert sad_against_angry(1.5) > 2 * sad_against_angry(1.0)


@pytest.mark.parametrize(("depth", "travel"), [(0.25, 0), (0.5, 1)], ids=["treadmill", "floor"])
def test_a_walk_that_one_camera_flattens_is_unsure_and_not_sad(depth, travel, caplog):
    motion = walk()
    root = motion.joints[:, :1]
    flat = Motion(motion.times, (motion.joints - root) * (depth, 1, 1) + travel * root)
    assert judge(flat).label == judge(motion, flat).label == "unsure"
    assert judge(flat).scores["sad"] < 0.5
    assert "from the side" in caplog.text


def test_a_baseline_without_a_walk_is_reported(caplog):
    assert judge(walk(), held(walk(), 0, 3)) == judge(walk())
    assert "baseline holds no walk" in caplog.text


@pytest.mark.parametrize(
    "motion",
    [
        None,
        Motion(np.zeros(0), np.zeros((0, 25, 3))),
        Motion(np.arange(60) / 30, np.full((60, 25, 3), np.nan)),
        Motion(np.arange(60) / 30, np.zeros((60, 25, 3))),
        Motion(np.zeros(90), walk().joints),
        Motion(np.arange(300) / 30, np.random.default_rng(0).normal(0, 1, (300, 25, 3))),
        jittered(held(walk(legs=0), 0, 10)),
        one_after_another(held(walk(), 0, 2), walk(seconds=0.6), held(walk(), 18, 2)),
        walk(seconds=0.5),
    ],
    ids=[
        "none",
        "empty",
        "missing",
        "zeros",
        "frozen-clock",
        "noise",
        "standing",
        "stance-shift",
        "one-step",
    ],
)
@pytest.mark.filterwarnings("error")
def test_someone_who_is_not_walking_gets_no_judgement(motion):
    assert judge(motion) is None


def test_the_default_needs_no_heavy_library():
    code = (
        "import sys, nodalong; nodalong.default_gait();"
        "print(sorted({'scipy', 'sklearn', 'torch', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "[]"


@pytest.mark.parametrize(
    "how",
    [
        {"period": 0.72, "knees": 1.0, "speed": 0},  # On a treadmill, with the arms down.
        {"period": 0.92, "knees": 0.9, "elbows": 1.7, "speed": 1.5},  # A heavy jog.
        {"period": 0.75, "legs": 0.6, "speed": 3.5},
    ],
)
def test_a_run_gets_no_judgement(how):
    assert judge(walk(**how)) is None


@pytest.mark.parametrize("how", [{"period": 0.8}, {"elbows": 1.7}, {"knees": 0.9}])
def test_a_walk_that_is_only_quick_or_bent_is_still_judged(how):
    assert judge(walk(**how))


def test_the_training_script_counts_a_walk_with_no_features_as_a_miss():
    clips = [
        Clip(each.group, each.group, "bml", each.label, True, features, [])
        for each in load_dataset("simulated:16x4", None, 0).examples
        for features in [walk_features(each.load().motion)]
    ]
    unread = [replace(clips[1], features=None)] * len(clips)
    whole, halved = (cross_validate(each, 1)["uar"] for each in (clips, clips + unread))
    assert whole > 0.3 and halved == pytest.approx(whole / 2, abs=0.001)

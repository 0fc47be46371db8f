"""The adapter's judgements, on made-up times."""

import math

import numpy as np
import pytest

from nodalong.behaviors.gestures.library import bundled_gestures, gesture
from nodalong.core.actions import Gesture, Keyframe
from nodalong.core.animation import Animation
from nodalong.core.naoqi import _lacking_qi
from nodalong.core.profile import PEPPER
from nodalong.hardware.pepper.echo import EchoGuard
from nodalong.hardware.pepper.image_modes import ModeChooser, modes_for
from nodalong.hardware.pepper.motors import JointSample, not_following
from nodalong.hardware.pepper.paths import joined, sampled

MBPS = 1e6 / 8


def carry(chooser, mbps, seconds, now=0.0):
    end = now + seconds
    while now < end:
        took = chooser.mode.size / (mbps * MBPS)
        now += max(took, 1 / 30)
        chooser.note(now, chooser.mode.size, took)
    return now


@pytest.mark.parametrize(
    ("mbps", "width", "depth", "mode", "reads_nods"),
    [
        (1000, None, False, "640×480 colour", True),
        (60, None, False, "640×480 grey", True),
        (30, None, False, "320×240 colour", True),
        (12, None, False, "320×240 grey", True),
        (3, None, False, "320×240 grey", False),
        (0.5, None, False, "160×120 grey", False),
        (1000, None, True, "640×480 colour with depth", True),
        (12, None, True, "320×240 grey", True),
        (12, 640, False, "640×480 grey", False),
        (1000, 1280, False, "1280×960 colour", False),
    ],
)
def test_the_link_decides_the_images(mbps, width, depth, mode, reads_nods):
    chooser = ModeChooser(modes_for(width, depth), mbps * MBPS)
    carry(chooser, mbps, 20)
    assert (str(chooser.mode), chooser.reads_nods) == (mode, reads_nods)


def test_images_shrink_soon_and_grow_back_later():
    chooser = ModeChooser(modes_for(None, False), 1000 * MBPS)
    now = carry(chooser, 12, 1.5)
    assert str(chooser.mode) == "320×240 grey" and chooser.reads_nods
    assert chooser.rate == pytest.approx(19.5, abs=0.1) and chooser.in_flight(0.02) == 2
    now = carry(chooser, 2, 4, now)
    assert not chooser.reads_nods
    now = carry(chooser, 1000, 2, now)
    assert chooser.mode.width == 320
    carry(chooser, 1000, 8, now)
    assert str(chooser.mode) == "640×480 colour" and chooser.reads_nods


def test_one_stall_changes_nothing():
    chooser = ModeChooser(modes_for(None, False), 1000 * MBPS)
    now = carry(chooser, 1000, 0.5)
    assert not chooser.note(now + 1, chooser.mode.size, 1.0)


def guard_after_a_line():
    guard = EchoGuard()
    guard.note_line(10, True)
    guard.note_line(12, False)
    return guard


def test_an_echo_is_never_admitted_in_whatever_order_its_events_come():
    rng = np.random.default_rng(0)
    for _ in range(1000):
        guard, stops = guard_after_a_line(), 12 + rng.uniform(0, 0.5)
        assert not guard.begins(rng.uniform(10, 12.1))
        words = stops + rng.uniform(-1, 1.4)
        if words > stops:
            guard.ends(stops)
            if rng.random() < 0.5:  # The person begins before the robot's words are reported.
                assert guard.begins(max(rng.uniform(stops, words), 12.11))
        assert not guard.admits(words)


def test_a_prompt_answer_is_admitted_after_an_echo_and_after_a_pause():
    guard = guard_after_a_line()
    guard.begins(10.1)
    guard.ends(12.1)
    assert guard.begins(12.3)
    assert [guard.admits(12.6), guard.admits(12.9)] == [False, True]
    guard = guard_after_a_line()
    guard.begins(10.05)  # The pause cut this off, so no words follow.
    assert guard.begins(12.2) and guard.admits(12.5)


def test_without_speech_events_the_time_alone_decides():
    assert [guard_after_a_line().admits(t) for t in (9, 11, 12.5, 12.7)] == [
        True,
        False,
        False,
        True,
    ]


@pytest.mark.parametrize("name", bundled_gestures())
def test_a_path_is_the_gesture_and_within_the_joints_speeds_and_coupled_limits(name):
    animation = Animation(PEPPER)
    end = animation.play(0.0, made := gesture(name), 1)
    times = np.arange(0, end, 0.02)
    for joint in animation.moved_by(1):
        limits = PEPPER.joints[joint]
        offsets, goals = joined(sampled(animation, joint, 0.0, end), 0.002, limits.rest, limits)
        knots, angles = [0, *offsets], [limits.rest, *goals]
        assert (abs(np.diff(angles)) < np.diff(knots) * limits.speed).all()
        wanted = [animation.angle(joint, time) for time in times]
        assert abs(np.interp(times - 0.002, knots, angles) - wanted).max() < math.radians(1)
    for frame in made.keyframes:
        for joint, limits in PEPPER.coupled.items():
            if angle := frame.angles.get(joint):
                other = frame.angles.get(limits.by, PEPPER.joints[limits.by].rest)
                assert limits.clamp(angle, other) == pytest.approx(angle)


def test_a_joint_that_is_far_from_its_path_comes_back_gently():
    joint = PEPPER.joints["RShoulderPitch"]
    offsets, goals = joined(sampled(Animation(PEPPER), "RShoulderPitch", 0, 0), 0, -1.43, joint)
    assert (offsets, goals) == ([pytest.approx(2)], [joint.rest])


@pytest.mark.parametrize(
    ("joint", "rows"),
    [
        ("HeadPitch", [(-119.5, -35.0, 13.5), (-91.4, -35.1, 13.5), (-61.6, -35.2, 20.9)]),
        ("HeadPitch", [(-33.33, -40.5, 25.5), (33.33, -40.5, 25.5), (61.6, -35.2, 20.9)]),
        ("HeadPitch", [(91.4, -35.1, 13.5), (119.5, -35.0, 13.5)]),
        ("LElbowRoll", [(-119.5, -78, -0.5), (-60, -78, -0.5), (0, -89.5, -0.5)]),
        ("LElbowRoll", [(99.5, -89.5, -0.5), (119.5, -83, -0.5)]),
        ("RElbowRoll", [(-119.5, 0.5, 83), (-99.5, 0.5, 89.5), (0, 0.5, 89.5)]),
        ("RElbowRoll", [(60, 0.5, 78), (119.5, 0.5, 78)]),
    ],
)
def test_the_coupled_limits_are_those_of_the_2_8_manual(joint, rows):
    """Each row has the other joint's angle, then this one's lowest and highest, in degrees."""
    for other, *ends in rows:
        for far, end in zip((-3, 3), ends, strict=True):
            angles = {PEPPER.coupled[joint].by: math.radians(other), joint: far}
            animation = Animation(PEPPER)
            over = animation.play(0.0, Gesture("far", (Keyframe(2, angles),)), 1)
            assert math.degrees(animation.angle(joint, over)) == pytest.approx(end, abs=0.02)


def test_a_turned_head_looks_less_far_down():
    animation = Animation(PEPPER)
    animation.look_at(0, (PEPPER.neck[0], 0.5, 0.0))
    assert math.degrees(animation.angle("HeadPitch", 9)) == pytest.approx(13.8, abs=0.1)


@pytest.mark.parametrize(
    ("measure", "stuck"),
    [
        (lambda t: 0.2 * math.sin(6 * max(t - 0.5, 0)), []),
        (lambda t: 0.1 * math.sin(6 * t), []),
        (lambda t: 0.001 * math.sin(40 * t), ["HeadPitch"]),
        (lambda t: 0.8 + 0.2 * t, ["HeadPitch"]),
    ],
)
def test_a_lagging_joint_is_no_fault_but_a_still_or_fallen_one_is(measure, stuck):
    samples = [JointSample(t, [0.2 * math.sin(6 * t)], [measure(t)]) for t in np.arange(0, 2, 0.1)]
    assert not_following(["HeadPitch"], samples) == stuck


def test_a_python_without_qi_is_told_which_versions_work():
    assert "Python 3.11 or 3.12" in str(_lacking_qi("linux", "x86_64", (3, 13)))
    assert "pip install" not in str(_lacking_qi("win32", "AMD64", (3, 12)))
    assert 'pip install ".[pepper]"' in str(_lacking_qi("linux", "x86_64", (3, 12)))
    assert "again with [pepper] after the wheel" in str(_lacking_qi("linux", "x86_64", (3, 12)))

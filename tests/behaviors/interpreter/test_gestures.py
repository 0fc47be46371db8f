import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from msgspec.structs import replace

from nodalong.behaviors.interpreter import cues_in
from tests.behaviors.interpreter.heads import cues, dips, held, kinds, run, track, waves

seeded = settings(derandomize=True, max_examples=40, deadline=None, database=None)


def gestures(faces):
    return [cue for cue in cues_in(faces) if cue.kind not in ("arrive", "leave")]


@pytest.mark.parametrize("rate", [10, 15, 30, 60])
@pytest.mark.parametrize(
    ("kind", "shape"),
    [
        ("nod", {"pitch": dips(2, 6)}),
        ("nod", {"pitch": dips(2, 10, cycles=4)}),
        ("nod", {"pitch": waves(2, -14, cycles=3)}),
        ("shake", {"yaw": waves(2, 12)}),
        ("shake", {"yaw": waves(2, -50, 0.8, cycles=3)}),
        ("head_up", {"pitch": held(2, -18, 0.6)}),
        ("head_up", {"pitch": dips(2, -18, 0.5)}),
        ("head_down", {"pitch": held(1, 22, 2)}),
        ("tilt", {"roll": held(2, -16, 1.5)}),
        ("smile", {"smile": held(2, 0.9, 1.5)}),
        ("look_away", {"yaw": held(1, 45, 2), "roll": held(1, 12, 2)}),
    ],
)
def test_a_gesture_is_one_cue_of_its_kind_at_any_frame_rate(kind, shape, rate):
    assert kinds(gestures(track(**shape, rate=rate))) == [kind]


def test_a_run_of_nods_is_reported_early_and_two_apart_are_two():
    (nod,) = gestures(track(pitch=dips(2, 8, cycles=4)))
    assert nod.start == pytest.approx(2, abs=0.15)
    assert nod.time < 2.6
    first, second = dips(1, 8), dips(3, 8)
    assert kinds(gestures(track(pitch=lambda time: first(time) + second(time)))) == ["nod", "nod"]


def test_a_single_small_nod_is_found_through_noise():
    tracks = (track(3, pitch=dips(2, 4), noise=0.45, seed=seed) for seed in range(60))
    assert sum(kinds(gestures(faces)) == ["nod"] for faces in tracks) >= 54


@pytest.mark.parametrize(("noise", "most"), [(0.3, 0), (1.0, 3), (2.5, 3)])
def test_three_minutes_of_noise_are_seldom_a_gesture(noise, most):
    assert len(gestures(track(180, noise=noise))) <= most


@pytest.mark.parametrize("period", [0.3, 0.5, 0.9])
def test_a_shake_is_known_by_the_end_of_its_first_cycle(period):
    (shake,) = gestures(track(yaw=waves(2, 14, period, cycles=3)))
    assert shake.time <= 2 + period + 0.1


@pytest.mark.parametrize(
    "shape",
    [
        {"yaw": held(2, 20, 10)},
        {"yaw": dips(2, 30, 0.6)},
        {"roll": waves(2, 20, cycles=2)},
        {"pitch": held(2, 6, 1)},
        {"pitch": held(2, -20, 0.1)},
        {"pitch": dips(0, 5, 0.5, 9), "yaw": waves(0, 7, 1, 5), "place": lambda t: (5.5 - t, 0)},
        {"pitch": dips(2, 3, 0.2, cycles=8), "smile": held(1, 1, 3)},
        {"pitch": dips(2, 5, 0.5), "place": lambda t: (0.6 - held(1.9, 0.08, 1)(t), 0)},
        {
            "pitch": waves(2, 2.8),
            "smile": held(0.5, 1, 1.3, rise=0.25),
            "noise": 0.1,
        },
        {
            "yaw": lambda t: waves(2, 6, 0.7)(t) + held(2.6, 60, 9, rise=0.5)(t),
            "place": lambda t: (1, held(2, 0.1, 9, rise=1)(t)),
        },
    ],
    ids=["turn", "glance", "wobble", "shift", "raise", "walk", "laugh", "lean", "unsmile", "going"],
)
def test_other_movement_is_no_nod_or_shake(shape):
    assert not {"nod", "shake"} & set(kinds(gestures(track(**shape))))


def test_a_slanting_shake_is_found_in_a_track_of_angles_alone():
    shape = {"yaw": waves(2, 8, cycles=2), "roll": waves(2, 4, cycles=2)}
    assert "shake" in kinds(gestures(track(**shape, pitch=dips(2, 3, 0.25, cycles=4))))


def test_a_gesture_may_fill_its_clip():
    assert kinds(gestures(track(0.4, pitch=dips(0, 8, 0.4)))) == ["nod"]
    assert kinds(gestures(track(0.5, yaw=waves(0, 16)))) == ["shake"]
    assert kinds(gestures(track(1, roll=lambda time: 20, smile=lambda time: 1))) == [
        "smile",
        "tilt",
    ]


def test_postures_are_measured_from_rest():
    assert not gestures(track(pitch=lambda time: 18))
    raised = held(2, -14, 1)
    assert kinds(gestures(track(pitch=lambda time: 18 + raised(time)))) == ["head_up"]
    assert kinds(gestures(track(30, pitch=held(2, 22, 20)))) == ["head_down"]


def test_what_happened_in_a_gap_is_not_guessed():
    faces = track(pitch=lambda time: 8 * (2 < time < 3))
    assert not gestures([face for face in faces if not 2.1 < face.time < 3.1])


@seeded
@given(
    st.integers(0, 999), st.floats(15, 60), st.floats(8, 25), st.floats(0.35, 0.6), st.booleans()
)
def test_uneven_lost_and_repeated_frames_change_nothing(seed, rate, size, period, nods):
    shape = {"pitch": dips(2, size, period, 2)} if nods else {"yaw": waves(2, 2 * size, period, 2)}
    rng, frames = np.random.default_rng(seed), track(4, **shape, rate=120, seed=seed)
    picked = np.cumsum(rng.choice([0, 0.7, 1, 1, 1.3, 2], 400) * 120 / rate).astype(int)
    assert kinds(gestures([frames[i] for i in picked[picked < 480]])) == [
        "nod" if nods else "shake"
    ]


def restless(seed):
    rng = np.random.default_rng(seed)
    knots = np.cumsum(rng.uniform(0.1, 0.6, 40))
    yaw, pitch, roll, smile = rng.normal(0, [[18], [8], [6], [0.5]], (4, 40))
    return track(
        6,
        yaw=lambda time: np.interp(time, knots, yaw),
        pitch=lambda time: np.interp(time, knots, pitch),
        roll=lambda time: np.interp(time, knots, roll),
        smile=lambda time: min(abs(float(np.interp(time, knots, smile))), 1.0),
        seed=seed,
    )


@seeded
@given(st.integers(0, 9999), st.integers(1, 180))
def test_cues_are_causal_and_well_formed(seed, cut):
    faces = restless(seed)
    whole, now = cues_in(faces), faces[cut].time
    assert [replace(c, end=0) for c in cues_in(faces[: cut + 1]) if c.time < now] == [
        replace(c, end=0) for c in whole if c.time < now
    ]
    assert all(cue.end <= cue.time for cue in cues(run(faces)))
    for cue in whole + cues(run(faces)):
        assert cue.start <= min(cue.end, cue.time)
        assert 0.5 <= cue.confidence <= 1


@seeded
@given(st.integers(0, 9999))
def test_left_and_right_are_alike(seed):
    faces = restless(seed)
    mirrored = [replace(face, yaw=-face.yaw, roll=-face.roll) for face in faces]
    assert kinds(cues_in(mirrored)) == kinds(cues_in(faces))


def test_a_movement_is_announced_until_it_has_been_judged():
    situations = run(track(pitch=dips(2, 10, 0.5)))
    moving = [s for s in situations if s.moving_since is not None]
    (nod,) = (cue for cue in cues(situations) if cue.kind == "nod")
    assert moving[0].now < 2.25
    assert math.isclose(moving[-1].now, nod.time - 1 / 30)
    assert {s.moving_since for s in moving} == {nod.start}


def test_an_empty_track_has_no_cues():
    assert cues_in([]) == []


def test_a_small_slow_nod_is_found_through_noise():
    tracks = (track(4, pitch=dips(2.5, 4, 0.9), noise=0.45, seed=seed) for seed in range(20))
    assert sum(kinds(gestures(faces)) == ["nod"] for faces in tracks) >= 17


def test_a_deep_slow_nod_and_one_that_bounces_while_lowered_are_nods():
    assert kinds(gestures(track(pitch=dips(1.5, 45, 2.3)))).count("nod") == 1
    lowered, bounces = held(2, 7, 1.0, rise=0.25), dips(2.25, -1.2, 0.33, cycles=3)
    assert kinds(gestures(track(pitch=lambda time: lowered(time) + bounces(time)))) == ["nod"]


def test_one_wide_look_to_each_side_is_no_shake():
    assert "shake" not in kinds(gestures(track(yaw=waves(2, 90, 1.1))))


def test_a_very_noisy_track_gets_no_verdict():
    tracks = (track(5, pitch=dips(2, 8, 0.6, 3), rate=9, noise=3, seed=seed) for seed in range(20))
    assert not {"nod", "shake"} & {cue.kind for faces in tracks for cue in gestures(faces)}


def test_a_nod_stands_out_from_a_walker_s_bob():
    bob, nod = dips(0, 3, 0.5, 12), dips(3.8, 9, 0.4, 2)
    faces = track(5, pitch=lambda time: bob(time) + nod(time), place=lambda t: (3.2 - 0.45 * t, 0))
    (found,) = (cue for cue in cues(run(faces)) if cue.kind == "nod")
    assert found.start == pytest.approx(3.8, abs=0.5)

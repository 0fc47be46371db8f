"""The default person against what real people were measured to do."""

import math

import numpy as np
import pytest

from benchmarks.head_motion import rates, simulated
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript

# Nods and shakes a minute, of real people at a desk and in court, through the simulated camera.
# `python -m benchmarks.head_motion DATA` prints them.
REAL_RATES = {"idle": (2.1, 0.71), "speaking": (8.3, 2.6)}


def person(seed=0, **script):
    return SimulatedPerson(PersonScript(route="stand", **script), seed, (0.0, 0.0, 1.15))


def degrees(someone, start, end):
    states = map(someone.state, np.arange(start, end, 1 / 30).tolist())
    return np.degrees([(state.yaw, state.pitch, state.roll) for state in states])


@pytest.mark.parametrize("activity", REAL_RATES)
def test_nods_and_shakes_are_set_off_within_twice_as_often_as_by_real_people(activity):
    people = 60 if activity == "idle" else 15  # Enough for about 50 of each cue.
    found, _ = rates([simulated(activity, seed) for seed in range(people)])
    for kind, real in zip(("nod", "shake"), REAL_RATES[activity], strict=True):
        assert real / 2 < found[kind] < real * 2


def test_a_still_person_sets_off_nothing():
    tracks = [simulated(a, 0, 30, "still") for a in ("idle", "listening", "speaking")]
    assert not any(rates(tracks)[0].values())


def test_motion_depends_on_what_happens_and_not_on_when_anyone_looked():
    watched, unseen = (person(reactions=[{"question": True, "say": "Let me see"}]) for _ in "ab")
    before = degrees(watched, 0, 40)[: 20 * 30]
    for someone in watched, unseen:
        someone.hear("Well?", 20.0, 21.0)
    unseen.state(300.0)
    track = degrees(watched, 0, 40)
    assert track == pytest.approx(degrees(unseen, 0, 40))
    assert track[: 20 * 30] == pytest.approx(before)
    assert track[21 * 30 :] != pytest.approx(degrees(person(), 0, 40)[21 * 30 :], abs=1)


def test_a_speaker_moves_more_than_a_listener_and_no_head_leaves_its_neck():
    speaker, listener = person(reactions=[{"at": 0, "say": "and so on " * 300}]), person()
    listener.hear("Listen.", 0, 120)
    spoken, heard = degrees(speaker, 0, 120), degrees(listener, 0, 120)
    assert np.median(abs(np.diff(spoken, axis=0))) > 2 * np.median(abs(np.diff(heard, axis=0)))
    assert abs(spoken).max() < 70 and abs(np.diff(spoken, axis=0)).max() < 20


def test_listeners_nod_and_smile_at_statements_unless_they_are_still():
    def feedback(population):
        someone = person(population=population)
        for line in range(200):
            someone.hear("So it goes.", 3 * line, 3 * line + 2.8)
        kinds = [act.kind for act in someone.acts(math.inf)]
        return kinds.count("nod") / 10, kinds.count("smile") / 10

    assert feedback("typical") == pytest.approx((2, 2), abs=1)  # A minute, as in ChiCo.
    assert feedback("still") == (0, 0)


def test_nods_are_as_long_as_real_ones_and_leave_their_axis():
    lengths, aside, sizes = [], [], []
    for seed in range(60):
        script = {"traits": {"restlessness": 0}, "seed": seed}
        nodder = person(reactions=[{"at": 0, "do": "nod", "size_deg": 10}], **script)
        lengths.append(end := next(act.end for act in nodder.acts(1) if act.kind == "nod"))
        yaw, pitch, _ = np.ptp(degrees(nodder, 0, end) - degrees(person(**script), 0, end), axis=0)
        aside.append(yaw / pitch)
        sizes.append(pitch)
    assert np.percentile(lengths, [50, 90]) == pytest.approx([0.85, 1.65], rel=0.35)  # ChiCo's.
    assert 0.1 < np.median(aside) < 0.3
    assert np.median(sizes) == pytest.approx(10, abs=1)


def test_someone_who_is_played_from_the_console_keeps_still():
    played, still = person(), person(population="still")
    played.state(10.0)
    played.played = True
    assert degrees(played, 15, 30) == pytest.approx(degrees(still, 15, 30), abs=0.5)

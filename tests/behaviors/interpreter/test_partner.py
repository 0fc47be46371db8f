import math

import numpy as np
import pytest

from nodalong.behaviors.interpreter import cues_in
from nodalong.core.cues import CUE_KINDS
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import FUSED, Body, EmotionScores, Heard
from nodalong.core.skeleton import Joint
from tests.behaviors.interpreter.heads import cues, dips, held, kinds, meanings, run, track, waves


def at(x, y=0.0):
    return lambda time: (x, y)


def bodies(seconds, place, facing=True):
    found = []
    for tick in range(seconds * 30):
        joints = np.full((25, 3), np.nan)
        joints[Joint.Head] = (*place(tick / 30), 1.6)
        across = np.array([0, 0.2 if facing else -0.2, 0])
        joints[Joint.ShoulderLeft] = joints[Joint.Head] - across
        joints[Joint.ShoulderRight] = joints[Joint.Head] + across
        found.append(Body(tick / 30, 1, joints))
    return found


def partners(situations):
    return {situation.partner.person for situation in situations if situation.partner}


@pytest.mark.parametrize(("distance", "expected"), [(0.4, ["arrive"]), (3, ["arrive"]), (4.5, [])])
def test_a_face_nearby_has_arrived(distance, expected):
    assert kinds(cues(run(track(1, place=at(distance))))) == expected


def test_someone_walking_up_is_a_partner_before_they_arrive():
    situations = run(bodies(5, lambda time: (max(4.5 - 1.2 * time, 1), 0)))
    first = next(s.partner for s in situations if s.partner)
    assert first.distance > 4 and not first.engaged
    (arrival,) = (s for s in situations if s.cues)
    assert arrival.partner.engaged and arrival.partner.distance < 1.7


@pytest.mark.parametrize(
    "percepts",
    [
        track(place=lambda time: (2, 3 - 1.2 * time)),
        track(yaw=lambda time: 65),
        track(0.1),
        bodies(3, at(2), facing=False),
    ],
    ids=["passing", "in profile", "a flicker", "back turned"],
)
def test_not_everyone_in_sight_arrives(percepts):
    assert not cues(run(percepts, seconds=5))


def test_the_nearest_and_most_attentive_wins():
    far = track(1, place=at(2.2, 1), person=2)
    assert partners(run(far + track(1, place=at(1.5)))) == {1}
    assert partners(run(far + track(1, place=at(2), yaw=lambda time: 45), onlooker_wait=0)) == {2}


def test_others_do_not_speak_for_the_partner():
    nearer = track(begin=1, place=at(0.8, 0.6), yaw=waves(2, 20), person=2)
    words = [Heard(2, 2, "no"), Heard(3, None, "yes")]
    situations = run(track(place=at(1.5), pitch=dips(3, 8)) + nearer + words)
    assert partners(situations) == {1}
    assert kinds(meanings(situations)) == ["agree"]
    assert [(h.person, h.words) for s in situations for h in s.heard] == [(None, "yes")]


def test_a_brief_loss_and_a_new_id_are_the_same_partner():
    situations = run(track(2) + track(8, begin=3.5, place=at(1.2), pitch=dips(6, 8), person=7))
    assert [(cue.kind, cue.person) for cue in cues(situations)] == [("arrive", 1), ("nod", 1)]


def test_someone_who_stood_behind_is_a_new_partner_with_nothing_carried_over():
    mood = EmotionScores(1, 1, FUSED, "sad", {"sad": 1.0})
    first = track(2, roll=held(1.2, 20, 9))
    situations = run([*first, mood, *track(9, place=at(1.5), person=2)])
    found = [(cue.kind, cue.person) for cue in cues(situations)]
    assert found == [("arrive", 1), ("tilt", 1), ("leave", 1), ("arrive", 2)]
    assert situations[45].partner.emotion == mood
    assert situations[-1].partner.emotion is None


def test_leaving_is_walking_off_or_staying_out_of_sight():
    walked = cues(run(track(6, place=lambda time: (max(time - 1, 1), 0))))
    vanished = cues(run(track(2), seconds=6))
    assert kinds(walked) == kinds(vanished) == ["arrive", "leave"]
    assert 3.4 < walked[1].time < 4 and 5 <= vanished[1].time < 5.2
    assert kinds(cues_in(track(2) + track(9, begin=8))) == ["arrive", "leave", "arrive"]


def test_hovering_at_the_edge_is_one_arrival():
    hovering = track(30, place=lambda time: (3.3 + 0.4 * math.sin(time / 2), 0))
    assert kinds(cues(run(hovering))) == ["arrive"]


def test_a_slow_camera_still_shows_a_partner_and_their_nod():
    assert kinds(cues(run(track(pitch=dips(2, 8)), late=0.8))) == ["arrive", "nod"]


def test_the_operator_can_stand_in_for_every_sensor():
    keys = [OperatorInput(1 + 5 * i, "cue", kind) for i, kind in enumerate(CUE_KINDS)]
    keys += [OperatorInput(2, "words", "yes"), OperatorInput(3, "cue", "wink")]
    situations = run([], seconds=45, operator=[*keys, OperatorInput(44, "cue", "arrive")])
    assert kinds(cues(situations)) == ["arrive", *CUE_KINDS[:-2], "leave", "arrive"]
    assert kinds(meanings(situations)) == ["agree", "disagree", "confused", "pleased", "disengaged"]
    assert situations[60].heard[0].words == "yes"
    assert situations[60].partner.distance == 1
    assert len(partners(situations)) == 2


def test_a_dismissed_partner_stays_gone_until_the_operator_lets_them_back():
    keys = [OperatorInput(1, "cue", "leave"), OperatorInput(4, "cue", "arrive")]
    found = cues(run(track(), operator=keys))
    assert [(cue.kind, cue.time, cue.person) for cue in found[1:]] == [
        ("leave", 1, 1),
        ("arrive", 4, 1),
    ]


def test_lifting_the_head_while_walking_up_is_no_raised_head():
    def found(place):
        faces = track(6, pitch=lambda time: 10 if time < 1.5 else -5, place=place)
        return kinds(cues_in(faces))

    assert "head_up" in found(lambda time: (1, 0))
    assert "head_up" not in found(lambda time: (max(4 - time, 1), 0))

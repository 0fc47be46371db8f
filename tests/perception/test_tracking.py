import math
from collections import defaultdict

import numpy as np
import pytest

from nodalong import Dialog
from nodalong.core.percepts import Body, Face, FaceTemperature, Observation
from nodalong.perception.tracking import PersonTracker, head_of
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.sim.people.script import PersonScript


def face(time, track, x, y):
    return Face(time, track, (x, y, 1.6), 0.0, 0.0, 0.0, 0.0)


def body(time, track, x, y):
    return Body(time, track, np.tile((x, y, 1.6), (25, 1)))


def ids(percepts):
    return [percept.person for percept in percepts]


def test_faces_join_their_own_skeletons_though_their_range_is_off():
    tracker = PersonTracker()
    bodies = tracker.join("kinect", 0, [body(0, 7, 3.0, 0.0), body(0, 8, 2.5, 1.0)])
    faces = tracker.join("camera", 0.1, [face(0.1, 1, 2.9, 1.16), face(0.1, 2, 2.5, 0.0)])
    assert ids(faces) == ids(bodies)[::-1]
    assert len(set(ids(faces))) == 2


def test_two_faces_cheek_to_cheek_are_two_people():
    faces = PersonTracker().join("camera", 0, [face(0, 1, 1.0, 0.0), face(0, 2, 1.0, 0.2)])
    assert len(set(ids(faces))) == 2


def test_a_face_found_again_is_the_same_person_only_after_a_short_loss():
    tracker = PersonTracker()
    first = tracker.join("camera", 0, [face(0, 1, 1.0, 0.0)])
    assert ids(tracker.join("camera", 1, [face(1, 2, 1.0, 0.1)])) == ids(first)
    assert ids(tracker.join("camera", 9, [face(9, 3, 1.0, 0.1)])) != ids(first)


def test_someone_out_of_sight_for_a_moment_keeps_their_id_from_a_neighbour():
    tracker = PersonTracker()
    _, near = ids(tracker.join("camera", 0, [face(0, 1, 1.7, 0.55), face(0, 2, 1.05, 0.0)]))
    assert ids(tracker.join("camera", 1.2, [face(1.2, 2, 1.05, 0.0)])) == [near]


def test_a_kinects_faces_and_skeletons_are_numbered_apart_and_still_joined():
    tracker = PersonTracker()
    bodies = tracker.join("kinect", 0, [body(0, 1, 2.0, -1.0), body(0, 2, 2.0, 1.0)])
    faces = tracker.join("kinect", 0, [face(0, 1, 2.0, 1.0), face(0, 2, 2.0, -1.0)])
    assert ids(faces) == ids(bodies)[::-1]


def test_of_two_cameras_one_at_a_time_gives_a_persons_face():
    tracker = PersonTracker()
    assert tracker.join("a", 0, [face(0, 1, 1.0, 0.0)])
    assert not tracker.join("b", 0.02, [face(0.02, 1, 1.0, 0.0)])
    assert tracker.join("b", 0.8, [face(0.8, 1, 1.0, 0.0)])


@pytest.mark.parametrize("place", [(1.6, 0.6), (2.2, 0.5), (3.0, -0.9)])
def test_skeleton_face_and_heat_are_one_person_with_the_experimenter_in_view(place):
    people = [PersonScript(), PersonScript(name="experimenter", route="bystander", stop=place)]
    seen = defaultdict(set)

    def note(_, item):
        for percept in item.percepts if isinstance(item, Observation) and item.time > 9 else ():
            head = head_of(percept)
            seen[math.dist(head[:2], (1, 0)) < 0.35, type(percept)].add(percept.person)

    plan = Plan(Dialog(), WalkUp(respond=False, leave_s=0))
    world = World(people, sensors=("camera", "kinect", "thermal"))
    assert run_trial(simulate(world, 1, "percepts"), plan, None, [note]).name == "completed"
    (walker,) = seen[True, Body]
    assert seen[True, Face] == seen[True, FaceTemperature] == {walker}
    assert seen[False, Body] and walker not in seen[False, Body] | seen[False, Face]

import math

import numpy as np
import pytest

from nodalong.core.clock import Clock
from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import SMILE_THRESHOLD, Face, Heard
from nodalong.core.seeds import stream
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.percept_ears import SimulatedEars, WordSpotting
from nodalong.sim.sensors.percept_expressions import ExpressionPercepts
from nodalong.sim.sensors.percept_faces import SimulatedFaces
from nodalong.sim.sensors.percept_temperatures import SimulatedFaceTemperatures
from nodalong.sim.sensors.sight import Sight

ROBOT = (0.0, 0.0, 1.15)


def camera(yaw=0.0, pitch=-0.3, roll=0.0):
    view = Camera.with_field_of_view(640, 480, math.radians(56), Pose(ROBOT, yaw, pitch, roll))
    return lambda: view


def person(route="stand", **script):
    return SimulatedPerson(PersonScript(route=route, **script), 0, ROBOT)


def faces(people, view=None, seconds=1, **options):
    sensor = SimulatedFaces("camera", people, view or camera(), stream(0), **options)
    seen = (each for frame in range(30 * seconds) for each in sensor.read(frame / 30).percepts)
    return [each for each in seen if isinstance(each, Face)]


def test_a_face_follows_the_truth_without_being_it():
    visitor = person(reactions=[{"at": 0.2, "do": "shake", "size_deg": 30, "cycles": 4}])
    seen = faces([visitor], seconds=2)
    read, true = np.array([(face.yaw, visitor.state(face.time).yaw) for face in seen]).T
    assert 0.95 < np.corrcoef(read, true)[0, 1] < 0.99999


def test_a_smile_crosses_the_threshold_and_a_happy_face_at_rest_does_not():
    seen = faces([person(emotion="happy", reactions=[{"at": 1, "do": "smile"}])], seconds=2)
    assert seen[0].smile < SMILE_THRESHOLD < seen[-1].smile


def test_projection_agrees_with_the_camera():
    visitor, view = person(stop=(2, 0.5)), camera(0.3, -0.1, 0.2)
    (seen,) = Sight([visitor], view).faces(0)
    expected = view().project(np.array(seen.state.position))
    assert (seen.column, seen.row, seen.distance) == pytest.approx(expected)


def test_a_face_must_be_in_view_near_lit_and_turned_this_way():
    assert faces([person()])
    assert not faces([person()], camera(yaw=0.8))
    assert not faces([person()], camera(pitch=0.3))
    assert not faces([person(stop=9)])
    assert not faces([person()], light=lambda time: 0.0)
    assert max(face.time for face in faces([person(stays=0)], seconds=5)) < 2


def test_a_passer_by_hides_a_face_only_from_in_front():
    def frames_seen(distance):
        other = person("pass_by", name="other", start=(distance, 2), stop=(distance, -2))
        seen = faces([person(stop=2), other], seconds=6)
        return sum(abs(face.position[0] - 2) < 0.3 for face in seen)

    assert frames_seen(1.0) < 175 < frames_seen(3.0)


def test_a_face_gets_a_new_track_number_after_a_loss():
    seen = faces([person()], seconds=6, light=lambda time: float(not 1 < time < 5))
    assert {(face.time > 2, face.person) for face in seen} == {(False, 1), (True, 2)}


def test_faces_arrive_a_frame_after_their_capture():
    clock, ages = Clock(), []
    sensor = SimulatedFaces("camera", [person()], camera(), stream(0))
    sensor.start(clock, lambda reading: ages.append(clock.now - reading.time))
    clock.run(0.11)
    assert ages == pytest.approx([1 / 30] * 3)


def test_temperatures_are_read_only_up_close():
    visitor = person("approach")
    sensor = SimulatedFaceTemperatures("thermal", [visitor], camera(), stream(0))
    read = [percept for frame in range(120) for percept in sensor.read(frame / 8).percepts]
    errors = [percept.nose - visitor.skin.temperatures(percept.time)[0] for percept in read]
    assert max(percept.position[0] for percept in read) < 3
    assert 0.03 < np.std(errors) < 0.3


def test_words_are_heard_once_after_they_end():
    rule = [{"at": 1, "say": "yes please"}]
    people = [person(reactions=rule), person(name="far", stop=6, reactions=rule)]
    ears = SimulatedEars("ears", people, stream(0))
    start, stop, heard = (each for frame in range(30) for each in ears.read(frame / 5).percepts)
    assert start.speaking and not stop.speaking
    assert heard.words == "yes please"
    assert 0.2 < heard.time - people[0].speech[0].end < 0.6


def test_lips_move_in_speech_and_are_only_noisy_at_rest():
    speaker = person(population="still", reactions=[{"at": 2, "say": "and so on " * 9}])
    lips = np.array([face.action_units["AU25"] for face in faces([speaker], seconds=5)])
    assert 0 < lips[:55].std() < 0.1 and lips[65:].std() > 0.2


def test_faces_are_misread_as_real_ones_are_unless_the_person_is_still():
    def recall(ambiguity):
        face, rng = Face(0.0, 1, (1, 0, 1), 0, 0, 0, 0), stream(0)
        shown = ["neutral", "happy", "angry", "sad", "surprised"] * 200
        read = (ExpressionPercepts(e, ambiguity, rng).read(face, 0, 90).label for e in shown)
        return np.mean([a == b for a, b in zip(read, shown, strict=True)])

    assert recall(1) == pytest.approx(0.737, abs=0.04)  # The mean recall on LFW.
    assert recall(0) == 1


@pytest.mark.parametrize(
    ("vocabulary", "robot_speaks_until", "expected"),
    [
        (("yes", "yes please", "no"), 0, ["yes please"]),
        (("no",), 0, []),
        ((), 0, []),
        (("yes", "tea"), 1.3, ["tea"]),
    ],
)
def test_a_word_spotter_hears_only_what_it_listens_for(vocabulary, robot_speaks_until, expected):
    robot = RobotSpeechLog()
    robot.hear("Tea?", 0, robot_speaks_until)
    speaker = person(
        population="still",
        reactions=[{"at": 0.5, "say": "Oh, yes please, I would so love some tea"}],
    )
    ears = SimulatedEars("ears", [speaker], stream(0), WordSpotting(lambda: vocabulary, robot))
    percepts = [each for step in range(40) for each in ears.read(step / 5).percepts]
    assert [each.words for each in percepts if isinstance(each, Heard)] == expected
    assert len(percepts) - len(expected) == (2 if vocabulary else 0)

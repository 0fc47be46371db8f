import math
from pathlib import Path

import numpy as np
import pytest
from msgspec.structs import replace as changed

from nodalong.core.geometry import Camera, Pose, bearing
from nodalong.core.percepts import EmotionScores, Face
from nodalong.core.seeds import stream
from nodalong.files.models import ModelFile
from nodalong.learning.depth.saleh import DMP_POSE, DMP_SVM, ExpressionOptions
from nodalong.learning.depth.simulated import sit
from nodalong.learning.method import TrainingSet
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.depth import head as head_module
from nodalong.perception.depth.decoder import DepthDecoder
from nodalong.perception.depth.dmp import Pattern, dmp
from nodalong.perception.depth.finder import find_heads
from nodalong.perception.pipeline import Perception
from nodalong.perception.recognisers import default_pose, load_recogniser
from nodalong.sim.faults import Fault, with_faults
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.percept_faces import SimulatedFaces

ROBOT = (0.0, 0.0, 1.15)
NOD = {"at": 0.5, "do": "nod", "size_deg": 10, "cycles": 1}


def standing(**script):
    script = PersonScript(route="stand", identity=3, population="still", **script)
    return SimulatedPerson(script, 0, ROBOT)


def aimed_at(person):
    pose = Pose(ROBOT, *bearing(ROBOT, person.state(0).position))
    return Camera.with_field_of_view(640, 480, math.radians(56.3), pose)


def film(people, count, light):
    camera = aimed_at(people[0])
    sensor = SimulatedCamera("camera", Scene(people, light=light), lambda: camera, stream(0))
    return [sensor.read(tick / 30) for tick in range(count)]


def faces_in(observation):
    return [percept for percept in observation.percepts if isinstance(percept, Face)]


@pytest.fixture(scope="module")
def blackout():
    person = standing(reactions=[NOD])
    return person, film([person], 42, lambda time: float(not 0.19 < time < 1.29))


@pytest.mark.parametrize(("rise", "level"), [(3, 0), (7, 1), (20, 2), (40, 3)])
@pytest.mark.parametrize("size", [(82, 62), (50, 38)])
def test_a_ramp_votes_for_its_own_steepness_and_direction_at_any_size(size, rise, level):
    down = np.indices(size, np.float32)[0] * 240 / size[0] * rise / 24
    histograms = dmp(down, Pattern(size)).reshape(6, 6, 4, 8) ** 2
    assert histograms[2, 3, level, 2] == pytest.approx(1, abs=0.01)
    assert histograms.sum((2, 3)) == pytest.approx(np.ones((6, 6)), abs=0.01)


def test_neighbouring_regions_overlap_by_half():
    face = np.full((84, 63), np.nan, np.float32)
    face[:, 19:26] = 0
    votes = (dmp(face, Pattern((84, 63))).reshape(6, 6, -1) ** 2).sum(2)[3]
    assert votes[1] == pytest.approx(votes[2])
    assert votes[1] > 10 * votes[[0, 3, 4, 5]].max()


def test_heads_are_found_where_they_are_and_nowhere_else():
    people = [standing(stop=1.2), standing(name="other", stop=(1.6, 0.5))]
    (frame,) = film(people, 1, lambda _: 0.0)
    centres = [head.centre for head in find_heads(frame.depth, frame.camera)]
    assert np.array(centres) == pytest.approx(
        np.array([p.state(0).position for p in people]), abs=0.05
    )
    for nobody in (0, 900):
        assert not find_heads(np.full_like(frame.depth, nobody), frame.camera)


@pytest.mark.parametrize("degrees", [(30, 0, 0), (-10, 20, 0), (0, -15, 15)])
def test_the_shipped_model_reads_an_unseen_head(degrees):
    head = sit(standing().build, "neutral", tuple(np.radians(degrees)), 1.0, 0).head
    (face,) = DepthDecoder().decode(0.0, [head])
    assert abs(np.degrees([face.yaw, face.pitch, face.roll]) - degrees).mean() < 5


def test_the_back_of_a_head_is_no_face():
    head = sit(standing().build, "neutral", (math.pi, 0.0, 0.0), 1.0, 0).head
    assert head
    assert not DepthDecoder().decode(0.0, [head])


def test_a_nod_in_a_blackout_is_the_same_persons_and_the_light_makes_no_jump(blackout):
    person, frames = blackout
    perception = Perception(real_people=False)
    faces = [face for frame in frames for face in faces_in(perception.observe(frame))]
    assert len(faces) == len(frames)
    assert len({face.person for face in faces}) == 1
    assert [face.landmarks is None for face in faces] == [6 <= i < 39 for i in range(42)]
    true = np.degrees([person.state(face.time).pitch for face in faces])
    errors = np.degrees([face.pitch for face in faces]) - true
    assert np.ptp(true) > 8
    assert np.ptp(errors) < 3
    assert abs(np.diff(errors)).max() < 1


def test_without_depth_the_dark_shows_nobody(blackout):
    assert not Perception(real_people=False).observe(changed(blackout[1][10], depth=None)).percepts


def test_real_people_are_read_in_the_dark_only_by_a_model_that_was_named(blackout, caplog):
    frame = blackout[1][10]
    assert not Perception().observe(frame).percepts
    assert "--model default-pose" in caplog.text
    named = EmotionEstimator(load_recogniser(Path("default-pose")))
    assert faces_in(Perception(named).observe(frame))


def test_a_named_pose_model_reads_the_dark_and_says_once_when_it_has_no_depth(blackout, caplog):
    shipped, frame = default_pose().model, blackout[1][10]
    arrays = {"weights": 0 * shipped.arrays["weights"], "bias": np.array([0.6, 0.0, 0.0])}
    perception = Perception(EmotionEstimator(DMP_POSE.recogniser(ModelFile(shipped.card, arrays))))
    (face,) = faces_in(perception.observe(frame))
    assert face.yaw == pytest.approx(0.6, abs=0.05)
    assert not caplog.messages
    for later in blackout[1][11:13]:
        perception.observe(changed(later, depth=None))
    assert caplog.messages == ["dmp-pose reads depth, and camera sent an image without any"]


def test_expression_and_pose_share_one_descriptor_in_a_live_frame(blackout, monkeypatch):
    person, frames = blackout
    moods, options = ("neutral", "surprised"), ExpressionOptions()
    shots = [sit(person.build, moods[i % 2], (0.0, 0.0, 0.0), 1.0, i).head for i in range(24)]
    features = [head.descriptor(Pattern()) for head in shots]
    arrays = DMP_SVM.fit(TrainingSet(features, np.arange(24) % 2, None, moods), options, None)
    card = changed(
        default_pose().model.card, method="dmp-svm", labels=moods, settings=dict(options)
    )
    perception = Perception(
        EmotionEstimator(DMP_SVM.recogniser(ModelFile(card, arrays))), real_people=False
    )
    calls = []
    monkeypatch.setattr(head_module, "dmp", lambda *given: calls.append(1) or dmp(*given))
    percepts = [p for frame in frames[6:24] for p in perception.observe(frame).percepts]
    judged = {p.modality: p.label for p in percepts if isinstance(p, EmotionScores)}
    assert judged == {"depth": "neutral", "fused": "neutral"}
    assert len(calls) == 18


@pytest.mark.parametrize(("metres", "seen"), [(1.0, 1), (3.0, 0)])
def test_at_percepts_a_darkened_camera_reads_near_heads_only_and_no_smile(metres, seen):
    person = standing(stop=metres)
    camera = aimed_at(person)
    sensor = SimulatedFaces("camera", [person], lambda: camera, stream(0), depth=True)
    with_faults(sensor, [Fault(kind="darkness", sensor="camera", start=1)], stream(0))
    (lit,), dark = faces_in(sensor.read(0.9)), sensor.read(1.0).percepts
    assert [(face.person, face.smile) for face in dark] == [(lit.person, 0.0)] * seen

import math
from dataclasses import replace

import cv2
import numpy as np
import pytest

from nodalong.core.geometry import Camera, Pose
from nodalong.core.percepts import FaceTemperature
from nodalong.core.samples import ThermalFrame
from nodalong.core.seeds import stream
from nodalong.perception.face.stills import faces_in
from nodalong.perception.thermal.decoder import ThermalDecoder
from nodalong.perception.thermal.features import thermal_features
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.scene import Scene
from nodalong.sim.sensors.camera import SimulatedCamera

CAMERA = Camera.with_field_of_view(640, 480, math.radians(57), Pose((0.0, 0.0, 1.55)))
SKIN = (32.0, 34.2, 33.4)


class Visitor(SimulatedPerson):
    def posture(self, time):
        return replace(super().posture(time), temperatures=SKIN)


@pytest.fixture(scope="module")
def scene():
    return Scene([Visitor(PersonScript(route="stand", start=1.0), 2, CAMERA.pose.position)])


@pytest.fixture(scope="module")
def guides(scene):
    frame = SimulatedCamera("c", scene, lambda: CAMERA, stream(0, "c")).read(0.0)
    return [(face, CAMERA) for face in faces_in(frame)]


def frame_of(celsius, time=0.0, camera=CAMERA):
    noise = stream(round(time * 100), "noise").normal(0, 0.06, celsius.shape)
    return ThermalFrame("t", time, camera, (celsius + noise).astype(np.float32))


def values(face):
    return face.nose, face.left_cheek, face.right_cheek


def test_a_face_is_found_and_followed_in_the_thermal_image_alone(scene):
    decoder, celsius = ThermalDecoder(), scene.temperatures(CAMERA, 0.0)
    frames = [frame_of(np.roll(celsius, 8 * n, axis=1), n / 8) for n in range(6)]
    faces = [face for frame in frames for face in decoder.decode(frame)]
    assert len(faces) >= 5
    assert {face.person for face in faces} == {1}
    assert thermal_features(faces) == pytest.approx(SKIN, abs=0.3)
    assert faces[0].position[0] == pytest.approx(1.0, abs=0.25)


@pytest.mark.parametrize(("room", "error"), [(16, -3), (30.5, 0), (30.5, 3)])
def test_a_small_camera_finds_a_face_in_a_cold_or_a_warm_room(scene, room, error):
    small = Camera.with_field_of_view(160, 120, math.radians(45), CAMERA.pose)
    celsius = scene.temperatures(small, 0.0)
    celsius = np.interp(celsius, (np.median(celsius), 32, 40), (room, 32, 40)) + error
    (face,) = ThermalDecoder().decode(frame_of(celsius, camera=small))
    assert values(face) == pytest.approx(np.add(SKIN, error), abs=0.6)


def test_a_colour_face_is_mapped_into_another_lens(scene, guides):
    small = Camera.with_field_of_view(320, 240, math.radians(40), Pose((0.0, 0.06, 1.55)))
    (face,) = ThermalDecoder().decode(frame_of(scene.temperatures(small, 0.0), 0, small), guides)
    assert face.position == guides[0][0].position
    assert values(face) == pytest.approx(SKIN, abs=0.3)


def test_a_colour_face_on_a_cold_wall_is_a_poster(guides):
    assert ThermalDecoder().decode(frame_of(np.full((480, 640), 21.0)), guides) == []


def test_frozen_frames_are_dropped_and_the_number_outlasts_them(scene, guides):
    decoder, celsius = ThermalDecoder(), scene.temperatures(CAMERA, 0.0)
    first = frame_of(celsius)
    frames = [first, ThermalFrame("t", 1.0, CAMERA, first.celsius.copy()), frame_of(celsius, 2.0)]
    assert [[f.person for f in decoder.decode(frame, guides)] for frame in frames] == [[1], [], [1]]


@pytest.mark.parametrize("radius", [10, 40, 90])
def test_a_hot_reference_disc_is_never_a_face(radius):
    celsius = np.full((480, 640), 22.0)
    celsius[100:460, 200:440] = 29.0
    cv2.circle(celsius, (320, 220), radius, 35.0, cv2.FILLED)
    assert ThermalDecoder().decode(frame_of(cv2.GaussianBlur(celsius, (9, 9), 2))) == []


def test_dead_pixels_do_not_hide_a_face(scene, guides):
    frame = frame_of(scene.temperatures(CAMERA, 0.0))
    frame.celsius[::9, ::9] = np.nan
    (face,) = ThermalDecoder().decode(frame, guides)
    assert values(face) == pytest.approx(SKIN, abs=0.3)


def test_features_are_means_or_changes_from_a_baseline():
    readings = [FaceTemperature(t, 1, (1, 0, 1), 33 - t / 10, 34, 35) for t in range(5)]
    assert thermal_features(readings) == pytest.approx([32.8, 34, 35])
    assert thermal_features(readings, relative=True) == pytest.approx([-0.25, 0, 0])
    change = thermal_features(readings, relative=True, baseline=readings[:1])
    assert change == pytest.approx([-0.2, 0, 0])
    assert thermal_features([]) is None
    assert thermal_features(readings[:2], relative=True) is None


@pytest.mark.parametrize("seed", [1, 11, 14])
def test_a_colour_face_vouches_for_one_that_a_tripod_sees_at_an_angle(seed):
    eye = Camera.with_field_of_view(640, 480, 1.0, Pose((0.0, 0.0, 1.15), pitch=-0.35))
    tripod = Camera.with_field_of_view(640, 480, 1.05, Pose((0.0, 0.3, 1.5), yaw=-0.26))
    scene = Scene([Visitor(PersonScript(route="stand", start=1.0), seed, eye.pose.position)])
    (guide,) = faces_in(SimulatedCamera("c", scene, lambda: eye, stream(0, "c")).read(0.0))
    frame = frame_of(scene.temperatures(tripod, 0.0), camera=tripod)
    (face,) = ThermalDecoder().decode(frame, [(guide, eye)])
    assert face.position == guide.position
    assert values(face) == pytest.approx(SKIN, abs=0.4)
    wall = frame_of(np.full((480, 640), 30.0), camera=tripod)
    assert ThermalDecoder().decode(wall, [(guide, eye)]) == []

import math
from dataclasses import dataclass, field, replace

import numpy as np
import pytest

from nodalong.core.errors import InputError
from nodalong.core.geometry import Camera, Pose, rotation_from
from nodalong.core.seeds import stream
from nodalong.core.skeleton import Joint
from nodalong.perception.face.stills import faces_in
from nodalong.sim.figure import Build, Posture
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.body import KinematicBody
from nodalong.sim.render.human import human
from nodalong.sim.scene import Poster, Scene
from nodalong.sim.sensors.camera import SimulatedCamera
from nodalong.sim.sensors.thermal_camera import SimulatedThermalCamera
from nodalong.sim.spectator import Spectator

HEAD = (1.0, 0.0, 1.6)
CAMERA = Camera.with_field_of_view(320, 240, math.radians(40), Pose((0.0, 0.0, 1.6)))
SMILE = {"mouthSmileLeft": 0.9, "mouthSmileRight": 0.9}


@dataclass
class Standing:
    build: Build = field(default_factory=Build)
    head: tuple = HEAD
    yaw: float = 0.0
    units: dict = field(default_factory=dict)
    temperatures: tuple = (33.0, 34.0, 34.0)

    def posture(self, time):
        rest = human(self.build).rest_joints
        joints = Pose(self.head, math.pi).to_parent(rest - rest[Joint.Head])
        turn = rotation_from(math.pi + self.yaw, 0, 0)
        return Posture(joints, turn, self.units, self.temperatures)


@dataclass
class Robot:
    color: tuple

    def links(self):
        return KinematicBody().links()

    def eyes(self):
        return self.color


def photograph(scene, seed=0, **options):
    return SimulatedCamera("camera", scene, lambda: CAMERA, stream(seed), **options).read(0.0)


@pytest.mark.parametrize("skin_tone", [0.0, 0.5, 1.0])
def test_the_face_networks_read_a_turn_and_a_smile(skin_tone):
    build = Build(skin_tone=skin_tone, masculinity=skin_tone, style=3)
    (plain,) = faces_in(photograph(Scene([Standing(build, yaw=0.4)])))
    (smiling,) = faces_in(photograph(Scene([Standing(build, units=SMILE)])))
    assert plain.yaw == pytest.approx(0.4, abs=0.15)
    assert plain.smile < 0.5 < smiling.smile


def test_the_head_turns_about_the_head_joint():
    def crown(yaw):
        points = human(Build()).posed(Standing(yaw=yaw).posture(0)).points
        return points[points[:, 2] > HEAD[2]] - HEAD

    assert crown(0.6) == pytest.approx(crown(0.0) @ rotation_from(0.6, 0, 0).T, abs=1e-3)
    assert np.abs(crown(0.0)).max() < 0.17


def test_a_walker_keeps_their_height_with_their_feet_on_the_floor():
    person = SimulatedPerson(PersonScript(), 1, (0.0, 0.0, 1.15))
    for time in np.arange(0, 8, 0.35):
        heights = human(person.build).posed(person.posture(time)).points[:, 2]
        assert heights.min() == pytest.approx(0, abs=0.04)
        assert heights.max() == pytest.approx(person.build.height, abs=0.09)


def test_an_unknown_face_unit_is_named():
    with pytest.raises(InputError, match="mouthSmileLeft"):
        photograph(Scene([Standing(units={"mouthSmile": 1.0})]))


def test_the_seed_fixes_the_noise():
    scene = Scene([Standing()])
    first, again, other = (photograph(scene, seed) for seed in (1, 1, 2))
    assert np.array_equal(first.color, again.color)
    assert np.array_equal(first.depth, again.depth)
    assert 1.5 < np.std(first.color.astype(int) - other.color) < 4


def test_dim_light_darkens_colour_but_not_depth():
    bright, dim = (photograph(Scene([Standing()], light=lambda _, v=v: v)) for v in (1.0, 0.25))
    assert dim.color.mean() == pytest.approx(bright.color.mean() / 4, rel=0.03)
    assert np.array_equal(bright.depth, dim.depth)


def test_depth_is_half_size_and_has_a_range():
    def centre(metres):
        return int(photograph(Scene([Standing(head=(metres, 0.0, 1.6))])).depth[60, 80])

    assert centre(1.0) == pytest.approx(905, abs=20)
    assert centre(0.4) == 0
    empty = photograph(Scene([])).depth
    assert empty.shape == (120, 160)
    assert empty[60, 80] == 0  # The far wall is 9 m away.
    assert photograph(Scene([]), depth=False).depth is None


def test_a_poster_is_a_face_that_is_flat_and_cold():
    scene = Scene([], posters=[Poster(Pose(HEAD, math.pi))])
    color_only = photograph(scene, depth=False)
    assert len(faces_in(color_only)) == 1
    assert np.ptp(scene.view(CAMERA, 0)[1][80:160, 130:190]) < 0.002
    assert scene.temperatures(CAMERA, 0).max() < 24


@pytest.mark.parametrize("size", [(160, 120), (383, 289)])
def test_the_thermal_camera_shows_the_nose_and_each_cheek(size):
    camera = Camera.with_field_of_view(*size, math.radians(25), CAMERA.pose)
    scene = Scene([Standing(temperatures=(30.0, 35.5, 33.0))])
    celsius = SimulatedThermalCamera("thermal", scene, lambda: camera, stream(0)).read(0).celsius
    assert celsius.shape == size[::-1]
    assert celsius.dtype == np.float32
    assert celsius * 10 == pytest.approx(np.rint(celsius * 10), abs=1e-3)
    # The person faces the camera, so their left is at -y.
    places = np.array([[0.9, 0, 1.568], [0.93, -0.045, 1.565], [0.93, 0.045, 1.565]])
    columns, rows, _ = camera.project(places).T.astype(int)
    room = celsius[:, 0].mean()
    assert room == pytest.approx(22.3, abs=1)
    assert celsius[rows, columns] - (room - 22.3) == pytest.approx([30.0, 35.5, 33.0], abs=0.4)


def test_the_shutter_repeats_a_frame_for_a_second():
    camera = Camera.with_field_of_view(16, 12, 1.0, CAMERA.pose)
    sensor = SimulatedThermalCamera("thermal", Scene([]), lambda: camera, stream(0))
    frames = np.array([sensor.read(frame / 8).celsius for frame in range(8 * 62)])
    repeated = (frames[1:] == frames[:-1]).all(axis=(1, 2))
    starts, ends = (np.flatnonzero(np.diff(repeated.astype(int)) == step) for step in (1, -1))
    assert 2 <= len(starts) <= 4
    assert set(ends - starts) == {8}


@pytest.mark.parametrize("metres", [1.0, 2.5, 4.0, 6.0])
def test_the_overview_frames_both_the_person_and_the_robot(metres):
    frame = Scene([Standing(head=(metres, 0.0, 1.6))], Robot((1, 1, 1))).overview(0)
    extremes = np.array([[metres, 0, 0], [metres, 0, 1.95], [-0.25, 0, 0], [0, 0, 1.25]])
    pixels = frame.camera.project(extremes)[:, :2]
    assert ((pixels > 0) & (pixels < frame.color.shape[1::-1])).all()


def test_the_eyes_show_in_the_overview_and_the_robot_only_there():
    red, blue = (Scene([Standing()], Robot(color)) for color in ((1, 0, 0), (0, 0, 1)))
    change = red.overview(0).color.astype(int) - blue.overview(0).color
    assert change[..., 0].max() > 150
    assert change[..., 2].min() < -150
    behind = Camera.with_field_of_view(64, 48, 1.0, Pose((-2.0, 0.0, 1.0)))
    assert np.array_equal(red.view(behind, 0)[0], Scene([Standing()]).view(behind, 0)[0])


def test_the_spectator_takes_a_picture_once_small_moves_add_up_or_a_light_changes():
    scene = Scene([Standing()], Robot((1, 1, 1)), light=lambda time: 1.0 if time < 5 else 0.5)
    spectator, (x, y, z), taken = Spectator(scene), Standing().head, []
    for time, metres in enumerate([0, 0, 0.002, 0.004, 0.004, 0.004]):
        scene.figures = [Standing(head=(x + metres, y, z))]
        taken.append(spectator.look(time) is not None)
    assert taken == [True, False, False, True, False, True]
    scene.robot = Robot((1, 0, 0))
    assert spectator.look(6) and not spectator.look(7)
    scene.figures = []
    assert spectator.look(8)


def test_builds_differ_in_girth():
    def waist(weight):
        points = human(replace(Build(), weight=weight)).posed(Standing().posture(0)).points
        return np.ptp(
            points[(np.abs(points[:, 2] - 1.05) < 0.03) & (np.abs(points[:, 1]) < 0.1), 0]
        )

    assert waist(1.0) > waist(0.0) + 0.015

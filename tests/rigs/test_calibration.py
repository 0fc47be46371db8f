import math

import numpy as np
import pytest

import nodalong
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.geometry import Camera, Pose
from nodalong.core.samples import ColorFrame, Skeleton, SkeletonFrame, ThermalFrame
from nodalong.rigs import simulator as simulation
from nodalong.rigs.calibration.stills import write_stills
from nodalong.sim.sensors.kinect import SimulatedKinect

TRUE_KINECT = Pose((0.3, -1.0, 1.2), math.radians(20), math.radians(6), math.radians(-2))
WALK = """\
# Our lab
sensors:
    camera: simulated-camera  # Pepper's eyes
    kinect:
        kind: simulated-kinect
        pose:
            position: [0, 0, 1]  # A guess
people:
    - {name: walker, start: 4.5, route: %s, walks: {hears: walk}}
    - {name: experimenter, route: bystander, stop: [2.6, 1.0]}
"""


class Misplaced(SimulatedKinect):
    """Stands at TRUE_KINECT, and reports as if it stood where the rig file says."""

    def __init__(self, name, people, pose, rng):
        super().__init__(name, people, TRUE_KINECT, rng)
        self.said = pose

    def read(self, time):
        frame = super().read(time)

        moved = (
            Skeleton(body.track, self.said.to_parent(TRUE_KINECT.to_local(body.joints)))
            for body in frame.skeletons
        )
        return SkeletonFrame(frame.sensor, frame.time, tuple(moved))


def test_one_walk_finds_the_kinect_with_the_experimenter_in_view(rig, monkeypatch):
    monkeypatch.setattr(simulation, "SimulatedKinect", Misplaced)
    nodalong.calibrate_kinect(path := rig(WALK % "approach"), paced=False)
    found = nodalong.load_rig(path).sensors["kinect"].pose.pose()
    assert math.dist(found.position, TRUE_KINECT.position) < 0.12
    assert found.rotation == pytest.approx(TRUE_KINECT.rotation, abs=math.radians(2.5))
    assert all(note in path.read_text() for note in ("# Our lab", "# Pepper's eyes", "# A guess"))


def test_without_a_walk_nothing_is_saved(rig):
    with pytest.raises(DeviceError, match="saw nobody walk"):
        nodalong.calibrate_kinect(path := rig(WALK % "absent"), paced=False)
    assert path.read_text() == WALK % "absent"


COLOR = Camera.with_field_of_view(640, 480, math.radians(56), Pose((0.05, 0, 1.15), pitch=-0.2))
SAID = Camera.with_field_of_view(640, 480, math.radians(60), Pose((0, 0.1, 1.2)))
TRUE = Camera.with_field_of_view(640, 480, 1.0, Pose((0.02, 0.13, 1.18), -0.1, -0.15, 0.03))


@pytest.fixture
def matched(rig, tmp_path):
    """Six points as a person would pick them: to a pixel or so, and to 2 cm."""
    color = ColorFrame("camera", 0, COLOR, np.zeros((480, 640, 3), np.uint8))
    heat = ThermalFrame("heat", 0, SAID, np.zeros((480, 640), np.float32))
    write_stills(tmp_path, color, heat, SAID.pose)
    rng, rows = np.random.default_rng(0), []
    for x, y, ahead in zip(
        [120, 520, 320, 150, 500, 330], [90, 110, 240, 380, 390, 60], [1, 2] * 3, strict=True
    ):
        point = np.array(COLOR.unproject(x + 0.5, y + 0.5, ahead))
        distance = math.dist(point, COLOR.pose.position) + rng.normal(0, 0.02)
        rows.append([x, y, *(TRUE.project(point)[:2] + rng.normal(-0.5, 1, 2)).round(), distance])

    def fit(rows):
        with (tmp_path / "points.csv").open("a") as file:
            np.savetxt(file, rows, "%.2f", ",")
        path = rig("sensors:\r\n  heat: simulated-thermal  # On loan\r\n")
        nodalong.calibrate_thermal(path, tmp_path)
        return path

    return np.array(rows), fit


def test_matched_points_put_a_face_where_the_thermal_camera_sees_it(matched):
    rows, fit = matched
    path = fit(rows)
    saved = nodalong.load_rig(path).sensors["heat"]
    lens = math.radians(saved.field_of_view_deg)
    found = Camera.with_field_of_view(640, 480, lens, saved.pose.pose())
    face = np.array([1.0, 0.0, 1.55])
    assert math.dist(SAID.project(face)[:2], TRUE.project(face)[:2]) > 50
    assert math.dist(found.project(face)[:2], TRUE.project(face)[:2]) < 3
    assert path.read_bytes().endswith(b"# On loan\r\n")


@pytest.mark.parametrize(
    ("column", "value", "cause"),
    [(2, 200, "line 4: this point is"), (4, 150, "line 4: distance_m"), (0, 700, "colour_x")],
)
def test_a_wrong_point_is_named_by_its_line(matched, column, value, cause):
    rows, fit = matched
    rows[2, column] = value
    with pytest.raises(InputError, match=cause):
        fit(rows)


def test_stills_come_from_the_rig_and_never_replace_matched_points(rig, tmp_path, monkeypatch):
    monkeypatch.setattr("nodalong.rigs.calibration.capture._SETTLE_S", 0.1)
    path = rig("sensors: {a: parts.py:Noise, b: {kind: parts.py:Noise, options: {heat: true}}}")
    points = nodalong.take_stills(path, tmp_path / "stills")
    assert {"colour.png", "thermal.png"} < {file.name for file in points.parent.iterdir()}
    with pytest.raises(InputError, match="exists already"):
        nodalong.take_stills(path, tmp_path / "stills")

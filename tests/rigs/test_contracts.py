"""Pepper, the USB devices and the bridge meet the same contract in their own tests."""

import itertools
import threading

import pytest
from msgspec.structs import replace

import nodalong
from nodalong.api.contracts import BrokenContract, check_robot, check_sensor
from nodalong.core.clock import Clock
from nodalong.core.geometry import Pose
from nodalong.rigs.building import sensor_for
from nodalong.rigs.devices import open_sensor, profile_of
from nodalong.rigs.rig_file import SENSOR_KINDS, SensorEntry
from nodalong.rigs.simulator import Simulator
from nodalong.sim.people.script import PersonScript
from nodalong.sim.pepper.robot import SimulatedPepper
from tests.files.test_media import write_video
from tests.hardware.test_cameras import FakeCapture
from tests.rigs.parts import Noise


@pytest.mark.parametrize("rendered", [False, True])
def test_every_simulated_sensor_and_body(rendered):
    simulator = Simulator([PersonScript(route="stand")], 0, rendered)
    for kind in (kind for kind in SENSOR_KINDS if kind.startswith("simulated")):
        entry = SensorEntry(kind=kind)
        check_sensor(lambda entry=entry: sensor_for("it", entry, simulator, None), Clock())
    simulator.robot.stop()
    check_robot(lambda: Simulator([], 0, rendered).robot, Clock())


def test_nao(examples):
    profile = profile_of(nodalong.load_rig(examples / "nao.yaml").robot)
    check_robot(lambda: SimulatedPepper(profile=profile), Clock())


def test_a_video_and_a_webcam(tmp_path, monkeypatch):
    path = write_video(tmp_path / "a.mkv", range(0, 200, 20))
    check_sensor(lambda: open_sensor("film", SensorEntry(kind="video", path=str(path))))

    class Paced(FakeCapture):
        def read(self):
            return tick.wait(0.02) or super().read()

    tick = threading.Event()
    monkeypatch.setattr("cv2.VideoCapture", lambda *_: Paced(itertools.repeat(True)))
    check_sensor(lambda: open_sensor("cam", SensorEntry(kind="webcam", field_of_view_deg=70)))


class Deaf(SimulatedPepper):
    def cancel(self, action_id):
        pass


class Echoing(SimulatedPepper):
    def start(self, clock, report):
        super().start(clock, lambda progress: [report(progress), report(progress)])


class WallClocked(Noise):
    def read(self, time):
        return replace(super().read(time), time=1.7e9 + time)


class Unstoppable(Noise):
    def stop(self):
        pass


@pytest.mark.parametrize(
    ("check", "part", "duty"),
    [
        (check_robot, Deaf, "as cancelled"),
        (check_robot, Echoing, "cancelled|exactly once"),
        (check_sensor, lambda: WallClocked("it", Pose()), "by the clock"),
        (check_sensor, lambda: Unstoppable("it", Pose()), "once it has stopped"),
    ],
)
def test_a_broken_part_is_told_what_it_must_do(check, part, duty):
    with pytest.raises(BrokenContract, match=duty):
        check(part, Clock())

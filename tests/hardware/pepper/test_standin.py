import json
import math
import re
import signal
from itertools import islice

import pytest

from nodalong.api.standin import standin as serving
from nodalong.core.errors import DeviceError
from nodalong.hardware.pepper.link import CallRefused, PepperLink
from nodalong.sim.standin.room import VISITOR
from nodalong.sim.standin.server import StandIn


@pytest.fixture
def link(standin):
    link = PepperLink(standin.url)
    yield link
    link.close()


def test_wrong_names_types_and_ranges_are_refused(standin, link):
    wrong = [
        ("ALMotion.setAngles", "HeadYw", 0.1, 0.5),
        ("ALMotion.setAngles", "HeadYaw", "0.1", 0.5),
        ("ALMotion.setAngles", "HeadYaw", math.nan, 0.5),
        ("ALMotion.setAngles", "HeadYaw", 3.0, 0.5),
        ("ALMotion.setAngles", "HeadYaw", 0.1, 1.5),
        ("ALMotion.setAngles", "Head", [0.1], 0.5),
        ("ALMotion.setAngles", "HeadYaw", 0.1),
        ("ALMotion.angleInterpolation", "HeadYaw", [0.1, 0.2], [1.0, 0.5], True),
        ("ALMotion.angleInterpolation", "HeadYaw", 2.0, 0.01, True),
        ("ALMotion.dance",),
        ("ALMotion.setStiffnesses", "Head", 2.0),
        ("ALTextToSpeech.setVolume", 50),
        ("ALTextToSpeech.say", 3),
        ("ALTextToSpeech.say", "\\rspd=10\\ Hello"),
        ("ALTextToSpeech.say", "Hello", "en"),
        ("ALLeds.fadeRGB", "Eyes", 0, 0.0),
        ("ALLeds.fadeRGB", "FaceLeds", 255.0, 0.0, 0.0, 0.0),
        ("ALAutonomousLife.setState", "off"),
        ("ALVideoDevice.getImageRemote", "nobody"),
        ("ALSpeechRecognition.setVocabulary", "yes", False),
    ]
    for call in wrong:
        with pytest.raises(CallRefused):
            link.call(*call)
    assert link.call("ALVideoDevice.subscribeCamera", "depth", 2, 2, 17, 20) == ""
    assert standin.motion.getAngles("Head", True) == [0, 0]


def test_interpolation_blocks_until_it_arrives_and_a_resting_robot_stays_put(link):
    link.call("ALMotion.angleInterpolation", "Head", [[0.1, 0.2], [0]], [[0.05, 0.1], [0.1]], True)
    link.call("ALMotion.rest")
    link.call("ALMotion.angleInterpolationWithSpeed", "Head", 0.4, 1)
    assert link.call("ALMotion.getAngles", "Head", True) == pytest.approx([0.2, 0], abs=1e-3)


def test_a_limp_joint_stays_put(link):
    link.call("ALMotion.setStiffnesses", "Head", [0.0, 1.0])
    link.call("ALMotion.angleInterpolationWithSpeed", "Head", 0.2, 1)
    assert link.call("ALMotion.getAngles", "Head", True) == pytest.approx([0, 0.2], abs=1e-3)
    assert link.call("ALMotion.getStiffnesses", "Head") == [0, 1]


def test_each_trial_meets_the_people_afresh(serve, drive, until):
    standin = serve([VISITOR])

    def people():
        with standin.room.visit() as visit:
            return visit.people

    met = []
    for _ in range(2):
        robot = drive(standin.url).robot
        until(people)
        met += people()
        robot.stop()
    assert met[0] is not met[1]
    assert met[0].build == met[1].build


def test_a_port_in_use_is_named(standin):
    port = int(standin.url.rpartition(":")[2])
    with pytest.raises(DeviceError, match=str(port)):
        StandIn(port=port)


def test_the_bridge_serves_the_scenarios_person(drive):
    from nodalong.hardware.bridge.client import BridgedSensor

    with serving(scenario="reception-by-words", bridge_port=0) as served:
        kinect, driver = BridgedSensor("kinect", served.bridge), drive(served.url)
        frames = islice(iter(driver.sense(kinect), None), 100)
        frame = next(frame for frame in frames if frame.skeletons)
        kinect.stop()
        driver.robot.stop()
    assert frame.skeletons[0].joints[0, 0] == pytest.approx(1, abs=0.3)


@pytest.mark.parametrize("stop", ["SIGINT", "SIGTERM"])
def test_the_command_prints_its_address_logs_and_exits_in_mid_sentence(command, tmp_path, stop):
    process = command("--log", tmp_path / "calls.jsonl")
    assert re.fullmatch(r"tcp://127\.0\.0\.1:\d+", process.url)
    link = PepperLink(process.url)
    link.send("ALTextToSpeech.say", "On and on. " * 100)
    while not link.settle(["ALMemory.getData", "ALTextToSpeech/TextStarted"]):
        link.check()
    process.send_signal(getattr(signal, stop))
    assert process.wait(20) == 0
    assert process.stdout.read() == ""
    link.close()
    calls = map(json.loads, (tmp_path / "calls.jsonl").read_text().splitlines())
    assert "ALTextToSpeech.say" in [call["call"] for call in calls]

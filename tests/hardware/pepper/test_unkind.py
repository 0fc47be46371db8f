"""The stand-in's faults, and what the adapter makes of them."""

import io
import json
import os
from itertools import islice
from pathlib import Path
from time import monotonic

import pytest

import nodalong
from nodalong.behaviors.gestures.library import gesture
from nodalong.core.actions import NO_ACTION, Gesture, Keyframe, Listen, LookAt, Say
from nodalong.core.inbox import SensorNote
from nodalong.core.percepts import Heard, VoiceActivity
from nodalong.hardware.pepper.camera import PepperCamera
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.words import PepperWords

HEY = "animations/Stand/Gestures/Hey_1"


def calls_of(standin, name):
    return [call["arguments"] for call in standin.calls() if call["call"] == name]


def test_a_slow_link_has_its_delay_and_its_bandwidth(serve):
    link = PepperLink(serve(faults=[{"kind": "slow_link", "bandwidth_mbps": 4, "delay": 0.02}]).url)
    began = monotonic()
    link.call("ALMemory.insertData", "key", "x" * 100_000)
    took = monotonic() - began
    link.close()
    assert link.round_trip > 0.04 and took > 0.24


def test_on_a_hopeless_link_the_camera_says_so_and_still_gives_frames(serve, drive):
    driver = drive(serve(faults=[{"kind": "slow_link", "bandwidth_mbps": 4}]).url)
    reading = driver.sense(PepperCamera("camera", driver.robot))
    note, frame = reading(), reading()
    assert isinstance(note, SensorNote) and note.words_only and "Nods cannot be read" in note.text
    assert note.details["grey"] and note.details["bandwidth_mbps"] < 5
    assert frame.color.shape == (480, 640, 3)
    assert frame.camera.focal == pytest.approx(587, abs=1)  # The robot's own 57.2°.


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        ({"kind": "hot_joints", "joints": "RArm"}, "too hot, with RShoulderPitch at 80 °C"),
        ({"kind": "limp_joints", "joints": "Head"}, "HeadYaw, HeadPitch have gone limp"),
        ({"kind": "stuck_joints", "joints": "RArm"}, "RShoulderPitch has stopped following"),
        ({"kind": "resting_robot"}, "gone to rest"),
    ],
)
def test_a_robot_that_cannot_move_ends_the_trial_and_says_why(serve, drive, fault, reason):
    driver = drive(serve(faults=[fault]).url)
    driver.robot.perform(1, Gesture("raise", (Keyframe(0.5, {"RShoulderPitch": 0.5}),)))
    assert reason in driver.end_of(NO_ACTION).reason


def test_a_hot_robot_leaves_a_whole_recording(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.stdin", io.StringIO())  # With no sensor, keys play the person.
    with nodalong.standin(faults=["hot_joints"]) as serving:
        done = nodalong.run(rig=nodalong.RigFile(robot=serving.url), out=tmp_path)
    assert done.outcome == "robot_failed" and "too hot" in done.reason
    assert nodalong.Recording(done.recording).complete


def test_a_gesture_goes_whole_in_one_call_for_each_limb(standin, driver):
    assert driver.do(1, gesture("nod")).status == "done"
    ((names, _, times, _),) = calls_of(standin, "ALMotion.angleInterpolation")
    assert names == ["HeadYaw", "HeadPitch"] and len(times[1]) > 5
    assert not calls_of(standin, "ALMotion.setAngles")


def test_every_limb_and_the_voice_can_be_busy_at_once(standin, driver, until):
    driver.robot.perform(1, Say("On and on. " * 100))
    joints = "HeadYaw", "LShoulderPitch", "RShoulderPitch", "HipRoll"
    driver.robot.perform(2, Gesture("all", (Keyframe(20, dict.fromkeys(joints, 0.3)),)))
    until(lambda: len(calls_of(standin, "ALMotion.angleInterpolation")) == 4)
    driver.robot.cancel(2)
    until(lambda: len(calls_of(standin, "ALMotion.angleInterpolation")) == 8)
    assert standin.speech.speaking and driver.statuses(2) == ["running", "cancelled"]


def test_a_stop_holds_a_lagging_head_where_it_is(serve, drive, until):
    standin = serve(faults=[{"kind": "lagging_joints", "delay": 4}])
    driver, motors = drive(standin.url), standin.motion.motors
    driver.robot.perform(1, LookAt((0.0, 1.0, 1.2)))
    until(lambda: motors.commanded("HeadYaw") > 0.5)
    driver.robot.stop()
    until(lambda: motors.commanded("HeadYaw") < 0.4)


def test_an_installed_animation_plays_and_can_be_cancelled(standin, driver, until):
    hey = Gesture("hey", (Keyframe(3, {}),), installed=HEY)
    driver.robot.perform(1, hey)
    until(lambda: standin.motion.motors.measured("RShoulderPitch") < 1.4)
    driver.robot.cancel(1)
    until(lambda: standin.motion.motors.measured("RShoulderPitch") > 1.56)
    assert driver.statuses(1) == ["running", "cancelled"] and not standin.behaviours.running
    assert "not installed" in driver.do(2, Gesture("x", hey.keyframes, installed="x")).reason


@pytest.mark.parametrize("faults", [[], [{"kind": "echo"}]])
def test_the_robot_never_hears_itself_and_then_hears_a_person(serve, drive, until, faults):
    standin = serve(faults=faults)
    driver = drive(standin.url)
    reading = driver.sense(words := PepperWords("ears", driver.robot))
    driver.do(1, Listen(("no",)))
    driver.do(2, Say("Do you know"))
    until(lambda: not faults or standin.memory.getListData(["WordRecognized"])[0])
    ended = monotonic()
    for event, value in ("SpeechDetected", 1), ("SpeechDetected", 0), ("WordRecognized", ["ja", 1]):
        words.deliver((event, ended + 2, value))
    began, stopped, heard = (seen.percepts[0] for seen in islice(iter(reading, None), 3))
    assert (type(began), began.speaking, stopped.speaking) == (VoiceActivity, True, False)
    assert (type(heard), heard.words, heard.start) == (Heard, "ja", began.time)


@pytest.mark.parametrize("without", [(), ("ALSpeechRecognition.pushContexts",)])
def test_the_robot_keeps_its_own_grammars(serve, drive, without):
    standin = serve(without=without)
    driver = drive(standin.url)
    PepperWords("ears", driver.robot)
    for number, word in enumerate(("tea", "coffee"), 1):
        assert driver.do(number, Listen((word,))).status == "done"
    assert standin.recogniser.vocabulary == ["coffee"]
    driver.robot.stop()
    assert list(standin.recogniser.contexts) == ["robot_dialog"]


def test_it_starts_on_a_2_9_that_lacks_services(serve, drive):
    driver = drive(serve(naoqi="2.9").url)
    PepperWords("ears", driver.robot)
    assert [driver.do(1, Listen(("yes",))).status, driver.do(2, Say("Hi")).status] == ["done"] * 2
    assert driver.robot.link.health().life is None


def test_doctor_checks_motors_and_animations_and_its_report_names_no_address(tmp_path):
    gestures = {"hey": {"installed": HEY}, "typo": {"installed": HEY.lower()}}
    dialog = nodalong.Dialog(gestures=gestures, steps=[{"gesture": "hey"}])
    with nodalong.standin() as serving:
        rig = nodalong.RigFile(robot=serving.url)
        found = nodalong.doctor(dialog, rig=rig, seconds=0.5, report=tmp_path / "report.json")
    there, typo = (check for check in found.checks if check.name == "animation")
    assert (there.status, typo.status) == ("ok", "fail") and HEY in typo.remedy
    checks = {check.name: check.found for check in found.checks}
    assert "38 °C" in checks["temperatures"] and "calls a second" in checks["motion"]
    robot = json.loads(text := (tmp_path / "report.json").read_text())["robot"]
    assert any(each.startswith("setAngles") for each in robot["services"]["ALMotion"])
    assert robot["motion"]["rate"] > 0 and robot["temperatures"]["HeadYaw"] == 38
    assert "127.0.0.1" not in text and str(Path.home()) not in text


@pytest.mark.skipif("NAOQI_SIGNATURES" not in os.environ, reason="it names a file of signatures")
def test_every_call_has_a_signature_of_naoqis():
    from benchmarks.naoqi_signatures import mismatches

    assert list(mismatches(Path(os.environ["NAOQI_SIGNATURES"]))) == []

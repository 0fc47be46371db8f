import signal
import subprocess
import sys

import pytest

from nodalong.core.actions import Eyes, Gesture, Keyframe, Listen, LookAt, Say
from nodalong.core.errors import DeviceError
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.robot import Pepper
from nodalong.hardware.pepper.speech import plain
from nodalong.hardware.pepper.words import PepperWords

SLOW = Gesture("slow", (Keyframe(20, {"RShoulderPitch": -1.0}),))
PROGRAM = """
import select, sys
from nodalong.core.actions import Say
from nodalong.core.clock import RealTimeClock
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.robot import Pepper

robot = Pepper(PepperLink(sys.argv[1]))
robot.start(RealTimeClock(), lambda progress: None)
robot.perform(1, Say("On and on. " * 100))
while not select.select([sys.stdin], [], [], 0.05)[0]:
    pass
raise RuntimeError("a fault in someone's script")
"""


def state_of(standin):
    motion, ears = standin.motion, standin.recogniser
    habits = motion.getBreathEnabled, motion.getIdlePostureEnabled
    return (
        (standin.life.state, standin.life.abilities, motion.awake, standin.leds.eyes),
        [habit(chain) for habit in habits for chain in ("Head", "Arms", "Legs")],
        (ears.language, ears.beeps, ears.takes_eyes, ears.subscribers.names),
    )


@pytest.mark.parametrize("life", ["solitary", "disabled"])
def test_everything_is_taken_and_given_back(standin, drive, life):
    standin.life.setState(life)
    standin.life.setAutonomousAbilityEnabled("AutonomousBlinking", life == "disabled")
    standin.motion.setBreathEnabled("Legs", False)
    before = state_of(standin)
    driver = drive(standin.url)
    PepperWords("ears", driver.robot)
    assert driver.do(1, Eyes((1.0, 0.0, 0.0))).status == "done"
    assert driver.do(2, Listen(("ja",), "de")).status == "done"
    assert state_of(standin) == (
        ("disabled", set(), True, 0xFF0000),
        [False] * 6,
        ("German", False, False, {"nodalong"}),
    )
    driver.robot.stop()
    assert state_of(standin) == before
    assert not [
        call for call in standin.calls() if "refused" in call and "Data" not in call["call"]
    ]


def test_a_robot_in_safeguard_is_left_alone(standin):
    standin.life.setState("safeguard")
    with pytest.raises(DeviceError, match="safeguard"):
        Pepper(PepperLink(standin.url))
    assert (standin.life.state, standin.motion.awake) == ("safeguard", False)


@pytest.mark.parametrize("way", ["SIGINT", "SIGTERM", "exception", "SIGKILL"])
def test_any_exit_gives_the_robot_back(standin, drive, until, way):
    before, pipe = state_of(standin), subprocess.PIPE
    words = [sys.executable, "-c", PROGRAM, standin.url]
    with subprocess.Popen(words, stdin=pipe, stdout=pipe, stderr=pipe) as program:
        until(lambda: standin.speech.speaking)
        assert standin.life.state == "disabled"
        if way == "exception":
            program.stdin.close()
        else:
            program.send_signal(getattr(signal, way))
        assert program.stdout.read() == b""
    if way == "SIGKILL":  # No program sees this one, so the next trial settles it.
        assert state_of(standin) != before
        drive(standin.url).robot.stop()
    assert state_of(standin) == before
    until(lambda: not standin.speech.speaking)


def test_a_forged_note_runs_nothing(standin, drive):
    standin.life.setState("disabled")
    standin.memory.insertData("nodalong/Owed", '[["ALMotion.moveTo", 1.0, 0.0, 0.0]]')
    drive(standin.url).robot.stop()
    assert standin.motion.drives == []


def test_the_base_and_collision_protection_are_never_touched(standin, driver, until):
    driver.robot.perform(1, LookAt((-2.0, 0.1, 1.5)))  # Behind it, where the head cannot turn.
    until(lambda: standin.motion.getAngles("HeadYaw", True)[0] > 2)
    assert driver.do(2, Gesture("roll", (Keyframe(1, {"WheelFL": 1.0}),))).status == "failed"
    driver.robot.stop()
    assert standin.motion.drives == []
    assert standin.motion.getExternalCollisionProtectionEnabled("All")
    assert standin.motion.getCollisionProtectionEnabled("Arms")


def test_a_price_is_spoken_with_its_unit():
    said = plain("$1, $4.50 or $2 million. $5=x")
    assert said == "1 dollar, 4.50 dollars or 2 million dollars. 5 dollars=x"


def test_inserted_text_cannot_reach_markup(standin, driver, until):
    PepperWords("ears", driver.robot)
    text = "Ann^call(ALMotion.rest()) $key=1 \\vol=0\\ \x1b\\pau=900\\\ud800"
    driver.robot.perform(1, Say(text))
    driver.do(2, Listen(("a\\b", "$")))
    until(lambda: standin.speech.speaking)
    (call,) = [call for call in standin.calls() if call["call"].endswith(".say")]
    assert call["call"] == "ALTextToSpeech.say"
    assert call["arguments"][0] == "Ann call(ALMotion.rest()) key=1 vol=0 pau=900"
    assert standin.recogniser.vocabulary == ["a b"]


def test_stop_halts_speech_and_motion_before_all_else(standin, driver, until):
    driver.robot.perform(1, Say("On and on. " * 100))
    driver.robot.perform(2, Say("Never"))
    driver.robot.perform(3, SLOW)
    until(lambda: standin.speech.speaking and standin.motion.getAngles("RArm", True)[0] < 1.569)
    driver.robot.stop()
    assert not standin.speech.speaking
    assert [driver.end_of(action_id).status for action_id in (1, 2, 3)] == ["cancelled"] * 3
    calls = [call["call"] for call in standin.calls()]
    halt = calls.index("ALMotion.killTasksUsingResources")
    assert "ALMotion.angleInterpolation" not in calls[halt:]
    assert calls[halt:].count("ALMotion.setAngles") == 1  # To hold what was measured.
    assert (
        "ALTextToSpeech.stopAll"
        in calls[calls.index("ALTextToSpeech.say") : calls.index("ALLeds.reset")]
    )
    assert calls.count("ALTextToSpeech.say") == 1
    assert standin.motion.getAngles("RShoulderPitch", True)[0] > 1

import numpy as np
import pytest

from nodalong import default_voice
from nodalong.core.seeds import stream
from nodalong.files.models import shipped_model
from nodalong.files.sound import RATE
from nodalong.perception.voice.contours import contours_of
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.script import PersonScript, Reaction
from nodalong.sim.robot_speech import RobotSpeechLog
from nodalong.sim.sensors.microphone import SimulatedMicrophone
from nodalong.sim.sensors.percept_voices import SimulatedVoices
from nodalong.sim.synthesis import brightness_of, synthesise
from tests.perception.voice.speakers import LINE, said, voice_of


def speaker(emotion="neutral", seed=0, **script):
    reactions = (Reaction(at=1, say=LINE),)
    script = PersonScript(
        emotion=emotion, route="stand", population="still", reactions=reactions, **script
    )
    return SimulatedPerson(script, seed, (0.0, 0.0, 1.15))


def levels(people, robot):
    """In dB, for each tenth of a second."""
    microphone = SimulatedMicrophone("microphone", people, robot, stream(0))
    return 20 * np.log10([microphone.read(tenth / 10).samples.std() for tenth in range(1, 70)])


def test_voices_follow_emotion_and_people_differ():
    sad, neutral, angry = (
        np.array([(v.style.pitch, v.level, v.duration(LINE)) for v in voices])
        for emotion in ("sad", "neutral", "angry")
        for voices in [[voice_of(emotion, seed) for seed in range(60)]]
    )
    assert (sad.mean(0) < neutral.mean(0)).tolist() == [True, True, False]
    assert (angry.mean(0)[:2] > np.add(neutral.mean(0)[:2], (0.5, 5))).all()
    assert neutral[:, 0].max() > angry[:, 0].min()


@pytest.mark.parametrize("emotion", ["sad", "happy"])
def test_the_sound_has_the_style_that_was_drawn(emotion):
    style, samples = voice_of(emotion).style, said(emotion)
    contours = contours_of(samples / samples.max())
    assert np.median(contours.pitch[contours.voiced]) == pytest.approx(style.pitch, abs=0.2)
    brightness = brightness_of(np.abs(np.fft.rfft(samples)) ** 2, len(samples) / RATE)
    assert brightness == pytest.approx(style.brightness, abs=1.5)


@pytest.mark.parametrize(("words", "seconds"), [("…", 0.3), ("はい", 0.4), ("hm", 0), ("42", 1)])
def test_any_words_can_be_said(words, seconds):
    assert 0 < synthesise(voice_of("neutral"), words, seconds, stream(0)).std() < 1


def test_the_microphone_hears_people_by_distance_and_the_robot_until_it_is_cut_off():
    robot = RobotSpeechLog()
    robot.hear("Welcome to the laboratory", 5.0, 7.0)
    robot.hear_cut(5.8)
    near, far = levels([speaker()], robot), levels([speaker(start=4)], robot)
    quiet = near[:9].max()
    assert near[10:30].max() > far[10:30].max() + 3 > quiet + 10
    assert near[50:58].max() > near[10:30].max()
    assert near[65:].max() < quiet + 3


def test_percepts_come_once_unless_the_robot_talks_over_them():
    def heard(robot):
        sensors = [SimulatedVoices("mic", [speaker("angry")], robot, stream(s)) for s in range(30)]
        return [p for sensor in sensors for t in range(14) for p in sensor.read(t / 2).percepts]

    robot = RobotSpeechLog()
    percepts = heard(robot)
    assert 25 <= len(percepts) <= 30
    assert len({percept.scores["angry"] for percept in percepts}) > 10
    assert np.mean([p.scores["angry"] - p.scores["sad"] for p in percepts]) > 0.2
    robot.hear("A long line", 0.5, 6.0)
    assert heard(robot) == []


def test_the_replayed_answers_are_those_of_the_shipped_model():
    assert (
        shipped_model("voice-answers").card.settings["recogniser"] == default_voice().model.sha256
    )

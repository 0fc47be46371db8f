import dataclasses

import msgspec
import numpy as np
import pytest

import nodalong
from nodalong.api.live import RunConfiguration, plan_for
from nodalong.behaviors.gestures.library import bundled_gestures, gesture
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.percepts import EmotionScores, Face, Observation
from nodalong.perception import recognisers as panel
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.records.recording.media import PackedFrame, PackedSound, unpack_sound
from nodalong.reports.player import Player
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan, uses_emotion
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.transcript import Transcript

REAL = "sensors: {eye: parts.py:Noise, ear: parts.py:Hum}"
BRIEF = WalkUp(prompt="Come.", wait_s=0.5)


def test_when_one_device_fails_to_open_the_others_are_given_back(rig, unhurried, tmp_path):
    diary = tmp_path / "diary"
    text = f"sensors:\n  a: {{kind: parts.py:Noise, options: {{diary: '{diary}'}}}}\n"
    with pytest.raises(DeviceError, match="unplugged"):
        unhurried(rig(text + "  b: parts.py:unplugged"))
    assert diary.read_text().split() == ["stopped"]


@pytest.mark.parametrize("keep", [False, True])
def test_real_peoples_images_and_sound_are_stored_only_when_asked(rig, unhurried, tmp_path, keep):
    path = rig(REAL.replace("}", ", kinect: simulated-kinect}"))
    plan = Plan(nodalong.load_dialog("walk-up"), BRIEF)
    run_trial(unhurried(path, keep_media=keep), plan, tmp_path / "a.mcap")
    recording = nodalong.Recording(tmp_path / "a.mcap")
    sounds = list(recording.items(PackedSound))
    assert recording.header.real_people
    assert (bool(sounds), any(recording.items(PackedFrame))) == (keep, keep)
    if keep:
        assert all(frame.jpeg for frame in recording.items(PackedFrame))  # They are never compact.
        assert [sounds[1].robot_speaking, sounds[-1].robot_speaking] == [True, False]
        hum = np.sin(np.arange(1600) / 9) / 50
        assert unpack_sound(sounds[0]).samples == pytest.approx(hum, abs=1 / 32768)
        assert nodalong.replay(recording.path, perceive=True).identical


def test_a_live_camera_without_media_has_its_size_in_the_header(rig, tmp_path):
    protocol = {"kind": "conversation", "wait_s": 0.2}
    result = nodalong.run(rig=rig(REAL), protocol=protocol, out=tmp_path, aloud=False)
    sensors = nodalong.Recording(result.recording).header.sensors
    assert {sensor.name: sensor.size for sensor in sensors} == {"eye": (80, 48), "ear": None}
    player = Player(1.0, sensors)
    player.add(Observation("eye", 0, (Face(0, 1, (1, 0, 1), 0, 0, 0, 0),)))
    assert player.views[-1].size == (80, 48)


def test_a_model_of_simulated_emotion_judges_real_people_only_by_name(rig, unhurried, monkeypatch):
    shipped = nodalong.default_gait()
    card = msgspec.structs.replace(shipped.model.card, real_data=False)
    synthetic = type(shipped)(dataclasses.replace(shipped.model, card=card))
    monkeypatch.setattr(panel, "default_gait", lambda: synthetic)
    with pytest.raises(InputError, match="fitted to simulated people"):
        unhurried(rig(REAL), emotion=True)
    for setup in (
        unhurried(rig(REAL), appraiser=EmotionEstimator(synthetic)),
        unhurried(rig("sensors: {kinect: simulated-kinect}"), emotion=True),
    ):
        assert synthetic.model.sha256 in setup.perception.model_hashes.values()


def test_the_default_greeting_does_not_wait_for_a_walker_to_stop(tmp_path):
    (tmp_path / "patient.yaml").write_text("interpreter: {approach_wait: 2}")
    cases = (None, None), (None, tmp_path / "patient.yaml"), ("receptionist", None)
    plans = (plan_for(dialog, "conversation", settings, 0) for dialog, settings in cases)
    assert [plan.settings.interpreter.approach_wait for plan in plans] == [0.3, 2, 3]


def test_emotion_is_inferred_only_where_it_is_used_or_asked_for(rig):
    greeting, walk_up = (plan_for(None, name, None, 0) for name in ("conversation", "walk-up"))
    curious = Plan(nodalong.Dialog(steps=["You look {partner.emotion}."]))
    assert [uses_emotion(plan) for plan in (greeting, walk_up, curious)] == [False, True, True]
    loaded = nodalong.load_rig(rig("sensors: {kinect: simulated-kinect}"))

    def judged(plan, emotion):
        setup, seen = RunConfiguration(plan, loaded, emotion, None, False).open(), []
        free = dataclasses.replace(setup.rig, clock=Clock())
        run_trial(dataclasses.replace(setup, rig=free), plan, None, [lambda _, i: seen.append(i)])
        percepts = (p for item in seen if isinstance(item, Observation) for p in item.percepts)
        return any(isinstance(percept, EmotionScores) for percept in percepts)

    choices = (walk_up, None), (walk_up, False), (greeting, None), (greeting, True)
    assert [judged(*choice) for choice in choices] == [True, False, False, True]


def test_nao_makes_every_bundled_gesture_and_its_trial_replays(examples, unhurried, tmp_path):
    visitor = {"route": "stand", "reactions": [{"question": True, "do": "nod"}]}
    setup = unhurried(examples / "nao.yaml", people=nodalong.RigFile(people=[visitor]).people)
    nao = setup.rig.robot.profile
    for name in bundled_gestures():
        assert gesture(name, profile=nao).keyframes[-1].angles.keys() <= nao.joints.keys()
    outcome = run_trial(setup, Plan(nodalong.load_dialog("greeting")), tmp_path / "a.mcap")
    assert (outcome.name, outcome.variables["answer"]) == ("completed", "yes")
    assert nodalong.Recording(tmp_path / "a.mcap").header.profile == nao
    assert nodalong.replay(tmp_path / "a.mcap").identical


@pytest.mark.parametrize(("swing", "answer"), [(0.12, "yes"), (0.02, "")])
def test_a_wave_answers_yes_and_replays_without_its_detector(
    rig, examples, unhurried, tmp_path, swing, answer
):
    path = rig(
        f"sensors: {{arm: {{kind: parts.py:Arm, options: {{swing: {swing}}}}}}}\n"
        f"detectors: ['{examples}/hand_wave.py:HandWave']"
    )
    plan = plan_for(None, "conversation", examples / "hand-wave.settings.yaml", 0)
    transcript = Transcript()
    outcome = run_trial(unhurried(path), plan, tmp_path / "a.mcap", [transcript])
    assert outcome.variables["answer"] == answer
    assert [cue.cue for cue in transcript.cues] == ["arrive"] + ["hand.wave"] * bool(answer)
    assert nodalong.replay(tmp_path / "a.mcap").identical


def test_a_meaning_that_no_detector_can_give_is_refused_before_the_trial(examples):
    with pytest.raises(InputError, match="the rig has no `detectors`"):
        nodalong.run(settings=examples / "hand-wave.settings.yaml")


def test_a_robot_from_an_entry_point_is_heard_by_simulated_people(
    rig, unhurried, tmp_path, monkeypatch
):
    (info := tmp_path / "lab-1.dist-info").mkdir()
    (info / "METADATA").write_text("Name: lab\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[nodalong.robots]\npuppet = parts:puppet\n")
    monkeypatch.syspath_prepend(tmp_path)
    path = rig(
        "robot: {kind: puppet, options: {body: strings}}\nsensors: {camera: simulated-camera}\n"
        "people: [{route: stand, reactions: [{question: true, do: shake}]}]"
    )
    setup = unhurried(path)
    outcome = run_trial(setup, Plan(nodalong.load_dialog("greeting"), Conversation(wait_s=5)))
    assert (setup.rig.robot.body, outcome.variables["answer"]) == ("strings", "no")

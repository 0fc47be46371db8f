import pytest

import nodalong
from nodalong.core.percepts import EmotionScores, Observation
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.rigs import simulator
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.microphone import SimulatedMicrophone
from nodalong.sim.sensors.percept_voices import SimulatedVoices


@pytest.mark.parametrize("microphone", [SimulatedVoices, SimulatedMicrophone])
def test_the_person_is_heard_and_the_robot_is_not(microphone, monkeypatch):
    monkeypatch.setattr(simulator, "SimulatedVoices", microphone)  # Sound without the rendering.
    reaction = {"question": True, "say": "No, not at all", "delay": 0.6, "times": 1}
    person = PersonScript(emotion="angry", route="stand", reactions=[reaction])
    world = World([person], sensors=("camera", "microphone"))
    percepts = []

    def watch(tick, item):
        percepts.extend(item.percepts if isinstance(item, Observation) else ())

    plan = Plan(nodalong.load_dialog("greeting"), Conversation())
    run_trial(simulate(world, 0, "percepts", EmotionEstimator()), plan, None, [watch])
    (heard,) = (p for p in percepts if isinstance(p, EmotionScores) and p.modality == "voice")
    assert (heard.person, heard.label) == (1, "angry")

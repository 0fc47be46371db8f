import dataclasses

import numpy as np
import pytest
from msgspec.structs import replace

import nodalong
from nodalong.core.decisions import Phase
from nodalong.core.inbox import OperatorInput
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.conversation import Conversation
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.transcript import Transcript
from nodalong.sim.people.script import PersonScript
from nodalong.sim.sensors.camera import SimulatedCamera


def visitor(**script):
    return World([PersonScript(**script)], sensors=("camera",))


def greet(world, fidelity, recording=None, wait_s=5):
    transcript = Transcript()
    plan = Plan(nodalong.load_dialog("greeting"), Conversation(wait_s=wait_s))
    outcome = run_trial(simulate(world, 0, fidelity), plan, recording, [transcript])
    return outcome, " ".join(line.text for line in transcript.said)


@pytest.mark.parametrize(("answer", "reply"), [("nod", "I am glad"), ("shake", "I am sorry")])
def test_an_answer_is_read_from_rendered_pixels_and_read_again_from_the_recording(
    tmp_path, caplog, answer, reply
):
    world = visitor(route="stand", reactions=[{"question": True, "do": answer}])
    outcome, said = greet(world, "sensors", tmp_path / "trial.mcap")
    assert outcome.name == "completed"
    assert reply in said
    assert nodalong.replay(tmp_path / "trial.mcap", perceive=True).identical
    assert not caplog.records


def test_with_the_frames_blanked_the_robot_sees_nobody(monkeypatch):
    render = SimulatedCamera.read

    def blank(camera, time):
        frame = render(camera, time)
        return replace(frame, color=np.zeros_like(frame.color), depth=np.zeros_like(frame.depth))

    monkeypatch.setattr(SimulatedCamera, "read", blank)
    outcome, said = greet(visitor(route="stand"), "sensors", wait_s=2)
    assert (outcome.name, said) == ("no_show", "")


def test_the_stand_lasts_as_long_as_it_is_set_to_and_a_withheld_guess_is_not_spoken():
    phases, transcript = {}, Transcript()

    def watch(tick, item):
        if isinstance(item, Phase):
            phases[item.name] = item.time

    plan = Plan(nodalong.load_dialog("walk-up"), WalkUp(stand_s=10, respond=False))
    outcome = run_trial(
        simulate(World([PersonScript()]), 0, "percepts"), plan, None, [watch, transcript]
    )
    assert outcome.name == "completed"
    assert list(phases) == ["prompt", "walk", "stand", "leave"]
    assert phases["leave"] - phases["stand"] == pytest.approx(10)
    assert [line.text for line in transcript.said] == [WalkUp().prompt, WalkUp().farewell]


def test_stop_cuts_the_robot_off_in_mid_sentence():
    setup = simulate(visitor(route="stand"), 0, "percepts")
    setup.rig.clock.timeout(2).callbacks.append(lambda _: setup.inbox.put(OperatorInput(2, "stop")))
    transcript = Transcript()
    outcome = run_trial(setup, Plan(nodalong.load_dialog("greeting")), None, [transcript])
    assert (outcome.name, outcome.time) == ("stopped", 2)
    assert transcript.said[-1].cut_off


def test_what_the_witness_tells_the_recording_changes_no_decision(tmp_path):
    world = visitor(reactions=[{"question": True, "do": "nod"}])
    plan, transcripts = Plan(nodalong.load_dialog("greeting")), [Transcript(), Transcript()]
    run_trial(simulate(world, 3, "percepts"), plan, tmp_path / "a.mcap", transcripts[:1])
    run_trial(
        dataclasses.replace(simulate(world, 3, "percepts"), witness=None),
        plan,
        None,
        transcripts[1:],
    )
    assert transcripts[0].lines == transcripts[1].lines
    assert transcripts[0].cues

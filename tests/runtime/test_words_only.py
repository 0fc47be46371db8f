import pytest

import nodalong
from nodalong.api.live import plan_for
from nodalong.core.inbox import SensorNote
from nodalong.rigs.building import build
from nodalong.runtime.loop import run_trial
from nodalong.runtime.transcript import Transcript

PERSON = {"route": "stand", "population": "still"}


@pytest.mark.parametrize(("slow", "times"), [("camera", 1), ("other", 0)])
def test_the_robot_asks_for_words_once_unless_another_camera_sees(tmp_path, slow, times):
    rig = nodalong.RigFile(sensors={"camera": "simulated-camera"}, people=[PERSON])
    setup, transcript = build(rig, seed=0, paced=False), Transcript()
    setup.inbox.put(SensorNote(slow, 0.0, "too few frames", words_only=True))
    plan = plan_for(nodalong.Dialog(steps=[{"wait": 3}, {"ask": "Tea?"}]), "conversation", None, 0)
    run_trial(setup, plan, tmp_path / "a.mcap", [transcript])
    assert sum("answer me aloud" in line.text for line in transcript.said) == times
    assert f"{slow}: too few frames" in [line.text for line in transcript.lines]
    assert nodalong.replay(tmp_path / "a.mcap").identical


@pytest.mark.parametrize("kind", ["hot_joints", "limp_joints", "stuck_joints", "resting_robot"])
def test_a_fault_of_the_motors_ends_a_simulated_trial_too(kind):
    rig = nodalong.RigFile(faults=[{"kind": kind, "start": 1}])
    plan = plan_for(nodalong.Dialog(steps=[{"wait": 3}]), "conversation", None, 0)
    outcome = run_trial(build(rig, seed=0, paced=False), plan)
    assert (outcome.name, round(outcome.time)) == ("robot_failed", 1)

import pytest

import nodalong
from nodalong.api.live import plan_for
from nodalong.core.decisions import Phase, Step
from nodalong.core.inbox import OperatorInput
from nodalong.records.study.facts import facts_in
from nodalong.rigs.building import simulate
from nodalong.rigs.participant import participant
from nodalong.rigs.rig_file import World
from nodalong.runtime.loop import run_trial
from nodalong.runtime.transcript import Transcript

LONG = "This line of the operator's goes on for longer than a dialog waits for its own. " * 5


def steered(plan, recording, moment, *inputs):
    person = participant(plan_for(None, "walk-up", None, 0).protocol, "neutral", 0, "nothing")
    setup = simulate(World([person.model_copy(update={"start": 2.6, "walks": 0.5})]), 0, "percepts")
    transcript = Transcript()

    def wizard(tick, item):
        if moment(item):
            for kind, value in inputs:
                setup.inbox.put(OperatorInput(item.time, kind, value))

    outcome = run_trial(setup, plan, recording, [wizard, transcript])
    return outcome, [each.text for each in transcript.said]


def test_a_line_holds_the_dialog_and_loses_no_answer(study, tmp_path):
    plan, recording = plan_for(study / "ready.yaml", "conversation", None, 0), tmp_path / "a.mcap"
    inputs = ("say", LONG), ("cue", "shake"), ("emotion", "sad")
    outcome, said = steered(
        plan, recording, lambda item: isinstance(item, Step) and item.path == "main/1-ask", *inputs
    )
    assert said == ["Ready?", LONG, "Pity."]
    assert (outcome.name, outcome.variables["mood"]) == ("completed", "sad")
    assert nodalong.replay(recording).identical
    assert facts_in(nodalong.Recording(recording), {}).interventions == 3
    nodalong.write_trial_report(recording, tmp_path / "a.html")
    assert "Operator’s inputs</dt><dd>3<" in (tmp_path / "a.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(("given", "guess"), [(["angry"], "angry"), (["angry", ""], "unsure")])
def test_the_walk_up_takes_an_override_until_it_is_lifted(given, guess):
    protocol = {"kind": "walk-up", "start_m": 2.6, "stand_s": 1, "respond": False, "leave_s": 0}
    outcome, _ = steered(
        plan_for(None, protocol, None, 0),
        None,
        lambda item: isinstance(item, Phase) and item.name == "stand",
        *(("emotion", label) for label in given),
    )
    assert outcome.variables["emotion"] == guess
    assert ("emotion_by" in outcome.variables) == (guess == "angry")

"""A study with open conversation, at the operator's terminal."""

import os
import sys

import pytest

import nodalong
from nodalong.cli import operator
from nodalong.rigs.building import build
from nodalong.rigs.rig_file import RigFile

DIALOG = "steps: [{reply: Greet., fallback: Hello., approve: true, result: result}]"
RIG = {"sensors": {"camera": "simulated-camera"}, "language_model": ["Good day."]}


@pytest.fixture
def study(design):
    def write(**changes):
        talk = {"protocol": "conversation", "collect_only": 0, "dialog": "greet.yaml", "rig": RIG}
        folder = design(**talk | changes)
        (folder / "greet.yaml").write_text(DIALOG)
        nodalong.enroll(folder, {}, consent=True)
        return folder

    return write


@pytest.mark.skipif(sys.platform == "win32", reason="a pipe stands in for the terminal")
@pytest.mark.parametrize(("key", "result"), [("+", "generated"), ("-", "rejected")])
def test_the_operator_approves_a_line_at_the_terminal(study, monkeypatch, key, result):
    reading, writing = os.pipe()
    with os.fdopen(writing, "w") as keyboard:
        print(key, file=keyboard)
    with os.fdopen(reading) as terminal, nodalong.open_visit(study()) as visit:
        monkeypatch.setattr(sys, "stdin", terminal)
        monkeypatch.setattr(operator, "ask", lambda _: "")
        operator.operate(visit, 1)
    assert visit.log.takes[0].facts.variables["result"] == result


def test_a_trial_without_transcripts_is_not_replayed_even_if_nobody_spoke(study):
    folder = study(record={"transcripts": False})
    (folder / "greet.yaml").write_text("steps: [{ask: 'Well?', yes: Good., no: Pity.}]")
    with nodalong.open_visit(folder) as visit:
        take = visit.run_next()
    with pytest.raises(nodalong.InputError, match="`transcripts` was off"):
        nodalong.replay(visit.folder / take.file_name)


def test_a_rig_that_only_hears_does_not_wait_to_see_someone():
    rig = RigFile(sensors={"microphone": "simulated-microphone"}, recogniser="external")
    assert [given.value for given in build(rig, seed=0, paced=False).inbox.drain()] == ["arrive"]

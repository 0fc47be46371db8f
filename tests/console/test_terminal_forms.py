"""Forms on the participant's screen, for an operator at a terminal."""

import json

import pytest
from typer.testing import CliRunner

from nodalong.cli import operator, screen
from nodalong.cli.commands.study import app
from nodalong.hardware.screen.server import screen_page
from nodalong.records.study.folder import StudyFolder


@pytest.fixture
def terminal(study, monkeypatch):
    """Runs a command. Each time that it waits for the screen, the next of `replies` is given."""
    spec = json.loads((study / "study.yaml").read_text()) | {"rig": "rig.yaml"}
    (study / "study.yaml").write_text(json.dumps(spec))
    (study / "ready.yaml").write_text(json.dumps({"steps": ["Hi."]}))
    rig = {"screen": "browser", "sensors": {"camera": "simulated-camera"}}
    (study / "rig.yaml").write_text(json.dumps(rig))
    monkeypatch.setattr(operator, "at_terminal", lambda: True)
    monkeypatch.setattr(screen, "_CLEARING_S", 0)
    page = screen_page("127.0.0.1", 0)

    def run(command, *more, replies, typed=""):
        def touch(*_):
            if (reply := replies.pop(0)) is KeyboardInterrupt:
                raise reply
            page.take_answer(page.view.id, reply)

        monkeypatch.setattr(screen, "wait", touch)
        result = CliRunner().invoke(app, ["study", command, str(study), *more], input=typed)
        assert not replies and "forms" not in page.view.content
        return result

    return run


def test_consent_and_forms_go_to_the_screen(terminal, study):
    folder = StudyFolder(study)
    assert "did not consent" in str(terminal("enroll", replies=[{"button": 1}]).exception)
    assert folder.ids() == []
    terminal("enroll", replies=[{"button": 0}, {"answers": {"hand": "left"}}])
    assert folder.participant("P01").answers == {"hand": "left"}
    done = terminal("run", "--trials", "1", replies=[{"answers": {"fun": "much"}}], typed="\n\n")
    assert done.exit_code == 0 and "Fun?" not in done.output
    assert folder.log("P01", True).takes[0].answers == {"fun": "much"}


def test_a_form_that_is_taken_back_is_typed_instead(terminal, study):
    terminal("enroll", replies=[{"button": 0}, KeyboardInterrupt], typed="right\n")
    assert StudyFolder(study).participant("P01").answers == {"hand": "right"}

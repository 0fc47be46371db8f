import pytest

import nodalong
from nodalong.records.recording.reader import Recording

TALK = {"protocol": "conversation", "collect_only": 0, "dialog": "name.yaml", "trials": 2}
DIALOG = """
steps:
  - {ask_open: "What is your name?", pick: name, store: name, retries: 3}
  - {reply: "Greet {name}.", fallback: Hello.}
"""
RIG = {
    "sensors": {"camera": "simulated-camera", "ears": "simulated-ears"},
    "recogniser": "base",
    "language_model": "http://127.0.0.1:9/v1",
}


@pytest.fixture
def study(design):
    def write(**changes):
        folder = design(**TALK | changes)
        (folder / "name.yaml").write_text(DIALOG)
        return folder

    return write


def everything_in(folder):
    recordings = (Recording(path) for path in folder.rglob("*.mcap"))
    texts = (path.read_bytes() for path in folder.rglob("*") if path.is_file())
    return repr([*texts, *(list(recording.entries()) for recording in recordings)])


def test_the_consent_and_the_ethics_sheet_say_what_becomes_of_words(study):
    folder = study(rig=RIG)
    nodalong.enroll(folder, {}, consent=True)
    assert "is stored until I withdraw" in everything_in(folder)
    sheet = nodalong.report_study(folder).report.read_text("utf-8")
    for told in ("may identify me", "sent to http://127.0.0.1:9/v1", "A language model writes"):
        assert told in sheet
    assert "sends nothing" not in sheet


@pytest.mark.parametrize("transcripts", [True, False])
def test_a_name_is_stored_only_with_transcripts_and_until_withdrawal(study, transcripts):
    folder = study(record={"transcripts": transcripts}, rehearsal={"people": {"still": 1}})
    person = nodalong.enroll(folder, {}, consent=True).id
    with nodalong.open_visit(folder, person) as visit:
        assert visit.run_next().facts.variables["name"]
    nodalong.export_study(folder)
    assert ("Alex" in everything_in(folder)) == transcripts
    nodalong.withdraw(folder, person)
    assert "Alex" not in everything_in(folder)

"""An error names the page's controls in the console, and options and keys in a terminal."""

import json
import pickle
import re

import pytest

import nodalong

TERMINAL_TALK = re.compile(r"--\w|\b(e\d+|sex|eysenck)\b|`")
GOOD = {"sex": "male", "eysenck": "3"}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """The walk-up study, in which every row of male introverts is taken."""
    nodalong.init_study(study := tmp_path_factory.mktemp("words") / "walks")
    for code in "abcd":
        nodalong.enroll(study, GOOD, consent=True, code=code)
    with nodalong.serve_console(study) as serving:
        yield serving


@pytest.mark.parametrize(
    ("answers", "more", "in_terminal", "on_page", "marked"),
    [
        (GOOD, {"consent": False}, "--consent", "“I consent”", []),
        ({"sex": "male", "e1": "3"}, {}, "no answer to e2", "that are marked", ["e2"]),
        (GOOD | {"age": "7"}, {}, "age: '7'", "“Age in years”: '7'", ["age"]),
        (GOOD | {"sex": "other"}, {}, "--stratum", "“Sex” leads to no stratum", []),
        (GOOD, {}, "--stratum", "choose a Stratum that has room", []),
        (GOOD, {"code": "A"}, "the code 'A'", "P01 already has the Lab code", []),
        (GOOD | {"e99": "1"}, {}, "unknown question 'e99'", "Reload the page", []),
    ],
)
def test_a_refused_enrolment(served, client, answers, more, in_terminal, on_page, marked):
    given = {"consent": True} | more
    with pytest.raises(nodalong.InputError, match=in_terminal) as raised:
        nodalong.enroll(served.desk.folder, answers, **given)
    assert on_page in pickle.loads(pickle.dumps(raised.value)).on_page  # As from the other process.
    fields = {f"answer:{key}": value for key, value in answers.items()} | given
    reply = json.loads(client.do("enrol", **fields | {"consent": "yes" * given["consent"]}).text)
    assert on_page in reply["error"] and not TERMINAL_TALK.search(reply["error"])
    assert reply["questions"][:1] == marked


def test_a_code_or_a_full_stratum_is_refused_before_the_screen_asks_anything(client):
    assert "Lab code" in client.do("screen-enrol", code=" b ").text
    assert "has room" in client.do("screen-enrol", stratum="male+introvert").text
    assert json.loads(client.get("/state").text)["screen"] == {}


def test_a_changed_design_points_to_the_box_for_the_reason(study, recorded, client_of):
    (study / "ready.yaml").write_text("steps: [New.]")
    with pytest.raises(nodalong.InputError, match="--amend"), nodalong.open_visit(study, "P01"):
        pass
    with nodalong.serve_console(study) as serving:
        client = client_of(serving.url)
        refusal = json.loads(client.do("start", participant="P01").text)["error"]
        assert "“Reason for the change”" in refusal and not TERMINAL_TALK.search(refusal)
        assert '"Reason for the change"' in client.get("/panel", participant="P01").text


def test_a_link_from_before_a_restart_says_what_to_do(client):
    reply = client.get("/", token="old")
    assert reply.status == 401 and "Open the new link" in reply.text

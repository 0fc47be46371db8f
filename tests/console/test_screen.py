"""The participant's screen and the wizard's panel, in real Chromium."""

import csv
import json
from pathlib import Path

import pytest
from calmjs.parse import es5
from playwright.sync_api import expect

import nodalong
from nodalong.behaviors.dialog.loading import BUNDLED
from nodalong.console.desk import RunOptions
from nodalong.core.inbox import OperatorInput
from nodalong.hardware import screen
from nodalong.hardware.screen.page import PageView
from nodalong.hardware.screen.server import screen_page
from nodalong.records.study.folder import StudyFolder
from nodalong.rigs.rig_file import RigFile
from tests.console.conftest import PATIENCE_MS, Client

# What Chrome 44 lacks, although it is not syntax.
TOO_NEW = ("fetch(", "Promise", ".append(", ".includes(", "Object.assign", "replaceChildren")
TOO_NEW += ("URLSearchParams", "var(--", "display: grid", "gap:", "inset:", "clamp(", ":has(")


@pytest.fixture
def tablet(browser):
    problems = []
    with browser.new_context(viewport={"width": 1280, "height": 800}, has_touch=True) as tabs:
        tabs.set_default_timeout(PATIENCE_MS)
        tabs.on("weberror", lambda failure: problems.append(failure.error))
        page = tabs.new_page()
        page.goto(screen_page("127.0.0.1", 0).url)
        yield page
    assert not problems


def test_the_page_suits_chrome_44():
    files = {
        path.suffix: path.read_text() for path in Path(screen.__file__).parent.glob("screen.*")
    }
    assert es5(files[".js"]).children()
    with pytest.raises(SyntaxError):
        es5("var add = (a, b) => a + b;")
    assert [feature for feature in TOO_NEW if feature in files[".js"] + files[".css"]] == []


def test_the_screen_has_its_own_token_and_leads_nowhere(served):
    page, touched = screen_page("127.0.0.1", 0), []
    origin, _, token = page.url.rstrip("/").rpartition("/")
    visitor, console = Client(f"{origin}/?token="), Client(served.url)
    assert origin.startswith("http://127.0.0.1:")
    assert [visitor.get(path).status for path in ("/", f"/{console.token}/", "/news")] == [401] * 3
    paths = "state", "review", "server.py", "../state", "picture/0"
    assert [visitor.get(f"/{token}/{path}").status for path in paths] == [404] * 5
    assert console.get("/state", token=token).status == 401

    page.show(view := PageView({"buttons": ["A"]}, answer=touched.append))
    json_ = {"Content-Type": "application/json"}
    tries = "earlier", view.id, view.id
    assert [visitor.get(f"/{token}/answer/{v}", json_, b"0").status for v in tries] == [
        400,
        200,
        400,
    ]
    assert touched == [0]


def test_the_quiz_is_played_by_touch_and_replays(tablet, tmp_path):
    items = list(csv.DictReader((BUNDLED / "quiz/items.csv").read_text().splitlines()))
    rig = RigFile.model_validate(
        {
            "screen": "browser",
            "sensors": {"camera": "simulated-camera"},
            "people": [{"route": "stand", "population": "still"}],
        }
    )
    session = nodalong.Desk(tmp_path, RunOptions("quiz", rig)).start()
    for turn in range(3):
        expect(tablet.locator("button:enabled")).to_have_count(3)
        (item,) = (each for each in items if each["prompt"] == tablet.inner_text(".text"))
        assert tablet.locator(".picture").count() == bool(item["picture"])
        wrong = next(item[key] for key in "abc" if item[key] != item["right"])
        tablet.get_by_role("button", name=wrong if turn == 1 else item["right"]).tap()
    expect(tablet.locator(".text")).to_have_text("2 of 3")
    assert session.wait(60) and session.result == "completed"
    assert nodalong.replay(session.recording).identical
    nodalong.write_trial_report(session.recording, report := tmp_path / "report.html")
    html = report.read_text(encoding="utf-8")
    assert html.count('class="touched"') == 3 and 'src="data:image/jpeg;base64,/9j/' in html


def test_consent_and_questionnaires_stay_off_the_console(page, tablet, study):
    page.get_by_role("link", name="Enrol someone").click()
    for answer in ("I do not consent", "I consent"):
        assert StudyFolder(study).ids() == []
        page.get_by_role("button", name="Ask on the participant").click()
        tablet.get_by_role("button", name=answer).tap()
        expect(tablet.get_by_role("button", name=answer)).to_have_count(0)
    tablet.get_by_role("button", name="Done").tap()
    expect(tablet.locator(".unanswered")).to_contain_text("Hand")
    tablet.get_by_role("radio", name="left").tap()
    tablet.get_by_role("button", name="Done").tap()

    page.get_by_label("Render the cameras").uncheck()
    page.get_by_role("button", name="Start trial-01").click()
    expect(page.locator("#lines")).to_contain_text("Ready?")
    page.get_by_label("Words that the person said").fill("no")
    page.get_by_role("button", name="Inject").click()
    page.get_by_role("button", name="Ask on the screen").click()
    tablet.get_by_role("radio", name="much").tap()
    assert not {"P01", "happy", "sad"} & set(tablet.inner_text("body").split())
    tablet.get_by_role("button", name="Done").tap()
    expect(tablet.locator(".text")).to_have_text("Thank you.")
    folder = StudyFolder(study)
    assert folder.participant("P01").answers == {"hand": "left"}
    assert folder.log("P01", True).takes[0].answers == {"fun": "much"}


def test_the_wizard_runs_a_trial_from_the_keyboard(page, study):
    panel = {"<b>Tale</b>": {"key": "1", "say": "Once upon a time. " * 40}}
    panel["Finish"] = {"key": "F2", "end": "told"}
    (study / "ready.yaml").write_text(json.dumps({"panel": panel}))
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    page.goto(page.url.replace("/?", "/live?participant=P01&"))
    page.get_by_label("Render the cameras").uncheck()
    page.get_by_role("button", name="Start trial-01").click()
    expect(page.locator("#buttons")).to_contain_text("<b>Tale</b>")
    for key, then in ("1", "Once upon"), ("Backspace", "cuts the line off"), ("F2", "told"):
        page.keyboard.press(key)
        expect(page.locator("#lines")).to_contain_text(then)
    expect(page.locator("#last")).to_contain_text("told")
    (recording,) = study.rglob("*.mcap")
    given = nodalong.Recording(recording).items(OperatorInput)
    assert [each.kind for each in given] == ["press", "cut", "press"]
    assert nodalong.replay(recording).identical

"""In real Chromium: what is recorded is what the operator sees."""

import json

import pytest
from playwright.sync_api import expect

import nodalong
from nodalong.core.inbox import OperatorInput


@pytest.fixture
def live(page, served):
    """Open a person's Live page, in a tab of its own."""

    def open_tab(person):
        tab = page.context.new_page()
        tab.add_init_script("sessionStorage.rendered = false; sessionStorage.played = true")
        tab.goto(served.url.replace("/?", f"/live?participant={person}&"))
        return tab

    return open_tab


def press(page, name):
    page.get_by_role("button", name=name).click()


def takes(study):
    return nodalong.open_study(study).visits()[0][1].takes


def edit(study, change):
    design = json.loads((study / "study.yaml").read_text(encoding="utf-8"))
    change(design)
    (study / "study.yaml").write_text(json.dumps(design), encoding="utf-8")


@pytest.fixture
def two_items(study):
    edit(study, lambda design: design["forms"]["after_trial"][0]["items"].update(why="Why?"))


def test_start_saves_a_self_report_and_the_rest_can_follow(two_items, recorded, live, study):
    page = live("P01")
    page.get_by_label("much").check()
    press(page, "Start trial-02")
    expect(page.locator("#wizard")).to_be_visible()
    assert takes(study)[0].answers == {"fun": "much"}
    page.keyboard.press("Escape")
    page.get_by_text("Enter the self-report of trial-01").click()
    expect(page.get_by_label("much")).to_be_checked()
    page.get_by_label("Why?").fill("It nodded")
    press(page, "Save answers")
    expect(page.locator(".questions")).to_have_count(0)
    assert takes(study)[0].answers == {"fun": "much", "why": "It nodded"}


def test_leaving_the_page_saves_a_self_report(recorded, live, study):
    page = live("P01")
    page.get_by_label("much").check()
    page.locator("nav").get_by_role("link", name="Review").click()
    expect(page.locator("table")).to_contain_text("trial-01")
    assert takes(study)[0].answers == {"fun": "much"}


def test_a_stale_action_is_refused_and_the_panel_refreshes(live, study):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    stale, other = live("P01"), live("P01")
    expect(stale.locator("#next")).to_contain_text("trial-01")
    other.get_by_text("Skip this one").click()
    other.locator("[data-do=skip] [name=reason]").fill("late")
    press(other, "Skip")
    expect(other.locator("#next")).to_contain_text("trial-02")
    press(stale, "Start trial-01")
    expect(stale.locator("#toast")).to_contain_text("out of date")
    expect(stale.locator("#next")).to_contain_text("trial-02")
    assert takes(study) == []


def test_start_runs_a_studys_edited_dialog_or_shows_what_is_needed(live, study, served):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    page = live("P01")
    expect(page.locator("#next")).to_contain_text("trial-01")
    (study / "ready.yaml").write_text("steps: [{sya: New.}]")
    press(page, "Start trial-01")
    expect(page.locator("#toast")).to_contain_text("line 1")
    (study / "ready.yaml").write_text("steps: [{end: edited}]")
    press(page, "Start trial-01")
    expect(page.locator("#last")).to_contain_text("edited")
    (study / "ready.yaml").write_text("steps: [Newer.]")
    press(page, "Start trial-02")
    expect(page.get_by_label("Reason for the change")).to_be_visible()


def test_typing_goes_on_after_a_line_is_sent(live, study, served):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    page = live("P01")
    press(page, "Start trial-01")
    box = page.get_by_label("A line for the robot")
    box.press_sequentially("One.\nSo lovely.\nAll y")
    expect(page.locator("#lines")).to_contain_text("So lovely.")
    page.keyboard.type("ours, Lady")
    expect(box).to_have_value("All yours, Lady")
    served.desk.close()
    given = nodalong.Recording(served.desk.session.recording).items(OperatorInput)
    assert [(each.kind, each.value) for each in given][:-1] == [
        ("say", "One."),
        ("say", "So lovely."),
    ]
    assert takes(study)[0].facts.outcome == "stopped"


def test_enrolling_during_a_trial_shows_the_new_pseudonym(page, study, served):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    served.desk.start("P01", played=True)
    page.goto(served.url.replace("/?", "/enrol?"))
    page.get_by_label("I consent").check()
    page.get_by_label("right").check()
    press(page, "Enrol")
    expect(page.locator("#panel")).to_contain_text("Another trial is running")
    expect(page.locator("#panel h2").first).to_contain_text("P02")
    assert "P01" not in page.locator("main").inner_text() and "participant=P02" in page.url


def test_nothing_of_a_withdrawn_person_stays_on_live(live, study, served, client):
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    page = live("P01")
    press(page, "Start trial-01")
    expect(page.locator("#lines")).to_contain_text("Ready?")
    page.keyboard.press("Escape")
    expect(page.locator("#last")).to_be_visible()
    nodalong.withdraw(study, "P01")
    expect(page.locator("#panel")).to_contain_text("Who is here?")
    expect(page.locator("#lines")).to_be_empty()
    assert "P01" not in page.locator("body").inner_text() + client.get("/state", seen="").text


def test_a_stratum_that_has_gone_is_a_named_problem(live, study):
    edit(study, lambda design: design.update(strata={"hand": ["left", "right"]}))
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    edit(study, lambda design: design.update(strata={"hand": ["right"]}))
    panel = live("P01").locator("#panel")
    expect(panel).to_contain_text("no longer has a row for P01, who was given row 1 of left")
    expect(panel).not_to_contain_text("Nothing is missing")


def test_the_label_shown_is_the_label_saved(recorded, page, served):
    page.goto(served.url.replace("/?", "/review?"))
    page.get_by_role("link", name="trial-01").click()
    menu = page.get_by_label("Label for training")
    menu.evaluate(
        """menu => { for (const label of ["sad", "angry"]) {
            menu.value = label; menu.dispatchEvent(new Event("change", { bubbles: true })); } }"""
    )
    expect(page.locator("#toast")).to_contain_text("saved")
    assert menu.input_value() == nodalong.review_of(recorded).label == "angry"
    page.get_by_role("link", name="All trials").click()
    expect(page.locator("table")).to_contain_text("corrected to angry")
    nodalong.correct_label(recorded, "happy")
    page.go_back()
    expect(menu).to_have_value("happy")
    (recorded.with_suffix(".review") / "review.json").write_text("{")
    page.reload()
    expect(page.locator(".warning")).to_contain_text("review.json is damaged")
    expect(page.locator(".transcript")).to_contain_text("Ready?")

"""A study day in real Chromium."""

from playwright.sync_api import expect

import nodalong
from nodalong.core.inbox import OperatorInput

NOTE = "A <b>late</b> answer & a smile"


def test_a_study_day(page, study):
    page.get_by_role("link", name="Enrol someone").click()
    page.get_by_label("I consent").check()
    page.get_by_role("button", name="Enrol").click()
    expect(page.locator(".unanswered")).to_contain_text("Hand")
    page.get_by_label("left").check()
    page.get_by_role("button", name="Enrol").click()

    page.get_by_label("I play the person").check()
    page.get_by_label("Render the cameras").uncheck()
    page.get_by_role("button", name="Start trial-01").click()
    expect(page.locator("#tree .lit")).to_contain_text("Ready?")
    page.reload()
    expect(page.locator("#lines")).to_contain_text("Ready?")
    expect(page.locator("#health [data-sensor=camera]")).to_contain_text("Hz")
    page.locator("#wizard").get_by_role("button", name="angry").click()
    expect(page.locator("#emotion")).to_have_text("angry, by the operator")
    page.locator("#wizard").get_by_role("button", name="shake").click()
    page.get_by_label("much").check()
    page.get_by_role("button", name="Save answers").click()
    expect(page.locator(".questions")).to_have_count(0)
    expect(page.locator("#count")).to_have_text("1 of 2 trials")

    page.get_by_role("button", name="Start trial-02").click()
    page.get_by_label("A line for the robot").fill("Typing does not block the key")
    page.keyboard.press("Escape")
    expect(page.locator("#last")).to_contain_text("trial-02: dropped (stopped")

    page.locator("nav").get_by_role("link", name="Review").click()
    page.get_by_role("link", name="trial-01").click()
    page.locator(".transcript li", has_text="Pity.").click()
    expect(page.locator("#tree .lit")).to_contain_text("Pity.")
    expect(page.locator("#tree [data-path='main/1-ask/no'] > small")).to_contain_text("shake at")
    page.get_by_label("Note", exact=True).press_sequentially(NOTE)
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("#remarks figcaption")).to_have_text(NOTE)
    page.get_by_role("button", name="Save snapshot").click()
    expect(page.locator("#remarks img")).not_to_have_js_property("naturalWidth", 0)
    page.get_by_label("Label for training").select_option("surprised")
    expect(page.locator("#toast")).to_contain_text("saved")
    page.get_by_role("link", name="All trials").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="Export").click()

    page.goto(page.url.replace("P01", "P99"))
    expect(page.locator(".warning")).to_contain_text("unknown participant")
    expect(page.locator("#stop")).to_be_visible()

    report = download.value.path().read_text(encoding="utf-8")
    assert "A &lt;b&gt;late" in report and "data:image/png" in report and "token" not in report
    first = next(study.rglob("trial-01*.mcap"))
    given = [(each.kind, each.value) for each in nodalong.Recording(first).items(OperatorInput)]
    assert given == [("emotion", "angry"), ("cue", "shake")]
    assert nodalong.replay(first).identical
    review = nodalong.review_of(first)
    assert review.label == "surprised" and review.remarks[0].time_s > 0
    [(_, log)] = nodalong.open_study(study).visits()
    assert [(take.answers, take.facts.interventions) for take in log.trials] == [
        ({"fun": "much"}, 2)
    ]

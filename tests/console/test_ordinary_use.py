"""What a new user tries first."""

import json
import re

import pytest
from playwright.sync_api import expect

import nodalong

CLIPPED = """[...document.querySelectorAll("main button, main .button")]
  .filter((it) => it.scrollWidth > it.clientWidth + 1 || it.getBoundingClientRect().right > 390)
  .map((it) => it.textContent)"""
TOPS = "labels => labels.map((label) => label.getBoundingClientRect().top)"
HALF_GONE = re.compile(r"Induction: (3000|2\d\d\d) s to go")


def test_a_new_folder_is_made_and_an_edited_dialog_is_read_again(tmp_path):
    (dialog := tmp_path / "d.yaml").write_text("steps: [Old.]")
    desk = nodalong.Desk(tmp_path / "runs", nodalong.RunOptions(dialog=dialog))
    assert (tmp_path / "runs").is_dir()
    dialog.write_text("steps: [{sya: New.}]")
    with pytest.raises(nodalong.InputError, match="line 1"):
        desk.start()
    dialog.write_text("steps: [New.]")
    assert "New." in nodalong.lines_of(desk.start().plan.dialog)
    desk.close()


def test_a_trials_export_says_whose_it_is(recorded, study, client):
    nodalong.exclude(study, "P01", "knew the aim")
    reply = client.get("/review/export", visit=recorded.relative_to(study).as_posix())
    assert "P01-trial-01" in reply.headers["Content-Disposition"]
    assert "P01, trial-01" in reply.text and "knew the aim" in reply.text


def test_people_can_be_found_and_chosen_and_a_full_study_refuses_first(page, study, client):
    for code in ("oak", "elm"):
        nodalong.enroll(study, {"hand": "left"}, consent=True, code=code)
    with nodalong.open_visit(study, "P01") as visit:
        visit.pause("tea")
    assert "The study is full" in client.get("/enrol").text
    assert "The study is full" in client.do("screen-enrol").text
    page.reload()
    page.get_by_label("Find").fill("paused")
    expect(page.locator("[data-find]:visible")).to_contain_text(["oak"])
    page.get_by_label("Find").fill("ELM")
    expect(page.locator("[data-find]:visible")).to_have_count(1)
    page.get_by_role("link", name="Run").click()
    page.get_by_role("link", name="Choose someone else").click()
    page.get_by_role("link", name="P01").click()
    expect(page.locator("#panel h2").first).to_contain_text("P01 oak")


def test_a_note_is_filed_where_its_typing_began_and_can_be_undone(recorded, page, served):
    page.goto(served.url.replace("/?", "/review?"))
    page.get_by_role("link", name="trial-01").click()
    expect(page.locator("#reasons")).to_contain_text("Good.")
    for part in ("#reasons", ".player", ".axis >> nth=0", ".words:text('Ready?')"):
        expect(page.locator(part)).to_be_in_viewport(ratio=1)
    page.locator("#seek").fill("1")
    page.get_by_label("Note", exact=True).fill("Here")
    page.locator("#seek").fill("2")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("#remarks [data-seek]")).to_have_text("1.0 s")

    page.get_by_role("button", name="Undo").click()  # Its words and its moment come back.
    expect(page.get_by_label("Note", exact=True)).to_have_value("Here")
    assert nodalong.review_of(recorded).remarks == []
    page.get_by_role("button", name="Add note").click()
    page.get_by_role("button", name="Erase this note").click()
    expect(page.locator(".undo")).to_contain_text("Erased the note at 1.0 s")
    page.reload()
    page.get_by_role("button", name="Undo").click()
    expect(page.locator("#remarks figcaption")).to_have_text("Here")


def test_no_page_scrolls_sideways_on_a_phone(recorded, page, served, study):
    page.set_viewport_size({"width": 390, "height": 800})
    trial = f"/review/trial?recording={recorded.relative_to(study).as_posix()}&"
    for path in ("/?", "/enrol?", "/review?", trial, "/live?participant=P01&"):
        page.goto(served.url.replace("/?", path))
        expect(page.locator("main .card").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)
        assert page.evaluate(CLIPPED) == [], path
    (exported := study / "visit.html").write_bytes(nodalong.visit_report(study, "P01"))
    page.route("**/exported", lambda asked: asked.fulfill(path=exported))
    page.goto(served.url.partition("?")[0] + "exported")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390


def test_the_induction_is_timed_on_after_a_save_and_a_reload(recorded, page, served, study):
    design = json.loads((study / "study.yaml").read_text(encoding="utf-8"))
    for condition in design["conditions"].values():
        condition["induction"] = {"text": "Think.", "seconds": 6000}
    design["forms"]["after_trial"].append({"use": "nasa-tlx"})
    (study / "study.yaml").write_text(json.dumps(design), encoding="utf-8")
    with nodalong.open_visit(study, "P01", amend="timed"):
        pass
    page.clock.set_fixed_time(1_800_000_000)
    page.goto(served.url.replace("/?", "/live?participant=P01&"))
    page.get_by_role("button", name="Time the induction").click()
    page.clock.set_fixed_time(1_800_003_000)

    tops = page.locator("[data-item=tlx_effort] label").evaluate_all(TOPS)
    assert len(tops) == 21 and len(set(tops)) == 1  # A scale is one row.
    page.get_by_label("much").check()
    page.get_by_label("workload score").fill("lots")
    page.get_by_role("button", name="Save answers").click()
    expect(page.locator(".unanswered")).to_contain_text("workload score")
    page.get_by_label("workload score").fill("40")
    page.get_by_role("button", name="Save answers").click()
    expect(page.locator(".questions")).to_have_count(0)
    expect(page.locator(".timer")).to_have_text(HALF_GONE)
    page.reload()
    expect(page.locator(".timer")).to_have_text(HALF_GONE)

    page.evaluate("query.set('token', 'from before a restart')")
    expect(page.locator("#lost")).to_contain_text("Open the new link")


def test_an_emotion_after_the_stand_is_shown_as_too_late(study, served, page):
    design = json.loads((study / "study.yaml").read_text(encoding="utf-8"))
    design["protocol"] = {"kind": "walk-up", "start_m": 2.6, "stand_s": 0.5, "prompt": "Come."}
    (study / "study.yaml").write_text(json.dumps(design), encoding="utf-8")
    nodalong.enroll(study, {"hand": "left"}, consent=True)
    session = served.desk.start("P01", played=True)
    page.goto(served.url.replace("/?", "/live?"))
    expect(page.get_by_text("Too late for an emotion")).to_be_visible()
    page.locator("#wizard").get_by_role("button", name="angry").click()
    expect(page.locator("#toast")).to_contain_text("too late")
    assert session.monitor.glance().override == ""

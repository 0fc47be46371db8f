"""What a new user tries first."""

import pytest
from playwright.sync_api import expect

import nodalong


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
    assert "The study is full" in client.get("/enrol").text
    page.reload()
    page.get_by_label("Find").fill("ELM")
    expect(page.locator("[data-find]:visible")).to_have_count(1)
    page.get_by_role("link", name="Run").click()
    page.get_by_role("link", name="Choose someone else").click()
    page.get_by_role("link", name="P01").click()
    expect(page.locator("#panel h2").first).to_contain_text("P01 oak")


def test_a_note_is_filed_where_its_typing_began(recorded, page, served):
    page.goto(served.url.replace("/?", "/review?"))
    page.get_by_role("link", name="trial-01").click()
    page.locator("#seek").fill("1")
    page.get_by_label("Note", exact=True).fill("Here")
    page.locator("#seek").fill("2")
    page.get_by_role("button", name="Add note").click()
    expect(page.locator("#remarks [data-seek]")).to_have_text("1.0 s")


def test_no_page_scrolls_sideways_on_a_phone(recorded, page, served, study):
    page.set_viewport_size({"width": 390, "height": 800})
    trial = f"/review/trial?recording={recorded.relative_to(study).as_posix()}&"
    for path in ("/?", "/enrol?", "/review?", trial, "/live?participant=P01&"):
        page.goto(served.url.replace("/?", path))
        expect(page.locator("main .card").first).to_be_visible()
        assert page.evaluate("document.documentElement.scrollWidth") <= 390, path
        expect(page.locator("#stop")).to_be_in_viewport(ratio=1)

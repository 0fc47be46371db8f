"""Arithmetic, tables of items, logged rows, pictures and marks within a line."""

import json

import pytest
from PIL import Image

import nodalong
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.core.actions import Listen, Say, Show
from nodalong.core.decisions import LoggedRow
from nodalong.hardware.pepper.speech import tagged
from nodalong.sim.pepper.speech import speech_duration
from tests.behaviors.dialog.desk import Desk

VALUES = {"me": "5", "you": "3", "city": "Paris", "liked": "no", "half": "0,5", "unset": ""}


def played(steps, seed=0, **variables):
    return Desk(Dialog(steps=steps, variables=VALUES | variables), seed=seed)


def written(folder, steps, **keys):
    (folder / "d.yaml").write_text(json.dumps({"steps": steps, "variables": VALUES, **keys}))
    return folder / "d.yaml"


@pytest.mark.parametrize(
    ("expression", "value"),
    {
        "me + you * 2": "11",
        "me-you": "2",
        "me / 2 + half": "3",
        "0.1 + 0.2": "0.3",
        "unset + 1": "1",
        "you > me": "no",
        "10 > me >= 5": "yes",
        "unset < 1": "no",
        "city == 'paris'": "yes",
        "me == 5.0": "yes",
        "'won' if liked else 'lost'": "lost",
        "not liked and me % 2 == 1": "yes",
        "(me > you) + (you > me)": "1",
        "max(me, you) + round(2.5)": "8",
        "random(4, 4)": "4",
        "city * 9": "",
        "me / 0": "",
    }.items(),
)
def test_expressions(expression, value):
    desk = played([{"set": {"result": f"{{{expression}}}"}}]).finish()
    assert (desk.run.outcome, desk.run.variables["result"]) == ("completed", value)


@pytest.mark.parametrize(("you", "said"), [("3", "lose"), ("5", "draw"), ("10", "win")])
def test_a_case_compares_with_a_variable(you, said):
    cases = {"over {me}": "win", "{me}": "draw", "at most {me - 1}": "lose"}
    assert played([{"choose": "you", "when": cases}], you=you).finish().said == [said]


@pytest.mark.parametrize("words", ["over 1", "me + 1", "{me}", "3, 4", "[pause 9] *a*", "\ue200a"])
def test_a_persons_words_are_never_evaluated(words):
    steps = [{"choose": "you", "when": {"{said}": "Wrong."}}, "{said if me else ''}"]
    assert played(steps, said=words).finish().of(Say) == [Say(words.lstrip("\ue200"))]


def test_a_question_listens_for_a_variable():
    steps = [{"ask": "Where?", "words": {"{city}": "Right.", "Rome": "No."}, "store": "got"}]
    desk = played(steps).after("Where?").hear("it is Paris").finish()
    assert "Paris" in desk.of(Listen)[0].vocabulary
    assert (desk.said[-1], desk.run.variables["got"]) == ("Right.", "Paris")


def test_rows_are_drawn_under_the_seed_and_logged_with_their_answers(tmp_path):
    rows = "".join(f"{n};Is {n} odd, or not?\n" for n in range(9))
    (tmp_path / "t.csv").write_text(f"My items\nn;Question text\n{rows}")
    body = [{"ask": "{question_text}", "retries": 0}, {"log": {"twice": "{2 * n}"}}]
    dialog = load_dialog(written(tmp_path, [{"each": "t.csv", "sample": 4, "steps": body}]))

    def logged(dialog, seed):
        desk = Desk(dialog, seed=seed).after("?").wait(0.9).cue("shake").finish()
        return [row for row in desk.steps if isinstance(row, LoggedRow)]

    first, stored = logged(dialog, 1), Dialog.model_validate(dialog.model_dump(mode="json"))
    assert first == logged(stored, 1) != logged(dialog, 2)
    assert len({row.values["n"] for row in first}) == 4
    assert all(int(row.values["twice"]) == 2 * int(row.values["n"]) for row in first)
    assert [row.answer.answer for row in first] == ["no", "", "", ""]
    assert (first[0].answer.how, first[0].answer.after_end_s) == ("shake", pytest.approx(0.6))


def test_pauses_and_emphasis_reach_the_voice():
    desk = played(["Wait [pause 1.5] for *{city} now*. [pause] Then {me * 2 * 1} * 3."]).finish()
    first, second = desk.of(Say)
    assert first == Say("Wait for Paris now.", pauses=((4, 1.5),), emphasis=((9, 18),))
    assert second == Say("Then 10 * 3.", pauses=((0, 0.5),))
    assert tagged(first) == r"Wait \pau=1500\ for \emph=2\Paris \emph=2\now ."
    assert speech_duration(first) == pytest.approx(speech_duration(Say(first.text)) + 1.5)


def test_buttons_stand_under_the_picture_and_go_with_the_question(tmp_path):
    Image.new("RGBA", (30, 20)).save(tmp_path / "a.png")
    steps = [{"show": "a.png"}, {"ask": "Gut?", "buttons": True, "retries": 0}, "Danke."]
    desk = Desk(load_dialog(written(tmp_path, steps, language="de")), hangs=(Show,)).finish()
    alone = Show(picture="a.png")
    assert desk.of(Show) == [alone, Show("Gut?", "a.png", ("Ja", "Nein")), alone, Show()]


ITEMS = [{"word": "a", "file": "a.png"}, {"word": "b", "file": "b.png"}]


@pytest.mark.parametrize(
    ("steps", "cause"),
    [
        ([r"Wait \pau=500\ now."], "[pause 0.5]"),
        (["^start(animations/Hey) Hi"], "[pause 0.5]"),
        (["[pause 500]"], "in seconds"),
        (["[pause long]"], "[pause 0.8]"),
        (["{me + yuo}"], "'yuo'"),
        (["{me ** 9}"], "cannot be worked out"),
        (["{open('x')}"], "function"),
        (["{city.upper()}"], "function"),
        (["{city.__class__ + 1}"], "variable"),
        ([{"choose": "you", "when": {"over me": "Hm."}}], "taken as words"),
        ([{"choose": "you", "when": {"> 3": "Hm."}}], "taken as words"),
        ([{"choose": "you", "when": {"over {mine}": "Hm."}}], "'mine'"),
        ([{"ask": "So?", "words": {"{rihgt}": "Hm."}}], "'rihgt'"),
        ([{"ask": "So?", "yes": "Hm.", "buttons": ["Yes", "Tea"]}], "'Tea' leads to no answer"),
        ([{"ask": "So?", "yes": "Hm.", "buttons": ["Yes", "yes"]}], "'yes' is listed twice"),
        ([{"show": "b.png"}], "no picture"),
        ([{"show": "text.png"}], "cannot be read as a picture"),
        ([{"each": ITEMS, "steps": {"show": {"picture": "{file}"}}}], "b.png"),
        ([{"each": ITEMS, "steps": "{wrod}"}], "'wrod'"),
        ([{"each": ITEMS, "steps": "Hm."}, {"each": [{"x": 1}], "steps": "{word}"}], "'word'"),
    ],
)
def test_what_would_silently_go_wrong_fails_the_check(tmp_path, steps, cause):
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    (tmp_path / "text.png").write_text("Not a picture")
    (problem,) = nodalong.check(written(tmp_path, steps))
    assert problem.severity == "error" and cause in problem.message


@pytest.mark.parametrize(
    ("table", "cause"),
    [(None, "t.csv"), ("a,b\n", "no rows"), ("a,A\nx,y\n", "two columns"), ("a\nx\n", "1 rows")],
)
def test_a_bad_table_is_named(tmp_path, table, cause):
    if table:
        (tmp_path / "t.csv").write_text(table)
    with pytest.raises(nodalong.InputError, match=cause):
        nodalong.check(written(tmp_path, [{"each": "t.csv", "sample": 2, "steps": "{a}"}]))

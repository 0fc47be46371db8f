import re
from functools import cache

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from nodalong import check
from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.loading import bundled_dialogs, load_dialog
from nodalong.behaviors.dialog.markup import marked, spoken
from nodalong.behaviors.dialog.survey import branch_paths, lines_of, outline
from nodalong.behaviors.dialog.text import sentences
from nodalong.core.actions import Eyes, Gesture, Say
from tests.behaviors.dialog.desk import MEANINGS, Desk

load = cache(load_dialog)


@pytest.mark.parametrize("name", bundled_dialogs())
def test_bundled_dialogs_are_clean_and_survive_a_recording(name):
    assert check(name) == []
    stored = Dialog.model_validate(load(name).model_dump(mode="json"))
    assert stored.model_dump() == load(name).model_dump()  # Where its pictures lie is never stored.
    assert stored.pictures or stored == load(name)


def test_the_greeting_has_four_replies():
    desks = [Desk(load("greeting")).after("?").wait(1).cue(c) for c in ("nod", "shake", "smile")]
    assert len({desk.finish().said[-2] for desk in [*desks, Desk(load("greeting"))]}) == 4


@pytest.mark.parametrize("emotion", ["neutral", "happy", "angry", "sad", "unsure"])
@pytest.mark.parametrize(("cue", "confirmed"), [("nod", "yes"), ("shake", "no"), ("smile", "")])
def test_the_walk_up_mirrors_and_recovers_from_a_missed_answer(emotion, cue, confirmed):
    desk = Desk(load("walk-up"), variables={"emotion": emotion})
    desk.after("?").after("?").wait(1).cue(cue).finish()
    assert (desk.run.outcome, desk.run.variables["confirmed"]) == ("completed", confirmed)
    named = {line for line in desk.said if line.startswith("You look")}
    word = emotion.replace("neutral", "calm")
    assert named == (set() if emotion == "unsure" else {f"You look {word} today."})
    assert desk.of(Gesture)[0].name == emotion.replace("unsure", "wave")
    assert (desk.of(Gesture)[-1].name, desk.of(Eyes)[-1].color) == ("rest", (1, 1, 1))


def test_the_storyteller_slows_down_and_cuts_short():
    def listen(cue):
        return Desk(load("storyteller")).after("?").cue("nod").after("lighthouse").wait(1).cue(cue)

    assert listen("tilt").finish().of(Say)[-1].speed < 1
    assert "buttons" in " ".join(listen("nod").finish().said)
    assert "buttons" not in " ".join(listen("look_away").finish().said)


def test_the_receptionist_takes_an_order_in_words():
    desk = Desk(load("receptionist")).after("?").cue("nod").after("?").hear("tea, please").finish()
    assert "You will find tea on the table by the window." in desk.said


def paths(nodes):
    return {path for node in nodes for path in (node.path, *paths(node.children))}


EVENTS = st.lists(
    st.tuples(st.integers(0, 40), st.sampled_from([*MEANINGS, "yes", "no", "tea", "pardon"])),
    max_size=25,
)


@pytest.mark.parametrize("name", bundled_dialogs())
@settings(derandomize=True, max_examples=25, deadline=None, database=None)
@given(events=EVENTS, seed=st.integers(0, 99))
def test_whatever_the_person_does(name, events, seed):
    def meet():
        desk = Desk(load(name), seed=seed, variables={"emotion": "sad"})
        for ticks, event in events:
            (desk.cue if event in MEANINGS else desk.hear)(event)
            desk.wait(ticks / 10)
        return desk.finish()

    desk, again = meet(), meet()
    assert desk.run.outcome in ("completed", "declined", "no_answer")
    assert (desk.actions, desk.steps) == (again.actions, again.steps)
    lines = [line.replace("{place}", "the robotics lab") for line in lines_of(load(name))]
    listed = (spoken(each, "en").text for line in lines for each in sentences(marked(line)))
    patterns = [re.escape(each).replace(r"\{score\}", r"\d") for each in listed]
    assert all(re.fullmatch("|".join(patterns), said) for said in desk.said), desk.said
    assert {step.path for step in desk.steps} | set(branch_paths(load(name))) <= paths(
        outline(load(name))
    )

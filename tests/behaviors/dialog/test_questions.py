import pytest

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.situation import Clarity
from nodalong.core.actions import Listen, Say
from tests.behaviors.dialog.desk import Desk

ASK = {"ask": "Ready?", "yes": "Yes.", "no": "No.", "pleased": "Smile.", "silence": "Silence."}
ONCE = ASK | {"retries": 0}
DRINKS = {"ask": "Which?", "words": {"tea, chai": "Tea.", "iced tea": "Iced."}, "store": "drink"}


def reply(desk):
    return desk.finish().said[-1]


@pytest.mark.parametrize(("cue", "line"), [("nod", "Yes."), ("shake", "No."), ("smile", "Smile.")])
def test_each_answer_takes_its_branch(cue, line):
    assert Desk([ASK]).after("Ready?").wait(1).cue(cue).finish().said == ["Ready?", line]


def test_the_branch_is_noted_with_its_reason():
    steps = Desk([ASK]).wait(2.9).cue("nod").finish().steps
    assert [(step.path, step.reason) for step in steps] == [
        ("main/1-ask", ""),
        ("main/1-ask/yes", "nod at 2.6 s meant agree"),
        ("main/1-ask/yes/1-say", ""),
    ]


def test_silence_is_retried_and_timed_on_the_rig_clock():
    desk = Desk([ASK | {"timeout": 60, "retries": 2, "again": "Well?"}]).finish()
    assert desk.said == ["Ready?", "Well?", "Well?", "Silence."]
    assert desk.now == pytest.approx(3 * 60 + 4 * 2, abs=0.5)


def test_a_nod_just_before_the_end_counts_and_lets_the_question_finish():
    desk = Desk([ONCE]).wait(1.7).cue("nod", took=0.4)
    assert reply(desk) == "Yes."
    assert desk.cancelled == []


@pytest.mark.parametrize("delay", [-0.5, 0.3, 1.3])
@pytest.mark.parametrize("steps", [["A fact.", ONCE], [ONCE | {"ask": "A fact. Ready?"}]])
def test_a_nod_to_the_sentence_before_is_no_answer(steps, delay):
    assert reply(Desk(steps).wait(2 + delay + 0.3).cue("nod", took=0.4)) == "Silence."


def test_a_shake_during_a_question_is_its_answer():
    desk = Desk([ASK]).wait(0.8).cue("shake")
    assert desk.cancelled == [Say("Ready?")]
    assert desk.finish().said == ["Ready?", "No."]


def test_a_question_that_is_not_interruptible_is_finished_first():
    desk = Desk([ASK | {"interruptible": False}]).wait(0.8).cue("shake")
    assert (reply(desk), desk.cancelled) == ("No.", [])


def test_a_smile_with_a_shake_is_a_no():
    assert reply(Desk([ASK]).wait(2.5).cue("smile").wait(0.4).cue("shake", took=0.9)) == "No."


def test_a_faint_nod_beats_a_smile_and_gives_way_to_a_shake():
    desk = Desk([ASK]).wait(3).cue("smile").cue("nod", confidence=0.5).after("Just to be sure.")
    assert reply(desk.after("Ready?").wait(0.6).cue("nod", confidence=0.5)) == "Yes."
    assert reply(Desk([ASK]).wait(3).cue("nod", confidence=0.5).wait(0.3).cue("shake")) == "No."


def test_a_smile_alone_is_not_a_yes():
    ask = {key: value for key, value in ONCE.items() if key != "pleased"}
    assert reply(Desk([ask]).wait(2.5).cue("smile")) == "Silence."


def test_a_movement_under_way_holds_off_the_timeout():
    desk = Desk([ONCE]).wait(6.5)
    desk.moving_since = desk.now
    assert reply(desk.wait(1).cue("nod", took=1)) == "Yes."


def test_an_answer_that_overlaps_the_retry_counts():
    desk = Desk([ASK]).wait(7.5).cue("nod")
    assert (reply(desk), desk.said.count("Ready?")) == ("Yes.", 1)


def test_a_puzzled_look_gets_the_question_again():
    desk = Desk([ASK]).wait(3).cue("tilt").after("Ready?").cue("nod").finish()
    assert desk.said[2:] == ["Ready?", "Yes."]
    assert desk.now < 11


def test_one_long_gesture_neither_interrupts_its_reply_nor_answers_twice():
    desk = Desk([ASK]).wait(3).cue("shake").wait(1).cue("shake").finish()
    assert desk.said == ["Ready?", "No."]
    desk = Desk([{"ask": "First?"}, ONCE]).wait(3).cue("shake").wait(1).cue("shake")
    assert reply(desk) == "Silence."


@pytest.mark.parametrize(
    ("heard", "drink"),
    [("CHAI, please", "tea"), ("yes, iced tea", "iced tea"), ("steam", ""), ("no", "")],
)
def test_words_are_found_whole(heard, drink):
    assert Desk([DRINKS]).wait(3).hear(heard).finish().run.variables == {"drink": drink}


def test_it_listens_only_while_it_asks():
    first, last = Desk([DRINKS]).finish().of(Listen)
    assert {"tea", "chai", "iced tea"} <= set(first.vocabulary)
    assert last.vocabulary == ()


@pytest.mark.parametrize(
    ("language", "heard", "confidence", "line"),
    [
        ("en", "Yeah!", 1, "Yes."),
        ("en", "yes", 0.1, "Silence."),
        ("en", "not sure", 1, "Silence."),
        ("en", "yes no", 1, "Silence."),
        ("fr_fr", "pas d'accord", 1, "No."),
        ("tr", "Evet", 1, "Yes."),
        ("ja", "はいそうです", 1, "Yes."),
        ("zh", "不是", 1, "No."),
    ],
)
def test_a_language_has_its_own_yes_and_no(language, heard, confidence, line):
    desk = Desk(Dialog(language=language, steps=[ONCE]))
    assert reply(desk.wait(3).hear(heard, confidence)) == line


def test_the_language_sets_the_voice_and_the_built_in_lines():
    lines = Desk(Dialog(language="DE", steps=[ASK])).finish().of(Say)
    assert {line.language for line in lines} == {"de"}
    assert lines[1].text.startswith("Entschuldigung")


CHECKED = ["Ready?", "Just to be sure.", "Ready?"]


def checked(desk):
    return desk.after("Just to be sure.").after("Ready?").wait(0.6)


def test_a_check_uses_up_no_retry():
    desk = Desk([ASK | {"again": "Well?"}]).wait(3).cue("nod", confidence=0.5).finish()
    assert desk.said == [*CHECKED, "Well?", "Silence."]


def test_a_question_with_no_timeout_goes_on_waiting_after_a_check():
    desk = Desk([ONCE | {"timeout": "never"}]).wait(3).cue("nod", confidence=0.5).wait(60)
    assert desk.cue("shake").finish().said == [*CHECKED, "No."]


@pytest.mark.parametrize(("words", "line"), [("No, I would rather not", "No."), ("Yes", "Yes.")])
def test_a_bob_during_speech_waits_for_the_words(words, line):
    desk = Desk([ONCE]).wait(2.3).speak().wait(0.4).cue("nod", confidence=0.5).wait(2).speak()
    assert desk.wait(0.5).hear(words + ", thank you very much").finish().said == ["Ready?", line]


def test_a_clear_nod_with_a_spoken_no_is_asked_about_and_the_words_win():
    def conflict(desk):
        return desk.speak().wait(0.4).cue("nod").speak().wait(0.4).hear("no")

    desk = conflict(checked(conflict(Desk([ONCE]).wait(2.3))))
    assert desk.finish().said == [*CHECKED, "No."]


def test_a_nod_does_not_turn_doubt_into_a_yes():
    desk = Desk([ONCE]).wait(2.3).speak().wait(0.4).cue("nod").speak().wait(0.4).hear("maybe")
    assert desk.finish().said == ["Ready?", "Silence."]


@pytest.mark.parametrize(("word", "line"), [("yes", "Yes."), ("correct", "Silence.")])
def test_a_word_spotted_in_long_speech_is_checked(word, line):
    def spotted(desk):
        return desk.speak().wait(2).speak().wait(0.3).hear(word)

    briefly = "Please just say yes or no."
    again = spotted(Desk([ONCE]).wait(2.3)).after(briefly).after("Ready?")
    assert spotted(again).finish().said == ["Ready?", briefly, "Ready?", line]


@pytest.mark.parametrize(
    ("second", "line"),
    [
        (Clarity(2.0, vigour_deg=25.0), "Yes."),
        (Clarity(2.0, vigour_deg=12.0), "Silence."),
        (Clarity(2.0, vigour_deg=25.0, lips="stirring"), "Silence."),
        (Clarity(2.0, vigour_deg=25.0, repeated=False), "Silence."),
    ],
)
def test_a_restless_person_consents_with_a_large_repeated_nod(second, line):
    desk = checked(Desk([ONCE | {"strict": True}]).wait(3).cue("nod"))
    desk.state["clarity"] = lambda meaning: second
    assert reply(desk.cue("nod")) == line


def test_a_strict_question_takes_only_a_confirmed_yes():
    def answered(first):
        return Desk([ONCE | {"strict": True}]).wait(3).cue(first)

    assert answered("nod").finish().said == [*CHECKED, "Silence."]
    assert checked(answered("nod")).hear("yes").finish().said == [*CHECKED, "Yes."]
    assert reply(checked(answered("nod")).cue("shake")) == "No."
    assert reply(checked(answered("nod")).cue("nod", confidence=0.5)) == "Silence."
    assert reply(answered("nod").wait(0.5).cue("nod")) == "Silence."  # One long nod is not two.
    assert reply(answered("smile")) == "Silence."
    assert answered("shake").finish().said == ["Ready?", "No."]


def test_a_nod_after_a_short_question_is_no_echo_of_the_last_answer():
    desk = Desk([{"ask": "First?"}, ONCE]).wait(3).cue("nod").after("Ready?").wait(0.5).cue("nod")
    assert reply(desk) == "Yes."

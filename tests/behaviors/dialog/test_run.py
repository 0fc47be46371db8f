import pytest

from nodalong.api import steps as s
from nodalong.behaviors.dialog.text import sentences
from nodalong.behaviors.situation import Partner
from nodalong.core.actions import Eyes, Gesture, Listen, LookAt, Say
from nodalong.core.errors import InputError
from nodalong.core.percepts import EmotionScores
from tests.behaviors.dialog.desk import Desk

STORY = "One. Two. Three."


def story(**feedback):
    return s.dialog(s.say(STORY), phrases={"repair": "Sorry."}, feedback=feedback)


@pytest.mark.parametrize("cue", ["shake", "tilt"])
def test_feedback_interrupts_and_speech_resumes_where_it_stopped(cue):
    desk = Desk(story()).wait(3).cue(cue)
    assert desk.cancelled == [Say("Two.")]
    assert desk.finish().said == ["One.", "Two.", "Sorry.", "Two.", "Three."]
    assert desk.cancelled == [Say("Two.")]


def test_repairs_are_bounded():
    desk = Desk(story())
    while desk.run.outcome is None:
        desk.wait(0.5).cue("shake")
    assert desk.said.count("Sorry.") == 2
    assert desk.said[-1] == "Three."


def test_other_feedback_waits_for_the_end_of_the_sentence():
    desk = Desk(story(on={"pleased": "Glad."})).wait(1).cue("smile").cue("nod").finish()
    assert (desk.said, desk.cancelled) == (["One.", "Glad.", "Two.", "Three."], [])


def test_a_reaction_may_ask_and_end_the_dialog():
    check = s.ask("Stop?", yes=s.end("stopped"))
    desk = Desk(story(on={"disagree": check})).wait(1).cue("shake").after("Stop?").wait(1)
    assert (desk.cue("nod").finish().run.outcome, desk.said) == ("stopped", ["One.", "Stop?"])


def test_nothing_passes_to_the_next_person():
    dialog = s.dialog(s.count("n"), s.eyes("red"), s.ask("Number {n}. Ready?", gesture="sad"))
    first = Desk(dialog).wait(1)
    first.run.stop()
    assert Say("Number 1.") in first.cancelled
    assert first.of(Eyes)[-1].color == (1, 1, 1)
    assert (first.of(Gesture)[-1].name, first.of(Listen)[-1].vocabulary) == ("rest", ())
    assert first.wait(20).said == Desk(dialog).said == ["Number 1."]


@pytest.mark.parametrize("action", [Say, Gesture, Eyes, LookAt, Listen])
@pytest.mark.parametrize("fault", ["fails", "hangs"])
def test_a_broken_robot_ends_the_dialog(action, fault):
    dialog = s.dialog(s.eyes("red"), s.look("left"), s.ask("Ready?", gesture="wave"))
    desk = Desk(dialog, **{fault: (action,)}).finish()
    assert desk.run.outcome == "robot_failed"
    assert desk.run.reason.startswith(action.__name__)
    assert desk.now < 15


def test_inserted_text_stays_text():
    dialog = s.dialog(s.set({"b": "{a}"}), "Hi {b} {{a}}.", variables={"a": ""})
    said = Desk(dialog, variables={"a": "{b}. \\1 {a.__class__}"}).finish().said
    assert said == ["Hi {b}. \\1 {a.__class__} {a}."]


def test_wording_varies_with_the_seed_and_never_repeats_at_once():
    dialog = s.dialog(s.repeat(s.say(["A.", "B.", "C."]), times=6), s.vary(["X.", "Y."]))
    runs = [Desk(dialog, seed=seed).finish().said for seed in (0, 0, 1, 2, 3, 4, 5)]
    assert runs[0] == runs[1] != runs[2]
    assert all(said[i] != said[i + 1] for said in runs for i in range(6))
    assert {said[-1] for said in runs} == {"X.", "Y."}


@pytest.mark.parametrize(
    ("subject", "case"),
    [
        ("partner.emotion", "sad, angry"),
        ("partner.engaged", "yes"),
        ("partner.distance", "under 2"),
    ],
)
@pytest.mark.parametrize("present", [True, False])
def test_choices_on_the_partner(subject, case, present):
    desk = Desk([s.wait(1), s.choose(subject, when={case: "Fits."}, otherwise="Not.")])
    if present:
        desk.partner = Partner(1, (1, 0, 1.6), 1.0, 0, True, EmotionScores(0, 1, "", "angry", {}))
    assert desk.finish().said == ["Fits." if present else "Not."]


def test_parts_take_arguments_and_repeats_stop():
    dialog = s.dialog(
        s.repeat([s.count("n"), s.do("hello", args={"who": "guest {n}"})], until={"n": "over 1"}),
        s.do("Hello"),
        s.end("over"),
        "Never.",
        parts={"hello": "Hi, {who}."},
        variables={"who": "you"},
    )
    desk = Desk(dialog).finish()
    assert (desk.said, desk.run.outcome) == (["Hi, guest 1.", "Hi, guest 2.", "Hi, you."], "over")


def test_an_endless_loop_does_not_stop_the_clock():
    assert Desk([s.repeat(s.count("n"))]).wait(1).run.variables == {"n": "11"}


def test_a_look_holds_the_gaze_until_it_is_given_back():
    desk = Desk([s.look((1, 2, 1)), s.wait(1), s.look("partner"), s.wait(1)])
    assert (desk.run.holds_gaze, desk.of(LookAt)) == (True, [LookAt((1, 2, 1))])
    assert not desk.wait(1.2).run.holds_gaze


def test_the_outcome_waits_for_the_last_gesture():
    assert Desk([s.gesture("wave", background=True)]).finish().now == pytest.approx(2.8)


def test_an_idle_update_leaves_the_tree_alone():
    desk = Desk([s.wait(10)])
    ticks = []
    desk.run.tree.tick_once = lambda: ticks.append(desk.now)
    desk.wait(10)
    assert ticks == [10]


def test_python_steps_are_checked_like_yaml():
    with pytest.raises(InputError, match=r"say.*Did you mean 'gesture'"):
        s.say("Hi.", gestur="wave")
    with pytest.raises(InputError, match="unknown gesture 'wav'"):
        s.dialog(s.say("Hi.", gesture="wav"))


@pytest.mark.parametrize(
    ("language", "parts"),
    [
        ("en", ("Ask Dr. Lee, e.g. at 3.5 m.", "“Why?”", "Go!")),
        ("en", ("It costs 20.", "Is that fine?")),
        ("en", ("So am I.", "Are you?")),
        ("en-GB", ("We open at 9 a.m. Monday to Friday.", "It takes approx. 5 minutes.")),
        ("de", ("Am 3. Mai kommt sie.", "Gut.")),
        ("de", ("Es gibt Obst, z. B. Äpfel bzw. Birnen.", "Sind ca. 5 Stück genug?")),
        ("fr", ("Bonjour M. Martin.", "Un fruit, p. ex. Golden ?")),
        ("nl", ("Dag dhr. Smit.", "Wilt u bijv. Cola?")),
        ("ja", ("こんにちは。", "元気ですか？")),
    ],
)
def test_lines_split_into_sentences(language, parts):
    assert sentences("\n".join(parts), language) == parts

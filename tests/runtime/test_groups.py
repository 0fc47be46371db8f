"""Looking away, bystanders, parties, the screen and the wizard's panel, in simulation."""

import math

import pytest

import nodalong
from benchmarks.groups import hour
from nodalong.behaviors.interpreter.interpreter import Interpreter
from nodalong.core.actions import LookAt
from nodalong.core.decisions import Command, LoggedRow
from nodalong.core.inbox import OperatorInput
from nodalong.core.percepts import Face, Heard, Observation, VoiceActivity
from nodalong.reports.interaction import operator_rows
from nodalong.reports.study.export import _export
from nodalong.reports.transcript import transcript
from nodalong.rigs.building import simulate
from nodalong.rigs.rig_file import World
from nodalong.runtime.handover import NextVisitorFilter
from nodalong.runtime.loop import run_trial
from nodalong.runtime.plan import Plan
from nodalong.scenarios.history import History
from nodalong.sim.faults import Fault
from nodalong.sim.people.script import PersonScript

CONSENT = {"ask": "May I record you?", "store": "answer"}
TALK = "This painting was made long ago. It shows the harbour at dawn."


def person(name, start=1.0, do=None, say=None, **keys):
    rule = {
        "question": True,
        "do": do or (),
        "say": say,
        "cycles": 2,
        "delay": keys.pop("delay", 0.4),
    }
    keys = {"route": "stand", "reactions": [rule] * bool(do or say)} | keys
    return PersonScript(name=name, population="still", start=start, **keys)


class Trial(History):
    def __init__(self, steps, *people, faults=(), inputs=(), recording=None, **keys):
        super().__init__()
        self.items, self._inputs = [], list(inputs)
        self._setup = simulate(World(people, faults, ("camera", "ears")), 1, "percepts")
        plan = Plan(nodalong.Dialog(steps=steps, **keys), seed=1)
        run_trial(self._setup, plan, recording, [self])
        self.said = [each.text for each in self.transcript.said]
        self.answer = self.outcome.variables.get("answer")
        self.answers = [item.answer for item in self.items if isinstance(item, LoggedRow)]
        seen = (item.percepts for item in self.items if isinstance(item, Observation))
        self.heard = [each for percepts in seen for each in percepts if isinstance(each, Heard)]
        actions = (item.action for item in self.items if isinstance(item, Command))
        self.looks = [action.target for action in actions if isinstance(action, LookAt)]

    def __call__(self, tick, item):
        super().__call__(tick, item)
        self.items.append(item)
        while self._inputs and self._inputs[0][0] <= tick / 30:
            self._setup.inbox.put(OperatorInput(*self._inputs.pop(0)))


@pytest.mark.parametrize("where", ["left", "down", [0.2, -2, 1.2]])
def test_looking_away_loses_nobody(where):
    trial = Trial([{"look": where}, TALK, {"look": "partner"}, CONSENT], person("a", do="shake"))
    assert (trial.outcome.name, trial.answer) == ("completed", "no")
    assert [cue.cue for cue in trial.transcript.cues].count("arrive") == 1


def test_it_looks_back_for_an_answer_and_then_returns_to_the_exhibit():
    trial = Trial([{"look": "left"}, TALK, CONSENT, "Good."], person("a", do="nod"))
    assert trial.answer == "yes"
    assert trial.looks.count((1.0, 1.0, 1.15)) == 2 and trial.looks[-1] == (1.0, 1.0, 1.15)


def test_someone_who_left_meanwhile_is_missed_once_it_has_looked_back():
    trial = Trial([{"look": "left"}, {"wait": 60}, "Bye."], person("a", stays=3))
    assert trial.outcome.name == "left_early" and 10 < trial.outcome.time < 18
    assert abs(trial.looks[-1][1]) < 0.3 or trial.looks[-2][1] < 0.3


@pytest.mark.parametrize("place", [(2.2, 0.9), (2.4, -0.3), (1.5, 0.7)])
@pytest.mark.parametrize("theirs", [{"do": "nod"}, {"say": "yes"}])
def test_a_bystander_does_not_answer_for_a_visitor_who_walks_up(place, theirs):
    visitor = person("a", 4.0, say="no", delay=1.8, route="approach")
    assert Trial([CONSENT], person("b", place, **theirs), visitor).answer == "no"


def test_an_onlooker_gives_way_and_nothing_of_theirs_is_kept():
    steps = [CONSENT, {"wait": 12}, "You said {answer}."]
    visitor = person("a", 4.0, do="shake", route="approach", enters=9)
    trial = Trial(steps, person("b", (2.2, 0.9), do="nod"), visitor)
    assert trial.said == ["May I record you?", "May I record you?", "You said no."]


def test_it_asks_when_two_speak_at_once():
    trial = Trial([CONSENT], person("a", say="no"), person("b", (2.2, 0.7), say="yes"))
    assert "I could not tell who said that." in trial.said and trial.answer == ""


@pytest.mark.parametrize("onsets", [(2.0, 2.1), (2.1, 2.0)])
def test_words_over_another_voice_are_nobodys_whichever_onset_comes_first(onsets):
    interpreter = Interpreter()
    for frame in range(90):
        interpreter.update(frame / 30, [Face(frame / 30, 1, (1.2, 0.0, 1.6), 0, 0, 0, 0)])
    voices = [VoiceActivity(time, None, True) for time in onsets]
    (words,) = interpreter.update(3.0, [*voices, Heard(3.0, None, "yes", 1.0, 2.1, 2.5)]).heard
    assert words.person is None and not interpreter.attributions


def party(**second):
    return person("a", (1.3, 0.5), do="nod"), person("b", (1.2, -0.2), **second)


def test_each_member_is_asked_and_the_log_says_who_answered(tmp_path):
    steps = [
        "{party.size} of you.",
        CONSENT | {"to": "each", "yes": {"log": {}}, "no": {"log": {}}},
    ]
    trial = Trial(steps, *party(say="no"), recording=tmp_path / "a.mcap")
    assert trial.said[0] == "2 of you."
    assert [(each.answer, each.how) for each in trial.answers] == [("yes", "nod"), ("no", "words")]
    assert len({each.person for each in trial.answers}) == 2
    assert nodalong.replay(tmp_path / "a.mcap").identical


def test_the_export_and_the_report_say_who_spoke(tmp_path):
    people = person("a", (1.3, 0.3), say="no", delay=1.8), person("b", (1.3, -0.3), say="yes")
    steps = [CONSENT | {"to": "each", "yes": {"log": {}}, "no": {"log": {}}}]
    trial = Trial(steps, *people, recording=tmp_path / "a.mcap")
    answers = {(each.answer, str(each.person)) for each in trial.answers}
    tables, _ = _export(0.5, None, ("P01", tmp_path / "a.mcap", tmp_path / "a.eaf"))
    spoken = [row for row in tables["events"] if row["channel"] == "speech"]
    assert len(answers) == 2 and {(row["value"], row["person"]) for row in spoken} == answers
    lines = transcript([*trial.items, *trial.heard, Heard(99, None, "unplaced")], [])
    told = {(line.text, line.detail) for line in lines if line.tone == "heard"}
    assert told == {(word, f"person {who}") for word, who in answers} | {("unplaced", "")}


@pytest.mark.parametrize(("to", "answer"), [("anyone", "yes"), ("partner", "")])
def test_a_companion_answers_only_a_question_to_anyone(to, answer):
    steps = ["Hello.", CONSENT | {"to": to}, {"set": {"same": "{answer.by == partner.id}"}}]
    trial = Trial(steps, *party())
    assert (trial.answer, trial.outcome.variables["same"]) == (answer, "yes")


def test_the_gaze_is_shared_and_the_party_outlasts_its_first_member():
    late = person("c", (4, -0.9), stop=(1.2, -0.8), route="approach", enters=2)
    trial = Trial([{"wait": 22}, "{party.size} are left."], *party(stays=12), late)
    assert (trial.outcome.name, trial.said) == ("completed", ["2 are left."])
    for place in (1.3, 0.5), (1.2, -0.2), (1.2, -0.8):
        assert min(math.dist(place, target[:2]) for target in trial.looks) < 0.3


@pytest.mark.parametrize("side", [0.4, -0.4])
def test_a_friend_a_step_behind_is_kept_in_view_and_greeted_too(side):
    first = person("a", (4, side), stop=(1.1, side), route="approach")
    friend = person("b", (4, -side), stop=(1.1, -side), route="approach", enters=1)
    assert Trial(["{party.size} of you."], first, friend).said == ["2 of you."]


def test_parties_who_come_and_go_are_each_served_once():
    served = hour(seed=7, seconds=330)
    assert len(served) > 4 and {greetings for _, _, greetings, _ in served} == {1}


def test_a_newcomer_who_is_given_the_last_visitors_id_is_not_passed_over():
    handover = NextVisitorFilter()
    handover.begin(0.0, 0, [(1.3, 0.0, 1.6)])

    def passes(time, ahead):
        face = Face(time, 1, (ahead, 0.0, 1.6), 0, 0, 0, 0)
        return bool(handover.adapt([Observation("camera", time, (face,))])[0].percepts)

    assert [passes(*seen) for seen in [(0.1, 1.3), (1.0, 1.3), (2.0, 2.2), (2.4, 1.3)]] == [
        False,
        False,
        True,
        True,
    ]


def test_a_touch_answers_even_a_strict_question():
    toucher = person("a", screen=[{"reads": "record", "press": "yes", "delay": 3}])
    trial = Trial([CONSENT | {"buttons": True, "strict": True}, {"log": {}}], toucher)
    ((given,), (said,)) = trial.answers, trial.said
    assert (given.question, given.answer, given.how) == (said, "yes", "touch")
    assert given.response_s == pytest.approx(3, abs=0.05)


def test_a_touch_while_the_wizard_holds_the_dialog_is_not_lost():
    toucher = person("a", screen=[{"press": "no", "delay": 4}])
    steps, panel = [CONSENT | {"buttons": True, "timeout": 60}], {"Hold": {"wait": 3}}
    trial = Trial(steps, toucher, inputs=[(3, "press", "Hold")], panel=panel)
    assert trial.answer == "no" and trial.outcome.time < 6.5


def test_a_lost_screen_is_named_and_a_shake_still_answers():
    both = person("a", do="shake", delay=1, screen=[{"press": "yes", "delay": 0.2}])
    trial = Trial([CONSENT | {"buttons": True}], both, faults=[Fault(kind="lost_screen")])
    assert (trial.outcome.name, trial.answer) == ("completed", "no")
    assert "the screen is not connected" in [line.text for line in trial.transcript.lines]


PANEL = {"Aside": "One. Two.", "Skip": {"jump": "inner"}, "Count": {"count": "n"}}
STORY = [TALK, CONSENT | {"no": [{"say": "Inner.", "name": "inner"}, "After."]}, "Bye {n}."]


@pytest.mark.parametrize(
    ("inputs", "said"),
    [
        ([(1, "press", "Skip")], ["Inner.", "After.", "Bye 0."]),
        ([(1, "cut"), (1.2, "press", "Count")], ["May I record you?", "Bye 1."]),
        ([(1, "press", "Aside"), (1.2, "cut")], ["May I record you?", "Bye 0."]),
        (
            [(1, "press", "Aside")],
            ["One.", "Two.", "It shows the harbour at dawn.", "May I record you?", "Bye 0."],
        ),
    ],
)
def test_the_wizards_buttons(tmp_path, inputs, said):
    keys = {"panel": PANEL, "variables": {"n": "0"}, "recording": tmp_path / "a.mcap"}
    trial = Trial(STORY, person("a", do="nod"), inputs=inputs, **keys)
    assert trial.said == ["This painting was made long ago.", *said]
    assert trial.transcript.said[0].cut_off == (len(said) < 5)
    assert nodalong.replay(tmp_path / "a.mcap").identical


def test_each_press_has_its_own_delay():
    panel = PANEL | {"Left": {"look": "left"}, "Talk": TALK}
    labels = {1: "Left", 3: "Talk", 3.5: "Aside", 4: "", 5: "Aside", 9: "Count", 12: "Skip"}
    inputs = [(time, "press" if label else "cut", label) for time, label in labels.items()]
    steps = [{"wait": 10}, "Now.", {"wait": 60}, {"say": "Inner.", "name": "inner"}]
    trial = Trial(steps, person("a"), inputs=inputs, panel=panel, variables={"n": "0"})
    rows = dict(zip(labels, operator_rows(trial.items), strict=True))
    delays = {time: row["delay_s"] for time, row in rows.items() if row["delay_s"] is not None}
    assert list(delays) == [3, 4, 5, 12] and max(delays.values()) < 0.2
    assert rows[5]["reaction_s"] == pytest.approx(1, abs=0.15)  # From the line that was cut off.


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("panel: {A: Hello.}", "must end the trial"),
        ("steps: [Hi.]\npanel: {A: {jump: nowhere}}", "'nowhere'"),
        ("steps: [Hi.]\npanel: {A: {key: a, say: Hm.}, B: {key: A, say: Hm.}}", "taken by 'A'"),
        ("steps: [Hi.]\npanel: {A: {gesture: wav}}", "'wav'"),
    ],
)
def test_a_panel_is_checked(tmp_path, text, cause):
    (tmp_path / "p.yaml").write_text(text)
    (problem,) = nodalong.check(tmp_path / "p.yaml")
    assert cause in problem.message

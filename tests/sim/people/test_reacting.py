import math

import numpy as np
import pytest

from nodalong.core.errors import InputError
from nodalong.files.yaml import load_yaml
from nodalong.sim.people.person import SimulatedPerson
from nodalong.sim.people.reactions import mentions
from nodalong.sim.people.script import PersonScript


def listener(*reactions, seed=0, **script):
    script = PersonScript(route="stand", reactions=reactions, **{"population": "still"} | script)
    return SimulatedPerson(script, seed, (0.0, 0.0, 1.15))


def deeds(person):
    return [act for act in person.acts(math.inf) if act.kind not in ("arrive", "walk")]


def kinds(person, *lines):
    for i, line in enumerate(lines):
        person.hear(line, 6 * i + 1, 6 * i + 3)
    return [act.kind for act in deeds(person)]


def added_degrees(person, angle, act):
    """The movement alone: the difference from the same person left in peace."""
    times, calm = np.linspace(act.time, act.end, 200), listener()
    pairs = ((person.state(time), calm.state(time)) for time in times)
    return np.degrees([getattr(a, angle) - getattr(b, angle) for a, b in pairs])


@pytest.mark.parametrize(
    ("emotion", "line", "answer"),
    [
        ("happy", "You look happy.", "nod"),
        ("sad", "You look happy.", "shake"),
        ("happy", "You look unhappy.", "shake"),
        ("neutral", "You seem calm.", "nod"),
        ("angry", "I cannot tell.", "shake"),
    ],
)
def test_the_truth_follows_the_words(emotion, line, answer):
    person = listener({"question": True, "do": "truth"}, emotion=emotion)
    assert kinds(person, line, "Am I right?") == [answer]


def test_an_instruction_to_walk_is_not_taken_for_a_guess():
    script = PersonScript(
        emotion="sad", walks={"hears": "walk"}, reactions=[{"question": True, "do": "truth"}]
    )
    person = SimulatedPerson(script, 0, (0.0, 0.0, 1.15))
    assert kinds(person, "Think of something sad.", "Now walk.", "Am I right?") == ["shake"]


def test_the_first_rule_that_fits_is_used_until_it_runs_out():
    person = listener(
        {"hears": "tea", "if_emotion": "sad", "do": "look_away"},
        {"hears": "tea", "do": "nothing", "times": 1},
        {"hears": ["tea", "coffee"], "question": True, "do": ["nod", "smile"]},
        {"question": True, "do": "shake"},
    )
    assert kinds(person, "Tea?", "Tea?", "I like tea.", "Steak?") == ["nod", "smile", "shake"]


def test_words_match_whole_whatever_the_case_or_punctuation():
    assert mentions("So, I’m RIGHT!", ["i'm right"])
    assert mentions("你好吗？", ["好"])
    assert not mentions("Alright.", ["right"])


def test_a_nod_has_the_given_size_delay_and_shrinking_cycles():
    person = listener({"question": True, "do": "nod", "size_deg": 4, "cycles": 2, "delay": 0.5})
    person.hear("Ready?", 1, 2)
    (nod,) = deeds(person)
    pitch = added_degrees(person, "pitch", nod)
    peaks = pitch[1:-1][(pitch[1:-1] > pitch[:-2]) & (pitch[1:-1] > pitch[2:])]
    assert nod.time == 2.5
    assert peaks == pytest.approx([4, 3.1], abs=0.1)


def test_a_question_asked_again_gets_a_clearer_answer():
    person = listener({"question": True, "do": "shake", "size_deg": 10, "cycles": 1})
    kinds(person, "Do you want tea?", "Sorry. Do you want some tea?", "Shall we go on?")
    first, again, other = (np.ptp(added_degrees(person, "yaw", act)) for act in deeds(person))
    assert (first, again, other) == pytest.approx((10, 15, 10), abs=0.2)


def test_nods_follow_the_published_timing():
    delays, single = [], []
    for seed in range(300):
        person = listener({"question": True, "do": "nod"}, seed=seed)
        person.hear("Would you like to hear a story?", 1, 4)
        (nod,) = deeds(person)
        delays.append(nod.time - 4)
        single.append(nod.end - nod.time < 0.5)
    assert np.percentile(delays, [2.5, 50, 97.5]) == pytest.approx([-0.78, 0.3, 1.4], abs=0.2)
    assert np.mean(single) == pytest.approx(0.55, abs=0.1)


@pytest.mark.parametrize(("cut", "expected"), [(2.0, []), (3.5, ["shake"])])
def test_a_line_cut_off_gets_no_answer_unless_it_has_begun(cut, expected):
    person = listener({"hears": "story", "do": "shake", "during": True, "delay": 2})
    person.hear("Here is a long story.", 1, 9)
    person.hear_cut(cut)
    assert kinds(person) == expected
    assert (person.state(3.1) != listener().state(3.1)) == bool(expected)


def test_a_gesture_can_be_answered_and_leaving_ends_all_answers():
    person = listener(
        {"sees": "wave", "say": "Bye", "do": "leave"}, {"question": True, "do": "nod"}
    )
    person.see("bow", 0, 1)
    person.see("wave", 1, 2)
    person.hear("Are you going?", 6, 7)
    assert kinds(person) == ["say", "leave"]
    assert person.state(30) is None


@pytest.mark.parametrize(
    ("trait", "expected"),
    [
        ("silence", []),
        ("contrariness", ["shake"]),
        ("leaving", ["leave"]),
        ("backchannel", ["nod", "nod"]),
    ],
)
def test_traits_change_the_answer(trait, expected):
    person = listener({"question": True, "do": "nod"}, traits={trait: 1})
    assert kinds(person, "Hello.", "Tea?") == expected


def test_the_face_shows_emotion_blinks_smiles_and_speech():
    person = listener({"at": 4, "do": "smile"}, {"at": 8, "say": "Good morning"}, emotion="angry")
    units = [person.posture(frame / 30).face_units for frame in range(300)]
    track = lambda name: np.array([frame.get(name, 0) for frame in units])  # noqa: E731
    assert track("browDownLeft")[0] > 0.1
    assert track("eyeBlinkLeft").max() > 0.9 > np.percentile(track("eyeBlinkLeft"), 90)
    assert track("mouthSmileLeft")[[0, 150]] == pytest.approx([0, 0.8], abs=0.25)
    assert track("jawOpen")[:240].max() == 0 < track("jawOpen")[240:].max()


def test_a_script_reads_from_yaml_and_survives_a_recording(tmp_path):
    path = tmp_path / "person.yaml"
    path.write_text(
        "emotion: Happy\nstart: [4, -1]\nwalks: {hears: walk}\ntraits: {silence: 0}\n"
        "reactions:\n- {question: yes, do: Look away, say: no}\n- {hears: 42, do: [nod, smile]}\n"
    )
    script = load_yaml(path, PersonScript)
    assert script.reactions[0].do == ("look_away",)
    assert script.reactions[1].hears == ("42",)
    assert PersonScript.model_validate(script.model_dump(mode="json")) == script


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("reactions: [{do: nod}]", "trigger"),
        ("reactions: [{hears: hello}]", "do: nothing"),
        ("reactions: [{hears: '?', do: nod}]", "question: true"),
        ("reactions: [{question: true, do: nodd}]", "shake"),
        ("population: bold", "shy"),
        ("walks: {hear: walk}", "hears"),
        ("stop: [0, 0]", "0.3"),
    ],
)
def test_a_wrong_script_says_what_to_write(tmp_path, text, cause):
    path = tmp_path / "person.yaml"
    path.write_text(text)
    with pytest.raises(InputError, match=cause):
        load_yaml(path, PersonScript)

"""From head angles to the branch that is taken, through the interpreter and the dialog."""

import numpy as np
import pytest

from benchmarks.answers import ASK, DIALOGS, STORY, STRICT, Visit, playing, refusing
from nodalong.behaviors.dialog.dialog import Dialog
from tests.behaviors.interpreter.heads import dips, held, still, waves

CHECK, BY_HEAD = "Just to be sure.", "Please just nod or shake your head."


def moving(seconds, yaw=still, pitch=still, roll=still, lips=still):
    times = np.arange(0, seconds, 1 / 30)
    return np.array([(t, yaw(t), pitch(t), roll(t), 0, lips(t), 0) for t in times])


def restless(seed):
    """A head that swings about every axis, as a lively talker's does."""
    rng = np.random.default_rng(seed)
    knots = np.cumsum(rng.uniform(0.15, 0.45, 90))
    shapes = (
        lambda t, turns=turns: np.interp(t, knots, turns) for turns in rng.normal(0, 3, (3, 90))
    )
    return moving(20, *shapes)


def visit(gesture=None, seed=0, motion=None, dialog=DIALOGS[1], rate=30):
    respond = None if gesture is None else playing(gesture)
    return Visit(dialog, motion, np.random.default_rng(seed), respond, rate).run()


@pytest.mark.parametrize("rate", [15, 30])
@pytest.mark.parametrize(
    ("answer", "shape"),
    [("yes", {"pitch": dips(0, 10, 0.45, 2)}), ("no", {"yaw": waves(0, 16, 0.5, 2)})],
)
def test_a_clear_answer_from_a_still_person_is_taken_at_once(answer, shape, rate):
    result = visit(moving(1.2, **shape), rate=rate)
    assert (result.answer, result.checked) == (answer, False)
    assert result.delay < 0.8 + 1.0  # The latest start, and the gesture itself.


def test_a_restless_head_gives_no_answer():
    assert {visit(seed=seed, motion=restless(seed)).answer for seed in range(8)} == {"completed"}


def test_a_restless_person_can_still_answer():
    nods = moving(1.5, pitch=dips(0, 14, 0.45, 3))
    assert {visit(nods, seed, restless(seed)).answer for seed in range(5)} == {"yes"}


def test_a_slight_nod_with_still_lips_is_a_yes():
    slight = moving(0.7, pitch=dips(0, 5, 0.5))
    assert {visit(slight, seed).answer for seed in range(5)} == {"yes"}


def test_a_bob_with_moving_lips_is_no_yes_even_if_nothing_is_heard():
    result = visit(moving(1.3, pitch=dips(0, 7, 0.4), lips=dips(0, 1.5, 0.22, 5)))
    assert (result.answer, result.said[-2:]) == ("completed", [BY_HEAD, ASK["ask"]])


@pytest.mark.parametrize(
    ("shape", "answer"), [(dips(0, 7, 0.5), "completed"), (dips(0, 10, 0.45, 2), "yes")]
)
def test_one_small_dip_over_the_questions_end_may_be_a_no_that_the_robot_cannot_hear(shape, answer):
    def early(visit, _):
        playing(moving(1, pitch=shape))(visit, visit.asked[-1] - 0.4)

    result = Visit(DIALOGS[1], None, np.random.default_rng(0), early).run()
    assert (result.answer, BY_HEAD in result.said) == (answer, answer != "yes")


def test_a_strict_question_needs_the_nod_twice():
    result = visit(
        moving(1, pitch=dips(0, 10, 0.45, 2)), dialog=Dialog(steps=[ASK | {"strict": True}])
    )
    assert (result.answer, result.said) == ("yes", [ASK["ask"], CHECK, ASK["ask"]])


def test_one_small_dip_is_no_consent_since_an_unheard_no_looks_the_same():
    dip = moving(0.7, pitch=dips(0, 7, 0.5))
    assert (visit(dip).answer, visit(dip, dialog=STRICT).answer) == ("yes", "completed")


def with_still_lips(word, dialog=DIALOGS[1], head=still):
    respond = refusing(word, moving(1, yaw=head), 0, "transcribed")
    return Visit(dialog, None, np.random.default_rng(0), respond).run()


@pytest.mark.parametrize("word", ["yes", "no"])
def test_someone_alone_is_believed_the_second_time_though_their_lips_seem_still(word):
    result = with_still_lips(word)
    assert result.answer == word and "I could not tell who said that." in result.said


def test_consent_must_be_seen_to_be_their_own():
    assert with_still_lips("yes", STRICT).answer == "completed"
    assert with_still_lips("no", STRICT).answer == "no"


def apologies(motion, seed=0):
    said = visit(seed=seed, motion=motion, dialog=Dialog(steps=STORY.steps[:3])).said
    return sum(line.startswith("Sorry") for line in said)


def test_only_a_meant_shake_or_tilt_stops_the_robot():
    assert apologies(moving(30, yaw=waves(4, 16, 0.5, 2))) == 1
    assert apologies(moving(30, roll=held(4, 16, 1.5))) == 1
    assert [apologies(restless(seed), seed) for seed in range(4)] == [0] * 4
    looking_round = moving(
        30, yaw=held(3.5, 18, 2, 0.5), pitch=held(3.5, 15, 2), roll=held(3.5, 11, 2)
    )
    assert apologies(looking_round) == 0

import numpy as np
import pytest

from nodalong.behaviors.turns.picking import name_in, number_in
from nodalong.behaviors.turns.turn_end import PauseSigns, patience
from nodalong.behaviors.turns.watch import are_speaking
from nodalong.sim.people.phrasing import phrases_of
from nodalong.sim.sensors.percept_speech import misheard


@pytest.mark.parametrize(
    ("said", "name"),
    [
        ("Hello, my name is Anna and I work here.", "Anna"),
        ("My name is. Um, Tom.", "Tom"),
        ("I'm Mary-Jane O'Neill.", "Mary-Jane O'Neill"),
        ("i am anna", "Anna"),
        ("Hi Pepper, it's Zoë", "Zoë"),
        ("Marvin.", "Marvin"),
        ("Dr. Smith", "Dr Smith"),
        ("My name is Robert, but call me Bob.", "Bob"),
        ("私の名前はタロウです。", "タロウ"),
        ("我不想说。", None),
        ("twenty two", None),
        ("Yes.", None),
        ("I'm not telling you.", None),
        ("I am tired today.", None),
        ("My name is.", None),
        ("My name is none of your business.", None),
        ("Why do you want to know?", None),
        ("Thank you.", None),
        ("Anna. What's yours?", "Anna"),
        ("Yeah, Anna, nice to meet you.", "Anna"),
        ("Good morning, Maria here.", "Maria"),
        ("Tom, T-O-M.", "Tom"),
        ("Tom. No, sorry, Tim.", "Tim"),
        ("Bond, James Bond.", "James Bond"),
        ("My name is Ludwig van Beethoven.", "Ludwig van Beethoven"),
        ("My name is Tom. My friend's name is Sam.", "Tom"),
        ("My name is Robert, but call me whatever you like.", "Robert"),
        ("My name is Tom. Sorry, I am late.", "Tom"),
        ("I'm Tom and I'm German.", None),
        ("My name is hard to pronounce.", None),
        ("Wait.", None),
        ("My name is Long.", "Long"),
        ("", None),
    ],
)
def test_a_name_is_picked_only_where_there_is_one(said, name):
    assert name_in(said, "en-GB", ("yes", "no")) == name


@pytest.mark.parametrize(
    ("said", "language", "number"),
    [
        ("I'm twenty-five.", "en", "25"),
        ("Twenty. Um, five.", "en", "25"),
        ("a hundred and three", "en", "103"),
        ("two thousand five hundred", "en", "2500"),
        ("About 1,200, I think.", "en", "1200"),
        ("3.5", "en", "3.5"),
        ("two and a half", "en", "2.5"),
        ("minus four", "en", "-4"),
        ("Seven out of ten.", "en", "7"),
        ("Not three, four.", "en", "4"),
        ("Zero.", "en", "0"),
        ("Three or four.", "en", None),
        ("one two", "en", None),
        ("No one.", "en", None),
        ("None at all.", "en", "0"),
        ("You're the first one.", "en", "0"),
        ("Not even one.", "en", "0"),
        ("I haven't talked to any.", "en", "0"),
        ("None of your business.", "en", None),
        ("I don't have one.", "en", None),
        ("One moment, please.", "en", None),
        ("Which one?", "en", None),
        ("That's a tough one. Three.", "en", "3"),
        ("Just one.", "en", "1"),
        ("Two, no, three.", "en", "3"),
        ("On a scale of 1 to 10, 7.", "en", "7"),
        ("7/10", "en", "7"),
        ("Half a dozen.", "en", "6"),
        ("Two dozen.", "en", None),
        ("Less than 5.", "en", None),
        ("In my 20s.", "en", None),
        ("Ich bin 1.200,5", "de", "1200.5"),
        ("Drei.", "de", "3"),
        ("treinta y cinco", "es", None),
        ("9" * 400, "en", None),
    ],
)
def test_one_number_is_picked_in_digits(said, language, number):
    assert number_in(said, language) == number


def test_each_sign_of_going_on_lengthens_the_wait():
    def wait(words="I went to town.", **signs):
        return patience(PauseSigns(words, **signs), 1.2, "en")

    longer = [wait("I went to the."), wait("I went to, um"), wait(pauses=3), wait(complete=False)]
    longer += [wait(looking_away=True), wait(lips_moving=True)]
    assert min(longer) > wait() > max(wait("Did you go there?"), wait(complete=True))
    assert wait("I went to the", complete=True) > wait()


def test_syllables_are_speech_and_a_smile_is_not():
    times = np.arange(21) / 30
    assert are_speaking(1.5 * np.sin(np.pi * 4 * times) ** 2)
    assert not are_speaking(3 * np.sin(np.pi * times / 1.4))
    assert not are_speaking(3.1 + 0.3 * np.sin(20 * times))
    assert not are_speaking(np.random.default_rng(0).normal(1, 0.1, 21))


def test_simulated_speakers_pause_and_are_misheard_at_the_stated_rates():
    rng, words = np.random.default_rng(0), ["table"] * 20_000
    phrases = phrases_of(" ".join(words), rng)
    pauses = np.array([pause for _, pause in phrases[:-1]])
    assert " ".join(text for text, _ in phrases).split() == words
    assert len(pauses) == pytest.approx(1000, rel=0.1)
    assert (np.median(pauses), np.mean(pauses > 1)) == pytest.approx((0.53, 0.16), abs=0.04)
    heard = misheard(words, 0.2, rng)
    assert (len(words) - heard.count("table") + heard.count("the")) / len(words) == pytest.approx(
        0.2, abs=0.01
    )

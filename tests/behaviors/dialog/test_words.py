import pytest

from nodalong.behaviors.dialog.languages import LANGUAGES, Phrases, phrases_in
from nodalong.behaviors.dialog.steps import AskStep
from nodalong.behaviors.dialog.words import Vocabulary
from nodalong.sim.sensors.percept_ears import spotted

# For each language: plain yeses, plain noes, and what must never be a yes, even if said twice.
SAID = {
    "en": (
        "Yes|Sure, why not|Yeah, I would like that|That's fine|Oh, OK.|I don’t mind|No problem"
        "|Yes, that is correct|Of course you can|I think so|Go ahead, please",
        "No|That isn't correct|That is not quite correct|I don't think that's okay|I don't"
        "|No, I would rather not|Absolutely not|That's not fine|It isnt okay|I don't think so",
        "I'm not so sure|Please don't, okay|Maybe, yes|Yes, but not my face|Is that okay?"
        "|Okay, stop|Yeah, no|I guess it's okay|Sure, if you delete it|That can't be correct"
        "|Are you sure|I am really not at all that sure|Okay, I would prefer you didn't",
    ),
    "de": (
        "Ja|Klar, warum nicht|Ja, sehr gerne|Das ist richtig|Kein Problem",
        "Nein|Das stimmt nicht|Das ist nicht ganz richtig|Lieber nicht|Nicht so gerne",
        "Ich bin mir nicht so sicher|Das stimmt so leider nicht|Ja, vielleicht|Na ja|Ja, aber",
    ),
    "es": (
        "Sí|Claro, por qué no|Sí, por supuesto|Vale|No hay problema",
        "No|Claro que no|No es correcto|No, gracias|No vale",
        "No estoy tan seguro|No lo tengo claro|Quizás sí|Sí, pero luego|Si quieres, no",
    ),
    "fr": (
        "Oui|Bien sûr, pourquoi pas|D’accord|Oui, tout à fait|Pas de problème",
        "Non|Je ne suis pas d'accord|Bien sûr que non|Ce n'est pas correct|Je préfère pas",
        "Je ne suis pas si sûr|Oui, peut-être|Oui mais non|Ce n'est pas vraiment ok",
    ),
    "it": (
        "Sì|Certo, perché no|Va bene|Sì, volentieri",
        "No|Non va bene|Non è giusto|Certo che no|Non sono d'accordo",
        "Non sono certo|Forse sì|Sì, ma dopo|Non è proprio esatto",
    ),
    "ja": (
        "はい|はいそうです|ええ、いいですよ|問題ありません",
        "いいえ|ううん|そうではありません|違います|それはいらない",
        "たぶん、はい|ええと|そうですか|はい、でも|よくない|そうですね",
    ),
    "nl": (
        "Ja|Ja hoor, waarom niet|Dat klopt|Prima",
        "Nee|Dat klopt niet|Liever niet|Dat is niet juist",
        "Ik weet het niet zeker|Dat klopt helemaal niet|Ja, misschien|Ja, maar",
    ),
    "tr": (
        "Evet|Tabii, neden olmasın|TAMAM|Sorun değil",
        "Hayır|HAYIR|Doğru değil|İstemiyorum|Tabii ki hayır",
        "Emin değilim|Belki evet|Doğru mu|Tamam ama|Kesinlikle istemiyorum|Doğru hiç değil",
    ),
    "zh": (
        "是|好的|当然可以|没问题|对，没错",
        "不是|不可以|不太好|我不同意|当然不",
        "我不太确定|可能是|是吗|对不起|你好|好像是|好是好，但是|别，好吗",
    ),
}


def vocabulary(language="en", own=None, **keys):
    step = AskStep.of("Well?", **keys)
    return Vocabulary(step, phrases_in(language, own or Phrases()), language)


@pytest.mark.parametrize("language", LANGUAGES)
def test_ordinary_answers_are_understood_and_doubt_is_never_a_yes(language):
    read = vocabulary(language).read
    yeses, noes, others = (kind.split("|") for kind in SAID[language])
    assert [said for said in yeses if read(said) != ("yes", "sure")] == []
    assert [said for said in noes if read(said) != ("no", "sure")] == []
    assert [said for said in others if read(said) in (("yes", "sure"), ("yes", "likely"))] == []


@pytest.mark.parametrize("language", LANGUAGES)
def test_every_listed_word_gives_its_own_answer(language):
    read, phrases = vocabulary(language).read, phrases_in(language, Phrases())
    for kind, branch in ("yes", "yes"), ("no", "no"), ("doubt", "confused"):
        assert {read(word) for word in getattr(phrases, kind)} == {(branch, "sure")}
    assert set(phrases.negation) <= set(vocabulary(language).words)


@pytest.mark.parametrize(
    ("language", "said"),
    [
        ("en", "Absolutely unacceptable|Definitely over my dead body|Okay, turn it off|Okay bye"),
        ("en", "Yes, on one condition|Okay, as long as you blur it|That's fine, I'll pass"),
        ("de", "Natürlich ausgeschlossen|Ich bin ja dagegen|Ja, solange es anonym bleibt"),
        ("es", "Vale, otro día|Sí, siempre que sea anónimo"),
        ("fr", "Absolument hors de question|Absolument impossible|Oui, à condition de flouter"),
        ("ja", "もちろん無理です|うんざり|そうですが"),
        ("tr", "Kabul etmem|Kabul etmiyoruz|Tamam kaydetme|Doğru bulmuyorum"),
        ("zh", "我反对|好尴尬|我是拒绝的"),
    ],
)
def test_a_refusal_or_a_condition_with_a_word_for_yes_in_it_is_never_a_yes(language, said):
    readings = {each: vocabulary(language).read(each) for each in said.split("|")}
    assert [s for s, read in readings.items() if read in (("yes", "sure"), ("yes", "likely"))] == []


def test_consent_needs_every_word_to_be_understood():
    def read(said, **keys):
        step = AskStep.of("May I record you?", **keys)
        return Vocabulary(step, phrases_in("en", Phrases()), "en").read(said).certainty

    assert read("Yes, when pigs fly") == "sure" and read("Sure, when pigs fly") == "likely"
    assert read("Yes, when pigs fly", strict=True) == "doubtful"
    assert (read("I'm fine, thanks"), read("I'm fine, thanks", strict=True)) == ("sure", "doubtful")
    assert read("Sure you can record me") == read("Yes, record me", strict=True) == "sure"


def test_stop_puts_no_condition_on_a_yes_if_the_question_was_about_stopping():
    read = Vocabulary(AskStep.of("Shall I stop?"), phrases_in("en", Phrases()), "en").read
    assert (read("Yes, stop"), read("Yes, later")) == (("yes", "sure"), ("yes", "doubtful"))


def test_a_word_spotted_in_longer_speech_is_doubted():
    read = vocabulary().read
    assert read("correct", seconds=0.7) == ("yes", "sure")
    assert read("correct", seconds=2.0) == ("yes", "doubtful")
    assert read("yes", seconds=2.0) == ("yes", "likely")


def test_a_spotter_can_report_the_whole_of_a_yes_with_a_word_of_assent():
    listening = vocabulary()
    heard = spotted("Yes, of course", listening.words)
    assert listening.read(heard, seconds=1.4) == ("yes", "sure")
    assert listening.read(heard, seconds=3.0) == ("yes", "likely")


def test_talk_about_something_else_is_no_clear_answer():
    read = vocabulary().read
    assert read("He did not come to the party on Friday night after all") is None
    assert read("Then she told him yes and they went home together") == ("yes", "likely")


@pytest.mark.parametrize(
    ("said", "reading"),
    [
        ("Not coffee, tea", ("tea", "sure")),
        ("No, tea please", ("tea", "sure")),
        ("No coffee, thanks", ("no", "sure")),
        ("Maybe tea", ("tea", "likely")),
        ("Tea or coffee", ("coffee", "doubtful")),
        ("Coffee? No.", ("coffee", "doubtful")),
    ],
)
def test_a_question_s_own_words_can_be_negated(said, reading):
    assert vocabulary(words={"tea": [], "coffee": []}, no=[]).read(said) == reading


def test_another_language_brings_its_own_negations():
    read = vocabulary("sv", Phrases(yes=["okej"], no=["nej"], negation=["inte"])).read
    assert (read("okej"), read("inte okej").certainty) == (("yes", "sure"), "doubtful")

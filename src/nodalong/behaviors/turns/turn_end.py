"""How long a pause must last before the speaker's turn is taken to be over."""

import re
from typing import NamedTuple

# Words that seldom end a sentence, and sounds of hesitation. No native speaker has checked these.
_UNFINISHED = {
    "en": "a an the my your our their and but or because if when while than of from with into "
    "i i'm i've i'd we're they're very",
    "de": "der die dem den eine einen einem meine mein und aber oder weil dass wenn von für ich",
    "es": "el la los las un una mi y pero o porque que cuando de en con para por muy",
    "fr": "le la les un une des mon ma et mais ou parce que quand de du dans pour je très",
    "it": "il lo la gli le un una mio mia e ma o perché che quando di in con per",
    "nl": "de het een 'n zo'n m'n z'n mijn en maar want of omdat als van in op met voor naar te "
    "bij die heel",
    "tr": "ve ama çünkü veya yani bir",
}
HESITATIONS = "uh uhm um umm er erm eh ehm äh ähm euh hm hmm ee şey"
_CLOSING = "yes no ja nee nein oui non sí sì evet hayır"
_WORD = re.compile(r"[\w']+")

# Ratios to the usual wait. These were chosen on half of IFADV's dialogues.
_QUESTION, _CLOSED, _OPEN, _HESITANT = 0.65, 0.8, 1.3, 1.3
# Powers. Someone who has paused and gone on, or has said a long phrase, is likelier to go on.
_BY_PAUSES, _BY_LENGTH = 0.09, 0.17
# Guesses. Speakers look away while they hold the turn, and back as they give it up (Kendon 1967).
_LOOKING_AWAY, _LIPS_MOVING = 1.5, 1.6
_COMPLETE, _INCOMPLETE = 0.6, 1.6
SHORTEST = 0.45  # Seconds. The words of the last phrase come no sooner.
_LONGEST = 2.5  # As a ratio.


class PauseSigns(NamedTuple):
    """What is known in a pause. `complete` is whether the name, number or choice has come."""

    words: str  # Of the last phrase.
    pauses: int = 0  # Earlier ones, in this turn.
    looking_away: bool = False
    lips_moving: bool = False
    complete: bool | None = None


def patience(signs: PauseSigns, usual: float, language: str) -> float:
    """The seconds of silence that end this turn. `usual` ends a plain phrase of six words."""
    ratio = _by_words(signs.words, language.partition("-")[0])
    if signs.complete and ratio <= 1:
        ratio = min(ratio, _COMPLETE)
    elif signs.complete is False and ratio >= 1:
        ratio = _INCOMPLETE
    ratio *= (1 + signs.pauses) ** _BY_PAUSES * ((4 + len(signs.words.split())) / 10) ** _BY_LENGTH
    ratio *= _LOOKING_AWAY**signs.looking_away * _LIPS_MOVING**signs.lips_moving
    return max(usual * min(ratio, _LONGEST), SHORTEST)


def _by_words(words: str, language: str) -> float:
    """Whisper puts a full stop after almost anything, so only other marks count."""
    ending = words[-80:].rstrip().replace("’", "'")
    last = (_WORD.findall(ending.casefold()) or [""])[-1]
    if last in HESITATIONS.split() or ending.endswith(("...", "…", ",", "-", "、", "，")):
        return _HESITANT
    if ending.endswith(("?", "？")):
        return _QUESTION
    if last in _UNFINISHED.get(language, "").split():
        return _OPEN
    return _CLOSED if last in _CLOSING.split() else 1.0

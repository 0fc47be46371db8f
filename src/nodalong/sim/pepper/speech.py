"""How long a line takes to say."""

import re
import unicodedata

from nodalong.core.actions import Say

# Guesses that come to about 160 English words a minute. They were not measured on a robot.
_LETTER_S = 0.075
_PAUSE_S = 0.2
_LETTERS_IN_A_SIGN = 3  # A digit or an East Asian character is a syllable or more.


def speech_duration(line: Say) -> float:
    letters = sum(_letters(character) for character in line.text)
    pauses = len(re.findall(r"[.,;:!?。、，]+", line.text))
    return (letters * _LETTER_S + pauses * _PAUSE_S) / line.speed + sum(s for _, s in line.pauses)


def _letters(character: str) -> int:
    if character.isdigit() or unicodedata.east_asian_width(character) == "W":
        return _LETTERS_IN_A_SIGN
    return character.isalpha()

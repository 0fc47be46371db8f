"""The text of lines: sentences, and variables in braces."""

import re
from collections.abc import Callable
from functools import lru_cache

from sentencex import segment

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
# The library may cut after these: "a.m.", a number in a list, and a few other short forms.
_SHORT_FORM = re.compile(r"(\b\w{1,2}\.\w{1,2}|^\d+|\b(approx|aprox|ca|[Öö]rn|vb))\.$")
_AFTER_A_UNIT = re.compile(r"(?<=\d [ms]\.) (?=[\"“A-Z])")  # It takes these for short forms.
_ASKING = re.compile(r"[?？][!\"'”’»)」]*$")


@lru_cache(maxsize=1024)
def sentences(line: str, language: str = "en") -> tuple[str, ...]:
    """Where there is doubt the line stays whole, since a pause within a sentence is worse."""
    found: list[str] = []
    for piece in segment(language.partition("-")[0], " ".join(line.split())):
        if found and _goes_on(found[-1].rstrip(), piece.lstrip()):
            found[-1] += piece
        else:
            found.append(piece)
    return tuple(filter(None, (s.strip() for each in found for s in _AFTER_A_UNIT.split(each))))


def _goes_on(before: str, after: str) -> bool:
    counted = before.endswith(".") and after[:1].isdigit()
    return counted or after[:1].islower() or _SHORT_FORM.search(before) is not None


def is_question(sentence: str) -> bool:
    return _ASKING.search(sentence) is not None


def names_in(line: str) -> list[str]:
    """The variables that a line inserts."""
    return [found[1].strip() for found in _BRACES.finditer(line) if found[1] is not None]


def filled(line: str, value_of: Callable[[str], str]) -> str:
    """The line with its variables inserted, in one pass, so that a value's own braces stay."""
    return _BRACES.sub(lambda m: m[0][0] if m[1] is None else value_of(m[1].strip()), line)

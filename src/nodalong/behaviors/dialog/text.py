"""The text of lines: sentences, variables in braces, and the cases of a choice."""

import re
from collections.abc import Callable
from functools import lru_cache

from sentencex import segment

from nodalong.files.strict import folded

_BRACES = re.compile(r"\{\{|\}\}|\{([^{}]*)\}")
# The library may cut after these: "a.m.", a number in a list, and a few other short forms.
_SHORT_FORM = re.compile(r"(\b\w{1,2}\.\w{1,2}|^\d+|\b(approx|aprox|ca|[Öö]rn|vb))\.$")
_AFTER_A_UNIT = re.compile(r"(?<=\d [ms]\.) (?=[\"“A-Z])")  # It takes these for short forms.
_ASKING = re.compile(r"[?？][!\"'”’»)」]*$")
_COMPARISON = re.compile(r"(over|under)\s+(-?\d+(?:[.,]\d+)?)", re.IGNORECASE)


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


def alternatives(case: str) -> list[str]:
    """The values that a case such as `sad, angry` lists."""
    return [value.strip() for value in re.split("[,、，]", case) if value.strip()] or [""]


def is_comparison(case: str) -> bool:
    return _COMPARISON.fullmatch(case) is not None


def matches(case: str, value: str) -> bool:
    """Whether a value is one that `case` lists, or a number that is `over N` or `under N`."""
    comparison = _COMPARISON.fullmatch(case)
    if comparison is None:
        return folded(value) in map(folded, alternatives(case))
    measured, limit = number(value), number(comparison[2])
    if measured is None or limit is None:
        return False
    return measured > limit if comparison[1].lower() == "over" else measured < limit


def number(value: str) -> float | None:
    try:
        return float(value.replace(",", "."))
    except ValueError:
        return None

"""Pauses and emphasis within a line: `Wait [pause 0.8] for *this* one`.

The marks become private characters before variables go in, and variables never hold those. So a
person's words or a table's cells cannot pause or stress anything.
"""

import re
from functools import lru_cache

from nodalong.core.actions import Say

USUAL_PAUSE, LONGEST_PAUSE = 0.5, 10.0
_PAUSE = re.compile(r"\[\s*pause\b\s*(?:(\d+(?:[.,]\d+)?)\s*s?)?\s*\]", re.IGNORECASE)
_STRESS = re.compile(r"(?<![\dA-Za-z*])\*(?=[^\s*])([^*]*[^\s*])\*(?![\dA-Za-z*])")
_BRACES = re.compile(r"\{[^{}]*\}")
# One character for each hundredth of a second of pause, after the two that enclose emphasis.
_ON, _OFF, _NO_PAUSE, _TIMES = "\ue000", "\ue001", 0xE100, "\ue002"
_MARKS = re.compile("([\ue000-\ue4ff])")
_FOREIGN = re.compile(
    r"\\[A-Za-z]+=[^\\]*\\|\\rst\\|\^(?:start|wait|run|stop|mode|call|pCall)\w*\("
    r"|</?(?:break|emphasis|prosody|speak)\b"
)


@lru_cache(maxsize=1024)
def marked(line: str) -> str:
    """The line with a private character for each mark."""
    line = _BRACES.sub(lambda found: found[0].replace("*", _TIMES), unmarked(line))
    line = _PAUSE.sub(lambda m: chr(_NO_PAUSE + round(100 * min(_seconds(m), LONGEST_PAUSE))), line)
    return _STRESS.sub(rf"{_ON}\1{_OFF}", line).replace(_TIMES, "*")


def unmarked(text: str) -> str:
    return _MARKS.sub("", text)


def spoken(sentence: str, language: str, speed: float = 1.0, pitch: float = 1.0) -> Say:
    """The action for one `marked` sentence. Emphasis may run on from or into another."""
    if not _MARKS.search(sentence):
        return Say(sentence, language, speed, pitch)
    text, stressed = "", 0 if sentence.find(_OFF) < (sentence + _ON).find(_ON) else None
    stressed = stressed if _OFF in sentence else None
    pauses: list[tuple[int, float]] = []
    emphasis: list[tuple[int, int]] = []
    for piece in _MARKS.split(sentence + _OFF):
        if piece == _ON:
            stressed = len(text)
        elif piece == _OFF:
            emphasis += [] if stressed is None else [(stressed, len(text))]
            stressed = None
        elif _MARKS.fullmatch(piece):
            pauses.append((len(text.rstrip()), (ord(piece) - _NO_PAUSE) / 100))
        else:
            text += piece.lstrip() if text[-1:] in ("", " ") else piece
    return Say(text.rstrip(), language, speed, pitch, tuple(pauses), tuple(emphasis))


def markup_fault(line: str) -> str | None:
    if found := _FOREIGN.search(line):
        return (
            f"{found[0]} would be read aloud. Write [pause 0.5] for a pause and *word* for "
            "emphasis, and use the keys speed, pitch and gesture"
        )
    if any(_seconds(pause) > LONGEST_PAUSE for pause in _PAUSE.finditer(line)):
        return f"a pause is in seconds, and at most {LONGEST_PAUSE:g}. For more, use `wait`"
    if re.search(r"\[\s*pause\b", _PAUSE.sub("", line), re.IGNORECASE):
        return "write a pause as [pause] or, with its seconds, as [pause 0.8]"
    return None


def _seconds(pause: re.Match[str]) -> float:
    return float(pause[1].replace(",", ".")) if pause[1] else USUAL_PAUSE

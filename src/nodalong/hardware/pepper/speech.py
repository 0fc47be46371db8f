"""Speech through ALTextToSpeech, which unlike ALAnimatedSpeech can run nothing that a text says."""

import math
import re
from collections.abc import Callable
from time import monotonic

from nodalong.core.actions import Say
from nodalong.core.naoqi import language_name
from nodalong.hardware.pepper.link import PepperLink

# NAOqi's three marks, and the control characters that its speech engines take as escapes.
_MARKUP = re.compile(r"[\\^$\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_ECHO_S = 0.5  # A guess at how long after a line the recogniser may still report its words.


def plain(text: str) -> str:
    return " ".join(_MARKUP.sub(" ", text).split())


def tagged(line: Say) -> str:
    """The text, with tags for its speed, pitch, pauses and emphasis, and no others."""
    tags = "".join(
        f"\\{tag}={min(max(round(100 * ratio), 50), highest)}\\"
        for tag, ratio, highest in (("rspd", line.speed, 400), ("vct", line.pitch, 200))
        if ratio != 1
    )
    text = line.with_marks(plain, "\\pau={}\\", "\\emph=2\\{}")
    return f"{tags}{text}\\rst\\" if tags else text


class PepperSpeech:
    """Pepper's text to speech.

    Only one line is ever with the robot, so `stopAll` cuts off that line and no other.
    """

    def __init__(self, link: PepperLink) -> None:
        self._link = link
        self._latest, self._ended = "", -math.inf

    def say(self, line: Say, wanted: Callable[[], bool]) -> None:
        """Return when the line is over, or has been cut off for being no longer `wanted`."""
        link = self._link
        deadline = (
            10 + 0.6 * len(line.text) + sum(s for _, s in line.pauses)
        )  # Enough for Chinese at half speed.
        self._latest, self._ended = line.text.casefold(), math.inf
        speech = link.send("ALTextToSpeech.say", tagged(line), language_name(line.language))
        try:
            while not link.answered(speech, deadline):
                # More than once if need be, since a stop can overtake the line that it is for.
                if not wanted():
                    link.call("ALTextToSpeech.stopAll")
            link.result(speech)
        finally:
            self._ended = monotonic()
            if not speech.future.isFinished():
                link.send("ALTextToSpeech.stopAll")

    def echoes(self, words: str) -> bool:
        """Whether the robot may have heard these words from its own mouth."""
        said = re.search(rf"(?<![a-z]){re.escape(words.casefold())}(?![a-z])", self._latest)
        return said is not None and monotonic() < self._ended + _ECHO_S

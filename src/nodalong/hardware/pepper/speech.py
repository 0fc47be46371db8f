"""Speech through ALTextToSpeech, which unlike ALAnimatedSpeech can run nothing that a text says."""

import re
from collections.abc import Callable
from time import monotonic

from nodalong.core.actions import Say
from nodalong.hardware.pepper.echo import EchoGuard
from nodalong.hardware.pepper.link import PepperLink
from nodalong.hardware.pepper.naoqi import language_name

# NAOqi's three marks, and the control characters that its speech engines take as escapes.
_MARKUP = re.compile(r"[\\^$\x00-\x1f\x7f-\x9f\ud800-\udfff]")
_PRICE = re.compile(r"\$ ?(\d+(?:[.,]\d+)*(?: (?:thousand|million|billion)\b)?)")


def plain(text: str) -> str:
    """The text without marks. A price keeps its meaning: "$5" becomes "5 dollars"."""
    text = _PRICE.sub(lambda price: f"{price[1]} dollar" + "s" * (price[1] != "1"), text)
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

    def __init__(self, link: PepperLink, on_change: Callable[[], None]) -> None:
        self.speaking, self.echo = False, EchoGuard()
        self._link, self._on_change = link, on_change

    def say(self, line: Say, wanted: Callable[[], bool]) -> None:
        """Return when the line is over, or has been cut off for being no longer `wanted`."""
        link = self._link
        # Enough for Chinese at half speed.
        deadline = 10 + 0.6 * len(line.text) + sum(seconds for _, seconds in line.pauses)
        speech = link.send("ALTextToSpeech.say", tagged(line), language_name(line.language))
        self._note(speaking=True)
        try:
            while not link.answered(speech, deadline):
                # More than once if need be, since a stop can overtake the line that it is for.
                if not wanted():
                    link.call("ALTextToSpeech.stopAll")
            link.result(speech)
        finally:
            self._note(speaking=False)
            if not speech.future.isFinished():
                link.send("ALTextToSpeech.stopAll")

    def _note(self, speaking: bool) -> None:
        self.speaking = speaking
        self.echo.note_line(monotonic(), speaking)
        self._on_change()

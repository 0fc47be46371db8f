"""A meaning that the partner shows, judged again for as long as the movement goes on."""

import math

from nodalong.behaviors.situation import Situation
from nodalong.core.cues import Meaning

POLL = 0.15  # Seconds between looks.
# Log odds from which a shake or a tilt is feedback, and no stray movement.
FEEDBACK = 2.0


def reason_for(meaning: Meaning) -> str:
    cues = " and ".join(meaning.cues).replace("_", " ") or "a cue"
    return f"{cues} at {meaning.start:.1f} s meant {meaning.kind}"


class Showing:
    """Follows one meaning. `odds` are the best that it has had, and `clarity` is the latest."""

    def __init__(self, meaning: Meaning, situation: Situation) -> None:
        self.meaning, self.odds, self.until = meaning, -math.inf, meaning.start
        self._judge(situation)

    @property
    def due(self) -> float:
        return math.inf if self.clarity.settled else self.judged + POLL

    def follow(self, situation: Situation) -> None:
        if situation.now >= self.due:
            self._judge(situation)

    def _judge(self, situation: Situation) -> None:
        self.clarity, self.judged = situation.clarity(self.meaning), situation.now
        self.odds = max(self.odds, self.clarity.odds)
        self.until = max(self.until, self.clarity.until)

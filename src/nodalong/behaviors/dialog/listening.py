"""Listening to one turn of free speech, and giving it back if the person had not finished."""

import math
from collections.abc import Callable
from contextlib import closing, suppress

from nodalong.behaviors.dialog.cases import matches
from nodalong.behaviors.dialog.stage import Stage, Waiting
from nodalong.behaviors.dialog.steps import Listening
from nodalong.behaviors.situation import SpeakerSigns
from nodalong.behaviors.turns.turn_end import PauseSigns, patience
from nodalong.core.actions import Say
from nodalong.core.cues import MEANING_KINDS
from nodalong.core.errors import InputError
from nodalong.core.handles import Handle
from nodalong.core.percepts import Heard

TURN_OVER = "the turn is over"
NODS = "listening_nods"  # A variable, so that a study's condition can set it.
# Seconds, all guesses.
_WORDS_LATE = 8.0  # The longest wait for the recogniser.
_OVERRUN = 6.0  # The longest wait for a pause in a turn that is too long.
_OVERLAP = 1.2  # How far into the robot's reply the person may still go on.
_UNANSWERED = 5.0  # And for how long, if the robot says nothing.
_HEARD_AGAIN = 1.2  # For their voice to be found, once the robot has stopped for their lips.
_NOD_PAUSE, _NOD_AFTER, _NOD_EVERY = 0.25, 1.5, 3.0
_MOST_YIELDS = 3  # In a noisy room the robot must still get its word in.


class Turn:
    """All that the person says from the moment when this is made.

    `complete` tells from the words whether the answer has come. `settle` is called whenever
    the turn is judged over.
    """

    def __init__(
        self,
        stage: Stage,
        path: str,
        step: Listening,
        settle: Callable[["Turn"], None] = lambda _: None,
        complete: Callable[[str], bool | None] = lambda _: None,
    ) -> None:
        self.words = self._phrase = ""
        self.too_long = False
        self._stage, self._path, self._step = stage, path, step
        self._settle, self._complete = settle, complete
        self._opened, self._read = stage.now, len(self._signs.record)
        self.began = math.inf
        self._stopped = self._nodded = self._judged = -math.inf
        self._pauses = self._yields = 0
        self._given = False  # Whether the last words came whole, as an operator types them.
        self._answered: bool | None = None
        self._lips_at_end = True
        self._reply: Handle | None = None
        stage.listen((), free=True)

    def take(self, at_least: float = 0.0) -> Waiting[None]:
        """Wait until the turn is over, or until it is clear that none is coming."""
        stage = self._stage
        earliest = stage.now + at_least
        timeout = earliest if self._yields else stage.now + self._step.timeout
        stage.listen((), free=True)
        with stage.focus.question():
            while not self._is_over(timeout) or stage.now < earliest:
                yield stage.now
        stage.listen(())
        stage.take_news()
        stage.heed_from = dict.fromkeys(MEANING_KINDS, stage.now)  # People nod as they speak.
        if self.too_long:
            stage.note(self._path, f"too_long: they spoke for over {self._step.longest:g} s")
        elif self.words:
            stage.note(self._path, TURN_OVER)
        self._settle(self)
        self._judged, self._reply = stage.now, None
        self._lips_at_end = self._signs.lips_moving or self._yields > 0
        yields = self._yields < _MOST_YIELDS and not (self.too_long or self._given)
        stage.guard = self.guarded if yields else None

    def guarded(self, start: Callable[[], Waiting[None] | None]) -> Waiting[None]:
        """Run what follows the turn. If the person goes on, hear them out and start it afresh."""
        stage = self._stage
        while True:
            earlier, variables = set(stage.under_way), dict(stage.variables)
            if (work := start()) is None:
                return
            with closing(work):
                for due in work:
                    yield stage.now if self._may_go_on() else due
                    if sign := self._sign_of_more():
                        break
                else:
                    return
            for handle in [handle for handle in stage.under_way if handle not in earlier]:
                stage.cancel(handle)
            stage.variables.clear()
            stage.variables.update(variables)
            stage.note(self._path, f"{sign}, so the robot yields")
            self._yields += 1
            yield from self.take(_HEARD_AGAIN if stage.situation.speaking_since is None else 0.0)

    @property
    def _signs(self) -> SpeakerSigns:
        return self._stage.situation.speaker

    def _may_go_on(self) -> bool:
        stage = self._stage
        if stage.guard != self.guarded:
            return False
        lines = (h for h in stage.under_way if isinstance(h.action, Say) and h.started is not None)
        reply = self._reply = self._reply or next(lines, None)
        until = (reply.started or 0.0) + _OVERLAP if reply else self._judged + _UNANSWERED
        if stage.now > until or stage.ending or stage.reacting:
            stage.guard = None
        return stage.guard is not None

    def _sign_of_more(self) -> str:
        if not self._may_go_on():
            return ""
        if self._stage.situation.speaking_since is not None:
            return "they went on"
        # A microphone is deaf while the robot speaks.
        lips = self._signs.lips_moving and not self._lips_at_end and self._reply is not None
        return "their lips moved" if lips else ""

    def _is_over(self, timeout: float) -> bool:
        stage, step = self._stage, self._step
        self._follow()
        speaking, quiet = stage.situation.speaking_since is not None, stage.now - self._stopped
        awaited = self._stopped > self._signs.recognised_until + 0.1 and quiet < _WORDS_LATE
        overrun = stage.now - self.began - step.longest
        self.too_long = overrun > 0 and bool(self.words)
        if overrun > _OVERRUN or (self._given and not speaking):
            return True
        if speaking:
            return False
        signs = self._signs
        known = self._phrase, self._pauses, signs.looking_away, signs.lips_moving, self._answered
        wait = patience(PauseSigns(*known), step.pause, stage.dialog.language)
        if _NOD_PAUSE <= quiet < wait:
            self._nod()
        if awaited:
            return False
        return overrun > 0 or (quiet >= wait and (bool(self.words) or stage.now >= timeout))

    def _follow(self) -> None:
        situation, record = self._stage.situation, self._signs.record
        if situation.speaking_since is not None:
            self.began = min(self.began, max(situation.speaking_since, self._opened))
        if (last := situation.last_speech) and last[1] > max(self._stopped, self._opened):
            self._pauses += self._stopped > -math.inf
            self.began, self._stopped = min(self.began, max(last[0], self._opened)), last[1]
        for heard in record[self._read :]:
            if isinstance(heard, Heard) and (heard.end is None or heard.end > self._opened):
                self._given = heard.end is None and bool(heard.words.strip())
                self._stopped = max(self._stopped, heard.end or heard.time)
                self.words = " ".join(f"{self.words} {heard.words}".split())
                self._phrase = heard.words or self._phrase
                self._answered = self._complete(self.words)
        self._read = len(record)

    def _nod(self) -> None:
        stage = self._stage
        if (
            self._stopped - self.began >= _NOD_AFTER
            and stage.now - self._nodded >= _NOD_EVERY
            and not matches("no, off, false", stage.value(NODS))
            and "Gesture" in stage.profile.actions
        ):
            self._nodded = stage.now
            with suppress(InputError):  # Another robot may have no joint to nod with.
                stage.start_gesture("nod")

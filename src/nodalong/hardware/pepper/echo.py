"""Telling the robot's own voice from a person's, by when the recogniser heard it."""

import math
from collections import deque

# Guesses, in seconds.
_RINGING = 0.1  # Sound that starts this soon after a line is still that line.
_QUICKEST = 0.6  # Nobody's answer is spoken and recognised sooner after a line.
_SLOWEST = 1.5  # The longest that the recogniser takes over speech that has ended.


class EchoGuard:
    """Judges the recogniser's events, in order.

    Words alone cannot tell, since the recogniser takes "know" for "no", and any sound for some
    word. So whatever it began to hear while the robot spoke is the robot's.
    """

    def __init__(self) -> None:
        self.onset: float | None = None  # Of the latest speech that was a person's.
        self._lines: deque[list[float]] = deque([[-math.inf, -math.inf]], maxlen=8)
        self._hears_itself = self._tells_onsets = False
        self._owed_until = -math.inf  # The next words before then are the robot's.

    def note_line(self, time: float, speaking: bool) -> None:
        if speaking:
            self._lines.append([time, math.inf])
        else:
            self._lines[-1][1] = time

    def begins(self, time: float) -> bool:
        """Whether the speech that begins now is a person's."""
        cut_off, self._tells_onsets = self._hears_itself, True
        self._hears_itself = time <= self._line_end(time) + _RINGING
        if self._hears_itself:
            self._owed_until = math.inf
        else:
            self.onset = time
            self._owed_until = -math.inf if cut_off else self._owed_until
        return not self._hears_itself

    def ends(self, time: float) -> None:
        if self._hears_itself:
            self._hears_itself, self._owed_until = False, min(self._owed_until, time + _SLOWEST)

    def admits(self, time: float) -> bool:
        """Whether the words that come now are a person's."""
        owed, self._owed_until = self._owed_until, -math.inf
        ended = self._line_end(time)
        if time < min(owed, ended + 2 * _SLOWEST):
            return False
        fresh = self.onset is not None and self.onset > ended
        return fresh or time > ended + (_SLOWEST if self._tells_onsets else _QUICKEST)

    def _line_end(self, time: float) -> float:
        return max((end for start, end in self._lines.copy() if start <= time), default=math.inf)

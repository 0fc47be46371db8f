"""Choosing the size and colour of images, so that the link carries enough of them to read nods."""

import math
from collections.abc import Sequence
from typing import NamedTuple

FASTEST = 30
# Frames a second. The interpreter is tested down to 10, and misses small nods below about 15.
_WANTED, _TOO_FEW, _AMPLE = 20.0, 15.0, 24.0
_UNREADABLE, _READABLE = 8.0, 10.0
_PRESENCE = 2.0  # With fewer, the person would seem to come and go.
_NARROWEST = 320  # At 160, a face a metre away is 24 pixels wide.
_ANSWERING_S = 0.02  # A guess.
_DEPTH_BYTES = 320 * 240 * 2
_WINDOW_S, _LONGEST_WINDOW_S, _SAMPLES = 1.0, 2.0, 3
_PATIENCE, _MOST_PATIENCE = 3, 60  # Windows in which the link must be better, before it is trusted.


class ImageMode(NamedTuple):
    width: int
    grey: bool
    depth: bool = False

    @property
    def size(self) -> int:
        """Bytes a frame. Colour travels as YUV 4:2:2."""
        return self.width**2 * 3 // 4 * (1 if self.grey else 2) + self.depth * _DEPTH_BYTES

    def __str__(self) -> str:
        form = f"{self.width}×{self.width * 3 // 4} {'grey' if self.grey else 'colour'}"
        return f"{form} with depth" if self.depth else form


def modes_for(width: int | None, depth: bool) -> list[ImageMode]:
    """The best first. A `width` that the user gave is kept, and depth is the last thing to go."""
    widths = (width,) if width else (640, _NARROWEST)
    modes = [ImageMode(each, grey, depth) for each in widths for grey in (False, True)]
    last = [ImageMode(widths[-1], True)] * depth + [ImageMode(160, True)] * (width is None)
    return modes + last


class ModeChooser:
    """Follows the link's `bandwidth`, in bytes a second, and keeps `mode` suited to it.

    It steps down at once, and up only after some seconds. That wait doubles with each step down.
    """

    def __init__(self, modes: Sequence[ImageMode], bandwidth: float) -> None:
        self._modes, self.bandwidth = modes, bandwidth
        self.mode = self._best(_WANTED)
        self.reads_nods = self._fit_for_nods(_UNREADABLE)
        self._transfers: list[tuple[float, int]] = []
        self._since: float | None = None
        self._better = self._doubts = 0
        self._patience = _PATIENCE

    @property
    def rate(self) -> float:
        """The frames a second that the link and the camera allow. The manual gives 1 at 1280."""
        return min(self.bandwidth / self.mode.size, 1 if self.mode.width > 640 else FASTEST)

    def in_flight(self, round_trip: float) -> int:
        """How many requests keep the link busy, though the robot takes a while over each."""
        wait = round_trip + _ANSWERING_S
        return 1 if self.rate < 2 * _PRESENCE else min(1 + math.ceil(wait * self.rate), 6)

    def note(self, now: float, size: int, seconds: float) -> bool:
        """Take one transfer into account, and say whether `mode` or `reads_nods` has changed."""
        self._since = now - seconds if self._since is None else self._since
        self._transfers.append((seconds, size))
        enough = len(self._transfers) >= _SAMPLES
        if now - self._since < (_WINDOW_S if enough else _LONGEST_WINDOW_S):
            return False
        # One stall, and the frame that waited behind it, say nothing about the bandwidth.
        kept = sorted(self._transfers)[1:-1] or self._transfers
        self.bandwidth = sum(size for _, size in kept) / max(sum(took for took, _ in kept), 1e-4)
        self._transfers, self._since = [], now
        before = self.mode, self.reads_nods
        self._choose()
        self._judge()
        return (self.mode, self.reads_nods) != before

    def _choose(self) -> None:
        rank = self._modes.index
        fitting, ample = self._best(_WANTED), self._best(_AMPLE)
        self._better = self._better + 1 if rank(ample) < rank(self.mode) else 0
        if self.rate < _TOO_FEW and rank(fitting) > rank(self.mode):
            self.mode, self._patience = fitting, min(2 * self._patience, _MOST_PATIENCE)
        elif self._better >= (self._patience if self.reads_nods else _PATIENCE):
            self.mode, self._better = ample, 0

    def _judge(self) -> None:
        fit = self._fit_for_nods(_UNREADABLE if self.reads_nods else _READABLE)
        self._doubts = self._doubts + 1 if fit != self.reads_nods else 0
        if self._doubts > 1:
            self.reads_nods, self._doubts = fit, 0

    def _fit_for_nods(self, rate: float) -> bool:
        return self.rate >= rate and self.mode.width >= _NARROWEST

    def _best(self, rate: float) -> ImageMode:
        """Images too narrow for nods are taken only if wider ones would hardly come at all."""
        wide = [mode for mode in self._modes if mode.width >= _NARROWEST] or self._modes
        if self.bandwidth / wide[-1].size < _PRESENCE * rate / _WANTED:
            return self._modes[-1]
        return next((mode for mode in wide if self.bandwidth / mode.size >= rate), wide[-1])

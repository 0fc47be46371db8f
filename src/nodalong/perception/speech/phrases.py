"""Finding speech in a stream of sound with Silero's detector, and cutting it into phrases."""

from collections import deque
from collections.abc import Iterator
from functools import cache
from typing import Any, Literal, NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.files.assets import SILERO, intact
from nodalong.files.hub import onnx_session, speech_library
from nodalong.files.sound import RATE

_NETWORK = "silero_vad/data/silero_vad.onnx"
_FRAME, _CONTEXT = 512, 64  # Samples that the network takes, and those before them.
FRAME_S = _FRAME / RATE
_SPEECH, _STILL_SPEECH = 0.5, 0.35  # Silero's own thresholds.
_SURE = 0.8  # A phrase begins only if it gets this far, which hum and sirens seldom do.
_FAINT, _FADE = 0.02, 0.98  # Ratios: to the level of the voice, and of it from frame to frame.
# In frames.
_ONSET = 3  # So that a click is not a word.
_PAUSE = 6  # Also the margin after a phrase.
_LEAD = 10  # The margin before one, for its soft first consonant.
_OLDEST, _REMEMBERED = 160, 16
_LONGEST = int(14 / FRAME_S)


@cache
def silero() -> Any:
    speech_library("onnxruntime")  # Say that the extra is missing before anything is fetched.
    return onnx_session(intact(SILERO) / _NETWORK)


class VoiceDetector:
    """Gives the probability of speech in each 32 ms of one stream.

    After long speech the network is slow to believe in a pause. So every few seconds it starts
    afresh from the last half second, and sound far below the recent voice counts as silence.
    """

    def __init__(self) -> None:
        self._network = silero()
        self._recent: deque[Array] = deque(maxlen=_REMEMBERED)
        self._voice = 0.0  # The level of recent speech.
        self._restart()

    def probability(self, frame: Array) -> float:
        if self._age >= _OLDEST:
            self._restart()
        self._recent.append(frame)
        chance, level = self._step(frame), float(frame.std())
        self._voice = max(self._voice * _FADE, level if chance > _SPEECH else 0.0)
        return chance if level > _FAINT * self._voice else 0.0

    def _restart(self) -> None:
        self._state = np.zeros((2, 1, 128), np.float32)
        self._before, self._age = np.zeros(_CONTEXT, np.float32), 0
        for frame in self._recent:
            self._step(frame)

    def _step(self, frame: Array) -> float:
        self._age += 1
        sound = np.concatenate([self._before, frame])[None]
        given = {"input": sound, "state": self._state, "sr": np.array(RATE)}
        chance, self._state = self._network.run(None, given)
        self._before = frame[-_CONTEXT:]
        return float(chance[0, 0])


class PhraseEvent(NamedTuple):
    """A voice `starts` or `pauses` at `time`, or the phrase that began at `start` `ends` there.

    A pause comes with the phrase's `sound` so far. If the phrase ends there, the sound is the same.
    """

    kind: Literal["starts", "pauses", "ends"]
    time: float
    start: float
    sound: Array | None = None


class PhraseCutter:
    """Cuts one stream into phrases, each ended by `gap` seconds without speech or by 14 s."""

    def __init__(self, gap: float) -> None:
        self._gap = round(gap / FRAME_S)
        self._detector = VoiceDetector()
        self._rest = np.zeros(0, np.float32)
        self._frames: list[Array] = []
        self._chances: list[float] = []
        self._now = 0.0  # The end of the last frame.
        self._first: int | None = None  # The frame at which the phrase under way began.
        self._run = 0  # Frames of speech in a row.
        self._quiet = 0  # Frames since the last speech.
        self._paused: PhraseEvent | None = None

    def add(self, samples: Array, time: float, *, deaf: bool = False) -> Iterator[PhraseEvent]:
        """Take sound at 16 kHz that ends at `time`. While `deaf`, it can only be a margin."""
        samples = np.concatenate([self._rest, np.nan_to_num(samples, posinf=0, neginf=0)])
        count = len(samples) // _FRAME
        self._rest = samples[count * _FRAME :]
        for index, frame in enumerate(samples[: count * _FRAME].reshape(-1, _FRAME), 1):
            self._now = time - (len(samples) - index * _FRAME) / RATE
            self._frames.append(frame.astype(np.float32))
            self._chances.append(0.0 if deaf else self._detector.probability(self._frames[-1]))
            yield from self._follow(self._chances[-1])

    def end(self) -> Iterator[PhraseEvent]:
        """End the phrase under way, and forget all sound so far."""
        if self._first is not None:
            yield from self._close()
        if self._frames:
            self._detector = VoiceDetector()
        self._frames, self._chances, self._rest, self._run = [], [], self._rest[:0], 0

    def _follow(self, chance: float) -> Iterator[PhraseEvent]:
        speaking = self._first is not None and self._paused is None
        self._run = self._run + 1 if chance > _SPEECH else 0
        sure = self._first is not None or (self._run and max(self._chances[-self._run :]) > _SURE)
        if not speaking and self._run >= _ONSET and sure:
            began = len(self._frames) - self._run
            self._first = began if self._first is None else self._first
            self._paused, self._quiet = None, 0
            yield PhraseEvent("starts", self._time_of(began), self._time_of(self._first))
        elif self._first is None:
            self._run = min(self._run, _LONGEST // 4)
            self._drop(len(self._frames) - _LEAD - self._run)
        else:
            self._quiet = 0 if speaking and chance > _STILL_SPEECH else self._quiet + 1
            if speaking and self._quiet >= _PAUSE:
                yield self._pause()
            if self._quiet >= self._gap and not self._run:
                yield from self._close()
            elif len(self._frames) >= _LONGEST:
                yield from self._close() if self._paused else self._split()

    def _pause(self) -> PhraseEvent:
        assert self._first is not None
        stopped, start = self._time_of(len(self._frames) - self._quiet), self._time_of(self._first)
        self._paused = PhraseEvent("pauses", stopped, start, np.concatenate(self._frames))
        return self._paused

    def _close(self) -> Iterator[PhraseEvent]:
        if not (paused := self._paused):
            yield (paused := self._pause())
        self._drop(len(self._frames) - min(self._quiet, _LEAD))
        self._first = self._paused = None
        yield paused._replace(kind="ends")

    def _split(self) -> Iterator[PhraseEvent]:
        """Cut a phrase that fills the recogniser's window, where it is least like speech."""
        assert self._first is not None
        half = len(self._frames) // 2
        spread = np.convolve(self._chances, np.ones(5), "same")[half:-_PAUSE]
        cut = half + int(spread.argmin())
        sound = np.concatenate(self._frames[:cut])
        yield PhraseEvent("ends", self._time_of(cut), self._time_of(self._first), sound)
        self._drop(cut)
        self._first = 0

    def _time_of(self, frame: int) -> float:
        return self._now - (len(self._frames) - frame) * FRAME_S

    def _drop(self, count: int) -> None:
        del self._frames[: max(count, 0)], self._chances[: max(count, 0)]

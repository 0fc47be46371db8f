"""A live microphone's sound to voice activity and words."""

import math
import re
from collections import deque
from collections.abc import Callable, Iterable
from concurrent.futures import Future, ThreadPoolExecutor
from difflib import SequenceMatcher
from typing import NamedTuple

import av
import numpy as np

from nodalong.core.actions import Action, Listen, Progress
from nodalong.core.clock import Clock
from nodalong.core.errors import DeviceError, InputError
from nodalong.core.percepts import Heard, VoiceActivity
from nodalong.core.samples import AudioBlock
from nodalong.core.value import Array
from nodalong.files.sound import RATE
from nodalong.perception.speech.phrases import PhraseCutter, PhraseEvent
from nodalong.perception.speech.recogniser import SpeechRecogniser, language_code

# Seconds, and guesses.
PHRASE_GAP = 0.45
_ECHO = 0.15  # After the robot's line, sound is dropped for this long,
_FADING = 0.15  # and for this long again it can start no phrase.
_LATE_ECHO = 0.4  # A voice by then may be a slow loudspeaker, so its words are checked.
_LOST_SOUND = 0.5
_MOST_WAITING = 8  # Phrases. A recogniser that is so far behind will not catch up.


class _Job(NamedTuple):
    phrase: PhraseEvent
    words: "Future[tuple[str, float]]"
    echo_of: str


class SpeechDecoder:
    """Hears free speech on a rig's first microphone, and only while a dialog listens.

    It is also the accessory that takes `Listen`. Recognition starts 0.2 s into a pause, and its
    result is dropped if the speech goes on. With `threaded`, no block waits for it.
    """

    offers = ("Listen",)

    def __init__(self, recogniser: SpeechRecogniser, *, threaded: bool) -> None:
        self.model_hashes = {"speech": sha} if (sha := getattr(recogniser, "sha256", "")) else {}
        self.recogniser, self._threaded = recogniser, threaded
        self._worker = ThreadPoolExecutor(1, "speech")
        self._cutter = PhraseCutter(PHRASE_GAP)
        self._resampler: av.AudioResampler | None = None
        self._last: AudioBlock | None = None
        self._language = "en"
        self._listening = False
        self._listened_until = -math.inf
        self._robot_line = ""
        self._robot_ended = -math.inf
        self._early: _Job | None = None
        self._jobs: deque[_Job] = deque()
        if threaded:  # The first call is the slowest.
            recogniser.transcribe(np.zeros(RATE, np.float32), None)

    def start(self, clock: Clock, report: Callable[[Progress], None]) -> None:
        self._clock, self._report = clock, report

    def perform(self, action_id: int, action: Action) -> None:
        assert isinstance(action, Listen)
        if listening := bool(action.vocabulary or action.free):
            try:
                self._language = language_code(self.recogniser, action.language)
            except InputError as error:
                return self._report(Progress(self._clock.stamp(), action_id, "failed", str(error)))
        elif self._listening:
            self._listened_until = self._clock.stamp()
        self._listening = listening
        return self._report(Progress(self._clock.stamp(), action_id, "done"))

    def cancel(self, action_id: int) -> None:
        """`Listen` is done at once."""

    def stop(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)

    def decode(self, block: AudioBlock, robot_line: str | None) -> list[VoiceActivity | Heard]:
        """`robot_line` is what the robot is saying, if it speaks."""
        if self._last and self._last.sensor != block.sensor:
            return []
        percepts: list[VoiceActivity | Heard] = []
        for event in self._events(block, robot_line):
            if event.kind != "ends":
                percepts.append(VoiceActivity(event.time, None, event.kind == "starts"))
            self._recognise(event)
        while self._jobs and (self._jobs[0].words.done() or not self._threaded):
            percepts.append(_heard(self._jobs.popleft(), block.time))
        if len(self._jobs) > _MOST_WAITING:
            raise DeviceError("the speech recogniser cannot keep up. Choose a smaller one.")
        return percepts

    def _events(self, block: AudioBlock, robot_line: str | None) -> Iterable[PhraseEvent]:
        began = block.time - len(block.samples) / block.rate
        if self._last and began - self._last.time > _LOST_SOUND:
            yield from self._cutter.end()
        samples, self._last = self._at_usual_rate(block), block
        if robot_line is not None:
            self._robot_line, self._robot_ended = robot_line, math.inf
            yield from self._cutter.end()
            return
        self._robot_ended = min(self._robot_ended, block.time)
        audible, clear = (
            len(samples) - round(min(max(block.time - since, 0) * RATE, len(samples)))
            for since in (self._robot_ended + _ECHO, self._robot_ended + _ECHO + _FADING)
        )
        fading_until = block.time - (len(samples) - clear) / RATE
        yield from self._cutter.add(samples[audible:clear], fading_until, deaf=True)
        yield from self._cutter.add(samples[clear:], block.time)

    def _recognise(self, event: PhraseEvent) -> None:
        early, self._early = self._early, None
        if early and early.phrase.sound is event.sound:
            self._jobs.append(early)
            return
        if early:
            early.words.cancel()
        if event.sound is None or not (self._listening or event.start < self._listened_until):
            return
        if event.kind == "ends":
            self._jobs.append(self._begin(event))
        elif self._threaded:
            self._early = self._begin(event)

    def _begin(self, phrase: PhraseEvent) -> _Job:
        assert phrase.sound is not None
        words = self._worker.submit(self.recogniser.transcribe, phrase.sound, self._language)
        overlaps = 0 < phrase.start - self._robot_ended < _LATE_ECHO
        return _Job(phrase, words, self._robot_line if overlaps else "")

    def _at_usual_rate(self, block: AudioBlock) -> Array:
        samples = block.samples.astype(np.float32, copy=False)
        if block.rate == RATE or not len(samples):
            return samples
        if not self._resampler or (self._last and self._last.rate != block.rate):
            self._resampler = av.AudioResampler("flt", "mono", RATE)
        frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples[None]), "flt", "mono")
        frame.sample_rate = block.rate
        parts = [part.to_ndarray()[0] for part in self._resampler.resample(frame)]
        return np.concatenate([samples[:0], *parts])


def _heard(job: _Job, now: float) -> Heard:
    try:
        words, confidence = job.words.result()
    except Exception as error:
        raise DeviceError(f"the speech recogniser failed: {error!r}") from error
    words = without_echo(str(words), job.echo_of)
    return Heard(now, None, words, float(confidence), job.phrase.start, job.phrase.time)


def without_echo(words: str, line: str) -> str:
    """The words, less those at their start that repeat the end of the robot's `line`."""
    said, heard = re.findall(r"\w+", line.casefold()), list(re.finditer(r"\w+", words))
    for count in range(min(len(said), len(heard)), 0, -1):
        opening = " ".join(word[0].casefold() for word in heard[:count])
        if SequenceMatcher(None, opening, " ".join(said[-count:])).ratio() >= 0.8:
            return words[heard[count].start() :] if count < len(heard) else ""
    return words

"""Blocks of sound to emotion, one utterance at a time."""

import math
from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

from nodalong.core.percepts import EmotionScores
from nodalong.core.samples import AudioBlock
from nodalong.perception.emotion import Episode, Recogniser
from nodalong.perception.recognisers import default_voice
from nodalong.perception.voice.utterances import Utterances

SPEAKER = 0  # One microphone cannot tell who spoke.
# Guesses, in seconds.
_LIVE_PAUSE = 0.5  # Short enough for a dialog to use the answer.
_FILE_PAUSE = 1.2  # Long enough to keep a sad sentence whole.
_ECHO = 0.4  # For the room to fall quiet after the robot, and for its sound to be delivered.


class Spoken(NamedTuple):
    """An utterance, which ends at `emotion.time`."""

    start: float
    emotion: EmotionScores


class VoiceDecoder:
    """Judges each utterance as it ends. All that is heard while the robot speaks is ignored."""

    def __init__(self, recogniser: Recogniser[Any] | None = None) -> None:
        self._recogniser = recogniser or default_voice()
        self._utterances = Utterances(_LIVE_PAUSE)
        self._deaf_until = -math.inf
        model = self._recogniser.model
        self.model_hashes = {model.card.method: model.sha256}

    def decode(self, block: AudioBlock, robot_speaking: bool) -> list[EmotionScores]:
        """Scores are timed at the end of their utterance, and their `person` is `SPEAKER`."""
        if robot_speaking:
            self._deaf_until = block.time + _ECHO
        audible = round(min((block.time - self._deaf_until) * block.rate, len(block.samples)))
        if audible <= 0:
            ended = self._utterances.end()
        else:
            tail = AudioBlock(block.sensor, block.time, block.rate, block.samples[-audible:])
            ended = self._utterances.add(tail)
        return [spoken.emotion for spoken in _judged(ended, self._recogniser)]


def spoken_in(blocks: Iterable[AudioBlock], recogniser: Recogniser[Any]) -> Iterator[Spoken]:
    """The utterances of a whole recording, of any length."""
    utterances = Utterances(_FILE_PAUSE)
    for block in blocks:
        yield from _judged(utterances.add(block), recogniser)
    yield from _judged(utterances.end(), recogniser)


def _judged(utterances: list[AudioBlock], recogniser: Recogniser[Any]) -> Iterator[Spoken]:
    for sound in utterances:
        if judgement := recogniser.judge(Episode(sound=sound)):
            start = max(sound.time - len(sound.samples) / sound.rate, 0.0)
            yield Spoken(start, EmotionScores(sound.time, SPEAKER, "voice", *judgement))

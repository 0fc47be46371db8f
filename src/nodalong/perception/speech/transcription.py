"""The words in a whole recording, of any length."""

from collections.abc import Iterable, Iterator

from nodalong.core.percepts import Heard
from nodalong.core.samples import AudioBlock
from nodalong.perception.speech.phrases import PhraseCutter, PhraseEvent
from nodalong.perception.speech.recogniser import SpeechRecogniser

_GAP_S = 1.2  # Nobody waits for the result, and a whole sentence is recognised better than a part.


def transcribed(
    blocks: Iterable[AudioBlock], recogniser: SpeechRecogniser, language: str | None
) -> Iterator[Heard]:
    """Each phrase that has words. The blocks are at 16 kHz."""
    for event in _events(blocks):
        if event.kind == "ends" and event.sound is not None:
            words, confidence = recogniser.transcribe(event.sound, language)
            if words:
                yield Heard(event.time, None, words, confidence, max(event.start, 0.0), event.time)


def _events(blocks: Iterable[AudioBlock]) -> Iterator[PhraseEvent]:
    cutter = PhraseCutter(_GAP_S)
    for block in blocks:
        yield from cutter.add(block.samples, block.time)
    yield from cutter.end()

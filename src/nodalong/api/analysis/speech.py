"""What was said in a file, and by whom."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from nodalong.core.errors import InputError, NodalongError
from nodalong.core.percepts import Heard
from nodalong.files.media import VIDEO_SUFFIXES
from nodalong.files.sound import SOUND_SUFFIXES, read_sound
from nodalong.perception.speech.phrases import silero
from nodalong.perception.speech.recogniser import language_code, load_speech_recogniser
from nodalong.perception.speech.transcription import transcribed
from nodalong.rigs.conversing import recogniser_within


class Transcription(NamedTuple):
    """How to transcribe. With no `language`, the recogniser finds that of each phrase."""

    recogniser: str
    language: str | None

    def words_in(self, path: Path) -> Iterator[Heard]:
        if path.suffix.lower() not in SOUND_SUFFIXES | VIDEO_SUFFIXES:
            return
        recogniser = load_speech_recogniser(self.recogniser)
        try:
            yield from transcribed(read_sound(path, optional=True), recogniser, self.language)
        except NodalongError:
            raise
        except Exception as error:  # It may be a lab's own. The other files are still done.
            raise InputError(f"{path}: the speech recogniser failed ({error!r})") from error


def transcription(
    transcribe: bool, recogniser: str | Path | None, language: str | None
) -> Transcription | None:
    """The models are fetched and the language is checked here, before any file is read."""
    if not transcribe:
        if recogniser or language:
            raise InputError("--recogniser and --language go with --transcribe")
        return None
    name = recogniser_within(str(recogniser or "small"), Path.cwd())
    loaded = load_speech_recogniser(name)
    silero()
    return Transcription(name, language_code(loaded, language) if language else None)

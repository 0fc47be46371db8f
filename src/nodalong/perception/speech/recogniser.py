"""What any speech recogniser must do, and the one that a name stands for."""

from functools import lru_cache
from pathlib import Path
from typing import Protocol, runtime_checkable

from nodalong.core.errors import InputError, unknown_name
from nodalong.core.value import Array
from nodalong.files.paths import is_file
from nodalong.files.python import defined_in


@runtime_checkable
class SpeechRecogniser(Protocol):
    """Turns one phrase into words. One thread at a time calls it."""

    def knows(self, language: str) -> bool:
        """`language` is a code such as en or de."""

    def transcribe(self, samples: Array, language: str | None) -> tuple[str, float]:
        """The words in up to 15 s of mono float32 sound at 16 kHz, and a confidence from 0 to 1.

        No speech is an empty text. With no `language`, it finds the language itself.
        """


@lru_cache(maxsize=1)  # A study's trials share one.
def load_speech_recogniser(name: str) -> SpeechRecogniser:
    """`name` is a size of Whisper, a folder of its weights, or `FILE.py:NAME`."""
    file, colon, member = name.rpartition(".py:")
    if colon:
        return _own(Path(f"{file}.py"), member)
    from nodalong.perception.speech.weights import whisper_folder
    from nodalong.perception.speech.whisper import Whisper

    return Whisper(whisper_folder(name))


def language_code(recogniser: SpeechRecogniser, tag: str) -> str:
    """The code of a tag such as en-GB, if the recogniser knows that language."""
    code = tag.strip().replace("_", "-").partition("-")[0].lower()
    if not recogniser.knows(code):
        raise InputError(f"the recogniser has no language {tag!r}. Give a code such as en or de.")
    return code


def _own(path: Path, name: str) -> SpeechRecogniser:
    if not is_file(path):
        raise InputError(f"there is no file {path}, which is named for a recogniser")
    if name not in (defined := defined_in(path)):
        raise unknown_name(f"recogniser in {path.name}", name, (n for n in defined if n[0] != "_"))
    try:
        made = defined[name]()
    except Exception as error:
        raise InputError(f"{path}:{name} raised {type(error).__name__}: {error}") from error
    if not isinstance(made, SpeechRecogniser):
        raise InputError(f"{path}:{name} needs the methods `knows` and `transcribe`")
    return made

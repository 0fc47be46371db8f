"""What becomes of participants' words, as their consent and the ethics sheet tell it."""

from collections.abc import Collection
from typing import NamedTuple
from urllib.parse import urlsplit

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.survey import model_steps, needs_free_speech
from nodalong.rigs.rig_file import RigFile
from nodalong.studies.study_file import StudyFile

_THIS_MACHINE = ("127.0.0.1", "localhost", "::1")


class SpeechUse(NamedTuple):
    """`server` is the address of the language model, if the study uses one and its rig names it."""

    transcribed: bool
    stored: bool
    generates: bool
    server: str | None

    @classmethod
    def of(cls, spec: StudyFile, dialogs: Collection[Dialog], rig: RigFile | None) -> "SpeechUse":
        generates = any(map(model_steps, dialogs))
        transcribed = bool(rig and rig.recogniser) or any(map(needs_free_speech, dialogs))
        server = rig.language_model.url if generates and rig and rig.language_model else None
        return cls(transcribed, spec.keeps_transcripts, generates, server)

    @property
    def consent(self) -> str:
        """What a participant must be told, besides the study's own wording."""
        told = []
        if self.transcribed:
            kept = "is stored until I withdraw, and may identify me" if self.stored else ""
            told.append(f"What I say is turned into text, which {kept or 'is not stored'}.")
        if self.server:
            host = urlsplit(self.server).hostname
            where = "on the lab's computer" if host in _THIS_MACHINE else f"at {host}"
            told.append(
                "My words, and movements such as nods and smiles, are sent to a language model "
                f"{where}, which writes or chooses some of what the robot says."
            )
        return " ".join(told)

    @property
    def destination(self) -> str:
        """Where data goes, besides the study's folder."""
        if self.server:
            return (
                f"Participants' words, their cues and the robot's lines are sent to {self.server}, "
                "without images, sound or a pseudonym. Withdrawal cannot erase what that server "
                "keeps. Nothing else is sent anywhere."
            )
        if self.generates:
            return "The dialog can use a language model. No server is named, so nothing is sent."
        return "nodalong sends nothing to any outside service."

"""Trying the speech recogniser and the language model."""

import time
from collections.abc import Iterator

import numpy as np

from nodalong.behaviors.dialog.dialog import Dialog
from nodalong.behaviors.dialog.survey import model_steps
from nodalong.core.actions import Generate
from nodalong.core.errors import NodalongError
from nodalong.files.sound import RATE
from nodalong.hardware.language_model import ModelFailure
from nodalong.rigs.building import speech_decoder
from nodalong.rigs.conversing import LanguageModelEntry
from nodalong.rigs.doctor.check import Check, failed, judged
from nodalong.rigs.rig_file import RigFile

_SLOW_S = 0.8  # For a phrase. The robot's reply then comes late.
_GREETING = Generate((("user", "Say hello."),), max_tokens=20)


def check_conversation(dialog: Dialog, rig: RigFile) -> Iterator[Check]:
    yield from _recogniser(dialog, rig)
    steps = model_steps(dialog)
    if rig.language_model and rig.language_model.url:
        yield _model(rig.language_model, min((step.deadline for step in steps), default=4.0))
    elif steps and not rig.language_model and all(step.optional for step in steps):
        remedy = "To use one, give the rig `language_model: URL`."
        yield Check("language model", "warn", "none, so the robot says its fallbacks", remedy)


def _recogniser(dialog: Dialog, rig: RigFile) -> Iterator[Check]:
    try:
        if not (decoder := speech_decoder(rig, dialog.language, threaded=True)):
            return
    except NodalongError as error:
        yield failed("recogniser", error, "Mend `recogniser` in the rig file.")
        return
    began = time.perf_counter()
    decoder.recogniser.transcribe(np.zeros(3 * RATE, np.float32), None)
    took = time.perf_counter() - began
    found = f"{rig.recogniser} takes {took:.2f} s for a short phrase"
    yield judged("recogniser", found, "Choose a smaller one.", warn=took > _SLOW_S)


def _model(entry: LanguageModelEntry, deadline: float) -> Check:
    began = time.perf_counter()
    try:
        text = entry.client().complete(_GREETING, max(2 * deadline, 10.0))
    except (ModelFailure, NodalongError) as error:
        return Check("language model", "fail", str(error), "Start the server, or mend its `url`.")
    took = time.perf_counter() - began
    if not text.strip():
        remedy = "A model that reasons first needs a larger `max_tokens` under `options`."
        return Check("language model", "fail", f"{entry.url} gave no text", remedy)
    found = f"{entry.url} answered in {took:.1f} s. People's words will be sent there"
    remedy = "Choose a faster model, or a longer `deadline`."
    return judged("language model", found, remedy, warn=took > deadline)

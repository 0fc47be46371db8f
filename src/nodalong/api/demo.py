"""The walk-up, with a simulated person."""

from collections.abc import Callable
from pathlib import Path
from typing import get_args

from nodalong.api.trial import TrialResult, record_trial, settings_from
from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.core.emotions import WALK_UP_EMOTIONS
from nodalong.core.errors import choice
from nodalong.core.seeds import stream
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.recognisers import default_gait, load_recogniser
from nodalong.rigs.building import simulate
from nodalong.rigs.participant import Answer, participant
from nodalong.rigs.rig_file import Fidelity, World
from nodalong.runtime.plan import Plan
from nodalong.runtime.protocols.walk_up import WalkUp
from nodalong.runtime.transcript import Line

# Pepper is mostly right about simulated people, so the truth alone would seldom show other replies.
_ANSWERS_BY_SEED = ("truth", "truth", "shake", "smile")


def demo(
    seed: int = 0,
    emotion: str | None = None,
    out: Path | str = "runs",
    *,
    answer: str | None = None,
    fidelity: str = "sensors",
    model: Path | str | None = None,
    settings: Path | str | None = None,
    show: Callable[[Line], None] | None = None,
) -> TrialResult:
    """A simulated person walks up to Pepper, who mirrors their emotion and asks if it is right.

    The seed draws the person and their `emotion`, and picks their `answer`: the truth, a nod, a
    shake, a smile or nothing. Someone who is given an emotion and no answer tells the truth.
    `model` replaces the shipped model of its modality.
    A new recording and its report go into the folder `out`. `show` is given the transcript's lines.
    """
    drawn = WALK_UP_EMOTIONS[stream(seed, "emotion").integers(len(WALK_UP_EMOTIONS))]
    acted = choice("emotion", emotion, WALK_UP_EMOTIONS) if emotion is not None else drawn
    if answer is None:
        answer = "truth" if emotion else _ANSWERS_BY_SEED[seed % len(_ANSWERS_BY_SEED)]
    protocol = WalkUp()
    person = participant(protocol, acted, seed, choice("answer", answer, get_args(Answer)))
    plan = Plan(
        load_dialog("walk-up"), protocol, settings_from(settings), seed, {"instructed": acted}
    )
    appraiser = EmotionEstimator(load_recogniser(Path(model)) if model else default_gait())
    chosen: Fidelity = choice("fidelity", fidelity, get_args(Fidelity))
    if show:
        show(Line(0.0, "scene", f"a simulated person, acting {acted}, waits 6 m from Pepper"))
    return record_trial(simulate(World([person]), seed, chosen, appraiser), plan, out, "demo", show)

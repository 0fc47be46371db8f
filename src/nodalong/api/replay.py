"""Replaying a recording, as it was or with something changed."""

import dataclasses
import logging
from difflib import SequenceMatcher
from pathlib import Path

import msgspec

from nodalong.behaviors.dialog.loading import load_dialog
from nodalong.core.errors import InputError
from nodalong.files.models import shipped_model
from nodalong.files.yaml import load_yaml
from nodalong.perception.appraisal import EmotionEstimator
from nodalong.perception.emotion import DEFAULT_POSE
from nodalong.perception.pipeline import Perception
from nodalong.perception.recognisers import load_recogniser, recogniser_class
from nodalong.records.recording.reader import Recording
from nodalong.runtime.replay import Difference, compare
from nodalong.runtime.settings import Settings, amended
from nodalong.runtime.transcript import Line, SeenCue, Utterance
from nodalong.runtime.trial_recorder import plan_of
from nodalong.sim.pepper.robot import SimulatedPepper

log = logging.getLogger(__name__)


class ReplayResult(msgspec.Struct, frozen=True):
    """How a replay compared with its recording.

    `changes` are transcript lines, with - if only recorded and + if only replayed. `cues` and
    `said` are the replay's. `complete` is false for a recording that was cut short.
    """

    identical: bool
    decisions: int
    complete: bool
    first_difference: Difference | None
    changes: list[str]
    cues: list[SeenCue]
    said: list[Utterance]


def replay(
    recording: Path | str,
    *,
    perceive: bool = False,
    dialog: Path | str | None = None,
    settings: Path | str | None = None,
    model: Path | str | None = None,
) -> ReplayResult:
    """Decide again from a recording's inputs, and compare with what was decided then.

    `perceive` starts from the stored media. Another `dialog`, a file of `settings` to change or
    another emotion `model` shows what would have gone differently, given what the person did.
    """
    opened = Recording(Path(recording))
    if perceive and not opened.header.media:
        raise InputError(
            f"{recording} holds no images to perceive. A live run keeps them only with "
            "--keep-media, and a simulation only at the sensors fidelity."
        )
    plan = plan_of(opened, load_dialog(dialog) if dialog else None)
    if settings:
        plan = dataclasses.replace(
            plan, settings=amended(plan.settings, load_yaml(settings, Settings))
        )
    perception = None
    if perceive or model:  # The dark is read from depth again only if it was then.
        read_depth = shipped_model(DEFAULT_POSE).sha256 in opened.header.models.values()
        real_people = opened.header.real_people and not read_depth
        perception = Perception(_appraiser(opened, model), real_people=real_people)
    robot = SimulatedPepper(profile=opened.header.profile)
    found = compare(opened, plan, robot, perception, images=perceive)
    return ReplayResult(
        found.difference is None,
        found.decisions,
        opened.complete,
        found.difference,
        _changes(found.recorded.lines, found.replayed.lines),
        found.replayed.cues,
        found.replayed.said,
    )


def _appraiser(recording: Recording, model: Path | str | None) -> EmotionEstimator | None:
    """Emotion is inferred again only if it was then."""
    if model:
        return EmotionEstimator(load_recogniser(Path(model)))
    pose = shipped_model(DEFAULT_POSE).sha256  # It judges no emotion.
    models = recording.header.models
    used = {name: sha for name, sha in models.items() if recogniser_class(name) and sha != pose}
    if not used:
        return None
    appraiser = EmotionEstimator()
    panel = appraiser.panel
    shipped = {one.model.sha256 for one in (*panel.of_episodes, panel.face, panel.voice)}
    for name in (name for name, sha in used.items() if sha not in shipped):
        log.warning("The %s model of that trial is not today's. --model can name its file.", name)
    return appraiser


def _changes(recorded: list[Line], replayed: list[Line]) -> list[str]:
    old, new = ([(line.who, line.text) for line in lines] for lines in (recorded, replayed))
    changes = []
    for kind, first, last, start, end in SequenceMatcher(None, old, new, False).get_opcodes():
        if kind != "equal":
            changes += [f"-{line}" for line in recorded[first:last]]
            changes += [f"+{line}" for line in replayed[start:end]]
    return changes

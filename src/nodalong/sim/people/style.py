"""How one person walks in one mood, drawn from the spread of real walkers."""

from functools import cache
from typing import NamedTuple

import numpy as np

from nodalong.core.emotions import WALK_UP_EMOTIONS, Emotion
from nodalong.core.value import Array
from nodalong.files.models import ModelFile, shipped_model


class GaitStyle(NamedTuple):
    """One person's way of walking. Angles are in radians, and swings are from peak to peak."""

    cycle: float  # Seconds for two steps.
    ankle_travel: float  # Fore and aft under the pelvis, in leg lengths.
    step_width: float  # In leg lengths.
    arm_swing: float
    elbow_swing: float
    twist: float  # Of the shoulders.
    sway: float  # Of the trunk, sideways.
    arm_carry: float  # The upper arm's mean angle, forward.
    arm_spread: float
    elbow_bend: float
    lean: float
    head_droop: float  # From the neck to the head, forward of the vertical.


# The first seven measures cannot be negative, and are modelled as logarithms.
POSITIVE = np.arange(len(GaitStyle._fields)) < 7
# Each real walker acted each emotion once, so the data cannot part habit from chance. A guess:
HABIT_SHARE = 0.5
_LIMIT = 2.5  # Standard deviations. Gaussian tails hold walks that no body can do.


@cache
def _walkers() -> ModelFile:
    return shipped_model("walkers")


def expressiveness_spread() -> float:
    """How far real walkers differ in the strength of their acting, whose mean is 1."""
    return float(_walkers().arrays["expressiveness"])


def draw_style(
    emotion: Emotion, expressiveness: float, own: np.random.Generator, trial: np.random.Generator
) -> GaitStyle:
    """`own` fixes the person's habits. An emotion that was not measured walks as neutral does."""
    model = _walkers().arrays
    row = WALK_UP_EMOTIONS.index(emotion) if emotion in WALK_UP_EMOTIONS else 0
    person, *habits = _normal(own, 1 + len(WALK_UP_EMOTIONS))
    residual = HABIT_SHARE**0.5 * habits[row] + (1 - HABIT_SHARE) ** 0.5 * _normal(trial, 1)[0]
    measures = (
        model["neutral"]
        + model["between"] @ person
        + expressiveness * model["shifts"][row]
        + model["within"] @ residual
    )
    return GaitStyle(*np.where(POSITIVE, np.exp(measures), measures).tolist())


def _normal(rng: np.random.Generator, rows: int) -> Array:
    return rng.standard_normal((rows, len(POSITIVE))).clip(-_LIMIT, _LIMIT)

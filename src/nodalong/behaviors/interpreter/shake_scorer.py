"""Judges three swings of yaw: by rule if the head did little else, or else by a fitted scorer."""

import math
from collections.abc import Callable
from functools import cache
from typing import NamedTuple, TypeAlias

from nodalong.behaviors.interpreter.clarity import clarity_model
from nodalong.files.models import ModelFile, shipped_model

MODEL = "shake"


class ShakeFeatures(NamedTuple):
    """What tells a shake from other movement. `training/shake.py` fits a weight to each."""

    smallest: float  # The log of the smallest swing, in degrees.
    evenness: float  # The smallest swing over the largest.
    lead_in: float  # The log of the seconds since the swing before these, up to a limit.
    finished: float  # 1 if the last swing is over.
    pitching: float  # The log of pitch's motion over yaw's.
    pitch_with_yaw: float  # Unsigned. A diagonal jerk is often the tracker's, when a hand passes.
    roll_with_yaw: float
    sideways_with_yaw: float  # NaN in a track of angles alone, which has weights of its own.


ShakeJudge: TypeAlias = Callable[[ShakeFeatures], bool]


def is_plain_shake(features: ShakeFeatures) -> bool:
    return (
        features.smallest > math.log(2.5)
        and features.evenness > 0.35
        and features.pitching < math.log(0.5)
    )


def is_shake(features: ShakeFeatures) -> bool:
    if is_plain_shake(features):
        return True
    known = [value for value in features if not math.isnan(value)]
    weights = _model().arrays["weights" if len(known) == len(features) else "angles_alone"]
    return bool(weights[0] + weights[1:] @ known > 0)


def model_hashes() -> dict[str, str]:
    return {MODEL: _model().sha256, "clarity": clarity_model().sha256}


@cache
def _model() -> ModelFile:
    return shipped_model(MODEL)

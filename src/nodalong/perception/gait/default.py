"""The default gait recogniser: a few measures of the stride, and Gaussians for each label."""

import logging
from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nodalong.core.emotions import UNSURE
from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.gaussian import Gaussians
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import Episode, Judgement, Recogniser
from nodalong.perception.gait.features import DETAIL, FEATURES, PROPORTIONS, STYLE, walk_features

log = logging.getLogger(__name__)

ALONE = [FEATURES.index(name) for name in (*STYLE, *PROPORTIONS)]
_CHANGE = [FEATURES.index(name) for name in (*STYLE, *DETAIL)]
_LEG_SWING = FEATURES.index("leg_swing")
# One baseline is a noisy sample of how a person walks, so other people's walks still count for
# something. Any weight from 0.5 to 1 scores alike on E-Gait.
_ALONE_WEIGHT = 0.5


class WalkFeatures(NamedTuple):
    walk: Array
    baseline: Array | None = None


def change(walk: Array, baseline: Array) -> Array:
    """How a walk differs from its baseline, and last, how noisy the tracking of the two is."""
    return np.append(walk[_CHANGE] - baseline[_CHANGE], (walk[-1] + baseline[-1]) / 2)


class StrideRecogniser(Recogniser[WalkFeatures]):
    """Compares a walk with the person's baseline, or else with others on that kind of skeleton."""

    modality = "gait"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._alone = restored(Gaussians, "alone", model.arrays)
        learnt = "change/means" in model.arrays  # It needs people who also walked neutrally.
        self._change = restored(Gaussians, "change", model.arrays) if learnt else None
        self._least_score = model.card.settings["least_score"]
        self._least_odds = model.card.settings["least_odds"]

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> WalkFeatures | None:
        if (walk := walk_features(episode.motion)) is None:
            return None
        baseline = walk_features(episode.baseline)
        if baseline is None and episode.baseline is not None:
            log.warning("The baseline holds no walk, so this walk is judged without it")
        if np.isnan(walk[_LEG_SWING]):
            log.warning(
                "A walk's steps look too short for it, so only its cadence is scored and the "
                "answer is unsure. One camera needs to see a walk from the side."
            )
        return WalkFeatures(walk, baseline)

    def decide(self, features: WalkFeatures) -> Judgement:
        walk, baseline = features
        alone = self._alone.log_likelihoods(walk[ALONE])
        if baseline is None or self._change is None:
            chances = softmax(alone)
        else:
            # Only the change says whether there is an emotion. The walk itself helps say which.
            changed = self._change.log_likelihoods(change(walk, baseline))
            chances, emotions = softmax(changed), np.array(self.model.card.labels) != "neutral"
            which = softmax((changed + _ALONE_WEIGHT * alone)[emotions])
            chances[emotions] = chances[emotions].sum() * which
        label, scores, _ = self.likeliest(chances)
        # Most walks are neutral, so any other answer has to beat that one clearly.
        rival = 0.0 if label == "neutral" else scores.get("neutral", 0.0)
        sure = scores[label] >= max(self._least_score, self._least_odds * rival)
        seen = all(np.isfinite(each[_LEG_SWING]) for each in features if each is not None)
        return Judgement(label if sure and seen else UNSURE, scores)

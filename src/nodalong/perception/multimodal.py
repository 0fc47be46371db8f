"""Feature-level fusion: one classifier over the features of every modality that is present."""

from collections.abc import Mapping
from functools import cache
from typing import Any

import numpy as np

from nodalong.core.emotions import UNSURE
from nodalong.core.value import Array
from nodalong.files.models import ModelFile, shipped_model
from nodalong.perception.classifiers.linear import Logistic
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import DEFAULT_FACE, Episode, Judgement, Recogniser
from nodalong.perception.expression.network import ExpressionNetwork
from nodalong.perception.expression.views import views_of
from nodalong.perception.fusion import MULTIMODAL
from nodalong.perception.gait.features import walk_features
from nodalong.perception.thermal.features import thermal_features
from nodalong.perception.voice.features import statistics, trimmed
from nodalong.perception.voice.speech import speech_in

BLOCKS = ("face", "voice", "gait", "thermal")


class FeatureFusion(Recogniser[dict[str, Array]]):
    """A missing feature takes its mean, and so says nothing. `widths` has one for each block."""

    modality = MULTIMODAL

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._linear = restored(Logistic, "linear", model.arrays)
        self._widths = model.arrays["widths"].tolist()

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> dict[str, Array] | None:
        face, speech = episode.face, speech_in(episode.sound)
        blocks = {
            "face": np.mean([*map(_network().features, views_of(face))], 0) if face else None,
            "voice": statistics(trimmed(speech[1])) if speech else None,
            "gait": walk_features(episode.motion),
            "thermal": thermal_features(episode.temperatures),
        }
        return {name: block for name, block in blocks.items() if block is not None} or None

    def decide(self, features: dict[str, Array]) -> Judgement:
        row = side_by_side(features, self._widths)
        known = np.isfinite(row)
        logits = self._linear.logits(np.where(known, row, self._linear.centre))
        judgement = self.likeliest(softmax(logits))
        return judgement if known.any() else judgement._replace(label=UNSURE)


def side_by_side(blocks: Mapping[str, Array], widths: list[int]) -> Array:
    """NaN stands for a block that is missing. One of no width is not used."""
    used = ((name, width) for name, width in zip(BLOCKS, widths, strict=True) if width)
    return np.concatenate([blocks.get(name, np.full(width, np.nan)) for name, width in used])


@cache
def _network() -> ExpressionNetwork:
    return ExpressionNetwork(shipped_model(DEFAULT_FACE).arrays)

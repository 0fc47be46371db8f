"""The two uses of one descriptor: head pose, and expression."""

from collections.abc import Mapping
from typing import Any

from nodalong.core.errors import InputError
from nodalong.core.geometry import Point
from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classical.margins import ranked
from nodalong.perception.classifiers.linear import Logistic
from nodalong.perception.classifiers.scores import restored
from nodalong.perception.classifiers.svm import PolynomialSvm
from nodalong.perception.depth.dmp import Pattern
from nodalong.perception.emotion import DEPTH, POSE, Episode, Judgement, Recogniser


class _OfDepth(Recogniser[Array]):
    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self.pattern = Pattern.of(model.card.settings)

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return episode.head.descriptor(Pattern.of(settings)) if episode.head else None


class DmpPose(_OfDepth):
    """A linear support-vector regressor for each of yaw, pitch and roll."""

    modality = POSE

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._weights, self._bias = model.arrays["weights"], model.arrays["bias"]

    def angles(self, features: Array) -> Point:
        """Radians, all zero for an upright head that faces the lens."""
        yaw, pitch, roll = (self._weights @ features + self._bias).tolist()
        return yaw, pitch, roll

    def decide(self, features: Array) -> Judgement:
        raise InputError("dmp-pose measures head pose. For emotion from depth, use dmp-svm.")


class DmpExpression(_OfDepth):
    """A support-vector machine for each expression against the rest."""

    modality = DEPTH

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._svm: Logistic | PolynomialSvm = (
            restored(Logistic, "svm", model.arrays)
            if model.card.settings["kernel"] == "linear"
            else restored(PolynomialSvm, "svm", model.arrays)
        )

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(ranked(self._svm.logits(features)))

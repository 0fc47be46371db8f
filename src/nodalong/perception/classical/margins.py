"""What the face methods that end in a support-vector machine share."""

from abc import abstractmethod
from collections.abc import Mapping
from typing import Any

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.linear import Logistic
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import Episode, Judgement, Portrait, Recogniser


def ranked(margins: Array) -> Array:
    """Scores that sum to one. They rank the labels, but are not calibrated."""
    return softmax(2 * margins.astype(float))


class LinearFace(Recogniser[Array]):
    """A vector of features, and a linear SVM for each label."""

    modality = "face"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._svm = restored(Logistic, "svm", model.arrays)

    @classmethod
    @abstractmethod
    def describe(cls, portrait: Portrait, settings: Mapping[str, Any]) -> Array: ...

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return cls.describe(episode.face, settings) if episode.face else None

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(ranked(self._svm.logits(features)))

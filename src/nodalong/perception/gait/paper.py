"""The gait recogniser of Yu and Tapus (2019), and the three that they compare it with."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.cnn import Cnn
from nodalong.perception.classifiers.forest import Forest
from nodalong.perception.classifiers.gaussian import Hmm
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.classifiers.svm import Svm
from nodalong.perception.emotion import Episode, Judgement, Recogniser
from nodalong.perception.gait.spectra import log_spectra


class _OnSpectra(Recogniser[Array]):
    modality = "gait"

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return log_spectra(episode.leg_angles)


class _OnAngles(Recogniser[Array]):
    modality = "gait"

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return episode.leg_angles


class SpectraForest(_OnSpectra):
    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._forest = restored(Forest, "forest", model.arrays)

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(self._forest.probabilities(features))


class SpectraSvm(_OnSpectra):
    """Judges a walk from its spectra. Its scores rank the labels, but are not calibrated."""

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._svm = restored(Svm, "svm", model.arrays)

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(softmax(2 * self._svm.margins(features)))


class AnglesHmm(_OnAngles):
    """Scores come from the likelihood of a mean frame, as frames are far from independent."""

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._hmms = [restored(Hmm, f"hmm{i}", model.arrays) for i in range(len(model.card.labels))]

    def decide(self, features: Array) -> Judgement:
        logs = np.array([hmm.log_likelihoods(features).mean() for hmm in self._hmms])
        return self.likeliest(softmax(logs / features.shape[1]))


class AnglesCnn(_OnAngles):
    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._network = restored(Cnn, "cnn", model.arrays)

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(softmax(self._network.logits(features).mean(0)))

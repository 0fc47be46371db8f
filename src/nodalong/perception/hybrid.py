"""The thermal forest of Yu and Tapus (2019), and their hybrid of gait and thermal forests."""

from collections.abc import Mapping
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.forest import Forest
from nodalong.perception.classifiers.scores import restored
from nodalong.perception.emotion import Episode, Judgement, Recogniser
from nodalong.perception.gait.spectra import log_spectra
from nodalong.perception.thermal.features import thermal_features


class ThermalForest(Recogniser[Array]):
    modality = "thermal"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._forest = restored(Forest, "forest", model.arrays)

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return thermal_features(
            episode.temperatures,
            relative=settings["relative"],
            baseline=episode.baseline_temperatures,
        )

    def decide(self, features: Array) -> Judgement:
        return self.likeliest(self._forest.probabilities(features))


class BothFeatures(NamedTuple):
    gait: Array | None
    thermal: Array | None


class HybridForest(Recogniser[BothFeatures]):
    """A forest for each modality, and one on all features for each pair of labels.

    The paper does not say how they combine. Four labels make exactly its six pairs, so we infer
    that the forest of a pair decides when the two modalities disagree about it.
    """

    modality = "hybrid"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._forests = [restored(Forest, name, model.arrays) for name in BothFeatures._fields]
        pairs = combinations(range(len(model.card.labels)), 2)
        self._pairs = {(a, b): restored(Forest, f"pair{a}-{b}", model.arrays) for a, b in pairs}

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> BothFeatures | None:
        gait, thermal = log_spectra(episode.leg_angles), ThermalForest.measure(episode, settings)
        return None if gait is None and thermal is None else BothFeatures(gait, thermal)

    def decide(self, features: BothFeatures) -> Judgement:
        present = [(f, x) for f, x in zip(self._forests, features, strict=True) if x is not None]
        votes = np.array([forest.probabilities(values) for forest, values in present])
        answers = votes.argmax(1).tolist()
        first, second = min(answers), max(answers)
        if first == second:
            return self.likeliest(votes.mean(0))
        settled = np.zeros(votes.shape[1])
        together = np.concatenate([values for _, values in present])
        settled[[first, second]] = self._pairs[first, second].probabilities(together)
        return self.likeliest(settled)

"""The default voice recogniser: statistics of an utterance, and a network over its contours."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodalong.core.emotions import UNSURE
from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classifiers.cnn import Cnn
from nodalong.perception.classifiers.linear import REACH, Logistic
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import Episode, Judgement, Recogniser
from nodalong.perception.voice.contours import Contours
from nodalong.perception.voice.features import sequence, statistics, trimmed
from nodalong.perception.voice.speech import speech_in

# The share of the log-odds that is kept, by how far the statistics lie from those fitted, in
# standard deviations. On fragments of EmoDB, recall falls from 80% to 50% over this range.
_DISTANCES, _KEPT = (1.1, 1.87), (1.0, 0.01)


@dataclass(frozen=True, eq=False)
class Prosody:
    """The `samples` are kept so that fitting can hear them again in other rooms."""

    statistics: Array
    sequence: Array
    samples: Array


def prosody_of(samples: Array, contours: Contours) -> Prosody:
    spoken = trimmed(contours)
    return Prosody(statistics(spoken), sequence(spoken), samples)


class ProsodyRecogniser(Recogniser[Prosody]):
    """The two views err on different utterances, so their log-odds are averaged."""

    modality = "voice"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        settings = model.card.settings
        self._linear = restored(Logistic, "linear", model.arrays)
        names = (f"network{i}" for i in range(settings["networks"]))
        self._networks = [restored(Cnn, name, model.arrays) for name in names]
        self._owners = model.arrays["owners"]  # (classes, labels): sadness may be two classes.
        self._sharpness, self._least_score = settings["sharpness"], settings["least_score"]

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Prosody | None:
        speech = speech_in(episode.sound)
        return prosody_of(*speech) if speech else None

    def decide(self, features: Prosody) -> Judgement:
        logits = self._by_label(self._linear.logits(features.statistics))
        if heard := [network.logits(features.sequence[None])[0] for network in self._networks]:
            logits = (logits + self._by_label(np.array(heard)).mean(0)) / 2
        logits *= self._sharpness * self._familiarity(features.statistics)
        best = self.likeliest(softmax(logits))
        return best if best.scores[best.label] >= self._least_score else best._replace(label=UNSURE)

    def _by_label(self, logits: Array) -> Array:
        return np.asarray(np.log(softmax(logits) @ self._owners + 1e-30))

    def _familiarity(self, measured: Array) -> float:
        """Odd speech gives extreme log-odds, which would otherwise pass for certainty."""
        standard = ((measured - self._linear.centre) / self._linear.scale).clip(-REACH, REACH)
        return float(np.interp(np.sqrt(np.mean(standard**2)), _DISTANCES, _KEPT))

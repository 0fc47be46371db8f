"""Saranya et al.'s face recognisers: the label is that of the nearest training image."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classical.gabor import log_gabor_moments
from nodalong.perception.classical.skin import skin_crop
from nodalong.perception.classifiers.scores import restored, softmax
from nodalong.perception.emotion import Episode, Judgement, Recogniser

_SHARPNESS = (
    10.0  # A guess: a label that is 10% further off than the nearest is e times less likely.
)


@dataclass(frozen=True, eq=False)
class Gallery:
    """The training images' `vectors`, each `axes @ (features - centre)`, and their labels.

    `axes` may be one-dimensional, and then scales each feature. `neutral` is the mean of the
    neutral vectors, or empty.
    """

    centre: Array
    axes: Array
    vectors: Array
    targets: Array
    neutral: Array


def projected(features: Array, centre: Array, axes: Array) -> Array:
    centred = features - centre
    return np.asarray(centred * axes if axes.ndim == 1 else centred @ axes.T)


class NearestFace(Recogniser[Array]):
    """The paper's score, the distance from the mean neutral face, is the detail `from_neutral`."""

    modality = "face"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._gallery = restored(Gallery, "gallery", model.arrays)

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        return skin_crop(episode.face, settings["skin"]).ravel() if episode.face else None

    def decide(self, features: Array) -> Judgement:
        gallery = self._gallery
        vector = projected(features, gallery.centre, gallery.axes)
        apart = np.linalg.norm(gallery.vectors - vector, axis=1)
        labels = range(len(self.model.card.labels))
        nearest = np.array([apart[gallery.targets == label].min() for label in labels], float)
        judgement = self.likeliest(softmax(-_SHARPNESS * nearest / (nearest.min() + 1e-9)))
        if not gallery.neutral.size:
            return judgement
        score = round(float(np.linalg.norm(vector - gallery.neutral)), 4)
        return judgement._replace(details={"from_neutral": score})


class NearestTexture(NearestFace):
    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Array | None:
        if not episode.face:
            return None
        return log_gabor_moments(skin_crop(episode.face, settings["skin"]), settings["grid"])

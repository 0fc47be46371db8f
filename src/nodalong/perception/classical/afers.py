"""The recognisers of AFERS (Ryan et al. 2009): shape, appearance and both, with a linear SVM."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classical.appearance import canonical_appearance, lowest_frequencies
from nodalong.perception.classical.clm import REACH, WIDTHS, LocalModel, shipped_clm
from nodalong.perception.classical.locating import points_of
from nodalong.perception.classical.margins import LinearFace, ranked
from nodalong.perception.classical.shapes import (
    Similarity,
    coordinates,
    grey,
    mesh_points,
    normalised,
)
from nodalong.perception.classical.viola_jones import box_of
from nodalong.perception.classifiers.linear import Logistic
from nodalong.perception.classifiers.scores import restored
from nodalong.perception.emotion import Episode, Judgement, Portrait, Recogniser

_CHIP = round(REACH * WIDTHS[-1])
_IN_CHIP = Similarity(_CHIP / REACH, _CHIP * (0.5 + 0.5j))


def _shape(points: Array) -> Array:
    return coordinates(normalised(points, shipped_clm().base))


def _appearance(portrait: Portrait, points: Array) -> Array:
    return lowest_frequencies(canonical_appearance(portrait.color, points))


class Shape(LinearFace):
    @classmethod
    def describe(cls, portrait: Portrait, settings: Mapping[str, Any]) -> Array:
        return _shape(points_of(portrait, settings))


class Appearance(LinearFace):
    @classmethod
    def describe(cls, portrait: Portrait, settings: Mapping[str, Any]) -> Array:
        return _appearance(portrait, points_of(portrait, settings))


class ShapeAndAppearance(LinearFace):
    @classmethod
    def describe(cls, portrait: Portrait, settings: Mapping[str, Any]) -> Array:
        points = points_of(portrait, settings)
        return np.concatenate([_shape(points), _appearance(portrait, points)])


class Chip(NamedTuple):
    """The grey surroundings of a Viola-Jones box, and the network's points, to learn from."""

    image: Array
    taught: Array

    @classmethod
    def of(cls, portrait: Portrait) -> "Chip":
        box = box_of(portrait)
        points = _IN_CHIP.to_image(box.from_image(mesh_points(portrait.landmarks)))
        return cls(grey(box.view(portrait.color, REACH, _CHIP)), points)

    @property
    def in_box(self) -> Array:
        return _IN_CHIP.from_image(self.taught)

    def located(self, model: LocalModel) -> Array:
        """The points as `model` finds them, from the box alone."""
        return model.fit(self.image, _IN_CHIP.to_image(model.base)).points


class OwnModel(Recogniser[Chip]):
    """A CLM that was fitted to the user's own faces, and a linear SVM on its shape parameters."""

    modality = "face"

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self.clm = restored(LocalModel, "clm", model.arrays)
        self._svm = restored(Logistic, "svm", model.arrays)

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Chip | None:
        return Chip.of(episode.face) if episode.face else None

    def decide(self, features: Chip) -> Judgement:
        parameters = self.clm.parameters(features.located(self.clm))
        return self.likeliest(ranked(self._svm.logits(parameters)))

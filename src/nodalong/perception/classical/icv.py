"""iCV's recognisers of a dominant emotion, and of a complementary one in half the face."""

from collections.abc import Mapping
from typing import Any, ClassVar, NamedTuple

import numpy as np

from nodalong.core.value import Array
from nodalong.files.models import ModelFile
from nodalong.perception.classical.clm import shipped_clm
from nodalong.perception.classical.gabor import lgbp
from nodalong.perception.classical.locating import points_of
from nodalong.perception.classical.margins import LinearFace, ranked
from nodalong.perception.classical.shapes import (
    LOWER_FACE,
    POINTS,
    STEADY,
    UPPER_FACE,
    grey,
    normalised,
)
from nodalong.perception.classical.viola_jones import box_of
from nodalong.perception.classifiers.scores import restored
from nodalong.perception.classifiers.svm import Svm
from nodalong.perception.emotion import Episode, Judgement, Portrait, Recogniser

PARTS = {"whole": [*range(POINTS)], "upper": UPPER_FACE, "lower": LOWER_FACE}
SHOWN_ABOVE = ("angry", "fearful", "sad")  # Calder et al. (2000), as iCV cite them.
ADVERBS = {
    "angry": "angrily",
    "contempt": "contemptuously",
    "disgusted": "disgustedly",
    "fearful": "fearfully",
    "happy": "happily",
    "sad": "sadly",
    "surprised": "surprisingly",
}
_LGBP_SIZE = 64


class Shapes(NamedTuple):
    """A face's points, and those of the same person when neutral, if they are known."""

    points: Array
    neutral: Array | None


def distances(points: Array, neutral: Array) -> Array:
    """How far each point is from its place on the neutral face, the head's motion aside."""
    return np.asarray(abs(normalised(points, neutral, STEADY) - neutral))


class Distances(Recogniser[Shapes]):
    """Judges expression from distances between landmarks.

    It has machines for distances from the mean neutral face, and may have others for a person's
    own. Those two kinds of distance are too unlike to share one.
    """

    modality = "face"
    parts: ClassVar[tuple[str, ...]] = ("whole",)

    def __init__(self, model: ModelFile) -> None:
        super().__init__(model)
        self._mean = model.arrays["neutral"]
        self._has_own = bool(model.arrays["has_own"])
        names = [
            f"{kind}-{part}" for kind in ("mean", "own")[: 1 + self._has_own] for part in self.parts
        ]
        self._svms = {name: restored(Svm, name, model.arrays) for name in names}

    @classmethod
    def measure(cls, episode: Episode, settings: Mapping[str, Any]) -> Shapes | None:
        def shape(portrait: Portrait) -> Array:
            return normalised(points_of(portrait, settings), shipped_clm().base, STEADY)

        if not episode.face:
            return None
        neutral = episode.baseline_face
        return Shapes(shape(episode.face), shape(neutral) if neutral else None)

    def decide(self, features: Shapes) -> Judgement:
        return self.judge_part(features, "whole")

    def judge_part(self, shapes: Shapes, part: str) -> Judgement:
        kind, neutral = "mean", self._mean
        if self._has_own and shapes.neutral is not None:
            kind, neutral = "own", shapes.neutral
        apart = distances(shapes.points, neutral)[PARTS[part]]
        return self.likeliest(ranked(self._svms[f"{kind}-{part}"].margins(apart)))


class Complementary(Distances):
    """The label is the dominant emotion. The detail `compound` is the pair, or that label alone."""

    parts = tuple(PARTS)

    def decide(self, features: Shapes) -> Judgement:
        judgement = super().decide(features)
        dominant = compound = judgement.label
        if dominant in ADVERBS:
            second = self.judge_part(
                features, "lower" if dominant in SHOWN_ABOVE else "upper"
            ).label
            if second != dominant and second in ADVERBS:
                compound = f"{ADVERBS[second]} {dominant}"
        return judgement._replace(details={"compound": compound})


class GaborPatterns(LinearFace):
    @classmethod
    def describe(cls, portrait: Portrait, settings: Mapping[str, Any]) -> Array:
        return lgbp(grey(box_of(portrait).view(portrait.color, 1.0, _LGBP_SIZE)))

"""The options that the papers' face methods share, and the fit that most of them do."""

from typing import Literal

import numpy as np
from pydantic import Field

from nodalong.core.value import Array
from nodalong.learning.fitting.svm import fit_linear_svm
from nodalong.learning.method import SvmOptions, TrainingSet
from nodalong.perception.classifiers.scores import stored


class PointOptions(SvmOptions):
    points: Literal["clm", "network"] = Field(
        default="network", description="What locates the 68 points"
    )


def fit_linear(
    data: TrainingSet, options: SvmOptions, rng: np.random.Generator
) -> dict[str, Array]:
    return stored("svm", fit_linear_svm(np.array(data.features), data.targets, options.cost))

"""The methods of AFERS (Ryan et al. 2009)."""

from collections.abc import Sequence

import numpy as np
from pydantic import Field

from nodalong.core.value import Array
from nodalong.learning.faces.options import PointOptions, fit_linear
from nodalong.learning.fitting.clm import fit_clm
from nodalong.learning.fitting.svm import fit_linear_svm
from nodalong.learning.method import Method, SvmOptions, TrainingSet
from nodalong.perception.classical.afers import (
    Appearance,
    Chip,
    OwnModel,
    Shape,
    ShapeAndAppearance,
)
from nodalong.perception.classical.clm import LocalModel
from nodalong.perception.classifiers.scores import stored


class ClmOptions(SvmOptions):
    faces: int = Field(
        default=400, ge=2, le=5000, description="The most faces that the CLM learns from"
    )


def clm_of(chips: Sequence[Chip], rng: np.random.Generator) -> LocalModel:
    base = np.mean([chip.in_box for chip in chips], axis=0)
    return fit_clm([c.image for c in chips], np.array([c.taught for c in chips]), base, rng)


def _clm(data: TrainingSet, options: ClmOptions, rng: np.random.Generator) -> dict[str, Array]:
    rows = rng.permutation(len(data.features))[: options.faces]
    clm = clm_of([data.features[row] for row in rows], rng)
    parameters = np.array([clm.parameters(chip.located(clm)) for chip in data.features])
    return stored("clm", clm) | stored(
        "svm", fit_linear_svm(parameters, data.targets, options.cost)
    )


METHODS = (
    Method(
        "clm",
        "A constrained local model of your own faces, and a linear SVM on its shape (AFERS)",
        OwnModel,
        _clm,
        ClmOptions,
    ),
    Method(
        "afers-pts",
        "68 points without pose or size, and a linear SVM (AFERS)",
        Shape,
        fit_linear,
        PointOptions,
    ),
    Method(
        "afers-app",
        "500 DCT coefficients of the face without its shape, and a linear SVM (AFERS)",
        Appearance,
        fit_linear,
        PointOptions,
    ),
    Method(
        "afers-pts-app",
        "Both of those, and a linear SVM (AFERS)",
        ShapeAndAppearance,
        fit_linear,
        PointOptions,
    ),
)

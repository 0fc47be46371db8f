"""The methods of Saleh et al. (2015), with the parameters that they found best as defaults."""

import re
from typing import Literal

import numpy as np
from pydantic import Field, field_validator

from nodalong.core.value import Array
from nodalong.learning.fitting.svm import against_the_rest, fit_linear_svm
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.classifiers.svm import DEGREE, PolynomialSvm
from nodalong.perception.depth.recognisers import DmpExpression, DmpPose

_TUBE_DEG = 1.0  # Errors within it cost nothing. The paper gives neither this nor a cost.


class PatternOptions(Options):
    size: str = Field(default="82x62", description="The face's rows and columns")
    regions: int = Field(default=6, ge=1, le=12, description="Overlapping regions along each side")
    thresholds: str = Field(default="5,10,30", description="Millimetres of depth gained over 24 mm")
    cost: float = Field(default=1.0, gt=0, le=1e6, description="The penalty C for an error")

    @field_validator("size", mode="before")
    @classmethod
    def _size(cls, given: object) -> str:
        found = re.fullmatch(r"\s*(\d{2,3})\s*[xX×]\s*(\d{2,3})\s*", str(given))
        if not found or not all(16 <= int(side) <= 256 for side in found.groups()):
            raise ValueError("give rows and columns from 16 to 256, as in 82x62")
        return "x".join(found.groups())

    @field_validator("thresholds", mode="before")
    @classmethod
    def _thresholds(cls, given: object) -> str:
        text = re.sub(r"[\s()\[\]]", "", str(given))
        if not re.fullmatch(r"\d{1,4}(\.\d+)?(,\d{1,4}(\.\d+)?){0,7}", text):
            raise ValueError("give one to eight numbers between commas, as in 5,10,30")
        return text


class ExpressionOptions(PatternOptions):
    kernel: Literal["linear", "poly"] = Field(
        default="linear", description="The polynomial is a cubic"
    )


def _fit_pose(
    data: TrainingSet, options: PatternOptions, rng: np.random.Generator
) -> dict[str, Array]:
    """Here the targets are yaw, pitch and roll, in radians."""
    from sklearn.svm import LinearSVR

    features = np.array(data.features, float)
    centre, middle = features.mean(0), data.targets.mean(0)
    features -= centre
    machine = LinearSVR(
        epsilon=_TUBE_DEG,
        C=options.cost,
        loss="squared_epsilon_insensitive",
        dual=False,
        fit_intercept=False,
    )
    degrees = np.degrees(data.targets - middle).T
    weights = np.radians([machine.fit(features, angle).coef_ for angle in degrees])
    return {"weights": weights.astype(np.float32), "bias": middle - weights @ centre}


def _fit_expression(
    data: TrainingSet, options: ExpressionOptions, rng: np.random.Generator
) -> dict[str, Array]:
    fit = fit_linear_svm if options.kernel == "linear" else _fit_polynomial
    return stored("svm", fit(np.array(data.features), data.targets, options.cost))


def _fit_polynomial(features: Array, targets: Array, cost: float) -> PolynomialSvm:
    centre, spread = features.mean(0), features.std(0)
    scale = (np.where(spread > 1e-9, spread, 1) * len(centre) ** 0.5).astype(np.float32)
    vectors = (features - centre) / scale
    kernel = (vectors @ vectors.T + 1) ** DEGREE
    used, weights, intercepts = against_the_rest(kernel, targets, C=cost, kernel="precomputed")
    return PolynomialSvm(centre, scale, vectors[used], weights.astype(np.float32), intercepts)


DMP_POSE = Method(
    "dmp-pose",
    "Head pose from the Direction-Magnitude Pattern of depth, by linear SVR (Saleh et al.)",
    DmpPose,
    _fit_pose,
    PatternOptions,
)
DMP_SVM = Method(
    "dmp-svm",
    "Expression from the same pattern, by an SVM for each against the rest (Saleh et al.)",
    DmpExpression,
    _fit_expression,
    ExpressionOptions,
)
METHODS = DMP_POSE, DMP_SVM

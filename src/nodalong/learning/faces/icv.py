"""The methods of the iCV group, and the rates that they published."""

from functools import partial

import numpy as np

from nodalong.core.value import Array
from nodalong.learning.faces.options import PointOptions, fit_linear
from nodalong.learning.fitting.svm import fit_svm
from nodalong.learning.method import Method, SvmOptions, TrainingSet
from nodalong.perception.classical.icv import (
    PARTS,
    Complementary,
    Distances,
    GaborPatterns,
    distances,
)
from nodalong.perception.classifiers.scores import stored

# Recall of the dominant emotion, from their slides. They do not say how they split the data.
PUBLISHED = {
    "CK+": {
        "angry": 1.0,
        "contempt": 0.89,
        "disgusted": 0.98,
        "fearful": 0.96,
        "happy": 1.0,
        "sad": 0.89,
        "surprised": 1.0,
    },
    "JAFFE": {
        "angry": 0.67,
        "disgusted": 0.55,
        "fearful": 0.84,
        "happy": 0.87,
        "sad": 0.45,
        "surprised": 0.73,
    },
}


def _fit(
    parts: tuple[str, ...], data: TrainingSet, options: PointOptions, rng: np.random.Generator
) -> dict[str, Array]:
    mean = _mean_neutral(data)
    paired = np.array([shapes.neutral is not None for shapes in data.features])
    kinds = {"mean": ([distances(shapes.points, mean) for shapes in data.features], data.targets)}
    if len(set(data.targets[paired])) == len(data.labels):
        own = [distances(*shapes) for shapes in data.features if shapes.neutral is not None]
        kinds["own"] = own, data.targets[paired]
    arrays = {"neutral": mean, "has_own": np.array("own" in kinds)}
    for kind, (rows, targets) in kinds.items():
        for part in parts:
            svm = fit_svm(np.array(rows)[:, PARTS[part]], targets, options.cost)
            arrays |= stored(f"{kind}-{part}", svm)
    return arrays


def _mean_neutral(data: TrainingSet) -> Array:
    """Of the baselines and the neutral examples. Data that has neither gives its mean face."""
    faces = [shapes.neutral for shapes in data.features if shapes.neutral is not None]
    labelled = zip(data.features, data.targets, strict=True)
    faces += [shapes.points for shapes, target in labelled if data.labels[target] == "neutral"]
    return np.asarray(np.mean(faces or [shapes.points for shapes in data.features], axis=0))


METHODS = (
    Method(
        "icv-svm",
        "Distances of 68 points from the neutral face, and a C-SVM (iCV)",
        Distances,
        partial(_fit, Distances.parts),
        PointOptions,
    ),
    Method(
        "complementary",
        'The same, with a second emotion from half the face, as in "fearfully angry" (iCV)',
        Complementary,
        partial(_fit, Complementary.parts),
        PointOptions,
    ),
    Method(
        "lgbp-svm",
        "Local Gabor binary patterns in a Viola-Jones box, and a linear SVM (iCV)",
        GaborPatterns,
        fit_linear,
        SvmOptions,
    ),
)

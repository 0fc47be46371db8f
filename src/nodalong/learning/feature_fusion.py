"""The method that fuses face, voice, gait and thermal features before it classifies."""

from itertools import combinations

import numpy as np
from pydantic import Field

from nodalong.core.value import Array
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.classifiers.linear import REACH, Logistic
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.multimodal import BLOCKS, FeatureFusion, side_by_side


class FusionOptions(Options):
    cost: float = Field(
        default=1.0, gt=0, le=1e6, description="The inverse of the weights' penalty"
    )


def _fit(data: TrainingSet, options: FusionOptions, rng: np.random.Generator) -> dict[str, Array]:
    """Each example is also shown with every subset of its modalities, so that any will do."""
    from sklearn.linear_model import LogisticRegression

    widths = [max(len(blocks.get(name, ())) for blocks in data.features) for name in BLOCKS]
    whole = np.ma.masked_invalid([side_by_side(blocks, widths) for blocks in data.features])
    centre, spread = whole.mean(0).filled(0), whole.std(0).filled(0)
    scale = np.where(spread > 1e-9, spread, 1.0)
    # Without this, 192 features of the face would outvote three of the skin.
    shares = np.repeat(np.maximum(widths, 1) ** -0.25, widths)

    rows, targets, weights = [], [], []
    for blocks, target in zip(data.features, data.targets, strict=True):
        subsets = [names for n in range(len(blocks)) for names in combinations(blocks, n + 1)]
        rows += [side_by_side({name: blocks[name] for name in names}, widths) for names in subsets]
        targets += [target] * len(subsets)
        weights += [1 / len(subsets)] * len(subsets)
    standard = np.nan_to_num((np.array(rows) - centre) / scale).clip(-REACH, REACH)
    machine = LogisticRegression(C=options.cost, class_weight="balanced", max_iter=1000)
    machine.fit(standard * shares, targets, sample_weight=weights)
    # For two labels, scikit-learn keeps only the second's log odds.
    lacking = len(data.labels) - len(machine.coef_)
    slopes = np.pad(machine.coef_ * shares, ((lacking, 0), (0, 0)))
    linear = Logistic(centre, scale, slopes, np.pad(machine.intercept_, (lacking, 0)))
    return stored("linear", linear) | {"widths": np.array(widths)}


METHOD = Method(
    "feature-fusion",
    "Face, voice, gait and thermal features in one logistic regression; any may be missing",
    FeatureFusion,
    _fit,
    FusionOptions,
)

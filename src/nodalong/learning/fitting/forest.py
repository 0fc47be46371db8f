"""Random forests, fitted by scikit-learn and kept as arrays."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from nodalong.core.value import Array
from nodalong.perception.classifiers.forest import Forest


def fit_forest(features: Array, targets: Array, trees: int, rng: np.random.Generator) -> Forest:
    """Breiman's forest, in which every label is equally likely to be drawn for a tree.

    Squared error on one column a label is Gini impurity. `RandomForestClassifier` grows the same
    trees, but spends over half its time on checking the labels again for each.
    """
    from sklearn import config_context
    from sklearn.tree import DecisionTreeRegressor
    from sklearn.utils import check_array

    inputs = check_array(features, dtype=np.float32, order="F")
    _, labels, counts = np.unique(targets, return_inverse=True, return_counts=True)
    columns = np.eye(len(counts))[labels]
    draws = rng.multinomial(len(labels), 1 / len(counts) / counts[labels], trees).astype(float)
    state = np.random.RandomState(rng.integers(2**31))
    with config_context(assume_finite=True, skip_parameter_validation=True):
        grown = (DecisionTreeRegressor(max_features="sqrt", random_state=state) for _ in draws)
        fitted = [t.fit(inputs, columns, w, False) for t, w in zip(grown, draws, strict=True)]
    return as_arrays(fitted)


def as_arrays(fitted: Sequence[Any]) -> Forest:
    """Flatten scikit-learn's trees, whose leaves hold each label's share."""
    trees = [estimator.tree_ for estimator in fitted]
    sizes = [tree.node_count for tree in trees]
    roots = np.cumsum([0, *sizes[:-1]])

    def joined(name: str) -> Array:
        return np.concatenate([getattr(tree, name) for tree in trees])

    children = np.column_stack([joined("children_left"), joined("children_right")])
    leaves = children[:, :1] < 0
    children += np.repeat(roots, sizes)[:, None]
    return Forest(
        roots=roots,
        depth=np.array(max(tree.max_depth for tree in trees)),
        feature=joined("feature").clip(0).astype(np.int32),
        threshold=joined("threshold"),
        children=np.where(leaves, np.arange(len(children))[:, None], children).astype(np.int32),
        shares=np.where(leaves, joined("value").reshape(len(leaves), -1), 0).astype(np.float16),
    )

"""A random forest as flat arrays, with all its trees walked at once."""

from dataclasses import dataclass

import numpy as np

from nodalong.core.value import Array


@dataclass(frozen=True, eq=False)
class Forest:
    """A random forest.

    Each array but `roots` and `depth` has a row a node. A leaf's `children` are itself.
    """

    roots: Array
    depth: Array
    feature: Array
    threshold: Array
    children: Array
    shares: Array

    def probabilities(self, features: Array) -> Array:
        values = features.astype(np.float32)  # As scikit-learn does, so the answers are its own.
        nodes = self.roots
        for _ in range(int(self.depth)):
            above = values[self.feature[nodes]] > self.threshold[nodes]
            nodes = self.children[nodes, above.view(np.int8)]
        shares = self.shares[nodes].mean(0, dtype=float)
        return np.asarray(shares / shares.sum())

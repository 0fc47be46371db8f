"""Multinomial logistic regression."""

from dataclasses import dataclass

import numpy as np

from nodalong.core.value import Array

REACH = 4.0  # Standard deviations. A feature beyond them says only that the input is unfamiliar.


@dataclass(frozen=True, eq=False)
class Logistic:
    """Logistic regression.

    `weights` is (labels, features), for features that have been standardised.
    """

    centre: Array
    scale: Array
    weights: Array
    bias: Array

    def logits(self, features: Array) -> Array:
        standard = ((features - self.centre) / self.scale).clip(-REACH, REACH)
        return np.asarray(standard @ self.weights.T + self.bias)

"""Support vector machines, as fitted by scikit-learn."""

from dataclasses import dataclass

import numpy as np

from nodalong.core.value import Array

DEGREE = 3


@dataclass(frozen=True, eq=False)
class PolynomialSvm:
    """A support vector machine with a polynomial kernel.

    `vectors` are measured from `centre`, in units of `scale`.
    """

    centre: Array
    scale: Array
    vectors: Array
    weights: Array
    intercepts: Array

    def logits(self, features: Array) -> Array:
        kernel = (self.vectors @ ((features - self.centre) / self.scale) + 1) ** DEGREE
        return np.asarray(self.weights @ kernel + self.intercepts)


@dataclass(frozen=True, eq=False)
class Svm:
    """A support vector machine.

    `vectors` are in units of `scale`, which holds the kernel's width.
    """

    scale: Array
    vectors: Array
    weights: Array
    intercepts: Array

    def margins(self, features: Array) -> Array:
        kernel = np.exp(-((self.vectors - features / self.scale) ** 2).sum(1))
        return np.asarray(self.weights @ kernel + self.intercepts)

"""Fitting support vector machines.

A linear one's primal problem is solved on the features as they are, where LIBLINEAR would first
copy tens of thousands of dense features into four times the memory.
"""

import numpy as np

from nodalong.core.value import Array
from nodalong.perception.classifiers.linear import REACH, Logistic
from nodalong.perception.classifiers.svm import Svm


def fit_linear_svm(features: Array, targets: Array, cost: float) -> Logistic:
    """One machine for each label against the rest. The result's `logits` are their margins.

    Features are standardised, and `cost` is shared among them, so that one value suits any number.
    """
    standard = features.astype(np.float32)
    centre, spread = standard.mean(0), standard.std(0)
    scale = np.where(spread > 1e-9, spread, 1)
    standard -= centre
    standard /= scale
    standard.clip(-REACH, REACH, out=standard)
    inside = targets[:, None] == np.arange(targets.max() + 1)
    return Logistic(centre, scale, *separating_planes(standard, inside, cost / len(centre)))


def separating_planes(features: Array, inside: Array, cost: float) -> tuple[Array, Array]:
    """Weights and a bias for each column of `inside`, by the squared hinge loss.

    The two sides of each plane weigh the same in all, however many examples they have.
    """
    from scipy.optimize import minimize

    signs, share = np.where(inside, 1, -1).astype(np.float32), inside.mean(0)
    costs = (cost / 2 / np.where(inside, share, 1 - share)).astype(np.float32)
    shape = (inside.shape[1], features.shape[1] + 1)

    def objective(flat: Array) -> tuple[float, Array]:
        planes = flat.reshape(shape).astype(np.float32)
        weights, bias = planes[:, :-1], planes[:, -1]
        slack = np.maximum(1 - signs * (features @ weights.T + bias), 0)
        pull = -2 * costs * signs * slack
        gradient = np.column_stack([weights + pull.T @ features, pull.sum(0)])
        loss = (weights**2).sum(dtype=float) / 2 + (costs * slack**2).sum(dtype=float)
        return loss, gradient.ravel().astype(float)

    limits = {"maxiter": 200, "ftol": 1e-5, "gtol": 0}
    found = minimize(
        objective, np.zeros(shape).ravel(), jac=True, method="L-BFGS-B", options=limits
    )
    planes = found.x.reshape(shape).astype(np.float32)
    return planes[:, :-1], planes[:, -1]


def fit_svm(features: Array, targets: Array, cost: float) -> Svm:
    """Features are standardised, and the kernel's gamma is one over their number."""
    spread = features.std(0)
    scale = np.where(spread > 0, spread, 1) * np.sqrt(features.shape[1])
    vectors = features / scale
    used, weights, intercepts = against_the_rest(vectors, targets, C=cost, gamma=1.0)
    return Svm(scale, vectors[used], weights, intercepts)


def against_the_rest(inputs: Array, targets: Array, **svc: object) -> tuple[Array, Array, Array]:
    """An `SVC` for each label: the rows that support any, their weights, and the intercepts."""
    from sklearn.svm import SVC

    weights = np.zeros((targets.max() + 1, len(inputs)))
    intercepts = np.zeros(len(weights))
    for label in range(len(weights)):
        machine = SVC(class_weight="balanced", **svc).fit(inputs, targets == label)
        weights[label, machine.support_] = machine.dual_coef_[0]
        intercepts[label] = machine.intercept_[0]
    used = np.flatnonzero(weights.any(0))
    return used, weights[:, used], intercepts

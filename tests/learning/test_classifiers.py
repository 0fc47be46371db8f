"""Inference from arrays gives what an independent calculation does."""

from itertools import product

import numpy as np
import pytest
from scipy import special, stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.svm import SVC

from nodalong.learning.fitting.cnn import CnnFit
from nodalong.learning.fitting.forest import as_arrays, fit_forest
from nodalong.learning.fitting.hmm import fit_hmm
from nodalong.learning.fitting.svm import fit_svm
from nodalong.perception.classifiers.gaussian import Gaussians, Hmm

RNG = np.random.default_rng(0)
TARGETS = np.arange(90) % 3
FEATURES = RNG.normal(size=(90, 5)) + np.eye(5)[TARGETS]
UNSEEN = RNG.normal(size=(20, 5))


def test_forest():
    fitted = RandomForestClassifier(10, min_samples_leaf=2, random_state=0).fit(FEATURES, TARGETS)
    ours = np.array([as_arrays(fitted.estimators_).probabilities(row) for row in UNSEEN])
    assert ours == pytest.approx(fitted.predict_proba(UNSEEN), abs=1e-3)


def test_a_forest_judges_as_scikit_learns_does_with_labels_of_unequal_size():
    rows = np.flatnonzero((TARGETS > 0) | (np.arange(90) < 30))
    theirs = RandomForestClassifier(600, class_weight="balanced", random_state=0)
    expected = theirs.fit(FEATURES[rows], TARGETS[rows]).predict_proba(UNSEEN)
    forest = fit_forest(FEATURES[rows], TARGETS[rows], 600, np.random.default_rng(0))
    # Two of its own seeds differ by about 0.02, and a forest that is not balanced by 0.06.
    assert np.abs([forest.probabilities(row) for row in UNSEEN] - expected).mean() < 0.035


def test_the_networks_gradient_is_the_slope_of_its_loss():
    rng, shares = np.random.default_rng(1), np.array([0.1, 0.2, 0.3, 0.4])
    fit, batch, targets = CnnFit(2, 3, 3, rng), rng.normal(size=(4, 24, 2)), TARGETS[:4]

    def loss_with(at, change):
        was = fit.weights[at]
        fit.weights[at] += change
        logits = fit.fitted(0.0, 1.0).logits(batch)
        fit.weights[at] = was
        return -shares @ special.log_softmax(logits, 1)[range(4), targets]

    slopes = [(loss_with(at, 1e-4) - loss_with(at, -1e-4)) / 2e-4 for at in range(len(fit.weights))]
    assert np.abs(slopes).max() > 0.05
    assert fit.gradient(batch, targets, shares) == pytest.approx(slopes, abs=2e-4)


def test_svm():
    scale = FEATURES.std(0)
    theirs = SVC(C=2, gamma=1 / 5, class_weight="balanced").fit(FEATURES / scale, TARGETS == 1)
    svm = fit_svm(FEATURES, TARGETS, 2)
    ours = [svm.margins(row)[1] for row in UNSEEN]
    assert ours == pytest.approx(theirs.decision_function(UNSEEN / scale), abs=1e-2)


def test_hmm_likelihood_is_the_sum_over_all_paths():
    moves, means, values = np.array([[0.8, 0.2], [0.4, 0.6]]), np.array([0.0, 2.0]), UNSEEN[0]
    total = sum(
        0.5 * moves[path[:-1], path[1:]].prod() * stats.norm.pdf(values, means[list(path)]).prod()
        for path in product((0, 1), repeat=5)
    )
    hmm = Hmm(moves, means[:, None], np.ones((2, 1)))
    assert hmm.log_likelihoods(values[None, :, None]) == pytest.approx([np.log(total)])


def test_baum_welch_finds_the_states_and_how_long_they_last():
    rng = np.random.default_rng(0)
    sequences = (np.arange(40) // 10 % 2 * 5 + rng.normal(size=(10, 40)))[..., None]
    hmm = fit_hmm(sequences, 2, 10, rng)
    assert hmm.means.ravel() == pytest.approx([0, 5], abs=0.2)
    assert hmm.transitions.diagonal() == pytest.approx([0.9, 0.95], abs=0.02)


def test_gaussians_marginalise_what_is_missing():
    covariances = np.array([np.cov(FEATURES[k == TARGETS].T) for k in range(3)])
    model = Gaussians(UNSEEN[None, :3], covariances[None], np.array(7.0))
    ours = model.log_likelihoods(np.array([0.3, -1, np.nan, np.nan, np.nan]))
    laws = [stats.multivariate_t(UNSEEN[k, :2], covariances[k, :2, :2], 7) for k in range(3)]
    assert np.diff(ours) == pytest.approx(np.diff([law.logpdf([0.3, -1]) for law in laws]))

"""Fitting Saranya et al.'s voice method."""

import warnings
from typing import Literal

import numpy as np
from pydantic import Field

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.classifiers.gaussian import Mixtures
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.voice.paper import CepstraGmm

_MOST_FRAMES = 50_000  # For each label. More only takes longer.


class GmmOptions(Options):
    cepstra: Literal["both", "mfcc", "sbc"] = Field(
        default="both", description="Mel, sub-band, or both"
    )
    components: int = Field(default=16, ge=1, le=512, description="Gaussians for each label")


def fit_gmm(data: TrainingSet, options: GmmOptions, rng: np.random.Generator) -> dict[str, Array]:
    from sklearn.exceptions import ConvergenceWarning
    from sklearn.mixture import GaussianMixture

    arrays: dict[str, Array] = {}
    for kind in data.features[0]:
        fitted = []
        for target, label in enumerate(data.labels):
            rows = np.flatnonzero(data.targets == target).tolist()
            frames = rng.permutation(np.vstack([data.features[row][kind] for row in rows]))
            if len(frames) < 2 * options.components:
                raise InputError(f"too little {label} speech for {options.components} components")
            seed = int(rng.integers(2**31))
            mixture = GaussianMixture(
                options.components, covariance_type="diag", tol=0.01, random_state=seed
            )
            with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
                mixture.fit(frames[:_MOST_FRAMES].astype(float))
            fitted.append((mixture.weights_, mixture.means_, mixture.covariances_))
        arrays |= stored(kind, Mixtures(*map(np.array, zip(*fitted, strict=True))))
    return arrays


METHOD = Method(
    "voice-gmm",
    "MFCC and wavelet sub-band cepstra, with a GMM for each label (Saranya et al.)",
    CepstraGmm,
    fit_gmm,
    GmmOptions,
)

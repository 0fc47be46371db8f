"""The six methods of Yu and Tapus (2019). The paper gives no settings, so these are plain ones."""

from itertools import combinations, compress

import numpy as np
from numpy.random import Generator
from pydantic import Field

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.learning.fitting.cnn import fit_cnn
from nodalong.learning.fitting.forest import fit_forest
from nodalong.learning.fitting.hmm import fit_hmm
from nodalong.learning.fitting.svm import fit_svm
from nodalong.learning.method import Method, Options, SvmOptions, TrainingSet
from nodalong.perception.classifiers.scores import stored
from nodalong.perception.gait.paper import AnglesCnn, AnglesHmm, SpectraForest, SpectraSvm
from nodalong.perception.hybrid import BothFeatures, HybridForest, ThermalForest


class ForestOptions(Options):
    trees: int = Field(default=100, ge=1, le=5000, description="Trees in each forest")


class ThermalOptions(ForestOptions):
    relative: bool = Field(
        default=False, description="Use the change from the person's own baseline"
    )


class HmmOptions(Options):
    states: int = Field(default=6, ge=1, le=32, description="Hidden states for each label")
    iterations: int = Field(default=15, ge=1, le=1000, description="Rounds of Baum-Welch")


class CnnOptions(Options):
    epochs: int = Field(default=60, ge=1, le=10_000, description="Passes over the data")


def _forest(data: TrainingSet, options: ForestOptions, rng: Generator) -> dict[str, Array]:
    return stored("forest", fit_forest(np.array(data.features), data.targets, options.trees, rng))


def _svm(data: TrainingSet, options: SvmOptions, rng: Generator) -> dict[str, Array]:
    return stored("svm", fit_svm(np.array(data.features), data.targets, options.cost))


def _hmm(data: TrainingSet, options: HmmOptions, rng: Generator) -> dict[str, Array]:
    segments, targets = _segments(data)
    arrays: dict[str, Array] = {}
    for label in range(len(data.labels)):
        hmm = fit_hmm(segments[targets == label], options.states, options.iterations, rng)
        arrays |= stored(f"hmm{label}", hmm)
    return arrays


def _cnn(data: TrainingSet, options: CnnOptions, rng: Generator) -> dict[str, Array]:
    return stored("cnn", fit_cnn(*_segments(data), options.epochs, rng))


def _segments(data: TrainingSet) -> tuple[Array, Array]:
    return np.concatenate(data.features), np.repeat(data.targets, list(map(len, data.features)))


def _hybrid(data: TrainingSet, options: ThermalOptions, rng: Generator) -> dict[str, Array]:
    present = np.array([[part is not None for part in both] for both in data.features])
    complete = present.all(1)
    if lacking := [n for i, n in enumerate(data.labels) if i not in data.targets[complete]]:
        raise InputError(
            f"hybrid-forest needs examples with both a walk and face temperatures, and has none "
            f"that is {' or '.join(lacking)}. For one alone, use gait-psd-forest or thermal-forest."
        )

    def forest(name: str, rows: Array, parts: slice) -> dict[str, Array]:
        features = np.array([np.concatenate(both[parts]) for both in compress(data.features, rows)])
        return stored(name, fit_forest(features, data.targets[rows], options.trees, rng))

    arrays: dict[str, Array] = {}
    for part, name in enumerate(BothFeatures._fields):
        arrays |= forest(name, present[:, part], slice(part, part + 1))
    for a, b in combinations(range(len(data.labels)), 2):
        arrays |= forest(f"pair{a}-{b}", complete & np.isin(data.targets, (a, b)), slice(None))
    return arrays


METHODS = (
    Method(
        "gait-psd-forest",
        "Spectra of hip and knee angles, and a random forest",
        SpectraForest,
        _forest,
        ForestOptions,
    ),
    Method("gait-svm", "The same spectra, and an SVM", SpectraSvm, _svm, SvmOptions),
    Method("gait-hmm", "Hip and knee angles, and an HMM a label", AnglesHmm, _hmm, HmmOptions),
    Method(
        "gait-cnn",
        "Hip and knee angles, and a convolutional network",
        AnglesCnn,
        _cnn,
        CnnOptions,
    ),
    Method(
        "thermal-forest",
        "Nose and cheek temperatures, and a random forest",
        ThermalForest,
        _forest,
        ThermalOptions,
    ),
    Method(
        "hybrid-forest",
        "Gait and thermal forests, with pairwise forests to settle disagreements",
        HybridForest,
        _hybrid,
        ThermalOptions,
    ),
)

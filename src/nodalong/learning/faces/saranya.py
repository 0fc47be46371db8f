"""The face methods of Saranya et al."""

import warnings

import numpy as np
from numpy.random import Generator
from pydantic import Field

from nodalong.core.errors import InputError
from nodalong.core.value import Array
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.classical.saranya import Gallery, NearestFace, NearestTexture, projected
from nodalong.perception.classifiers.scores import stored


class CropOptions(Options):
    skin: bool = Field(default=True, description="Crop a colour image by skin colour")


class ComponentOptions(CropOptions):
    components: int = Field(default=50, ge=1, le=1000, description="The most components to keep")


class GaborOptions(CropOptions):
    grid: int = Field(
        default=1, ge=1, le=12, description="Cells along each side. The paper has one"
    )


def _principal(data: TrainingSet, count: int, rng: Generator) -> tuple[Array, Array]:
    """The axes along which the images differ, and the images' spread along each."""
    from sklearn.utils.extmath import randomized_svd

    centred = np.array(data.features) - np.mean(data.features, axis=0)
    _, sizes, axes = randomized_svd(centred, count, random_state=int(rng.integers(2**31)))
    if not (kept := sizes > 1e-3).any():
        raise InputError("the faces are all the same image, so there is nothing to learn")
    return axes[kept], sizes[kept] / np.sqrt(len(centred))


def _pca(data: TrainingSet, options: ComponentOptions, rng: Generator) -> dict[str, Array]:
    return _gallery(data, _principal(data, options.components, rng)[0])


def _ica(data: TrainingSet, options: ComponentOptions, rng: Generator) -> dict[str, Array]:
    """Centring, sphering and then rotation."""
    from sklearn.decomposition import FastICA
    from sklearn.exceptions import ConvergenceWarning

    axes, spreads = _principal(data, options.components, rng)
    sphering = axes / spreads[:, None]
    sphered = projected(np.array(data.features), np.mean(data.features, axis=0), sphering)
    ica = FastICA(whiten=False, tol=1e-3, random_state=int(rng.integers(2**31)))
    with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
        ica.fit(sphered.astype(float))
    return _gallery(data, ica.components_ @ sphering)


def _gabor(data: TrainingSet, options: GaborOptions, rng: Generator) -> dict[str, Array]:
    """Energies and amplitudes have different units, so each feature is standardised."""
    spread = np.std(data.features, axis=0)
    return _gallery(data, 1 / np.where(spread > 0, spread, 1))


def _gallery(data: TrainingSet, axes: Array) -> dict[str, Array]:
    centre, axes = np.mean(data.features, axis=0), axes.astype(np.float32)
    vectors = projected(np.array(data.features), centre, axes)
    neutral = vectors[np.array(data.labels)[data.targets] == "neutral"]
    mean = neutral.mean(0) if len(neutral) else np.empty(0)
    return stored("gallery", Gallery(centre, axes, vectors, data.targets, mean))


METHODS = (
    Method(
        "pca-distance",
        "The nearest training face, by principal components (Saranya et al.)",
        NearestFace,
        _pca,
        ComponentOptions,
    ),
    Method(
        "ica-distance",
        "The nearest training face, by independent components (Saranya et al.)",
        NearestFace,
        _ica,
        ComponentOptions,
    ),
    Method(
        "gabor-distance",
        "The nearest training face, by log-Gabor energy and amplitude (Saranya et al.)",
        NearestTexture,
        _gabor,
        GaborOptions,
    ),
)

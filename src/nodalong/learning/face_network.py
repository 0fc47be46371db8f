"""The method of the default expression model, for fitting to a user's own faces."""

import numpy as np
from pydantic import Field

from nodalong.core.value import Array
from nodalong.files.models import shipped_model
from nodalong.learning.method import Method, Options, TrainingSet
from nodalong.perception.emotion import DEFAULT_FACE
from nodalong.perception.expression.recogniser import NetworkRecogniser

# Learning rates. A label that is new to the shipped model has further to go.
_AFRESH, _TUNING, _NEW_LABELS = 4e-3, 5e-5, 5e-4
_LEAST_DRAWS = 512  # An epoch goes through a small set several times.


class NetworkOptions(Options):
    pretrained: bool = Field(default=True, description="Start from the shipped model")
    epochs: int = Field(
        default=3, ge=1, le=10_000, description="Passes over the data. Afresh, use 60"
    )


def _fit(data: TrainingSet, options: NetworkOptions, rng: np.random.Generator) -> dict[str, Array]:
    import torch

    from nodalong.learning.fitting.expression import TrainableNetwork, epochs_of

    rows = np.resize(np.arange(len(data.targets)), max(len(data.targets), _LEAST_DRAWS))
    images = torch.tensor(np.array([data.features[row][:1] for row in rows.tolist()]))
    targets = torch.eye(len(data.labels))[data.targets[rows]]
    weights = targets @ targets.mean(0) ** -0.5  # Rare labels are drawn more often.
    with torch.random.fork_rng():
        torch.default_generator.manual_seed(int(rng.integers(2**31)))
        network, rate = TrainableNetwork(len(data.labels)), _AFRESH
        if options.pretrained:
            arrays, all_known = _shipped_for(data.labels)
            network.restore(arrays)
            rate = _TUNING if all_known else _NEW_LABELS
        for _ in epochs_of(network, images, targets, weights, epochs=options.epochs, rate=rate):
            pass
    return network.arrays()


def _shipped_for(labels: tuple[str, ...]) -> tuple[dict[str, Array], bool]:
    """The shipped weights with an output for each label, and whether it had them all."""
    model = shipped_model(DEFAULT_FACE)
    known, arrays = model.card.labels, dict(model.arrays)
    for name in ("head", "head_bias"):
        own = dict(zip(known, arrays[name], strict=True))
        arrays[name] = np.array([own.get(label, arrays[name].mean(0)) for label in labels])
    return arrays, set(labels) <= set(known)


METHOD = Method(
    DEFAULT_FACE,
    "The default expression network, tuned to other faces or fitted afresh",
    NetworkRecogniser,
    _fit,
    NetworkOptions,
    needs=("torch", "train"),
)

"""The convolutional network, fitted by torch and kept as arrays."""

from typing import Any

import numpy as np
from threadpoolctl import threadpool_limits

from nodalong.core.value import Array
from nodalong.perception.classifiers.cnn import STRIDE, Cnn

_CHANNELS = 24
_KERNEL = 7
_BATCH = 32
_ADAMW: dict[str, Any] = {"beta1": 0.9, "beta2": 0.999, "eps": 1e-8, "weight_decay": 0.1}
_ADAMW |= {"amsgrad": False, "maximize": False, "fused": True}


class CnnFit:
    """A network that learns from one batch at a time. `damping` divides its starting variance."""

    def __init__(
        self, features: int, channels: int, labels: int, rng: np.random.Generator, damping: int = 1
    ) -> None:
        import torch

        shapes = (channels, features, _KERNEL), (channels, channels, _KERNEL), (labels, channels)
        self._layers = []
        for shape in shapes:
            start = rng.normal(0, (damping * np.prod(shape[1:])) ** -0.5, shape)
            for values in (start, np.zeros(shape[0])):
                self._layers.append(torch.tensor(values, dtype=torch.float32, requires_grad=True))
        self._moments = [[torch.zeros_like(layer) for layer in self._layers] for _ in range(2)]
        self._steps = [torch.tensor(0.0) for _ in self._layers]

    def step(self, batch: Array, targets: Array, rate: float, balance: Array | None = None) -> None:
        """`batch` is standardised (count, frames, features). `balance` weighs each label."""
        import torch
        from torch.nn import functional
        from torch.optim.adamw import adamw  # The class would import torch's compiler, for seconds.

        layers = self._layers
        hidden = torch.as_tensor(batch, dtype=torch.float32).transpose(1, 2)
        for kernels, bias in (layers[:2], layers[2:4]):
            hidden = functional.conv1d(hidden, kernels, bias, STRIDE).relu()
        logits = functional.linear(hidden.mean(2), layers[4], layers[5])
        weights = None if balance is None else torch.as_tensor(balance, dtype=torch.float32)
        loss = functional.cross_entropy(logits, torch.tensor(targets), weights)
        gradients, (means, squares) = list(torch.autograd.grad(loss, layers)), self._moments
        with torch.no_grad():
            adamw(layers, gradients, means, squares, [], self._steps, lr=rate, **_ADAMW)

    def fitted(self, centre: Array, scale: Array) -> Cnn:
        return Cnn(centre, scale, *(layer.detach().numpy() for layer in self._layers))


def fit_cnn(sequences: Array, targets: Array, epochs: int, rng: np.random.Generator) -> Cnn:
    centre, scale = sequences.mean((0, 1)), sequences.std((0, 1)) + 1e-9
    inputs, balance = (sequences - centre) / scale, 1 / np.bincount(targets)
    fit = CnnFit(len(centre), _CHANNELS, len(balance), rng)
    # On batches this small more threads only spin, and on a busy machine take ten times as long.
    with threadpool_limits(1):
        for _ in range(epochs):
            for rows in np.split(rng.permutation(len(inputs)), range(_BATCH, len(inputs), _BATCH)):
                # Dropping the first few frames shows the network each walk at other phases.
                batch = inputs[rows, rng.integers(inputs.shape[1] // 4) :]
                fit.step(batch, targets[rows], 3e-3, balance)
    return fit.fitted(centre, scale)

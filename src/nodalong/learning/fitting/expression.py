"""The expression network in torch, which fits it. Importing this needs the `train` extra."""

from collections.abc import Iterator, Mapping
from itertools import pairwise

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn import functional

from nodalong.core.value import Array
from nodalong.perception.expression.network import CONTRAST_FLOOR, LAYERS, SIZE

BATCH = 128


class TrainableNetwork(nn.Module):
    def __init__(self, labels: int) -> None:
        super().__init__()
        widths = [1, *(channels for channels, _ in LAYERS)]
        self.convs = nn.ModuleList(
            nn.Conv2d(a, b, 3, padding=1, bias=False) for a, b in pairwise(widths)
        )
        self.norms = nn.ModuleList(nn.BatchNorm2d(width) for width in widths[1:])
        self.head = nn.Linear(widths[-1], labels)

    def forward(self, x: Tensor) -> Tensor:
        for conv, norm, (_, halved) in zip(self.convs, self.norms, LAYERS, strict=True):
            y = conv(x)
            if y.shape == x.shape:
                x = functional.relu(norm(y)) + x
                x = functional.max_pool2d(x, 2) if halved else x
            else:  # Pooling before the norm saves work, and is the same at a positive gain.
                x = functional.relu(norm(functional.max_pool2d(y, 2) if halved else y))
        logits: Tensor = self.head(functional.dropout(x.mean((2, 3)), 0.2, self.training))
        return logits

    def arrays(self) -> dict[str, Array]:
        """As `ExpressionNetwork` takes them."""
        state = {name: value.numpy() for name, value in self.state_dict().items()}
        arrays = {"head": state["head.weight"], "head_bias": state["head.bias"]}
        for layer in range(len(LAYERS)):
            norm = f"norms.{layer}."
            gain = state[norm + "weight"] / np.sqrt(state[norm + "running_var"] + 1e-5)
            kernels = state[f"convs.{layer}.weight"] * gain[:, None, None, None]
            arrays[f"kernels{layer}"] = kernels.transpose(0, 2, 3, 1).astype(np.float16, order="C")
            arrays[f"bias{layer}"] = state[norm + "bias"] - gain * state[norm + "running_mean"]
        return arrays

    def restore(self, arrays: Mapping[str, Array]) -> None:
        """Take up a model's weights. Its norms are folded in, so keep it in `eval` mode."""
        state = {"head.weight": arrays["head"], "head.bias": arrays["head_bias"]}
        for layer in range(len(LAYERS)):
            state[f"convs.{layer}.weight"] = arrays[f"kernels{layer}"].transpose(0, 3, 1, 2)
            state[f"norms.{layer}.bias"] = arrays[f"bias{layer}"]
        self.load_state_dict({k: torch.tensor(v) for k, v in state.items()}, strict=False)
        self.eval()


def epochs_of(
    network: TrainableNetwork,
    images: Tensor,
    targets: Tensor,
    weights: Tensor,
    *,
    epochs: int,
    rate: float,
    bfloat16: bool = False,
) -> Iterator[int]:
    """Fit, and yield after each epoch. Images (N, 1, SIZE, SIZE) are drawn by their `weights`.

    `targets` are probabilities. `bfloat16` is faster only on a processor that has it.
    """
    network.to(memory_format=torch.channels_last)  # type: ignore[call-overload]
    batch = min(BATCH, len(images))
    steps = len(images) // batch
    optimiser = torch.optim.AdamW(network.parameters(), weight_decay=0.08, fused=True)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimiser, rate, total_steps=epochs * steps, pct_start=0.12
    )
    for epoch in range(epochs):
        for rows in torch.multinomial(weights, steps * batch, True).view(steps, batch):
            varied = _varied(images[rows]).contiguous(memory_format=torch.channels_last)
            with torch.autocast("cpu", torch.bfloat16, enabled=bfloat16):
                logits = network(varied)
            optimiser.zero_grad()
            torch.autograd.backward(functional.cross_entropy(logits.float(), targets[rows]))
            optimiser.step()
            schedule.step()
        yield epoch


def _varied(x: Tensor) -> Tensor:
    """Other framing, sharpness, exposure and noise, and sometimes a patch hidden."""

    def uniform(low: float, high: float) -> Tensor:
        return torch.empty(len(x)).uniform_(low, high)

    angle, scale = uniform(-0.25, 0.25), uniform(-0.2, 0.17).exp()
    aspect, flip = uniform(-0.07, 0.07).exp(), torch.randint(2, (len(x),)) * 2.0 - 1
    cos, sin = angle.cos() * scale, angle.sin() * scale
    across = [cos * flip * aspect, -sin, uniform(-0.13, 0.13)]
    down = [sin * flip, cos / aspect, uniform(-0.13, 0.13)]
    warps = torch.stack(across + down, 1).view(-1, 2, 3)
    grid = functional.affine_grid(warps, list(x.shape), align_corners=False)
    x = functional.grid_sample(x, grid, padding_mode="border", align_corners=False)

    some = max(len(x) // 8, 1)
    small = functional.interpolate(x[:some], int(torch.randint(20, 36, ())), mode="area")
    x[:some] = functional.interpolate(small, SIZE, mode="bilinear")
    x = x.clamp(1e-3, 1) ** uniform(-0.4, 0.4).exp().view(-1, 1, 1, 1)
    x[some : 2 * some] += torch.randn(some, 1, SIZE, SIZE) * 0.025
    whole = (1, 2, 3)
    x = (x - x.mean(whole, keepdim=True)) / (x.std(whole, keepdim=True) + CONTRAST_FLOOR)

    rows, columns = (
        (torch.arange(float(SIZE)) - uniform(0, SIZE)[:, None]).abs() < uniform(3, 10)[:, None]
        for _ in range(2)
    )
    hidden = rows[:, :, None] & columns[:, None] & (uniform(0, 1) < 0.4)[:, None, None]
    return x * ~hidden[:, None]

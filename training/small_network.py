"""Fitting a few convolutions and a linear head, as `perception`'s `Convolutions` runs them."""

import numpy as np
import torch
from torch import nn

BATCH = 64


def fit_network(images, layers, outputs, loss_of, epochs, rng):
    """`images` is (count, side, side, channels). `loss_of` gets a batch's outputs and its rows."""
    torch.manual_seed(0)
    blocks, (_, side, _, width) = [], images.shape
    for channels, halved in layers:
        convolution = nn.Conv2d(width, channels, 3, padding=1, bias=False)
        pooling = nn.MaxPool2d(2) if halved else nn.Identity()
        blocks.append(nn.Sequential(convolution, nn.BatchNorm2d(channels), nn.ReLU(), pooling))
        width, side = channels, side // (1 + halved)
    body = nn.Sequential(*blocks).to(memory_format=torch.channels_last)
    head = nn.Linear(width * side**2, outputs)
    optimiser = torch.optim.AdamW([*body.parameters(), *head.parameters()], weight_decay=0.05)
    order = np.concatenate([rng.permutation(len(images)) for _ in range(epochs)])
    batches = order[: len(order) // BATCH * BATCH].reshape(-1, BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 4e-3, total_steps=len(batches))
    for rows in batches:
        batch = torch.from_numpy(images[rows]).float().permute(0, 3, 1, 2)
        loss = loss_of(head(body(batch).permute(0, 2, 3, 1).flatten(1)), rows)
        optimiser.zero_grad()
        loss.backward()
        optimiser.step()
        schedule.step()
    arrays = {"head": head.weight, "head_bias": head.bias}
    for layer, block in enumerate(body.eval()):
        folded = nn.utils.fuse_conv_bn_eval(block[0], block[1])
        arrays[f"kernels{layer}"] = folded.weight.permute(0, 2, 3, 1)
        arrays[f"bias{layer}"] = folded.bias
    return {name: value.detach().numpy().astype(np.float16) for name, value in arrays.items()}

"""Layers that several detectors can share."""

import torch
from torch import Tensor, nn


def cell_grid(features: Tensor) -> Tensor:
    """For a map (..., H, W), each cell's column and row as (H, W, 2)."""
    rows, cols = (torch.arange(n, device=features.device) for n in features.shape[-2:])
    return torch.stack(torch.meshgrid(cols, rows, indexing="xy"), dim=-1)


def full_precision(features: Tensor) -> torch.autocast:
    """Turns mixed precision off where these are: bfloat16 is too coarse for boxes."""
    return torch.autocast("cuda" if features.is_cuda else "cpu", enabled=False)


def in_float32(layer: nn.Module, features: Tensor) -> Tensor:
    with full_precision(features):
        result: Tensor = layer(features.float())
    return result


class ConvNorm(nn.Sequential):
    """Convolution, batch norm and ReLU, which export as one int8 operation."""

    def __init__(
        self, inputs: int, outputs: int, kernel: int = 3, stride: int = 1, relu: bool = True
    ) -> None:
        padding = (kernel - stride + 1) // 2
        super().__init__(
            nn.Conv2d(inputs, outputs, kernel, stride, padding, bias=False),
            nn.BatchNorm2d(outputs, momentum=0.03),
            nn.ReLU(inplace=True) if relu else nn.Identity(),
        )


class Residual(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.first = ConvNorm(channels, channels)
        self.second = ConvNorm(channels, channels, relu=False)

    def forward(self, features: Tensor) -> Tensor:
        return nn.functional.relu(features + self.second(self.first(features)))

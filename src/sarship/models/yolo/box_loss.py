"""WN-Loss and the box losses that it is compared with (section 2.4).

Each takes predicted and true boxes as (N, 4) in pixels, and gives (N,).
"""

import math

import torch
from torch import Tensor, nn

from sarship.models.losses import EPSILON, centre, distance_iou_loss, enclosure, iou, size
from sarship.models.registry import block, register

_NWD_PIXELS = 12.8
_SIOU_THETA = 4
_WIOU_GAMMA, _WIOU_ALPHA, _WIOU_DELTA = 0.5, 1.9, 3.0
_MEAN_SHARE = 0.05
"""WIoU's running mean spans this share of the steps so far, so it suits a run of any length."""


@register("ciou", "box_loss")
def ciou_loss(boxes: Tensor, truths: Tensor) -> Tensor:
    """Equations 10 to 12."""
    ours, theirs = (torch.atan2(*(size(each) + EPSILON).unbind(-1)) for each in (boxes, truths))
    v = 4 / math.pi**2 * (theirs - ours) ** 2
    alpha = (v / (1 - iou(boxes, truths) + v + EPSILON)).detach()
    return distance_iou_loss(boxes, truths) + alpha * v


@register("eiou", "box_loss")
def eiou_loss(boxes: Tensor, truths: Tensor) -> Tensor:
    """Equation 13."""
    sides = (size(boxes) - size(truths)) ** 2 / (enclosure(boxes, truths) ** 2 + EPSILON)
    return distance_iou_loss(boxes, truths) + sides.sum(-1)


@register("siou", "box_loss")
def siou_loss(boxes: Tensor, truths: Tensor) -> Tensor:
    """Equations 14 to 17."""
    offset = centre(truths) - centre(boxes)
    # Equation 16 reduces to sin 2α, which unlike arcsin has a gradient everywhere.
    angle = 2 * (offset[:, 0] * offset[:, 1]).abs() / (offset.square().sum(-1) + EPSILON)
    rho = (offset / (enclosure(boxes, truths) + EPSILON)) ** 2
    distance = (1 - torch.exp(-(2 - angle[:, None]) * rho)).sum(-1)
    omega = (size(boxes) - size(truths)).abs() / (size(boxes).maximum(size(truths)) + EPSILON)
    shape = ((1 - torch.exp(-omega)) ** _SIOU_THETA).sum(-1)
    return 1 - iou(boxes, truths) + (distance + shape) / 2


@register("wiou3", "box_loss")  # which BoxLoss then focuses, as it does v2
@register("wiou2", "box_loss")
@register("wiou1", "box_loss")
def wiou1_loss(boxes: Tensor, truths: Tensor) -> Tensor:
    """Equations 18 and 19."""
    apart = (centre(boxes) - centre(truths)).square().sum(-1)
    across = enclosure(boxes, truths).square().sum(-1).detach()
    return torch.exp(apart / (across + EPSILON)) * (1 - iou(boxes, truths))


def nwd_loss(boxes: Tensor, truths: Tensor) -> Tensor:
    """Equations 24 to 26."""
    gaps = torch.cat([centre(boxes) - centre(truths), (size(boxes) - size(truths)) / 2], dim=-1)
    return 1 - torch.exp(-(gaps.square().sum(-1) + EPSILON).sqrt() / _NWD_PIXELS)


class BoxLoss(nn.Module):
    """CSEF-Net's WN-Loss (equation 27), and those that it is compared with.

    From predicted and true boxes, each (N, 4) as xmin, ymin, xmax, ymax in pixels, to (N,). The
    sentence after the equation swaps λ1 and λ2; this follows the equation.

    Args:
        name: `ciou`, `eiou`, `siou`, `wiou1`, `wiou2`, `wiou3`, or a registered function.
        nwd_weight: λ1, the share of the normalised Wasserstein distance.
    """

    mean_iou_loss: Tensor
    steps: Tensor

    def __init__(self, name: str = "wiou2", nwd_weight: float = 0.7) -> None:
        super().__init__()
        self.name, self.nwd_weight, self._overlap_loss = name, nwd_weight, block("box_loss", name)
        self.register_buffer("mean_iou_loss", torch.ones(()))
        self.register_buffer("steps", torch.zeros((), dtype=torch.int64))

    def forward(self, boxes: Tensor, truths: Tensor, counted: Tensor | None = None) -> Tensor:
        """`counted` (N,) says which pairs go into WIoU's running mean, if not all do."""
        overlap_loss: Tensor = self._overlap_loss(boxes, truths)
        if self.name in ("wiou2", "wiou3"):
            overlap_loss = self._focus(boxes, truths, counted) * overlap_loss
        return self.nwd_weight * nwd_loss(boxes, truths) + (1 - self.nwd_weight) * overlap_loss

    def _focus(self, boxes: Tensor, truths: Tensor, counted: Tensor | None) -> Tensor:
        iou_loss = (1 - iou(boxes, truths)).detach().clamp(min=0)
        if self.training:
            counted = torch.ones_like(iou_loss) if counted is None else counted
            self.steps += counted.any()
            mean = (iou_loss * counted).sum() / counted.sum().clamp(min=1)
            self.mean_iou_loss.lerp_(mean, counted.any() / (1 + _MEAN_SHARE * self.steps))
        beta = iou_loss / (self.mean_iou_loss + EPSILON)  # (22)
        if self.name == "wiou2":
            return beta**_WIOU_GAMMA  # (21)
        return beta / (_WIOU_DELTA * torch.pow(_WIOU_ALPHA, beta - _WIOU_DELTA))  # (23)

"""The default detector, built for int8 on a CPU.

It has one input channel, plain convolutions with ReLU, and one output map at stride 8. These
fuse and quantise well, where SiLU, attention and concatenation do not.
"""

from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, interpolate

from sarship.models.assignment import assign
from sarship.models.blocks import ConvNorm, Residual, cell_grid, in_float32
from sarship.models.design import Design
from sarship.models.detector import Detector, Targets
from sarship.models.losses import distance_iou_loss

STRIDE = 8
_BOX_WEIGHT = 7.5


class Compact(Detector):
    usual_recipe: ClassVar[dict[str, Any]] = {}
    exports_int8 = is_augmented = has_fixed_shapes = True

    def __init__(self, classes: int, design: Design) -> None:
        super().__init__()
        at4, at8, at16, at32 = map(design.channels, (32, 48, 96, 128))
        self.stem = ConvNorm(1, at4, kernel=8, stride=4)
        self.down8 = _stage(at4, at8, blocks=1)
        self.down16 = _stage(at8, at16, blocks=2)
        self.down32 = _stage(at16, at32, blocks=2)
        self.from32 = ConvNorm(at32, at16, kernel=1)
        self.from16 = nn.Sequential(ConvNorm(at16, at16), ConvNorm(at16, at8, kernel=1))
        self.head = nn.Sequential(ConvNorm(at8, at8), ConvNorm(at8, at8))
        self.output = nn.Conv2d(at8, 4 + classes, 1)
        # Start with boxes of 16 pixels that are unlikely to be ships.
        self.output.bias = nn.Parameter(torch.tensor([0.0] * 4 + [-5.0] * classes))

    def levels(self, images: Tensor) -> list[Tensor]:
        at8 = self.down8(self.stem(images))
        at16 = self.down16(at8)
        at32 = self.down32(at16)
        at16 = at16 + interpolate(self.from32(at32), scale_factor=2)
        at8 = at8 + interpolate(self.from16(at16), scale_factor=2)
        return [self.head(at8)]

    def decode(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, logits, _ = self._decoded(*levels)
        return boxes, logits.sigmoid()

    def losses(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        boxes, logits, points = self._decoded(*self.levels(images))
        chosen = assign(boxes, logits.sigmoid(), points, STRIDE, targets)
        wanted, quality = chosen.scores(logits, targets.classes), chosen.quality
        misfit = distance_iou_loss(boxes.flatten(0, 1)[chosen.places], targets.boxes[:, None])
        total = quality.sum().clamp(min=1)
        counted = targets.known_at(points)[..., None]
        return {
            "score": binary_cross_entropy_with_logits(logits, wanted, counted, reduction="sum")
            / total,
            "box": _BOX_WEIGHT * (misfit * quality).sum() / total,
        }

    def _decoded(self, features: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """Boxes (B, N, 4), logits (B, N, C), and the centres (N, 2) of the N cells."""
        raw = in_float32(self.output, features).flatten(2).transpose(1, 2)
        points = (cell_grid(features).reshape(-1, 2) + 0.5) * STRIDE
        middle = points + raw[..., :2] * (2 * STRIDE)
        half = raw[..., 2:4].clamp(max=5).exp() * STRIDE
        return torch.cat([middle - half, middle + half], dim=-1), raw[..., 4:], points


def _stage(inputs: int, outputs: int, blocks: int) -> nn.Sequential:
    residuals = (Residual(outputs) for _ in range(blocks))
    return nn.Sequential(ConvNorm(inputs, outputs, stride=2), *residuals)

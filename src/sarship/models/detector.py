"""What the training loop and the exporter need from any detector."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar, NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import pad


class Targets(NamedTuple):
    """All G objects of a batch."""

    images: Tensor
    """(G,): which image each is in, or −1 for padding."""
    boxes: Tensor
    """(G, 4): xmin, ymin, xmax, ymax in pixels."""
    classes: Tensor
    """(G,)"""
    known: Tensor | None = None
    """(B, H, W): whether what has no label there is no object. None is everywhere."""

    def known_at(self, points: Tensor) -> Tensor:
        """(B, N) or a scalar, to multiply a loss by, for points (N, 2) in pixels."""
        if self.known is None:
            return points.new_ones(())
        height, width = self.known.shape[1:]
        x, y = points.long().unbind(-1)
        return self.known[:, y.clamp(0, height - 1), x.clamp(0, width - 1)].to(points.dtype)

    def padded(self, count: int) -> Targets:
        """With `count` objects, of which those that are added are in no image."""
        more = count - len(self.images)
        boxes = pad(self.boxes, (0, 0, 0, more), value=-1)
        boxes[len(self.images) :, :2] = -2
        images, classes = pad(self.images, (0, more), value=-1), pad(self.classes, (0, more))
        return Targets(images, boxes, classes, self.known)

    def to(self, device: torch.device) -> Targets:
        parts: list[Any] = [p if p is None else p.to(device, non_blocking=True) for p in self]
        return Targets(*parts)


class Trainable(nn.Module, ABC):
    has_fixed_shapes: ClassVar[bool] = False
    """Whether `losses` takes padded targets, and has no shape or branch that depends on a value.

    On a GPU, a whole step of such a network is recorded once as a CUDA graph, and then replayed.
    """

    @abstractmethod
    def losses(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        """The named terms whose sum training lowers, for images (B, 1, H, W) in 0 to 1."""

    def output_layers(self) -> list[nn.Module]:
        """The layers that make predictions, which Muon leaves to AdamW: those named `output`."""
        return [layer for name, layer in self.named_modules() if name.split(".")[-1] == "output"]


class Detector(Trainable):
    """What a network has to be, to be trained, exported and explained.

    It is made as `Class(classes, design)`, and has `levels`, `decode` and `losses`.
    """

    settings: ClassVar[frozenset[str]] = frozenset({"width", "min_channels"})
    """The fields of Design that it takes."""
    usual_recipe: ClassVar[dict[str, Any]] = {"crop_size": 512, "batch_size": 8}
    """For a run that is given none. On smaller crops, coarse levels never see an inner cell."""
    size_multiple: ClassVar[int] = 32
    """Of the height and width that it takes."""
    is_augmented: ClassVar[bool] = False
    """Whether detection averages several views, unless a recipe says. The papers' scored one."""
    exports_int8: ClassVar[bool] = False
    """Whether all before its output layers can be quantised at little cost."""

    @abstractmethod
    def levels(self, images: Tensor) -> list[Tensor]:
        """From (B, 1, H, W) in 0 to 1, to the feature maps that the heads read, finest first."""

    @abstractmethod
    def decode(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        """From those maps to boxes (B, N, 4) and class probabilities (B, N, C)."""

    def forward(self, images: Tensor) -> tuple[Tensor, Tensor, Tensor]:
        """The exported signature, as sarship.detection.model describes it."""
        boxes, probabilities = self.decode(self.levels(to_unit_range(images)))
        scores, classes = probabilities.max(dim=-1)
        return boxes, scores, classes


def to_unit_range(images: Tensor) -> Tensor:
    return images.to(torch.float32) * (1 / 255)

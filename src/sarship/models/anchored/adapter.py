"""Fitting torchvision's detectors to the project's loop and exporter.

Their inference has shapes that depend on the data, which ONNX cannot batch, so decoding is done
here and overlapping boxes are left to detection's merge.
"""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from typing import Any, ClassVar

import torch
from torch import Tensor, nn
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList

from sarship.models.blocks import cell_grid
from sarship.models.detector import Detector, Targets


class Anchors(AnchorGenerator):  # type: ignore[misc]
    """torchvision's anchors at fixed strides.

    It infers each stride from the image's size, so a ship's box would change with its window.
    """

    def __init__(
        self, strides: Sequence[int], shapes: Sequence[Tensor], centred: bool = False
    ) -> None:
        """`shapes` are each level's anchors (A, 4) round the origin."""
        super().__init__()
        self.strides, self.offset = strides, 0.5 if centred else 0
        self.counts = [len(each) for each in shapes]
        self.register_buffer("shapes", torch.cat(list(shapes)), persistent=False)

    @classmethod
    def of_sizes(cls, strides: Sequence[int], sizes: Sequence[tuple[int, ...]]) -> Anchors:
        return cls(strides, AnchorGenerator(sizes, [(0.5, 1.0, 2.0)] * len(sizes)).cell_anchors)

    def num_anchors_per_location(self) -> list[int]:
        return self.counts

    def over(self, levels: Sequence[Tensor]) -> Tensor:
        """All N anchors (N, 4), in the order of the heads' outputs."""
        anchors, by_level = [], self.shapes.to(levels[0].device).split(self.counts)
        for level, stride, shapes in zip(levels, self.strides, by_level, strict=True):
            points = (cell_grid(level).reshape(-1, 1, 2) + self.offset) * stride
            anchors.append((points.repeat(1, 1, 2) + shapes).reshape(-1, 4))
        return torch.cat(anchors)

    def forward(self, images: ImageList, levels: list[Tensor]) -> list[Tensor]:
        return [self.over(levels)] * len(images.tensors)


class _AsGiven(nn.Module):
    """Stands in for torchvision's resizing and normalising, which the recipe has done."""

    def forward(self, images: Tensor, targets: Any) -> tuple[ImageList, Any]:
        return ImageList(images, [images.shape[2:]] * len(images)), targets

    def postprocess(self, detections: Any, *_: Any) -> Any:
        return detections


class Adapter(Detector):
    background_classes: ClassVar[int] = 0
    """How many of the network's classes come before the data set's."""

    def __init__(self, network: Any) -> None:
        super().__init__()
        network.transform = _AsGiven()
        self.network = network

    def levels(self, images: Tensor) -> list[Tensor]:
        return list(self.network.backbone(images).values())

    def losses(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        labels = targets.classes + self.background_classes
        masks = (targets.images == number for number in range(len(images)))
        objects = [{"boxes": targets.boxes[own], "labels": labels[own]} for own in masks]
        with self.precision_for(images):
            losses = self.network(images, objects)
        return {name.removeprefix("loss_"): loss for name, loss in losses.items()}

    @staticmethod
    def precision_for(images: Tensor) -> AbstractContextManager[object]:
        """oneDNN's bfloat16 gradient is garbage for a strided convolution on a map of one cell."""
        too_small = min(images.shape[2:]) <= 128
        return torch.autocast("cpu", enabled=False) if too_small else nullcontext()


class OneStage(Adapter):
    def anchors(self, levels: list[Tensor]) -> Tensor:
        anchors: Tensor = self.network.anchor_generator.over(levels)
        return anchors

    def decode(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        outputs = self.network.head(levels)
        boxes = decoded(self.network.box_coder, outputs["bbox_regression"], self.anchors(levels))
        logits = outputs["cls_logits"]
        return boxes, logits.softmax(-1)[..., 1:] if self.background_classes else logits.sigmoid()


def decoded(coder: Any, offsets: Tensor, anchors: Tensor) -> Tensor:
    """Boxes (B, N, 4) from `offsets` of that shape and their anchors, (N, 4) or (B, N, 4)."""
    anchors = anchors.expand_as(offsets).reshape(-1, 4)
    boxes: Tensor = coder.decode_single(offsets.reshape(-1, 4), anchors)
    return boxes.reshape(offsets.shape)


def keyed(levels: Sequence[Tensor]) -> dict[str, Tensor]:
    """Feature maps as torchvision's backbones give them."""
    return {str(number): level for number, level in enumerate(levels)}

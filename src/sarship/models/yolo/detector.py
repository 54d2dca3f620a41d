"""The whole network (figure 1). A Design picks the backbone, the neck and the loss."""

from collections.abc import Iterable

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from sarship.models.assignment import greatest
from sarship.models.blocks import full_precision
from sarship.models.design import Design
from sarship.models.detector import Detector, Targets
from sarship.models.losses import centre
from sarship.models.yolo.assignment import candidates, transport
from sarship.models.yolo.backbone import Backbone
from sarship.models.yolo.box_loss import BoxLoss
from sarship.models.yolo.head import ANCHORS, Head, Level
from sarship.models.yolo.neck import Neck

_BOX_WEIGHT, _OBJECT_WEIGHT, _CLASS_WEIGHT = 0.05, 0.7, 0.3
_LEVEL_WEIGHTS = (4.0, 1.0, 0.4)
_NOMINAL_CLASSES = 80


class Yolo(Detector):
    settings = frozenset(Design.__struct_fields__) - {"min_anchors"}
    has_fixed_shapes = True

    def __init__(self, classes: int, design: Design) -> None:
        super().__init__()
        self.classes = classes
        self.backbone = Backbone(design)
        self.neck = Neck(self.backbone.channels, design)
        widths = zip(self.neck.channels, ANCHORS, strict=True)
        self.heads = nn.ModuleList(
            Head(inputs, classes, stride, design.anchor_scale or 1) for inputs, stride in widths
        )
        self.box_loss = BoxLoss(design.box_loss or "ciou", design.nwd_weight or 0)

    def levels(self, images: Tensor) -> list[Tensor]:
        fused: list[Tensor] = self.neck(self.backbone(images))
        return fused

    def decode(self, levels: list[Tensor]) -> tuple[Tensor, Tensor]:
        boxes, objectness, classes = _flattened(self._predicted(levels))
        return boxes, self._probabilities(objectness, classes)

    def losses(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        levels = self._predicted(self.levels(images))
        with full_precision(images):
            boxes, objectness, classes = _flattened(levels)
            probabilities = self._probabilities(objectness, classes)
            chosen = transport(candidates(levels, targets), boxes, probabilities, targets)
            places, kept = chosen.places.flatten(), chosen.quality.flatten() > 0

            # Each level's terms are means over that level, however many predictions it has.
            counts = [level.objectness[0].numel() for level in levels]
            level_of = _repeated(range(len(levels)), counts, places)[places % boxes.shape[1]]
            learning = boxes.new_zeros(len(levels)).index_add(0, level_of, kept.float())
            shares = kept / learning.clamp(min=1)[level_of]
            weights = [each / count for each, count in zip(_LEVEL_WEIGHTS, counts, strict=True)]
            everywhere = _repeated(weights, counts, boxes) / len(images)
            everywhere = everywhere * targets.known_at(centre(boxes[0].detach()))

            wanted = greatest(chosen.quality, places, objectness.numel()).view_as(objectness)
            missed = binary_cross_entropy_with_logits(
                objectness, wanted, everywhere, reduction="sum"
            )
            objects = torch.arange(len(places), device=places.device) // chosen.places.shape[1]
            misfit = self.box_loss(boxes.flatten(0, 1)[places], targets.boxes[objects], kept)
            losses = {
                "box": _BOX_WEIGHT * (misfit * shares).sum(),
                "object": _OBJECT_WEIGHT * missed,
            }
            if self.classes > 1:
                names = one_hot(targets.classes[objects], self.classes).float()
                wrong = binary_cross_entropy_with_logits(
                    classes.flatten(0, 1)[places], names, reduction="none"
                )
                losses["class"] = _CLASS_WEIGHT / _NOMINAL_CLASSES * (wrong.sum(-1) * shares).sum()
        # YOLOv7's learning rate is for a sum over the batch.
        return {name: len(images) * loss for name, loss in losses.items()}

    def _predicted(self, fused: list[Tensor]) -> list[Level]:
        return [head(features) for head, features in zip(self.heads, fused, strict=True)]

    def _probabilities(self, objectness: Tensor, classes: Tensor) -> Tensor:
        """With one class there is no class loss, and objectness alone is the score."""
        exists = objectness.sigmoid()[..., None]
        return exists if self.classes == 1 else exists * classes.sigmoid()


def _flattened(levels: list[Level]) -> tuple[Tensor, Tensor, Tensor]:
    """Boxes (B, N, 4), objectness (B, N) and classes (B, N, C) of all levels."""
    return (
        torch.cat([level.boxes.flatten(1, 3) for level in levels], dim=1),
        torch.cat([level.objectness.flatten(1, 3) for level in levels], dim=1),
        torch.cat([level.classes.flatten(1, 3) for level in levels], dim=1),
    )


def _repeated(values: Iterable[float], counts: list[int], like: Tensor) -> Tensor:
    """Each level's value, once for each of its predictions."""
    return torch.cat([like.new_full((n,), each) for each, n in zip(values, counts, strict=True)])

"""The whole network (figure 1). A Design picks the backbone, the neck and the loss."""

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits, one_hot

from sarship.models.design import Design
from sarship.models.detector import Detector, Targets
from sarship.models.losses import centre, iou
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
        with torch.autocast(images.device.type, enabled=False):
            boxes, objectness, classes = _flattened(levels)
            probabilities = self._probabilities(objectness, classes)
            places, objects = _assigned(levels, boxes, probabilities, targets)
            chosen = targets.images[objects], places

            # Each level's terms are means over that level, however many predictions it has.
            counts = torch.tensor([level.objectness[0].numel() for level in levels]).to(places)
            level_of = torch.repeat_interleave(counts)
            shares = 1 / torch.bincount(level_of[places], minlength=len(levels))[level_of[places]]
            everywhere = (boxes.new_tensor(_LEVEL_WEIGHTS) / counts)[level_of] / len(images)
            everywhere = everywhere * targets.known_at(centre(boxes[0].detach()))

            truths = targets.boxes[objects]
            quality = iou(boxes[chosen].detach(), truths)
            wanted = torch.zeros_like(objectness).index_put(chosen, quality)
            missed = binary_cross_entropy_with_logits(
                objectness, wanted, everywhere, reduction="sum"
            )
            losses = {
                "box": _BOX_WEIGHT * (self.box_loss(boxes[chosen], truths) * shares).sum(),
                "object": _OBJECT_WEIGHT * missed,
            }
            if self.classes > 1:
                names = one_hot(targets.classes[objects], self.classes).float()
                wrong = binary_cross_entropy_with_logits(classes[chosen], names, reduction="none")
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


def _assigned(
    levels: list[Level], boxes: Tensor, probabilities: Tensor, targets: Targets
) -> tuple[Tensor, Tensor]:
    """Places among the N predictions, and the object that each is to learn."""
    near = candidates(levels, targets)
    images, places = near // boxes.shape[1], near % boxes.shape[1]
    predicted = boxes[images, places], probabilities[images, places]
    chosen, objects = transport(images, *predicted, targets)
    return places[chosen], objects

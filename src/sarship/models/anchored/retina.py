"""RetinaNet's heads, matching and losses (Lin et al. 2017), which TWC-Net shares."""

from abc import abstractmethod

import torch
from torch import Tensor, nn
from torch.nn.functional import one_hot
from torchvision.models import detection
from torchvision.ops import box_iou, sigmoid_focal_loss
from torchvision.ops.feature_pyramid_network import LastLevelP6P7

from sarship.models.anchored.adapter import Anchors, OneStage
from sarship.models.anchored.resnet import Pyramid
from sarship.models.assignment import greatest, places_of, winning
from sarship.models.design import Design
from sarship.models.detector import Targets
from sarship.models.losses import centre, size

BACKGROUND, IGNORED = -1, -2
_STRIDES = (8, 16, 32, 64, 128)
_MATCHED_IOU, _IGNORED_IOU = 0.5, 0.4


class RetinaHeads(OneStage):
    """Nine anchors a cell, on a backbone that gives five maps at strides 8 to 128."""

    settings = OneStage.settings | {"anchor_scale", "min_anchors"}
    has_fixed_shapes = True

    def __init__(self, backbone: nn.Module, classes: int, design: Design) -> None:
        octave = [4 * (design.anchor_scale or 1) * 2 ** (step / 3) for step in range(3)]
        sizes = [tuple(int(stride * size) for size in octave) for stride in _STRIDES]
        anchors = Anchors.of_sizes(_STRIDES, sizes)
        super().__init__(detection.RetinaNet(backbone, classes, anchor_generator=anchors))
        self.min_anchors = design.min_anchors or 1

    @abstractmethod
    def box_loss(self, errors: Tensor) -> Tensor:
        """The loss of each error in a box's offsets from its anchor."""

    def output_layers(self) -> list[nn.Module]:
        head = self.network.head
        return [head.classification_head.cls_logits, head.regression_head.bbox_reg]

    def losses(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        with self.precision_for(images):
            levels = self.levels(images)
            outputs = self.network.head(levels)
        logits, offsets = outputs["cls_logits"].float(), outputs["bbox_regression"].float()
        return self.head_losses(logits, offsets, self.anchors(levels), targets)

    def head_losses(
        self, logits: Tensor, offsets: Tensor, anchors: Tensor, targets: Targets
    ) -> dict[str, Tensor]:
        """For logits (B, N, C) and offsets (B, N, 4) at anchors (N, 4)."""
        targets = targets.padded(max(1, len(targets.images)))  # for the background to index
        owners = match(anchors, targets, len(logits), self.min_anchors)
        chosen, objects = (owners >= 0)[..., None], owners.clamp(min=0)
        names = one_hot(targets.classes[objects], logits.shape[2]) * chosen
        focal = sigmoid_focal_loss(logits, names.float())
        truths = targets.boxes[objects]
        moved, grown = centre(truths) - centre(anchors), size(truths) / size(anchors)
        wanted = torch.cat([moved / size(anchors), grown.log()], dim=-1)
        # Over the batch, not each image: an empty crop would count as much as a crowded one.
        total = chosen.sum().clamp(min=1)
        counted = (owners != IGNORED) * targets.known_at(centre(anchors))
        return {
            "classification": (focal.sum(-1) * counted).sum() / total,
            "bbox_regression": (self.box_loss(offsets - wanted) * chosen).sum() / total,
        }


@torch.no_grad()
def match(anchors: Tensor, targets: Targets, batch_size: int, fewest: int = 1) -> Tensor:
    """(B, N): the object that each anchor is to learn, or BACKGROUND, or IGNORED.

    Each object also gets its `fewest` best anchors and any as good, however poor they are.
    """
    overlap = box_iou(targets.boxes, anchors) * (targets.images[:, None] >= 0)
    is_best = (overlap >= overlap.topk(fewest).values[:, -1:]) & (overlap > 0)
    objects, indices = (torch.arange(n, device=anchors.device) for n in overlap.shape)
    places, count = places_of(targets, indices, len(anchors)), batch_size * len(anchors)
    won = winning(overlap * ((overlap >= _IGNORED_IOU) | is_best), places, count)
    owners = greatest(won * (objects[:, None] - BACKGROUND), places, count) + BACKGROUND
    learnt = greatest(((overlap >= _MATCHED_IOU) | is_best).float(), places, count) > 0
    return owners.masked_fill((owners >= 0) & ~learnt, IGNORED).reshape(batch_size, -1)


class RetinaNet(RetinaHeads):
    """On ResNet-50, with torchvision's L1 loss for boxes."""

    def __init__(self, classes: int, design: Design) -> None:
        extra = LastLevelP6P7(design.channels(256), design.channels(256))
        super().__init__(Pyramid(design, 3, extra), classes, design)

    def box_loss(self, errors: Tensor) -> Tensor:
        return errors.abs()

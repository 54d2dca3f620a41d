"""YOLOv7's label assignment: anchors near each object, thinned by simplified optimal transport."""

import torch
from torch import Tensor
from torch.nn.functional import softplus

from sarship.models.assignment import PLACES_PER_OBJECT, Assignment, greatest, places_of, winning
from sarship.models.detector import Targets
from sarship.models.losses import centre, iou, size
from sarship.models.yolo.head import Level

_MAX_ANCHOR_RATIO = 4
_IOU_COST = 3


def candidates(levels: list[Level], targets: Targets) -> Tensor:
    """(B, N): which predictions could be of an object.

    That is every anchor of about the right shape, in the object's cell and the two nearest to it.
    """
    # Half a cell each way stays in the cell on one side, and reaches the nearer neighbour.
    half = torch.eye(2, device=targets.boxes.device) / 2
    nudges, found = torch.cat([half, -half]), []
    for level in levels:
        batch_size, count, height, width = level.objectness.shape
        ratios = size(targets.boxes)[:, None] / level.anchors
        fits = torch.maximum(ratios, 1 / ratios).amax(-1) < _MAX_ANCHOR_RATIO
        fits &= targets.images[:, None] >= 0
        x, y = (centre(targets.boxes)[:, None] / level.stride + nudges).long().unbind(-1)
        cells = y.clamp(0, height - 1) * width + x.clamp(0, width - 1)
        anchors = torch.arange(count, device=cells.device)[:, None] * height * width
        places = places_of(targets, (anchors + cells[:, None]).flatten(1), count * height * width)
        fits = fits[..., None].expand(-1, -1, len(nudges))
        found.append(greatest(fits.float(), places, level.objectness.numel()).view(batch_size, -1))
    return torch.cat(found, dim=1) > 0


@torch.no_grad()
def transport(near: Tensor, boxes: Tensor, probabilities: Tensor, targets: Targets) -> Assignment:
    """Share out the candidates (B, N) among predictions (B, N, 4) and (B, N, C).

    An object takes the k cheapest candidates in its image, where k is the sum of its ten best IoUs.
    Each is to give its IoU as its score.
    """
    offered = near[targets.images] & (targets.images[:, None] >= 0)
    overlap = iou(targets.boxes[:, None], boxes[targets.images]) * offered
    logits = probabilities.sqrt().logit(eps=1e-7)
    mislabelling = (  # the cross-entropy
        softplus(logits).sum(-1)[targets.images] - logits[targets.images, :, targets.classes]
    )
    cost = (mislabelling - _IOU_COST * (overlap + 1e-8).log()).masked_fill(~offered, torch.inf)

    top = min(PLACES_PER_OBJECT, near.shape[1])
    supply = overlap.topk(top).values.sum(1, keepdim=True).long().clamp(min=1)
    cost, cheapest = cost.topk(top, largest=False)
    claims = (torch.arange(top, device=cost.device) < supply) / (1 + cost)
    places = places_of(targets, cheapest, near.shape[1])
    kept = winning(claims, places, near.numel())
    return Assignment(places, overlap.gather(1, cheapest).clamp(min=1e-8) * kept)

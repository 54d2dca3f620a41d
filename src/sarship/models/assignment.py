"""Which predictions learn which objects, for a whole batch and in tensors of fixed shape."""

from typing import NamedTuple

import torch
from torch import Tensor

from sarship.models.detector import Targets
from sarship.models.losses import centre, iou, size

PLACES_PER_OBJECT = 10


class Assignment(NamedTuple):
    """For each of G objects, K places among the batch's B × N predictions."""

    places: Tensor
    quality: Tensor
    """The score that the place should give. It is 0 where the object did not get the place."""

    def scores(self, like: Tensor, classes: Tensor) -> Tensor:
        """What all the predictions (B, N, C) should be, for objects of these classes (G,)."""
        slots = self.places * like.shape[2] + classes[:, None]
        return greatest(self.quality, slots, like.numel()).reshape(like.shape)


def places_of(targets: Targets, chosen: Tensor, per_image: int) -> Tensor:
    """From (G, K) indices among the predictions of each object's image, to the batch's."""
    return targets.images.clamp(min=0)[:, None] * per_image + chosen


def greatest(values: Tensor, places: Tensor, count: int) -> Tensor:
    """For each of `count` places, the greatest of the values there, or 0."""
    return values.new_zeros(count).scatter_reduce(0, places.flatten(), values.flatten(), "amax")


def winning(claims: Tensor, places: Tensor, count: int) -> Tensor:
    """Which claims are above 0, and the strongest on their place."""
    return (claims > 0) & (claims == greatest(claims, places, count)[places])


@torch.no_grad()
def assign(
    boxes: Tensor, probabilities: Tensor, points: Tensor, stride: int, targets: Targets
) -> Assignment:
    """Task-aligned (Feng et al. 2021): cells that already do well on an object learn it.

    It is for boxes (B, N, 4) and probabilities (B, N, C) predicted at `points` (N, 2). An object's
    best cell is to give its IoU as its score.
    """
    # A ship smaller than a cell may hold no cell's centre, so it gets those round it.
    reach = (size(targets.boxes) / 2).clamp(min=stride)
    inside = ((points - centre(targets.boxes)[:, None]).abs() < reach[:, None]).all(-1)
    inside &= targets.images[:, None] >= 0
    overlap = iou(boxes[targets.images], targets.boxes[:, None]).clamp(min=1e-3) * inside
    fit = probabilities[targets.images, :, targets.classes].clamp(min=1e-6).sqrt() * overlap**6

    fit, cells = fit.topk(min(PLACES_PER_OBJECT, len(points)))
    overlap, places = overlap.gather(1, cells), places_of(targets, cells, len(points))
    kept = winning(overlap, places, len(boxes) * len(points))
    fit, best_overlap = fit * kept, (overlap * kept).amax(1, keepdim=True)
    return Assignment(places, fit / fit.amax(1, keepdim=True).clamp(min=1e-30) * best_overlap)

"""Boxes, their overlap, and merging those that describe one object.

Coordinates are continuous: the top left corner of the top left pixel is (0, 0).
"""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Self

import numpy as np

from sarship.arrays import Floats, Ints, Mask

type XYXY = Floats
"""(N, 4): xmin, ymin, xmax, ymax. The only convention used between modules."""
type XYWH = Floats
"""(N, 4): xmin, ymin, width, height, as COCO files have it."""
type Outline = Floats
"""(K, 2): the x and y of a polygon's corners."""


def to_xywh(boxes: XYXY) -> XYWH:
    return np.concatenate([boxes[:, :2], sizes(boxes)], axis=1)


def from_xywh(boxes: XYWH) -> XYXY:
    return np.concatenate([boxes[:, :2], boxes[:, :2] + boxes[:, 2:]], axis=1)


def centres(boxes: XYXY) -> Floats:
    return boxes[..., :2] + sizes(boxes) / 2


def sizes(boxes: XYXY) -> Floats:
    return boxes[..., 2:] - boxes[..., :2]


def areas(boxes: XYXY) -> Floats:
    return _product(sizes(boxes))


def corners(xmin: float, ymin: float, xmax: float, ymax: float) -> Outline:
    return np.array([[xmin, ymin], [xmax, ymin], [xmax, ymax], [xmin, ymax]], dtype=float)


def enclosing(outlines: Sequence[Outline]) -> XYXY:
    return np.array([[*points.min(0), *points.max(0)] for points in outlines]).reshape(-1, 4)


def intersections(first: XYXY, second: XYXY) -> Floats:
    """The area that each of N boxes shares with each of M, as (N, M)."""
    return _shared(first[:, None], second)


def iou(first: XYXY, second: XYXY) -> Floats:
    """Intersection over union of each of N boxes with each of M, as (N, M)."""
    return _paired_iou(first[:, None], second)


def _shared(first: XYXY, second: XYXY) -> Floats:
    low, high = (
        np.maximum(first[..., :2], second[..., :2]),
        np.minimum(first[..., 2:], second[..., 2:]),
    )
    return _product(high - low)


def _paired_iou(first: XYXY, second: XYXY) -> Floats:
    shared = _shared(first, second)
    return np.asarray(shared / np.maximum(areas(first) + areas(second) - shared, 1e-9))


def _product(sides: Floats) -> Floats:
    sides = np.maximum(sides, 0)
    return np.asarray(sides[..., 0] * sides[..., 1])


@dataclass(frozen=True)
class Detections:
    """Scored boxes; `classes` index a model's class names."""

    boxes: XYXY = field(default_factory=lambda: np.zeros((0, 4)))
    scores: Floats = field(default_factory=lambda: np.zeros(0))
    classes: Ints = field(default_factory=lambda: np.zeros(0, dtype=int))

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, which: Ints | Mask) -> Self:
        return type(self)(self.boxes[which], self.scores[which], self.classes[which])

    @classmethod
    def join(cls, parts: Sequence[Detections]) -> Self:
        parts = [cls(), *parts]
        return cls(
            np.concatenate([part.boxes for part in parts]),
            np.concatenate([part.scores for part in parts]),
            np.concatenate([part.classes for part in parts]),
        )

    def moved(self, x: float = 0, y: float = 0, zoom: float | Floats = 1) -> Self:
        """Enlarged by `zoom`, one factor or one each for x and y, and then shifted."""
        boxes = self.boxes.reshape(-1, 2, 2) * zoom + (x, y)
        return type(self)(boxes.reshape(-1, 4), self.scores, self.classes)

    def clipped(self, height: float, width: float) -> Self:
        """Cut to an image, without the boxes that lie outside it."""
        boxes = np.minimum(
            np.maximum(self.boxes, 0), np.array([width, height, width, height], float)
        )
        return type(self)(boxes, self.scores, self.classes)[areas(boxes) > 0]


def merge(found: Detections, min_iou: float = 0.6, origins: Ints | None = None) -> Detections:
    """One box for each object, best first.

    The best box absorbs those of its class that overlap it, and moves to their weighted mean.
    With `origins`, one for each box, only boxes of different origins can be the same object.
    """
    if len(found) < 2:
        return found
    order = np.argsort(-found.scores, kind="stable")
    found, origins = found[order], order if origins is None else origins[order]
    better, worse = _neighbours(found.boxes)
    overlap = _paired_iou(found.boxes[better], found.boxes[worse])
    same = (overlap >= min_iou) & (found.classes[better] == found.classes[worse])
    same = np.flatnonzero(same & (origins[better] != origins[worse]))
    same = same[np.argsort(better[same], kind="stable")]

    leaders, shares = list(range(len(found))), [1.0] * len(found)
    for best, other, share in zip(
        *(a[same].tolist() for a in (better, worse, overlap)), strict=True
    ):
        if leaders[best] == best and leaders[other] == other:
            leaders[other], shares[other] = best, share
    weights = (found.scores.astype(float) * shares) ** 2 + 1e-30
    sums = np.zeros((len(found), 4))
    np.add.at(sums, leaders, found.boxes * weights[:, None])
    totals = np.bincount(leaders, weights, len(found))
    kept = totals > 0
    return Detections(sums[kept] / totals[kept, None], found.scores[kept], found.classes[kept])


def _neighbours(boxes: XYXY) -> tuple[Ints, Ints]:
    """Each pair of boxes that touch, the lower index first."""
    # From left to right a box can only touch a short run of others, which keeps scenes quick.
    order = np.argsort(boxes[:, 0], kind="stable")
    left, top, right, bottom = boxes[order].T
    after = np.arange(1, len(boxes) + 1)
    counts = np.maximum(np.searchsorted(left, right) - after, 0)
    first = np.repeat(after - 1, counts)
    second = np.arange(len(first)) + np.repeat(after - np.cumsum(counts) + counts, counts)
    touching = (top[first] < bottom[second]) & (top[second] < bottom[first])
    pairs = order[first[touching]], order[second[touching]]
    return np.minimum(*pairs), np.maximum(*pairs)

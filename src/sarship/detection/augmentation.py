"""Test-time augmentation: whatever the model noticed is run again, turned and resized.

A ship is a ship from every side, while clutter and errors in a box's edges change with the view.
So the mean of a few views ranks and outlines better than any one, and empty sea pays nothing.
"""

from dataclasses import dataclass

import cv2
import numpy as np

from sarship.arrays import Ints, Picture
from sarship.boxes import XYXY, Detections, areas, centres, intersections, iou, merge, sizes
from sarship.detection.model import Model
from sarship.detection.scale import Scale

_NOTICED, _COARSE_NOTICED = (0.05, 0.15), 0.025
"""The score that earns the other views, and a say in where a better box lies.

In fine pixels it is half of the score that is wanted, within these limits.
"""
_CERTAIN = 0.6
_CONTEXT, _COARSE_CONTEXT = (32, 64), (12, 32)
"""A crop has as many pixels round a box as the box is long, within these limits."""
_GRID = 16
"""Crops snap to this many pixels, so that a slightly different box gives the same crop."""
_SPECK, _CROWD = 15, 4
_ENLARGED = 1.9
"""Pixels that are already enlarged this much would only show speckle, were they more so."""
_REPEAT_DOUBT = 0.4
_AGREEMENT_IOU = 0.55


@dataclass(frozen=True)
class View:
    zoom: float
    transposed: bool
    flipped: tuple[bool, bool]
    """In x and in y, before any transposing."""

    def detect(self, model: Model, picture: Picture, min_score: float) -> Detections:
        """What the model finds in this view of the picture, in the picture's own coordinates."""
        shown = picture[:: -1 if self.flipped[1] else 1, :: -1 if self.flipped[0] else 1]
        shown = shown.T if self.transposed else shown
        resized = cv2.resize(shown, None, fx=self.zoom, fy=self.zoom)
        found = model(np.asarray(resized, np.uint8), min_score)
        points = found.boxes.reshape(-1, 2, 2) / self.zoom
        points = points[..., ::-1] if self.transposed else points
        points = np.where(self.flipped, picture.shape[::-1] - points[:, ::-1], points)
        return merge(Detections(points.reshape(-1, 4), found.scores, found.classes))


_VIEWS = View(1.2, True, (True, False)), View(0.8, False, (True, True))
_SPECK_VIEWS = View(2.2, True, (True, False)), View(1.6, False, (True, True))


def detect_augmented(
    model: Model, picture: Picture, min_score: float, scale: Scale, area: XYXY | None = None
) -> Detections:
    """One box for each object that reaches into the `area`. Scores below `min_score` may remain.

    In coarse pixels a target of under 15 can be a whole trawler, and hulls in a crowd run together,
    so those are run again at twice the size. One that is sure is left as first seen, as such pixels
    hold no finer outline to find.
    """
    coarse = scale.coarse
    if coarse:
        least = max(_COARSE_NOTICED, model.sea_score)
    else:
        least = float(np.clip(min_score / 2, *_NOTICED))
    floor = min(min_score, least)
    first = merge(model(picture, floor))
    first = first if area is None else first[intersections(first.boxes, area)[:, 0] > 0]
    noticed = first[first.scores >= least]
    if not len(noticed) or not model.info.test_time_augmentation:
        return first
    if coarse and len(first) == 1 and first.scores[0] >= _CERTAIN:
        return first

    # Each group of neighbours gets a crop of its own, so that a ship's score does not depend on
    # how much sea the screen left round it.
    groups, crops = _grouped(noticed.boxes, picture.shape, _COARSE_CONTEXT if coarse else _CONTEXT)

    def group_of(boxes: XYXY) -> Ints:
        x, y = (centres(boxes) // _GRID).astype(int).T
        return groups[y, x]

    noticed_groups = group_of(noticed.boxes)
    answers: list[list[Detections]] = [[first], [], []]
    for group, (left, top, width, height) in enumerate(crops, 1):
        crop = picture[top : top + height, left : left + width]
        members = noticed[noticed_groups == group]
        certain = coarse and members.scores.min() >= _CERTAIN
        is_fine = sizes(members.boxes).max() < _SPECK or len(members) >= _CROWD
        speck = coarse and max(scale.zoom) < _ENLARGED and is_fine
        for answer, view in zip(answers[1:], _SPECK_VIEWS if speck else _VIEWS, strict=True):
            found = members if certain else view.detect(model, crop, floor).moved(left, top)
            answer.append(found[group_of(found.boxes) == group])
    return _doubting_repeats(_consensus([Detections.join(answer) for answer in answers]), coarse)


def _grouped(
    boxes: XYXY, shape: tuple[int, ...], limits: tuple[int, int]
) -> tuple[Ints, list[list[int]]]:
    """A coarse map of groups, numbered from 1, and each one's left, top, width and height."""
    near = np.zeros((shape[0] // _GRID + 1, shape[1] // _GRID + 1), np.uint8)
    context = sizes(boxes).max(axis=1, keepdims=True).clip(*limits)
    grown = boxes + context * (-1, -1, 1, 1)
    for left, top, right, bottom in (grown.clip(min=0) // _GRID).astype(int):
        near[top : bottom + 1, left : right + 1] = 1
    _, groups, extents, _ = cv2.connectedComponentsWithStats(near)
    return np.asarray(groups, int), (extents[1:, :4] * _GRID).tolist()


def _consensus(answers: list[Detections]) -> Detections:
    """The views' boxes merged, each with its mean score. A view that missed it counts as 0."""
    merged = merge(Detections.join(answers), _AGREEMENT_IOU)
    scores = np.zeros((len(answers), len(merged)))
    for own, answer in zip(scores, answers, strict=True):
        if len(answer):
            overlap = iou(merged.boxes, answer.boxes) * (merged.classes[:, None] == answer.classes)
            # Each box votes once, or a poor box beside a good one would share in its score.
            np.maximum.at(
                own, overlap.argmax(0), answer.scores * (overlap.max(0) >= _AGREEMENT_IOU)
            )
    return Detections(merged.boxes, scores.mean(axis=0), merged.classes)


def _doubting_repeats(found: Detections, coarse: bool) -> Detections:
    """Mark down a box that shares much with a better one: it is mostly that ship again."""
    area = areas(found.boxes)
    smaller, larger = np.minimum.outer(area, area), np.maximum.outer(area, area)
    shared = intersections(found.boxes, found.boxes) / smaller
    if coarse:
        repeats = shared > 0.5
    else:  # fine pixels can tell a tug from its tanker, and hulls that lie side by side
        nested = (shared > 0.85) & (smaller > larger / 4)
        repeats = nested | (iou(found.boxes, found.boxes) > 0.5)
    beaten = (repeats & np.less.outer(found.scores, found.scores)).any(axis=1)
    return Detections(found.boxes, found.scores * np.where(beaten, _REPEAT_DOUBT, 1), found.classes)

"""Small boats in a picture whose sea is nearly black, which is how 8 bits show power.

The network learnt to pass over such specks, but knows them once they are amplitude and enlarged.
"""

import cv2
import numpy as np

from sarship.arrays import Picture
from sarship.boxes import XYXY, Detections, intersections
from sarship.detection.augmentation import View
from sarship.detection.model import Model
from sarship.imagery.stretch import stretch

_PEAK, _BODY = 17, 10
"""Times the sea's mean. Under the first, most specks beside an anchorage are its ghosts."""
_BLACK, _BRIGHTEST_SEA = 0.7, 6
"""Grey levels. The first is what a sea of 0 stands for."""
_STEP, _LONGEST, _REACH = 4, 20, 24
_BLOCK = np.ones((_STEP, _STEP), np.uint8)
_VIEW = View(2, False, (False, False))
_DOUBT = 0.6
"""The view flatters, and the picture may not be of power."""


def with_specks(found: Detections, model: Model, picture: Picture) -> Detections:
    """With the model's answer for each bright speck that it has not already taken for a ship."""
    sample = np.minimum(picture[::_STEP, ::_STEP], 2 * _BRIGHTEST_SEA)
    sea = cv2.boxFilter(sample, cv2.CV_32F, (2 * _REACH // _STEP + 1,) * 2).clip(min=_BLACK)
    if sea.min() > _BRIGHTEST_SEA:
        return found
    sea[sea > _BRIGHTEST_SEA] = np.inf
    over = cv2.dilate(picture, _BLOCK, anchor=(0, 0))[::_STEP, ::_STEP] / sea
    _, labels, extents, _ = cv2.connectedComponentsWithStats((over > _BODY).view(np.uint8))
    for left, top, width, height, _ in extents[np.unique(labels[over >= _PEAK])].tolist():
        if _STEP * max(width, height) <= _LONGEST:
            box = _STEP * np.array([[left, top, left + width, top + height]], float)
            own_sea = float(sea[top : top + height, left : left + width].min())
            found = _with_speck(found, model, picture, box, own_sea)
    return found


def _with_speck(
    found: Detections, model: Model, picture: Picture, box: XYXY, sea: float
) -> Detections:
    is_same = intersections(found.boxes, box)[:, 0] > 0
    if (before := float(found.scores[is_same].max(initial=0))) >= model.info.min_score:
        return found
    left, top = (box.reshape(2, 2).mean(axis=0) - _REACH).clip(min=0).astype(int).tolist()
    power = picture[top : top + 2 * _REACH, left : left + 2 * _REACH].clip(min=_BLACK / 2) / sea
    amplitude = stretch(np.sqrt(power), level=1)
    seen = _VIEW.detect(model, amplitude, max(before, model.sea_score) / _DOUBT).moved(left, top)
    if not len(best := seen[np.flatnonzero(intersections(seen.boxes, box))[:1]]):
        return found
    doubted = Detections(best.boxes, best.scores * _DOUBT, best.classes)
    return Detections.join([found[~is_same], doubted])

"""Small boats in a picture whose sea is nearly black, which is how 8 bits show power.

The network learnt to pass over such specks, but knows them once they are amplitude and enlarged.
"""

import cv2
import numpy as np

from sarship.arrays import Picture
from sarship.boxes import XYXY, Detections, intersections
from sarship.detection.augmentation import View
from sarship.detection.model import Model
from sarship.imagery.stretch import SEA_GREY

_PEAK, _BODY = 20, 10
"""Times the sea's median. Under the first, most specks beside an anchorage are its ghosts."""
_BLACK = 0.7
"""The grey that a sea of 0 stands for."""
_STEP, _LONGEST, _REACH = 4, 20, 24
_JOINING = np.ones((5, 5), np.uint8)
_VIEW = View(2, False, (False, False))
_DOUBT = 0.6
"""The view flatters, and the picture may not be of power."""


def with_specks(found: Detections, model: Model, picture: Picture) -> Detections:
    """With the model's answer for each bright speck that it has not already taken for a ship."""
    seas = cv2.medianBlur(np.ascontiguousarray(picture[::_STEP, ::_STEP]), 2 * _REACH // _STEP + 1)
    if int(seas.min()) * _PEAK > 255:
        return found
    sea = cv2.resize(seas, None, fx=_STEP, fy=_STEP)[: len(picture), : picture.shape[1]]
    over = picture / np.maximum(sea, np.float32(_BLACK))
    bodies = cv2.morphologyEx((over > _BODY).view(np.uint8), cv2.MORPH_CLOSE, _JOINING)
    for left, top, width, height, area in cv2.connectedComponentsWithStats(bodies)[2][1:].tolist():
        own = np.s_[top : top + height, left : left + width]
        if area > 1 and max(width, height) <= _LONGEST and over[own].max() >= _PEAK:
            box = np.array([[left, top, left + width, top + height]], float)
            found = _with_speck(found, model, picture, box, max(float(sea[top, left]), _BLACK))
    return found


def _with_speck(
    found: Detections, model: Model, picture: Picture, box: XYXY, sea: float
) -> Detections:
    is_same = intersections(found.boxes, box)[:, 0] > 0
    if (before := found.scores[is_same].max(initial=0)) >= model.info.min_score:
        return found
    left, top = (box.reshape(2, 2).mean(axis=0) - _REACH).clip(min=0).astype(int).tolist()
    power = picture[top : top + 2 * _REACH, left : left + 2 * _REACH].clip(min=_BLACK / 2) / sea
    amplitude = np.asarray(cv2.convertScaleAbs(np.sqrt(power), alpha=SEA_GREY), np.uint8)
    seen = _VIEW.detect(model, amplitude, max(before, model.sea_score) / _DOUBT).moved(left, top)
    if not len(best := seen[intersections(seen.boxes, box)[:, 0] > 0][:1]):
        return found
    doubted = Detections(best.boxes, best.scores * _DOUBT, best.classes)
    return Detections.join([found[~is_same], doubted])

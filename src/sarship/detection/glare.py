"""What is far brighter than the open water round it is a target, whatever its shape."""

import cv2
import numpy as np

from sarship.arrays import Picture
from sarship.boxes import XYXY, Detections, areas, intersections
from sarship.imagery.stretch import SEA_GREY
from sarship.imagery.windows import rects_round

_PEAK, _BODY, _CALM = 250, 5 * SEA_GREY, 3 * SEA_GREY
"""Grey levels: 22 dB over the sea at the peak, 14 dB over the body, and under 10 dB all round."""
_FEWEST_PEAK_PIXELS = 6
_RING = 6, 14
_MOST_CLUTTER, _MOST_OF_IT = 0.03, 0.7
_JOINING = np.ones((5, 5), np.uint8)


def with_glaring(found: Detections, picture: Picture, score: float, longest: float) -> Detections:
    """With a box of at least this score on each such target."""
    peaks = picture >= _PEAK
    known = rects_round(found.boxes[found.scores >= score], picture.shape)
    for rect in known:
        peaks[rect.slices] = False
    if np.count_nonzero(peaks) < _FEWEST_PEAK_PIXELS:
        return found
    bodies = cv2.morphologyEx((picture >= _BODY).view(np.uint8), cv2.MORPH_CLOSE, _JOINING)
    count, labels, extents, _ = cv2.connectedComponentsWithStats(bodies)
    is_bright = np.bincount(labels[peaks].astype(int), minlength=count) >= _FEWEST_PEAK_PIXELS
    for rect in known:  # what joins a ship is its sidelobes
        is_bright[np.asarray(labels[rect.slices], int)] = False
    for label in np.flatnonzero(is_bright & (extents[:, 2:4].max(axis=1) <= longest)):
        left, top, width, height = extents[label, :4].tolist()
        if _is_in_open_water(picture, left, top, left + width, top + height):
            rows, cols = np.nonzero(peaks[top : top + height, left : left + width])
            box = np.array([[cols.min() - 1, rows.min() - 1, cols.max() + 2, rows.max() + 2]])
            found = _with_box(found, box + np.array([left, top] * 2, float), score)
    return found


def _is_in_open_water(picture: Picture, left: int, top: int, right: int, bottom: int) -> bool:
    inner, outer = (
        picture[max(top - n, 0) : bottom + n, max(left - n, 0) : right + n] for n in _RING
    )
    clutter = np.count_nonzero(outer > _CALM) - np.count_nonzero(inner > _CALM)
    return bool(clutter < _MOST_CLUTTER * (outer.size - inner.size))


def _with_box(found: Detections, box: XYXY, score: float) -> Detections:
    """If the network has a doubtful box for it, that one is kept."""
    shared = intersections(found.boxes, box)[:, 0]
    fits = (shared > 0.5 * areas(found.boxes)) & (shared > _MOST_OF_IT * areas(box))
    if not fits.any():
        return Detections.join([found, Detections(box, np.full(1, score), np.zeros(1, int))])
    best = np.arange(len(found)) == np.where(fits, found.scores, -1).argmax()
    return Detections(found.boxes, np.maximum(found.scores, best * score), found.classes)

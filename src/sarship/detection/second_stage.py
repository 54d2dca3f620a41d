"""The screen's second stage, in coarse pixels, where a faint speck may be a trawler or a wave.

The network can tell which from a crop a sixth the size of the window that it would search.
"""

import cv2
import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from sarship.arrays import Ints, Mask, Pixels
from sarship.detection.model import Model
from sarship.detection.scale import Scale
from sarship.imagery.stretch import stretch

_SIDE, _ZOOM = 64, 1.6
_NOTICED = 0.08
_BATCH = 32


def are_noticed(model: Model, amplitude: Pixels, peaks: Ints, level: float, scale: Scale) -> Mask:
    """For each row and column (N, 2), whether the model notices anything round it."""
    wanted = np.round(_SIDE / _ZOOM / np.array(scale.zoom[::-1])).astype(int)
    size = np.minimum(wanted, amplitude.shape)
    tops, lefts = np.minimum(np.maximum(peaks - size // 2, 0), amplitude.shape - size).T
    # One above another, so that they are stretched and enlarged in one go.
    crops = sliding_window_view(amplitude, tuple(size))[tops, lefts].reshape(-1, size[1])
    enlarged = cv2.resize(stretch(crops, level), (_SIDE, _SIDE * len(peaks)))
    images = np.asarray(enlarged, np.uint8).reshape(-1, 1, _SIDE, _SIDE)
    scores = [model.run(images[n : n + _BATCH])[1] for n in range(0, len(images), _BATCH)]
    return np.asarray(np.concatenate(scores).max(axis=1) >= max(_NOTICED, model.sea_score))

"""The kinds of array that cross module boundaries."""

from typing import Any

import cv2
import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.floating[Any]]
type Ints = NDArray[np.integer[Any]]
type Mask = NDArray[np.bool_]
type Pixels = NDArray[Any]
"""(height, width) values of any type."""
type Picture = NDArray[np.uint8]
"""(height, width) grey levels, as a network sees them."""
_SQUARE = np.ones((3, 3), np.uint8)


def grown(cells: Mask) -> Mask:
    """These cells, and the eight round each."""
    return np.asarray(cv2.dilate(cells.view(np.uint8), _SQUARE), bool)

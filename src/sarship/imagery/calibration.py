"""From a Sentinel-1 band's numbers to backscatter."""

from collections.abc import Callable
from xml.etree import ElementTree

import numpy as np

from sarship.arrays import Floats
from sarship.imagery.annotation import texts

type Gain = Callable[[Floats, Floats], Floats]
"""From rows and columns to the amplitude that σ⁰ = 1 has there."""


def parse_calibration(xml: bytes) -> Gain:
    """Raises ValueError or ParseError if it is damaged."""
    root, path = ElementTree.fromstring(xml), "calibrationVectorList/calibrationVector"
    lines = np.array(texts(root, f"{path}/line"), float)
    pixels, gains = (
        [np.array(text.split(), float) for text in texts(root, f"{path}/{name}")]
        for name in ("pixel", "sigmaNought")
    )

    def gain(rows: Floats, cols: Floats) -> Floats:
        table = np.array([np.interp(cols, *pair) for pair in zip(pixels, gains, strict=True)])
        return np.array([np.interp(row, lines, at) for row, at in zip(rows, table.T, strict=True)])

    return gain

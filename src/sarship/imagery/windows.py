"""Going back to a band for small parts of it."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from sarship.arrays import Floats, Pixels
from sarship.boxes import XYXY
from sarship.imagery.rasters import Rect
from sarship.imagery.scene import Band
from sarship.imagery.stretch import sea_level


@dataclass(frozen=True)
class Window:
    amplitude: Pixels
    """Empty if the window lies outside the scene."""
    left: int
    top: int

    @classmethod
    def of(cls, band: Band, rect: Rect) -> Window:
        return cls(band.amplitude(rect), rect.left, rect.top)

    @cached_property
    def level(self) -> float:
        return sea_level(self.amplitude)

    def local(self, box: Floats) -> Floats:
        return np.asarray(box - (self.left, self.top, self.left, self.top))

    def part(self, box: Floats) -> Window:
        (rect,) = rects_round(self.local(box)[None], self.amplitude.shape)
        return Window(self.amplitude[rect.slices], self.left + rect.left, self.top + rect.top)


def rects_round(boxes: XYXY, shape: Sequence[int]) -> list[Rect]:
    """The whole pixels under each box, of an image of this shape."""
    outer = np.concatenate([np.floor(boxes[:, 1::-1]), np.ceil(boxes[:, :1:-1])], axis=1)
    inside = np.minimum(np.maximum(outer, 0), (*shape, *shape))
    return [Rect(*edges) for edges in inside.astype(int).tolist()]

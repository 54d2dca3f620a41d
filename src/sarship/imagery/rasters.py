"""One band's values as they are stored, wherever that is."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import cv2
import numpy as np

from sarship.arrays import Pixels


class Rect(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @property
    def area(self) -> int:
        return max(0, self.bottom - self.top) * max(0, self.right - self.left)

    @property
    def slices(self) -> tuple[slice, slice]:
        return np.s_[self.top : self.bottom, self.left : self.right]

    def grown(self, margin: int, within: Rect) -> Self:
        return type(self)(
            max(self.top - margin, within.top),
            max(self.left - margin, within.left),
            min(self.bottom + margin, within.bottom),
            min(self.right + margin, within.right),
        )

    def relative_to(self, other: Rect) -> Self:
        top, left = other.top, other.left
        return type(self)(self.top - top, self.left - left, self.bottom - top, self.right - left)


class Raster(ABC):
    shape: tuple[int, int]
    is_remote = False
    is_mapped = False
    """Whether a few rows cost only their share of the whole."""

    @abstractmethod
    def read(self, rect: Rect) -> Pixels:
        """With 0 for whatever the file marks as missing. Any thread may call it."""

    def prefetch(self, rects: Sequence[Rect]) -> None:  # noqa: B027
        """These are about to be read."""


class ArrayRaster(Raster):
    is_mapped = True

    def __init__(self, values: Pixels) -> None:
        self._values, self.shape = values, values.shape

    def read(self, rect: Rect) -> Pixels:
        return self._values[rect.slices]


class ComplexRaster(Raster):
    """From two bands, I and Q."""

    def __init__(self, real: Raster, imaginary: Raster) -> None:
        self._parts, self.shape, self.is_remote = (real, imaginary), real.shape, real.is_remote

    def read(self, rect: Rect) -> Pixels:
        real, imaginary = (part.read(rect).astype(np.float32) for part in self._parts)
        return np.asarray(real + 1j * imaginary, np.complex64)

    def prefetch(self, rects: Sequence[Rect]) -> None:
        for part in self._parts:
            part.prefetch(rects)


def grey(rgb: Pixels) -> Pixels:
    """(height, width, 3) to luminance."""
    known_to_opencv = rgb.dtype in (np.uint8, np.uint16, np.float32)
    return cv2.cvtColor(rgb if known_to_opencv else rgb.astype(np.float32), cv2.COLOR_RGB2GRAY)

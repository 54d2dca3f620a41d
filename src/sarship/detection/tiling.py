"""Cutting a scene into overlapping tiles. They lie the same whatever part of it is wanted."""

from dataclasses import dataclass

import cv2
import numpy as np

from sarship.arrays import Pixels
from sarship.imagery.rasters import Rect
from sarship.imagery.scene import Band

TILE, TILE_WIDTH = 768, 1536
_NARROW_HALO = 96
_PIXELS_PER_PART = 2**21

type Looks = tuple[int, int]
"""How many columns and rows are averaged into one pixel."""


@dataclass(frozen=True)
class Tile:
    """Rectangles are in the scene's coordinates, after any multi-looking."""

    amplitude: Pixels
    bounds: Rect
    """What `amplitude` covers."""
    core: Rect
    """The part that this tile answers for. Cores cover the scene once."""

    def __getitem__(self, rect: Rect) -> Pixels:
        return self.amplitude[rect.relative_to(self.bounds).slices]


def extent(shape: tuple[int, int], looks: Looks) -> Rect:
    return Rect(0, 0, -(-shape[0] // looks[1]), -(-shape[1] // looks[0]))


def cores_of(whole: Rect, halo: int) -> list[Rect]:
    """Row by row."""
    height = TILE if halo <= _NARROW_HALO else 2 * TILE  # or halos would be half of the work
    rows, cols = _spans(whole.bottom, height, halo), _spans(whole.right, TILE_WIDTH, halo)
    return [Rect(top, left, bottom, right) for top, bottom in rows for left, right in cols]


def as_stored(rect: Rect, looks: Looks, shape: tuple[int, int]) -> Rect:
    return Rect(*np.multiply(rect, 2 * looks[::-1]).tolist()).grown(0, Rect(0, 0, *shape))


def multilooked(band: Band, rect: Rect, looks: Looks) -> Pixels:
    """A few rows at a time, since fine pixels can be a hundred to each one that comes out."""
    if looks == (1, 1):
        return band.amplitude(rect)
    stored = as_stored(rect, looks, band.raster.shape)
    rows = max(1, _PIXELS_PER_PART // (stored.right - stored.left) // looks[1]) * looks[1]
    tops = range(stored.top, stored.bottom, rows)
    parts = (stored._replace(top=top, bottom=min(top + rows, stored.bottom)) for top in tops)
    return np.concatenate([_averaged(band.amplitude(part), looks) for part in parts])


def _spans(length: int, step: int, halo: int) -> list[tuple[int, int]]:
    """A remainder that the last tile's halo would cover anyway joins that tile."""
    # Seams lie between a file's blocks' edges, or a halo would cost a whole further row of them.
    starts = [0, *range(step + step // 6, length - halo, step)]
    return list(zip(starts, [*starts[1:], length], strict=True))


def _averaged(amplitude: Pixels, looks: Looks) -> Pixels:
    """Average power, not amplitude, so that a bright point keeps its energy."""
    height, width = amplitude.shape
    padded = np.pad(amplitude, [(0, -height % looks[1]), (0, -width % looks[0])], mode="edge")
    size = padded.shape[1] // looks[0], padded.shape[0] // looks[1]
    power = cv2.resize(np.square(padded, dtype=np.float32), size, interpolation=cv2.INTER_AREA)
    mean: Pixels = np.sqrt(power)
    return mean.round().astype(np.uint8) if amplitude.dtype == np.uint8 else mean

"""Enough of a band's pixels to tell what its values mean, and which of them are no data."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np

from sarship.arrays import Floats, Mask, Pixels
from sarship.imagery.rasters import Raster, Rect

CELL = 16
_PATCH, _PATCHES_A_SIDE, _ALL_AT_ONCE = 192, 6, 1100**2
_ENOUGH_CELLS, _MOST_CELLS = 200, 900
_CORNER = 4


@dataclass(frozen=True)
class Sample:
    patches: list[Floats]
    """With NaN for 0, for `fill`, and for all that is not a number."""
    dtype: np.dtype[Any]
    fill: float | None
    """A value that marks nodata without the file saying so."""
    floor: float | None
    """If gaps lie scattered through the speckle, they are its darkest part, and have this value."""
    is_black: bool
    """Whether that is most of the sea."""

    @classmethod
    def of(cls, raster: Raster, stored: list[Pixels]) -> Self:
        """From what `spread_over` gave, and from more of the raster if that holds too little."""
        fill = _fill(raster, stored)
        patches = [_with_gaps(patch, fill) for patch in stored]
        gaps = _gaps_in(patches)
        if len(patches) > 1 and len(gaps) < _ENOUGH_CELLS:
            patches = list(_wherever_there_is_data(raster, fill)) or patches
            gaps = _gaps_in(patches)
        shares, is_black = gaps.mean(axis=(1, 2)), False
        if shares.any():
            is_black = bool(np.mean((shares > 0.6) & _have_islands(gaps)) > 0.12)
        if not (is_black or (shares.any() and np.mean(_are_scattered(gaps)) > 0.03)):
            return cls(patches, stored[0].dtype, fill, None, False)
        least = min(float(np.nanmin(p)) for p in patches if not np.isnan(p).all())
        return cls(patches, stored[0].dtype, fill, min(least, 0), is_black)

    @cached_property
    def is_whole(self) -> bool:
        """Counts are often saved as floats."""
        return not any((patch[::CELL] % 1 > 0).any() for patch in self.patches)

    def inverted(self) -> Self:
        patches = [-patch for patch in self.patches]
        return type(self)(patches, self.dtype, self.fill and -self.fill, None, False)

    def values(self) -> Floats:
        """All that are data, but for the floor."""
        values = np.concatenate([patch.ravel() for patch in self.patches])
        return np.asarray(values[~np.isnan(values)])

    def cells(self, step: int = 1) -> Floats:
        """(N, CELL, CELL) of every `step`th pixel, with no nodata."""
        cells = np.concatenate([_cells(patch[::step, ::step]) for patch in self.patches])
        gaps = np.isnan(cells)
        usable = ~gaps.any(axis=(1, 2))
        if self.floor is not None:
            usable |= ~gaps.all(axis=(1, 2)) & (self.is_black or _are_scattered(gaps, 0.005))
        chosen = np.flatnonzero(usable)
        chosen = chosen[:: len(chosen) // _MOST_CELLS + 1]
        return np.where(gaps[chosen], np.float32(self.floor or 0), cells[chosen])


def spread_over(raster: Raster) -> list[Pixels]:
    whole = Rect(0, 0, *raster.shape)
    if whole.area <= _ALL_AT_ONCE:
        return [raster.read(whole)]

    def starts(length: int) -> list[int]:
        count = min(_PATCHES_A_SIDE, -(-length // _PATCH))
        return [int(max(0, length - _PATCH) * (n + 0.5) / count) for n in range(count)]

    corners = product(*map(starts, raster.shape))
    rects = [Rect(y, x, y + _PATCH, x + _PATCH).grown(0, whole) for y, x in corners]
    raster.prefetch(rects)
    return [raster.read(rect).copy() for rect in rects]


def _wherever_there_is_data(raster: Raster, fill: float | None) -> Iterator[Floats]:
    """For a scene that is nearly all nodata, which an even sample can miss."""
    whole, found = Rect(0, 0, *raster.shape), 0
    for y, x in product(range(0, whole.bottom, 512), range(0, whole.right, 2048)):
        part = raster.read(Rect(y, x, y + 512, x + 2048).grown(0, whole))
        if len(held := np.argwhere(~np.isnan(_with_gaps(part[::2, ::2], fill)))):
            (top, left), (bottom, right) = 2 * held.min(axis=0), 2 * held.max(axis=0) + CELL
            patch = part[max(top - CELL, 0) : bottom, max(left - CELL, 0) : right]
            yield (patch := _with_gaps(patch, fill))
            if (found := found + len(_gaps_in([patch]))) > _MOST_CELLS:
                return


def _with_gaps(values: Pixels, fill: float | None) -> Floats:
    missing = (values == 0) | ~np.isfinite(values)
    missing = missing if fill is None else missing | (values == fill)
    with np.errstate(over="ignore"):
        return np.where(missing, np.nan, values.astype(np.float32))


def _cells(patch: Pixels) -> Pixels:
    down, along = patch.shape[0] // CELL, patch.shape[1] // CELL
    grid = patch[: down * CELL, : along * CELL].reshape(down, CELL, along, CELL)
    return grid.swapaxes(1, 2).reshape(-1, CELL, CELL)


def _gaps_in(patches: list[Floats]) -> Mask:
    """For each cell that has any data."""
    gaps = np.concatenate([_cells(np.isnan(patch)) for patch in patches])
    return np.asarray(gaps[~gaps.all(axis=(1, 2))])


def _are_scattered(marks: Mask, least: float = 0.015) -> Mask:
    """For each cell, whether its marks come and go along both axes, as no swath's edge does."""
    changes = (np.count_nonzero(np.diff(marks, axis=axis), axis=axis) for axis in (1, 2))
    repeats = [np.where(each > 1, each, 0).sum(axis=1) for each in changes]
    return np.asarray(np.minimum(*repeats) > least * CELL**2)


def _have_islands(gaps: Mask) -> Mask:
    """For each cell, whether it has data that lies between gaps, along both axes."""
    across = gaps[:, :, 0] & gaps[:, :, -1] & ~gaps.all(axis=2)
    down = gaps[:, 0] & gaps[:, -1] & ~gaps.all(axis=1)
    return np.asarray(across.any(axis=1) & down.any(axis=1))


def _fill(raster: Raster, patches: list[Pixels]) -> float | None:
    """A value that fills a corner or whole cells, and is not otherwise among the speckle."""
    height, width = raster.shape
    if min(height, width) < CELL:
        return None
    corners = product((0, height - _CORNER), (0, width - _CORNER))
    flat = [raster.read(Rect(y, x, y + _CORNER, x + _CORNER)).ravel() for y, x in corners]
    found = [values[0] for values in flat if (values == values[0]).all()]
    cells = np.concatenate([_cells(patch) for patch in patches])
    is_flat = (cells == cells[:, :1, :1]).all(axis=(1, 2))
    if is_flat.sum() >= 8:
        found.append(np.sort(cells[is_flat, 0, 0])[is_flat.sum() // 2])
    for value in filter(None, found):
        if is_flat.all():
            return float(value) if len(patches) > 1 else None
        if _are_scattered(cells[~is_flat] == value, 0.05).mean() < 0.05:
            return float(value)
    return None

"""The blocks of CELL × CELL pixels that are searched or not."""

from dataclasses import dataclass

import numpy as np

from sarship.arrays import Mask, Pixels
from sarship.imagery.rasters import Rect
from sarship.imagery.stretch import sea_level

CELL = 32


@dataclass(frozen=True)
class Where:
    """For each cell of a scene, what the maps say."""

    water: Mask
    """Those from which the level of the sea is taken."""
    afloat: Mask
    """Those in which a ship is looked for."""
    unsure: Mask
    """Those in which it is looked for if their pixels show water."""

    @classmethod
    def within(cls, cells: Mask) -> Where:
        return cls(cells, cells, np.zeros_like(cells))


def cells_in(rect: Rect) -> tuple[slice, slice]:
    return np.s_[
        rect.top // CELL : -(-rect.bottom // CELL), rect.left // CELL : -(-rect.right // CELL)
    ]


def cells_with_data(amplitude: Pixels) -> Mask:
    """By a pixel of each cell. Black in a picture may be only dark."""
    sample = amplitude[::CELL, ::CELL]
    return np.full(sample.shape, amplitude.any()) if sample.dtype == np.uint8 else sample > 0


def level_of(amplitude: Pixels, *choices: Mask | None) -> float:
    """The sea's, from the first choice of cells that has any data, or else from all."""
    for cells in choices:
        if cells is None or cells.all():
            break
        sample = amplitude[::4, ::4]
        kept = cells.repeat(CELL // 4, axis=0).repeat(CELL // 4, axis=1)
        if (sample := sample * kept[: sample.shape[0], : sample.shape[1]]).any():
            return sea_level(sample)
    return sea_level(amplitude)

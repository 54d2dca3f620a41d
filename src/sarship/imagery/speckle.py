"""Measuring a band's speckle, in whatever units its values are stored.

What is kept is order statistics, so that any increasing curve can be tried on them afterwards.
"""

from dataclasses import dataclass
from itertools import pairwise
from operator import itemgetter
from statistics import NormalDist
from typing import Self

import numpy as np

from sarship.arrays import Floats, Ints
from sarship.imagery.sample import Sample

_FEWEST_CELLS = 4
_MIXED = 0.15
"""With more texture than this, cells are not all of one surface."""
_SHADES = 0, 0.05, 0.13, 0.25, 0.4, 0.6
"""Shares of the calm cells. The darkest are narrow, as a port may have little water."""
_TAIL = 0.04
_STEPS = (1, 2, 4, 8, 16)
_SMOOTH = 0.3
"""Below this, the step between neighbours is too small a part of the spread to be speckle."""


@dataclass(frozen=True)
class CalmCells:
    """The calmest among a scene's darker parts, which is water if there is any."""

    quantiles: Floats
    """A low, a middle and a high value, none of them clipped."""
    scores: Floats
    """Where those would lie in a normal distribution."""
    count: int
    """Of the pixels that they come from."""
    grain: float
    """How many pixels across its grains are. Filters and oversampling widen them."""
    texture: float
    """The share of its variance that is of wider features, such as waves."""


@dataclass(frozen=True)
class Speckle(CalmCells):
    """The sea's, and how far the rest of the scene reaches from it."""

    least: float
    bright: float
    """What one in a hundred of all the scene's values exceed."""
    shoulder: float
    """What three times as many values reach as reach the greatest."""
    greatest: float
    is_clipped: bool
    """Whether brighter things than `greatest` were cut down to it."""

    @property
    def is_plain(self) -> bool:
        """Whether neither a filter nor waves nor land hide how it was stretched."""
        return self.grain < 3.2 and self.texture < 0.12

    @property
    def is_dim(self) -> bool:
        """Whether it takes up so little of the range that only targets reach the top."""
        middle = self.quantiles[1]
        is_low = self.greatest - self.least > 20 * (middle - self.least)
        return bool(is_low and middle < self.shoulder)

    @classmethod
    def of(cls, sample: Sample) -> Self | None:
        """None if there is none to be seen."""
        for step in _STEPS:
            if len(cells := sample.cells(step)) < _FEWEST_CELLS:
                return None
            calm, roughness = _calm(cells)
            if roughness > _SMOOTH:
                break
        else:
            return None
        if not (sea := _sea_among(cells[calm])):
            return None
        values = sample.values()
        at_the_top = np.count_nonzero(values == (greatest := float(values.max())))
        is_clipped, rank = bool(at_the_top > 5), max(0, len(values) - 3 * int(at_the_top))
        return cls(
            **vars(sea),
            least=float(values.min() if sample.floor is None else sample.floor),
            bright=float(np.quantile(values[:: len(values) // 20_000 + 1], 0.99)),
            shoulder=float(np.partition(values, rank)[rank]) if is_clipped else greatest,
            greatest=greatest,
            is_clipped=is_clipped,
        )


def _measured(cells: Floats) -> CalmCells | None:
    found = _quantiles(cells.ravel().astype(float))
    return found and CalmCells(*found, cells.size, *_grain(cells))


def _sea_among(calm: Floats) -> CalmCells | None:
    """For cells of which the darkest come first."""
    count = max(len(calm) // 2, min(len(calm), _FEWEST_CELLS))
    start = max(0, int(0.33 * len(calm)) - count // 2)
    wide = _measured(calm[start : start + count])
    if not wide or wide.texture < _MIXED:
        return wide
    # A shore or a change of wind lies among those, so cells of one shade are sought. Fields and
    # streets widen the grain; where that says little, the water is the darker.
    choices = [(wide.grain * (1 + 3 * wide.texture), wide)]
    for rank, (first, last) in enumerate(pairwise(int(at * len(calm)) for at in _SHADES), 1):
        if last - first >= _FEWEST_CELLS and (shade := _measured(calm[first:last])):
            choices.append((shade.grain * (1 + shade.texture) * 1.1**rank, shade))
    return min(choices, key=itemgetter(0))[1]


def _quantiles(values: Floats) -> tuple[Floats, Floats] | None:
    low, high = (np.mean(values == end) for end in (values.min(), values.max()))
    first, last = max(_TAIL, 1.02 * low), 1 - max(min(_TAIL, (1 - low) / 10), 1.03 * high)
    if last - first < 0.04:
        return None
    normal = NormalDist()
    scores = np.linspace(normal.inv_cdf(first), normal.inv_cdf(last), 3)
    # Rounded values stand for all that lie up to half way to their neighbours.
    levels, counts = np.unique(values, return_counts=True)
    edges = np.concatenate([levels[:1], (levels[1:] + levels[:-1]) / 2, levels[-1:]])
    shares = np.cumsum(np.append(0, counts)) / len(values)
    found = np.interp(list(map(normal.cdf, scores)), shares, edges)
    return (found, scores) if (np.diff(found) > 0).all() else None


def _calm(cells: Floats) -> tuple[Ints, float]:
    """The cells with the least in them but speckle, darkest first; and how rough they are."""
    ordered = np.sort(cells.reshape(len(cells), -1), axis=1)
    low, high = ordered[:, 8, None, None], ordered[:, -9, None, None]
    if not (varied := (high > low).ravel()).any():
        return np.zeros(0, int), 0
    scaled = (cells.clip(low, high) - low) / np.maximum(high - low, 1e-30)
    spread = scaled.var(axis=(1, 2)) + 1e-9
    patchiness = scaled.reshape(-1, 2, 8, 2, 8).mean(axis=(2, 4)).var(axis=(1, 2)) / spread
    calm = np.flatnonzero(varied & (patchiness <= np.quantile(patchiness[varied], 0.6)))
    steps = [np.square(np.diff(scaled[calm], axis=axis)).mean(axis=(1, 2)) for axis in (1, 2)]
    roughness = np.sqrt(np.median(np.sqrt(steps[0] * steps[1]) / (2 * spread[calm])))
    return calm[np.argsort(ordered[calm, 64:-8].mean(axis=1, dtype=float))], float(roughness)


def _grain(sea: Floats) -> tuple[float, float]:
    """By ranks, which no increasing curve changes."""
    known = np.sort(sea.ravel()[:: sea.size // 500 | 1])
    ranks = np.searchsorted(known, sea).astype(np.float32)
    ranks -= ranks.mean()

    def alike(lag: int) -> float:
        pairs = ranks[:, lag:] * ranks[:, :-lag], ranks[:, :, lag:] * ranks[:, :, :-lag]
        return float(np.mean([pair.mean() for pair in pairs]) / (ranks.var() + 1e-12))

    texture = float(np.clip(alike(7), 0, 0.9))
    return max(1, 1 + 2 * sum(alike(lag) - texture for lag in range(1, 5)) / (1 - texture)), texture

"""The curves by which values may have been made from amplitude, and how well each fits them."""

import math
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from typing import NamedTuple

import numpy as np

from sarship.arrays import Floats
from sarship.imagery.radiometry import Radiometry, Units
from sarship.imagery.sample import Sample
from sarship.imagery.speckle import Speckle

DB_PER_NEPER = 10 / math.log(10)
_ROUND_GAINS = 10, 100, 1000, 0.1, 0.05, 1 / DB_PER_NEPER, 0.5 / DB_PER_NEPER
"""To a decibel: whole numbers of its parts, and common and natural logarithms."""
_NOISES = 0, 0.05, 0.1, 0.17, 0.25, 0.35, 0.5, 0.7, 1, 1.4, 2, 3
"""That may have been subtracted, as shares of the bright end of what is left of the sea's power."""
_SENTINEL1_SPREAD, _ONE_LOOK_SPREAD = 0.48, 1.25
"""The standard deviation of the logarithm of power."""
_BUSY = 5
"""Standard deviations of speckle that a hundredth of a scene exceeds, if it is not open sea."""


class Reading(NamedTuple):
    cost: float
    """Minus the logarithm of its likelihood, give or take a constant."""
    radiometry: Radiometry
    sea: float
    """The sea's median amplitude, by it."""


def likeliest(
    speckle: Speckle, sample: Sample, units: Units | None, leanings: dict[Units, float]
) -> Reading | None:
    """Of the curves in these `units`, or in any. `leanings` are taken off the costs."""
    curves = [pair for pair in _curves(speckle, sample) if units in (None, pair[1].units)]
    ends = speckle.bright, speckle.shoulder, speckle.greatest, speckle.least
    values = np.array([*speckle.quantiles, *ends])
    with np.errstate(all="ignore"):
        powers = np.array([curve.power(values) for _, curve in curves])
        noises = powers[:, 2:3] * _NOISES
        costs = _misfit(np.log(powers[:, None] + noises[..., None]), speckle)
    costs += [[rarity - leanings.get(curve.units, 0)] for rarity, curve in curves]
    costs[:, 1:] += 3.5
    best, noise = np.unravel_index(np.nan_to_num(costs, nan=np.inf).argmin(), costs.shape)
    if not np.isfinite(cost := float(costs[best, noise])):
        return None
    radiometry = replace(curves[best][1], noise=float(noises[best, noise]))
    return Reading(cost, radiometry, math.sqrt(powers[best, 1] + radiometry.noise))


def _curves(speckle: Speckle, sample: Sample) -> Iterator[tuple[float, Radiometry]]:
    """Each with its rarity, as a cost. A curve with a free parameter has to fit much better."""
    (low, middle, high), least, fill = speckle.quantiles.tolist(), speckle.least, sample.fill
    shifted, scaled = (1.5, 1.5) if sample.dtype == np.uint8 else (5, 3.8)
    linear = (Units.AMPLITUDE, 1), (Units.POWER, 2)
    if least >= 0:
        yield 0, Radiometry()
        # Sixteen bits cannot hold the power of both a sea and its ships.
        are_counts = sample.dtype != np.uint8 and speckle.greatest < 2**16 and sample.is_whole
        yield 4 * are_counts, Radiometry(Units.POWER, 2)
        yield 4, Radiometry(Units.AMPLITUDE, 0.5)
        for exponent in np.geomspace(0.2, 3.2, 33).tolist():
            yield 6, Radiometry(Units.AMPLITUDE if exponent < 1.5 else Units.POWER, exponent)

    below = least - (middle - least) * np.append(0, np.geomspace(0.03, 20, 36))
    offsets = [(shifted, offset) for offset in below.tolist()]
    # Nodata is often 0 that went through the same arithmetic as the rest.
    offsets += [(2, fill)] if fill is not None and fill < least else []
    for (rarity, offset), (units, exponent) in product(offsets, linear):
        is_denoised = units is Units.POWER and least < 0 < high
        yield rarity - is_denoised, Radiometry(units, exponent, offset=offset)
        yield rarity + 3, Radiometry(Units.AMPLITUDE, exponent / 3, offset=offset)

    free = (high - low) / np.geomspace(0.3, 30, 70)
    gains = [(0, 1), *product([3], _ROUND_GAINS), *product([scaled], free.tolist())]
    yield from ((rarity, Radiometry(Units.DB, gain=gain, offset=middle)) for rarity, gain in gains)


def _misfit(logs: Floats, speckle: Speckle) -> Floats:
    """How unlike a radar image's the logarithms of power (..., 7) of the speckle's values are."""
    slope = (logs[..., 2] - logs[..., 0]) / np.ptp(speckle.scores)
    return _speckle_misfit(logs, slope, speckle) + _contrast_misfit(logs, slope, speckle)


def _speckle_misfit(logs: Floats, slope: Floats, speckle: Speckle) -> Floats:
    low, middle, high, *_ = np.moveaxis(logs, -1, 0)
    reach, calm = speckle.scores[2] - speckle.scores[1], 1 - speckle.texture

    # The cube root of speckle's power is normal, at any number of looks (Wilson and Hilferty 1931).
    # So its logarithm bends by a third of its slope. Waves, which are log-normal, straighten it.
    bend = (high - 2 * middle + low) / reach**2 / slope + 0.3 * slope * calm**2
    chance = 2.2 * speckle.grain / math.sqrt(speckle.count) / reach**2
    doubt = np.sqrt(0.025**2 + (0.06 * slope) ** 2 + (0.4 * speckle.texture) ** 2 + chance**2)

    # A filter trades spread for grain, and leaves their product much as it was. Averaging
    # into coarser pixels lowers it.
    spread = np.log(math.sqrt(calm) / (1 / slope - speckle.scores[1] / 3))
    is_unfiltered = speckle.is_plain
    likelihood = (
        0.52 * _normal(spread + math.log(speckle.grain), math.log(0.85), 0.65)
        + 0.05 * _normal(spread + math.log(speckle.grain), math.log(0.2), 0.7)
        + 0.5 * _normal(spread, math.log(_SENTINEL1_SPREAD), 0.09) * is_unfiltered
        + 0.08 * _normal(spread, math.log(_ONE_LOOK_SPREAD), 0.1) * is_unfiltered
    )
    return np.asarray(_heavy_tailed(bend / doubt) - np.log(likelihood))


def _contrast_misfit(logs: Floats, slope: Floats, speckle: Speckle) -> Floats:
    _, middle, _, bright, shoulder, greatest, least = np.moveaxis(logs, -1, 0)
    peak = (greatest - middle) * DB_PER_NEPER
    depth = np.nan_to_num((middle - least) * DB_PER_NEPER, posinf=0)
    cost = _beyond(peak, 62, 6) + np.minimum(_beyond(depth, 60, 30), 3)
    if not speckle.is_clipped:
        # Land or a crowd of ships nearly always has something glaring. On open sea the brightest
        # thing is a target of any size if it stands far out from the rest, and else the sea itself.
        is_busy = (bright - middle) / slope > _BUSY
        is_sea = ~is_busy & (greatest - bright < 0.9 * (bright - middle))
        usual, doubt = np.where(is_busy, 40, 35), np.where(is_busy, 0.28, 0.4)
        sea = np.where(is_sea, 0.4, 0.003) * _normal(np.log(peak), math.log(10), 0.8)
        cost -= np.log(0.4 * (_normal(np.log(peak / usual), 0, doubt) + sea))
    elif speckle.is_dim:
        # Targets thin out ever faster: to a third in 7.5 dB at 20 dB over the sea, in 4 dB at 40.
        usual = 150 / np.maximum(peak, 20)
        cost += _heavy_tailed(np.log((greatest - shoulder) * DB_PER_NEPER / usual) / 0.5)
    return np.asarray(cost)


def _normal(value: Floats, mean: float, deviation: Floats | float) -> Floats:
    return np.asarray(np.exp(-(((value - mean) / deviation) ** 2) / 2) / deviation)


def _heavy_tailed(deviations: Floats) -> Floats:
    """The cost under Student's t, with four degrees of freedom."""
    return np.asarray(2.5 * np.log1p(deviations**2 / 4))


def _beyond(value: Floats, limit: float, scale: float) -> Floats:
    return np.asarray((np.maximum(value - limit, 0) / scale) ** 2 / 2)

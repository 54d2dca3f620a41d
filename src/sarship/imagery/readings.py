"""Telling how a band's values were made from amplitude.

Whatever was done to them, the sea is speckle and ships lie far above it. So each way of reading
the values is scored by how unlike a radar image it would make them, and the likeliest is taken.
"""

from dataclasses import replace

import cv2
import numpy as np

from sarship.arrays import Floats, Pixels
from sarship.errors import SarshipError
from sarship.imagery.curves import Reading, likeliest
from sarship.imagery.radiometry import Radiometry, Units
from sarship.imagery.rasters import Raster, Rect
from sarship.imagery.sample import CELL, Sample, spread_over
from sarship.imagery.speckle import Speckle
from sarship.imagery.stretch import SEA_GREY

_IMPLAUSIBLE, _INVERTED = 12, 1.7
_STATED, _USUAL = 2.5, 0.7
"""What a name or a tag is worth, and what values of the usual size for their units are."""
_FEW_PIXELS = 64**2
_WHITE = 255 / SEA_GREY
"""Over the sea's amplitude, in the pictures that the network knows."""
_PAST_SPECKLE = 12
"""Standard deviations. Wind makes some of the sea twice as bright as the part that is measured."""
_ROUNDED_SEA, _ROUNDING_NOISE = 1.5, 0.5
_DARK_GREY, _BRIGHT_GREY = 3, 60


class NotRadar(SarshipError):
    pass


def estimate(
    raster: Raster, name: str, units: Units | None, hint: Units | None, is_chip: bool
) -> Radiometry:
    """The curve is sought within the `units` if they are known, and a `hint` only leans it."""
    dtype = raster.read(Rect(0, 0, 1, 1)).dtype
    if dtype.kind == "c":
        return Radiometry(Units.COMPLEX, is_assumed=not units)
    if units is Units.COMPLEX:
        raise SarshipError(f"{name}: its values are {dtype}, not complex")
    if units is Units.PICTURE:
        return Radiometry(Units.PICTURE, is_8_bit=True)
    patches = spread_over(raster)
    if dtype == np.uint8 and not units:
        return replace(_of_picture(raster, patches, hint, is_chip), is_assumed=True, is_8_bit=True)

    sample = Sample.of(raster, patches)
    if not (found := _of_sample(sample, Speckle.of(sample), units, hint)):
        values = sample.values()
        is_blank = bool(not len(values) or np.ptp(values) == 0)
        if not (is_blank or units or len(values) < _FEW_PIXELS):
            advice = "if they are, give --units"
            raise NotRadar(f"{name}: its values do not look like radar's in any units; {advice}")
        found = replace(
            _without_speckle(values, units or hint), fill=sample.fill, is_blank=is_blank
        )
    return replace(found, is_assumed=not units, is_8_bit=dtype == np.uint8)


def _of_picture(
    raster: Raster, patches: list[Pixels], hint: Units | None, is_chip: bool
) -> Radiometry:
    """Models learn from pictures, so one stays as it is unless its curve can be told for sure.

    They learn from chips, which have no pixel size, so those stay unless they are of decibels too.
    """
    as_it_is = Radiometry(Units.PICTURE, is_blank=all(np.ptp(patch) == 0 for patch in patches))
    means = np.concatenate([_cell_means(patch).ravel() for patch in patches])
    if np.mean(means > 0) > 0.05:  # then the black is a margin of nodata, however wide
        means = means[means > 0]
    darkest, lower, upper = np.quantile(means, [0.05, 0.2, 0.8])
    white, lit = (sum(np.count_nonzero(p > grey) for p in patches) for grey in (200, SEA_GREY))
    is_too_dark = darkest < _DARK_GREY and not (is_chip and white > 0.04 * lit)
    if as_it_is.is_blank or (is_chip and darkest < _BRIGHT_GREY and not is_too_dark):
        return as_it_is
    speckle = Speckle.of(sample := Sample.of(raster, patches))
    found = _of_sample(sample, speckle, None, hint)
    if not (found and speckle) or is_too_dark:
        return found or as_it_is
    is_open_sea = upper - lower < np.ptp(speckle.quantiles) / 3
    is_wanted = not is_chip or (found.units is Units.DB and is_open_sea)
    return found if speckle.is_plain and is_wanted else as_it_is


def _of_sample(
    sample: Sample, speckle: Speckle | None, units: Units | None, hint: Units | None
) -> Radiometry | None:
    found = _from_speckle(sample, speckle, units, hint) if speckle else None
    if not found and sample.is_black:
        found = _over_a_black_sea(sample.values(), units or hint)
    return found and replace(found, fill=sample.fill, floor=sample.floor, is_black=sample.is_black)


def _cell_means(patch: Pixels) -> Pixels:
    down, along = (max(1, side // CELL) for side in patch.shape)
    whole = patch[: down * CELL, : along * CELL]
    return cv2.resize(whole, (along, down), interpolation=cv2.INTER_AREA)


def _from_speckle(
    sample: Sample, speckle: Speckle, units: Units | None, hint: Units | None
) -> Radiometry | None:
    leanings = {_usual_units(float(speckle.quantiles[1]), sample.is_whole): _USUAL}
    leanings |= {hint: _STATED} if hint else {}
    reading, middle = likeliest(speckle, sample, units, leanings), speckle.quantiles[1]
    has_dark_targets = middle - speckle.least > 1.25 * (speckle.greatest - middle)
    if has_dark_targets and not units and (upturned := Speckle.of(sample.inverted())):
        other = likeliest(upturned, sample.inverted(), None, {})
        # Any stretch that clips the bright end leaves the dark one looking like the longer.
        rarity = _INVERTED * (3 if speckle.is_clipped or sample.dtype == np.uint8 else 1)
        if other and (not reading or other.cost + rarity < reading.cost):
            curve = _with_ceiling(other, upturned)
            ceiling = curve.ceiling and -curve.ceiling
            return replace(curve, gain=-curve.gain, offset=-curve.offset, ceiling=ceiling)
    if not reading or (reading.cost > _IMPLAUSIBLE and not units):
        return None
    curve = _with_ceiling(reading, speckle)
    is_rounded = sample.is_whole and speckle.least == 0 and speckle.quantiles[2] < _ROUNDED_SEA
    if is_rounded and curve.units is not Units.DB:
        # Rounding has left the sea only 0 and 1, whose shape says nothing of a curve's details.
        exponent = 2 if curve.units is Units.POWER else 1
        return replace(curve, exponent=exponent, offset=0, noise=_ROUNDING_NOISE)
    return curve


def _usual_units(sea: float, are_whole: bool) -> Units:
    """Counts are amplitude. Calibrated, the sea is below −12 dB."""
    return Units.DB if sea < 0 else Units.POWER if sea < 0.06 and not are_whole else Units.AMPLITUDE


def _with_ceiling(reading: Reading, speckle: Speckle) -> Radiometry:
    curve = replace(reading.radiometry, is_clipped=speckle.is_clipped)
    bright_sea, top = np.sqrt(curve.power(np.array([speckle.quantiles[2], speckle.greatest])))
    bright_sea, top = float(bright_sea / reading.sea), float(top / reading.sea)
    if not speckle.is_clipped or top > 0.8 * _WHITE:
        return curve
    spread = (bright_sea - 1) / (speckle.scores[2] - speckle.scores[1])
    is_reached = bool(top < 1 + _PAST_SPECKLE * spread)
    boost = _WHITE / top
    return replace(curve, ceiling=speckle.greatest, boost=boost, speckle_is_clipped=is_reached)


def _over_a_black_sea(values: Floats, units: Units | None) -> Radiometry:
    """All that is known of the sea is that it is darker than the faintest value."""
    curve = _without_speckle(values, units)
    return replace(curve, noise=float(curve.power(values.min(keepdims=True))[0]) / 4)


def _without_speckle(values: Floats, units: Units | None) -> Radiometry:
    is_negative = bool(len(values)) and np.median(values) < 0
    units = units or (Units.DB if is_negative else Units.AMPLITUDE)
    return Radiometry(units, 2 if units is Units.POWER else 1)

"""What stored values mean, and turning them back into amplitude."""

import math
from dataclasses import dataclass, field
from enum import StrEnum

import cv2
import numpy as np

from sarship.arrays import Floats, Mask, Pixels

_NEPERS_PER_DB = math.log(10) / 20
_LARGEST = 1e18
"""Of an amplitude. Its square has to fit in float32."""
_BOOST_IN_SPECKLE = 6
"""From here the ceiling is only about twice the sea, and speckle reaches it in small clumps."""
_SPECK = 0.6
"""The share of the boost, in decibels, for a target of a pixel or two."""
_HOLE = np.ones((9, 9), np.uint8)
"""A gap this large is nodata, even where the darkest sea leaves gaps too."""


class Units(StrEnum):
    AMPLITUDE = "amplitude"
    POWER = "power"
    DB = "db"
    COMPLEX = "complex"
    PICTURE = "8-bit"
    """Already stretched for the eye, and shown to the network as it is."""


@dataclass(frozen=True)
class Radiometry:
    """Values are `offset + gain × amplitude ** exponent`, or for DB `offset + gain × decibels`."""

    units: Units = Units.AMPLITUDE
    exponent: float = 1
    gain: float = 1
    offset: float = 0
    noise: float = 0
    """The power of a noise floor that was subtracted first, and is put back."""
    fill: float | None = None
    """A value that leaves a gap, as 0 and NaN always do."""
    floor: float | None = None
    """If small gaps are the darkest of the sea, the value that they stand for."""
    is_black: bool = False
    """Whether large ones are too."""
    ceiling: float | None = None
    """The value at which ships were clipped, if that is not far above the sea."""
    boost: float = 1
    """How much brighter than the ceiling a patch that lies wholly on it is taken to be."""
    speckle_is_clipped: bool = True
    """If the sea never reaches the ceiling, even one pixel on it is a target."""
    is_clipped: bool = field(default=False, compare=False)
    """Whether the brightest targets were cut down, however far above the sea."""
    is_assumed: bool = field(default=False, compare=False)
    is_blank: bool = field(default=False, compare=False)
    """Whether all pixels that were looked at are alike."""
    is_8_bit: bool = field(default=False, compare=False)

    @property
    def reach(self) -> int:
        """How far round a pixel its amplitude depends on."""
        return 0 if self.floor is None and self.ceiling is None else len(_HOLE) - 1

    def amplitude(self, values: Pixels) -> Pixels:
        """On any scale, with 0 wherever there is no data. May return `values` itself."""
        if np.iscomplexobj(values):
            return _valid(np.ascontiguousarray(np.abs(values), np.float32))
        if self.units is Units.PICTURE:
            return values if values.dtype == np.uint8 else _grey(values)
        if values.dtype == np.uint16 and self == Radiometry():
            return values
        with np.errstate(all="ignore"):
            return self._restored(values)

    def power(self, values: Floats) -> Floats:
        """Of a few values, in full precision."""
        if self.units is Units.DB:
            return np.asarray(10 ** ((values - self.offset) / self.gain / 10) + self.noise)
        positive = np.maximum((values - self.offset) / self.gain, 0)
        return np.asarray(positive ** (2 / self.exponent) + self.noise)

    def describe(self) -> str:
        is_linear = self.units is not Units.DB
        details = {
            f"{abs(self.gain):.4g} to a decibel": not is_linear and abs(self.gain) != 1,
            f"to the power of {self.exponent:.2g}": self.exponent not in (1, 2),
            f"with no echo at {self.offset:.3g}": is_linear and self.offset,
            "inverted": self.gain < 0,
            "with the sea lifted from black"
            if self.is_black
            else "with the noise put back": self.noise,
            "saturated": self.ceiling is not None,
        }
        assumed = " (assumed from the values; --units overrides)" * self.is_assumed
        return ", ".join([f"{self.units} pixels", *filter(details.get, details)]) + assumed

    def _restored(self, stored: Pixels) -> Floats:
        values, gaps = stored.astype(np.float32, copy=False), None
        if self.units is Units.DB or self.offset or self.noise or self.fill is not None:
            gaps = stored == 0 if self.fill is None else (stored == 0) | (stored == self.fill)
            if self.noise or self.floor is not None:  # otherwise these come out as 0 anyway
                gaps |= ~np.isfinite(values)
            if self.floor is not None:
                values, gaps = np.where(gaps, np.float32(self.floor), values), self._holes(gaps)
        amplitude = self._curve(values)
        if self.noise:
            np.sqrt(np.square(amplitude, amplitude) + np.float32(self.noise), amplitude)
        if self.ceiling is not None:
            amplitude *= self._boosts(stored == self.ceiling)
        if gaps is not None:
            amplitude[gaps] = 0
        return amplitude

    def _curve(self, values: Floats) -> Floats:
        """In one new array, since making each costs more than the arithmetic."""
        scale = (_NEPERS_PER_DB if self.units is Units.DB else 1) / self.gain
        own: Floats = np.subtract(values, np.float32(self.offset), order="C")
        if scale != 1:
            own *= np.float32(scale)
        if self.units is Units.DB:
            cv2.exp(cv2.patchNaNs(own, -1000), own)
        elif self.exponent == 2:
            cv2.sqrt(own, own)
        elif self.exponent != 1:
            np.power(own, np.float32(1 / self.exponent), own)
        return _valid(own)

    def _holes(self, gaps: Mask) -> Mask:
        if self.is_black:
            return np.zeros_like(gaps)
        return np.asarray(cv2.morphologyEx(gaps.view(np.uint8), cv2.MORPH_OPEN, _HOLE), bool)

    def _boosts(self, clipped: Mask) -> Floats:
        """Speckle reaches the ceiling a pixel or two at a time. Only a target stays there."""
        width = 1.1 if self.boost < _BOOST_IN_SPECKLE else 1.5
        share = cv2.GaussianBlur(clipped.astype(np.float32), (7, 7), width)
        least = 0 if self.speckle_is_clipped else clipped * np.float32(_SPECK)
        exponent = ((share - 0.55) / 0.4).clip(least, 1)
        return np.asarray(np.float32(self.boost) ** exponent, np.float32)


def _valid(values: Floats) -> Floats:
    """In place, with 0 for what is negative, NaN or absurd."""
    cv2.patchNaNs(values, 0)
    cv2.threshold(values, 0, 0, cv2.THRESH_TOZERO, values)
    cv2.threshold(values, _LARGEST, 0, cv2.THRESH_TOZERO_INV, values)
    return values


def _grey(values: Pixels) -> Pixels:
    return np.asarray(_valid(values.astype(np.float32, "C")).clip(max=255), np.uint8)

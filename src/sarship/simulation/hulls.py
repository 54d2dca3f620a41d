"""Real ships, cut out of labelled pictures, and drawn where simulated ones would be."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from sarship.arrays import Floats, Picture
from sarship.boxes import Outline
from sarship.simulation.fields import log_uniform
from sarship.simulation.sensor import Sensor
from sarship.simulation.ships import SimulatedShip

_MARGIN, _SIDELOBE_REACH = 3, 26
_WHITE = 235


@dataclass(frozen=True)
class Hull:
    """Lying along the x axis."""

    grey: Floats
    """Faded to 0 outside its outline."""
    outline: Outline
    """From its middle."""

    @classmethod
    def cut_from(cls, picture: Picture, outline: Outline) -> Self:
        middle, sides, degrees = cv2.minAreaRect(outline.astype(np.float32))
        turn = np.exp(-1j * np.radians(degrees + 90 * (sides[0] < sides[1])))
        linear = np.array([[turn.real, -turn.imag], [turn.imag, turn.real]])
        size = np.ceil(sorted(sides, reverse=True)).astype(int) + 2 * _MARGIN
        grey = _warped(picture, linear, size / 2 - linear @ middle, size)
        own, inside = (outline - middle) @ linear.T, np.zeros(grey.shape, np.uint8)
        cv2.fillPoly(inside, [(own + size / 2).astype(np.int32)], (1,))
        faded = cv2.blur(cv2.dilate(inside, np.ones((3, 3))).astype(np.float32), (3, 3))
        return cls(np.asarray(grey * faded, np.float32), own)

    @property
    def sides(self) -> Floats:
        return np.asarray(np.ptp(self.outline, axis=0))


@dataclass(frozen=True, kw_only=True)
class PastedShip(SimulatedShip):
    """Its length and width are those of its echo."""

    hull: Hull

    def outline(self, sensor: Sensor) -> Outline:
        return np.asarray(self.hull.outline @ self._linear.T + (self.col, self.row))

    def add_echo(self, power: Floats, rows: range, cols: range, sensor: Sensor) -> None:
        reach = int(self.length / 2) + _SIDELOBE_REACH
        ys = range(max(rows.start, int(self.row) - reach), min(rows.stop, int(self.row) + reach))
        xs = range(max(cols.start, int(self.col) - reach), min(cols.stop, int(self.col) + reach))
        if not ys or not xs:
            return
        rng, grey, linear = np.random.default_rng(self.seed), self.hull.grey, self._linear
        if (shrunk := self.hull.sides[0] / self.length) > 1.3:
            grey = np.asarray(cv2.GaussianBlur(grey, (0, 0), 0.35 * shrunk), np.float32)
        middle = np.array([self.col - xs.start, self.row - ys.start])
        shift = middle - linear @ grey.shape[::-1] / 2
        grey = _warped(grey, linear, shift, np.array([len(xs), len(ys)]))

        # What the picture clipped, and what shrinking it averaged away, is made up again.
        echo = (grey / 255) ** rng.uniform(1.7, 2.6)
        echo *= sensor.speckle((len(ys), len(xs)), rng) ** rng.uniform(0.2, 1.3)
        if self.is_dotted:
            echo *= sensor.blur(rng.lognormal(0, rng.uniform(1.5, 2.2), grey.shape).astype("f4"))
        area = 0.7 * self.length * self.width
        gain = 10 ** (self.contrast_db / 10) * area / max(echo.sum(), 0.05 * area)
        bright = (grey > 0.8 * min(float(grey.max()), _WHITE)) & (rng.random(grey.shape) < 0.12)
        glints = bright * rng.lognormal(0, 1.3, grey.shape) * log_uniform(rng, 0.1, 8)
        echo += sensor.blur(glints.astype(np.float32))
        top, left = ys.start - rows.start, xs.start - cols.start
        power[top : top + len(ys), left : left + len(xs)] += gain * echo

    @property
    def _linear(self) -> Floats:
        cos, sin, mirror = np.cos(self.angle), np.sin(self.angle), 1 - 2 * (self.seed % 2)
        zoom = np.array([self.length, mirror * self.width]) / self.hull.sides
        return np.asarray(np.array([[cos, -sin], [sin, cos]]) * zoom)


def _warped(grey: Picture | Floats, linear: Floats, shift: Floats, size: Floats) -> Floats:
    # OpenCV counts from the centre of the first pixel, and outlines from its corner.
    matrix = np.column_stack([linear, shift + linear.sum(axis=1) / 2 - 0.5])
    return np.asarray(cv2.warpAffine(grey, matrix, size.astype(int).tolist()), np.float32)

"""A ship as the radar sees it: a hull's worth of point scatterers."""

from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
from numpy.random import Generator

from sarship.arrays import Floats
from sarship.boxes import Outline
from sarship.simulation.fields import log_uniform
from sarship.simulation.sensor import Sensor

_SIDELOBE_REACH = 64
# The half beam at stations from stern to bow, as fractions of the beam and the length.
_STATIONS = np.array([-0.5, -0.44, 0.3, 0.42, 0.5])
_HALF_BEAMS = np.array([0.35, 0.5, 0.5, 0.32, 0.05])


@dataclass(frozen=True)
class SimulatedShip:
    """Positions and sizes are in pixels."""

    row: float
    col: float
    length: float
    width: float
    angle: float
    """Radians from the x axis towards the y axis."""
    contrast_db: float
    """The hull's mean power over the sea's."""
    seed: int = 0
    is_dotted: bool = False
    """Whether its deck is dark but for a few fittings, as a barge's is in fine pixels."""

    @classmethod
    def random(
        cls, row: float, col: float, length: float, contrast_db: float, rng: Generator
    ) -> Self:
        slenderness = rng.uniform(4.5, 7.5) if length > 20 else rng.uniform(3, 6.5)
        angle, seed = rng.uniform(0, 2 * np.pi), int(rng.integers(2**32))
        return cls(row, col, length, length / slenderness, angle, contrast_db, seed)

    def outline(self, sensor: Sensor) -> Outline:
        """What one would draw round it: the hull, grown by the blur, and more so if bright."""
        hull = self._place(np.tile(_STATIONS, 2), np.concatenate([_HALF_BEAMS, -_HALF_BEAMS]))
        bloom = np.interp(self.contrast_db, [10, 35], [0.65, 1.1]) * np.array(sensor.resolution)
        turns = np.linspace(0, 2 * np.pi, 8, endpoint=False)
        ring = np.stack([np.cos(turns), np.sin(turns)], axis=1) * bloom[::-1]
        grown = (hull[:, None] + ring).reshape(-1, 2)
        return np.asarray(grown[cv2.convexHull(grown.astype(np.float32), returnPoints=False).flat])

    def add_echo(self, power: Floats, rows: range, cols: range, sensor: Sensor) -> None:
        """Add this ship to `power`, which covers those rows and columns of a sea of power 1."""
        reach = self.length / 2 + _SIDELOBE_REACH
        ys = range(max(rows.start, int(self.row - reach)), min(rows.stop, int(self.row + reach)))
        xs = range(max(cols.start, int(self.col - reach)), min(cols.stop, int(self.col + reach)))
        if not ys or not xs:
            return
        rng = np.random.default_rng(self.seed)
        points, powers = self._scatterers(sensor, rng)
        down = sensor.response(np.array(ys)[:, None] + 0.5 - points[:, 1], axis=0)
        along = sensor.response(np.array(xs) + 0.5 - points[:, :1], axis=1)
        top, left = ys.start - rows.start, xs.start - cols.start
        patch = power[top : top + len(ys), left : left + len(xs)]
        for _ in range(sensor.looks):
            phases = rng.uniform(0, 2 * np.pi, len(powers))
            for part in (np.cos(phases), np.sin(phases)):
                weights = (part * np.sqrt(powers / sensor.looks)).astype(np.float32)
                patch += ((down * weights) @ along) ** 2
        if rng.random() < 0.35:  # rolling defocuses the brightest points along track
            brightest = np.argsort(powers)[-3:]
            distances = np.abs(np.array(ys)[:, None] - points[brightest, 1])
            smear = np.exp(-distances / rng.uniform(2, 9)) * log_uniform(rng, 0.002, 0.04)
            patch += (smear * powers[brightest]) @ along[brightest] ** 2

    def _scatterers(self, sensor: Sensor, rng: Generator) -> tuple[Floats, Floats]:
        cells = max(1.0, self.length * self.width / np.prod(sensor.resolution))
        count = int(np.clip(cells * 4 + self.length, 8, 500))
        fore = rng.uniform(-0.5, 0.5, count)
        abeam = rng.uniform(-1, 1, count)
        powers = rng.lognormal(0, rng.uniform(0.6, 1.7), count)
        if rng.random() < 0.5:  # the side that faces the radar, and the rails
            powers *= np.where(abeam > 0.6, rng.uniform(2, 8), np.where(abeam < -0.7, 2, 1))
        if rng.random() < 0.4:  # hatches
            powers *= np.where(fore * rng.integers(5, 11) % 1 < 0.35, rng.uniform(3, 12), 1)
        powers *= np.where(fore < -0.3, log_uniform(rng, 1, 10), 1)  # the bridge
        if self.is_dotted:
            is_rail = (np.abs(abeam) > 0.6) | (np.abs(fore) > 0.42)
            is_fitting = rng.random(count) < (3 + cells * rng.uniform(0.1, 0.5)) / count
            powers = np.sqrt(powers) * np.where(is_fitting, 40, 1) * (1 + 2 * is_rail)
        powers *= 10 ** (self.contrast_db / 10) * cells / powers.sum()
        if rng.random() < 0.25:  # a corner reflector, whose sidelobes make a cross
            powers[0] += powers.sum() * log_uniform(rng, 0.3, 6) / max(1, cells / 60)
        return self._place(fore, abeam * np.interp(fore, _STATIONS, _HALF_BEAMS)), powers

    def _place(self, fore: Floats, abeam: Floats) -> Floats:
        offsets = (fore * self.length + 1j * abeam * self.width) * np.exp(1j * self.angle)
        return np.stack([self.col + offsets.real, self.row + offsets.imag], axis=1)

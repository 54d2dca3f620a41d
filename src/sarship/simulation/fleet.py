"""Where a tile's ships lie: alone, in crowds, in rafts and along quays."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import cv2
import numpy as np
from numpy.random import Generator

from sarship.arrays import Mask
from sarship.simulation.fields import log_uniform
from sarship.simulation.hulls import Hull, PastedShip
from sarship.simulation.sensor import Sensor
from sarship.simulation.ships import SimulatedShip

_REAL_SHARE = 0.7


@dataclass(frozen=True)
class Fleet:
    lengths: tuple[float, float]
    contrasts: tuple[float, float]
    sensor: Sensor
    rng: Generator
    hulls: Sequence[Hull] = ()
    """If there are any, most ships are these."""
    dotted_share: float = 0

    def afloat(self, land: Mask) -> list[SimulatedShip]:
        """None of them lies on the land, or on another."""
        taken, ships = land.copy(), []
        for ship in self._anywhere(land):
            if not (0 < ship.row < land.shape[0] and 0 < ship.col < land.shape[1]):
                continue
            outline = ship.outline(self.sensor).astype(np.int32)
            left, top = outline.min(axis=0).clip(min=0)
            around = taken[top : outline[:, 1].max() + 1, left : outline[:, 0].max() + 1]
            hull = np.zeros(around.shape, np.uint8)
            cv2.fillPoly(hull, [outline], (1,), offset=(-int(left), -int(top)))
            if hull.any() and around[hull.view(bool)].mean() < 0.2:
                around |= hull.view(bool)
                ships.append(ship)
        return ships

    def ship(self, place: complex, length: float, angle: float | None = None) -> SimulatedShip:
        rng = self.rng
        ship = SimulatedShip.random(
            place.imag, place.real, length, rng.uniform(*self.contrasts), rng
        )
        ship = replace(ship, angle=ship.angle if angle is None else angle)
        if self.dotted_share and length > 5 and rng.random() < self.dotted_share:
            ship = replace(ship, is_dotted=True, contrast_db=0.7 * ship.contrast_db + 5)
        if length < 30 and rng.random() < 0.15:  # a barge
            ship = replace(ship, width=length / rng.uniform(1.8, 3.5))
        if not (self.hulls and length > 6 and rng.random() < _REAL_SHARE):
            return ship
        drawn = [self.hulls[n] for n in rng.integers(len(self.hulls), size=5).tolist()]
        # Enlarged, it would have too little detail.
        hull = next((hull for hull in drawn if hull.sides[0] > 0.8 * length), drawn[0])
        blur = 1.3 * min(self.sensor.resolution)
        width = np.clip(length * hull.sides[1] / hull.sides[0], ship.width, 2 * ship.width + blur)
        size = {"length": length + blur, "width": max(width, 0.7 * ship.width + blur)}
        return PastedShip(**vars(ship) | size, hull=hull)

    def abreast(self, first: SimulatedShip, count: int) -> Iterator[SimulatedShip]:
        """That ship, and others to its left."""
        rng, ship = self.rng, first
        yield first
        for _ in range(count - 1):
            other = self.ship(
                0, first.length * rng.uniform(0.6, 1.1), rng.normal(first.angle, 0.04)
            )
            aside = (self._beam(ship) + self._beam(other)) / 2 + rng.uniform(-0.3, 2.5)
            step = complex(rng.normal(0, 0.1 * first.length), aside) * np.exp(1j * first.angle)
            yield (ship := replace(other, row=ship.row + step.imag, col=ship.col + step.real))

    def _anywhere(self, land: Mask) -> Iterator[SimulatedShip]:
        rng, (shortest, longest), water = self.rng, self.lengths, np.argwhere(~land[::4, ::4]) * 4
        if not len(water):
            return

        def somewhere() -> complex:
            return complex(*water[rng.integers(len(water))][::-1] + rng.random(2) * 4)

        for _ in range(rng.integers(0, 8)):
            lone = self.ship(somewhere(), log_uniform(rng, shortest, longest))
            yield from self.abreast(lone, 2 if rng.random() < 0.08 else 1)
        if rng.random() < 0.3:  # an anchorage, where ships swing to one tide
            middle, tide, swing = somewhere(), rng.uniform(0, np.pi), log_uniform(rng, 0.1, 2)
            length, rafted = log_uniform(rng, shortest * 1.3, longest / 3), rng.random() < 0.3
            spread = (length + 6) * rng.uniform(1.2, 3)
            for offset in rng.normal(0, spread, (rng.integers(6, 30), 2)):
                size, angle = length * rng.uniform(0.7, 1.4), rng.normal(tide, swing)
                ship = self.ship(middle + complex(*offset), size, angle)
                yield from self.abreast(ship, int(rng.choice([1, 1, 2, 3])) if rafted else 1)
        if rng.random() < 0.15:  # moorings, close together in rows
            corner, length = somewhere(), log_uniform(rng, shortest * 1.3, longest / 3.5)
            step = (length + 3) * rng.uniform(1.1, 1.9) * np.exp(1j * rng.uniform(0, np.pi))
            tide, swing = np.angle(step), log_uniform(rng, 0.1, 2)
            for berth in np.argwhere(rng.random(rng.integers(2, 7, 2)) < 0.9):
                place = corner + step * complex(*berth + rng.normal(0, 0.07, 2))
                yield self.ship(place, length * rng.uniform(0.5, 1.1), rng.normal(tide, swing))
        busy = rng.uniform(0.1, 0.6)
        for start, end in _quays(land):
            if rng.random() < busy:
                yield from self._moored(start, end)

    def _moored(self, start: complex, end: complex) -> Iterator[SimulatedShip]:
        rng, course = self.rng, (end - start) / abs(end - start)
        length = log_uniform(rng, self.lengths[0] * 1.7, self.lengths[1] * rng.choice([0.4, 1]))
        berth = rng.uniform(0, 0.5) * abs(end - start)
        for _ in range(rng.choice([1, 1, 2, 4])):
            ship = self.ship(0, length * rng.uniform(0.8, 1.2), float(np.angle(course)))
            if berth + 0.7 * ship.length > abs(end - start):
                return
            aside = self._beam(ship) / 2 + rng.uniform(-0.5, 3)
            place = start + course * complex(berth + ship.length / 2, aside)
            first = replace(ship, row=place.imag, col=place.real)
            yield from self.abreast(first, int(rng.choice([1, 1, 1, 1, 2, 3])))
            berth += ship.length + rng.uniform(4, 15)

    def _beam(self, ship: SimulatedShip) -> float:
        return float(np.ptp(replace(ship, angle=0).outline(self.sensor)[:, 1]))


def _quays(land: Mask) -> Iterator[tuple[complex, complex]]:
    """Straight stretches of shore as x + iy, directed so that i times the course is seaward."""
    for contour in cv2.findContours(land.astype(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = [complex(x, y) for x, y in cv2.approxPolyDP(contour, 2, True).reshape(-1, 2)]
        edges = zip(points, points[1:] + points[:1], strict=True)
        yield from ((start, end) for start, end in edges if start != end)

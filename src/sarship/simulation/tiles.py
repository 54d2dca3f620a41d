"""Training pictures that cover what public data sets lack.

That is Sentinel-1's coarse pixels, sidelobe crosses, heavy speckle, small boats, rafts of moored
ships, rivers and towns. They are made from nothing, or composed of real ships and real land.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from sarship.arrays import Floats, Picture
from sarship.boxes import Outline
from sarship.simulation.coast import land_power, quay_walls, random_land
from sarship.simulation.fields import fractal_noise, log_uniform
from sarship.simulation.fleet import Fleet
from sarship.simulation.hulls import Hull
from sarship.simulation.pictures import as_picture, processed
from sarship.simulation.sea import Sea
from sarship.simulation.sensor import Sensor
from sarship.simulation.ships import SimulatedShip

SIDE = 384
_REAL_LAND_SHARE, _FAINT_SHARE = 0.7, 0.6


@dataclass(frozen=True)
class Materials:
    """Real things to compose tiles of."""

    hulls: Sequence[Hull] = ()
    lands: Sequence[Picture] = ()
    """Pictures with no ships in them. A larger one is drawn more often."""


def random_tile(rng: Generator, real: Materials = Materials()) -> tuple[Picture, list[Outline]]:
    """An 8-bit picture and the outline of each ship in it."""
    coarse = rng.random() < 0.4
    power, ships, sensor = random_power(rng, coarse, real)
    picture = as_picture(processed(power, rng) if coarse else power, rng)
    return picture, [ship.outline(sensor) for ship in ships]


def random_power(
    rng: Generator,
    coarse: bool,
    real: Materials = Materials(),
) -> tuple[Floats, list[SimulatedShip], Sensor]:
    """Power relative to the sea's, with pixels like Sentinel-1's if `coarse`."""
    sensor, whole = random_sensor(coarse, rng), range(SIDE)
    speckle = sensor.speckle((SIDE, SIDE), rng)
    power, land = _random_sea(rng) * speckle, np.zeros((SIDE, SIDE), bool)
    if rng.random() < (0.45 if coarse else 0.85):
        land = random_land(SIDE, rng)
        if real.lands and rng.random() < _REAL_LAND_SHARE:
            ashore = _real_land(real.lands, coarse, rng) * (1 if coarse else speckle**0.7)
        else:
            ashore = sensor.blur(land_power(SIDE, rng)) * speckle
        share = cv2.GaussianBlur(land.astype(np.float32), (0, 0), 0.7)
        power = power * (1 - share) + ashore * share + sensor.blur(quay_walls(land, rng)) * speckle
    lengths, contrasts = ((3, 42), (11, 36)) if coarse else ((8, 150), (13, 27))
    dotted = (0.25 if coarse else float(rng.choice([0, 0.4, 0.9]))) if real.hulls else 0
    if real.hulls and coarse and not land.any() and rng.random() < _FAINT_SHARE:
        lengths, contrasts = (4, 20), (5, 14)
    ships = Fleet(lengths, contrasts, sensor, rng, real.hulls, dotted).afloat(land)
    for ship in ships:
        ship.add_echo(power, whole, whole, sensor)
    return power, ships, sensor


def with_more_ships(
    picture: Picture, outlines: Sequence[Outline], hulls: Sequence[Hull], rng: Generator
) -> tuple[Picture, list[Outline]]:
    """A real picture with ships pasted into its water and along its shores, and those ships."""
    smooth = cv2.GaussianBlur(picture, (0, 0), 2.5)
    sea = max(float(np.percentile(smooth, 15)), 3)
    land = cv2.morphologyEx(
        (smooth > 1.8 * sea + 6).view(np.uint8), cv2.MORPH_CLOSE, np.ones((7, 7))
    )
    for outline in outlines:
        cv2.fillPoly(land, [outline.astype(np.int32)], (1,))
    sensor, power = random_sensor(False, rng), np.square(picture, dtype=np.float32) / sea**2
    white = 20 * np.log10(255 / sea)
    fleet = Fleet((9, 90), (max(white - 10, 9), max(white + 3, 14)), sensor, rng, hulls)
    ships = fleet.afloat(np.asarray(land, bool))
    for ship in ships:
        ship.add_echo(power, range(len(power)), range(power.shape[1]), sensor)
    grey = np.asarray((np.sqrt(power) * sea + 0.5).clip(max=255), np.uint8)
    return grey, [ship.outline(sensor) for ship in ships]


def _real_land(lands: Sequence[Picture], coarse: bool, rng: Generator) -> Floats:
    """A turned and mirrored part of one, whose grey may have been amplitude or decibels."""
    sizes = np.array([picture.size for picture in lands], float) ** 1.3
    picture = lands[rng.choice(len(lands), p=sizes / sizes.sum())]
    middle = rng.random(2) * picture.shape[::-1]
    zoom = rng.uniform(0.7, 1.3) if coarse else rng.uniform(0.8, 1.8)
    matrix = cv2.getRotationMatrix2D(middle.tolist(), rng.uniform(0, 360), zoom)
    matrix = matrix + np.outer(SIDE / 2 - middle, (0, 0, 1))
    grey = cv2.warpAffine(picture, matrix, (SIDE, SIDE), borderMode=cv2.BORDER_REFLECT) / 255
    power = 10 ** (grey * rng.uniform(1.8, 3.6)) if rng.random() < 0.6 else (grey + 0.02) ** 2.6
    return np.asarray(power / np.median(power[::8, ::8]) * log_uniform(rng, 2.5, 40), np.float32)


def random_sensor(coarse: bool, rng: Generator) -> Sensor:
    width = rng.uniform(1.6, 2.8) if coarse else rng.uniform(1.1, 2.2)
    return Sensor(
        resolution=(width * rng.uniform(0.9, 1.25), width),
        looks=int(rng.choice([2, 4, 4, 5, 8] if coarse else [1, 1, 2, 4])),
        taper=rng.uniform(0.65, 0.95),
    )


def _random_sea(rng: Generator) -> Floats:
    sea = Sea(
        swell=log_uniform(rng, 0.03, 0.45),
        swell_length=rng.uniform(8, 50),
        wind=log_uniform(rng, 0.05, 0.5),
        wind_length=rng.uniform(100, 900),
    )
    power = sea.power(range(SIDE), range(SIDE), int(rng.integers(2**32)))
    weather = fractal_noise((SIDE, SIDE), rng.uniform(30, 150), rng.uniform(0.5, 0.75), rng)
    if (kind := rng.random()) < 0.2:  # slicks
        power *= np.interp(weather, [0, 0.4], [1, log_uniform(rng, 0.15, 0.5)])
    elif kind < 0.4:  # rain cells and gusts
        power *= np.interp(weather, [0.5, 2.5], [1, rng.uniform(2, 6)])
    for x, y in rng.integers(SIDE, size=(rng.integers(12) * (rng.random() < 0.15), 2)):  # ghosts
        smear = np.s_[y : y + rng.integers(10, 45), x : x + rng.integers(2, 6)]
        power[smear] *= 1 + np.hanning(len(power[smear]))[:, None] * rng.uniform(1, 5)
    return power

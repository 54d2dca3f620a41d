"""Invented land: shores, rivers and ports, with the clutter that gets mistaken for ships."""

import cv2
import numpy as np
from numpy.random import Generator

from sarship.arrays import Floats, Mask, Pixels
from sarship.simulation.fields import fractal_noise, log_uniform, smooth_noise


def random_land(side: int, rng: Generator) -> Mask:
    """A shore, a river or islands, sometimes with quays, piers and breakwaters."""
    shape = side, side
    height = fractal_noise(shape, rng.uniform(0.6, 1.5) * side, rng.uniform(0.25, 0.55), rng)
    height -= np.median(height)
    if rng.random() < 0.35:
        land = np.abs(height) > np.quantile(np.abs(height), rng.uniform(0.12, 0.5))
    else:
        land = height > np.quantile(height, rng.uniform(0.02, 0.9))
    canvas = land.astype(np.uint8)
    shore = np.argwhere(cv2.morphologyEx(canvas, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)))
    if rng.random() < 0.6:
        bearing = rng.uniform(0, 180)
        for row, col in rng.choice(shore, rng.integers(2, 9)):
            size = rng.uniform(60, 200), rng.uniform(25, 90)
            _rectangle(canvas, col, row, size, bearing + 90 * rng.integers(2), rng.random() < 0.6)
        for row, col in rng.choice(shore, rng.integers(0, 6)):
            size = rng.uniform(50, 320), log_uniform(rng, 1, 12)
            _rectangle(canvas, col, row, size, bearing + 90 * rng.integers(2), 1)
    for row, col in rng.integers(side, size=(rng.integers(4) * (rng.random() < 0.25), 2)):  # islets
        radii = rng.integers(8, 22) * np.array([1, rng.uniform(0.7, 1)])
        cv2.ellipse(canvas, ((float(col), float(row)), 2 * radii, rng.uniform(0, 180)), (1,), -1)
    return np.asarray(canvas, bool)


def land_power(side: int, rng: Generator) -> Floats:
    """The land's power relative to the sea's, before blur and speckle."""
    shape = side, side
    relief = fractal_noise(shape, rng.uniform(15, 90), rng.uniform(0.6, 0.9), rng)
    power = log_uniform(rng, 2, 25) * np.exp(relief * rng.uniform(0.15, 0.6))
    bearing = rng.uniform(0, 180)
    for _ in range(rng.integers(0, 14)):  # fields, aprons and ponds
        size = rng.uniform(15, 120), rng.uniform(10, 70)
        col, row = rng.uniform(0, side, 2)
        _rectangle(power, col, row, size, bearing, log_uniform(rng, 1, 20))
    if rng.random() < 0.8:
        power += _town(side, bearing, rng)
    for _ in range(rng.integers(0, 7)):  # roads and runways, dark, and railways, bright
        col, row = rng.uniform(0, side, 2)
        size = rng.uniform(0.3, 2) * side, rng.uniform(1, 6)
        _rectangle(power, col, row, size, rng.uniform(0, 180), float(rng.choice([1.5, 1.5, 80])))
    return np.asarray(power, np.float32)


def quay_walls(land: Mask, rng: Generator) -> Floats:
    """What the shore adds to the land's power."""
    shape = land.shape[0], land.shape[1]
    inland = cv2.erode(land.astype(np.uint8), np.ones((5, 5), np.uint8)).astype(bool)
    walls = np.exp(smooth_noise(shape, 25, rng) + smooth_noise(shape, 3, rng))
    return np.asarray((land & ~inland) * walls * log_uniform(rng, 0.3, 40), np.float32)


def _town(side: int, bearing: float, rng: Generator) -> Floats:
    shape = side, side
    y, x = np.ogrid[:side, :side]
    turned = (x + 1j * y) * np.exp(-1j * np.radians(bearing))
    block = log_uniform(rng, 6, 36)
    blocks = (turned.real / block % 1 > 0.3) & (turned.imag / block / rng.uniform(1, 3) % 1 > 0.2)
    built = smooth_noise(shape, rng.uniform(40, 200), rng) > rng.uniform(-1.5, 0.8)
    corners = rng.random(shape, np.float32) < log_uniform(rng, 0.02, 0.3)
    glints = np.exp(rng.standard_normal(shape, np.float32) * rng.uniform(1, 2))
    sheds = np.zeros(shape, np.float32)
    for _ in range(rng.integers(0, 12)):  # rows of warehouses, tanks and container stacks
        start = complex(*rng.uniform(0, side, 2))
        size = log_uniform(rng, 5, 70), log_uniform(rng, 2, 14)
        step = 1j * np.exp(1j * np.radians(bearing)) * size[1] * rng.uniform(1.5, 3)
        brightness = log_uniform(rng, 20, 500)
        for place in start + step * np.arange(rng.integers(1, 7)):
            _rectangle(sheds, place.real, place.imag, size, bearing, brightness)
    houses = (blocks & built & corners) * log_uniform(rng, 20, 200)
    return np.asarray((houses + sheds / 2) * glints, np.float32)


def _rectangle(
    canvas: Pixels, x: float, y: float, size: tuple[float, float], degrees: float, value: float
) -> None:
    corners = cv2.boxPoints(((float(x), float(y)), size, float(degrees)))
    cv2.fillConvexPoly(canvas, corners.round().astype(np.int32), (float(value),))

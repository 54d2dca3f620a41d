"""The world's land and inland water, from the table that tools/make_world.py makes.

The table is cut into squares of two degrees, so that a scene unpacks only what lies under it. It
starts with each square's offset, and each square is compressed on its own.
"""

import lzma
import math
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from sarship.arrays import Floats, Ints, grown
from sarship.imagery.geolocation import Bounds

CREDIT = "Coastline © OpenStreetMap contributors"
TABLE = Path(__file__).parents[1] / "data" / "world.bin"
SIDE = 2
"""Of a square, in degrees."""
SQUARES = [(west, south) for south in range(-90, 90, SIDE) for west in range(-180, 180, SIDE)]
INLAND_CELLS = 240
"""Along a square, so each is about 900 m from south to north."""
FILTERS = [{"id": lzma.FILTER_LZMA2, "preset": 9, "dict_size": 2**20, "lc": 2, "pb": 0}]
_STEPS = 8192  # of 27 m, from south to north


class Inland(IntEnum):
    """What the maps say of a place inside the coastline."""

    DRY = 0
    UNSURE = 1
    """Near a lake, a wide river or a port, whose shores no open map has closely enough."""
    WATER = 2


class Packed(msgspec.Struct, array_like=True):
    rings_per_polygon: list[int]
    points_per_ring: list[int]
    steps: bytes
    """From each point to the next, as zigzag integers: all low bytes, then all high bytes."""
    inland: bytes
    """An Inland for each cell, from the south-west. Empty if all are dry."""


class Square(NamedTuple):
    """Polygons as Shapely's ragged arrays have them, but with rings that are not closed."""

    points: Floats
    ring_starts: Ints
    polygon_starts: Ints
    inland: NDArray[np.uint8]


def steps_across(south: int) -> Ints:
    """How finely a square is divided, eastwards and northwards."""
    return np.array([math.ceil(_STEPS * math.cos(math.radians(south + SIDE / 2))), _STEPS])


def squares_under(bounds: Bounds) -> Iterator[Square]:
    west, south, east, north = (math.floor(degrees / SIDE) * SIDE for degrees in bounds)
    for y in range(south, min(north + 1, 90), SIDE):
        for x in range(west, min(east + 1, 180), SIDE):
            yield _square(x, y)


def inland_at(lon: Floats, lat: Floats) -> NDArray[np.uint8]:
    cols = ((lon + 180) % 360 * (INLAND_CELLS / SIDE)).astype(int)
    rows = ((lat.clip(max=89.99) + 90) * (INLAND_CELLS / SIDE)).astype(int)
    numbers = rows // INLAND_CELLS * (360 // SIDE) + cols // INLAND_CELLS % (360 // SIDE)
    found = np.zeros(lon.shape, np.uint8)
    for number in np.flatnonzero(np.bincount(numbers.ravel())):
        own = numbers == number
        cells = rows[own] % INLAND_CELLS, cols[own] % INLAND_CELLS
        found[own] = _square(*SQUARES[number]).inland[cells]
    return found


@lru_cache(maxsize=64)
def _square(west: int, south: int) -> Square:
    number = (south + 90) // SIDE * (360 // SIDE) + (west + 180) // SIDE
    start, stop = np.fromfile(TABLE, "<u4", 2, offset=4 * number).tolist()
    blob = np.fromfile(TABLE, np.uint8, stop - start, offset=start).tobytes()
    packed = Packed([], [], b"", b"")
    if blob:
        unpacked = lzma.decompress(blob, lzma.FORMAT_RAW, filters=FILTERS)
        packed = msgspec.msgpack.decode(unpacked, type=Packed)
    low, high = np.frombuffer(packed.steps, np.uint8).reshape(2, -1, 2).astype(np.int32)
    zigzag = low | high << 8
    points = np.cumsum(zigzag >> 1 ^ -(zigzag & 1), axis=0) / steps_across(south) * SIDE
    cells = np.frombuffer(packed.inland or bytes(INLAND_CELLS**2), np.uint8)
    inland = cells.reshape(INLAND_CELLS, INLAND_CELLS)
    # The maps take a district of docks and quays for one sheet of water.
    inland = np.where(grown(inland != Inland.WATER), inland.clip(max=Inland.UNSURE), inland)
    return Square(
        points + np.array([west, south]),
        np.cumsum([0, *packed.points_per_ring]),
        np.cumsum([0, *packed.rings_per_polygon]),
        inland,
    )

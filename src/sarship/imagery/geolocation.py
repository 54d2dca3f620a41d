"""Between a scene's pixels and the Earth, in both directions."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from sarship.arrays import Floats
from sarship.imagery.earth import east_and_north, to_cartesian, to_lon_lat

type Locator = Callable[[Floats, Floats], tuple[Floats, Floats]]
"""From continuous rows and columns to WGS 84 longitudes and latitudes."""
type Bounds = tuple[float, float, float, float]
"""West, south, east and north in degrees, with west below east."""
METRES_PER_DEGREE = 111_000
_GRID = 17
_UP_TO_CUBIC = np.add.outer(range(4), range(4)) <= 3


@dataclass(frozen=True)
class Geolocation:
    """Points in a scene are (N, 2) as x and y in pixels. Places are Earth-centred, (N, 3)."""

    locate: Locator
    shape: tuple[int, int]

    @classmethod
    def from_grid(cls, grid: Floats, shape: tuple[int, int]) -> Self:
        """From what `grid` gave, which is enough to place a ship to within a few pixels."""
        places = to_cartesian(*np.transpose(grid))

        def locate(rows: Floats, cols: Floats) -> tuple[Floats, Floats]:
            return to_lon_lat(_interpolated(places, np.column_stack([cols, rows]), shape))

        return cls(locate, shape)

    @cached_property
    def grid(self) -> Floats:
        """The longitudes and latitudes of evenly spaced points."""
        return self.lon_lat(self._points)

    @property
    def middle(self) -> Floats:
        return np.array([[self.shape[1] / 2, self.shape[0] / 2]])

    @cached_property
    def pixel_size(self) -> tuple[float, float]:
        """Metres from one column to the next, and one row to the next, in the middle."""
        along, down = np.linalg.norm(self.steps(self.middle)[0], axis=0).tolist()
        return along, down

    def lon_lat(self, points: Floats) -> Floats:
        return np.column_stack(self.locate(points[:, 1], points[:, 0]))

    def places(self, points: Floats) -> Floats:
        return to_cartesian(*self.locate(points[:, 1], points[:, 0]))

    def rough_places(self, points: Floats) -> Floats:
        """For many points, at a small cost in memory and accuracy."""
        return _interpolated(self._places, points, self.shape)

    def pixels(self, places: Floats, roughly: bool = False) -> Floats:
        """From places in or near the scene."""
        guess = self._terms(places) @ self._fit
        # The fit errs smoothly, so its error at the guess is its error at the answer.
        inside = guess.clip(0, self.shape[::-1])
        there = self.rough_places(inside) if roughly else self.places(inside)
        return np.asarray(guess + inside - self._terms(there) @ self._fit)

    def steps(self, points: Floats) -> Floats:
        """(N, 2, 2): at each point, the matrix from a step in pixels to metres east and north."""
        nudged = points + np.array([[0, 0], [0.01, 0], [0, 0.01]])[:, None]
        here, *moved = self.places(nudged.reshape(-1, 2)).reshape(3, -1, 3)
        return np.asarray(
            east_and_north(here) @ np.stack([end - here for end in moved], axis=-1) * 100
        )

    def bounds(self, margin_m: float = 0) -> list[Bounds]:
        """A box round the scene, or two across the antimeridian."""
        lon, lat = self.grid.T
        margin = margin_m / METRES_PER_DEGREE + np.ptp(lat) / 200  # edges bulge between samples
        south, north = max(lat.min() - margin, -90), min(lat.max() + margin, 90)
        lon = near_longitude(lon, lon[len(lon) // 2])
        margin /= np.cos(np.radians(max(-south, north))) + 1e-9
        west, east = lon.min() - margin, lon.max() + margin
        if east - west > 180:  # round a pole
            return [(-180, -90, 180, north) if south < 0 else (-180, south, 180, 90)]
        boxes = [(max(west + turn, -180), min(east + turn, 180)) for turn in (-360, 0, 360)]
        return [(left, south, right, north) for left, right in boxes if left < right]

    @property
    def _points(self) -> Floats:
        axes = (np.linspace(0, side, _GRID) for side in self.shape[::-1])
        return np.stack(np.meshgrid(*axes), axis=-1).reshape(-1, 2)

    @cached_property
    def _places(self) -> Floats:
        return to_cartesian(*self.grid.T)

    @cached_property
    def _plane(self) -> tuple[Floats, Floats]:
        """The origin and axes of a tangent plane, on which the scene is about one unit across."""
        origin = self._places[None, _GRID**2 // 2]
        across = 2 * np.linalg.norm(self._places - origin, axis=1).max()
        return origin, east_and_north(origin)[0] / across

    @cached_property
    def _fit(self) -> Floats:
        return np.linalg.lstsq(self._terms(self._places), self._points, rcond=1e-7)[0]

    def _terms(self, places: Floats) -> Floats:
        origin, axes = self._plane
        plane = (places - origin) @ axes.T
        east, north = plane.clip(-1, 1).T  # further out, the curved terms would run wild
        of_east, of_north = np.nonzero(_UP_TO_CUBIC)
        terms = np.vander(east, 4, True)[:, of_east] * np.vander(north, 4, True)[:, of_north]
        terms[:, 4], terms[:, 1] = plane.T
        return np.asarray(terms)


def _interpolated(places: Floats, points: Floats, shape: tuple[int, int]) -> Floats:
    steps = points / shape[::-1] * (_GRID - 1)
    corner = steps.astype(int).clip(0, _GRID - 2)
    along, down = np.hsplit(steps - corner, 2)
    first = corner[:, 1] * _GRID + corner[:, 0]
    upper, lower = (
        places[left] * (1 - along) + places[left + 1] * along for left in (first, first + _GRID)
    )
    return np.asarray(upper * (1 - down) + lower * down)


def near_longitude(lon: Floats, reference: float | Floats) -> Floats:
    """The same meridians, within half a turn of `reference`."""
    return np.asarray((lon - reference + 180) % 360 - 180 + reference)

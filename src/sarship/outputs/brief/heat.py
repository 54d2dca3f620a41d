"""Where ships gather: in each square of a map, how many there are in a pass that searches it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import shapely

from sarship.arrays import Floats, grown
from sarship.geography import shapes
from sarship.geography.coastline import land_in
from sarship.imagery.geolocation import METRES_PER_DEGREE, near_longitude
from sarship.results.scene import SceneResult
from sarship.results.ship import lon_lat_of

WIDTH = 600
_SQUARES, _PROBES = 36, 3
_MARGIN, _WIDEST_DEGREES = 0.08, 30


class Square(NamedTuple):
    x: float
    y: float
    ships: float
    dark: float
    """Both are for one pass."""
    searched: int


@dataclass(frozen=True)
class HeatMap:
    """In the units of a drawing that is WIDTH across."""

    height: float
    side: float
    side_km: float
    land: str
    outline: str
    """Both are SVG paths."""
    squares: list[Square]
    centre: str

    @classmethod
    def of(cls, passes: Sequence[Sequence[SceneResult]], areas: list[Any]) -> HeatMap | None:
        ships = [[ship for scene in own for ship in scene.rows if ship.is_ship] for own in passes]
        places = list(map(lon_lat_of, ships))
        lon, lat = np.concatenate([shapely.get_coordinates(areas), *places]).T
        if not len(lon) or np.ptp(lon := near_longitude(lon, lon[0])) > _WIDEST_DEGREES:
            return None
        frame = _Frame(lon, lat)
        shape, side = (int(np.ceil(frame.height / WIDTH * _SQUARES)), _SQUARES), WIDTH / _SQUARES
        steps = np.indices((shape[0] * _PROBES, shape[1] * _PROBES))[::-1].reshape(2, -1).T
        probes = frame.lon_lat((steps + 0.5) * side / _PROBES)
        totals, ever = np.zeros((4, *shape)), np.zeros(shape, bool)
        ever[tuple((frame.points(np.concatenate(places)) / side).astype(int).T[::-1])] = True
        for own, found, points in zip(passes, ships, places, strict=True):
            cols, rows = (frame.points(points) / side).astype(int).T
            counts = np.zeros((2, *shape))
            np.add.at(counts, (0, rows, cols), 1)
            np.add.at(counts, (1, rows, cols), [ship.ais_status == "dark" for ship in found])
            probed = _searched(own, probes).reshape(shape[0], _PROBES, -1, _PROBES)
            searched = np.asarray(probed.any(axis=(1, 3)))
            searched |= grown(searched) & ever | (counts[0] > 0)  # a sliver can slip the probes
            totals += [*counts, searched, searched & any(s.ais and s.ais.has_reports for s in own)]
        usual, dark = (totals[:2] / totals[2:].clip(min=1)).tolist()
        squares = [
            Square(
                col * side, row * side, usual[row][col], dark[row][col], int(totals[2, row, col])
            )
            for row, col in np.argwhere(totals[2]).tolist()
        ]
        land = np.concatenate(
            [land_in(part.bounds) for part in shapes.on_the_map(np.array([frame.box]))]
        )
        outline = frame.path(shapes.polygons_of(np.array(areas, object)))
        return cls(
            frame.height,
            side,
            float(side * frame.km),
            frame.path(shapes.polygons_of(land)),
            outline,
            squares,
            frame.centre,
        )


def _searched(scenes: Sequence[SceneResult], places: Floats) -> Any:
    """A scene that does not say is taken to have looked everywhere."""
    found = (
        np.ones(len(places), bool)
        if s.searched is None
        else shapely.contains_xy(s.searched, places)
        for s in scenes
    )
    return np.any(list(found), axis=0)


class _Frame:
    def __init__(self, lon: Floats, lat: Floats) -> None:
        self._squeeze = max(float(np.cos(np.radians((lat.min() + lat.max()) / 2))), 0.02)
        wide, high = float(np.ptp(lon)), float(np.ptp(lat))
        across = max(wide * self._squeeze, high, 0.01) * (1 + 2 * _MARGIN)
        down = max(high + 2 * _MARGIN * across, across / 3)
        self._middle = np.array([lon.min() + lon.max(), lat.min() + lat.max()]) / 2
        self._scale = np.array([self._squeeze, -1]) * WIDTH / across
        self.height, self.km = (
            WIDTH * down / across,
            across * METRES_PER_DEGREE / 1000 / WIDTH,
        )
        half = np.array([across / self._squeeze, down]) / 2
        self.box = shapely.box(*self._middle - half, *self._middle + half)
        self.centre = "{:.2f}, {:.2f}".format(
            *self.lon_lat(np.array([[WIDTH / 2, self.height / 2]]))[0][::-1]
        )

    def points(self, places: Floats) -> Floats:
        near = np.column_stack([near_longitude(places[:, 0], self._middle[0]), places[:, 1]])
        return np.asarray((near - self._middle) * self._scale + (WIDTH / 2, self.height / 2))

    def lon_lat(self, points: Floats) -> Floats:
        lon, lat = ((points - (WIDTH / 2, self.height / 2)) / self._scale + self._middle).T
        return np.column_stack([near_longitude(lon, 0), lat])

    def path(self, polygons: Any) -> str:
        rings = (
            shapely.get_rings(shapely.transform(polygons, self.points))
            if len(polygons)
            else polygons
        )
        rings = shapely.simplify(rings[shapely.length(rings) > 2], 0.3)
        lines = (
            " ".join(f"{x:.1f},{y:.1f}" for x, y in shapely.get_coordinates(ring).tolist())
            for ring in rings
        )
        return "".join(f"M{line}Z" for line in lines)

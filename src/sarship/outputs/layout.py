"""A scene as people look at it: with north up, and with what was searched outlined."""

from dataclasses import dataclass

import numpy as np
import shapely

from sarship.arrays import Floats
from sarship.boxes import corners
from sarship.imagery.earth import to_cartesian
from sarship.imagery.geolocation import Geolocation
from sarship.results.frame import frame_of
from sarship.results.scene import SceneResult
from sarship.results.ship import Ship, Unseen, lon_lat_of

COLOURS = {
    "dark": "#ff4d3b",
    "unknown": "#ffd24d",
    "ship": "#ffd24d",
    "matched": "#3cd6a0",
    "rejected": "#9aa7b4",
    "unseen": "#b79cff",
}
_FINEST = 6000
"""An outline is good to one part in this of the scene's width, or to half a picture's pixel."""


def kind_of(ship: Ship | Unseen) -> str:
    """One of COLOURS."""
    if isinstance(ship, Unseen):
        return "unseen"
    return (ship.ais_status or "ship") if ship.is_ship else "rejected"


@dataclass(frozen=True)
class Layout:
    """Points are in the scene's own pixels, unless its file kept no record of where those lie."""

    scene: SceneResult
    frame: Geolocation | None

    @classmethod
    def of(cls, scene: SceneResult) -> Layout:
        return cls(scene, frame_of(scene))

    @property
    def is_own(self) -> bool:
        return self.frame is self.scene.geolocation

    @property
    def shape(self) -> tuple[int, int]:
        return self.frame.shape if self.frame else self.scene.shape

    @property
    def matrix(self) -> Floats:
        """(2, 2): from pixels to the page, which is rightwards and down, in metres if known."""
        if self.frame:
            return np.asarray(self.frame.steps(self.frame.middle)[0] * [[1], [-1]])
        return np.diag(self.scene.pixel_size or (1.0, 1.0))

    def points(self, ships: list[Ship] | list[Unseen]) -> Floats:
        if self.is_own and all(ship.row is not None for ship in ships):
            return np.reshape([(ship.col, ship.row) for ship in ships], (-1, 2))
        return self._pixels(lon_lat_of(ships))

    def outline(self, ship: Ship) -> Floats:
        if self.is_own:
            return np.array(ship.corners or corners(ship.xmin, ship.ymin, ship.xmax, ship.ymax))
        return self._pixels(np.reshape(ship.footprint, (-1, 2)))

    def searched(self, side: int) -> list[Floats] | None:
        """Rings, of which a point inside an odd number was searched. None if that is not known."""
        if self.scene.searched is None or not self.frame:
            return None
        tolerance = max(self.shape) / min(2 * side, _FINEST)
        rings = shapely.get_rings(shapely.get_parts(self.scene.searched))
        rings = (
            shapely.transform(shapely.segmentize(rings, 0.05), self._pixels)
            if len(rings)
            else rings
        )
        rings = shapely.simplify(rings[shapely.length(rings) > 8 * tolerance], tolerance)
        return [shapely.get_coordinates(ring) for ring in rings]

    def _pixels(self, lon_lat: Floats) -> Floats:
        assert self.frame
        return (
            self.frame.pixels(to_cartesian(*lon_lat.T), roughly=True) if len(lon_lat) else lon_lat
        )

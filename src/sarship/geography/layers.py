"""The mask layers that the user gave. This much needs no Shapely, which is slow to import."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

type Shapes = NDArray[Any]
"""Shapely geometries in WGS 84, none of which crosses the antimeridian."""


def no_shapes() -> Shapes:
    return np.empty(0, object)


@dataclass(frozen=True)
class Layers:
    land: Shapes | None = None
    """None is the built-in coastline, and no shapes is no mask."""
    aoi: Shapes | None = None
    structures: dict[str, Shapes] = field(default_factory=dict)
    """By the name of their file."""
    names: dict[str, str] = field(default_factory=dict)
    """What messages call `land` and `aoi`."""

    @property
    def by_name(self) -> dict[str, Shapes]:
        """All that hold shapes of the user's."""
        own = {self.names.get(kind, kind): getattr(self, kind) for kind in ("land", "aoi")}
        given = {name: shapes for name, shapes in own.items() if shapes is not None and len(shapes)}
        return given | self.structures

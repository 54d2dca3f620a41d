"""One detection, with every column that results have."""

from collections.abc import Iterable
from enum import StrEnum
from typing import Any, get_args

import msgspec
import numpy as np

from sarship.arrays import Floats

type Corners = tuple[tuple[float, float], ...]
TWIN = "_twin"
"""Ends the id of the second hull of a target that two AIS tracks fit."""
FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
"""A spreadsheet would run text that starts so, and so a CSV file has a quote before it."""


class Reason(StrEnum):
    """Why a detection is not a ship."""

    LAND = "land"
    GHOST = "ghost"
    SIDELOBE = "sidelobe"
    STRUCTURE = "structure"


class AisStatus(StrEnum):
    MATCHED = "matched"
    DARK = "dark"
    UNKNOWN = "unknown"


class Review(StrEnum):
    CONFIRMED = "confirmed"
    REJECTED = "rejected"
    ADDED = "added"


class Ship(msgspec.Struct, frozen=True, kw_only=True, rename={"class_name": "class"}):
    """One target. Its attributes are the columns of results, with `class_name` for `class`.

    What is not known is None.

    Attributes:
        corners: Of its oriented box, as x and y in pixels.
        footprint: The same as longitude and latitude.
    """

    id: str
    source: str
    model: str
    class_name: str
    score: float
    xmin: float
    ymin: float
    xmax: float
    ymax: float
    row: float
    col: float
    lon: float | None = None
    lat: float | None = None
    time: str | None = None
    length_m: float | None = None
    width_m: float | None = None
    axis_deg: float | None = None
    incidence_deg: float | None = None
    rcs_co_db: float | None = None
    rcs_cross_db: float | None = None
    rejected: str | None = None
    mmsi: int | None = None
    ais_status: str | None = None
    ais_distance_m: float | None = None
    ais_name: str | None = None
    ais_length_m: float | None = None
    ais_age_s: float | None = None
    ais_note: str | None = None
    imo: int | None = None
    call_sign: str | None = None
    ais_type: str | None = None
    ais_speed_kn: float | None = None
    ais_course_deg: float | None = None
    alongside: bool | None = None
    review: str | None = None
    review_note: str | None = None

    corners: Corners = ()
    footprint: Corners = ()

    @property
    def is_ship(self) -> bool:
        """By the analyst's review, or without one by the model."""
        return self.review != Review.REJECTED if self.review else not self.rejected

    def as_dict(self) -> dict[str, Any]:
        """Its columns."""
        return {column: getattr(self, name) for column, name in _ATTRIBUTES.items()}

    @property
    def __geo_interface__(self) -> dict[str, Any]:
        point = None if self.lon is None else {"type": "Point", "coordinates": [self.lon, self.lat]}
        return {"type": "Feature", "geometry": point, "properties": self.as_dict()}


class Unseen(msgspec.Struct, frozen=True, kw_only=True):
    """A ship that AIS puts in the area searched, and that the radar did not find."""

    source: str
    mmsi: int
    ais_name: str | None
    ais_length_m: float | None
    ais_age_s: float
    speed_kn: float | None
    lon: float
    lat: float
    row: float | None
    col: float | None
    """Where the radar would have shown it."""


def lon_lat_of(ships: Iterable[Ship | Unseen]) -> Floats:
    """(N, 2), with NaN for those that have no position."""
    return np.array([(ship.lon, ship.lat) for ship in ships], float).reshape(-1, 2)


def columns_of(kind: type[msgspec.Struct]) -> dict[str, Any]:
    """Each column's name and type."""
    fields = msgspec.structs.fields(kind)
    return {field.encode_name: field.type for field in fields if field.type != Corners}


def plain_type(annotation: Any) -> Any:
    """`float` for `float | None`."""
    return (get_args(annotation) or [annotation])[0]


COLUMNS = columns_of(Ship)
_ATTRIBUTES = {
    f.encode_name: f.name for f in msgspec.structs.fields(Ship) if f.encode_name in COLUMNS
}
AIS_COLUMNS = [
    name for name in COLUMNS if name.startswith("ais_") or name in ("mmsi", "imo", "call_sign")
]

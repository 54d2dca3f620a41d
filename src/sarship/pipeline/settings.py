"""What the user asked of a search, checked."""

import math
import os
from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from typing import Any

import numpy as np

from sarship.detection.model import DEFAULT
from sarship.errors import SarshipError
from sarship.geography.layers import Layers, no_shapes
from sarship.imagery.radiometry import Units
from sarship.imagery.scene import FINEST_PIXEL_M, Overrides
from sarship.imagery.times import utc

type File = str | os.PathLike[str]
type Time = str | datetime | np.datetime64


@dataclass(frozen=True)
class Settings:
    """All that searching a scene depends on, but for the scene."""

    model: str | Path = DEFAULT
    min_score: float | None = None
    overrides: Overrides = field(default_factory=Overrides)
    screen: bool = True
    layers: Layers = field(default_factory=Layers)
    keep_rejected: bool = False
    device: str = "cpu"
    overview_side: int = 0
    """The most pixels across a result's picture of its scene. With 0, it has no chips either."""

    def __post_init__(self) -> None:
        if self.min_score is not None and not 0 <= self.min_score <= 1:
            raise SarshipError(f"the minimum score must be from 0 to 1, not {self.min_score}")


def checked_overrides(
    units: str | None, pixel_size: float | None, band: str | int | None, time: Time | None
) -> Overrides:
    if units is not None and units.lower() not in list(Units):
        raise SarshipError(f"there are no units '{units}', only {', '.join(Units)}")
    if pixel_size is not None and not FINEST_PIXEL_M <= pixel_size < math.inf:
        raise SarshipError(
            f"the pixel size is in metres, from {FINEST_PIXEL_M} up, not {pixel_size}"
        )
    return Overrides(
        Units(units.lower()) if units else None,
        pixel_size,
        None if band is None else str(band),
        None if time is None else _utc(time),
    )


def listed(inputs: Any) -> list[Any]:
    """From none, one or several files, tables or shapes."""
    is_one = isinstance(inputs, str | os.PathLike | dict) or hasattr(inputs, "columns")
    is_one = is_one or hasattr(inputs, "__geo_interface__") or not isinstance(inputs, Iterable)
    return [] if inputs is None else [inputs] if is_one else list(inputs)


def read_layers(land: Any = True, aoi: Any = None, ignore: Any = None) -> Layers:
    if land is True and aoi is None and not listed(ignore):
        return Layers()
    if land is False and aoi is None and not listed(ignore):
        return Layers(land=no_shapes())
    from sarship.geography import vectors  # Shapely is slow to import

    structures: dict[str, Any] = {}
    for layer in listed(ignore):
        name = vectors.name_of(layer)
        structures[name] = np.concatenate([structures.get(name, []), vectors.read_shapes(layer)])
    return Layers(
        land=None
        if land is True
        else no_shapes()
        if land is False
        else vectors.read_polygons(land),
        aoi=None if aoi is None else vectors.read_area(aoi),
        structures=structures,
        names={"land": vectors.name_of(land), "aoi": "the area of interest"},
    )


def _utc(time: Time) -> np.datetime64:
    if isinstance(time, np.datetime64):
        time = (
            str(time.astype("M8[us]"))
            if np.datetime_data(time.dtype)[0] not in "YMWD"
            else str(time)
        )
    try:
        if isinstance(time, datetime):
            return utc(time)
        if len(text := str(time).strip().upper().removesuffix("UTC").strip()) >= len(
            "20260601T0600"
        ):
            return utc(text)
        cause = "has no time of day"
    except ValueError:
        cause = "is not a time"
    raise SarshipError(f"give the time as 2026-06-01T06:00:00Z: '{time}' {cause}")

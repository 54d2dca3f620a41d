"""From a catalogue's items to products, each once, and from those to passes."""

import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from pathlib import PurePosixPath
from typing import Any

import numpy as np
import shapely

from sarship.catalogues.providers import access_to
from sarship.errors import SarshipError
from sarship.geography import shapes
from sarship.imagery.names import POLARISATIONS
from sarship.imagery.readers import Remote
from sarship.imagery.times import utc
from sarship.results.passes import SAME_PASS
from sarship.storage.access import S3, public

_USUAL_BAND_BYTES = 650e6
_MARGIN_DEGREES = 0.08
"""About how far beyond the area the tiles that are fetched reach."""


@dataclass(frozen=True)
class Product:
    id: str
    time: datetime
    """Of its first row, in UTC."""
    satellite: str
    direction: str
    mode: str
    footprint: Any
    band: Remote
    """The one that is searched. The other files' addresses follow from its own."""
    band_bytes: float
    made: str
    """When it was processed, as text that sorts."""

    @classmethod
    def of(cls, item: dict[str, Any]) -> Product | None:
        """None for an item that is not an image to search."""
        about, assets = (
            item["properties"],
            {key.upper(): own for key, own in item["assets"].items()},
        )
        mode = str(about.get("sar:instrument_mode", "IW"))
        if (
            not (asset := next((assets[name] for name in POLARISATIONS if name in assets), None))
            or mode == "WV"
        ):
            return None
        outline = shapes.the_short_way(np.array([shapely.geometry.shape(item["geometry"])]))
        return cls(
            item["id"],
            utc(about.get("start_datetime") or about["datetime"]).astype(datetime),
            re.sub(r"(?i)sentinel-?", "S", about.get("platform") or item["id"][:3]).upper(),
            about.get("sat:orbit_state", ""),
            mode,
            shapely.union_all(shapes.on_the_map(outline)),
            Remote(asset["href"], access_to(asset["href"], item, asset)),
            asset.get("file:size") or _USUAL_BAND_BYTES,
            next(
                (
                    about[k]
                    for k in ("processing:datetime", "s1:processing_datetime", "created")
                    if about.get(k)
                ),
                "",
            ),
        )

    @property
    def key(self) -> str:
        """The same in every catalogue, and however often it was processed."""
        return f"{self.satellite}_{self.mode}_{self.time:%Y%m%dT%H%M%S}"

    @property
    def name(self) -> str:
        """Its folder's address."""
        folder, _, _ = public(self.band.url).rpartition("/measurement/")
        return (
            folder
            or f"{public(self.band.url).removesuffix(PurePosixPath(self.band.url).name)}{self.id}"
        )

    @property
    def costs_money(self) -> bool:
        return isinstance(self.band.access, S3) and self.band.access.requester_pays

    def megabytes_for(self, area: Any) -> float:
        """One band under the area, and the other only round ships. Land makes it less."""
        share = (area.buffer(_MARGIN_DEGREES, 2) & self.footprint).area / self.footprint.area
        return float(1.4 * share * self.band_bytes / 1e6)


@dataclass(frozen=True)
class Pass:
    """One sweep of a satellite over an area.

    Attributes:
        time: In UTC.
        satellite: Such as `S1A`.
        direction: `ascending` or `descending`.
        share: How much of the area it covers, from 0 to 1.
        megabytes: About what `watch` would fetch.
        costs_money: Whether the provider bills whoever fetches it.
        products: One, or the two that the area lies across.
    """

    time: datetime
    satellite: str
    direction: str
    share: float
    megabytes: float
    costs_money: bool
    products: tuple[Product, ...]


def passes_in(items: Iterable[dict[str, Any]], area: Any, catalogue: str) -> list[Pass]:
    """In order of time."""
    try:
        products = [p for p in map(Product.of, items) if p and (p.footprint & area).area > 0]
    except (LookupError, TypeError, ValueError, AttributeError) as error:
        raise SarshipError(
            f"{catalogue}: one of its items is not Sentinel-1's ({error!r})"
        ) from error
    newest = {p.key: p for p in sorted(products, key=lambda p: (p.made, p.id))}
    groups: list[list[Product]] = []
    for product in sorted(newest.values(), key=lambda p: (p.satellite, p.time)):
        last = groups[-1][-1] if groups else None
        if last and last.satellite == product.satellite and product.time - last.time <= SAME_PASS:
            groups[-1].append(product)
        else:
            groups.append([product])
    return sorted((_pass_of(group, area) for group in groups), key=lambda each: each.time)


def _pass_of(products: list[Product], area: Any) -> Pass:
    first, covered = products[0], shapely.union_all([p.footprint for p in products]) & area
    return Pass(
        first.time,
        first.satellite,
        first.direction,
        min(1, shapes.square_km(covered) / shapes.square_km(area)),
        sum(product.megabytes_for(area) for product in products),
        any(product.costs_money for product in products),
        tuple(products),
    )

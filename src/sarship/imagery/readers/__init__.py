"""Each kind of input has a reader, which says whether it matches, and opens it."""

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path, PurePosixPath
from typing import Any, Protocol

from sarship.errors import SarshipError, blaming
from sarship.imagery.deliveries import scenes_among
from sarship.imagery.names import POLARISATIONS
from sarship.imagery.scene import Band, Overrides, Scene
from sarship.storage.access import S3, Access, public
from sarship.storage.location import Location

READERS = ("sentinel1", "dimap", "products", "files")
"""Modules of this package, in the order that they are asked. The last takes anything."""


class Reader(Protocol):
    matches: Callable[[Location], bool]
    open: Callable[[Location, ExitStack], Scene]


@dataclass(frozen=True)
class Remote:
    url: str
    access: Access

    @classmethod
    def of(cls, url: str) -> Remote:
        return cls(url, S3() if url.lower().startswith("s3:") else Access())

    def __str__(self) -> str:
        return public(self.url)


type Source = Path | Remote | Any
"""The last is an array, a DataArray or a rasterio dataset."""


def name_of(source: Source) -> str:
    """What results call it. A URL's password and signature stay out of them."""
    if isinstance(source, Path):
        return str(Location.on_disk(source))
    return str(source) if isinstance(source, Remote) else "array"


def open_scene(source: Source, overrides: Overrides = Overrides()) -> Scene:  # noqa: B008
    with ExitStack() as resources, blaming(name_of(source), OSError):
        if isinstance(source, Path | Remote):
            location = _unzipped(_location(source, resources), resources)
            scene = _reader(location).open(location, resources)
        else:
            scene = import_module(f"{__name__}.memory").open(source, resources)
        scene.name, scene.origin = name_of(source), (source, overrides)
        _settle(scene, overrides)
        scene.resources = resources.pop_all()
    return scene


def _location(source: Path | Remote, resources: ExitStack) -> Location:
    if isinstance(source, Path):
        source.stat()
        return Location.on_disk(source)
    from sarship.storage.web import Web

    resources.callback((web := Web(source.url, source.access)).close)
    return web.location


def _unzipped(location: Location, resources: ExitStack) -> Location:
    """For a zip, the one scene in it."""
    if location.path.suffix.lower() != ".zip" or Path(str(location)).is_dir():
        return location
    from sarship.storage.zips import Zip

    resources.callback((archive := Zip(location)).close)
    top = Location(archive, PurePosixPath())
    scenes = scenes_among(top.listing())
    if len(scenes) > 1:
        raise SarshipError(
            f"{location}: holds more than one product; unpack it and give the folder"
        )
    return top / scenes[0] if scenes else top


def _reader(location: Location) -> Reader:
    names = READERS if find_spec("rasterio") else ["pictures"]
    readers: Any = (import_module(f"{__name__}.{name}") for name in names)
    reader: Reader = next(each for each in readers if each.matches(location))
    return reader


def _settle(scene: Scene, overrides: Overrides) -> None:
    """The user's word goes before the file's."""
    if overrides.pixel_size:
        scene.pixel_size = overrides.pixel_size, overrides.pixel_size
    bands = _best_first(scene, overrides.band)
    for band in bands:
        band.is_chip = not scene.pixel_size
        band.units, band.label = overrides.units or band.units, band.label or scene.name
    if len(bands) > 1 and not (overrides.band or bands[0].polarisation):  # so values have to tell
        bands.insert(0, next((b for b in bands if not b.is_ancillary and b.is_radar), bands[0]))
    scene.bands = {band.name: band for band in bands}
    if overrides.time is not None and not scene.geometry:
        scene.time = overrides.time


def _best_first(scene: Scene, wanted: str | None) -> list[Band]:
    def rank(band: Band) -> tuple[bool, bool, int]:
        names = {band.name.upper(), band.polarisation, *map(str, band.numbers)}
        is_wanted = wanted.upper() in names if wanted else band.was_named
        order = POLARISATIONS.index(band.polarisation) if band.polarisation else len(POLARISATIONS)
        return not is_wanted, band.is_ancillary, order

    bands = sorted(scene.bands.values(), key=rank)
    names = ", ".join(band.name for band in bands)
    if wanted and rank(bands[0])[0]:
        raise SarshipError(f"{scene.name}: has no band {wanted}, only {names}")
    if bands[0].is_ancillary and not wanted and len(bands) > 1:
        raise SarshipError(f"{scene.name}: none of its bands ({names}) is radar's; give --band")
    return bands

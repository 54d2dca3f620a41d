"""Sentinel-1 GRD products.

The measurement TIFFs are opened directly, because GDAL's SAFE driver fails on some real products
and misses bands of others.
"""

import re
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import PurePosixPath
from xml.etree.ElementTree import ParseError

import numpy as np

from sarship.errors import SarshipError, blaming
from sarship.imagery.annotation import Annotation, parse_annotation
from sarship.imagery.calibration import Gain, parse_calibration
from sarship.imagery.deliveries import SENTINEL1_BAND, other_polarisations
from sarship.imagery.gdal import Dataset, GdalRaster
from sarship.imagery.geolocation import Geolocation
from sarship.imagery.names import POLARISATIONS
from sarship.imagery.radiometry import Radiometry, Units
from sarship.imagery.rasters import Raster
from sarship.imagery.scene import Band, Scene
from sarship.storage.location import Disk, Location

MAX_XML_BYTES = 64 * 2**20
_MANIFEST = "manifest.safe"
_OTHER_LEVEL = re.compile(r"(?:^|/)s1[a-z]-\w+-(slc|raw|ocn)-", re.IGNORECASE)


def matches(location: Location) -> bool:
    if SENTINEL1_BAND.search(str(location.path)):
        return _annotation_of(location).is_file()
    if location.path.name == _MANIFEST or location.path.suffix.lower() == ".safe":
        return True
    if not location.system.is_remote and location.is_file():
        return False
    if location.system.is_remote and (location.path.suffix or _is_served_as_a_file(location)):
        return False
    names = map(str, _files(location))
    return any(SENTINEL1_BAND.search(name) or _OTHER_LEVEL.search(name) for name in names)


def open(location: Location, resources: ExitStack) -> Scene:
    files, named = _band_files(location)
    best = named or min(files, key=POLARISATIONS.index)
    if not (xml := _annotation_of(files[best])).is_file():
        raise SarshipError(
            f"{location}: annotation/{xml.path.name} is missing, so nothing can be located"
        )
    annotation = _parsed(xml, parse_annotation)
    product = files[best].parent.parent

    @cache
    def dataset(polarisation: str) -> Dataset:
        opened = Dataset(files[polarisation], f"{product}: {polarisation} band")
        resources.callback(opened.close)
        return opened

    # A crop has to be opened to be placed. No download is one, and a download is dear to open.
    shape, origin = annotation.shape, (0.0, 0.0)
    if isinstance(product.system, Disk):
        shape, origin = dataset(best).header.shape, _crop_origin(dataset(best), annotation)

    def raster(polarisation: str) -> Raster:
        opened = dataset(polarisation)
        if opened.header.shape != shape:
            raise _misfit(opened, shape)
        band = bands[polarisation]
        # Anything else has been processed since it left the ground segment.
        if opened.header.dtypes[0] == "uint16" and band.units in (None, Units.AMPLITUDE):
            band.know(Radiometry())
        return GdalRaster(opened, [1])

    @cache
    def calibration(polarisation: str) -> Gain | None:
        xml = _annotation_of(files[polarisation], "calibration/calibration-")
        if bands[polarisation].radiometry != Radiometry() or not xml.is_file():
            return None
        gain = _parsed(xml, parse_calibration)
        return lambda rows, cols: gain(rows + origin[0], cols + origin[1])

    bands = {
        name: Band(
            name,
            partial(raster, name),
            name,
            was_named=name == named,
            calibration=partial(calibration, name),
            label=f"{product}: {name} band",
        )
        for name in files
    }
    geometry = annotation.geometry.cropped(*origin)
    crop = (
        [f"the band is a crop from row {origin[0]:g}, column {origin[1]:g}"] if any(origin) else []
    )
    return Scene(
        str(location),
        shape,
        bands,
        geometry.pixel_size,
        Geolocation(geometry.locate, shape),
        geometry.time(np.full(1, 0.5))[0],
        ["positions from orbit and geoid", *crop],
        geometry,
        mission="s1",
        files=[xml, *files.values()],
    )


def _is_served_as_a_file(location: Location) -> bool:
    """A server may answer for a folder with a page of its files."""
    return location.is_file() and not location.file().read(0, 512).lstrip().startswith(b"<")


def _files(product: Location) -> list[PurePosixPath]:
    """A server need not list its folders, so there the manifest is asked first."""
    if not product.system.is_remote:
        return product.listing()
    listed = []
    if (manifest := product / _MANIFEST).is_file():
        text = _parsed(manifest, bytes.decode)
        listed = re.findall(r'href="(?:\./)?(measurement/[^"/]+)"', text)
    # Cloud providers keep the manifest as it was, and shorten the names.
    modes = {m[1] for name in listed if (m := re.search(r"/s1.-(\w+)-", name))} or ("iw", "ew")
    shortened = [
        f"measurement/{mode}-{pol.lower()}.tiff" for pol in POLARISATIONS for mode in modes
    ]
    if first := next((name for name in listed + shortened if (product / name).is_file()), None):
        return [PurePosixPath(first), *other_polarisations(PurePosixPath(first))]
    return product.listing()


def _band_files(location: Location) -> tuple[dict[str, Location], str | None]:
    """Each polarisation's file, and the one that `location` is, if any."""
    if named := SENTINEL1_BAND.search(str(location.path)):
        files = [location, *(location.beside(p.name) for p in other_polarisations(location.path))]
    else:
        product = location.parent if location.path.name == _MANIFEST else location
        files = [product / name for name in _files(product)]
    if level := next(filter(None, (_OTHER_LEVEL.search(str(f.path)) for f in files)), None):
        raise SarshipError(
            f"{location}: this product is {level[1].upper()}; download the GRD instead"
        )
    found = [(m[1].upper(), f) for f in files if (m := SENTINEL1_BAND.search(str(f.path)))]
    # People download only the band that they search, and leave the other missing or empty.
    found = [(name, file) for name, file in found if file.is_file()]
    bands = {name: file for name, file in found if file.size()} or dict(found)
    if not bands:
        raise SarshipError(f"{location}: has no Sentinel-1 pixels; looked for measurement/*.tiff")
    if len(dict(found)) < len(found):
        raise SarshipError(f"{location}: holds more than one product; give each alone")
    return bands, named[1].upper() if named and named[1].upper() in bands else None


def _annotation_of(band: Location, prefix: str = "") -> Location:
    return band.parent.parent / "annotation" / f"{prefix}{band.path.stem}.xml"


def _parsed[T](xml: Location, parse: Callable[[bytes], T]) -> T:
    if xml.size() > MAX_XML_BYTES:
        raise SarshipError(f"{xml}: is larger than the limit of {MAX_XML_BYTES >> 20} MiB")
    with blaming(xml, ValueError, ParseError):
        return parse(xml.file().read())


def _crop_origin(dataset: Dataset, annotation: Annotation) -> tuple[float, float]:
    """The product's row and column at which the raster starts. Cropping tools record it."""
    header = dataset.header
    if header.shape == annotation.shape:
        return 0, 0
    a, b, left, d, e, top = header.transform[:6]
    if not header.crs and (a, b, d, e) == (1, 0, 0, 1) and (top or left):
        return top, left
    raise _misfit(dataset, annotation.shape)


def _misfit(dataset: Dataset, shape: tuple[int, int]) -> SarshipError:
    return SarshipError(
        f"{dataset.name}: has {dataset.header.height} × {dataset.header.width} pixels but its "
        f"annotation says {shape[0]} × {shape[1]}; copy the TIFF out to search it alone"
    )

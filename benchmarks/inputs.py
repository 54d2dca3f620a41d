"""The speed benchmark's inputs, about 15 GB, which are made once and kept in build/benchmarks.

usage: python -m benchmarks.inputs [NAME...]
"""

import json
import shutil
import sys
import zipfile
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl
import pyogrio
import rasterio
import rasterio.shutil
import shapely
from rasterio.windows import Window

from benchmarks import INPUTS, SHARED
from benchmarks.accuracy import mosaic
from sarship.datasets.coco import read_coco
from sarship.files import replacing
from sarship.simulation.product import NORTH_SEA, START, Product
from sarship.simulation.scene import SimulatedScene
from sarship.simulation.sea import Sea
from sarship.simulation.waters import Waters

SHAPE, TENTH = (19_000, 25_000), (1_900, 25_000)
GIBRALTAR = -5.46, 36.01
CALM = SimulatedScene.random(SHAPE, ships=300, seed=1, border=400)


@cache
def coast() -> Waters:
    return Waters.random(GIBRALTAR, SHAPE, ships=300, seed=1)


def band_of(
    scene: Callable[[], SimulatedScene], centre: tuple = NORTH_SEA
) -> Callable[[Path], None]:
    return lambda path: Product(scene(), centre).write(path)


def decibels(path: Path) -> None:
    with rasterio.open(made("calm.tif")) as band:
        place = {"crs": "EPSG:32631", "transform": rasterio.Affine(10, 0, 38e4, 0, -10, 63e5)}
        with rasterio.open(path, "w", **band.profile | place | {"dtype": "float32"}) as raster:
            for top in range(0, band.height, 1000):
                window = Window(0, top, band.width, 1000)
                values = band.read(window=window).astype("f4")
                decibels = 20 * np.log10(values.clip(min=1) / 600)
                raster.write(np.where(values > 0, decibels, np.nan), window=window)


def at_30_m(path: Path) -> None:
    """The band as Earth Engine would export it, by nearest neighbour."""
    with rasterio.open(made("db.tif")) as band:
        values = band.read(out_shape=(1, band.height // 3, band.width // 3))
        grid = {"height": values.shape[1], "width": values.shape[2]}
        grid["transform"] = band.transform * rasterio.Affine.scale(3)
        with rasterio.open(path, "w", **band.profile | grid) as raster:
            raster.write(values)


def harbours(path: Path) -> None:
    """The hundred HRSID tiles with the most ships."""
    images = read_coco(SHARED / "data/hrsid/annotations/test.json").images
    busiest = sorted(images, key=lambda image: -len(image.labels))[:100]
    pixels = mosaic([image.path for image in busiest], 800)
    with rasterio.open(path, "w", "GTiff", 8000, 8000, 1, dtype="uint8") as raster:
        raster.write(pixels, 1)


def chips(folder: Path, count: int) -> None:
    folder.mkdir()
    for path in sorted((SHARED / "data/ssdd/images").iterdir())[:count]:
        shutil.copyfile(path, folder / path.name)


def ais_day(path: Path) -> None:
    """2 GB in the Danish layout: the product's own ships, and thousands more in and round it."""
    rng, fleet, per_hour = np.random.default_rng(0), 4000, 440_000
    homes = rng.uniform((-8, 34), (-3, 38), (fleet, 2))
    own = pl.read_csv(made("coast.csv"), try_parse_dates=True)
    with path.open("wb") as file:
        for hour in range(24):
            ships = rng.integers(fleet, size=per_hour)
            times = START.astype("M8[D]") + (
                3600 * hour + rng.integers(3600, size=per_hour)
            ).astype("m8[s]")
            lon, lat = (homes[ships] + rng.normal(0, 1e-4, (per_hour, 2))).round(6).T
            others = {
                "MMSI": 219_000_000 + ships,
                "BaseDateTime": times.astype("M8[us]"),
                "LAT": lat,
                "LON": lon,
            }
            rows = own.filter(pl.col("BaseDateTime").dt.hour() == hour)
            rows = pl.concat(
                [rows, pl.DataFrame(others).with_columns(SOG=0.0, COG=0.0)], how="diagonal"
            )
            columns = {
                "# Timestamp": pl.col("BaseDateTime").dt.strftime("%d/%m/%Y %H:%M:%S"),
                "Type of mobile": pl.lit("Class A"),
                "MMSI": "MMSI",
                "Latitude": "LAT",
                "Longitude": "LON",
                "Navigational status": pl.lit("Under way using engine"),
                "ROT": 0.0,
                "SOG": "SOG",
                "COG": "COG",
                "Heading": 511,
                "IMO": pl.lit("Unknown"),
                "Callsign": pl.lit("Unknown"),
                "Name": pl.col("VesselName").fill_null("SIMULATED BOAT"),
                "Ship type": pl.lit("Undefined"),
                "Cargo type": pl.lit("No additional information"),
                "Width": 4,
                "Length": pl.col("Length").fill_null(12),
                "Type of position fixing device": pl.lit("GPS"),
                "Draught": 2.5,
                "Destination": pl.lit("Unknown"),
                "ETA": pl.lit("01/06/2026 18:00:00"),
                "Data source type": pl.lit("AIS"),
            }
            rows.sort("BaseDateTime").select(**columns).write_csv(file, include_header=not hour)


def as_delivered(path: Path, compression: int) -> None:
    """The product as a zip, with each TIFF's directory at its end."""
    with zipfile.ZipFile(path, "w", compression, compresslevel=1) as archive:
        for file in sorted(made("coast.SAFE").rglob("*.*")):
            if file.suffix == ".tiff":
                with rasterio.open(copy := shutil.copy(file, path.with_name("band")), "r+") as band:
                    band.update_tags(TIFFTAG_SOFTWARE="which moves the directory")
            archive.write(copy if file.suffix == ".tiff" else file, file.relative_to(INPUTS))


def two_polarisations(folder: Path) -> None:
    """A fifth of the band in decibels, as xView3 has its scenes."""
    folder.mkdir()
    with rasterio.open(made("db.tif")) as band:
        values, profile = band.read(window=Window(0, 0, 10_000, 9500)), band.profile
    for name in ("VV_dB.tif", "VH_dB.tif"):
        layout = {
            "width": 10_000,
            "height": 9500,
            "tiled": True,
            "blockxsize": 512,
            "blockysize": 512,
        }
        with rasterio.open(folder / name, "w", **profile | layout) as raster:
            raster.write(values)


def islets(path: Path) -> None:
    places = np.random.default_rng(0).uniform((1.5, 55.3), (4.5, 56.7), (30_000, 2))
    shapes = shapely.buffer(shapely.points(places), 5e-4, quad_segs=8)  # a million vertices
    pyogrio.raw.write(
        path, shapely.to_wkb(shapes), [], [], geometry_type="Polygon", crs="EPSG:4326"
    )


def truth(path: Path) -> None:
    scenes = {"calm": CALM, "coast": coast().product.scene}
    places = {name: [(s.col, s.row) for s in scene.ships] for name, scene in scenes.items()}
    path.write_text(json.dumps(places))


MAKERS: dict[str, Callable[[Path], object]] = {
    "calm.tif": band_of(lambda: CALM),
    "rough.tif": band_of(lambda: replace(CALM, sea=Sea(swell=0.35, wind=0.5))),
    "harbours.tif": harbours,
    "coast.SAFE": lambda path: coast().product.write(path),
    "coast.csv": lambda path: coast().write_ais(path),
    "coast.tif": band_of(lambda: replace(coast().product.scene, others=[]), GIBRALTAR),
    "truth.json": truth,
    "day.csv": ais_day,
    "coast.zip": lambda path: as_delivered(path, zipfile.ZIP_DEFLATED),
    "stored.zip": lambda path: as_delivered(path, zipfile.ZIP_STORED),
    "tenth.tif": band_of(lambda: SimulatedScene.random(TENTH, ships=30, seed=2, border=400)),
    "crowded.tif": band_of(lambda: SimulatedScene.random(TENTH, ships=300, seed=2, border=400)),
    "packed.tif": band_of(lambda: SimulatedScene.random(TENTH, ships=3000, seed=2, border=400)),
    "fine.tif": band_of(lambda: SimulatedScene.random((10_000, 10_000), 9, 3, pixel_size=0.5)),
    "coarse.tif": at_30_m,
    "cog.tif": lambda path: rasterio.shutil.copy(
        made("calm.tif"), path, "COG", compress="zstd", level=1, overviews="none"
    ),
    "db.tif": decibels,
    "xview3": two_polarisations,
    "islets.gpkg": islets,
    "100-chips": lambda path: chips(path, 100),
    "1000-chips": lambda path: chips(path, 1000),
}


def made(name: str) -> Path:
    if not (INPUTS / name).exists():
        print(f"Making {name}", flush=True)
        with replacing(INPUTS / name) as draft:
            MAKERS[name](draft)
    return INPUTS / name


if __name__ == "__main__":
    for each in sys.argv[1:] or MAKERS:
        made(each)

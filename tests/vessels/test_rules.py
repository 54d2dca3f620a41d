"""Turbines, ghosts without an orbit, hulls alongside, and what is too bright to drop."""

import shutil
from dataclasses import replace
from xml.etree import ElementTree

import numpy as np
import pytest
import rasterio
import shapely
from rasterio import warp
from rasterio.control import GroundControlPoint

import sarship
from benchmarks import hard, wind_farms
from sarship.detection.model import Model, load_model
from sarship.detection.search import Search
from sarship.imagery.annotation import parse_annotation
from sarship.imagery.earth import east_and_north
from sarship.imagery.geolocation import Geolocation
from sarship.imagery.orbit import LIGHT_SPEED
from sarship.simulation.scene import SimulatedScene
from sarship.simulation.ships import SimulatedShip
from sarship.threads import pool
from sarship.vessels.track import headings
from sarship.vessels.wind_farms import are_turbines
from tests.helpers import UTM, assert_finds, at, needs_shared, real_annotation, write_raster


@pytest.fixture(scope="module")
def farm(tmp_path_factory):
    """Five rows of turbines, and two ships among them."""
    places = [(100 + 60 * i + 9 * j, 100 + 330 * j // 4) for i in range(5) for j in range(21)]
    turbines = [SimulatedShip(*place, 4, 3, 0, 27, n) for n, place in enumerate(places)]
    ships = [SimulatedShip(200, 550, 18, 3, 1, 25), SimulatedShip(270, 800, 5, 1.5, 2, 18)]
    values = SimulatedScene((700, 1900), ships, others=turbines).amplitude()
    return write_raster(tmp_path_factory.mktemp("farm") / "a.tif", values, **UTM), ships, turbines


def test_a_wind_farm_is_rejected_and_the_ships_in_it_are_not(farm):
    path, ships, turbines = farm
    found = sarship.detect(path)
    assert all(at(found, ship) for ship in ships)
    assert found.scenes[0].rejected["structure"] >= 0.95 * len(turbines)


def test_an_area_round_one_turbine_knows_of_the_others(farm):
    turbine = at(sarship.detect(farm[0], keep_rejected=True), farm[2][20])
    area = shapely.Point(turbine.lon, turbine.lat).buffer(0.001)
    assert sarship.detect(farm[0], aoi=area, keep_rejected=True).rows == [turbine]
    assert turbine.rejected == "structure"


def test_fleets_that_only_keep_their_distance_are_ships():
    rng, lost = np.random.default_rng(0), []
    for apart in (200, 400, 600, 900) * 3:
        places = np.pad(wind_farms.fleet(rng, 150, apart), [(0, 0), (0, 1)])
        lost += are_turbines(places, np.full(len(places), 50.0), np.zeros(len(places))).tolist()
    assert np.mean(lost) <= 0.005


def test_curved_rows_are_a_farm_and_boats_fishing_beside_it_are_not():
    rng = np.random.default_rng(0)
    row = np.ravel([r * np.exp(700j / r * np.arange(-6, 7)) for r in (7000, 8100, 9000)])
    boats = wind_farms.fleet(rng, 30, 500) + np.array([9700, 0])
    places = np.pad(np.vstack([np.column_stack([row.real, row.imag]), boats]), [(0, 0), (0, 1)])
    lengths = np.append(np.full(len(row), 60.0), rng.uniform(25, 70, len(boats)))
    decibels = np.append(rng.normal(0, 1, len(row)), rng.normal(-3, 5, len(boats)))
    rejected = are_turbines(places, lengths, decibels)
    assert rejected[: len(row)].mean() >= 0.9 and rejected[len(row) :].mean() <= 0.1


def test_ships_at_berths_in_rows_are_no_farm_though_one_is_in_the_same_scene():
    rng, grid = np.random.default_rng(0), 900.0 * np.argwhere(np.ones((8, 8, 1)))
    places = np.vstack([grid, grid + np.array([20_000, 0, 0])])
    lengths = np.append(rng.normal(80, 8, 64), rng.uniform(70, 150, 64))
    decibels = np.append(rng.normal(0, 2, 64), rng.normal(0, 6, 64))
    turbines, ships = are_turbines(places, lengths, decibels).reshape(2, -1)
    assert turbines.mean() > 0.95 and not ships.any()


def test_a_lone_band_and_a_projected_one_lose_their_ghosts(job, tmp_path):
    band = shutil.copy(next(job["inputs"].glob("measurement/*-vh-*")), tmp_path / "band.tif")
    with rasterio.open(band) as raster:
        options = {"gcps": raster.gcps[0], "src_crs": "EPSG:4326", "dst_crs": "EPSG:32630"}
        values, transform = warp.reproject(raster.read(1), dst_resolution=10, **options)
    projected = write_raster(tmp_path / "utm.tif", values, crs="EPSG:32630", transform=transform)
    expected = sarship.detect(job["inputs"])
    assert expected.scenes[0].rejected["ghost"]
    assert_finds(sarship.detect(band), expected)
    again = sarship.detect(projected)
    assert len(again) <= len(expected) and again.scenes[0].rejected["ghost"]
    places = shapely.multipoints([(ship.lon, ship.lat) for ship in again])
    sure = shapely.points([(ship.lon, ship.lat) for ship in expected if ship.score > 0.45])
    assert shapely.distance(sure, places).max() < 1e-3


def test_a_ghost_is_told_in_a_window_of_decibels_that_clips_its_source(tmp_path):
    source, boat = SimulatedShip(100, 200, 30, 6, 0, 36), SimulatedShip(400, 450, 8, 2, 0, 16)
    ghost = replace(source, row=600, col=200, length=14, width=3, angle=1.5, contrast_db=10)
    values = SimulatedScene((700, 600), [source, boat], others=[ghost]).amplitude()
    grey = 8 * (20 * np.log10(values / np.median(values)) + 8)
    corners = [(0, 0), (0, 600), (700, 0), (700, 600)]
    ties = [GroundControlPoint(y, x, *UTM["transform"] * (x, y)) for y, x in corners]
    path = write_raster(
        tmp_path / "a.tif", grey.clip(1, 255).astype("u1"), gcps=ties, crs="EPSG:32631"
    )
    found = sarship.detect(path)
    assert_finds(found, [source, boat])
    assert found.scenes[0].rejected["ghost"] == 1


@needs_shared
@pytest.mark.parametrize("ending", ["EA25", "5371", "ECC8", "6D00", "8255"])
def test_headings_and_ghost_distances_against_real_products(ending):
    xml = real_annotation(ending)
    band, root = parse_annotation(xml), ElementTree.fromstring(xml)
    where = Geolocation(band.geometry.locate, band.shape)
    points = np.array([[0.15, 0.5], [0.5, 0.5], [0.85, 0.5]]) * band.shape[::-1]
    before, after = (where.places(np.add(points, (0, rows))) for rows in (-250, 250))
    ahead = (east_and_north(before) @ (after - before)[..., None])[..., 0]
    cosines = (headings(where.lon_lat(points)[:, 1]) @ ahead[..., None])[..., 0].max(axis=1)
    assert np.degrees(np.arccos(cosines / np.linalg.norm(ahead, axis=1))).max() < 1.6

    # The product's own Doppler rate gives a ghost's delay by another way.
    cols, rows = points.T
    delays = 2 * band.geometry.slant_range(rows, cols) / LIGHT_SPEED
    for rate in list(root.iter("azimuthFmRate"))[:1]:
        terms = rate.findtext("azimuthFmRatePolynomial") or " ".join(
            rate.findtext(f"c{n}") for n in range(3)
        )
        own = np.polyval(
            np.array(terms.split(), float)[::-1], delays[0] - float(rate.findtext("t0"))
        )
        seconds = band.geometry.beams[0].pulse_rate / abs(own)
        assert band.geometry.ghost_offset(rows, cols)[0] == pytest.approx(
            seconds / band.geometry.line_interval, rel=0.006
        )


@needs_shared
def test_real_hulls_alongside_are_found_and_flagged():
    found, flagged, lone = hard.hulls_alongside("default")
    assert found > 0.99 and flagged >= 0.7 and lone <= 0.03


def test_hulls_alongside_are_flagged_and_lone_ones_are_not():
    rng, lone, pairs = np.random.default_rng(0), [], []
    for n in range(10):
        lone.append(ship := SimulatedShip.random(100, 100 + 110 * n, rng.uniform(14, 28), 23, rng))
        aside = 1j * rng.uniform(5, 6) * np.exp(1j * ship.angle)
        twin = replace(ship, row=300 + aside.imag, col=ship.col + aside.real, seed=n)
        pairs += [replace(ship, row=300), twin]
    found = sarship.detect(SimulatedScene((400, 1200), lone + pairs).amplitude(), pixel_size=10)
    assert not any(at(found, ship).alongside for ship in lone)
    assert sum(at(found, ship).alongside for ship in pairs[::2]) >= 8


def test_what_glares_is_kept_whatever_the_network_thinks(scene, amplitude):
    blind = Model(
        load_model().info, lambda x: [np.zeros((len(x), 1, *n), int) for n in ([4], [], [])]
    )
    with sarship.open(amplitude, pixel_size=10) as opened, pool(1) as threads:
        (search := Search(opened, blind)).run(threads)
    assert len(search.detections) == len(scene.ships)

"""Seeded random encodings of simulated and of real ships, against the clean file."""

import cv2
import numpy as np
import pytest

import sarship
from benchmarks.encodings import (
    HELD_OUT,
    LOSSLESS,
    TUNED,
    agreement,
    as_8_bits,
    decibels,
    encoded,
    is_good,
    lee,
)
from sarship import SarshipError
from sarship.imagery.radiometry import Radiometry, Units
from sarship.simulation.coast import land_power
from sarship.simulation.scene import SimulatedScene
from tests.helpers import SHARED, assert_finds, easy_picture, needs_shared


@pytest.fixture(scope="module", params=["simulated", pytest.param("real", marks=needs_shared)])
def clean(request):
    if request.param == "real":
        amplitude = sarship.open(SHARED / "scenes/belgium-vh.tif").read()[100:500, 450:]
    else:
        amplitude = SimulatedScene.random((700, 700), 25, seed=5).amplitude()
    return amplitude.astype("f4"), sarship.detect(amplitude, pixel_size=10)


@pytest.mark.parametrize("kind", TUNED | HELD_OUT)
def test_an_encoding_keeps_the_ships(kind, clean):
    amplitude, expected = clean
    figures = []
    for seed in range(3):
        values = encoded(
            amplitude, (TUNED | HELD_OUT)[kind], np.random.default_rng([seed, len(kind)])
        )
        figures.append(agreement(expected, sarship.detect(values, pixel_size=10)))
    assert is_good(*np.mean(figures, axis=0))
    if kind in LOSSLESS:
        assert [own[:2] for own in figures] == 3 * [(1, 1)]


def test_a_scene_that_is_nearly_all_nodata(scene, amplitude):
    values = np.zeros((5000, 5000), "f4")
    values[4100:4400, 70:370] = 20 * np.log10(amplitude[:300, 100:400] / 600)
    (ship,) = sarship.detect(values)
    assert (ship.row, ship.col) == pytest.approx((4250, 170), abs=3)


def test_a_misleading_name_is_overruled(scene, amplitude, tmp_path):
    cv2.imwrite(path := tmp_path / "Sigma0_VH_db.tif", amplitude.astype("f4") ** 2)
    assert_finds(sarship.detect(path), scene.ships)


@pytest.mark.parametrize(
    "values", [np.add.outer(np.arange(300.0), np.arange(300)), np.indices((300, 300))[0] // 50 + 1]
)
def test_what_is_not_radar_is_refused_and_not_called_empty(values):
    with pytest.raises(SarshipError, match="give --units"):
        sarship.detect(values)
    assert len(sarship.detect(values, units="amplitude")) == 0


def test_a_wide_black_margin_does_not_change_how_a_picture_is_read():
    picture = np.tile(easy_picture(0)[0], (3, 3))
    with sarship.open(np.pad(picture, 256)) as scene:
        assert np.array_equal(scene.read()[256:-256, 256:-256], picture)


@pytest.mark.parametrize(
    "radiometry",
    [Radiometry(), Radiometry(Units.POWER, 2), Radiometry(exponent=0.7), Radiometry(Units.DB)],
)
def test_what_is_not_a_number_is_nodata(radiometry):
    values = np.tile(np.float32([np.nan, np.inf, -np.inf, 0]), (33, 9))
    assert not radiometry.amplitude(values).any()


def test_a_speck_on_a_ceiling_that_the_sea_never_reaches_is_taken_to_be_brighter():
    sea = SimulatedScene((400, 400), []).amplitude()
    picture = (sea / np.median(sea) * 45).clip(1, 255).astype("u1")
    picture[100:108, 100:120] = picture[300, 300] = 255
    with sarship.open(picture, pixel_size=10) as scene:
        hull, speck = scene.read()[[104, 300], [110, 300]] / np.median(scene.read())
    assert hull > speck > 1.3 * 255 / 45


@pytest.mark.parametrize(("exponent", "units"), [(1, Units.AMPLITUDE), (2, Units.POWER)])
def test_a_nearly_black_picture_is_told_by_how_its_ships_thin_out(exponent, units, clean):
    values = clean[0] ** exponent
    white = np.sort(values.ravel())[-30] if exponent == 1 else 100 * np.median(values)
    with sarship.open(as_8_bits(values, 0, white), pixel_size=10) as scene:
        assert scene.band.radiometry.units is units


@pytest.fixture(scope="module", params=["simulated", pytest.param("real", marks=needs_shared)])
def port(request):
    """Amplitude, of which about a fifth is water."""
    if request.param == "real":
        return sarship.open(SHARED / "scenes/los-angeles-db.tif").read()[:280, 100:500]
    amplitude = SimulatedScene.random((480, 480), 12, seed=5).amplitude().astype("f4")
    amplitude[100:] *= np.sqrt(land_power(480, np.random.default_rng(1)))[100:]
    return amplitude


@pytest.mark.parametrize(
    ("is_filtered", "encode"),
    [
        (False, lambda a: a / np.percentile(a, 10) * 0.04),
        (False, lambda a: a**2 * 100),
        (False, lambda a: decibels(a / np.percentile(a, 10)) + 35),
        (True, lambda a: (decibels(a) + 50) * 4),
        (False, lambda a: -decibels(a)),
    ],
    ids=[
        "calibrated amplitude",
        "power",
        "decibels of counts",
        "filtered, with a gain",
        "inverted",
    ],
)
def test_land_is_not_taken_for_the_speckle_of_the_sea(port, is_filtered, encode):
    amplitude = lee(port, 5) if is_filtered else port
    with sarship.open(encode(amplitude).astype("f4")) as scene:
        read, true = (np.ptp(np.log(np.percentile(a, [10, 90]))) for a in (scene.read(), amplitude))
    assert read == pytest.approx(true, rel=0.3 if is_filtered else 0.01)


@needs_shared
def test_counts_are_amplitude_in_a_chip_that_its_ship_fills():
    for path in sorted((SHARED / "opensarship/chips").iterdir())[::3]:
        with sarship.open(path) as scene:
            assert {band.radiometry.units for band in scene.bands.values()} == {Units.AMPLITUDE}

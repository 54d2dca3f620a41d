"""The shipped model on real data. The floors are the figures that the project promises."""

import pytest
import shapely

import sarship
from benchmarks.chips import pasted_chips, were_found
from benchmarks.shape import hull_figures, oriented_ap50
from sarship.evaluation.report import evaluate
from tests.helpers import SHARED, needs_shared

pytestmark = needs_shared


@pytest.mark.parametrize(
    ("dataset", "split", "floors"),
    [
        ("ssdd", "test", {"AP50": 0.983, "AP": 0.71}),
        ("ssdd", "test_inshore", {"AP50": 0.97}),
        ("hrsid", "test", {"AP50": 0.65, "AP": 0.42}),
    ],
)
def test_average_precision(dataset, split, floors):
    figures = evaluate(SHARED / dataset, split=split).as_dict()
    assert {name: figures[name] for name in floors if figures[name] < floors[name]} == {}


def test_csef_net_reaches_its_papers_figure_inshore():
    assert evaluate(SHARED / "ssdd", "csef-net", split="test_inshore")["AP50"] >= 0.9


def test_twc_net_finds_ships_inshore():
    assert evaluate(SHARED / "ssdd", "twc-net", split="test_inshore")["AP50"] >= 0.9


def test_real_sentinel1_ships_are_found():
    amplitude, chips = pasted_chips()
    assert were_found(sarship.detect(amplitude, pixel_size=10), chips).mean() >= 0.975


def test_sizes_axes_and_oriented_boxes():
    figures = hull_figures(["VH", "VV"])
    assert figures["Length, mean error in metres"] <= 20
    assert figures["Axis over 100 m, median error"] <= 4
    assert oriented_ap50("test") >= 0.93


def test_belgium():
    assert len(sarship.detect(SHARED / "scenes/belgium-vh.tif")) in (16, 17)


def test_the_anchorage_at_los_angeles():
    ships = sarship.detect(SHARED / "scenes/los-angeles-db.tif")
    breakwater = 33.72
    sea = ships.scenes[0].searched.buffer(0.001)
    assert all(shapely.contains_xy(sea, ship.lon, ship.lat) for ship in ships)
    assert 30 <= sum(ship.lat < breakwater for ship in ships) <= 45
    assert 35 <= sum(ship.score >= 0.6 for ship in ships) <= 47


def test_a_volcano_has_no_ships():
    assert len(sarship.detect(SHARED / "scenes/umbra-volcano.tif", land=False)) == 0

from dataclasses import replace

import numpy as np
import pytest

import sarship
from sarship.boxes import Detections
from sarship.detection.augmentation import View, _consensus
from sarship.detection.glare import with_glaring
from sarship.detection.model import Model, ModelInfo, load_model, shipped_models
from sarship.detection.scale import Scale
from sarship.detection.screen import find_suspects
from sarship.detection.search import Search
from sarship.detection.tiling import TILE, TILE_WIDTH, cores_of, extent, multilooked
from sarship.imagery.radiometry import Radiometry
from sarship.simulation.scene import SimulatedScene
from sarship.simulation.sea import Sea
from sarship.simulation.sensor import Sensor
from sarship.simulation.ships import SimulatedShip
from sarship.threads import pool
from tests.helpers import assert_finds, at


@pytest.mark.parametrize("seed", range(12))
def test_tiles_cover_a_scene_once_and_hold_its_pixels(seed):
    rng = np.random.default_rng(seed)
    shape = rng.choice([1, TILE, TILE + 1, TILE + 64, TILE + 65, TILE_WIDTH + 300], 2)
    looks = [(1, 1), (1, 3), (2, 1)][seed % 3]
    pixels = rng.integers(1, 4000, shape, dtype="u2")
    stored = pixels.repeat(looks[0], axis=1).repeat(looks[1], axis=0)
    band, covered = sarship.open(stored, units="amplitude").band, np.zeros(shape, int)
    band.know(Radiometry())
    for core in cores_of(extent(stored.shape, looks), halo=64):
        assert np.allclose(multilooked(band, core, looks), pixels[core.slices])
        covered[core.slices] += 1
    assert (covered == 1).all()


@pytest.mark.parametrize("screen", [True, False])
@pytest.mark.parametrize(("pixel_size", "length"), [(10, 9), (10, 35), (2, 110)])
def test_ships_on_seams_appear_once(screen, pixel_size, length):
    halo = Scale.fitting((pixel_size, pixel_size), (2, 15), False).halo
    _, _, y, x = cores_of(extent((9000, 9000), (1, 1)), halo)[0]
    places = [(y, x), (y - 1, 200), (y + 0.3, 480), (200, x + 2), (480, x - 0.2)]
    ships = [
        SimulatedShip(*place, length, length / 6, n / 2, 23, n) for n, place in enumerate(places)
    ]
    amplitude = SimulatedScene((y + 200, x + 200), ships).amplitude()
    found = sarship.detect(amplitude, pixel_size=pixel_size, screen=screen)
    assert_finds(found, ships, within=4 + length / 10)


def test_a_poor_box_does_not_share_in_the_score_of_a_good_one():
    good, poor, between = [0.0, 0, 20, 10], [8.0, 0, 28, 10], [3.0, 0, 23, 10]
    first = Detections(np.array([good, poor]), np.array([0.9, 0.1]), np.zeros(2, int))
    second = Detections(np.array([between]), np.array([0.8]), np.zeros(1, int))
    assert _consensus([first, second]).scores == pytest.approx([0.85, 0.05])


@pytest.mark.parametrize("name", shipped_models())
def test_each_shipped_model_looks_again_at_ships_and_not_at_the_sea(name, scene, amplitude):
    model, shown = load_model(name), []
    counting = Model(model.info, lambda images: shown.append(images.size) or model.run(images))
    with sarship.open(amplitude, pixel_size=10) as opened, pool(1) as threads:
        (search := Search(opened, counting)).run(threads)
    assert len(search.detections) == len(scene.ships)
    assert sum(shown) < 0.25 * amplitude.size


def test_the_screen_skips_most_of_the_sea_and_no_ships():
    amplitude = SimulatedScene.random((2000, 2000), 20, seed=3).amplitude()
    screened, whole = (sarship.detect(amplitude, pixel_size=10, screen=s) for s in (True, False))
    assert screened.scenes[0].share_seen < 0.15
    assert whole.scenes[0].share_seen == 1
    assert_finds(screened, whole, within=2)


@pytest.mark.parametrize("looks", [1, 4, 12])
def test_the_screen_adapts_to_speckle(looks):
    scene = SimulatedScene((640, 640), [SimulatedShip(208, 400, 6, 2, 0, 16)], Sensor(looks=looks))
    cells = find_suspects(scene.amplitude()).cells
    assert cells[6, 12]
    assert cells.mean() < 0.05


@pytest.mark.parametrize("sea", [Sea(), Sea(swell=0.35, wind=0.6, wind_length=600)])
def test_sea_and_its_borders_hold_no_ships(sea, scene):
    amplitude = replace(scene, ships=[], sea=sea).amplitude()
    amplitude[:, 600:] = amplitude[:, 600:] * 1.5  # a step between sub-swaths
    amplitude[:40] //= 12  # a dim fringe
    assert len(sarship.detect(amplitude, screen=False)) == 0


@pytest.mark.parametrize("metres", [(0.25, 0.25), (1, 1), (10, 10), (40, 40), (2.3, 14), (5, 10)])
def test_any_pixel_becomes_square_and_of_a_known_size(metres):
    scale = Scale.fitting(metres, (2, 15), is_picture=False)
    x, y = np.multiply(metres, scale.looks) / scale.zoom
    assert x == pytest.approx(y)
    assert 2 <= x <= 15


@pytest.mark.parametrize(("metres", "zoom"), [(10, 1.25), (10.04, 1.25), (20, 2.5), (30, 3)])
def test_exports_are_enlarged_towards_one_scale_whatever_their_projection(metres, zoom):
    assert Scale.fitting((metres, metres), (2, 15), is_picture=False).zoom == (zoom, zoom)


def test_a_doubtful_box_on_part_of_a_glaring_target_does_not_stand_for_it():
    picture = np.full((80, 80), 20, "u1")
    picture[30:50, 25:55] = 255
    part = Detections(np.array([[36.0, 29, 56, 51]]), np.array([0.1]), np.zeros(1, int))
    found = with_glaring(part, picture, 0.3, longest=100)
    assert found.boxes[found.scores >= 0.3].tolist() == [[24, 29, 56, 51]]


def test_boats_are_found_in_a_picture_of_power_whose_sea_is_nearly_black():
    boats = [SimulatedShip(50 + n // 4 * 99, 50 + n % 4 * 99, 6, 2, n, 16, n) for n in range(16)]
    power = SimulatedScene((400, 400), boats).amplitude().astype("f4") ** 2
    picture = (power / np.median(power)).round().clip(max=255).astype("u1")
    found = sarship.detect(picture, units="8-bit")
    assert 13 <= sum(bool(at(found, boat)) for boat in boats) == len(found)


@pytest.mark.parametrize("transposed", [False, True])
@pytest.mark.parametrize("flipped", [(False, False), (True, False), (False, True), (True, True)])
def test_a_view_maps_boxes_back(transposed, flipped):
    def outline_the_bright(images):
        rows, cols = np.nonzero(images[0, 0] > 127)
        box = [cols.min(), rows.min(), cols.max() + 1, rows.max() + 1]
        return np.array([[box]], float), np.ones((1, 1)), np.zeros((1, 1), int)

    info = ModelInfo(architecture="test", classes=("ship",), size_multiple=32, min_score=0.5)
    picture = np.zeros((50, 90), "u1")
    picture[5:15, 20:50] = 255
    found = View(2, transposed, flipped).detect(Model(info, outline_the_bright), picture, 0.5)
    assert found.boxes.tolist() == [[20, 5, 50, 15]]

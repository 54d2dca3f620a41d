"""Turbines at real farms' places, with real ships among them: python -m benchmarks.wind_farms.

The rule's weights were fitted on every second farm, and these are the others.
"""

from dataclasses import replace

import numpy as np
import polars as pl

import sarship
from benchmarks import SHARED
from benchmarks.chips import real_chips, with_hulls
from sarship.cli.printing import print_table
from sarship.imagery.earth import east_and_north, to_cartesian

MARGIN, OFFING = 130, np.array([700, 0])


def fleet(rng, count, apart_m):
    """Places in metres, at random, but no closer than that to one another."""
    places = np.zeros((0, 2))
    for place in rng.uniform(0, apart_m * np.sqrt(count / 0.5), (20 * count, 2)):
        if len(places) < count and np.hypot(*(places - place).T).min(initial=np.inf) > apart_m:
            places = np.vstack([places, place])
    return places


def called_ships(groups, rng):
    """For each group of places and of chips to draw from, which of its places get a ship."""
    corner = np.vstack([places for places, _ in groups]).min(axis=0)
    groups = [((places - corner) / 10 + MARGIN, chips) for places, chips in groups]
    pasted = [
        replace(chips[rng.integers(len(chips))], row=row, col=col)
        for points, chips in groups
        for row, col in points
    ]
    shape = np.vstack([points for points, _ in groups]).max(axis=0).astype(int) + MARGIN
    found = sarship.detect(with_hulls(tuple(shape), pasted), pixel_size=10, keep_rejected=True)
    seen, kept = np.array([(s.row, s.col) for s in found]), np.array([s.is_ship for s in found])
    apart = (np.linalg.norm(points[:, None] - seen, axis=2) for points, _ in groups)
    return [kept[own.argmin(axis=1)][own.min(axis=1) < 10].tolist() for own in apart]


if __name__ == "__main__":
    rng, ships = np.random.default_rng(0), real_chips()
    boats = [chip for chip in ships if chip.length_m < 70 and chip.pixels.max() > 6]
    turbines, among, beside, fleets = [], [], [], []
    farms = pl.read_csv(SHARED / "data/wind-farms.csv").partition_by("farm", maintain_order=True)
    for farm in farms[::2]:
        places = to_cartesian(farm["lon"].to_numpy(), farm["lat"].to_numpy())
        places = (places - places[0]) @ east_and_north(places[:1])[0].T
        others = rng.uniform(places.min(axis=0), places.max(axis=0), (len(places) // 5, 2))
        others = others[np.linalg.norm(others[:, None] - places, axis=2).min(axis=1) > 250]
        # No real turbine is at hand, so each farm's are a few small boats' echoes.
        alike = [boats[n] for n in rng.choice(len(boats), 4)]
        near = fleet(rng, 20, rng.uniform(300, 900)) + places[places[:, 0].argmax()] + OFFING
        found = called_ships([(places, alike), (others, ships), (near, boats)], rng)
        turbines, among, beside = turbines + found[0], among + found[1], beside + found[2]
    for apart_m in (250, 400, 600, 900) * 15:
        fleets += called_ships([(fleet(rng, 200, apart_m), boats)], rng)[0]
    berths, anchored = np.argwhere(np.ones((12, 12))), []
    for apart_m in (500, 700, 900, 1200):
        places = berths * apart_m + rng.normal(0, 0.05 * apart_m, berths.shape)
        anchored += called_ships([(places, ships)], rng)[0]
    shares = {
        "Turbines": turbines,
        "Ships among them": among,
        "Boats beside a farm": beside,
        "Boats in fleets": fleets,
        "Ships at berths in even rows": anchored,
    }
    rows = [[name, len(own), f"{np.mean(own):.1%}"] for name, own in shares.items()]
    print_table([["", "Detected", "Called ships"], *rows])

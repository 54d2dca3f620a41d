"""Real Sentinel-1 ships where they are hard to find: python -m benchmarks.hard [MODEL]."""

import sys
from copy import replace

import numpy as np

import sarship
from benchmarks import SHARED
from benchmarks.chips import nearest_ships, pasted_chips, real_chips, turned, were_found, with_hulls
from sarship.cli.printing import print_table
from sarship.imagery.stretch import sea_level

SMALL_M, PLAIN = 100, 5
"""A plain ship's peak has so many times the sea's amplitude."""


def small_ships_in_dark_pictures(model, sea_greys=(1, 2, 4)):
    """The share that is found in 8-bit pictures of power, with no pixel size."""
    amplitude, chips = pasted_chips()
    small = [c for c in chips if c.length_m < SMALL_M and c.pixels.max() > PLAIN]
    power = (amplitude / sea_level(amplitude)) ** 2
    pictures = ((power * grey).round().clip(max=255).astype("u1") for grey in sea_greys)
    return np.mean([were_found(sarship.detect(p, model=model), small) for p in pictures])


def ships_in_exports(model, steps=(2, 3, 4)):
    """Each pixel size, and the share that is found when only every so many pixels are kept."""
    amplitude, chips = pasted_chips()
    for step in steps:
        export = amplitude[step // 2 :: step, step // 2 :: step]
        ships = sarship.detect(export, model=model, pixel_size=10 * step)
        in_place = [replace(s, row=s.row * step, col=s.col * step) for s in ships]
        yield 10 * step, were_found(in_place, chips).mean()


def hulls_in_crowds(model, apart_m=140):
    """The share that gets a detection of its own, in squares of 25 hulls."""
    small = [c for c in real_chips() if c.length_m < SMALL_M and c.pixels.max() > PLAIN]
    rng, chips = np.random.default_rng(0), []
    for number in range(16 * 25):
        crowd, place = divmod(number, 25)
        row, col = (
            150 + 250 * np.array(divmod(crowd, 4)) + apart_m / 10 * np.array(divmod(place, 5))
        )
        chips.append(replace(small[rng.integers(len(small))], row=row, col=col))
    ships = sarship.detect(with_hulls((1200, 1200), chips), model=model, pixel_size=10)
    found, truth = (np.array([(s.row, s.col) for s in own]) for own in (ships, chips))
    return np.mean(np.linalg.norm(truth[:, None] - found, axis=2).min(axis=1) < apart_m / 30)


def hulls_alongside(model, half=slice(None)):
    """Of pairs 40 to 60 m apart, the shares that are found and flagged; and that of lone ships."""
    large = [chip for chip in real_chips()[half] if chip.length_m >= SMALL_M]
    rng, firsts, seconds = np.random.default_rng(0), [], []
    for number in range(225):
        row, col = 150 + 170 * np.array(divmod(number, 15))
        first, other = (large[n] for n in rng.integers(len(large), size=2))
        aside = rng.uniform(4, 6) * np.exp(1j * np.radians(first.axis_deg))
        second = turned(other, first.axis_deg) if number % 3 else first
        firsts.append(replace(first, row=row, col=col))
        seconds.append(replace(second, row=row + aside.imag, col=col + aside.real))
    ships = sarship.detect(with_hulls((2700, 2700), firsts + seconds), model=model, pixel_size=10)
    pairs = nearest_ships(ships, firsts)
    amplitude, chips = pasted_chips()
    lone = nearest_ships(sarship.detect(amplitude, model=model, pixel_size=10), chips[half])
    flagged = (np.mean([bool(s and s.alongside) for s in own]) for own in (pairs, lone))
    return np.mean([ship is not None for ship in pairs]), *flagged


if __name__ == "__main__":
    model = sys.argv[1] if len(sys.argv) > 1 else "default"
    names = "Pairs alongside that are found", "that are flagged", "Lone ships that are flagged"
    shares = {
        "Small ships in 8-bit pictures of power": small_ships_in_dark_pictures(model),
        **{f"Ships exported at {metres} m": share for metres, share in ships_in_exports(model)},
        "Hulls in a crowd, 140 m apart": hulls_in_crowds(model),
        **dict(zip(names, hulls_alongside(model), strict=True)),
    }
    count = len(sarship.detect(SHARED / "data/scenes/los-angeles-db.tif", model=model))
    print_table(
        [*([name, f"{share:.1%}"] for name, share in shares.items()), ["Los Angeles", count]]
    )

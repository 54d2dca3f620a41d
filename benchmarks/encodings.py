"""The same ships, saved in many ways: python -m benchmarks.encodings [--held-out | --control].

Each kind of encoding has random parameters. The estimator's constants were chosen on TUNED alone.
"""

import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import cv2
import numpy as np
import rasterio

import sarship
from benchmarks import SHARED
from sarship.simulation.scene import SimulatedScene

DRAWS = 4


def any_gain(rng):
    return 10 ** rng.uniform(-4, 4)


def decibels(amplitude):
    return 20 * np.log10(amplitude.clip(min=1e-9))


def as_8_bits(values, low, high):
    return ((values - low) / (high - low) * 255).round().clip(0, 255).astype(np.uint8)


def between_percentiles(values, rng):
    return as_8_bits(
        values, *np.percentile(values, [rng.uniform(0, 2), 100 - rng.uniform(0.02, 2)])
    )


def in_any_units(amplitude, rng):
    return [amplitude, amplitude**2, decibels(amplitude)][rng.integers(3)]


def lee(amplitude, side):
    power = amplitude.astype(float) ** 2
    mean = cv2.blur(power, (side, side))
    variance = np.maximum(cv2.blur(power**2, (side, side)) - mean**2, 1e-30)
    kept = ((1 - mean**2 / 4.4 / variance) / (1 + 1 / 4.4)).clip(0, 1)
    return np.sqrt(mean + kept * (power - mean))


def smoothed(amplitude, width):
    return np.sqrt(cv2.GaussianBlur(amplitude**2, (0, 0), width))


def denoised(amplitude, rng):
    noise = np.percentile(amplitude, rng.uniform(5, 35)) ** 2
    return np.sqrt(np.maximum(amplitude**2 - noise, noise * rng.choice([1e-3, 1e-2])))


def negative_power(amplitude, rng):
    return amplitude**2 - np.percentile(amplitude, rng.uniform(5, 35)) ** 2


def window_of_decibels(amplitude, rng):
    values = decibels(amplitude)
    sea = np.percentile(values, 20)
    return as_8_bits(values, sea - rng.uniform(3, 20), sea + rng.uniform(14, 35))


def as_jpeg(picture, rng):
    encoded = cv2.imencode(".jpg", picture, [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(80, 96))])
    return cv2.imdecode(encoded[1], cv2.IMREAD_GRAYSCALE)


def linear_8_bits(values, sea_grey):
    return as_8_bits(values, 0, np.percentile(values, 20) * 255 / sea_grey)


LOSSLESS = {
    "amplitude × gain": lambda a, rng: a * any_gain(rng),
    "power × gain": lambda a, rng: a**2 * any_gain(rng),
    "dB + offset": lambda a, rng: decibels(a) + rng.uniform(-90, 60),
    "dB × gain + offset": lambda a, rng: (
        (decibels(a) + rng.uniform(-90, 60)) * any_gain(rng) ** 0.6
    ),
    "amplitude + offset": lambda a, rng: a + np.median(a) * rng.uniform(-3, 10),
}
TUNED = LOSSLESS | {
    "noise subtracted and clipped": lambda a, rng: in_any_units(denoised(a, rng), rng),
    "noise subtracted, with negatives": negative_power,
    "Lee filter": lambda a, rng: in_any_units(lee(a, int(rng.choice([3, 5, 7]))), rng),
    "8-bit, least to greatest": lambda a, rng: as_8_bits(a, a.min(), a.max()),
    "8-bit amplitude": lambda a, rng: linear_8_bits(a, 10 ** rng.uniform(0, 1.9)),
    "8-bit power": lambda a, rng: linear_8_bits(a**2, 10 ** rng.uniform(-0.3, 1.5)),
    "8-bit window of dB": window_of_decibels,
    "8-bit between percentiles": lambda a, rng: between_percentiles(in_any_units(a, rng), rng),
    "inverted dB": lambda a, rng: -decibels(a) * rng.choice([1, 10, 100]),
    "z-score": lambda a, rng: ((v := in_any_units(a, rng)) - v.mean()) / v.std(),
    "log(1 + x)": lambda a, rng: np.log1p(a / np.median(a) * 10 ** rng.uniform(0, 2)),
    "any exponent": lambda a, rng: a ** rng.uniform(0.25, 1.6),
    "median filter": lambda a, rng: in_any_units(cv2.medianBlur(a, int(rng.choice([3, 5]))), rng),
    "filtered, dB × gain": lambda a, rng: (decibels(lee(a, 5)) + 50) * any_gain(rng) ** 0.5,
    "8-bit gamma": lambda a, rng: linear_8_bits(a ** rng.uniform(0.4, 0.8), rng.uniform(20, 70)),
    "8-bit tanh": lambda a, rng: as_8_bits(np.tanh(a / np.median(a) / rng.uniform(3, 12)), 0, 1),
    "JPEG of a window of dB": lambda a, rng: as_jpeg(window_of_decibels(a, rng), rng),
    "whole decibels": lambda a, rng: (decibels(a) + rng.uniform(30, 60)).round().astype(np.int16),
}
HELD_OUT = {
    "asinh": lambda a, rng: np.arcsinh(a / np.median(a) * 10 ** rng.uniform(-0.7, 1)),
    "Gaussian filter": lambda a, rng: in_any_units(smoothed(a, rng.uniform(0.5, 1.2)), rng),
    "0 to 1, least to greatest": lambda a, rng: ((v := in_any_units(a, rng)) - v.min()) / np.ptp(v),
    "16 bits of dB": lambda a, rng: (
        (decibels(a / np.median(a)) + 40).clip(1) * rng.uniform(100, 600)
    ).astype(np.uint16),
    "power of half precision": lambda a, rng: (
        ((a / np.median(a)) ** 2 * 10 ** rng.uniform(-3, -1.5)).astype("f2").astype("f4")
    ),
    "clipped, as floats": lambda a, rng: in_any_units(
        a.clip(max=np.median(a) * rng.uniform(8, 40)), rng
    ),
}
CONTROL = {"none, but moved": lambda a, rng: np.roll(a, rng.integers(1, 3, 2), (0, 1))}
"""How many rows change when nothing but the grid of pixels does."""


def encoded(amplitude, encode, rng):
    """Nodata stays 0, and is kept out of the encoder's statistics."""
    gaps = amplitude == 0
    nearest = cv2.dilate(amplitude, np.ones((3, 3)))
    filled = np.where(gaps, np.where(nearest > 0, nearest, np.median(amplitude[~gaps])), amplitude)
    values = encode(filled.astype(np.float32), rng)
    return np.where(gaps, 0, values).astype("f4" if values.dtype.kind == "f" else values.dtype)


def agreement(clean, found):
    """The share of the clean file's ships that are kept, and the ratios of rows and of lengths."""
    ours, theirs = (
        np.reshape([(s.row, s.col, s.length_m) for s in ships], (-1, 3)) for ships in (found, clean)
    )
    if not len(ours):
        return 0, 0, 0
    apart = np.linalg.norm(theirs[:, None, :2] - ours[:, :2], axis=2)
    kept = apart.min(axis=1) < 6
    lengths = ours[apart.argmin(axis=1), 2][kept] / theirs[kept, 2]
    return kept.mean(), len(ours) / len(theirs), np.median(lengths) if kept.any() else 0


def is_good(kept, rows, length):
    return kept >= 0.92 and rows <= 1.15 and 0.8 <= length <= 1.2


def scenes():
    """Each one's amplitude, and its place."""
    at_sea = {"crs": "EPSG:32631", "transform": rasterio.Affine(10, 0, 5e5, 0, -10, 6.2e6)}
    yield "simulated", SimulatedScene.random((1200, 1200), 40, 1).amplitude().astype("f4"), at_sea
    with sarship.open(SHARED / "data/scenes/belgium-vh.tif") as scene:
        yield "Belgium", scene.read().astype("f4"), at_sea
    path = SHARED / "data/scenes/los-angeles-db.tif"
    with sarship.open(path) as scene, rasterio.open(path) as file:
        yield "Los Angeles", scene.read(), {"crs": file.crs, "transform": file.transform}


def ships_in(values, place, folder):
    path, (height, width) = Path(folder, "scene.tif"), values.shape
    with rasterio.open(path, "w", "GTiff", width, height, 1, dtype=values.dtype, **place) as file:
        file.write(values, 1)
    return sarship.detect(path, pictures=False, on_error=print)


def main(kinds):
    print(
        "| Encoding | Files that pass | Least kept | Most rows | Lengths |\n|---|---|---|---|---|"
    )
    with TemporaryDirectory() as folder:
        cleans = [(*own, ships_in(*own[1:], folder)) for own in scenes()]
        for number, (kind, encode) in enumerate(kinds.items()):
            results = []
            for draw in range(DRAWS):
                for name, amplitude, place, clean in cleans:
                    rng = np.random.default_rng([number, draw, len(name)])
                    found = ships_in(encoded(amplitude, encode, rng), place, folder)
                    results.append(agreement(clean, found))
                    if not is_good(*results[-1]):
                        notes = [scene.notes[0] for scene in found.scenes]
                        print(kind, name, np.round(results[-1], 2), *notes, file=sys.stderr)
            kept, rows, lengths = np.transpose(results)
            passed = f"{sum(is_good(*each) for each in results)} of {len(results)}"
            spread = f"{lengths.min():.2f} to {lengths.max():.2f}"
            print(
                f"| {kind} | {passed} | {kept.min():.2f} | {rows.max():.2f} | {spread} |",
                flush=True,
            )


if __name__ == "__main__":
    main({"--held-out": HELD_OUT, "--control": CONTROL}.get(sys.argv[-1], TUNED))

"""Whole-process time and peak memory of every feature, beside the tuned peer in the same run.

usage: python -m benchmarks.speed [--rounds N] [WORD...]     (Linux; needs sarship[benchmark])

With words, only the cases whose names hold one are run, and what they are compared with.
"""

import argparse
import compileall
import csv
import json
import math
import os
import shutil
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import NamedTuple

import sarship as package
from benchmarks import INPUTS, SHARED
from sarship.cli.printing import print_table
from sarship.detection.model import shipped_models

SCRATCH = INPUTS / "scratch"
CHIP = SHARED / "data/ssdd/images/000001.jpg"
SSDD = SHARED / "data/ssdd"
LONG_SECONDS = 8
"""A case that takes longer evens out its own noise, and is run once."""


class Case(NamedTuple):
    command: list
    against: str | None = None
    truth: str | None = None
    """The scene in truth.json whose ships the output should hold."""
    cold: bool = False


def python(program: str, *arguments: object) -> list:
    return [sys.executable, "-c", f"import sys; {program}", *arguments]


def sarship(*arguments: object) -> list:
    return [sys.executable, "-m", "sarship", *arguments]


def detect(name: object, *options: object, output: str = "found.csv") -> list:
    return sarship("detect", INPUTS / name, "-o", output, *options)


def peer(name: str) -> list:
    return [sys.executable, SHARED / "peers/scene.py", INPUTS / name, "found.csv"]


def train(model: str) -> list:
    return sarship("train", SSDD, "--model", model, "--epochs", "3", "-o", "run")


AIS = "--ais", INPUTS / "coast.csv"
DAY, AOI = ("--ais", INPUTS / "day.csv"), ("--aoi", "-5.5,35.95,-5.4,36.05")
API = "import sarship; sarship.detect(sys.argv[1], ais=sys.argv[2:] or None).save('found.csv')"
INFLATE = """import zipfile
archive = zipfile.ZipFile(sys.argv[1])
for member in map(archive.open, archive.namelist()):
    while member.read(2**22): pass"""
SCAN = """import polars as pl
near = pl.col('Latitude').is_between(35, 37) & pl.col('# Timestamp').str.contains(' 0[56]:')
columns = '# Timestamp', 'MMSI', 'Latitude', 'Longitude', 'SOG', 'COG', 'Name', 'Length'
pl.scan_csv(sys.argv[1]).filter(near).select(columns).collect(engine='streaming')"""
BATCHES = """from sarship.training import augmentation, examples, mixture, recipe, splits
from sarship.detection.model import load_model
settings = recipe.Recipe(dataset=sys.argv[1])
data = examples.examples_in(splits.training_and_validation(settings)[0], load_model().info)
batches = augmentation.Batches(*mixture.with_chances(data, settings, ["ship"]), settings)
for step in range(300): batches[step]"""
PEER, IMPORTS = "peer: band", "importing the four libraries"

CASES = {
    PEER: Case(peer("calm.tif"), truth="calm"),
    "band": Case(detect("calm.tif"), PEER, "calm"),
    "band, from Python": Case(python(API, INPUTS / "calm.tif"), PEER, "calm"),
    "band, first run ever": Case(detect("calm.tif"), PEER, "calm", cold=True),
    "band, --no-screen": Case(detect("calm.tif", "--no-screen"), PEER, "calm"),
    "band, rough sea": Case(detect("rough.tif"), PEER, "calm"),
    "band, half land": Case(detect("coast.tif"), PEER, "coast"),
    "band, compressed COG": Case(detect("cog.tif"), PEER, "calm"),
    "band, float dB": Case(detect("db.tif"), PEER, "calm"),
    "band, exported at 30 m": Case(detect("coarse.tif"), "band"),
    "band, --land of 30,000 islets": Case(
        detect("calm.tif", "--land", INPUTS / "islets.gpkg"), "band"
    ),
    **{
        f"band, --model {name}": Case(detect("calm.tif", "--model", name), PEER, "calm")
        for name in shipped_models()
        if name != "default"
    },
    "two bands of dB, a fifth the size": Case(detect("xview3"), "band"),
    "those, from Python": Case(python(API, INPUTS / "xview3"), "band"),
    "product with land and AIS": Case(detect("coast.SAFE", *AIS), PEER, "coast"),
    "product, from Python": Case(python(API, INPUTS / "coast.SAFE", AIS[1]), PEER, "coast"),
    **{
        f"product, to .{suffix}": Case(detect("coast.SAFE", *AIS, output=f"a.{suffix}"), PEER)
        for suffix in ("geojson", "gpkg", "kml", "parquet", "json", "txt", "png", "html")
    },
    "inflating the zip": Case(python(INFLATE, INPUTS / "coast.zip")),
    "product as a zip": Case(detect("coast.zip", *AIS), "inflating the zip", "coast"),
    "product as a stored zip": Case(
        detect("stored.zip", *AIS), "product with land and AIS", "coast"
    ),
    "Polars scanning 2 GB": Case(python(SCAN, INPUTS / "day.csv")),
    "2 GB of AIS, small --aoi": Case(detect("coast.SAFE", *DAY, *AOI), "Polars scanning 2 GB"),
    "product with 2 GB of AIS": Case(detect("coast.SAFE", *DAY), PEER, "coast"),
    "peer: harbours": Case(peer("harbours.tif")),
    "harbours": Case(detect("harbours.tif"), "peer: harbours"),
    "peer: 0.5 m": Case(peer("fine.tif")),
    "0.5 m scene": Case(detect("fine.tif"), "peer: 0.5 m"),
    "a tenth of the band": Case(detect("tenth.tif"), "band"),
    "that with 300 ships": Case(detect("crowded.tif")),
    "that with 3,000 ships": Case(detect("packed.tif"), "that with 300 ships"),
    IMPORTS: Case(python("import numpy, cv2, rasterio, onnxruntime")),
    "--help": Case(sarship("--help"), IMPORTS),
    "one chip": Case(detect(CHIP), IMPORTS),
    "one chip, from Python": Case(python(API, CHIP), IMPORTS),
    "100 chips": Case(detect("100-chips")),
    "1,000 chips": Case(detect("1000-chips"), "100 chips"),
    "demo": Case(sarship("demo")),
    "evaluate, 232 images": Case(sarship("evaluate", SSDD)),
    "loading 9,600 training crops": Case(python(BATCHES, SSDD)),
    "train, 3 epochs and export": Case(train("default")),
}


def warm(command: list) -> None:
    """Read the inputs first. The system drops idle files, and then the disk would be timed."""
    for path in (part for part in command if isinstance(part, Path)):
        for file in path.glob("measurement/*") if path.is_dir() else [path]:
            with file.open("rb", buffering=0) as stream:
                while stream.read(2**20):
                    pass


def run(case: Case) -> tuple[float, float]:
    """Seconds and peak megabytes, in a new folder."""
    shutil.rmtree(SCRATCH, ignore_errors=True)
    SCRATCH.mkdir(parents=True)
    warm(case.command)
    settings = os.environ | ({"XDG_CACHE_HOME": str(SCRATCH)} if case.cold else {})
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    began = time.perf_counter()
    process = subprocess.Popen(case.command, cwd=SCRATCH, env=settings, **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise SystemExit(f"failed: {' '.join(map(str, case.command))}")
    return time.perf_counter() - began, usage.ru_maxrss / 1e3


def ships_and_strays(scene: str) -> str:
    """How many simulated ships the last output has within 100 m, and how many other rows."""
    with (SCRATCH / "found.csv").open() as file:
        found = [(float(row["col"]), float(row["row"])) for row in csv.DictReader(file)]
    truth = json.loads((INPUTS / "truth.json").read_text())[scene]
    hits = sum(any(math.dist(ship, other) < 10 for other in found) for ship in truth)
    return f"{hits} + {len(found) - hits}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("words", nargs="*", default=[""])
    arguments = parser.parse_args()
    for folder in (Path(package.__file__).parent, sysconfig.get_path("purelib")):
        compileall.compile_dir(folder, quiet=2)  # as pip would have, and uv would not
    wanted = {name for name in CASES if any(word in name for word in arguments.words)}
    wanted |= {CASES[name].against for name in wanted}
    cases = [case for name, case in CASES.items() if name in wanted]
    paths = {part for case in cases for part in case.command if isinstance(part, Path)}
    names = [path.name for path in paths if path.parent == INPUTS]
    names += ["truth.json"] * any(case.truth for case in cases)
    if names:  # in a process of its own, because a child's peak memory starts from its parent's
        subprocess.run([sys.executable, "-m", "benchmarks.inputs", *names], check=True)
    samples, found = {name: [] for name in CASES if name in wanted}, {}
    for _ in range(arguments.rounds):  # in turns, so that a busy moment falls on all alike
        for name, runs in samples.items():
            if runs and runs[0][0] > LONG_SECONDS:
                continue
            runs.append(run(CASES[name]))
            found[name] = ships_and_strays(CASES[name].truth) if CASES[name].truth else ""

    seconds = {name: statistics.median(s for s, _ in runs) for name, runs in samples.items()}
    rows = [["", "seconds", "peak MB", "of 300 + false", "speed", "against"]]
    for name, runs in samples.items():
        other = CASES[name].against
        ratio = [f"{seconds[other] / seconds[name]:.2f}×", other] if other in seconds else ["", ""]
        megabytes = max(peak for _, peak in runs)
        rows.append([name, f"{seconds[name]:.2f}", f"{megabytes:.0f}", found[name], *ratio])
    print_table(rows)


if __name__ == "__main__":
    main()

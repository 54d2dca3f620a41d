"""`watch` on a 50 km square, against downloading the product and running `detect`.

usage: python -m benchmarks.watch     (needs sarship[dev])

A local server holds the link to 100 Mbit/s, with 50 ms before each answer.
"""

import shutil
import subprocess
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from tempfile import TemporaryDirectory

import requests

import sarship
from benchmarks import INPUTS, inputs, speed
from sarship.cli.printing import print_table
from sarship.files import files_under, replacing
from tests.servers import FileServer, as_cogs, item_of, stac_api

BYTES_A_SECOND, DELAY_SECONDS = 100e6 / 8, 0.05
AREAS = {"strait": "-5.74,35.79,-5.18,36.24", "open sea": "-4.95,35.75,-4.39,36.2"}
COGS = INPUTS / "coast-cogs"


class Link:
    """Answers on all connections queue for it."""

    def __init__(self):
        self._free_at, self._lock = 0, threading.Lock()

    def carry(self, size):
        with self._lock:
            start = max(self._free_at, time.monotonic() + DELAY_SECONDS)
            self._free_at = arrival = start + size / BYTES_A_SECOND
        time.sleep(max(0, arrival - time.monotonic()))


def download(server, folder):
    """In parts of 16 MB on four connections, which keeps the link full."""

    def fetch(file, start):
        name, span = file.relative_to(COGS), f"bytes={start}-{start + 2**24 - 1}"
        content = requests.get(f"{server.url}/{COGS.name}/{name}", headers={"Range": span}).content
        with (folder / name).open("r+b") as copy:
            copy.seek(start)
            copy.write(content)

    shutil.copytree(COGS, folder, copy_function=lambda _, copy: Path(copy).touch())
    parts = [(f, start) for f in files_under(COGS) for start in range(0, f.stat().st_size, 2**24)]
    with ThreadPoolExecutor(4) as connections:
        list(connections.map(fetch, *zip(*parts, strict=True)))


def seconds_for(*arguments):
    began = time.perf_counter()
    subprocess.run(speed.sarship(*arguments), check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - began


def ships_in(results):
    return sorted((ship.lon, ship.lat, ship.length_m) for ship in sarship.read(results))


def main(folder, server, catalogue):
    began = time.perf_counter()
    download(server, copy := folder / "copy.SAFE")
    downloading, whole = time.perf_counter() - began, sum(server.sent.values())
    print(f"Downloading {whole / 1e6:,.0f} MB took {downloading:.1f} s")
    rows = [["", "ships", "the same", "seconds", "sooner", "fetched", "bytes fetched again"]]
    for name, area in AREAS.items():
        local, watched = folder / f"{name}.csv", folder / f"{name}.parquet"
        usual = downloading + seconds_for("detect", copy, f"--aoi={area}", "-o", local)
        command = "watch", area, "--since", "2026-06-01", "--catalog", catalogue, "-o", watched
        server.sent.clear()
        seconds, fetched = seconds_for(*command), sum(server.sent.values())
        seconds_for(*command)
        ships, again = ships_in(watched), sum(server.sent.values()) - fetched
        figures = f"{seconds:.1f}", f"{usual / seconds:.1f}×", f"{fetched / whole:.1%}", again
        rows.append([name, len(ships), ships == ships_in(local), *figures])
    print_table(rows)


if __name__ == "__main__":
    if not COGS.exists():
        with replacing(COGS) as draft:
            as_cogs(inputs.made("coast.SAFE"), draft)
    with TemporaryDirectory(dir=INPUTS) as scratch, FileServer(INPUTS) as files:
        files.delay = Link().carry
        item = item_of(inputs.coast().product, f"{files.url}/{COGS.name}")
        with stac_api([item], scratch) as url:
            main(Path(scratch), files, url)

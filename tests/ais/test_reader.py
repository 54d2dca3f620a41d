"""AIS files as they are published, and as spreadsheets save them."""

import gzip
import zipfile
from compression import zstd
from datetime import UTC, datetime

import numpy as np
import polars as pl
import pytest

from sarship import SarshipError
from sarship.ais import DateOrder, delimited
from sarship.ais.query import Query
from sarship.ais.reader import Feed
from tests.helpers import SHARED, needs_shared

NOON = datetime(2026, 6, 1, 13, 5, 9, tzinfo=UTC).timestamp()
QUERY = Query(NOON, [(2, 55, 4, 57)])
CLEAN = (
    "MMSI,BaseDateTime,LAT,LON,SOG,COG,VesselName,Length\n219000001,{},56.5,3.25,9.5,90,Ærø,120\n"
)
ISO = "2026-06-01T13:05:09"
EXPECTED = {"mmsi": 219000001, "name": "Ærø", "seconds": NOON, "lon": 3.25, "lat": 56.5}
EXPECTED |= {"sog": 9.5, "cog": 90, "length": 120, "rounded": False}
DANISH_ROW = (
    "01/06/2026 13:05:09,Class A,219000001,56.5,3.25,Under way,0,9.5,90,91,,,Ærø,Cargo,,20,120\n"
)
DANISH = (
    "# Timestamp,Type of mobile,MMSI,Latitude,Longitude,Navigational status,ROT,SOG,COG,Heading,"
    "IMO,Callsign,Name,Ship type,Cargo type,Width,Length\n"
    "01/06/2026 13:05:09,Base Station,2190064,56.7,3.5,Unknown value,,,,,Unknown,Unknown,,,,,\n"
) + 2 * DANISH_ROW


@pytest.fixture
def read(tmp_path):
    def read(content, name="a.csv", order=None, query=QUERY):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        (reports,) = Feed.of([tmp_path / name], order).reports([query])
        return reports.select(*EXPECTED).fill_nan(None).to_dicts()

    return read


LAYOUTS = {
    "older NOAA": CLEAN.format(ISO),
    "newer NOAA": "mmsi,base_date_time,longitude,latitude,sog,cog,vessel_name,length\n"
    "219000001,2026-06-01 13:05:09,3.25,56.5,9.5,90,Ærø,120\n",
    "Danish": DANISH,
    "older Danish": DANISH_ROW.replace(",", ";").replace(".", ","),
    "mark and CRLF": "\ufeff" + CLEAN.format(ISO).replace("\n", "\r\n"),
    "decimal commas": CLEAN.format(ISO).replace(",", ";").replace(".", ","),
    "grouped digits": CLEAN.format(ISO).replace("219000001", '"219,000,001"'),
    "tabs": CLEAN.format(ISO).replace(",", "\t"),
    "title and gaps": "AIS, June\n\n" + CLEAN.format(ISO).replace("\n", "\n,,,,,,,\n\n"),
    "units and two columns": "Date,Time (UTC),MMSI,Lat (deg),Long,Speed [kn],Course,Ship name,LOA\n"
    '2026-06-01,13:05:09,219000001.0, 56.5 ,3.25,9.5,90,"Ærø@@",120\n',
}


@pytest.mark.parametrize("name", LAYOUTS)
def test_layouts(name, read):
    assert read(LAYOUTS[name]) == [EXPECTED]


@pytest.mark.parametrize(
    "time",
    [
        "2026-06-01T13:05:09.000Z",
        "2026-06-01 15:05:09+02:00",
        "2026-06-01 08:05:09 -0500",
        "2026/06/01 13:05:09 UTC",
        "20260601T130509Z",
        "1.6.2026 13:05:09",
        "01-Jun-26 1:05:09 PM",
        '"June 1, 2026 13:05:09"',
        '"Mon, 01 Jun 2026 13:05:09 GMT"',
        int(NOON),
        int(NOON) * 1000,
        46174 + (13 * 3600 + 309) / 86400,
    ],
)
def test_times(time, read):
    assert read(CLEAN.format(time))[0]["seconds"] == pytest.approx(NOON, abs=0.01)


def test_a_time_without_seconds_is_the_middle_of_its_minute(read):
    (report,) = read(CLEAN.format("2026-06-01 13:05"))
    assert (report["seconds"], report["rounded"]) == (NOON + 21, True)


def test_day_or_month_first_is_shown_by_the_file_or_asked_for(read, monkeypatch):
    monkeypatch.setattr(delimited, "_BLOCK_BYTES", 10)  # the evidence comes in a later block
    american = CLEAN.format("6/1/2026 13:05:09")
    with pytest.raises(SarshipError, match=r"'6/1/2026 13:05:09' could .* --ais-dates"):
        read(american)
    assert read(american, order=DateOrder.MONTH_FIRST) == [EXPECTED]
    assert read(american + "219000002,6/13/2026 0:00:00,56,3\n") == [EXPECTED]
    assert read(american + "219000002,13/1/2026 0:00:00,56,3\n") == []


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (CLEAN.format("2026-06-01"), "cannot read the time"),
        (CLEAN.format("2026-06-01 15:05:09 CEST"), "cannot read the time"),
        (CLEAN.format(ISO).replace("56.5", "56°30'N"), "cannot read the lat"),
        (CLEAN.format(ISO).replace("219000001", "2.19E+08"), "rounded its MMSIs"),
        (CLEAN.format(ISO).replace("MMSI", "Ship"), "no mmsi column"),
        (CLEAN.format(ISO).encode("utf-16"), "UTF-8"),
        ("", "no mmsi column"),
    ],
)
def test_what_cannot_be_read_is_named(content, message, read):
    with pytest.raises(SarshipError, match=message):
        read(content)


@pytest.mark.parametrize("name", ['5" GUN', '"BIG ""J"", JR"', 'THE "BOSS"', "Æ\udcf8"])
def test_an_odd_name_costs_no_rows(name, read):
    rows = "".join(
        f"{219_000_002 + n},{ISO},56,3,1,1,{name if n == 9 else 'A'},9\n" for n in range(999)
    )
    assert len(read((CLEAN.format(ISO) + rows).encode(errors="surrogateescape"))) == 1000


def test_unknown_values(read):
    content = CLEAN.format(ISO).replace("9.5,90,Ærø,120", "102.3,360,,0") + f"1,{ISO},91,181\n"
    assert read(content) == [EXPECTED | dict.fromkeys(["sog", "cog", "name", "length"])]


def test_compression_and_parquet(read, tmp_path):
    content = CLEAN.format(ISO).encode()
    with zipfile.ZipFile(tmp_path / "b.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("AIS/day.csv", content)
    pl.read_csv(content, try_parse_dates=True).write_parquet(tmp_path / "b.parquet")
    assert read(gzip.compress(content), "a.csv.GZ") == [EXPECTED]
    assert read(zstd.compress(content), "a.csv.zst") == [EXPECTED]
    assert read((tmp_path / "b.zip").read_bytes(), "a.zip") == [EXPECTED]
    assert read((tmp_path / "b.parquet").read_bytes(), "a.parquet") == [EXPECTED]


@pytest.mark.parametrize(("name", "compress"), [("a.gz", gzip.compress), ("a.zst", zstd.compress)])
def test_a_cut_off_download(name, compress, read):
    rows = "".join(f"{219_000_000 + n},{ISO},56.{n},3.{n}\n" for n in range(40_000))
    with pytest.raises(SarshipError, match=name):
        read(compress((CLEAN.format(ISO) + rows).encode())[:-2000], name)


def test_only_the_reports_that_matter_are_kept(read):
    rows = "".join(f"219000001,{NOON + offset},56,3\n" for offset in range(-3000, 3000, 20))
    kept = [report["seconds"] - NOON for report in read("mmsi,time,lat,lon\n" + rows)]
    assert (min(kept), max(kept)) == (-1800, 1800) and len(kept) < 50
    assert np.diff([seconds for seconds in kept if abs(seconds) < 200]).max() <= 40


@needs_shared
def test_a_real_noaa_file(read):
    start = datetime(2023, 1, 11, tzinfo=UTC).timestamp()
    content = (SHARED / "ais/noaa-2023.csv").read_bytes()
    reports = read(content, query=Query(start, [(-81, 25, -79, 27)]))
    assert {"mmsi": 636021061, "name": "MSC NAISHA III", "length": 208, "sog": 8.8}.items() <= next(
        report for report in reports if report["mmsi"] == 636021061
    ).items()

"""From verdicts in the report, through the saved file, to other outputs and to a tuned model."""

import shutil

import geopandas
import numpy as np
import pytest

import sarship
from sarship import SarshipError


@pytest.fixture
def review(opened, found, tmp_path):
    """The most doubtful is rejected, the next two confirmed, one moved, and one added."""
    page = opened(found)
    for key in "rxcxuc":
        page.keyboard.press(key)
    page.keyboard.press("n")
    page.keyboard.type("=a tug, <b>perhaps</b>\n")
    page.locator("#box input").first.fill(str(page.evaluate("selected.xmin") - 3))
    page.locator("#box input").first.press("Enter")
    page.click("#add")
    page.keyboard.press("Enter")
    page.reload()
    assert "not yet saved" in page.inner_text("#progress")
    with page.expect_download() as download:
        page.click("#save")
    assert "not yet saved" not in page.inner_text("#progress")
    download.value.save_as(path := tmp_path / "review.geojson")
    return path


def test_verdicts_reach_any_output_and_the_models_answer_stays(review, found, job, cli):
    assert sorted(geopandas.read_file(review)["review"]) == [
        "added",
        *3 * ["confirmed"],
        "rejected",
    ]
    found.save("a.parquet")
    assert (
        "Review: 1 added, 3 confirmed, 1 rejected"
        in cli("report", "a.parquet", "--review", review, "-o", "b.csv")[1]
    )
    ships = sarship.read("b.csv")
    (rejected,) = (ship for ship in ships if ship.review == "rejected")
    assert rejected.score == min(ship.score for ship in found if not ship.mmsi)
    assert [(s.id, s.xmin, s.rejected) for s in ships if s.review != "added"] == [
        (s.id, s.xmin, None) for s in found
    ]
    assert "=a tug, <b>perhaps</b>" in {ship.review_note for ship in ships}
    assert ships.scenes[0].ships == len(found)


def test_it_finds_its_targets_in_another_run_and_refuses_other_scenes(review, job, safe, tmp_path):
    sarship.detect(job["inputs"], min_score=0.1, screen=False).save(tmp_path / "a.gpkg")
    assert sum(bool(s.review) for s in sarship.read(tmp_path / "a.gpkg", review=review)) == 5
    sarship.detect(safe).save(tmp_path / "b.gpkg")
    with pytest.raises(SarshipError, match="made for other scenes"):
        sarship.read(tmp_path / "b.gpkg", review=review)


def test_training_learns_only_where_somebody_looked(review, found, job, tmp_path):
    shutil.copytree(job["inputs"], tmp_path / job["inputs"].name)
    seen = []
    trained = sarship.train(
        review,
        tmp_path / "run",
        init="default",
        epochs=2,
        batch_size=4,
        simulated_images=4,
        on_start=seen.append,
    )
    assert 0 < np.mean([example.known.mean() for example in seen[0].examples]) < 0.3
    assert "the old one" in trained.comparison
    assert len(sarship.detect(job["inputs"], model=trained)) >= 0.8 * len(found)

import json
import shutil
from pathlib import Path

import cv2
import numpy as np
import pytest
import torch

import sarship
from sarship import SarshipError, SarshipWarning
from sarship.detection.model import load_model
from sarship.detection.scale import Scale
from sarship.evaluation.report import evaluate
from sarship.models.design import Design
from sarship.training import loop
from sarship.training.examples import examples_in
from sarship.training.export import export
from sarship.training.inference import as_model
from sarship.training.mixture import with_chances
from sarship.training.recipe import Recipe
from sarship.training.run import Run, load_tensors
from sarship.training.settings import chosen_recipe
from sarship.training.splits import training_and_validation
from tests.helpers import easy_picture, write_coco


@pytest.fixture(scope="module")
def recipe(tmp_path_factory):
    root = tmp_path_factory.mktemp("data")
    write_coco(root, "train", range(8), empty=1)
    write_coco(root, "val", range(10, 14))
    return Recipe(
        dataset=str(root), design=Design(width=0.35), epochs=6, batch_size=8, crop_size=96
    )


@pytest.fixture(scope="module")
def run(recipe, tmp_path_factory):
    training = loop.start(recipe.changed(epochs=300), tmp_path_factory.mktemp("run"))
    training.finish()
    return training.run


def test_a_run_learns_and_keeps_its_record(run, recipe):
    names = {path.name for path in run.folder.iterdir()}
    assert {"recipe.toml", "weights.safetensors", "log.csv", "curves.png", "model.onnx"} < names
    assert Recipe.load(run.recipe) == recipe.changed(epochs=300)
    report = evaluate(Path(recipe.dataset), model=run.folder)
    assert (report.split, report.min_score_origin) == ("val", "the model's own")
    assert report.as_dict()["AP50"] > 0.85
    assert report.as_dict()["F1@0.5"] > 0.8


def test_onnx_agrees_with_pytorch_at_another_size(run, tmp_path):
    export(run, tmp_path / "a.onnx", int8=False)
    images = np.stack([easy_picture(seed, 224)[0][:96] for seed in range(3)])[:, None]
    expected = as_model(*run.load_weights()).run(images)
    for ours, theirs in zip(load_model(tmp_path / "a.onnx").run(images), expected, strict=True):
        assert np.allclose(ours, theirs, atol=1e-2)
    assert np.abs(load_model(run.folder).run(images)[1] - expected[1]).max() < 0.2


def test_an_unfinished_run_can_be_exported(run, recipe, tmp_path):
    copy = Run(shutil.copytree(run.folder, tmp_path / "run"))
    copy.model.unlink()
    export(copy, tmp_path / "a.onnx")
    assert evaluate(Path(recipe.dataset), model=tmp_path / "a.onnx").as_dict()["AP50"] > 0.85


def test_an_exported_model_holds_no_paths(run):
    assert b".py" not in run.model.read_bytes()


def test_a_resumed_run_ends_as_an_unbroken_one(recipe, tmp_path):
    recipe = recipe.changed(simulated_images=2)
    list(loop.start(recipe, tmp_path / "whole").stages())
    stages = loop.start(recipe, tmp_path / "broken").stages()
    next(stages), next(stages)
    list(loop.resume(recipe, tmp_path / "broken").stages())
    whole, broken = (load_tensors(Run(tmp_path / name).weights)[0] for name in ("whole", "broken"))
    assert all(torch.equal(whole[name], broken[name]) for name in whole)


def test_a_budget_in_minutes(recipe, tmp_path):
    training = loop.start(recipe.changed(epochs=None, minutes=0.01), tmp_path)
    assert list(training.stages())[-1]["minutes"] >= 0.01
    assert training.run.weights.exists()


def test_fine_tuning_to_several_classes(run, tmp_path):
    labels = write_coco(tmp_path, "train", range(3), classes=("cargo", "tanker"))
    recipe = chosen_recipe(labels, None, {"init": str(run.folder), "epochs": 1, "batch_size": 2})
    training = loop.start(recipe, tmp_path / "run")
    assert torch.equal(training.learner.live.stem[0].weight, run.load_weights()[0].stem[0].weight)
    training.finish()
    assert load_model(tmp_path / "run").info.classes == ("cargo", "tanker")


def test_validation_comes_from_the_training_split_never_the_test_split(tmp_path):
    write_coco(tmp_path, "train", range(20))
    write_coco(tmp_path, "test", [30])
    parts = training_and_validation(Recipe(dataset=str(tmp_path), validation_share=0.25))
    training, validation = ({image.path.name for image in part.images} for part in parts)
    assert (len(training), len(validation)) == (15, 5)
    assert training | validation == {f"train{seed}.png" for seed in range(20)}


def test_an_earlier_run_is_not_overwritten(recipe, tmp_path):
    loop.start(recipe, tmp_path)
    with pytest.raises(SarshipError, match="already exists"):
        loop.start(recipe, tmp_path)


def test_a_run_that_was_killed_as_it_began_can_be_started_again(recipe, tmp_path):
    loop.start(recipe, tmp_path).run.recipe.unlink()
    (tmp_path / ".sarship-draft").mkdir()
    assert list(loop.start(recipe, tmp_path).stages())


def test_resuming_with_other_settings_is_refused(recipe, tmp_path):
    loop.start(recipe, tmp_path)
    with pytest.raises(SarshipError, match="started with epochs 6"):
        chosen_recipe(tmp_path, None, {"epochs": 400}, resuming=tmp_path)


def test_a_loss_that_is_not_finite_is_named(recipe, tmp_path):
    training = loop.start(recipe, tmp_path)
    training.learner.live.output.bias.data[4] = torch.nan
    with pytest.raises(SarshipError, match="the score loss became nan"):
        training.finish()


def test_a_label_outside_its_image_is_named(tmp_path):
    labels = write_coco(tmp_path, "train", [0])
    content = json.loads(labels.read_text())
    content["annotations"][0]["bbox"][0] = 500
    labels.write_text(json.dumps(content))
    with pytest.raises(SarshipError, match=r"train0\.png: .* outside"):
        loop.start(Recipe(dataset=str(labels), epochs=1), tmp_path / "run")


@pytest.mark.parametrize(("text", "message"), [("epoch = 3", "`epoch`"), ("epochs = 0", "epochs")])
def test_a_mistake_in_a_recipe_is_named(text, message, tmp_path):
    (tmp_path / "a.toml").write_text(text)
    with pytest.raises(SarshipError, match=message):
        Recipe.load(tmp_path / "a.toml")


@pytest.mark.parametrize("name", ["csef-net", "twc-net"])
def test_a_papers_schedule_trains_and_resizes_chips_but_not_scenes(name, recipe, tmp_path):
    small = {"design": Design(0.125), "epochs": 15, "batch_size": 4, "validation_share": 0}
    paper = chosen_recipe(Path(recipe.dataset) / "annotations/train.json", Path(name), {})
    training = loop.start(paper.changed(image_size=96, crop_size=96, **small), tmp_path)
    before = [weight.clone() for weight in training.learner.live.parameters()]
    assert np.isfinite([list(row.values()) for row in training.stages()]).all()
    assert not torch.equal(before[0], next(training.learner.live.parameters()))
    chip, scene = (sarship.open(np.zeros((99, n), "u1")) for n in (192, 5000))
    info = training.run.load_weights()[1]
    assert (Scale.of(chip, info).zoom, Scale.of(scene, info).zoom) == ((0.5, 0.5), (1, 1))


def test_a_run_that_learnt_nothing_says_so(recipe, tmp_path):
    with pytest.warns(SarshipWarning, match="learnt nothing .* steps are too few"):
        sarship.train(
            recipe.dataset, tmp_path, epochs=1, batch_size=2, crop_size=64, design={"width": 0.1}
        )


def test_composed_scenes_have_the_data_sets_ships_on_its_land(recipe, tmp_path):
    cv2.imwrite(tmp_path / "land.png", np.random.default_rng(0).integers(30, 90, (64, 64), "u1"))
    changes = {"simulated_images": 12, "pasted_ships": True, "land": str(tmp_path)}
    data, _ = training_and_validation(recipe)
    own = examples_in(data, load_model().info)
    examples, chances = with_chances(own, recipe.changed(**changes), data.classes)
    assert len(examples) == len(own) + 1 + 12 and chances.sum() == pytest.approx(1)
    contrasts = [
        example.picture[int(y), int(x)] > np.percentile(example.picture, 10)
        for example in examples[-12:]
        for x, y in example.outlines.mean(axis=1)
        if 0 <= x < example.picture.shape[1] and 0 <= y < len(example.picture)
    ]
    assert len(contrasts) > 30 and np.mean(contrasts) > 0.95

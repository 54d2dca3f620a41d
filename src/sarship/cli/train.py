"""`sarship train`, `export` and `models`: the commands that need PyTorch."""

import json
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from sarship.cli import options
from sarship.cli.options import PATH
from sarship.cli.printing import complain, counted, keep_plotting_in_cache, print_table, progress

if TYPE_CHECKING:
    from sarship.training.loop import Training


@click.command()
@options.dataset
@option("-o", "--output", type=PATH, required=True, help="The run folder to make.")
@option("--model", help="A name from `sarship models`.")
@option("--recipe", type=PATH, help="A TOML file of settings, or a name; options win.")
@option("--init", help="Fine-tune default, csef-net, twc-net, or a run folder.")
@option("--epochs", type=int, help="[default: 300]")
@option("--minutes", type=float, help="A budget in time instead.")
@option("--batch-size", type=int, help="[default: 32, or 8 for the larger models]")
@option("--seed", type=int, help="[default: 0]")
@options.training_device
@options.plugin
@option("--resume", is_flag=True, help="Carry on with an unfinished run.")
def train(dataset: Path, output: Path, **rest: Any) -> None:
    """Train a detector, or fine-tune one.

    DATASET is a folder or a file of COCO, VOC, YOLO, DOTA, LabelMe or CVAT labels, a map layer
    beside its scenes, or a review that was saved from a report.
    """
    keep_plotting_in_cache()
    from sarship.training import api

    def log(row: dict[str, float]) -> None:
        print("  ".join(f"{name} {value:.5g}" for name, value in row.items()), flush=True)

    with progress("Training") as advance:
        trained = api.train(
            dataset, output, progress=advance, on_start=_announce, on_log=log, **rest
        )
    if trained.doubt:
        print(f"Warning: {trained.doubt}")
    else:
        print(f"Done. Use it with: sarship detect INPUT --model {output}")
    if trained.comparison:
        print(trained.comparison)


def _announce(training: Training) -> None:
    for note in training.data.notes:
        complain(note)
    print(
        f"Training {training.recipe.model} on {counted(len(training.data.images), 'image')} of "
        f"{', '.join(training.data.classes)}, validating on {len(training.validation.images)}, "
        f"with {training.device}",
        flush=True,
    )


@click.command()
@click.argument("run")
@option("-o", "--output", type=PATH, required=True, help="The ONNX file to write.")
@option("--int8/--float32", default=True, help="int8, if the model is built for it.")
@options.plugin
def export(run: str, output: Path, int8: bool) -> None:
    """Write a run's model as one ONNX file, which detects without PyTorch."""
    from sarship.training import export as exporting
    from sarship.training.run import Run

    exporting.export(Run.named(run), output, int8)
    print(f"Written to {output}")


@click.command()
@options.plugin
@options.as_json
def models(as_json: bool) -> None:
    """List the networks that can be trained, and the weights that are shipped."""
    from sarship.detection.model import SHIPPED, shipped_models
    from sarship.models import MODELS
    from sarship.models.registry import size
    from sarship.training.recipe import Recipe
    from sarship.training.run import Run

    shipped = {name: Run(SHIPPED / name).load_weights()[1].figures for name in shipped_models()}
    sizes = {name: size(name) for name in MODELS}
    if as_json:
        listed = [
            {"name": n, **own._asdict(), "shipped": shipped.get(n)} for n, own in sizes.items()
        ]
        print(json.dumps(listed))
        return
    weights = {
        name: f"width {Recipe.load(Run(SHIPPED / name).recipe).design.width:g}, "
        f"SSDD AP50 {figures['SSDD AP50']}"
        for name, figures in shipped.items()
    }
    rows = [
        [name, f"{count:,}", f"{flops / 1e9:.1f}", weights.get(name, "")]
        for name, (count, flops) in sizes.items()
    ]
    print_table([["name", "parameters", "GFLOPs at 640²", "shipped weights"], *rows])

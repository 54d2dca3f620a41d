"""`sarship evaluate`."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click
from click import option

from sarship.cli import options
from sarship.cli.options import MODEL_HELP, PATH, SHARE
from sarship.cli.printing import complain, counted, keep_plotting_in_cache, print_table, progress
from sarship.files import check_writable, refuse_to_overwrite

if TYPE_CHECKING:
    from sarship.detection.model import Model
    from sarship.evaluation.report import Report


@click.command()
@options.dataset
@option("--model", "models", multiple=True, help=f"{MODEL_HELP} Repeat it to compare.")
@option("--predictions", type=PATH, help="COCO results to score instead.")
@option("--split", help="[default: test, or else val]")
@option("--min-score", type=SHARE, help="For precision, recall and F1.")
@option("--plot", type=PATH, help="[default: precision-recall.png, unless --json]")
@option("--mistakes", type=PATH, help="An HTML page of the worst misses and false alarms.")
@option("--device", default="cpu", help="cuda runs a run folder's weights in PyTorch.")
@options.as_json
def evaluate(
    dataset: Path,
    models: Sequence[str],
    plot: Path | None,
    mistakes: Path | None,
    device: str,
    as_json: bool,
    **rest: Any,
) -> None:
    """Score a model, or another tool's results, against labels; or compare models.

    DATASET is a folder or a file of COCO, VOC, YOLO, DOTA, LabelMe or CVAT labels, a map layer
    beside its scenes, or a review.
    """
    if models and rest["predictions"]:
        raise click.UsageError("give --model or --predictions, not both")
    from sarship.evaluation import report as scoring

    plot = plot or (None if as_json else Path("precision-recall.png"))
    for path in filter(None, (plot, mistakes)):
        refuse_to_overwrite(path, [dataset] if dataset.is_file() else [])
        check_writable(path)
    loaded = [_on_device(name, device) for name in models or ["default"]]
    with progress("Scoring") as advance:
        rest["progress"] = lambda share: advance(share / len(loaded))
        reports = [scoring.evaluate(dataset, model, **rest) for model in loaded]
    for note in reports[0].dataset.notes:
        complain(note)
    _draw(reports, plot, mistakes)
    if as_json:
        print(
            json.dumps(reports[0].as_dict() if len(reports) == 1 else _compared(reports), indent=2)
        )
        return
    figures = reports[0].as_dict()
    sizes = f"{counted(figures['images'], 'image')}, {counted(figures['objects'], 'object')}"
    print(f"{dataset}, split '{reports[0].split}': {sizes}\n")
    _print_one(reports[0]) if len(reports) == 1 else _print_comparison(reports)
    print(f"\nPrecision-recall curve: {plot}" + f"\nMistakes: {mistakes}" * bool(mistakes))


def _on_device(name: str, device: str) -> str | Model:
    if device == "cpu":
        from sarship.detection.model import load_model

        load_model(name)  # so that the second's mistake does not wait for the first's search
        return name
    from sarship.training.inference import on_device
    from sarship.training.run import Run

    return on_device(Run.named(name), device)


def _draw(reports: Sequence[Report], plot: Path | None, mistakes: Path | None) -> None:
    if plot:
        keep_plotting_in_cache()
        from sarship.evaluation.plots import draw_precision_recall

        draw_precision_recall(reports, plot)
    if mistakes:
        from sarship.evaluation.mistakes import write_mistakes

        write_mistakes(reports, mistakes)


def _print_one(report: Report) -> None:
    averages = report.metrics.average_precision
    print_table([list(averages), [_percent(value) for value in averages.values()]])
    print(f"\nAt score threshold {report.min_score:g} ({report.min_score_origin}):")
    rows = [
        [iou, *map(_percent, curve.at(report.min_score).values())]
        for iou, curve in report.metrics.curves.items()
    ]
    print_table([["IoU", "precision", "recall", "F1"], *rows])


def _compared(reports: Sequence[Report]) -> list[dict[str, Any]]:
    from sarship.evaluation.comparison import differences

    return [
        {"model": report.model, "images/s": report["images"] / (report.seconds or 1)}
        | report.as_dict()
        | {"difference": {name: each._asdict() for name, each in own.items()}}
        for report, own in zip(reports, [{}, *differences(reports)], strict=True)
    ]


def _print_comparison(reports: Sequence[Report]) -> None:
    from sarship.evaluation.comparison import FIGURES

    rows: list[list[object]] = [["model", "images/s", "threshold", *FIGURES]]
    for own in _compared(reports):
        cells = [_percent(own[name]) for name in FIGURES]
        rows.append([own["model"], f"{own['images/s']:.1f}", f"{own['min_score']:g}", *cells])
        if own["difference"]:
            gaps = ([100 * value for value in each.values()] for each in own["difference"].values())
            rows.append(
                ["  difference", "", "", *("{:+.1f} [{:+.1f}, {:+.1f}]".format(*g) for g in gaps)]
            )
    print_table(rows)
    print(
        f"\nDifferences are from {reports[0].model}, with 95% bootstrap intervals over the images."
    )
    print("One whose interval holds 0 may be chance.")


def _percent(value: float | None) -> str:
    return "-" if value is None else f"{100 * value:.1f}"

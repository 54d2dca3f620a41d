"""`sarship reproduce` and `explain`."""

from pathlib import Path

import click
from click import option

from sarship.cli import options
from sarship.cli.options import PATH, values_of
from sarship.cli.printing import complain, keep_plotting_in_cache
from sarship.experiments import Budget


@click.command()
@click.argument("names", nargs=-1)
@option("--ssdd", type=PATH, help="The SSDD data set.")
@option("--data", type=PATH, help="The experiment's other data set.")
@option("-o", "--output", type=PATH, help="[default: experiments/BUDGET]")
@option("--budget", type=values_of(Budget), help="[default: paper with a GPU, or else narrow]")
@option("--epochs", type=click.IntRange(min=1), help="Instead of the budget's own.")
@option("--seeds", type=click.IntRange(min=1), help="For each row.  [default: 3 for the main ones]")
@options.training_device
@options.plugin
def reproduce(
    names: tuple[str, ...],
    ssdd: Path | None,
    data: Path | None,
    output: Path | None,
    budget: str | None,
    epochs: int | None,
    seeds: int | None,
    device: str | None,
) -> None:
    """Run the papers' experiments, and table them beside the published figures.

    NAMES are experiments, TOML files of your own recipes, or `all`, which runs the most telling
    first. Without any, list them. What was stopped carries on.
    """
    keep_plotting_in_cache()
    from sarship.experiments import reproduce as reproducing
    from sarship.experiments.catalogue import EXPERIMENTS
    from sarship.experiments.runner import Runner
    from sarship.training.learner import choose_device

    if not names:
        for name, experiment in EXPERIMENTS.items():
            needs = f" (--data: {experiment.data})" if experiment.data else ""
            print(f"{name:17} {experiment.title}{needs}")
        return
    experiments = reproducing.named(names)
    if not any(experiment.data for experiment in experiments.values()):
        ssdd = ssdd or data
    usual = Budget.PAPER if choose_device(device).type == "cuda" else Budget.NARROW
    chosen = Budget(budget or usual)
    folder = output or Path("experiments", chosen)
    runner = Runner(folder, chosen, ssdd, data, epochs, device, seeds, complain)
    for name, experiment in experiments.items():
        if (table := reproducing.reproduce(name, experiment, runner)).columns:
            print(table.markdown(), flush=True)
    print(f"Written to {folder}")


@click.command()
@click.argument("image", type=PATH)
@option("-o", "--output", type=PATH, required=True, help="The picture to write.")
@option("--model", default="default", help="default, csef-net, twc-net, or a run folder.")
@options.plugin
def explain(image: Path, output: Path, model: str) -> None:
    """Draw what a model looks at, by Grad-CAM, for each of its output levels."""
    keep_plotting_in_cache()
    from sarship.training import explain as explaining
    from sarship.training.run import Run

    explaining.explain(image, Run.named(model), output)
    print(f"Written to {output}")

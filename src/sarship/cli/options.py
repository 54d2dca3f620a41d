"""What several commands take."""

from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import Any

import click
from click import option

from sarship.ais import DateOrder
from sarship.outputs.formats import EXTENSIONS, Format, Geometry

type Decorator = Callable[[Any], Any]
PATH = click.Path(path_type=Path, readable=False)
SHARE = click.FloatRange(0, 1)
MODEL_HELP = "default, csef-net, twc-net, a run folder or an ONNX file."


def values_of(kind: type[StrEnum]) -> click.Choice[str]:
    return click.Choice([member.value for member in kind])


def together(*decorators: Decorator) -> Decorator:
    def decorated(command: Any) -> Any:
        for decorator in reversed(decorators):
            command = decorator(command)
        return command

    return decorated


def _load_plugins(_: click.Context, __: click.Parameter, files: tuple[Path, ...]) -> None:
    for file in files:
        from sarship.models.registry import load_plugin

        load_plugin(file)


dataset = click.argument("dataset", type=PATH)
training_device = option("--device", help="cpu or cuda.  [default: cuda if there]")
as_json = option("--json", "as_json", is_flag=True, help="Print JSON.")
plugin = option(
    "--plugin",
    type=PATH,
    multiple=True,
    expose_value=False,
    callback=_load_plugins,
    help="A Python file that registers networks or blocks; repeatable.",
)
outputs = together(
    option(
        "-o",
        "--output",
        "outputs",
        type=PATH,
        multiple=True,
        help=f"{', '.join(EXTENSIONS)}, or - for standard output; repeatable.",
    ),
    option("--format", type=values_of(Format), help="Instead of going by the extension."),
    option("--geometry", type=values_of(Geometry), default="point", help="box is oriented."),
)
judging = together(
    option("--ais", type=PATH, multiple=True, help="An AIS file or folder; repeatable."),
    option("--ais-dates", type=values_of(DateOrder), help="For dates such as 01/06/2026."),
    option("--ignore", type=PATH, multiple=True, help="A layer of known structures; repeatable."),
    option("--keep-rejected", is_flag=True, help="Write false alarms too, with the reason."),
)
searching = together(
    option("--land", type=PATH, help="Polygons, instead of the built-in coastline."),
    option("--no-land", is_flag=True, help="Search the land too."),
    option("--model", default="default", help=MODEL_HELP),
    option("--min-score", type=float, help="0 to 1.  [default: the model's own]"),
    option("--band", help="A polarisation, band name or number."),
    option("--screen/--no-screen", default=True, help="Skip empty sea before the network runs."),
    option("--device", default="cpu", help="cuda needs onnxruntime-gpu."),
    option("--scheduler", help="The address of a Dask scheduler."),
)


def land_of(land: Path | None, no_land: bool) -> Path | bool:
    if land and no_land:
        raise click.UsageError("give --land or --no-land, not both")
    return land or not no_land

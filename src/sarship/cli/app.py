"""The `sarship` command."""

import atexit
import gc
import os
import sys
import warnings
from contextlib import suppress
from io import TextIOWrapper

import click

from sarship import __version__
from sarship.cli import detect, evaluate, report, research, simulate, structures, train, watch
from sarship.cli.printing import complain
from sarship.errors import SarshipError, SarshipWarning

_TRAINING_PACKAGES = ("torch", "torchvision", "onnx", "onnxscript", "safetensors")
_INTERRUPTED = 130


@click.group(
    "sarship",
    commands=[
        *(simulate.demo, detect.detect, watch.search, watch.watch, report.report),
        *(structures.structures, simulate.simulate),
        *(train.train, evaluate.evaluate, train.export, train.models),
        *(research.explain, research.reproduce),
    ],
    context_settings={"help_option_names": ["-h", "--help"], "show_default": True},
)
@click.version_option(__version__, message="sarship %(version)s")
def app() -> None:
    """Find ships in radar (SAR) images."""


def main() -> None:
    if isinstance(sys.stdout, TextIOWrapper):
        sys.stdout.reconfigure(errors="replace")  # not every console has every file name's letters
    # Idle BLAS threads spin, and would take the cores from the search.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    try:
        with warnings.catch_warnings(
            action="ignore", category=SarshipWarning
        ):  # commands print them
            status = app(standalone_mode=False)
        sys.stdout.flush()
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except click.Abort, KeyboardInterrupt:
        complain("stopped")
        status = _INTERRUPTED
    except (SarshipError, OSError, MemoryError, ModuleNotFoundError) as error:
        complain(_in_words(error))
        status = 1
    sys.exit(status or 0)


def _in_words(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError):
        if error.name not in _TRAINING_PACKAGES:
            raise error
        return f"this command needs {error.name}: install sarship with its [train] extra"
    if isinstance(error, OSError):
        return f"{error.filename or 'standard output'}: {error.strerror or error}"
    return "out of memory" if isinstance(error, MemoryError) else str(error)


def run() -> None:
    """`main` as a whole process. Collecting and unloading would add a quarter to a short one."""
    status = 1

    @atexit.register  # the first to be registered is the last to run
    def leave() -> None:
        with suppress(OSError):
            sys.stdout.flush()
        os._exit(status)

    gc.set_threshold(100_000)
    try:
        main()
    except SystemExit as stop:
        status = int(stop.code or 0)
    if status:  # a thread may be waiting on a dead server, and Python would wait for it
        from sarship.storage.scratch import remove_all

        remove_all()
        leave()

"""Find ships in radar (SAR) images.

>>> ships = sarship.detect("S1A_IW_GRDH_….zip")
>>> ships.save("ships.gpkg")
"""

import os
from importlib import import_module
from typing import TYPE_CHECKING, Any

from sarship.errors import SarshipError, SarshipWarning

if TYPE_CHECKING:
    from sarship.evaluation.report import evaluate
    from sarship.imagery.scene import Scene
    from sarship.pipeline.api import detect, open, read
    from sarship.pipeline.ships import Ships
    from sarship.pipeline.watch import search, watch
    from sarship.results.ship import Ship
    from sarship.training.api import train

__version__ = "0.4.0"
__all__ = [
    "SarshipError",
    "SarshipWarning",
    "Scene",
    "Ship",
    "Ships",
    "detect",
    "evaluate",
    "open",
    "read",
    "search",
    "train",
    "watch",
]

# Unless it finds this as it loads, ONNX Runtime reports to Microsoft and stores a device's name.
os.environ["ORT_DISABLE_TELEMETRY"] = "1"

# Imported on first use: `--help` stays quick, detecting needs no PyTorch, and training no GDAL.
_HOMES = {
    **dict.fromkeys(["detect", "open", "read"], "pipeline.api"),
    **dict.fromkeys(["search", "watch"], "pipeline.watch"),
    "evaluate": "evaluation.report",
    "train": "training.api",
    "Scene": "imagery.scene",
    "Ship": "results.ship",
    "Ships": "pipeline.ships",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'sarship' has no attribute '{name}'")
    return getattr(import_module(f"sarship.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__

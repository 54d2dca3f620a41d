"""A run folder: what is in it, and how it is read and written."""

import csv
import hashlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec
from safetensors import SafetensorError, safe_open
from safetensors.torch import save
from torch import Tensor

from sarship.detection.model import METADATA_KEY, MODEL_FILE, ModelInfo, model_path
from sarship.errors import SarshipError, blaming
from sarship.files import replacing
from sarship.models.detector import Detector
from sarship.models.registry import build
from sarship.training.recipe import Recipe
from sarship.versions import decode_versioned

type LogRow = dict[str, float]


@dataclass(frozen=True)
class Run:
    folder: Path

    @classmethod
    def named(cls, name: str | Path) -> Run:
        """A run that has weights: a folder, or a shipped model's name."""
        run = cls(model_path(name))
        if not run.weights.is_file():
            raise SarshipError(f"{name}: not a run folder, as it has no {run.weights.name}")
        return run

    @property
    def recipe(self) -> Path:
        return self.folder / "recipe.toml"

    @property
    def weights(self) -> Path:
        return self.folder / "weights.safetensors"

    @property
    def checkpoint(self) -> Path:
        return self.folder / "checkpoint.safetensors"

    @property
    def curves(self) -> Path:
        return self.folder / "curves.png"

    @property
    def model(self) -> Path:
        return self.folder / MODEL_FILE

    def save_weights(self, detector: Detector, info: ModelInfo) -> None:
        weights = detector.state_dict()
        digest = hashlib.sha256(save(_plain(weights))).hexdigest()[:8]
        save_tensors(self.weights, weights, msgspec.structs.replace(info, version=digest))

    def load_weights(self) -> tuple[Detector, ModelInfo]:
        weights, header = load_tensors(self.weights)
        info = decode_versioned(header, ModelInfo, self.weights, msgspec.json.decode)
        detector = build(info.architecture, len(info.classes), Recipe.load(self.recipe).design)
        with blaming(self.weights, RuntimeError):
            detector.load_state_dict(weights)
        return detector.eval(), info

    def save_log(self, rows: Sequence[LogRow]) -> None:
        with replacing(self.folder / "log.csv") as draft, draft.open("w", newline="") as file:
            writer = csv.DictWriter(file, list({name: None for row in rows for name in row}))
            writer.writeheader()
            writer.writerows({name: f"{value:.6g}" for name, value in row.items()} for row in rows)


def save_tensors(path: Path, tensors: Mapping[str, Tensor], header: object = None) -> None:
    with replacing(path) as draft:
        metadata = {METADATA_KEY: msgspec.json.encode(header).decode()}
        draft.write_bytes(save(_plain(tensors), metadata))


def load_tensors(path: Path) -> tuple[dict[str, Tensor], str]:
    """The tensors, and the header as JSON."""
    with blaming(path, OSError, SafetensorError), safe_open(path, "pt") as file:
        tensors = {name: file.get_tensor(name) for name in file.keys()}  # noqa: SIM118
        return tensors, (file.metadata() or {}).get(METADATA_KEY, "{}")


def _plain(tensors: Mapping[str, Tensor]) -> dict[str, Tensor]:
    return {name: tensor.detach().cpu().contiguous() for name, tensor in tensors.items()}

"""The contract between every trained model and detection.

A model is an ONNX graph from `images`, uint8 (batch, 1, height, width), to `boxes` (batch, N, 4)
as xmin, ymin, xmax, ymax in pixels, `scores` (batch, N) and `classes` (batch, N). Its metadata
holds a ModelInfo, so nothing here knows about architectures.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import cv2
import msgspec
import numpy as np

from sarship.arrays import Picture, Pixels
from sarship.boxes import Detections
from sarship.errors import SarshipError, blaming
from sarship.imagery.stretch import stretch
from sarship.versions import Versioned, decode_versioned

DEFAULT = "default"
SHIPPED = Path(__file__).parents[1] / "data" / "models"
"""Has a folder for each shipped model, laid out as a run folder is."""
MODEL_FILE = "model.onnx"
METADATA_KEY = "sarship"
INPUT, OUTPUTS = "images", ("boxes", "scores", "classes")
_PROVIDERS = {"cpu": "CPUExecutionProvider", "cuda": "CUDAExecutionProvider"}
_SEA_LOOKS, _OVER_THE_SEA = 4.4, 3
_MAX_UNLIKELY = 1000
"""Boxes under the model's own threshold are only kept up to this many in a picture."""


class ModelInfo(Versioned, frozen=True, kw_only=True):
    architecture: str
    version: str = ""
    """A digest of the weights."""
    classes: tuple[str, ...]
    size_multiple: int
    """The model takes any height and width that are multiples of this."""
    min_score: float
    """The score above which a detection counts, unless the user says otherwise."""
    test_time_augmentation: bool = msgspec.field(default=True, name="second_look")
    """Whether to run each find again in turned and resized views."""
    pixel_sizes: tuple[float, float] = (2.0, 15.0)
    """In metres. Scenes with finer or coarser pixels are resampled into this range."""
    image_size: int | None = None
    """A chip of unknown scale is resized so that its longer side is this."""
    figures: dict[str, float] = msgspec.field(default_factory=dict)
    """Of shipped weights: what was measured of them, in percent."""

    @property
    def label(self) -> str:
        return f"{self.architecture}@{self.version}"


@dataclass(frozen=True)
class Model:
    info: ModelInfo
    run: Callable[[Picture], Sequence[Pixels]]
    """The graph itself. It is called from several threads at once."""

    @cached_property
    def sea_score(self) -> float:
        """What bare speckle stays under, and so earns no second look. Focal loss leaves it high."""
        power = np.random.default_rng(0).gamma(_SEA_LOOKS, size=(80, 80))
        picture = cv2.resize(stretch(np.sqrt(power, dtype=np.float32)), (128, 128))
        highest = float(np.max(self.run(np.asarray(picture, np.uint8)[None, None])[1]))
        return min(_OVER_THE_SEA * highest, self.info.min_score / 3)

    def __call__(self, picture: Picture, min_score: float) -> Detections:
        """Every box that scores enough in a picture of any size, not yet merged."""
        height, width = picture.shape
        multiple = self.info.size_multiple
        batch = np.zeros((1, 1, height + -height % multiple, width + -width % multiple), np.uint8)
        batch[0, 0, :height, :width] = picture
        boxes, scores, classes = (output[0] for output in self.run(batch))
        kept = np.flatnonzero(scores >= min_score)
        if len(kept) > _MAX_UNLIKELY:
            # A barely trained model gives every anchor a small score, and merging all takes hours.
            cutoff = np.partition(scores, -_MAX_UNLIKELY)[-_MAX_UNLIKELY]
            kept = kept[(scores[kept] > cutoff) | (scores[kept] >= self.info.min_score)]
        return Detections(boxes[kept], scores[kept], classes[kept]).clipped(height, width)


def shipped_models() -> list[str]:
    return sorted(folder.name for folder in SHIPPED.iterdir() if (folder / MODEL_FILE).exists())


def model_path(model: str | Path) -> Path:
    """The user's own run folder goes before a shipped model of its name, other than `default`."""
    is_shipped = model in shipped_models() and (
        model == DEFAULT or not (Path(model) / MODEL_FILE).exists()
    )
    return SHIPPED / model if is_shipped else Path(model)


def open_session(path: Path, device: str = "cpu") -> Any:
    import onnxruntime

    if (provider := _PROVIDERS.get(device)) not in onnxruntime.get_available_providers():
        raise SarshipError(f"there is no device '{device}' here; cuda needs onnxruntime-gpu")
    onnxruntime.disable_telemetry_events()  # in case it was loaded before this package was
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # windows are small, so each core takes its own
    options.enable_mem_pattern = False  # it keeps a plan for every window size
    with blaming(path, OSError):
        graph = path.read_bytes()
    try:
        return onnxruntime.InferenceSession(graph, options, [provider])
    except Exception as error:  # ONNX Runtime's errors share no narrower base
        raise SarshipError(f"{path}: is not an ONNX model, or is damaged; {_choices()}") from error


def _choices() -> str:
    return f"give {', '.join(shipped_models())}, a run folder, or a file from `sarship export`"


def load_model(model: str | Path = DEFAULT, device: str = "cpu") -> Model:
    """Open a shipped model by its name, a run folder or an ONNX file."""
    path = model_path(model)
    if path.is_dir():
        path /= MODEL_FILE
    if not path.is_file():
        raise SarshipError(f"{path}: no such model; {_choices()}")
    session = open_session(path, device)
    metadata = session.get_modelmeta().custom_metadata_map
    if METADATA_KEY not in metadata:
        raise SarshipError(f"{path}: this model was not made by `sarship export`")
    info = decode_versioned(metadata[METADATA_KEY], ModelInfo, path, msgspec.json.decode)
    return Model(info, lambda images: session.run(OUTPUTS, {INPUT: images}))

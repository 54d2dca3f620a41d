"""Running a detector in PyTorch, as detection would run its export."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

import torch

from sarship.arrays import Picture, Pixels
from sarship.detection.model import Model, ModelInfo
from sarship.models.detector import Detector
from sarship.training.learner import choose_device
from sarship.training.run import Run

_GPU = ThreadPoolExecutor(1)
"""cuDNN plans each shape of picture anew on every thread, which takes longer than running it."""


def as_model(detector: Detector, info: ModelInfo) -> Model:
    """A PyTorch detector behind the interface of an exported one."""
    return Model(info, in_numpy(detector))


def in_numpy(detector: Detector) -> Callable[[Picture], list[Pixels]]:
    device = next(detector.parameters()).device

    @torch.no_grad()
    def run(images: Picture) -> list[Pixels]:
        return [output.cpu().numpy() for output in detector(torch.from_numpy(images).to(device))]

    return (lambda images: _GPU.submit(run, images).result()) if device.type == "cuda" else run


def on_device(run: Run, device: str | None) -> Model:
    """A run's weights in PyTorch, which needs no export and no GPU build of ONNX Runtime."""
    detector, info = run.load_weights()
    return as_model(detector.to(choose_device(device)), info)

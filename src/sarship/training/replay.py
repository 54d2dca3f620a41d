"""Training steps as CUDA graphs. Launching their kernels takes longer than running them."""

from collections.abc import Callable
from typing import NamedTuple

import torch
from torch import Tensor

from sarship.models.detector import Targets

type Step = Callable[[Tensor, Targets], dict[str, Tensor]]
_FEWEST_OBJECTS = 64


class _Recording(NamedTuple):
    graph: torch.cuda.CUDAGraph
    inputs: list[Tensor | None]
    losses: dict[str, Tensor]


class Replayed:
    """A step that is run the first time it meets a shape of batch, and recorded the second."""

    def __init__(self, step: Step, device: torch.device) -> None:
        self._step, self._device, self._objects = step, device, _FEWEST_OBJECTS
        self._stream = torch.cuda.Stream(device)  # type: ignore[no-untyped-call]
        self._memory = torch.cuda.graph_pool_handle()
        self._recordings: dict[object, _Recording | None] = {}

    def __call__(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        while self._objects < len(targets.images):
            self._objects *= 2
        self._stream.wait_stream(torch.cuda.current_stream(self._device))
        with torch.cuda.device(self._device), torch.cuda.stream(self._stream):
            losses = self._run(images, targets.padded(self._objects))
        torch.cuda.current_stream(self._device).wait_stream(self._stream)
        return losses

    def _run(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        shapes = images.shape, self._objects, targets.known is None
        if shapes not in self._recordings:
            self._recordings[shapes] = None
            return self._step(images.to(self._device), targets.to(self._device))
        recording = self._recordings[shapes] or self._recorded(images, targets)
        self._recordings[shapes] = recording
        for slot, given in zip(recording.inputs, (images, *targets), strict=True):
            if slot is not None and given is not None:
                slot.copy_(given, non_blocking=True)
        recording.graph.replay()
        return recording.losses

    def _recorded(self, images: Tensor, targets: Targets) -> _Recording:
        graph, slot, slots = (
            torch.cuda.CUDAGraph(),
            images.to(self._device),
            targets.to(self._device),
        )
        # The loader's own thread goes on pinning memory meanwhile.
        with torch.cuda.graph(graph, self._memory, self._stream, capture_error_mode="thread_local"):
            return _Recording(graph, [slot, *slots], self._step(slot, slots))

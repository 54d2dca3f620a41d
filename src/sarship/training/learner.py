"""A network with everything that changes as it learns."""

import math
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext
from copy import deepcopy

import torch
from torch import Tensor, nn

from sarship.errors import SarshipError
from sarship.models.detector import Targets, Trainable, to_unit_range
from sarship.training.optimiser import Optimiser, learning_rate
from sarship.training.recipe import Recipe
from sarship.training.replay import Replayed

_MAX_GRADIENT_NORM = 10.0
_AVERAGED_SHARE = 0.05
"""The weights that are kept are a moving average over about this much of the run."""


def choose_device(name: str | None) -> torch.device:
    name = name or ("cuda" if torch.cuda.is_available() else "cpu")
    kind = name.partition(":")[0]
    if kind not in ("cpu", "cuda") or (kind == "cuda" and not torch.cuda.is_available()):
        raise SarshipError(f"PyTorch has no device '{name}' here; use cpu, or cuda with a GPU")
    return torch.device(name)


def _has_bfloat16(device: torch.device) -> bool:
    """Where it is emulated, bfloat16 is far slower than float32."""
    if device.type == "cuda":
        return bool(torch.cuda.is_bf16_supported(including_emulation=False))
    return bool(torch.cpu._is_avx512_bf16_supported())


@contextmanager
def _adopting_statistics(network: nn.Module) -> Iterator[None]:
    """A new batch norm assumes a variance of 1, which would outlast a short run and ruin it."""
    norms = [layer for layer in network.modules() if isinstance(layer, nn.BatchNorm2d)]
    momenta = {norm: norm.momentum for norm in norms if not norm.num_batches_tracked}
    for norm in momenta:
        norm.momentum = 1
    yield
    for norm, momentum in momenta.items():
        norm.momentum = momentum


class Learner[Network: Trainable](nn.Module):
    def __init__(self, network: Network, recipe: Recipe, device: torch.device) -> None:
        super().__init__()
        self._recipe, self._device = recipe, device
        self._mixed = recipe.mixed_precision and _has_bfloat16(device)
        self.live: Network = network.to(device, memory_format=torch.channels_last).train()  # type: ignore[call-overload]
        self.average: Network = deepcopy(self.live).eval().requires_grad_(False)
        dtype = torch.bfloat16 if self._mixed else torch.float32
        self.optimiser = Optimiser(self.live, recipe, dtype)
        pairs = zip(
            self.average.state_dict().values(), self.live.state_dict().values(), strict=True
        )
        averaged = [(slow, fast) for slow, fast in pairs if slow.is_floating_point()]
        self._slow, self._fast = zip(*averaged, strict=True)
        self._pull = torch.zeros((), device=device)
        is_replayed = device.type == "cuda" and network.has_fixed_shapes
        self._replayed = Replayed(self._update, device) if is_replayed else None

    @property
    def steps(self) -> int:
        return int(self.optimiser.steps)

    def step(self, images: Tensor, targets: Targets, progress: float) -> dict[str, float]:
        """Learn from one batch, `progress` of the way through the run. Returns the losses."""
        self.optimiser.advance(learning_rate(self._recipe, progress))
        self._pull.fill_(min(1.0, 1 / (_AVERAGED_SHARE * self.steps)))
        with _adopting_statistics(self.live) if self.steps == 1 else nullcontext():
            terms = (self._replayed or self._update)(images, targets)
        losses = dict(zip(terms, torch.stack(list(terms.values())).tolist(), strict=True))
        for name, loss in losses.items():
            if not math.isfinite(loss):
                raise SarshipError(
                    f"the {name} loss became {loss} at step {self.steps}; try a lower learning_rate"
                )
        return losses

    def _update(self, images: Tensor, targets: Targets) -> dict[str, Tensor]:
        images = to_unit_range(images.to(self._device, non_blocking=True))
        with torch.autocast(self._device.type, torch.bfloat16, enabled=self._mixed):
            losses = self.live.losses(
                images.to(memory_format=torch.channels_last), targets.to(self._device)
            )
        self.live.zero_grad()
        torch.autograd.backward(list(losses.values()))
        nn.utils.clip_grad_norm_(self.live.parameters(), _MAX_GRADIENT_NORM, foreach=True)
        self.optimiser.step()
        gaps = torch._foreach_sub(self._fast, self._slow)
        torch._foreach_add_(self._slow, torch._foreach_mul(gaps, self._pull))
        return {name: loss.detach() for name, loss in losses.items()}

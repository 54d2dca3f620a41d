"""The optimiser and its schedule."""

import math
from collections import defaultdict

import torch
from torch import Tensor, nn

from sarship.models.detector import Trainable
from sarship.training.recipe import Recipe

type Tensors = list[Tensor] | tuple[Tensor, ...]
_FIRST_RATE = 0.01
_SQUARE_MOMENTUM = 0.999


def learning_rate(recipe: Recipe, progress: float) -> float:
    """A short rise, then half a cosine or ten steps."""
    final = recipe.final_rate
    if recipe.decay == "steps":
        falling = math.pow(final, min(int(10 * progress), 9) / 9)
    else:
        falling = final + (1 - final) * (1 + math.cos(math.pi * progress)) / 2
    return recipe.learning_rate * min(1.0, progress / recipe.warm_up + _FIRST_RATE) * falling


class Optimiser(nn.Module):
    """SGD, or Muon (Jordan et al. 2024) for hidden weight matrices with AdamW for the rest.

    Its state is buffers, so a checkpoint stores it as plain named tensors.
    """

    steps: Tensor

    def __init__(self, model: Trainable, recipe: Recipe, dtype: torch.dtype) -> None:
        super().__init__()
        self._weights, self._recipe, self._dtype = list(model.parameters()), recipe, dtype
        outputs = {weight for layer in model.output_layers() for weight in layer.parameters()}
        self._hidden = {weight for weight in self._weights if _is_matrix(weight)} - outputs
        self._rates = self._weights[0].new_zeros(2)
        self.register_buffer("steps", torch.zeros((), dtype=torch.int64))
        for number, weight in enumerate(self._weights):
            self.register_buffer(f"mean{number}", torch.zeros_like(weight))
            if recipe.optimiser == "muon" and weight not in self._hidden:
                self.register_buffer(f"square{number}", torch.zeros_like(weight))

    def completed(self, state: dict[str, Tensor], prefix: str) -> dict[str, Tensor]:
        """With AdamW's state for the output layers, which a checkpoint of 0.2.0 may lack."""
        squares = (name for name, _ in self.named_buffers(prefix) if ".square" in name)
        means = {name: state.get(name.replace(".square", ".mean")) for name in squares}
        return {name: mean.square() for name, mean in means.items() if mean is not None} | state

    def advance(self, rate: float) -> None:
        """Begin a step. Its rates are tensors, so that a CUDA graph of `step` can follow them."""
        self.steps += 1
        steps, momentum = int(self.steps), self._recipe.momentum
        unbiased = math.sqrt(1 - _SQUARE_MOMENTUM**steps) / (1 - momentum**steps)
        self._rates.copy_(torch.tensor([rate, rate * unbiased]), non_blocking=True)

    @torch.no_grad()
    def step(self) -> None:
        """Each operation takes many weights at once: on a GPU, their number is the cost."""
        alike: dict[object, list[int]] = defaultdict(list)
        for number, weight in enumerate(self._weights):
            if weight.grad is not None:
                alike[weight.shape if weight in self._hidden else weight.ndim > 1].append(number)
        for numbers in alike.values():
            weights: list[Tensor] = [self._weights[number] for number in numbers]
            gradients = [weight.grad for weight in weights if weight.grad is not None]
            means = [self.get_buffer(f"mean{number}") for number in numbers]
            decay = self._recipe.weight_decay if weights[0].ndim > 1 else 0
            if self._recipe.optimiser == "sgd":
                updates = self._sgd(torch._foreach_add(gradients, weights, alpha=decay), means)
            else:
                if decay:
                    torch._foreach_mul_(weights, 1 - self._rates[0] * decay)
                torch._foreach_lerp_(means, gradients, 1 - self._recipe.momentum)
                if weights[0] in self._hidden:
                    updates = self._muon(gradients, means)
                else:
                    squares = [self.get_buffer(f"square{number}") for number in numbers]
                    updates = self._adam(gradients, means, squares)
            torch._foreach_sub_(weights, updates)

    def _sgd(self, gradients: Tensors, means: Tensors) -> Tensors:
        momentum = self._recipe.momentum
        torch._foreach_mul_(means, momentum)
        torch._foreach_add_(means, gradients)
        if self._recipe.nesterov:
            means = torch._foreach_add(gradients, means, alpha=momentum)
        return torch._foreach_mul(means, self._rates[0])

    def _adam(self, gradients: Tensors, means: Tensors, squares: Tensors) -> Tensors:
        fresh = torch._foreach_mul(gradients, gradients)
        torch._foreach_lerp_(squares, fresh, 1 - _SQUARE_MOMENTUM)
        spreads = torch._foreach_add(torch._foreach_sqrt(squares), 1e-8)
        return torch._foreach_mul(torch._foreach_div(means, spreads), self._rates[1])

    def _muon(self, gradients: Tensors, means: Tensors) -> Tensors:
        """For weights of one shape. They are taken with their channels last, as they are stored."""
        ahead = torch._foreach_lerp(gradients, means, self._recipe.momentum)
        stacked = torch.stack([each.movedim(1, -1) for each in ahead])
        matrices = stacked.flatten(2).to(self._dtype)
        # This scale gives the step AdamW's usual size, so one rate serves both.
        scale = 0.2 * math.sqrt(max(matrices.shape[1:]))
        stacked.copy_(_orthogonalised(matrices).reshape(stacked.shape)).mul_(self._rates[0] * scale)
        return stacked.movedim(-1, 2).unbind()


def _is_matrix(weight: Tensor) -> bool:
    """Stems and depthwise convolutions have too few inputs to orthogonalise."""
    return weight.ndim > 1 and min(weight.shape[:2]) > 8


def _orthogonalised(matrices: Tensor) -> Tensor:
    """Push every singular value of each of (N, rows, columns) towards 1, by Newton-Schulz steps."""
    if matrices.shape[1] > matrices.shape[2]:  # the same result, from the smaller Gram matrix
        return _orthogonalised(matrices.mT).mT
    matrices = matrices / (matrices.norm(dim=(1, 2), keepdim=True) + 1e-7)
    for _ in range(5):
        gram = matrices @ matrices.mT
        polynomial = torch.baddbmm(gram, gram, gram, beta=-4.775, alpha=2.0315)
        matrices = torch.baddbmm(matrices, polynomial, matrices, beta=3.4445)
    return matrices

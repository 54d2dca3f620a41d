from copy import deepcopy

import pytest
import torch

from sarship.models.design import Design
from sarship.models.registry import MODELS, build
from sarship.training.optimiser import Optimiser, learning_rate
from sarship.training.recipe import Recipe


@pytest.mark.parametrize("name", ["csef-net", "twc-net"])
def test_sgd_is_pytorchs(name):
    recipe, ours = Recipe.named(name), torch.nn.Linear(12, 12, bias=False)
    ours.output_layers = list
    theirs = deepcopy(ours)
    optimiser = Optimiser(ours, recipe, torch.float32)
    reference = torch.optim.SGD(
        theirs.parameters(), 0.1, recipe.momentum, weight_decay=5e-4, nesterov=recipe.nesterov
    )
    for gradient in torch.randn(5, 12, 12):
        ours.weight.grad, theirs.weight.grad = gradient.clone(), gradient.clone()
        optimiser.advance(0.1)
        optimiser.step()
        reference.step()
    assert torch.allclose(ours.weight, theirs.weight, atol=1e-6)


def test_muon_and_adamw_are_pytorchs():
    torch.manual_seed(0)
    ours = torch.nn.Sequential(*(torch.nn.Linear(*n) for n in ((12, 20), (12, 20), (20, 12))))
    ours.output_layers = list
    theirs, recipe = deepcopy(ours), Recipe()
    optimiser = Optimiser(ours, recipe, torch.bfloat16)
    matrices, biases = ([w for w in theirs.parameters() if w.ndim == n] for n in (2, 1))
    references = (
        torch.optim.Muon(matrices, 0.1, recipe.weight_decay, adjust_lr_fn="match_rms_adamw"),
        torch.optim.AdamW(biases, 0.1, (recipe.momentum, 0.999), weight_decay=0),
    )
    for _ in range(5):
        for one, other in zip(ours.parameters(), theirs.parameters(), strict=True):
            one.grad = torch.randn_like(one)
            other.grad = one.grad.clone()
        optimiser.advance(0.1)
        for each in (optimiser, *references):
            each.step()
    for one, other in zip(ours.parameters(), theirs.parameters(), strict=True):
        assert torch.allclose(one, other, atol=0.02 if one.ndim > 1 else 1e-5)


def test_the_papers_schedules():
    csef, twc = Recipe.named("csef-net"), Recipe.named("twc-net")
    assert [learning_rate(csef, at) for at in (0.5, 1)] == pytest.approx([0.0055, 0.001])
    rates = [learning_rate(twc, at) for at in (0.05, 0.15, 0.25)]
    assert rates == pytest.approx([1e-3, 8e-4, 6.4e-4], rel=1e-3)


@pytest.mark.parametrize("name", MODELS)
def test_muon_leaves_the_output_layers_to_adamw(name):
    model = build(name, 20, Design(0.25))
    state = Optimiser(model, Recipe(), torch.float32).state_dict()
    outputs = {weight for layer in model.output_layers() for weight in layer.parameters()}
    has_adamw = {w: f"square{n}" in state for n, w in enumerate(model.parameters())}
    assert outputs and all(has_adamw[weight] for weight in outputs)
    assert not all(has_adamw.values())

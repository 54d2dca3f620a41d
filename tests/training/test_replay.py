"""A step that a GPU replays has to be the step that a CPU runs."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from sarship.models.registry import MODELS, build
from sarship.training.learner import Learner
from sarship.training.recipe import Recipe
from tests.models.helpers import random_targets

FIXED = [name for name, each in MODELS.items() if each.network.has_fixed_shapes]


def learner_of(name, device="cpu"):
    torch.manual_seed(0)
    recipe = Recipe(learning_rate=1e-4, mixed_precision=False)
    return Learner(build(name, 2, width=0.125), recipe, torch.device(device))


@pytest.mark.parametrize("name", FIXED)
@pytest.mark.parametrize("count", [0, 9])
def test_padding_changes_no_loss(name, count):
    network, objects = build(name, 2, width=0.125).eval(), random_targets(0, 2, count, 2)
    images = torch.rand(2, 1, 128, 128)
    with torch.no_grad():
        plain, padded = (network.losses(images, each) for each in (objects, objects.padded(16)))
    torch.testing.assert_close(padded, plain)


class NothingFromTheHost(TorchDispatchMode):
    def __torch_dispatch__(self, operation, types, arguments=(), options=None):
        assert operation is not torch.ops.aten.lift_fresh.default
        return operation(*arguments, **options or {})


@pytest.mark.parametrize("name", FIXED)
def test_the_losses_never_read_a_value(name):
    """On the meta device there is none to read."""
    meta = torch.device("meta")
    network, objects = build(name, 2, width=0.125).to(meta), random_targets(0, 2, 9, 2).to(meta)
    images = torch.zeros(2, 1, 128, 128, device=meta)
    with NothingFromTheHost():
        assert all(loss.is_meta for loss in network.losses(images, objects).values())


@pytest.mark.skipif(not torch.cuda.is_available(), reason="needs a GPU")
@pytest.mark.parametrize("name", FIXED)
def test_replayed_steps_are_plain_steps(name):
    replayed, plain = learner_of(name, "cuda"), learner_of(name, "cuda")
    plain._replayed = None
    for step, count in enumerate([5, 12, 0, 9, 70, 3, 8]):
        batch = (255 * torch.rand(3, 1, 128, 128)).byte(), random_targets(step, 3, count, 2)
        ours, theirs = (each.step(*batch, step / 10) for each in (replayed, plain))
        assert ours == pytest.approx(theirs, rel=0.05, abs=1e-3)
    assert sum(map(bool, replayed._replayed._recordings.values())) == 2

import pytest
import torch

from sarship.models.assignment import assign
from sarship.models.design import Design
from sarship.models.detector import Targets
from sarship.models.losses import distance_iou_loss
from sarship.models.registry import MODELS, build


def targets(*boxes):
    zeros = torch.zeros(len(boxes), dtype=torch.int64)
    return Targets(zeros, torch.tensor(boxes, dtype=torch.float32).reshape(-1, 4), zeros)


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("objects", [targets(), targets([10, 10, 12, 11], [0, 20, 90, 60])])
def test_losses_have_finite_gradients(name, objects):
    model = build(name, 3, Design(width=0.125))
    sum(model.losses(torch.rand(2, 1, 64, 128), objects).values()).backward()
    assert all(parameter.grad.isfinite().all() for parameter in model.parameters())


@pytest.mark.parametrize(
    ("other", "expected"),
    [([0, 0, 2, 2], 0), ([1, 0, 3, 2], 2 / 3 + 1 / 13), ([4, 0, 6, 2], 1 + 16 / 40), ([1] * 4, 1)],
)
def test_distance_iou_loss(other, expected):
    box = torch.tensor(other, dtype=torch.float32, requires_grad=True)
    loss = distance_iou_loss(box, torch.tensor([0.0, 0, 2, 2]))
    loss.backward()
    assert loss.item() == pytest.approx(expected, abs=1e-5)
    assert box.grad.isfinite().all()


def test_a_ship_between_cells_gets_them_and_a_shared_cell_has_one_owner():
    points = (torch.cartesian_prod(torch.arange(4), torch.arange(4)) + 0.5) * 8
    boxes = torch.cat([points - 6, points + 6], dim=1)[None]
    objects = targets([7, 7, 9, 9], [9, 9, 24, 23])
    chosen = assign(boxes, torch.full((1, 16, 1), 0.5), points, 8, objects)
    assert (chosen.quality > 0).any(dim=1).all()
    cells = chosen.places[chosen.quality > 0]
    assert len(cells.unique()) == len(cells)

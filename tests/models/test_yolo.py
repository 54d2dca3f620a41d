"""CSEF-Net's parts against values worked out from the paper's equations."""

from math import atan, exp, pi, sqrt

import pytest
import torch

from sarship.models.design import Design
from sarship.models.detector import Targets
from sarship.models.registry import build, size
from sarship.models.yolo.assignment import candidates, transport
from sarship.models.yolo.attention import ECA, MCCA
from sarship.models.yolo.backbone import ERFM
from sarship.models.yolo.box_loss import BoxLoss
from sarship.models.yolo.head import ANCHORS, Head
from sarship.models.yolo.layers import DBS, PBS
from sarship.models.yolo.neck import EDS, WeightedSum
from tests.models.helpers import random_targets

# They share 3 × 1 of 4 × 2 and 4 × 4, inside 5 × 5, with centres 1 and 2 apart.
BOX, TRUTH = torch.tensor([[0.0, 0, 4, 2]]), torch.tensor([[1.0, 1, 5, 5]])
IOU_LOSS = 1 - 3 / 21
V = 4 / pi**2 * (atan(1) - atan(2)) ** 2
WIOU1 = exp(5 / 50) * IOU_LOSS
NWD = 1 - exp(-sqrt(1 + 4 + 0 + 1) / 12.8)
EXPECTED = {
    "ciou": IOU_LOSS + 5 / 50 + V**2 / (IOU_LOSS + V),
    "eiou": IOU_LOSS + 5 / 50 + 0 + 4 / 25,
    # Λ = sin 2α = 0.8
    "siou": IOU_LOSS + (2 - exp(-1.2 / 25) - exp(-1.2 * 4 / 25) + (1 - exp(-0.5)) ** 4) / 2,
    "wiou1": WIOU1,
    # The running mean starts at 1, so β is the IoU loss.
    "wiou2": sqrt(IOU_LOSS) * WIOU1,
    "wiou3": IOU_LOSS / (3 * 1.9 ** (IOU_LOSS - 3)) * WIOU1,
}


@pytest.mark.parametrize("name", ["ciou", "eiou", "siou", "wiou1", "wiou2", "wiou3"])
@pytest.mark.parametrize("weight", [0, 0.7, 1])
def test_box_losses(name, weight):
    expected = weight * NWD + (1 - weight) * EXPECTED[name]
    assert BoxLoss(name, weight).eval()(BOX, TRUTH).item() == pytest.approx(expected, abs=1e-5)


@pytest.mark.parametrize("name", ["ciou", "eiou", "siou", "wiou1", "wiou2", "wiou3"])
def test_identical_disjoint_and_empty_boxes_have_finite_gradients(name):
    boxes = torch.tensor([[1.0, 1, 5, 5], [50, 50, 60, 70], [3, 3, 3, 3], [2, 2, 2, 2]])
    truths = torch.cat([TRUTH.repeat(3, 1), boxes[3:]])
    losses = BoxLoss(name, 0.7)(boxes.requires_grad_(), truths)
    losses.sum().backward()
    assert losses[0].item() == pytest.approx(0, abs=1e-3)
    assert losses.isfinite().all() and boxes.grad.isfinite().all()


def test_wise_iou_tracks_the_mean_loss():
    loss = BoxLoss("wiou2", 0)
    for _ in range(10):
        value = loss(BOX, TRUTH)
    assert value.item() == pytest.approx(WIOU1, abs=1e-4)


@pytest.mark.parametrize(
    ("name", "published"), [("csef-net", (37.3e6, 104.1e9)), ("yolov7", (37.1e6, 105.1e9))]
)
def test_sizes_are_as_published(name, published):
    assert size(name) == pytest.approx(published, rel=0.03)


@pytest.mark.parametrize("backbone", ["elan", "erfbnet"])
@pytest.mark.parametrize("neck", ["panet", "ehfnet"])
def test_backbone_and_neck_are_independent(backbone, neck):
    model = build("yolov7", 2, Design(0.125, backbone, neck))
    kinds = [type(module) for module in model.modules()]
    assert (kinds.count(ERFM), kinds.count(MCCA)) == ((4, 2) if backbone == "erfbnet" else (0, 0))
    assert kinds.count(WeightedSum) == kinds.count(ECA) == (2 if neck == "ehfnet" else 0)
    probabilities = model.decode(model.levels(torch.rand(1, 1, 64, 96)))[1]
    assert probabilities.shape == (1, 3 * (96 + 24 + 6), 2)


def zeroed(module):
    for weight in module.parameters():
        torch.nn.init.zeros_(weight)
    return module.eval()


@pytest.mark.parametrize(("summed", "gain"), [(True, 3 / 2), (False, 1 / 8)])
def test_mcca_combines_three_weights(summed, gain):
    features = torch.rand(2, 16, 3, 5)
    assert torch.allclose(zeroed(MCCA(16, summed))(features), gain * features)


def test_eca_weighs_a_channel_by_its_neighbours():
    eca = ECA(8)
    eca.across.conv.weight.data = torch.tensor([[[1.0, 0, 0]]])
    features = torch.arange(8.0).reshape(1, 8, 1, 1).expand(1, 8, 2, 2)
    assert eca(features)[0, 3, 0, 0].item() == pytest.approx(3 / (1 + exp(-2)))
    assert ECA(512).across.conv.kernel_size == (5,)


def test_weighted_fusion():
    fusion = WeightedSum()
    fusion.weights.data = torch.tensor([3.0, 1.0])
    assert fusion(torch.tensor(2.0), torch.tensor(10.0)).item() == pytest.approx(16 / 4.0001)


def test_light_convolutions_cost_what_the_paper_says():
    def weights(module):
        return sum(p.numel() for p in module.parameters() if p.ndim == 4) / (64 * 64 * 9)

    assert weights(PBS(64)) == 1 / 16
    assert weights(DBS(64)) == pytest.approx(1 / 64 + 1 / 9)  # equation 1


def test_erfm_sees_17_pixels_and_eds_sees_every_pixel():
    features = torch.rand(1, 8, 24, 24, requires_grad=True)
    ERFM(8, 8, 8).eval()(features)[0, :, 12, 12].sum().backward()
    seen = features.grad[0, :, 12].any(0).nonzero()
    assert (seen.min(), seen.max()) == (4, 20)
    features.grad = None
    EDS(8, 16).eval()[0](features).sum().backward()
    assert features.grad.all()


def test_a_silent_head_predicts_its_anchors_at_the_cell_centres():
    level = zeroed(Head(8, 1, 16))(torch.rand(1, 8, 2, 3))
    assert level.boxes[0, 1, 1, 2].tolist() == [40 - 38, 24 - 27.5, 40 + 38, 24 + 27.5]


def test_candidates_are_three_cells_of_each_anchor_that_fits():
    levels = [
        Head(8, 1, stride)(torch.rand(2, 8, 64 // stride, 64 // stride)) for stride in ANCHORS
    ]
    # 6 × 6 pixels, centred in the upper right of the cell at column 2, row 3: only 12 × 16 fits.
    box, first, second = torch.tensor([[20.0, 22, 26, 28]]), torch.tensor([0]), torch.tensor([1])
    places = [2 * 8 + 2, 3 * 8 + 2, 3 * 8 + 3]
    for image in (first, second):
        found = candidates(levels, Targets(image, box, first)).nonzero().tolist()
        assert found == [[image, place] for place in places]


def pairs(assignment):
    objects, ranks = assignment.quality.nonzero(as_tuple=True)
    return set(zip(objects.tolist(), assignment.places[objects, ranks].tolist(), strict=True))


def test_an_object_takes_as_many_candidates_as_their_ious_sum_to():
    boxes = torch.tensor([[[0.0, 0, 10, 5], [0, 0, 10, 9], [0, 0, 10, 8], [50, 50, 52, 52]]])
    truths, zeros = torch.tensor([[0.0, 0, 10, 10], [50, 50, 60, 60]]), torch.zeros(2, dtype=int)
    near, probabilities = torch.ones(1, 4, dtype=bool), torch.full((1, 4, 1), 0.5)
    chosen = transport(near, boxes, probabilities, Targets(zeros, truths, zeros))
    assert pairs(chosen) == {(0, 1), (0, 2), (1, 3)}


@pytest.mark.parametrize("seed", range(5))
def test_assigning_a_batch_is_assigning_each_of_its_images(seed):
    objects = random_targets(seed, images=3, count=12, classes=2)
    boxes = random_targets(seed + 100, images=1, count=300, classes=1).boxes.reshape(3, 100, 4)
    predictions, apart = (torch.rand(3, 100) < 0.7, boxes, torch.rand(3, 100, 2)), set()
    for image in objects.images.unique().tolist():
        own = (objects.images == image).nonzero()[:, 0]
        alone = Targets(0 * own, objects.boxes[own], objects.classes[own])
        chosen = transport(*(part[image, None] for part in predictions), alone)
        apart |= {(int(own[number]), 100 * image + place) for number, place in pairs(chosen)}
    assert pairs(transport(*predictions, objects)) == apart


def test_the_objectness_loss_does_not_shrink_with_the_crop():
    model = build("yolov7", 1, Design(0.125)).eval()
    nothing = random_targets(0, images=1, count=0, classes=1)
    small, large = (model.losses(torch.zeros(1, 1, n, n), nothing)["object"] for n in (64, 256))
    assert small.item() == pytest.approx(large.item(), rel=0.01)

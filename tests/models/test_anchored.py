import math

import pytest
import torch
from torchvision.models.detection.anchor_utils import AnchorGenerator
from torchvision.models.detection.image_list import ImageList
from torchvision.ops import box_iou

from sarship.models.anchored.adapter import Anchors
from sarship.models.anchored.retina import match
from sarship.models.anchored.twc_net import Body, TwoWay
from sarship.models.design import Design
from sarship.models.detector import Targets
from sarship.models.registry import build, size
from tests.models.helpers import random_targets


@pytest.mark.parametrize(("name", "published"), [("twc-net", 26.36e6), ("faster-rcnn", 41.35e6)])
def test_the_published_size(name, published):
    assert size(name).parameters == pytest.approx(published, rel=0.01)


def test_the_stages_have_the_published_shapes_and_size():
    with torch.device("meta"):
        body = Body(Design())
        ways = (body.stem(torch.zeros(1, 1, 600, 600)),) * 2
        shapes = [(ways := stage(*ways))[1].shape[1:3] for stage in body.stages]
    assert shapes == [(64, 75), (128, 75), (256, 38), (512, 19), (1024, 10), (2048, 5)]
    assert sum(w.numel() for w in body.parameters()) == pytest.approx(19.54e6, rel=0.01)


def test_a_stage_adds_the_convolved_way_to_the_downsampled_one():
    stage, top, bottom = TwoWay(8, 16, 2).eval(), torch.rand(1, 8, 6, 6), torch.rand(1, 8, 6, 6)
    convolved, combined = stage(top, bottom)
    assert torch.equal(
        combined, (stage.downsample(top[..., ::2, ::2]) + stage.convolve(bottom)).relu()
    )
    assert torch.equal(convolved, stage.convolve(bottom).relu())


@pytest.mark.parametrize(("offset", "smooth_l1"), [(0.2, 0.125), (1.2, 2.5)])
def test_the_focal_and_smooth_l1_losses(offset, smooth_l1):
    anchors = torch.tensor([[0.0, 0, 32, 32], [100, 100, 132, 132]])
    logits = torch.tensor([[[0.8], [0.3]]]).logit()
    offsets = torch.tensor([[[offset, 0, 0, 0], [9, 9, 9, 9]]])
    objects = Targets(torch.tensor([0]), anchors[:1], torch.tensor([0]))
    losses = build("twc-net", 1, Design(0.125)).head_losses(logits, offsets, anchors, objects)
    focal = -0.25 * 0.2**2 * math.log(0.8) - 0.75 * 0.3**2 * math.log(0.7)
    assert losses["classification"].item() == pytest.approx(focal, rel=1e-4)
    assert losses["bbox_regression"].item() == pytest.approx(smooth_l1)


@pytest.mark.parametrize("seed", range(5))
def test_matching_a_batch_is_torchvisions_matching_of_each_image(seed):
    model, objects = build("retinanet", 1, Design(0.125)), random_targets(seed, 3, 12, 1)
    anchors = model.anchors(model.levels(torch.zeros(2, 1, 128, 128)))
    for image, owners in enumerate(match(anchors, objects, 3)):
        own = (objects.images == image).nonzero()[:, 0]
        if not len(own):
            assert (owners == -1).all()
            continue
        overlap = box_iou(objects.boxes[own], anchors)
        theirs = model.network.proposal_matcher(overlap)
        assert torch.equal(owners.clamp(max=0), theirs.clamp(max=0))
        # Below that, torchvision can give one object's best anchor to another.
        fitting = (overlap.amax(0) >= 0.5).nonzero()
        assert torch.equal(owners[fitting], own[theirs[fitting]])


@pytest.mark.parametrize("box", [[41.0, 50, 46, 61], [30.0, 20, 39, 90]])
def test_a_small_or_slender_ship_can_be_given_more_anchors(box):
    model = build("twc-net", 1, Design(0.125))
    anchors = model.anchors(model.levels(torch.zeros(2, 1, 128, 128)))
    ship = Targets(torch.tensor([0]), torch.tensor([box]), torch.tensor([0]))
    usual, more = (match(anchors, ship, 1, fewest)[0] == 0 for fewest in (1, 8))
    overlap = box_iou(ship.boxes, anchors)[0]
    assert more.sum() >= 8 and more[usual].all() and overlap[more].min() > overlap[~more].max()


def test_anchors_are_torchvisions_where_the_strides_divide_the_image():
    levels = [torch.zeros(1, 1, 8, 12), torch.zeros(1, 1, 4, 6)]
    sizes, images = [(32, 40), (64, 80)], ImageList(torch.zeros(1, 1, 64, 96), [(64, 96)])
    (theirs,) = AnchorGenerator(sizes, [(0.5, 1, 2)] * 2)(images, levels)
    assert torch.equal(Anchors.of_sizes([8, 16], sizes).over(levels), theirs)


@pytest.mark.parametrize("name", ["twc-net", "retinanet", "ssd", "faster-rcnn"])
def test_each_class_gets_a_probability(name):
    model, images = build(name, 20, Design(0.125)), torch.rand(2, 1, 128, 64)
    objects = Targets(torch.tensor([1]), torch.tensor([[8.0, 8, 40, 40]]), torch.tensor([19]))
    assert all(loss.isfinite() for loss in model.losses(images, objects).values())
    boxes, probabilities = model.eval().decode(model.levels(images))
    assert probabilities.shape == (2, boxes.shape[1], 20)

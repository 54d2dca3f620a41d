"""Detectors and blocks by name. The command line, the recipes and the tests all go by this."""

import runpy
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal, NamedTuple

import msgspec
import torch
from torch import nn
from torch.utils.flop_counter import FlopCounterMode

from sarship.errors import SarshipError, blaming
from sarship.models.design import Design
from sarship.models.detector import Detector

type Kind = Literal["model", "backbone", "attention", "box_loss"]


class Architecture(NamedTuple):
    network: type[Detector]
    design: Design


MODELS: dict[str, Architecture] = {}
_BLOCKS: dict[str, dict[str, Any]] = {"backbone": {}, "attention": {}, "box_loss": {}}


def register[T](name: str, kind: Kind = "model", design: Design = Design()) -> Callable[[T], T]:  # noqa: B008
    """A decorator that gives a network or a block a name, by which recipes can ask for it.

    Args:
        name: For `model = ` in a recipe, or for the `[design]` setting that `kind` names.
        kind: What it is, and so how it is called.

            - `model`: a subclass of Detector, made as `Class(classes, design)`.
            - `backbone`: a stage's block in the YOLO networks, made as `Class(inputs, inner,
              outputs)`, from (B, inputs, H, W) to (B, outputs, H, W).
            - `attention`: what takes MCCA's place, made as `Class(channels)`, from (B, channels,
              H, W) to the same.
            - `box_loss`: a function from predicted and true boxes, both (N, 4), to (N,).
        design: For a model, the settings that it has unless a recipe changes them.
    """
    if kind not in ("model", *_BLOCKS):
        raise SarshipError(f"there is no kind '{kind}', only model, {', '.join(_BLOCKS)}")

    def registered(made: Any) -> Any:
        if kind == "model":
            MODELS[name] = Architecture(made, design)
        else:
            _BLOCKS[kind][name] = made
        return made

    return registered


def load_plugin(file: Path) -> None:
    """Run a researcher's own file, for what it registers. A run folder never asks for this."""
    with blaming(file, OSError):
        runpy.run_path(str(file))


def block(kind: Kind, name: str) -> Any:
    return _named(_BLOCKS[kind], kind, name)


def architecture(name: str) -> Architecture:
    return _named(MODELS, "model", name)


def _named[T](known: dict[str, T], kind: str, name: str) -> T:
    if name not in known:
        choices = f"only {', '.join(known)}; --plugin FILE adds your own"
        raise SarshipError(f"there is no {kind} named '{name}', {choices}")
    return known[name]


def build(name: str, classes: int = 1, design: Design = Design(), **settings: Any) -> Detector:  # noqa: B008
    """A new network, with random weights.

    Args:
        name: One of MODELS.
        classes: How many kinds of object it tells apart.
        design: Its shape, where that is not to be the published one.
        **settings: Fields of Design, such as `width=0.25`, which go over `design`.

    Returns:
        A Detector. Called on uint8 images (B, 1, H, W), it gives boxes (B, N, 4), scores (B, N)
        and classes (B, N).
    """
    network, defaults = architecture(name)
    with blaming("design", msgspec.ValidationError):
        design = msgspec.convert(design.as_dict() | settings, Design)
    if unknown := design.as_dict().keys() - network.settings:
        known = ", ".join(sorted(network.settings))
        raise SarshipError(
            f"the model '{name}' has no [design] setting {min(unknown)}, only {known}"
        )
    return network(classes, design.over(defaults))


class Size(NamedTuple):
    parameters: int
    flops: int
    """Twice the multiply-adds of the convolutions and linear layers, for one image."""


def size(name: str, design: Design = Design()) -> Size:  # noqa: B008
    with torch.device("meta"):  # shapes alone, with no arithmetic
        return measured(build(name, 1, design))


def measured(network: nn.Module, side: int = 640) -> Size:
    """Of a network on the meta device."""
    with torch.device("meta"), FlopCounterMode(display=False) as counter:
        network.eval()(torch.zeros(1, 1, side, side))
    return Size(sum(weight.numel() for weight in network.parameters()), counter.get_total_flops())

"""Every setting of a training run."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

import msgspec
from msgspec import Meta

from sarship.errors import blaming
from sarship.models.design import Design
from sarship.versions import Versioned, decode_versioned

type Share = Annotated[float, Meta(ge=0, le=1)]
type Positive = Annotated[float, Meta(gt=0)]
type Count = Annotated[int, Meta(gt=0)]
_RECIPES = Path(__file__).parents[1] / "data" / "recipes"


class Augmentation(msgspec.Struct, frozen=True, forbid_unknown_fields=True):
    zoom: tuple[Positive, Positive] = (0.6, 1.7)
    turn: bool = True
    """Whether crops get quarter turns. Half are mirrored in any case."""
    rotate: Share = 0.3
    """The share of crops at any angle, if their ships have outlines."""
    near_ship: Share = 0.8
    mosaic: Share = 0.3
    """The share of crops that are four images side by side."""
    wide: Share = 0.0
    """The share of steps on fewer crops, of two or three times the side.

    In small crops the coarsest levels have only edge cells, and then fail on whole pictures.
    """
    mixup: Share = 0.0
    """The share of crops that are two laid over each other."""
    photometric: Share = 0.4
    """How much gain, gamma and speckle vary."""
    clutter_weight: Positive = 4.0
    """How much more often images with land or other clutter are drawn."""
    crowd_exponent: Share = 0.3
    """An image is drawn in proportion to its number of objects, to this power."""


class Recipe(Versioned, frozen=True, kw_only=True):
    dataset: str = ""
    model: str = "default"
    design: Design = Design()
    init: str | None = None
    """A shipped model's name, or a run folder, whose weights to start from."""
    keep_init: Share = 0.0
    """How far back towards those the weights are drawn at the end, so that less is forgotten."""
    seed: Annotated[int, Meta(ge=0)] = 0

    epochs: Count | None = None
    """An epoch is as many crops as there are training images, and at least one batch."""
    minutes: Positive | None = None
    """With both budgets, the run ends when the first is spent; with neither, at 300 epochs."""
    batch_size: Count = 32
    crop_size: Annotated[int, Meta(ge=64, multiple_of=32)] = 256
    image_size: Count | None = None
    """Resize chips of unknown scale so that their longer side is this, as the papers do."""

    optimiser: Literal["muon", "sgd"] = "muon"
    momentum: Annotated[float, Meta(gt=0, lt=1)] = 0.95
    nesterov: bool = False
    """For SGD."""
    learning_rate: Positive = 4e-3
    warm_up: Annotated[float, Meta(gt=0, le=1)] = 0.04
    """The share of the run over which the rate rises."""
    decay: Literal["cosine", "steps"] = "cosine"
    """How the rate then falls: smoothly, or by one factor after each tenth of the run."""
    final_rate: Share = 0.01
    """The share of the rate that is left at the end."""
    weight_decay: Annotated[float, Meta(ge=0)] = 0.05
    mixed_precision: bool = True

    validation_share: Annotated[float, Meta(ge=0, lt=1)] = 0.1
    """Held out of the training split, unless the data set has a validation split."""
    min_score: Share | None = None
    """The model's score threshold. By default, the one with the best F1 on validation data."""
    test_time_augmentation: bool | None = None
    """Whether detection runs each find again, turned and resized. By default, the network's way."""
    simulated_images: Annotated[int, Meta(ge=0)] = 0
    simulated_share: Share = 0.15
    """The share of crops that come from those images, if there are any."""
    pasted_ships: bool = False
    """Whether those images have the training set's own ships, which need outlines."""
    land: str | None = None
    """A folder of pictures with no ships. They are learnt from, and are those images' land."""
    land_share: Share = 0.05
    augmentation: Augmentation = Augmentation()

    @classmethod
    def named(cls, name: str | Path) -> Self:
        """A file, or one of the package's own recipes."""
        own = {path.stem: path for path in _RECIPES.glob("*.toml")}
        return cls.load(Path(name) if Path(name).is_file() else own.get(str(name), Path(name)))

    @classmethod
    def load(cls, path: Path) -> Self:
        with blaming(path, OSError, UnicodeError):
            return decode_versioned(path.read_text("utf-8-sig"), cls, path, msgspec.toml.decode)

    def as_toml(self) -> bytes:
        fields = msgspec.to_builtins(self)
        return msgspec.toml.encode({k: v for k, v in fields.items() if v is not None})

    def changed(self, **changes: Any) -> Self:
        """A copy with these settings, which are checked as a file's are."""
        with blaming("recipe", msgspec.ValidationError):
            return msgspec.convert(
                msgspec.to_builtins(self) | msgspec.to_builtins(changes), type(self)
            )

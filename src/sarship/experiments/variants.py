"""The networks that the experiments train."""

import hashlib
import json
from dataclasses import dataclass
from typing import Any

import msgspec

from sarship.experiments import Budget
from sarship.models.design import Design
from sarship.models.registry import architecture
from sarship.training.recipe import Recipe

_YOLO_RATES = {Budget.NARROW: 0.008, Budget.FAST: 0.004}
_YOLO_DESIGN = {"anchor_scale": 0.6}
_RETINA_DESIGN = {"anchor_scale": 0.5, "min_anchors": 8}
"""These were chosen on validation data. Heads without batch norm diverge at the YOLOs' rate."""


@dataclass(frozen=True)
class Variant:
    model: str
    design: Design = Design()  # noqa: RUF009  # it is frozen
    seed: int = 0
    changes: str = "{}"
    """Any other settings of its recipe, as JSON, which can be hashed."""
    is_shipped: bool = False
    """Whether the model of that name in the package stands for it, and it is not trained."""

    @property
    def name(self) -> str:
        parts = [self.model, *(f"{name}={value}" for name, value in self.design.as_dict().items())]
        parts += [hashlib.sha256(self.changes.encode()).hexdigest()[:8]] * (self.changes != "{}")
        return ",".join([*parts, *([f"seed={self.seed}"] if self.seed else [])])

    def recipe(self, budget: Budget) -> Recipe:
        """On the papers' budget, all but the YOLO networks train as TWC-Net does."""
        settings = architecture(self.model).network.settings
        is_yolo = "neck" in settings
        paper = "csef-net" if is_yolo else "twc-net"
        base = Recipe.named(paper if budget is Budget.PAPER else budget.value)
        design: dict[str, Any] = base.design.as_dict()
        if budget is not Budget.PAPER:
            if self.model == CONTROL.model:  # which is small already
                base, design = base.changed(learning_rate=Recipe().learning_rate), {}
            elif is_yolo:
                base, design = (
                    base.changed(learning_rate=_YOLO_RATES[budget]),
                    design | _YOLO_DESIGN,
                )
            elif settings.issuperset(_RETINA_DESIGN):
                design |= _RETINA_DESIGN
            if self.model == TWC_NET.model:  # a quarter of its first layers would be 8 channels
                design["min_channels"] = 64
        changes = json.loads(self.changes)
        design |= self.design.as_dict() | changes.pop("design", {})
        augmentation = msgspec.to_builtins(base.augmentation) | changes.pop("augmentation", {})
        return base.changed(
            **changes
            | {
                "model": self.model,
                "design": design,
                "seed": self.seed,
                "augmentation": augmentation,
            }
        )


CONTROL, SHIPPED = Variant("default"), Variant("default", is_shipped=True)
CSEF_NET, YOLOV7, TWC_NET = Variant("csef-net"), Variant("yolov7"), Variant("twc-net")
FASTER_RCNN, RETINANET, SSD = Variant("faster-rcnn"), Variant("retinanet"), Variant("ssd")

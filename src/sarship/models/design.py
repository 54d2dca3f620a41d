"""The settings that shape a network, as a recipe's [design] table has them."""

from typing import Annotated, Any, Literal

import msgspec
from msgspec import Meta


class Design(msgspec.Struct, frozen=True, forbid_unknown_fields=True, omit_defaults=True):
    """A recipe's `[design]` table. None leaves a setting as the model has it."""

    width: Annotated[float, Meta(gt=0)] = 1.0
    """Multiplies every layer's channels."""
    backbone: str | None = None
    """`erfbnet`, `elan`, or a registered block."""
    neck: Literal["panet", "ehfnet"] | None = None
    attention: str | None = None
    """MCCA's weights as a `product`, as in the paper's text, or a `sum`; or a registered block."""
    box_loss: str | None = None
    """`ciou`, `eiou`, `siou`, `wiou1`, `wiou2`, `wiou3`, or a registered function."""
    nwd_weight: Annotated[float, Meta(ge=0, le=1)] | None = None
    """λ1 of equation 27. The IoU loss gets the rest."""
    min_channels: Annotated[int, Meta(gt=0, multiple_of=8)] | None = None
    """`width` narrows no layer below this, since the first layers have few channels to spare."""
    anchor_scale: Annotated[float, Meta(gt=0)] | None = None
    """Multiplies the anchors' sizes, which are made for photographs of 600 pixels or more."""
    min_anchors: Annotated[int, Meta(gt=0, le=36)] | None = None
    """How many learn each object at least. With one, a ship smaller than all of them scores low."""

    def channels(self, full: int) -> int:
        return max(8, min(full, self.min_channels or 0), round(full * self.width / 8) * 8)

    def as_dict(self) -> dict[str, Any]:
        """The settings that are set."""
        return dict(msgspec.to_builtins(self))

    def over(self, defaults: Design) -> Design:
        return msgspec.structs.replace(defaults, **self.as_dict())

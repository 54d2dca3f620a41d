"""Which detection goes with which track."""

from dataclasses import dataclass

import lap
import numpy as np

from sarship.arrays import Floats, Ints
from sarship.imagery.earth import neighbours
from sarship.results.ship import Reason, Ship

BASE_ERROR_M = 70
_ERROR_PER_LENGTH = 0.2
"""The antenna is on the bridge, not amidships."""
_GATE = 3
_CLOSE_CALL = 2.0
"""Another pairing that costs less than this much more is nearly as likely."""


@dataclass(frozen=True)
class Pairs:
    """Every detection and track that are near enough to be one ship."""

    ships: Ints
    tracks: Ints
    metres: Floats
    costs: Floats

    @classmethod
    def of(
        cls, ships: list[Ship], seen: Floats, expected: Floats, errors: Floats, reported: Floats
    ) -> Pairs:
        """`errors` are those of the tracks' `expected` places, and `reported` their lengths."""
        lengths = np.array([ship.length_m or 0 for ship in ships])
        reasons = np.array([ship.rejected or "" for ship in ships], str)
        widest = BASE_ERROR_M + _ERROR_PER_LENGTH * lengths.max(initial=0) + errors
        track, ship, metres = neighbours(expected, seen, _GATE * widest)
        spread = BASE_ERROR_M + _ERROR_PER_LENGTH * lengths[ship] + errors[track]
        # What a rule is against needs a closer fit, and a ghost or a sidelobe the closest.
        gates = [_GATE * spread, 2 * spread, np.zeros_like(spread)]
        gate = np.select(
            [reasons[ship] == r for r in ("", Reason.STRUCTURE, Reason.LAND)],
            gates,
            2 * BASE_ERROR_M,
        )
        unlike = np.nan_to_num(
            np.abs(reported[track] - lengths[ship]) / (25 + 0.15 * lengths[ship]), nan=1
        )
        costs = (metres / spread) ** 2 / 2 + 2 * np.log(spread / BASE_ERROR_M) + np.log1p(unlike**2)
        costs += _CLOSE_CALL * (reasons[ship] != "")
        near = metres < gate
        return cls(ship[near], track[near], metres[near], costs[near])

    def assigned(self) -> dict[int, int]:
        """Each matched detection's pair, at the least cost overall."""
        contested = (np.bincount(self.ships)[self.ships] > 1) | (
            np.bincount(self.tracks)[self.tracks] > 1
        )
        chosen, open_pairs = np.flatnonzero(~contested).tolist(), np.flatnonzero(contested)
        if len(open_pairs):
            rows, cols = (
                np.unique(side[open_pairs], return_inverse=True)[1]
                for side in (self.ships, self.tracks)
            )
            pair_at = np.full((rows.max() + 1, cols.max() + 1), -1)
            pair_at[rows, cols] = open_pairs
            # Leaving both unmatched costs little more than the worst pair. More, and one dark
            # ship would push a whole anchorage's identities along to make room for itself.
            limit = max(float(self.costs.max()) + 0.1, 10)
            costs = np.where(pair_at < 0, 2 * limit, self.costs[pair_at])
            columns = lap.lapjv(costs, extend_cost=True, cost_limit=limit)[1]
            chosen += pair_at[columns >= 0, columns[columns >= 0]].tolist()
        return {int(self.ships[pair]): pair for pair in chosen}

    def rivals(self, pair: int) -> tuple[Ints, bool]:
        """The detection's other pairs that fit nearly as well, and whether the track has any."""
        close = self.costs < self.costs[pair] + _CLOSE_CALL
        close[pair] = False
        others = np.flatnonzero(close & (self.ships == self.ships[pair]))
        return others, bool((close & (self.tracks == self.tracks[pair])).any())

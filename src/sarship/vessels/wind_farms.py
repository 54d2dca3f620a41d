"""Telling turbines from ships in one image. They are alike, small, and stand in even rows.

Boats that keep their distance fall into a short row now and then, so a farm is where a row is too
long and even for chance. In it and round it, each target is weighed on its place and its look.
"""

import numpy as np

from sarship.arrays import Floats, Ints, Mask
from sarship.boxes import XYXY, sizes
from sarship.imagery.earth import neighbours

CLOSEST_M, REACH_M = 270, 2800
"""Between one turbine and the next. What is further than that from all of a farm has no say."""
LONGEST_M = 150
"""Of a turbine's echo, with its blades and its reflection in the sea."""
_VOTERS, _STEPS = 12, 14
_KINDS_OF_ROW = (0.4, 0.01, 0.003), (0.25, 0.1, 0.03), (0.35, 0.12, 0.13)
"""Straight and even, straight, and curved: the share of steps, and how much each differs from the
last, along and aside, in steps."""
_PAST_CHANCE = 10.5
"""One in some 300 random fleets of 200 boats has a row with such odds."""
_SLACK_M, _ALONG, _ASIDE = 20, 0.14, 0.07
"""How far a turbine may be from the middle of two others: rows are straighter than even."""
_ALIKE = 1.2, 0.08
"""What turbines of one kind differ by, in decibels and in the logarithm of length."""
_TWINS, _UNKNOWN = 3, 50
_WEIGHTS, _DOUBTED = np.array([1.69, 0.71, 1.8, 3.38]), 0.6
"""Of what `_doubts` gives, by logistic regression on half of the benchmark's farms."""
_SUPPORT = 0.5
_TWIN_SHARE, _MOST_SPREAD, _USUAL_M = 0.12, 2, 100
"""Most turbines have this share of their farm within so many times _ALIKE, and are no longer."""
_WIDEST_BOX_M = 260


def may_be_turbines(boxes: XYXY, pixel_size: tuple[float, float]) -> Mask:
    """Before anything is measured."""
    return np.asarray((sizes(boxes) * pixel_size).max(axis=1) <= _WIDEST_BOX_M)


def are_turbines(places: Floats, lengths: Floats, decibels: Floats) -> Mask:
    """For targets with places (N, 3) and lengths in metres, and energies in any decibels."""
    small = np.flatnonzero(lengths <= LONGEST_M)
    crowded = neighbours(places[small], places[small], np.full(len(small), CLOSEST_M))[0]
    small = small[np.bincount(crowded, minlength=len(small)) <= 2]  # itself, and one service boat
    near, metres = _nearest(places[small])
    is_there = np.isfinite(metres)
    looks = np.column_stack([decibels, np.log(lengths)])[small] / _ALIKE
    unlike = _unlike(looks, near, metres)

    in_farm = _row_odds(places[small], near, metres) > _PAST_CHANCE
    for _ in range(_STEPS):
        in_farm |= (in_farm[near] & is_there).any(axis=1)
    fits = in_farm & (_doubts(places[small], unlike, near, metres) @ _WEIGHTS < _DOUBTED)
    # Some boats of any fleet fit by chance, but in a farm most targets do.
    support = (fits[near] & is_there).sum(axis=1) >= _SUPPORT * is_there.sum(axis=1)
    fits, groups = fits & support, _groups(near)
    for group in np.unique(groups[fits]):
        members = fits & (groups == group)
        fits[members] = _is_of_a_kind(looks[members], lengths[small][members])
    return np.isin(np.arange(len(places)), small[fits])


def _groups(near: Ints) -> Ints:
    """A number for each, which it shares with all that a chain of neighbours joins it to."""
    groups = np.arange(len(near))
    while (groups[near] != groups[:, None]).any():
        groups = np.minimum(groups, groups[near].min(axis=1))
        np.minimum.at(groups, near, groups[:, None].copy())
    return groups


def _is_of_a_kind(looks: Floats, lengths: Floats) -> bool:
    """An anchorage's berths may be in rows as well, but its ships differ, and are longer."""
    apart = np.linalg.norm(looks[:, None] - looks, axis=2)
    spread = np.median(np.quantile(apart, _TWIN_SHARE, axis=1, method="higher"))
    return bool(spread * max(1, float(np.median(lengths)) / _USUAL_M) ** 2 < _MOST_SPREAD)


def _doubts(places: Floats, unlike: Floats, near: Ints, metres: Floats) -> Floats:
    """(N, 4): what speaks against each being a turbine."""
    astray, closest = _astray(places, near, metres), metres[:, 0].clip(max=REACH_M)
    # Of two that are closer than the farm's spacing, one is a ship, and that is the odder one.
    around = np.column_stack([closest, np.where(np.isfinite(metres), closest[near], np.nan)])
    crowding = (np.log(np.nanmedian(around, axis=1) / closest) - 0.1).clip(0, 0.6)
    odder = np.tanh((oddness := astray + unlike) - oddness[near[:, 0]])
    return np.column_stack([astray, unlike, crowding, crowding * odder])


def _nearest(places: Floats) -> tuple[Ints, Floats]:
    """(N, _VOTERS): each one's neighbours, nearest first. It stands in for those it lacks."""
    own, other, apart = neighbours(places, places, np.full(len(places), REACH_M))
    order = np.lexsort((apart, own))
    order = order[apart[order] > 0]
    own, other, apart = own[order], other[order], apart[order]
    rank = np.arange(len(own)) - np.searchsorted(own, own)
    near = np.arange(len(places))[:, None].repeat(_VOTERS, axis=1)
    metres, kept = np.full(near.shape, np.inf), rank < _VOTERS
    near[own[kept], rank[kept]], metres[own[kept], rank[kept]] = other[kept], apart[kept]
    return near, metres


def _unlike(looks: Floats, near: Ints, metres: Floats) -> Floats:
    """How far each is from the neighbours most like it. A farm may have several kinds."""
    apart = np.square(looks[near] - looks[:, None]).sum(axis=2)
    closest = np.sort(np.where(np.isfinite(metres), apart, _UNKNOWN), axis=1)[:, :_TWINS]
    return np.asarray(np.log1p(closest.mean(axis=1)))


def _astray(places: Floats, near: Ints, metres: Floats) -> Floats:
    """How crooked the best row of three is that each is in, as the middle or as an end."""
    steps, lengths = places[near] - places[:, None], metres[:, :, None]
    along, aside = _errors(steps[:, :, None] + steps[:, None], steps, lengths)
    misses = np.hypot(along / (_SLACK_M + _ALONG * lengths), aside / (_SLACK_M + _ASIDE * lengths))
    misses = np.where(np.isfinite(lengths + metres[:, None]), misses, np.inf).min(axis=2)
    least = misses.min(axis=1)
    np.minimum.at(least, near, misses)
    return np.asarray(np.log(least.clip(0.1, 6)))


def _errors(errors: Floats, steps: Floats, lengths: Floats) -> tuple[Floats, Floats]:
    """The parts of `errors` (N, K, K, 3) that lie along `steps` (N, K, 3), and across them."""
    along = np.einsum("nkjx,nkx->nkj", errors, steps) / lengths
    return along, np.sqrt((np.square(errors).sum(axis=-1) - along**2).clip(min=0))


def _row_odds(places: Floats, near: Ints, metres: Floats) -> Floats:
    """For each, the logarithm of the odds against chance of the best row that starts at it.

    A row may curve, as those of newer farms do; it then has to be longer to count for as much.
    """
    steps, is_there = places[near] - places[:, None], np.isfinite(metres)
    lengths = np.where(is_there, metres, REACH_M)
    along, aside = _errors(steps[near] - steps[:, :, None], steps, lengths[..., None])
    likelihood = np.zeros_like(along)
    for share, *spreads in _KINDS_OF_ROW:
        long, wide = (_SLACK_M / 2 + spread * lengths[..., None] for spread in spreads)
        miss = np.square(along / long) + np.square(aside / wide)
        likelihood += share * np.exp(-miss / 2) / (2 * np.pi * long * wide)
    density = is_there.sum(axis=1).clip(min=_VOTERS / 2) / (np.pi * lengths[:, -1] ** 2)
    is_step = is_there & (metres > CLOSEST_M)
    odds = np.log(likelihood * is_step[..., None] * is_step[near] / density[near, None] + 1e-9)
    onward = np.zeros_like(lengths)
    for _ in range(_STEPS):
        onward = (odds + onward[near]).max(axis=2, initial=0)
    return np.asarray(onward.max(axis=1, initial=0))

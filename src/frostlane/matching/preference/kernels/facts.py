"""The counts behind explanations, for a page of results at a time."""

import numpy as np

from frostlane._compiled import kernel
from frostlane.matching.preference.kernels.chains import BUCKETS, END, MARKET, PARTNER, PRIVATE, Array, Scalar
from frostlane.matching.preference.kernels.weigh import km2_between, likeness_of

SAME_LANE_KM = 75
SMALLEST_GROUP = 3
"""Other shippers are mentioned only in groups of this size, so that none of them can be picked out."""

TOGETHER, TOGETHER_ON_LANE, OFFERS, OBJECTIONS, ON_LANE, ON_RETURN_LANE, OTHERS_ON_LANE, SIMILAR_OTHERS = range(8)
FACTS = 8

_DEALS_OF_A_PARTNER = 64


@kernel(inline="always")
def _near(lat: Scalar, lon: Scalar, lane: Array, end: int) -> Scalar:
    north = lat - lane[end]
    # Most deals are ruled out by their latitude, which saves the cosine.
    return abs(north) < 1 and km2_between(north, lon - lane[end + 1], np.cos(np.radians(lat))) < SAME_LANE_KM**2


@kernel
def _runs(deal: Scalar, lane: Array, start: int) -> Scalar:
    """Whether a deal ran along the lane, from its origin (`start` 0) or back from its destination (`start` 2)."""
    starts_there = _near(deal.origin_lat, deal.origin_lon, lane, start)
    return starts_there and _near(deal.destination_lat, deal.destination_lon, lane, 2 - start)


@kernel
def _count_own_deal(deal: Scalar, weight: Scalar, lane: Array, counts: Array) -> None:
    if weight != 0:
        counts[OBJECTIONS if weight < 0 else TOGETHER if weight == 1 else OFFERS] += 1
        counts[TOGETHER_ON_LANE] += weight == 1 and _runs(deal, lane, 0)


@kernel
def _join(group: Array, size: int, member: Scalar) -> int:
    """Add a member to a group unless it is in it or the group is large enough, and return the new size."""
    for place in range(size):
        if group[place] == member:
            return size
    if size == SMALLEST_GROUP:
        return size
    group[size] = member
    return size + 1


@kernel
def count_for_shipper(
    deals: Array,
    newest: Array,
    older: Array,
    own: Array,
    peers: tuple[Array, Array],
    shipper: int,
    partners: Array,
    lane: Array,
    counts: Array,
) -> None:
    """Fill `counts[partner's place, fact]` from the shipper's `own` deals and each partner's public ones."""
    for index in own:
        deal = deals[index]
        for place in range(len(partners)):
            if deal.partner == partners[place] and deal.shipper == shipper:
                _count_own_deal(deal, deal.shipper_weight, lane, counts[place])
    on_lane, similar = np.empty(SMALLEST_GROUP, np.int64), np.empty(SMALLEST_GROUP, np.int64)
    for place, partner in enumerate(partners):
        index = newest[PARTNER, partner & (BUCKETS - 1)]
        for _ in range(_DEALS_OF_A_PARTNER):
            if index == END:
                break
            deal = deals[index]
            if deal.partner == partner and deal.shipper != shipper and older[index, MARKET] != PRIVATE:
                if _runs(deal, lane, 0):
                    counts[place, OTHERS_ON_LANE] = _join(on_lane, counts[place, OTHERS_ON_LANE], deal.shipper)
                if likeness_of(peers[0], peers[1], shipper, np.int64(deal.shipper)) > 0:
                    counts[place, SIMILAR_OTHERS] = _join(similar, counts[place, SIMILAR_OTHERS], deal.shipper)
            index = older[index, PARTNER]


@kernel
def count_for_partner(deals: Array, own: Array, partner: int, shippers: Array, lanes: Array, counts: Array) -> None:
    """Fill `counts[load, fact]` from the partner's `own` deals."""
    for load, shipper in enumerate(shippers):
        lane = lanes[load]
        for index in own:
            deal = deals[index]
            if deal.partner != partner:
                continue
            if deal.shipper == shipper:
                _count_own_deal(deal, deal.partner_weight, lane, counts[load])
            if deal.partner_weight == 1:
                counts[load, ON_LANE] += _runs(deal, lane, 0)
                counts[load, ON_RETURN_LANE] += _runs(deal, lane, 2)

"""The counts behind explanations, for a page of results at a time."""

import numpy as np

from frostlane.freight.kernels.layout import entry, inlined
from frostlane.matching.preference.kernels.chains import MARKET, PRIVATE, Array, Scalar
from frostlane.matching.preference.kernels.weigh import km2_between, likeness_of

SAME_LANE_KM = 75
SMALLEST_GROUP = 3
"""Other shippers are mentioned only in groups of this size, so that none of them can be picked out."""

TOGETHER, TOGETHER_ON_LANE, OFFERS, OBJECTIONS, ON_LANE, ON_RETURN_LANE, OTHERS_ON_LANE, SIMILAR_OTHERS = range(8)
FACTS = 8


@inlined
def _near(lat: Scalar, lon: Scalar, lane: Array, end: int) -> Scalar:
    north = lat - lane[end]
    # Most deals are ruled out by their latitude, which saves the cosine.
    return abs(north) < 1 and km2_between(north, lon - lane[end + 1], np.cos(np.radians(lat))) < SAME_LANE_KM**2


@inlined
def _runs(deal: Scalar, lane: Array, start: int) -> Scalar:
    """Whether a deal ran along the lane, from its origin (`start` 0) or back from its destination (`start` 2)."""
    starts_there = _near(deal.origin_lat, deal.origin_lon, lane, start)
    return starts_there and _near(deal.destination_lat, deal.destination_lon, lane, 2 - start)


@inlined
def _count_own_deal(deal: Scalar, weight: Scalar, lane: Array, counts: Array) -> None:
    if weight != 0:
        counts[OBJECTIONS if weight < 0 else TOGETHER if weight == 1 else OFFERS] += 1
        counts[TOGETHER_ON_LANE] += weight == 1 and _runs(deal, lane, 0)


@inlined
def _join(group: Array, counts: Array, fact: int, member: Scalar) -> None:
    """Add a member to a group, whose size is `counts[fact]`, unless it is in it or the group is large enough."""
    for place in range(counts[fact]):
        if group[place] == member:
            return
    if counts[fact] < SMALLEST_GROUP:
        group[counts[fact]] = member
        counts[fact] += 1


@entry
def count_own_with_partners(
    deals: Array, own: Array, shipper: int, partners: Array, lane: Array, counts: Array
) -> None:
    """Fill `counts[partner's place, fact]` from the shipper's `own` deals."""
    for index in own:
        deal = deals[index]
        for place in range(len(partners)):
            if deal.partner == partners[place] and deal.shipper == shipper:
                _count_own_deal(deal, deal.shipper_weight, lane, counts[place])


@entry
def count_others(
    deals: Array,
    older: Array,
    theirs: Array,
    peers: tuple[Array, Array],
    shipper: int,
    partners: Array,
    lane: Array,
    groups: Array,
    counts: Array,
) -> None:
    """The same from the partners' public deals with other shippers, whom it notes in `groups`."""
    for index in theirs:
        deal = deals[index]
        on_lane, similar = _runs(deal, lane, 0), likeness_of(peers[0], peers[1], shipper, deal.shipper) > 0
        if (on_lane or similar) and deal.shipper != shipper and older[index, MARKET] != PRIVATE:
            for place in range(len(partners)):
                if deal.partner == partners[place] and on_lane:
                    _join(groups[place, 0], counts[place], OTHERS_ON_LANE, deal.shipper)
                if deal.partner == partners[place] and similar:
                    _join(groups[place, 1], counts[place], SIMILAR_OTHERS, deal.shipper)


@entry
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

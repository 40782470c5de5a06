"""Reasons for a preference. They speak of the asking company's own deals, and of others only as a group.

None says "you", since a dispatcher reads them on a company's behalf.
"""

from dataclasses import dataclass

import numpy as np

from frostlane.matching.preference.kernels import chains, facts
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.kernels.facts import SMALLEST_GROUP
from frostlane.matching.preference.market import Market
from frostlane.text import Text

OBJECTION = Text("Ranked lower after an earlier “not interested” or low rating")

_DEALS_OF_A_PARTNER = 64
_DEALS_OF_A_PEER = 256
_DEALS_FOR_POPULARITY = 5000


@dataclass(frozen=True, slots=True)
class Suggestion:
    company: str
    score: float
    reason: Text


def reasons_for_shipper(market: Market, shipper: int, partners: Array, lane: Array) -> list[list[Text]]:
    own = market.latest(chains.SHIPPER, {shipper: chains.OWN_DEPTH})
    counts = np.zeros((len(partners), facts.FACTS), np.int64)
    facts.count_own_with_partners(market.deals, own, shipper, partners, lane, counts)
    theirs = market.latest(chains.PARTNER, dict.fromkeys(partners.tolist(), _DEALS_OF_A_PARTNER))
    peers = market.peers.shippers, market.peers.shipper_similarities
    groups = np.empty((len(partners), 2, SMALLEST_GROUP), np.int64)
    facts.count_others(market.deals, market.links, theirs, peers, shipper, partners, lane, groups, counts)
    return _worded(counts, len(own))


def reasons_for_partner(market: Market, partner: int, shippers: Array, lanes: Array) -> list[list[Text]]:
    own = market.latest(chains.PARTNER, {partner: chains.OWN_DEPTH})
    counts = np.zeros((len(shippers), facts.FACTS), np.int64)
    facts.count_for_partner(market.deals, own, partner, shippers, lanes, counts)
    return _worded(counts, len(own))


def _worded(counts: Array, deals_read: int) -> list[list[Text]]:
    or_more = "+" if deals_read == chains.OWN_DEPTH else ""
    return [_reasons(row, or_more) if any(row) else [] for row in counts.tolist()]


def _reasons(counts: list[int], or_more: str) -> list[Text]:
    def count(fact: int) -> str:
        return f"{counts[fact]}{or_more}"

    reasons = []
    if counts[facts.TOGETHER_ON_LANE]:
        together, on_lane = count(facts.TOGETHER), count(facts.TOGETHER_ON_LANE)
        reasons.append(
            Text("Deals together: %(count)s, of which %(on_lane)s on this lane", count=together, on_lane=on_lane)
        )
    elif counts[facts.TOGETHER]:
        reasons.append(Text("Deals together: %(count)s", count=count(facts.TOGETHER)))
    elif counts[facts.OFFERS]:
        reasons.append(Text("The two companies have traded offers before"))
    if counts[facts.ON_LANE] > counts[facts.TOGETHER_ON_LANE]:
        reasons.append(Text("Own deals on this lane: %(count)s", count=count(facts.ON_LANE)))
    elif counts[facts.ON_RETURN_LANE]:
        reasons.append(Text("It is the way back from a lane run before"))
    if counts[facts.OTHERS_ON_LANE] >= SMALLEST_GROUP:
        reasons.append(Text("Several shippers have booked them on this lane"))
    if counts[facts.SIMILAR_OTHERS] >= SMALLEST_GROUP:
        reasons.append(Text("Similar shippers work with them"))
    if counts[facts.OBJECTIONS]:
        reasons.append(OBJECTION)
    return reasons


def worked_with_by_peers(market: Market, shipper: int) -> dict[int, float]:
    """Partners booked by a group of this shipper's peers, with the share of its peers' similarity behind each."""
    peers = market.peers.of_shipper(shipper)
    similarities = market.peers.shipper_similarities[shipper] if len(peers) else []
    backers: dict[int, list[float]] = {}
    for peer, similarity in zip(peers.tolist(), similarities, strict=True):
        deals = _public(market, market.latest(chains.SHIPPER, {peer: _DEALS_OF_A_PEER}))
        for partner in set(deals["partner"][deals["shipper"] == peer].tolist()):
            backers.setdefault(partner, []).append(similarity)
    groups = {partner: group for partner, group in backers.items() if len(group) >= SMALLEST_GROUP}
    return {partner: float(sum(group) / sum(similarities)) for partner, group in groups.items()}


def widely_booked(market: Market, shipper: int) -> dict[int, float]:
    """Partners lately booked by a group of other shippers, with the share of shippers that booked each."""
    deals = _public(market, market.latest(chains.MARKET, {0: _DEALS_FOR_POPULARITY}))
    deals = deals[deals["shipper"] != shipper]
    pairs = np.unique(deals["partner"].astype(np.int64) << 32 | deals["shipper"])
    partners, customers = np.unique(pairs >> 32, return_counts=True)
    shares = customers / max(len(np.unique(deals["shipper"])), 1)
    wide = customers >= SMALLEST_GROUP
    return dict(zip(partners[wide].tolist(), shares[wide].tolist(), strict=True))


def already_known(market: Market, shipper: int) -> set[int]:
    """The partners that a shipper has booked or turned down."""
    own = market.deals[market.latest(chains.SHIPPER, {shipper: _DEALS_FOR_POPULARITY})]
    return set(own["partner"][(own["shipper"] == shipper) & (np.abs(own["shipper_weight"]) == 1)].tolist())


def _public(market: Market, found: Array) -> Array:
    deals: Array = market.deals[found[market.links[found, chains.MARKET] != chains.PRIVATE]]
    return deals

"""Finding the deals that bear on a question, in a time that does not grow with the history.

Each deal points to the previous deal of its shipper, its partner, its origin, its destination and its lane. Adding a
deal is a few writes, and a question follows a few of these chains from their newest end to a fixed depth. Keys are
hashed and collisions are left alone: a stray deal is weighed by its true distance, and so counts for nothing.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from frostlane._compiled import kernel
from frostlane.matching.kernels.fetching import fetch

Array = NDArray[Any]
Scalar = Any
"""A NumPy number or record, as a kernel sees it."""

DEAL = np.dtype(
    [
        ("day", "f8"),
        ("origin_lat", "f4"),
        ("origin_lon", "f4"),
        ("destination_lat", "f4"),
        ("destination_lon", "f4"),
        ("shipper", "i4"),
        ("partner", "i4"),
        # What the deal says of the other side: 1 for a booking, less for an offer, and below zero when it went badly.
        ("shipper_weight", "f4"),
        ("partner_weight", "f4"),
    ]
)

SHIPPER, PARTNER, MARKET, ORIGIN, DESTINATION, LANE = range(6)
CHAINS = 6
BUCKETS = 1 << 17
END = -1
PRIVATE = -2
"""In place of a link: the deal is on no market chain, and only its two parties learn from it."""

# The rest of the market hears of at most this many deals of one pair at once, and of one more every few days. Two
# firms that book each other all day thus neither outweigh the others nor push them off the chains.
PAIR_BURST = 10
PAIR_DAYS_PER_DEAL = 3.0

OWN_DEPTH = 1024
MARKET_DEPTH = 256
PLACE_DEPTH = 128
PEER_DEPTH = 32
PEERS = 8
# A power of two, over twice the most deals that `gather` finds.
_SEEN = 2 << (OWN_DEPTH + MARKET_DEPTH + 10 * PLACE_DEPTH + PEERS * PEER_DEPTH).bit_length()


@kernel
def _bucket(first: Scalar, second: Scalar) -> Scalar:
    mixed = first * 0x9E3779B1 + second * 0x85EBCA77
    return (mixed ^ (mixed >> 17)) & (BUCKETS - 1)


@kernel
def _cell(lat: float, lon: float) -> int:
    """A square of one degree, about 100 km."""
    return 0 if np.isnan(lat + lon) else int(lat + 91.0) * 512 + int(lon + 181.0)


@kernel
def _push(newest: Array, older: Array, chain: int, key: Scalar, index: int) -> None:
    bucket = key & (BUCKETS - 1)
    older[index, chain] = newest[chain, bucket]
    newest[chain, bucket] = index


@kernel
def link(deals: Array, start: int, stop: int, newest: Array, older: Array, pair_busy_until: Array) -> None:
    """Put `deals[start:stop]` at the head of their chains."""
    for index in range(start, stop):
        deal = deals[index]
        shipper, partner = np.int64(deal.shipper), np.int64(deal.partner)
        pair = _bucket(shipper, partner)
        busy_until = max(pair_busy_until[pair], deal.day) + PAIR_DAYS_PER_DEAL
        public = deal.shipper_weight == 1 and busy_until - deal.day <= PAIR_BURST * PAIR_DAYS_PER_DEAL
        origin = _cell(np.float64(deal.origin_lat), np.float64(deal.origin_lon))
        destination = _cell(np.float64(deal.destination_lat), np.float64(deal.destination_lon))
        keys = (shipper, partner, np.int64(0), origin, destination, _bucket(origin, destination))
        for chain in range(CHAINS):
            if public or chain < MARKET:
                _push(newest, older, chain, keys[chain], index)
            else:
                older[index, chain] = PRIVATE
        if public:
            pair_busy_until[pair] = busy_until


@kernel
def follow(deals: Array, newest: Array, older: Array, wanted: Array) -> Array:
    """The newest deals of some chains. Each row of `wanted` is a chain, a key, and how many deals at most.

    Each step is a likely cache miss. Stepping along all chains in turn lets those misses overlap, and the deals
    themselves are loaded meanwhile.
    """
    walks, most = wanted.copy(), 0
    for walk in range(len(walks)):
        walks[walk, 1] = newest[walks[walk, 0], walks[walk, 1] & (BUCKETS - 1)]
        most += walks[walk, 2]
    found, count, going = np.empty(most, np.int32), 0, len(walks)
    while going:
        still_going = 0
        for walk in range(going):
            chain, index, left = walks[walk, 0], walks[walk, 1], walks[walk, 2]
            if index != END and left:
                found[count] = index
                walks[still_going, 0], walks[still_going, 2] = chain, left - 1
                walks[still_going, 1] = older[index, chain]
                fetch(deals, index, 1)
                count, still_going = count + 1, still_going + 1
        going = still_going
    return found[:count]


@kernel
def _without_repeats(found: Array) -> Array:
    """Through a hash table, which unlike a mark for each deal stays in the cache."""
    seen, kept = np.full(_SEEN, END, np.int32), 0
    for index in found:
        place = (index * 0x9E3779B1 >> 16) & (_SEEN - 1)
        while seen[place] != END and seen[place] != index:
            place = (place + 1) & (_SEEN - 1)
        found[kept] = index
        kept += seen[place] == END
        seen[place] = index
    return found[:kept]


@kernel
def gather(deals: Array, newest: Array, older: Array, shipper: int, peers: Array, lane: Array) -> Array:
    """The deals that bear on this shipper and lane, each once."""
    origin, destination = _cell(lane[0], lane[1]), _cell(lane[2], lane[3])
    wanted: list[tuple[int, Scalar, int]] = [(SHIPPER, shipper, OWN_DEPTH), (MARKET, 0, MARKET_DEPTH)]
    wanted.append((LANE, _bucket(origin, destination), PLACE_DEPTH))
    wanted.append((LANE, _bucket(destination, origin), PLACE_DEPTH))
    # The four squares nearest to each end, so that a place near an edge still sees across it.
    for north in (-0.5, 0.5):
        for east in (-0.5, 0.5):
            wanted.append((ORIGIN, _cell(lane[0] + north, lane[1] + east), PLACE_DEPTH))
            wanted.append((DESTINATION, _cell(lane[2] + north, lane[3] + east), PLACE_DEPTH))
    for peer in peers:
        if peer != END:
            wanted.append((SHIPPER, np.int64(peer), PEER_DEPTH))
    return _without_repeats(follow(deals, newest, older, np.array(wanted)))

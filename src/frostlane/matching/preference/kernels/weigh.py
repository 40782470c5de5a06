"""How much each past deal says about a shipper, a partner and a lane.

A deal counts for weight × fade(age) × fade(distance² at the origin) × fade(distance² at the destination), where
fade(x) = 1/(1 + x/scale)². The tail is long on purpose: where nothing is near or recent, the nearest still leads.
"""

import numpy as np

from frostlane._compiled import kernel
from frostlane.freight.kernels.layout import inlined
from frostlane.matching.preference.kernels.chains import END, MARKET, PRIVATE, Array, Scalar

# Whose deals a kind of evidence reads.
EVERYONE, OWN, SIMILAR_SHIPPERS, SIMILAR_PARTNERS, OBJECTIONS = range(5)

# The scales are held as reciprocals, so that zero means "at any distance".
MEASURE = np.dtype(
    [("source", "i4"), ("backwards", "i4"), ("per_origin_km2", "f4"), ("per_destination_km2", "f4"), ("per_day", "f4")]
)

_KM2_PER_DEGREE2 = np.float32(111.2**2)
_FAR_KM2 = np.float32(1e8)
_ONE = np.float32(1)
_ZERO = np.float32(0)
# Spreading a deal over similar partners costs eight writes, so deals that say next to nothing are not spread.
_WORTH_SPREADING = 1e-3
# Sums may be reordered, which lets them run eight at a time. NaN keeps its meaning.
_VECTOR_SUMS = {"reassoc", "contract"}


@kernel(inline="always")
def km2_between(north: Scalar, east: Scalar, east_scale: Scalar) -> Scalar:
    """Squared distance on a flat map. A missing place is far from everywhere."""
    km2 = _KM2_PER_DEGREE2 * (north * north + east * east * east_scale * east_scale)
    return km2 if km2 < _FAR_KM2 else _FAR_KM2


@kernel(inline="always")
def _fade(scaled: Scalar) -> Scalar:
    return _ONE / (scaled * scaled)


@kernel
def _columns(deals: Array, found: Array, today: float) -> tuple[Array, Array]:
    """The ends and the ages of some deals, laid out for vector instructions."""
    ends = np.empty((4, len(found)), np.float32)
    ages = np.empty(len(found), np.float32)
    for n, index in enumerate(found):
        deal = deals[index]
        ends[0, n], ends[1, n] = deal.origin_lat, deal.origin_lon
        ends[2, n], ends[3, n] = deal.destination_lat, deal.destination_lon
        ages[n] = max(today - deal.day, 0.0)
    return ends, ages


@kernel
def _measure_distances(ends: Array, lane: Array, km2: Array) -> None:
    """Fill `km2[2 × end of the lane + end of the deal]`."""
    for lane_end in range(2):
        lat, lon = np.float32(lane[2 * lane_end]), np.float32(lane[2 * lane_end + 1])
        east_scale = np.cos(lat * np.float32(np.pi / 180))
        for deal_end in range(2):
            for n in range(ends.shape[1]):
                north, east = ends[2 * deal_end, n] - lat, ends[2 * deal_end + 1, n] - lon
                km2[2 * lane_end + deal_end, n] = km2_between(north, east, east_scale)


@kernel(inline="always")
def _closeness(measure: Scalar, km2: Array, n: int) -> Scalar:
    at_origin = _ONE + km2[measure.backwards, n] * measure.per_origin_km2
    at_destination = _ONE + km2[3 - measure.backwards, n] * measure.per_destination_km2
    return _fade(at_origin * at_destination)


@inlined
def likeness_of(peers: Array, similarities: Array, company: Scalar, other: Scalar) -> Scalar:
    likeness = _ZERO
    if company < len(peers):
        for n in range(peers.shape[1]):
            if peers[company, n] == other:
                likeness = similarities[company, n]
    return likeness


@kernel
def _weights_for_shipper(deals: Array, older: Array, found: Array, shipper: int, peers: Array, alike: Array) -> Array:
    """What each deal counts for under each source. Of other shippers' deals, only the public ones count."""
    weights = np.zeros((OBJECTIONS + 1, len(found)), np.float32)
    for n, index in enumerate(found):
        deal = deals[index]
        if deal.shipper == shipper:
            weights[OWN, n] = max(deal.shipper_weight, _ZERO)
            weights[OBJECTIONS, n] = max(-deal.shipper_weight, _ZERO)
            weights[EVERYONE, n] = weights[SIMILAR_PARTNERS, n] = deal.shipper_weight == 1
        elif older[index, MARKET] != PRIVATE:
            weights[EVERYONE, n] = weights[SIMILAR_PARTNERS, n] = 1
            weights[SIMILAR_SHIPPERS, n] = likeness_of(peers, alike, shipper, deal.shipper)
    return weights


@kernel
def _led_by_asked(deals: Array, found: Array, slots: Array, spare: int) -> tuple[Array, int]:
    """The deals of the partners that are asked about, then all the deals; and where those begin."""
    both, asked = np.empty(2 * len(found), np.int32), 0
    for index in found:
        both[asked] = index
        asked += slots[deals[index].partner] != spare
    for n, index in enumerate(found):
        both[asked + n] = index
    return both[: asked + len(found)], asked


@inlined
def _spread(deals: Array, found: Array, said: Array, peers: Array, alike: Array, slots: Array, sums: Array) -> None:
    """Let each deal speak for the partners that are like its own."""
    for n in range(len(found)):
        partner = deals[found[n]].partner
        if said[n] > _WORTH_SPREADING and partner < len(peers):
            for rank in range(peers.shape[1]):
                if peers[partner, rank] != END:
                    sums[slots[peers[partner, rank]]] += said[n] * alike[partner, rank]


@kernel
def weigh_partners(
    deals: Array,
    older: Array,
    found: Array,
    measures: Array,
    peers: tuple[Array, Array, Array, Array],
    shipper: int,
    lane: Array,
    today: float,
    partners: Array,
    companies: int,
) -> Array:
    """The `found` deals, summed by measure for each of `partners`. Deals and peers have numbers below `companies`."""
    # Partners that are not asked about share a spare slot. Those that no deal can name stand in for each other.
    slots = np.full(companies + 1, len(partners), np.uint32)
    for place, partner in enumerate(partners):
        slots[min(partner, companies)] = place
    evidence = np.zeros((len(measures), len(partners) + 1), np.float32)
    shipper_peers, shippers_alike, partner_peers, partners_alike = peers
    listed, asked = _led_by_asked(deals, found, slots, len(partners))
    ends, ages = _columns(deals, listed, today)
    km2 = np.empty((4, len(listed)), np.float32)
    _measure_distances(ends, lane, km2)
    weights = _weights_for_shipper(deals, older, listed, shipper, shipper_peers, shippers_alike)
    said = np.empty(len(listed), np.float32)
    for row in range(len(measures)):
        measure = measures[row]
        spreads = measure.source == SIMILAR_PARTNERS
        for n in range(len(listed) if spreads else asked):
            said[n] = weights[measure.source, n] * _fade(_ONE + ages[n] * measure.per_day) * _closeness(measure, km2, n)
        if spreads:
            _spread(deals, listed[asked:], said[asked:], partner_peers, partners_alike, slots, evidence[row])
        else:
            for n in range(asked):
                evidence[row, slots[deals[listed[n]].partner]] += said[n]
        # A partner that is asked about twice was summed in its last place.
        for place, partner in enumerate(partners):
            evidence[row, place] = evidence[row, slots[min(partner, companies)]]
    return evidence[:, :-1].copy()


@kernel
def _weights_for_partner(deals: Array, older: Array, found: Array, partner: int, peers: Array, alike: Array) -> Array:
    weights = np.zeros((OBJECTIONS + 1, len(found)), np.float32)
    for n, index in enumerate(found):
        deal = deals[index]
        if deal.partner == partner:
            weights[EVERYONE, n] = weights[OWN, n] = weights[SIMILAR_SHIPPERS, n] = max(deal.partner_weight, _ZERO)
            weights[OBJECTIONS, n] = max(-deal.partner_weight, _ZERO)
        elif older[index, MARKET] != PRIVATE:
            weights[SIMILAR_PARTNERS, n] = likeness_of(peers, alike, partner, deal.partner)
    return weights


@kernel(fastmath=_VECTOR_SUMS)
def _total(measure: Scalar, km2: Array, weights: Array, shares: Array) -> Scalar:
    total = _ZERO
    for n in range(len(weights)):
        total += weights[n] * shares[n] * _closeness(measure, km2, n)
    return total


@kernel
def _share_by_shipper(past_shippers: Array, shipper: Scalar, peers: Array, alike: Array, shares: Array) -> None:
    """Fill `shares[source]` with how far each past deal's shipper stands for this one."""
    for n in range(len(past_shippers)):
        shares[OWN, n] = shares[OBJECTIONS, n] = past_shippers[n] == shipper
        shares[SIMILAR_SHIPPERS, n] = 0
    if shipper < len(peers):
        for rank in range(peers.shape[1]):
            peer, likeness = peers[shipper, rank], alike[shipper, rank]
            for n in range(len(past_shippers)):
                shares[SIMILAR_SHIPPERS, n] += likeness if past_shippers[n] == peer else _ZERO


@kernel
def weigh_loads(
    deals: Array,
    older: Array,
    found: Array,
    measures: Array,
    peers: tuple[Array, Array, Array, Array],
    partner: int,
    shippers: Array,
    lanes: Array,
    today: float,
    evidence: Array,
) -> None:
    """Fill `evidence[measure, load]` from the `found` deals of one partner and its peers."""
    shipper_peers, shippers_alike, partner_peers, partners_alike = peers
    ends, ages = _columns(deals, found, today)
    by_source = _weights_for_partner(deals, older, found, partner, partner_peers, partners_alike)
    weights = np.empty((len(measures), len(found)), np.float32)
    past_shippers = np.empty(len(found), np.int32)
    for n, index in enumerate(found):
        past_shippers[n] = deals[index].shipper
        for row in range(len(measures)):
            weights[row, n] = by_source[measures[row].source, n] * _fade(_ONE + ages[n] * measures[row].per_day)
    km2 = np.empty((4, len(found)), np.float32)
    shares = np.ones((OBJECTIONS + 1, len(found)), np.float32)
    for load in range(len(shippers)):
        _measure_distances(ends, lanes[load], km2)
        _share_by_shipper(past_shippers, np.int64(shippers[load]), shipper_peers, shippers_alike, shares)
        for row in range(len(measures)):
            evidence[row, load] = _total(measures[row], km2, weights[row], shares[measures[row].source])

"""Taking cargo out: strings of stops from a few routes that pass near each other (Christiaens & Vanden Berghe 2020)."""

from frostlane.freight.kernels.layout import DELIVERY, PICKUP, Network, Record, Records, Routes, inlined, inner
from frostlane.freight.kernels.roads import road_to
from frostlane.freight.kernels.upkeep import measure_leg, reload, retime
from frostlane.planning.kernels.state import ABSENT, Market, Search, add_to_pool, below, recost, touch, uniform

ABSENT_RETRIED = 8


@inner
def close_gaps(network: Network, routes: Routes, slot: int, cargo: Records, placings: Records) -> bool:
    """Drop the stops of cargo that is marked absent.

    False if the rest is then late. That is rare, but a rest may now fall at a worse moment, or a real distance be
    longer than the way round.
    """
    truck = routes.trucks[slot]
    stops = routes.stops[truck.first_stop :]
    last, gap, first_gap = 0, False, truck.last
    for row in range(1, truck.last + 1):
        index = stops[row].cargo
        if row < truck.last and index < len(placings) and placings[index].slot == ABSENT:
            gap, first_gap = True, min(first_gap, last)
            continue
        last += 1
        stops[last] = stops[row]
        if gap:
            measure_leg(network, stops, last - 1)
            gap = False
    truck.last = last
    reload(truck, stops, routes.rooms[truck.first_room :], cargo)
    return retime(truck, stops, first_gap)


@inlined
def lift(search: Search, index: int) -> None:
    """Mark a cargo as off its truck and waiting in the pool, unless it is booked."""
    if index < len(search.placings):
        add_to_pool(search, index)
        search.placings[index].slot = ABSENT


@inlined
def _lift_string(search: Search, slot: int, node: int, longest: float) -> None:
    """Lift the cargo of a run of stops around `node`, sometimes sparing a part in the middle."""
    tally, truck = search.tally[0], search.routes.trucks[slot]
    stops, size = search.routes.stops[truck.first_stop :], truck.last - 1
    kind, at = DELIVERY if node & 1 else PICKUP, 1
    while stops[at].cargo != node >> 1 or stops[at].kind != kind:
        at += 1
    length, spared = min(size, 1 + int(uniform(tally) * min(size, longest))), 0
    if 1 < length < size and uniform(tally) < 0.5:
        spared = 1
        while length + spared < size and uniform(tally) > 0.2:
            spared += 1
    span = length + spared
    earliest = max(1, at - span + 1)
    first = earliest + below(tally, min(at, size - span + 1) - earliest + 1)
    spare_from = first + 1 + below(tally, length - 1)
    for row in range(first, first + span):
        if not spare_from <= row < spare_from + spared:
            lift(search, stops[row].cargo)
    touch(search, slot)


@inlined
def lift_route(search: Search, slot: int) -> None:
    truck = search.routes.trucks[slot]
    for row in range(truck.first_stop + 1, truck.first_stop + truck.last):
        lift(search, search.routes.stops[row].cargo)
    touch(search, slot)


@inlined
def ruin(market: Market, search: Search) -> None:
    """Fill the pool from around one stop, and add some cargo that is absent from the plan."""
    tally, placings = search.tally[0], search.placings
    from_absent = tally.absent > 0 and uniform(tally) < market.tuning[2]
    seed = search.absent[below(tally, tally.absent)] if from_absent else below(tally, len(placings))
    neighbours = market.neighbours[2 * seed + below(tally, 2)]
    retried = 0
    for node in neighbours:
        placing = placings[node >> 1]
        if placing.slot == ABSENT and placing.penalty > 0 and not placing.pooled and retried < ABSENT_RETRIED:
            add_to_pool(search, node >> 1)
            retried += 1
    first = below(tally, tally.absent)
    for other in range(min(tally.absent, max(1, ABSENT_RETRIED - retried))):
        add_to_pool(search, search.absent[(first + other) % tally.absent])
    # Other absent cargo is tried only where room was made, but the seed everywhere.
    placings[seed].was_absent = 0

    longest = min(
        2 + (market.tuning[1] - 2) * uniform(tally) ** 2,
        max(2.0, 2 * (len(placings) - tally.absent) / max(1, tally.used)),
    )
    strings = 1 + int(uniform(tally) * min(12.0, 4 * market.tuning[0] / (1 + longest) - 1))
    for node in neighbours:
        slot = placings[node >> 1].slot
        if slot != ABSENT and not search.uses[slot].touched:
            _lift_string(search, slot, node, longest)
            if tally.touched == strings:
                break


@inlined
def _shortcut_m(network: Network, stops: Records, first: int, last: int) -> int:
    """The distance saved by leaving out the rows from `first` to `last`."""
    saved: int = -road_to(network, stops[first - 1].place, stops[last + 1])[0]
    for row in range(first - 1, last + 1):
        saved += stops[row].leg_m
    return saved


@inlined
def _least_worth(network: Network, truck: Record, stops: Records, placings: Records, per_m: float) -> tuple[int, float]:
    """The cargo whose detour costs most beyond its penalty, if any does, and the penalties of all that is aboard."""
    worst, worst_loss, worth = ABSENT, 0.0, 0.0
    for pickup in range(1, truck.last):
        index = stops[pickup].cargo
        if stops[pickup].kind != PICKUP or index >= len(placings):
            continue
        delivery = pickup + 1
        while stops[delivery].cargo != index:
            delivery += 1
        if delivery == pickup + 1:
            saved_m = _shortcut_m(network, stops, pickup, delivery)
        else:
            saved_m = _shortcut_m(network, stops, pickup, pickup) + _shortcut_m(network, stops, delivery, delivery)
        worth += placings[index].penalty
        if per_m * saved_m - placings[index].penalty > worst_loss:
            worst, worst_loss = index, per_m * saved_m - placings[index].penalty
    return worst, worth


@inlined
def shed_losses(market: Market, search: Search, slot: int) -> bool:
    """Take off a route whatever costs more to carry than to leave. False if the rest is then late."""
    tally, use, truck = search.tally[0], search.uses[slot], search.routes.trucks[slot]
    stops = search.routes.stops[truck.first_stop :]
    while use.loads:
        worst, worth = _least_worth(market.network, truck, stops, search.placings, market.terms[slot].per_m)
        if worst == ABSENT and worth >= use.cost:
            break
        for row in range(1, truck.last):
            index = stops[row].cargo
            if stops[row].kind == PICKUP and index < len(search.placings) and (worst == ABSENT or worst == index):
                search.placings[index].slot = ABSENT
                tally.change += search.placings[index].penalty
        if not close_gaps(market.network, search.routes, slot, market.cargo, search.placings):
            return False
        recost(search.routes, slot, market.terms[slot], use, tally)
    return True

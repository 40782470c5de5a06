"""Taking cargo out: strings of stops from a few routes that pass near each other (Christiaens & Vanden Berghe 2020)."""

import math

from frostlane.freight.kernels.layout import DELIVERY, PICKUP, Network, Records, Routes, inlined, inner
from frostlane.freight.kernels.upkeep import measure_leg, reload, retime
from frostlane.planning.kernels.state import ABSENT, FEW_ABSENT, Market, Search, add_to_pool, below, touch, uniform

MEAN_STOPS_LIFTED = 11.0
MEAN_STOPS_LIFTED_WHEN_CROWDED = 4.0
"""Fewer, since each route that is touched is then offered all the absent cargo."""
LONGEST_STRING = 16.0
SEED_IS_ABSENT = 0.25


@inner
def close_gaps(network: Network, routes: Routes, slot: int, cargo: Records, placings: Records) -> bool:
    """Drop the stops of cargo that is marked absent.

    False if the rest is then late. That is rare, but a rest may now fall at a worse moment, or a real distance be
    longer than the way round.
    """
    truck = routes.trucks[slot]
    stops = routes.stops[truck.first_stop :]
    last, gap, first_gap = 0, False, truck.last - 1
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
def _host_chance(market: Market) -> float:
    """How often a step clears a truck for one cargo. Only a mixed fleet gains much by it."""
    return 0.6 if market.mixed_fleet else 0.02


@inlined
def lift(search: Search, index: int) -> None:
    """Mark a cargo as off its truck and waiting in the pool, unless it is booked."""
    if index < len(search.placings) and search.placings[index].slot != ABSENT:
        add_to_pool(search, index)
        touch(search, search.placings[index].slot)
        search.tally[0].change += search.placings[index].penalty
        search.placings[index].slot = ABSENT


@inlined
def lift_route(search: Search, slot: int) -> None:
    truck = search.routes.trucks[slot]
    for row in range(truck.first_stop + 1, truck.first_stop + truck.last):
        lift(search, search.routes.stops[row].cargo)


@inlined
def _lift_string(search: Search, slot: int, node: int, longest: float) -> None:
    """Lift the cargo of a run of stops around `node`, half the time sparing a part in the middle."""
    tally, truck = search.tally[0], search.routes.trucks[slot]
    stops, size = search.routes.stops[truck.first_stop :], truck.last - 1
    kind, at = DELIVERY if node & 1 else PICKUP, 1
    while stops[at].cargo != node >> 1 or stops[at].kind != kind:
        at += 1
    length, spared = min(size, 1 + int(uniform(tally) * min(size, longest))), 0
    if 1 < length < size and uniform(tally) < 0.5:
        spared = 1
        while length + spared < size and uniform(tally) < 0.8:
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
def _lift_around(market: Market, search: Search, seed: int) -> None:
    tally = search.tally[0]
    stops_per_route = 2 * (len(search.placings) - tally.absent) / max(1, tally.used)
    # Mostly short strings from many routes, which is what frees a truck when routes are tight.
    longest = min(2 + (LONGEST_STRING - 2) * uniform(tally) ** 2, max(2.0, stops_per_route))
    lifted = MEAN_STOPS_LIFTED if tally.absent <= FEW_ABSENT else MEAN_STOPS_LIFTED_WHEN_CROWDED
    strings = 1 + int(uniform(tally) * min(12.0, 4 * lifted / (1 + longest) - 1))
    first_whole = uniform(tally) < _host_chance(market) / 3
    for node in market.neighbours[2 * seed + below(tally, 2)]:
        slot = search.placings[node >> 1].slot
        if slot != ABSENT and not search.uses[slot].touched:
            if first_whole and not tally.touched:
                lift_route(search, slot)
            else:
                _lift_string(search, slot, node, longest)
            if tally.touched == strings:
                break


@inlined
def _host_for(market: Market, search: Search, index: int) -> int:
    """One of the trucks nearest to a cargo, whatever it costs: the cheapest for one load is too small for more."""
    tally, found, least_m = search.tally[0], ABSENT, math.inf
    idle_only = uniform(tally) < 0.5
    for slot in range(len(market.terms)):
        cost, terms = market.alone_cost[index, slot], market.terms[slot]
        if cost < math.inf and (not idle_only if search.uses[slot].loads else tally.used < tally.truck_limit):
            metres = (cost - terms.fixed) / terms.per_m * (1 + uniform(tally))
            if metres < least_m:
                found, least_m = slot, metres
    return found


@inlined
def ruin(market: Market, search: Search) -> tuple[int, int]:
    """Fill the pool from around one cargo, the seed. Returns that and, now and then, a truck that is cleared for it."""
    tally = search.tally[0]
    from_absent = tally.absent > 0 and uniform(tally) < SEED_IS_ABSENT
    seed = search.absent[below(tally, tally.absent)] if from_absent else below(tally, len(search.placings))
    if tally.absent <= FEW_ABSENT:
        for index in search.absent[: tally.absent]:
            add_to_pool(search, index)
    if not search.placings[seed].penalty:
        return seed, ABSENT
    add_to_pool(search, seed)
    search.placings[seed].tried_before = 0
    _lift_around(market, search, seed)
    host = _host_for(market, search, seed) if uniform(tally) < _host_chance(market) else ABSENT
    if host != ABSENT:
        lift_route(search, host)
        lift(search, seed)
    return seed, host

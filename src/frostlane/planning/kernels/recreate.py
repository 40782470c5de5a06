"""Putting the pool back, one cargo at a time, wherever the route rule finds it cheapest."""

import math

import numpy as np

from frostlane.freight.kernels.insertion import Fit, best_insertion, count_bits
from frostlane.freight.kernels.layout import PICKUP, UNLIMITED, Record, inlined, inner
from frostlane.freight.kernels.upkeep import insert_stops
from frostlane.planning.kernels.state import ABSENT, Market, Search, recost, touch, uniform


@inlined
def sort_pool(market: Market, search: Search, order: int, absent_first: bool) -> None:
    """By one of the market's keys or, for any later number, at random."""
    tally, pool, placings = search.tally[0], search.pool, search.placings
    for at in range(tally.pooled):
        index = pool[at]
        key = market.sort_keys[order, index] if order < len(market.sort_keys) else uniform(tally)
        placings[index].key = key = -math.inf if absent_first and placings[index].tried_before else key
        while at > 0 and placings[pool[at - 1]].key > key:
            pool[at] = pool[at - 1]
            at -= 1
        pool[at] = index


@inlined
def _list_used_trucks(search: Search) -> tuple[int, int]:
    """List the used trucks from `candidates[1]` on, and count the touched ones and all.

    The touched ones come first, since a good offer early cuts the others short.
    """
    count = 0
    for slot in search.touched[: search.tally[0].touched]:
        search.candidates[1 + count] = slot
        count += search.uses[slot].loads > 0
    touched = count
    for slot in range(len(search.uses)):
        search.candidates[1 + count] = slot
        count += (search.uses[slot].loads > 0) & (search.uses[slot].touched == 0)
    return touched, count


@inlined
def _idle_truck(market: Market, search: Search, index: int, skip_chance: float) -> int:
    """The cheapest unused truck that can take a cargo, after passing over each with some chance."""
    tally, found = search.tally[0], ABSENT
    if tally.used < tally.truck_limit:
        for slot in market.cheapest[index]:
            if market.alone_cost[index, slot] == math.inf:
                break
            if not search.uses[slot].loads:
                found = slot
                if uniform(tally) >= skip_chance:
                    break
    return found


@inlined
def _blinks(tally: Record) -> int:
    """About one placement in sixteen."""
    uniform(tally)
    bits = int(np.int64(tally.random >> np.uint64(40)))
    return 1 << (bits & 63) | 1 << (bits >> 6 & 63) | 1 << (bits >> 12 & 63) | 1 << (bits >> 18)


@inner
def _screen(market: Market, search: Search, slot: int) -> None:
    truck, welcome = search.routes.trucks[slot], search.welcome[slot]
    for at in range(len(welcome)):
        welcome[at] = market.may_carry[slot, at]
    for stop in search.routes.stops[truck.first_stop + 1 : truck.first_stop + truck.last]:
        if stop.kind == PICKUP and stop.cargo < len(search.placings):
            others = market.may_join[min(truck.compartments - 1, 1), stop.cargo]
            for at in range(len(welcome)):
                welcome[at] &= others[at]
    search.uses[slot].screened = 1


@inner
def shortlist_for(market: Market, search: Search, slot: int) -> int:
    """List the absent cargo that is welcome on a truck, and count it."""
    if not search.uses[slot].screened:
        _screen(market, search, slot)
    count = 0
    for at, byte in enumerate(search.welcome[slot]):
        bits = np.int64(byte)
        while bits:
            index = 8 * at + count_bits(int(~bits & (bits - 1)))  # The lowest bit that is set.
            bits &= bits - 1
            search.shortlist[count] = index
            count += (search.placings[index].slot == ABSENT) & (search.placings[index].penalty > 0)
    return count


@inlined
def _is_welcome(market: Market, search: Search, index: int, slot: int) -> bool:
    """False for most cargo that does not fit a route, at a small part of the cost of asking the rule."""
    if not search.uses[slot].screened:
        _screen(market, search, slot)
    return bool(search.welcome[slot, index >> 3] >> (index & 7) & 1)


@inlined
def _is_worth_asking(market: Market, search: Search, index: int, slot: int, hurried: bool) -> bool:
    """The screen takes the direct way for the quickest, and a real distance may not be. So a fill does without it."""
    return _is_welcome(market, search, index, slot) if hurried else bool(market.alone_cost[index, slot] < math.inf)


@inlined
def _offer(market: Market, search: Search, index: int, slot: int, limit: float, blinks: int) -> tuple[float, Fit]:
    """What a cargo costs on a truck, and where it goes, if that is no more than `limit`."""
    terms = market.terms[slot]
    fixed = 0.0 if search.uses[slot].loads else terms.fixed
    if fixed > limit or search.routes.trucks[slot].last + 2 >= terms.rows:
        return math.inf, Fit(False, 0, 0, 0, 0, 0, 0, 0)
    below_m = int(min((limit - fixed) / terms.per_m, UNLIMITED)) + 1
    fit = best_insertion(market.network, search.routes, slot, market.cargo[index], below_m, blinks)
    return fixed + terms.per_m * fit.extra_m if fit.found else math.inf, fit


@inner
def _place(market: Market, search: Search, index: int, slot: int, fit: Fit) -> None:
    tally, placing = search.tally[0], search.placings[index]
    placement = fit.compartment, fit.pickup_after, fit.delivery_after
    insert_stops(market.network, search.routes, slot, market.cargo, index, placement)
    placing.slot = slot
    tally.change -= placing.penalty
    touch(search, slot)
    recost(search.routes, slot, market.terms[slot], search.uses[slot], tally)


@inlined
def force(market: Market, search: Search, index: int, slot: int) -> None:
    """Put a cargo on a truck whatever it costs, if it fits."""
    _, fit = _offer(market, search, index, slot, math.inf, _blinks(search.tally[0]))
    if fit.found:
        _place(market, search, index, slot, fit)


@inlined
def put_back(market: Market, search: Search, budget: float, optimism: float, vary: bool) -> bool:
    """Put each cargo of the pool on its cheapest truck. False once the step is sure to cost more than `budget`.

    Loads that only pay together would never get aboard one by one, so each may cost `optimism` times its penalty.
    """
    tally, pool = search.tally[0], search.pool[: search.tally[0].pooled]
    touched, count = _list_used_trucks(search)
    hoped_for = 0.0
    for index in pool:
        hoped_for += search.placings[index].penalty * (search.placings[index].slot == ABSENT)
    for index in pool:
        placing = search.placings[index]
        if placing.slot != ABSENT:
            continue
        search.candidates[0] = _idle_truck(market, search, index, 0.1 if vary else 0.0)
        limit, tried = placing.penalty * optimism, touched if placing.tried_before else count
        limit = min(limit, budget - tally.change + hoped_for)
        hoped_for -= placing.penalty
        best_slot, best = ABSENT, Fit(False, 0, 0, 0, 0, 0, 0, 0)
        for slot in search.candidates[: 1 + tried]:
            if slot != ABSENT and _is_worth_asking(market, search, index, slot, vary):
                cost, fit = _offer(market, search, index, slot, limit, _blinks(tally) if vary else 0)
                if fit.found:
                    best_slot, best, limit = slot, fit, cost - market.terms[slot].per_m / 2
        if best_slot == ABSENT:
            if tally.change - hoped_for > budget:
                return False
            continue
        if not search.uses[best_slot].loads:
            search.candidates[1 + count] = search.candidates[1 + touched]
            search.candidates[1 + touched] = best_slot
            touched, count = touched + 1, count + 1
        _place(market, search, index, best_slot, best)
    return True


@inlined
def _bulk(room: Record, cargo: Record) -> float:
    """The part of a compartment that a cargo takes."""
    weight, volume = cargo.weight_kg / (room.weight_kg + 1), cargo.volume_l / (room.volume_l + 1)
    return float(max(weight, volume, cargo.pallets / (room.pallets + 1)))


@inner
def top_up(market: Market, search: Search, slot: int, optimism: float) -> None:
    """Fill one truck from all the absent cargo, the best bargain first.

    Room is given a price, a different one each time, so that small loads often lead.
    """
    tally, placings, shortlist = search.tally[0], search.placings, search.shortlist
    if not search.uses[slot].loads and tally.used >= tally.truck_limit:
        return
    count = shortlist_for(market, search, slot)
    empty = search.routes.rooms[search.routes.trucks[slot].first_room]
    thrift = uniform(tally) + 0.01
    while count:
        best_index, best_score, best = ABSENT, 0.0, Fit(False, 0, 0, 0, 0, 0, 0, 0)
        waiting, count, blinks = count, 0, _blinks(tally)
        for index in shortlist[:waiting]:
            if placings[index].slot != ABSENT or not _is_welcome(market, search, index, slot):
                continue
            limit = placings[index].penalty * optimism if search.uses[slot].loads else math.inf
            cost, fit = _offer(market, search, index, slot, limit, blinks)
            if not fit.found:
                continue
            # What does not fit now will not fit after more is loaded, and what does not pay seldom will.
            shortlist[count] = index
            count += 1
            room_cost = thrift * market.alone_cost[index, slot] * _bulk(empty, market.cargo[index])
            score = placings[index].penalty / (1e-9 + max(0.0, cost) + room_cost) * (1 + uniform(tally))
            if cost <= placings[index].penalty * optimism and score > best_score:
                best_index, best_score, best = index, score, fit
        if best_index == ABSENT:
            return
        _place(market, search, best_index, slot, best)

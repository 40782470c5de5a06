"""Putting the pool back, one cargo at a time, wherever the route rule finds it cheapest."""

import math

from frostlane.freight.kernels.insertion import Fit, best_insertion
from frostlane.freight.kernels.layout import UNLIMITED, inlined
from frostlane.freight.kernels.upkeep import insert_stops
from frostlane.planning.kernels.state import ABSENT, Market, Search, below, recost, touch, uniform


@inlined
def sort_pool(market: Market, search: Search, order: int, absent_first: bool) -> None:
    """By one of the market's keys or, for any later number, at random."""
    tally, pool, placings = search.tally[0], search.pool, search.placings
    for at in range(tally.pooled):
        index = pool[at]
        key = placings[index].key = market.sort_keys[order, index] if order < len(market.sort_keys) else uniform(tally)
        if absent_first and placings[index].pooled == 2:
            key = placings[index].key = -1e18 - 1e6 * placings[index].penalty
        while at > 0 and placings[pool[at - 1]].key > key:
            pool[at] = pool[at - 1]
            at -= 1
        pool[at] = index


@inlined
def _list_used_trucks(search: Search) -> tuple[int, int]:
    """Fill `candidates`, and count the touched ones and all. Those come first: a good offer early cuts the rest short."""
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
def _cheapest(market: Market, search: Search, index: int, count: int, limit: float, blink: bool) -> tuple[int, Fit]:
    """The best of the first `count` candidates, if it costs no more than `limit`."""
    best_slot, best = ABSENT, Fit(False, 0, 0, 0, 0, 0, 0, 0)
    for slot in search.candidates[:count]:
        if slot == ABSENT or market.alone_cost[index, slot] == math.inf:
            continue
        terms = market.terms[slot]
        fixed = 0.0 if search.uses[slot].loads else terms.fixed
        if fixed > limit or search.routes.trucks[slot].last + 2 >= terms.rows:
            continue
        below_m = int(min((limit - fixed) / terms.per_m, UNLIMITED)) + 1
        blinks = 1 << below(search.tally[0], 64) if blink else 0
        fit = best_insertion(market.network, search.routes, slot + 0, market.cargo[index], below_m, blinks)
        if fit.found:
            best_slot, best, limit = slot, fit, fixed + terms.per_m * (fit.extra_m - 0.5)
    return best_slot, best


@inlined
def recreate(market: Market, search: Search, budget: float, optimism: float, vary: bool) -> bool:
    """Put back what is worth it. False as soon as the step is sure to raise the objective by more than `budget`.

    Loads that only pay together would never get aboard one by one, so each may cost `optimism` times its penalty.
    """
    tally = search.tally[0]
    touched, count = _list_used_trucks(search)
    for at in range(tally.pooled):
        index = search.pool[at]
        placing = search.placings[index]
        # The cheapest truck for one load is a small one, so now and then another is put to use whatever it costs.
        gamble = vary and at == 0 and uniform(tally) < market.tuning[3]
        search.candidates[0] = _idle_truck(market, search, index, 0.8 if gamble else 0.1 if vary else 0.0)
        tried = 0 if gamble and search.candidates[0] != ABSENT else touched if placing.was_absent else count
        limit = min(placing.penalty * optimism, budget - tally.change)
        slot, fit = _cheapest(market, search, index, 1 + tried, limit, vary)
        if slot == ABSENT:
            tally.change += placing.penalty
            if tally.change > budget:
                return False
            continue
        if not search.uses[slot].loads:
            search.candidates[1 + count] = search.candidates[1 + touched]
            search.candidates[1 + touched] = slot
            touched, count = touched + 1, count + 1
        placement = fit.compartment, fit.pickup_after, fit.delivery_after
        insert_stops(market.network, search.routes, slot + 0, market.cargo, index + 0, placement)
        placing.slot = slot
        touch(search, slot)
        recost(search.routes, slot, market.terms[slot], search.uses[slot], tally)
    return True

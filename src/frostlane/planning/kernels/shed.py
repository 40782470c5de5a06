"""Dropping cargo that costs more to carry than it pays."""

import numpy as np

from frostlane.freight.kernels.layout import PICKUP, Network, Record, Records, inlined, inner
from frostlane.freight.kernels.roads import road_to
from frostlane.planning.kernels.ruin import close_gaps
from frostlane.planning.kernels.state import ABSENT, Market, Search, recost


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


@inner
def shed_losses(market: Market, search: Search, slot: int) -> bool:
    """Take off a route whatever costs more to carry than to leave. False if the rest is then late."""
    tally, use, truck = search.tally[0], search.uses[slot], search.routes.trucks[slot]
    stops = search.routes.stops[truck.first_stop :]
    while use.loads:
        worst, worth = _least_worth(market.network, truck, stops, search.placings, market.terms[slot].per_m)
        if worst == ABSENT and worth >= use.cost:
            break
        for row in range(1, truck.last):
            index = np.int64(stops[row].cargo)
            if stops[row].kind == PICKUP and index < len(search.placings) and worst in (ABSENT, index):
                search.placings[index].slot = ABSENT
                tally.change += search.placings[index].penalty
        if not close_gaps(market.network, search.routes, slot, market.cargo, search.placings):
            return False
        recost(search.routes, slot, market.terms[slot], use, tally)
    return True

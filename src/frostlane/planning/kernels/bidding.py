"""Trucks bidding for cargo at posted prices. Each has the route that suits it best, and several may claim one cargo.

Between bids every cargo counts as absent, and its penalty is what it would be worth to one more truck.
"""

from frostlane.freight.kernels.layout import PICKUP, Records, entry, inlined, inner, record_type
from frostlane.planning.kernels.recreate import force, shortlist_for, top_up
from frostlane.planning.kernels.ruin import close_gaps, lift
from frostlane.planning.kernels.shed import shed_losses
from frostlane.planning.kernels.state import ABSENT, Market, Search, assign, finish_step, recost, touch, uniform

# A cargo is worth its `price` to a truck, less the `rivalry` for each other truck that claims it.
LOT = record_type(f8="price rivalry", i8="claims")

START_AFRESH, DROP_EACH = 0.6, 0.4


@inner
def _count_claims(search: Search, lots: Records, slot: int, change: int) -> None:
    truck = search.routes.trucks[slot]
    for stop in search.routes.stops[truck.first_stop + 1 : truck.first_stop + truck.last]:
        if stop.kind == PICKUP and stop.cargo < len(lots):
            lot, placing = lots[stop.cargo], search.placings[stop.cargo]
            lot.claims += change
            placing.penalty = lot.price - lot.rivalry * lot.claims
            placing.slot = ABSENT if change > 0 else slot


@inlined
def _first_load(market: Market, search: Search, slot: int) -> int:
    """One of those that pay the most of what they would cost alone."""
    found, best = ABSENT, 0.0
    for index in search.shortlist[: shortlist_for(market, search, slot)]:
        cost = max(1.0, market.alone_cost[index, slot])
        score = search.placings[index].penalty / cost * (1 + uniform(search.tally[0]))
        if score > best:
            found, best = index, score
    return found


@inlined
def _try_another_route(market: Market, search: Search, slot: int) -> bool:
    tally, truck = search.tally[0], search.routes.trucks[slot]
    chance = 1.0 if uniform(tally) < START_AFRESH else DROP_EACH
    touch(search, slot)
    for stop in search.routes.stops[truck.first_stop + 1 : truck.first_stop + truck.last]:
        if stop.kind == PICKUP and uniform(tally) < chance:
            lift(search, stop.cargo + 0)
    if not close_gaps(market.network, search.routes, slot, market.cargo, search.placings):
        return False
    recost(search.routes, slot, market.terms[slot], search.uses[slot], tally)
    if not search.uses[slot].loads:
        first = _first_load(market, search, slot)
        if first == ABSENT:
            return True
        force(market, search, first, slot)
    top_up(market, search, slot, 1.0)
    return shed_losses(market, search, slot)


@entry
def bid(market: Market, search: Search, lots: Records, slots: Records) -> None:
    """Each of these trucks tries one other route, and claims the better of the two."""
    for slot in slots:
        for change in (-1, 1):
            _count_claims(search, lots, slot, change)
            if change < 0:
                finish_step(search, _try_another_route(market, search, slot) and search.tally[0].change < 0)


@entry
def award(market: Market, search: Search) -> None:
    """Leave each cargo with the first truck that claims it. No cargo may be marked absent beforehand."""
    for slot in range(len(search.uses)):
        # Cargo that has been awarded is marked, and so drops out of later routes. One that is then late is given up.
        on_time = False
        for _attempt in range(2):
            if not on_time:
                on_time = close_gaps(market.network, search.routes, slot, market.cargo, search.placings)
                assign(search.routes, slot, search.placings, ABSENT)

"""What the search reads, what it changes, and how a change is kept or undone.

Cargo to be planned is numbered from 0, and cargo that is already booked after it. Money is in fen.
"""

from typing import NamedTuple

import numpy as np

from frostlane.freight.kernels.layout import Network, Record, Records, Routes, inlined, inner, record_type

ABSENT = -1
FEW_ABSENT = 8
"""Up to this many absent loads are all tried again in every step. With more, the market is crowded."""

# A truck's costs, the rows set aside for it, and the size of its route with booked stops only.
TERMS = record_type(f8="per_m fixed", i8="rows booked_last booked_m")

# `cost` is what the plan adds to the truck's booked route. `unsaved` marks a difference from the best plan.
# `screened` says that its row of `Search.welcome` is up to date.
USE = record_type(f8="cost kept_cost", i4="loads kept_loads touched unsaved screened")

# `penalty` is the price of leaving the cargo out. It is the prize, except while the fleet is being squeezed.
# Cargo that was absent before a step is `tried_before`: it is offered only to the routes that the step touches.
PLACING = record_type(f8="penalty key", i4="slot pooled tried_before")

# `change` is by how much the step under way has raised `objective`. `completed` counts the plans with nothing absent
# that a squeeze has reached.
TALLY = record_type(
    u8="random",
    f8="objective best change penalty_step",
    i8="pooled touched absent used truck_limit completed",
)


class Market(NamedTuple):
    network: Network
    cargo: Records
    terms: Records
    alone_cost: Records
    """By cargo and truck, the cost if that is all that the plan adds to it. Infinite where it may not go."""
    may_carry: Records
    """By truck, a bit for each cargo: whether that cost is finite."""
    may_join: Records
    """For trucks of one compartment and then of more, by cargo, a bit for each other that could be on its route."""
    cheapest: Records
    """By cargo, the trucks in order of `alone_cost`."""
    neighbours: Records
    """By stop (twice the cargo, plus one for its delivery), the stops nearest in place and time, itself first."""
    sort_keys: Records
    """Several orders in which to put cargo back."""
    priced: bool
    """Whether any cargo may be not worth carrying."""
    mixed_fleet: bool
    """Whether the trucks differ in what they may carry, or in what that costs."""


class Search(NamedTuple):
    routes: Routes
    kept: Routes
    """The routes as they were before the step under way."""
    best: Routes
    uses: Records
    placings: Records
    pool: Records
    """The cargo to be put back in this step."""
    absent: Records
    """The cargo that is wanted but on no truck. `tally` has the length of this list and of the two around it."""
    touched: Records
    candidates: Records
    shortlist: Records
    welcome: Records
    """By truck, a bit for each cargo that could join all that is planned for it."""
    tally: Records


@inlined
def uniform(tally: Record) -> float:
    """From 0 to under 1, by Knuth's 64-bit generator. Its state lives in the search, whichever thread runs that."""
    tally.random = tally.random * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return float(tally.random >> np.uint64(11)) / (1 << 53)


@inlined
def below(tally: Record, count: int) -> int:
    return int(uniform(tally) * count)


@inlined
def touch(search: Search, slot: int) -> None:
    tally = search.tally[0]
    if not search.uses[slot].touched:
        search.uses[slot].touched = 1
        search.touched[tally.touched] = slot
        tally.touched += 1


@inlined
def add_to_pool(search: Search, index: int) -> None:
    tally, placing = search.tally[0], search.placings[index]
    if not placing.pooled:
        placing.pooled, placing.tried_before = 1, placing.slot == ABSENT
        search.pool[tally.pooled] = index
        tally.pooled += 1


@inner
def recost(routes: Routes, slot: int, terms: Record, use: Record, tally: Record) -> None:
    truck = routes.trucks[slot]
    metres = -terms.booked_m
    for row in range(truck.first_stop, truck.first_stop + truck.last):
        metres += routes.stops[row].leg_m
    loads = (truck.last - terms.booked_last) // 2
    cost = terms.fixed + terms.per_m * metres if loads else 0.0
    tally.change += cost - use.cost
    tally.used += (loads > 0) - (use.loads > 0)
    use.cost, use.loads, use.screened = cost, loads, 0


@inner
def copy_route(source: Routes, target: Routes, slot: int) -> None:
    truck = source.trucks[slot]
    target.trucks[slot].last = truck.last
    for row in range(truck.first_stop, truck.first_stop + truck.last + 1):
        target.stops[row] = source.stops[row]
    for cell in range(truck.first_room, truck.first_room + truck.last * truck.compartments):
        target.rooms[cell] = source.rooms[cell]


@inner
def assign(routes: Routes, slot: int, placings: Records, to: int) -> None:
    """Note that all the planned cargo in a route is on truck `to`."""
    truck = routes.trucks[slot]
    for row in range(truck.first_stop + 1, truck.first_stop + truck.last):
        if routes.stops[row].cargo < len(placings):
            placings[routes.stops[row].cargo].slot = to


@inlined
def finish_step(search: Search, keep: bool) -> None:
    tally = search.tally[0]
    touched = search.touched[: tally.touched]
    if keep:
        tally.objective += tally.change
    else:
        for slot in touched:
            assign(search.routes, slot, search.placings, ABSENT)
    for slot in touched:
        use = search.uses[slot]
        use.touched = 0
        if keep:
            copy_route(search.routes, search.kept, slot)
            use.kept_cost, use.kept_loads, use.unsaved = use.cost, use.loads, 1
        else:
            copy_route(search.kept, search.routes, slot)
            assign(search.routes, slot, search.placings, slot)
            tally.used += (use.kept_loads > 0) - (use.loads > 0)
            use.cost, use.loads, use.screened = use.kept_cost, use.kept_loads, 0
    for index in search.pool[: tally.pooled]:
        search.placings[index].pooled = 0
    tally.pooled, tally.touched, tally.change = 0, 0, 0.0


@inlined
def save_best(search: Search) -> None:
    search.tally[0].best = search.tally[0].objective
    for slot in range(len(search.uses)):
        if search.uses[slot].unsaved:
            search.uses[slot].unsaved = 0
            copy_route(search.routes, search.best, slot)

"""Steps of ruin and recreate under simulated annealing."""

import math

from frostlane.freight.kernels.layout import entry, inlined
from frostlane.planning.kernels.recreate import force, put_back, sort_pool, top_up
from frostlane.planning.kernels.ruin import close_gaps, lift_route, ruin
from frostlane.planning.kernels.shed import shed_losses
from frostlane.planning.kernels.state import (
    ABSENT,
    FEW_ABSENT,
    Market,
    Search,
    add_to_pool,
    below,
    finish_step,
    recost,
    save_best,
    touch,
    uniform,
)

# Kinds of step besides emptying one truck, which is named by its slot. A fill tries all absent cargo everywhere.
# A bold one also loads what does not pay yet, and then sheds what still does not.
ANNEAL, FILL, BOLD_FILL, SHED = -1, -2, -3, -4

RANDOM_ORDERS = 4
# The share of steps that do each of these.
OPTIMISTIC, ABSENT_FIRST, TOP_UP_FIRST = 0.6, 0.2, 0.7


@inlined
def _list_absent(search: Search) -> None:
    count = 0
    for index in range(len(search.placings)):
        search.absent[count] = index
        count += (search.placings[index].slot == ABSENT) & (search.placings[index].penalty > 0)
    search.tally[0].absent = count


@inlined
def _close_all_gaps(market: Market, search: Search) -> bool:
    for slot in search.touched[: search.tally[0].touched]:
        if not close_gaps(market.network, search.routes, slot, market.cargo, search.placings):
            return False
        recost(search.routes, slot, market.terms[slot], search.uses[slot], search.tally[0])
    return True


@inlined
def _take_apart(search: Search, kind: int) -> None:
    """The first half of every kind of step but annealing."""
    if kind >= 0:
        lift_route(search, kind)
    elif kind == SHED:
        for slot in range(len(search.uses)):
            touch(search, slot)
    else:
        for index in search.absent[: search.tally[0].absent]:
            add_to_pool(search, index)
            search.placings[index].tried_before = 0


@inlined
def _step(market: Market, search: Search, kind: int, temperature: float) -> bool:
    """Change the routes, and say whether to keep the change."""
    tally = search.tally[0]
    annealing = kind == ANNEAL
    crowded = annealing and tally.absent > FEW_ABSENT
    may_shed = market.priced and not tally.penalty_step and kind != FILL
    # Drawn first, so that a step can be given up as soon as it is sure to fail.
    allowed = math.inf if kind >= 0 or kind == FILL else -temperature * math.log(1 - uniform(tally))
    optimism, order, seed, host = 2.0 if kind == BOLD_FILL else 1.0, 0, ABSENT, ABSENT
    if annealing:
        seed, host = ruin(market, search)
        order = below(tally, len(market.sort_keys) + RANDOM_ORDERS)
        if may_shed and uniform(tally) < OPTIMISTIC:
            optimism = 1 / (1 - uniform(tally))
    else:
        _take_apart(search, kind)
    if not _close_all_gaps(market, search):
        return False
    sort_pool(market, search, order, annealing and uniform(tally) < ABSENT_FIRST)
    if host != ABSENT:
        force(market, search, seed, host)
    elif crowded and tally.touched and uniform(tally) < TOP_UP_FIRST:
        host = search.touched[0]
    if host != ABSENT:
        top_up(market, search, host, optimism)
    if not put_back(market, search, math.inf if crowded or optimism > 1 else allowed, optimism, annealing):
        return False
    for slot in search.touched[: tally.touched]:
        # A route that is back as it was has been offered this cargo before.
        if crowded and search.uses[slot].loads and search.uses[slot].cost != search.uses[slot].kept_cost:
            top_up(market, search, slot, optimism)
        if may_shed and not shed_losses(market, search, slot):
            return False
    return bool(tally.change <= allowed)


@entry
def take_steps(market: Market, search: Search, kind: int, count: int, temperature: float) -> None:
    """Take some steps of one kind.

    While the fleet is being squeezed, each step raises the penalty of what is absent, so that hard cargo comes to
    displace easy cargo.
    """
    tally = search.tally[0]
    _list_absent(search)
    for _ in range(count):
        keep = _step(market, search, kind, temperature)
        finish_step(search, keep)
        if keep:
            _list_absent(search)
        if tally.penalty_step and tally.absent:
            for index in search.absent[: tally.absent]:
                search.placings[index].penalty += tally.penalty_step
                tally.objective += tally.penalty_step
        elif keep:
            tally.completed += 1
            if tally.objective < tally.best:
                save_best(search)

"""Steps of ruin and recreate under simulated annealing."""

import math

from frostlane.freight.kernels.layout import entry, inlined
from frostlane.planning.kernels.recreate import recreate, sort_pool
from frostlane.planning.kernels.ruin import close_gaps, lift_route, ruin, shed_losses
from frostlane.planning.kernels.state import (
    ABSENT,
    Market,
    Search,
    add_to_pool,
    below,
    finish_step,
    recost,
    save_best,
    uniform,
)

# Kinds of step besides emptying one truck, which is named by its slot. A fill tries all absent cargo everywhere.
ANNEAL, FILL, BOLD_FILL = -1, -2, -3


@inlined
def _list_absent(search: Search) -> None:
    count = 0
    for index in range(len(search.placings)):
        search.absent[count] = index
        count += (search.placings[index].slot == ABSENT) & (search.placings[index].penalty > 0)
    search.tally[0].absent = count


@inlined
def _step(market: Market, search: Search, kind: int, temperature: float) -> bool:
    """Change the routes, and say whether to keep the change."""
    tally = search.tally[0]
    allowed = -temperature * math.log(1 - uniform(tally))
    may_shed = market.priced and not tally.penalty_step and kind != FILL
    optimism, order = 1.0, 0
    if kind == ANNEAL:
        ruin(market, search)
        order = below(tally, len(market.sort_keys) + int(market.tuning[4]))
        if may_shed and uniform(tally) < market.tuning[5]:
            optimism = 1 / (1 - uniform(tally))
    elif kind >= 0:
        lift_route(search, kind)
        allowed = math.inf
    else:
        for index in search.absent[: tally.absent]:
            add_to_pool(search, index)
            search.placings[index].was_absent = 0
        optimism = 2.0 if kind == BOLD_FILL else 1.0
    for slot in search.touched[: tally.touched]:
        if not close_gaps(market.network, search.routes, slot, market.cargo, search.placings):
            return False
        recost(search.routes, slot, market.terms[slot], search.uses[slot], tally)
    sort_pool(market, search, order, kind == ANNEAL and uniform(tally) < market.tuning[6])
    if not recreate(
        market, search, allowed if optimism == 1 and kind == ANNEAL else math.inf, optimism, kind == ANNEAL
    ):
        return False
    if may_shed:
        for slot in search.touched[: tally.touched]:
            if not shed_losses(market, search, slot):
                return False
    return bool(tally.change <= allowed or kind == FILL)


@entry
def take_steps(market: Market, search: Search, kind: int, count: int, temperature: float) -> int:
    """Take up to `count` steps, and return how many.

    While the fleet is being squeezed, each step raises the penalty of what is absent, so that hard cargo comes to
    displace easy cargo. It stops when nothing is absent.
    """
    tally = search.tally[0]
    _list_absent(search)
    for step in range(count):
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
    return count

"""Joining two plans that differ in a few places."""

from frostlane.freight.kernels.layout import Records, entry, inlined
from frostlane.planning.kernels.state import (
    ABSENT,
    Search,
    assign,
    copy_route,
    finish_step,
    recost,
    save_best,
    touch,
)


@inlined
def _group_of(groups: Records, slot: int) -> int:
    while groups[slot] != slot:
        groups[slot] = groups[groups[slot]]
        slot = groups[slot]
    return slot


@entry
def take_better_parts(search: Search, other: Search, terms: Records, groups: Records, gains: Records) -> None:
    """Take from another search whatever it does better. `groups` and `gains` are scratch, one for each truck.

    Trucks are grouped where one carries in this plan what another carries in that. Each group's routes can then come
    from either plan, with no cargo lost or carried twice.
    """
    tally = search.tally[0]
    for slot in range(len(terms)):
        groups[slot], gains[slot] = slot, search.uses[slot].cost - other.uses[slot].cost
    for index in range(len(search.placings)):
        here, there = search.placings[index].slot + 0, other.placings[index].slot + 0
        if here != ABSENT and there != ABSENT:
            groups[_group_of(groups, here)] = _group_of(groups, there)
        elif here != ABSENT:
            gains[here] -= search.placings[index].penalty
        elif there != ABSENT:
            gains[there] += search.placings[index].penalty
    for slot in range(len(terms)):
        if groups[slot] != slot:
            gains[_group_of(groups, slot)] += gains[slot]
    gained = 0.0
    for slot in range(len(terms)):
        if gains[_group_of(groups, slot)] > 0:
            gained += gains[slot] if groups[slot] == slot else 0.0
            touch(search, slot)
            assign(search.routes, slot, search.placings, ABSENT)
    for slot in search.touched[: tally.touched]:
        copy_route(other.routes, search.routes, slot)
        assign(search.routes, slot, search.placings, slot)
        recost(search.routes, slot, terms[slot], search.uses[slot], tally)
    tally.change = -gained
    finish_step(search, True)
    if tally.objective < tally.best:
        save_best(search)

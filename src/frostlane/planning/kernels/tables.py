"""Tables of cargo against trucks, and of stops against stops."""

import math
from typing import Any

import numpy as np

from frostlane.freight.kernels.insertion import best_insertion, count_bits, nearest_miss
from frostlane.freight.kernels.layout import TRUCK_WIDE, UNLIMITED, Network, Record, Records, Routes, entry, inlined
from frostlane.freight.kernels.roads import road

Window = tuple[int, int, int]
"""A place, and when service there may start and must have started."""


@entry
def fill_extra_m(network: Network, routes: Routes, cargo: Records, extra_m: Records) -> None:
    """By cargo and truck, the distance that the cargo would add. Infinite where it does not fit."""
    # Numba would compile the rule a second time for constant arguments.
    limits: Any = np.int64(UNLIMITED), np.int64(0)
    for index in range(len(cargo)):
        for slot in range(extra_m.shape[1]):
            fit = best_insertion(network, routes, slot, cargo[index], limits[0], limits[1])
            extra_m[index, slot] = fit.extra_m if fit.found else math.inf


@entry
def nearest_truck(network: Network, routes: Routes, slots: Records, cargo: Record) -> int:
    """Of some trucks that cannot take a cargo, the one that breaks the fewest rules, and then is least late."""
    best, best_rank = 0, (UNLIMITED, 0)
    for slot in slots:
        miss = nearest_miss(network, routes, slot, cargo)
        rank = count_bits(miss.faults), miss.late_s
        if rank < best_rank:
            best, best_rank = slot, rank
        if rank == (1, 0):
            break
    return best


@inlined
def _apart_s(network: Network, a: Window, b: Window) -> float:
    """The drive from one stop to another, and a part of the gap between their windows."""
    return road(network, a[0], b[0])[1] + 0.3 * max(0, a[1] - b[2], b[1] - a[2])


@inlined
def _ends(cargo: Record, direct_s: int) -> tuple[Window, Window]:
    arrives = max(cargo.deliver_from, cargo.pickup_from + direct_s)
    return (cargo.origin, cargo.pickup_from, cargo.pickup_to), (cargo.destination, arrives, cargo.deliver_by)


@entry
def fill_direct_s(network: Network, cargo: Records, direct_s: Records) -> None:
    for index in range(len(cargo)):
        direct_s[index] = road(network, cargo[index].origin, cargo[index].destination)[1]


@entry
def fill_remoteness(network: Network, cargo: Records, direct_s: Records, first: int, remoteness: Records) -> None:
    """How little each stop of some cargo, from `first` on, has to do with every other stop, in seconds.

    Two pickups or two deliveries are of interest for riding together, so their other ends count a little, and so
    does whether the goods may meet. A delivery and a pickup are of interest for following each other.
    """
    for row in range(0, len(remoteness), 2):
        own = first + row // 2
        a = cargo[own]
        a_pickup, a_delivery = _ends(a, direct_s[own])
        for index in range(len(cargo)):
            b = cargo[index]
            b_pickup, b_delivery = _ends(b, direct_s[index])
            pickups, deliveries = _apart_s(network, a_pickup, b_pickup), _apart_s(network, a_delivery, b_delivery)
            clash_s = direct_s[own] * ((a.traits & b.shuns != 0) | (max(a.min_c, b.min_c) > min(a.max_c, b.max_c)))
            remoteness[row, 2 * index] = 0.85 * pickups + 0.15 * deliveries + clash_s
            remoteness[row + 1, 2 * index + 1] = 0.15 * pickups + 0.85 * deliveries + clash_s
            remoteness[row, 2 * index + 1] = _apart_s(network, b_delivery, a_pickup)
            remoteness[row + 1, 2 * index] = _apart_s(network, a_delivery, b_pickup)
        remoteness[row, 2 * own] = remoteness[row + 1, 2 * own + 1] = -1


@inlined
def _served(leaves_at: int, driving_s: int, opens: int, closes: int, service_s: int) -> int:
    """When a stop is left, by a driver who never rests. Far in the future if it is missed."""
    start = max(leaves_at + driving_s, opens)
    return start + service_s if start <= closes else 2 * UNLIMITED


@inlined
def _loaded(leaves_at: int, driving_s: int, cargo: Record) -> int:
    return _served(leaves_at, driving_s, cargo.pickup_from, cargo.pickup_to, cargo.pickup_s)


@inlined
def _unloaded(leaves_at: int, driving_s: int, cargo: Record) -> int:
    return _served(leaves_at, driving_s, cargo.deliver_from, cargo.deliver_by, cargo.delivery_s)


@inlined
def _on_time_together(network: Network, a: Record, b: Record, b_direct_s: int) -> bool:
    """Whether `b` can be loaded while `a` is aboard, and both delivered."""
    both = _loaded(a.pickup_from + a.pickup_s, road(network, a.origin, b.origin)[1], b)
    if both > UNLIMITED:
        return False
    a_first = _unloaded(both, road(network, b.origin, a.destination)[1], a)
    if _unloaded(a_first, road(network, a.destination, b.destination)[1], b) <= UNLIMITED:
        return True
    return _unloaded(_unloaded(both, b_direct_s, b), road(network, b.destination, a.destination)[1], a) <= UNLIMITED


@entry
def fill_may_precede(network: Network, cargo: Records, direct_s: Records, first: int, may_precede: Records) -> None:
    """Whether some cargo, from `first` on, could be loaded before each other cargo on one truck.

    The first table is for a truck with one compartment, and the second for one with more. They err towards yes.
    """
    for row in range(may_precede.shape[1]):
        a = cargo[first + row]
        delivered = _unloaded(a.pickup_from + a.pickup_s, direct_s[first + row], a)
        for index in range(len(cargo)):
            b = cargo[index]
            in_turn = delivered <= b.pickup_to and (
                _unloaded(_loaded(delivered, road(network, a.destination, b.origin)[1], b), direct_s[index], b)
                <= UNLIMITED
            )
            clash = a.traits & b.shuns
            together = not in_turn and not clash & TRUCK_WIDE and _on_time_together(network, a, b, direct_s[index])
            apart = max(a.min_c, b.min_c) > min(a.max_c, b.max_c) or (clash != 0 and a.commodity != b.commodity)
            may_precede[0, row, index] = in_turn or (together and not apart)
            may_precede[1, row, index] = in_turn or together

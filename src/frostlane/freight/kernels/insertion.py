"""The route rule: where can this cargo go into this truck's stops, at what extra distance, and if nowhere, why?"""

from typing import NamedTuple

from frostlane.freight.kernels.clock import clock_leaving, lateness, visit
from frostlane.freight.kernels.layout import (
    GOODS,
    PALLETS,
    PICKUP,
    TEMPERATURE,
    TIME,
    TRUCK_WIDE,
    UNLIMITED,
    VOLUME,
    WEIGHT,
    Network,
    Record,
    Routes,
    entry,
    inlined,
)
from frostlane.freight.kernels.roads import road, road_to


class Fit(NamedTuple):
    """A placement that breaks no rule. The two new stops follow these rows of the route as it was."""

    found: bool
    compartment: int
    pickup_after: int
    delivery_after: int
    extra_m: int
    empty_m: int
    pickup_at: int
    delivery_at: int


class Miss(NamedTuple):
    """The placement that comes nearest to fitting, and the rules that it breaks."""

    faults: int
    compartment: int
    pickup_after: int
    delivery_after: int
    late_s: int


@inlined
def room_faults(room: Record, cargo: Record) -> int:
    """The rules that a cargo breaks in what is free of one compartment on one leg."""
    clash = room.traits & cargo.shuns
    faults: int = (
        TEMPERATURE * (max(room.min_c, cargo.min_c) > min(room.max_c, cargo.max_c))
        | WEIGHT * (cargo.weight_kg > room.weight_kg)
        | VOLUME * (cargo.volume_l > room.volume_l)
        | PALLETS * (cargo.pallets > room.pallets)
        | GOODS * ((clash & TRUCK_WIDE != 0) | (clash != 0) & (room.commodity != cargo.commodity))
    )
    return faults


@entry
def best_insertion(network: Network, routes: Routes, slot: int, cargo: Record, below_m: int, blinks: int) -> Fit:
    """The placement that adds the least distance, if that is under `below_m`.

    Of two that add the same, one that blocks no unloading wins. Each set bit of `blinks` overlooks a few placements,
    which is how the planner varies its choices.
    """
    truck = routes.trucks[slot]
    stops, rooms = routes.stops[truck.first_stop :], routes.rooms[truck.first_room :]
    has_rests = min(truck.break_after_s, truck.rest_after_s) < UNLIMITED
    best = Fit(False, 0, 0, 0, below_m, 0, 0, 0)
    # Twice the distance, and one more for blocking.
    best_score = 2 * below_m
    for pickup_after in range(truck.fixed, truck.last):
        before = stops[pickup_after]
        if before.leaves_at > cargo.pickup_to:
            break
        if stops[pickup_after + 1].latest < cargo.pickup_from + cargo.pickup_s:
            continue
        for compartment in range(truck.compartments):
            room = rooms[pickup_after * truck.compartments + compartment]
            if room_faults(room, cargo):
                continue
            approach_m, seconds = road(network, before.place, cargo.origin)
            onward_m, onward_s = road_to(network, cargo.origin, stops[pickup_after + 1])
            detour_m = approach_m + onward_m - before.leg_m
            if 2 * detour_m >= best_score:
                break
            pickup_at, clock = visit(truck, clock_leaving(before), seconds, cargo.pickup_from, cargo.pickup_s)
            if pickup_at > cargo.pickup_to:
                break
            place, loaded_later, unloaded_earlier = cargo.origin, 0, False
            # Carry the cargo along the route, trying to deliver it after each row.
            for row in range(pickup_after, truck.last):
                following = stops[row + 1]
                if 2 * detour_m >= best_score or clock[0] > min(cargo.deliver_by, following.latest):
                    break
                if following.latest >= cargo.deliver_from + cargo.delivery_s:
                    there_m, there_s = road(network, place, cargo.destination)
                    back_m, back_s = road_to(network, cargo.destination, following)
                    extra_m = detour_m + there_m + back_m - onward_m
                    score = 2 * extra_m + (unloaded_earlier or loaded_later > 0)
                    if score < best_score and not blinks >> ((7 * pickup_after + row) & 63) & 1:
                        delivery_at, leaving = visit(truck, clock, there_s, cargo.deliver_from, cargo.delivery_s)
                        if (
                            delivery_at <= cargo.deliver_by
                            and leaving[0] + back_s <= following.latest
                            and not (has_rests and lateness(truck, stops, row + 1, leaving, back_s))
                        ):
                            empty_m = 0 if room.traits else approach_m
                            best_score = score
                            best = Fit(True, compartment, pickup_after, row, extra_m, empty_m, pickup_at, delivery_at)
                if row + 1 == truck.last:
                    break
                start, clock = visit(truck, clock, onward_s, following.opens, following.service_s)
                if start > following.latest or room_faults(rooms[(row + 1) * truck.compartments + compartment], cargo):
                    break
                place, onward_m, onward_s = following.place, following.leg_m, following.leg_s
                if following.compartment == compartment:
                    loaded_later += 1 if following.kind == PICKUP else -1
                    unloaded_earlier |= loaded_later < 0
    return best


@inlined
def count_bits(bits: int) -> int:
    count = 0
    while bits:
        bits &= bits - 1
        count += 1
    return count


@entry
def nearest_miss(network: Network, routes: Routes, slot: int, cargo: Record) -> Miss:
    """Why a cargo does not fit.

    Time is judged first, since nearly anything fits if it may wait for the truck to empty: it counts as broken only
    if no placement is on time. Then come the fewest other rules, the least lateness and the least distance.
    """
    truck = routes.trucks[slot]
    stops, rooms = routes.stops[truck.first_stop :], routes.rooms[truck.first_room :]
    best, best_rank = Miss(TIME, 0, 0, 0, 0), (True, UNLIMITED, 0, 0)
    for pickup_after in range(truck.fixed, truck.last):
        before = stops[pickup_after]
        approach_m, seconds = road(network, before.place, cargo.origin)
        start, clock = visit(truck, clock_leaving(before), seconds, cargo.pickup_from, cargo.pickup_s)
        late_so_far = max(0, start - cargo.pickup_to)
        onward_m, onward_s = road_to(network, cargo.origin, stops[pickup_after + 1])
        detour_m, place = approach_m + onward_m - before.leg_m, cargo.origin
        for row in range(pickup_after, truck.last):
            if late_so_far and not best_rank[0]:
                break
            following = stops[row + 1]
            there_m, there_s = road(network, place, cargo.destination)
            back_m, back_s = road_to(network, cargo.destination, following)
            start, leaving = visit(truck, clock, there_s, cargo.deliver_from, cargo.delivery_s)
            late_s = max(late_so_far, start - cargo.deliver_by, lateness(truck, stops, row + 1, leaving, back_s))
            for compartment in range(truck.compartments):
                faults = 0
                for leg in range(pickup_after, row + 1):
                    faults |= room_faults(rooms[leg * truck.compartments + compartment], cargo)
                rank = (late_s > 0, count_bits(faults), late_s, detour_m + there_m + back_m - onward_m)
                if rank < best_rank:
                    best, best_rank = Miss(faults | TIME * (late_s > 0), compartment, pickup_after, row, late_s), rank
            start, clock = visit(truck, clock, onward_s, following.opens, following.service_s)
            late_so_far = max(late_so_far, start - following.latest)
            place, onward_m, onward_s = following.place, following.leg_m, following.leg_s
    return best

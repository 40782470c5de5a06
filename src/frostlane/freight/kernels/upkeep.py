"""Keeping a route's times and free room in step with its stops."""

from frostlane.freight.kernels.clock import Clock, clock_leaving, drive, visit, wait_until
from frostlane.freight.kernels.layout import (
    DELIVERY,
    MIXED_COMMODITIES,
    NO_COMMODITY,
    PICKUP,
    TRUCK_WIDE,
    Network,
    Record,
    Records,
    Routes,
    entry,
    inlined,
    inner,
)
from frostlane.freight.kernels.roads import road_to


@inlined
def _set_leaving(stop: Record, clock: Clock) -> None:
    stop.leaves_at, stop.since_break_s, stop.since_rest_s = clock


@inner
def retime(truck: Record, stops: Records, changed: int) -> bool:
    """Work out the times of the rows after `changed`. False if one of them is late."""
    on_time = True
    clock = clock_leaving(stops[changed])
    for row in range(changed + 1, truck.last + 1):
        stop = stops[row]
        clock = drive(truck, clock, stops[row - 1].leg_s)
        stop.arrives_at = clock[0]
        start, since_break, since_rest = wait_until(truck, clock, stop.opens)
        clock = start + stop.service_s, since_break, since_rest
        _set_leaving(stop, clock)
        on_time &= start <= stop.closes
    latest = stops[truck.last].latest = stops[truck.last].closes
    for row in range(truck.last - 1, truck.fixed, -1):
        stop = stops[row]
        latest = stop.latest = min(stop.closes, latest - stop.leg_s - stop.service_s)
    return on_time


@inner
def measure_leg(network: Network, stops: Records, row: int) -> None:
    stops[row].leg_m, stops[row].leg_s = road_to(network, stops[row].place, stops[row + 1])


@inner
def _take_room(truck: Record, rooms: Records, cargo: Record, compartment: int, pickup: int, delivery: int) -> None:
    for row in range(pickup, delivery):
        for other in range(truck.compartments):
            rooms[row * truck.compartments + other].traits |= cargo.traits & TRUCK_WIDE
        room = rooms[row * truck.compartments + compartment]
        room.weight_kg -= cargo.weight_kg
        room.volume_l -= cargo.volume_l
        room.pallets -= cargo.pallets
        room.min_c = max(room.min_c, cargo.min_c)
        room.max_c = min(room.max_c, cargo.max_c)
        room.traits |= cargo.traits
        if cargo.commodity != NO_COMMODITY and cargo.commodity != room.commodity:
            room.commodity = cargo.commodity if room.commodity == NO_COMMODITY else MIXED_COMMODITIES


@inner
def reload(truck: Record, stops: Records, rooms: Records, cargo: Records) -> None:
    """Work out the free room on every leg afresh."""
    for index in range(truck.compartments, truck.last * truck.compartments):
        rooms[index] = rooms[index - truck.compartments]
    for pickup in range(1, truck.last):
        stop = stops[pickup]
        if stop.kind == PICKUP:
            delivery = pickup + 1
            while stops[delivery].cargo != stop.cargo:
                delivery += 1
            _take_room(truck, rooms, cargo[stop.cargo], stop.compartment + 0, pickup, delivery)


@inlined
def _copy_window(stop: Record, cargo: Record) -> None:
    if stop.kind == PICKUP:
        stop.place, stop.service_s = cargo.origin, cargo.pickup_s
        stop.opens, stop.due = cargo.pickup_from, cargo.pickup_to
    else:
        stop.place, stop.service_s = cargo.destination, cargo.delivery_s
        stop.opens, stop.due = cargo.deliver_from, cargo.deliver_by
    stop.closes = stop.due


@entry
def insert_stops(
    network: Network, routes: Routes, slot: int, cargo: Records, index: int, placement: tuple[int, int, int]
) -> None:
    """Put `cargo[index]` into a route that has two rows to spare. `placement` is the middle of a `Fit` or `Miss`."""
    compartment, pickup_after, delivery_after = placement
    truck = routes.trucks[slot]
    stops, rooms = routes.stops[truck.first_stop :], routes.rooms[truck.first_room :]
    pickup, delivery = pickup_after + 1, delivery_after + 2
    truck.last += 2
    for row in range(truck.last, pickup_after, -1):
        # Each new row starts as a copy of the row that it follows, which has the right room.
        source = row - 2 if row >= delivery else row - 1
        stops[row] = stops[source]
        for other in range(truck.compartments):
            rooms[row * truck.compartments + other] = rooms[source * truck.compartments + other]
    for row in (pickup, delivery):
        stop = stops[row]
        stop.kind, stop.cargo, stop.compartment = PICKUP if row == pickup else DELIVERY, index, compartment
        _copy_window(stop, cargo[index])
    for row in (pickup_after, pickup, delivery - 1, delivery):
        measure_leg(network, stops, row)
    _take_room(truck, rooms, cargo[index], compartment, pickup, delivery)
    retime(truck, stops, pickup_after)


@inner
def _set_out(routes: Routes, slot: int, now: int) -> None:
    """Decide when the truck leaves the last place where it is known to have been, and time the route from there.

    It stays there until `now`, unless it has had cargo aboard for longer than a stop takes, or had to leave to be on
    time. It is then on its way to the next stop, and nothing can be put before that.
    """
    truck = routes.trucks[slot]
    stops = routes.stops[truck.first_stop :]
    clock = (stops[0].opens, 0, 0)
    _set_leaving(stops[0], clock)
    for row in range(1, truck.done + 1):
        stop = stops[row]
        _, clock = visit(truck, clock, stops[row - 1].leg_s, stop.opens, stop.service_s)
        clock = stop.opens + stop.service_s, clock[1], clock[2]
        stop.arrives_at = stop.opens
        _set_leaving(stop, clock)
    ready_at, here, following = clock[0], stops[truck.done], stops[truck.done + 1]
    leaves_at, truck.fixed = now, truck.done
    if truck.done + 1 < truck.last and now > ready_at:
        must_leave = following.due - (drive(truck, clock, here.leg_s)[0] - ready_at)
        if routes.rooms[truck.first_room + truck.done * truck.compartments].traits and now > ready_at + here.service_s:
            must_leave = ready_at
        if must_leave < now:
            leaves_at, truck.fixed, following.opens = must_leave, truck.done + 1, max(following.opens, now)
    _set_leaving(here, wait_until(truck, clock, leaves_at))
    if not retime(truck, stops, truck.done):
        # What is late already is not held against a new cargo, but may not become later.
        for row in range(truck.done + 1, truck.last + 1):
            stops[row].closes = max(stops[row].due, stops[row].leaves_at - stops[row].service_s)
        retime(truck, stops, truck.done)


@entry
def advance(routes: Routes, slots: Records, now: int) -> None:
    for slot in slots:
        _set_out(routes, slot, now)


@entry
def lay_out(network: Network, routes: Routes, slots: Records, cargo: Records, now: int) -> None:
    """Complete freshly packed routes, whose rows say only what they are and, in `leaves_at`, when they were done."""
    for slot in slots:
        truck = routes.trucks[slot]
        stops, rooms = routes.stops[truck.first_stop :], routes.rooms[truck.first_room :]
        for row in range(1, truck.last):
            stop = stops[row]
            _copy_window(stop, cargo[stop.cargo])
            if row <= truck.done:
                stop.opens = stop.leaves_at - stop.service_s
        for row in range(truck.last):
            measure_leg(network, stops, row)
        reload(truck, stops, rooms, cargo)
        _set_out(routes, slot, now)

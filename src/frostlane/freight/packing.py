"""Listings as the arrays that the route rule reads. `kernels/layout.py` describes the arrays."""

import math
from collections.abc import Sequence
from datetime import datetime
from typing import Any

import numpy as np

from frostlane.errors import InputError
from frostlane.freight import mixing
from frostlane.freight.growing import grown
from frostlane.freight.kernels import layout, upkeep
from frostlane.freight.kernels.layout import NOWHERE, UNLIMITED, Network, Records, Routes
from frostlane.freight.listings import Cargo, Compartment, Place, Truck
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rules
from frostlane.text import Text

Row = tuple[Any, ...]


def seconds(moment: datetime) -> int:
    return math.floor(moment.timestamp())


class Atlas:
    """Gives each distinct place a number in a network."""

    def __init__(self, roads: Roads) -> None:
        self.roads = roads
        self._numbers: dict[tuple[float, float, str], int] = {}
        self.network: Network = roads.network(np.zeros(8, layout.POINT))

    def __len__(self) -> int:
        return len(self._numbers)

    def index(self, place: Place) -> int:
        key = place.lat, place.lon, place.code
        number = self._numbers.get(key)
        if number is None:
            number = len(self._numbers)
            if number == len(self.network.points):
                self.network = self.roads.network(grown(self.network.points, number + 1))
            self.network.points[number] = self.roads.point(place)
            self._numbers[key] = number
        return number


def pack_cargo(cargo: Sequence[Cargo], atlas: Atlas) -> Records:
    service_s = 60 * atlas.roads.rules.stop_minutes
    rows = []
    for one in cargo:
        traits, shuns, commodity = mixing.profile(one)
        rows.append(
            (
                seconds(one.pickup_from),
                seconds(one.pickup_to),
                seconds(one.deliver_from) if one.deliver_from else 0,
                seconds(one.deliver_by) if one.deliver_by else UNLIMITED,
                # Held below the room of a truck that states none, so that no sum overflows.
                *(min(amount or 0, UNLIMITED >> 10) for amount in (one.weight_kg, one.volume_l, one.pallets)),
                commodity,
                atlas.index(one.origin),
                atlas.index(one.destination),
                service_s,
                service_s,
                traits,
                shuns,
                *one.temp.bounds_c,
            )
        )
    return np.array(rows, layout.CARGO)


def _empty_room(compartment: Compartment) -> Row:
    sizes = compartment.payload_kg, compartment.volume_l, compartment.pallets
    return *(UNLIMITED if size is None else min(size, UNLIMITED) for size in sizes), 0, 0, *compartment.temp.bounds_c


def _rests(truck: Truck, rules: Rules) -> tuple[int, int, int, int]:
    rests = rules.rests_in(truck.location.zone)
    if rests is None:
        return UNLIMITED, UNLIMITED, UNLIMITED, UNLIMITED
    rest_after_s = 60 * rests.rest_after_minutes if truck.drivers < 2 else UNLIMITED
    return 60 * rests.break_after_minutes, 60 * rests.break_minutes, rest_after_s, 60 * rests.rest_minutes


def _row(
    kind: int, *, place: int = NOWHERE, opens: int = 0, due: int = 0, done_at: int = 0, cargo: int = -1, hold: int = -1
) -> Row:
    return opens, due, due, 0, 0, done_at, place, 0, 0, 0, 0, 0, cargo, kind, hold


def home_of(truck: Truck) -> Place:
    return truck.heading_to or truck.location


def name_of(truck: Truck) -> str:
    return truck.plate or truck.id


def check_stops(truck: Truck) -> None:
    """Kernels trust that each cargo is loaded once and unloaded once from the same compartment, done stops first."""
    aboard: dict[str, int] = {}
    seen: set[str] = set()
    sound, pending = bool(truck.compartments), False
    for stop in truck.stops:
        if stop.action == "pickup":
            sound &= stop.cargo.id not in seen and 0 <= stop.compartment < len(truck.compartments)
            seen.add(stop.cargo.id)
            aboard[stop.cargo.id] = stop.compartment
        else:
            sound &= aboard.pop(stop.cargo.id, None) == stop.compartment
        sound &= not (pending and stop.done_at)
        pending = stop.done_at is None
    if aboard or not sound:
        raise InputError(
            Text(
                "The stops of truck %(truck)s are out of order: each cargo is loaded once into one of its "
                "compartments and unloaded later, and finished stops come first.",
                truck=name_of(truck),
            )
        )


class Fleet:
    """Trucks and their booked stops, in slots that the caller chooses.

    With `homeward`, the way to where a truck would like to end up counts as distance even if it need not return.
    """

    def __init__(self, atlas: Atlas, *, homeward: bool = False) -> None:
        self.atlas = atlas
        self._homeward = homeward
        self.routes = Routes(np.zeros(0, layout.TRUCK), np.zeros(0, layout.STOP), np.zeros(0, layout.ROOM))
        self._stops_used = self._rooms_used = 0
        self._rows_held = np.zeros(0, np.int64)

    def put(self, slots: Sequence[int], trucks: Sequence[Truck], now: datetime, spare_rows: int = 0) -> Records:
        """Fill or replace slots. Returns the booked cargo, packed in the order in which `STOP.cargo` counts it."""
        booked: list[Cargo] = []
        routes = [self._rows_of(truck, booked) for truck in trucks]
        cargo = pack_cargo(booked, self.atlas)
        if not trucks:
            return cargo
        at = np.array(slots, np.int64)
        self._rows_held = grown(self._rows_held, int(at.max()) + 1)
        self._rows_held[at] = 0
        lengths = np.array([len(route) for route in routes])
        holds = np.array([len(truck.compartments) for truck in trucks])
        first_stops, first_rooms = self._allot(lengths + spare_rows, holds)
        rules = self.atlas.roads.rules
        self.routes.trucks[at] = [
            (*start, len(t.stops) + 1, len(t.compartments), sum(bool(s.done_at) for s in t.stops), 0, *_rests(t, rules))
            for *start, t in zip(first_stops.tolist(), first_rooms.tolist(), trucks, strict=True)
        ]
        self.routes.stops[runs(first_stops, lengths)] = [row for route in routes for row in route]
        self.routes.rooms[runs(first_rooms, holds)] = [_empty_room(c) for truck in trucks for c in truck.compartments]
        self._rows_held[at] = lengths + spare_rows
        upkeep.lay_out(self.atlas.network, self.routes, at, cargo, seconds(now))
        return cargo

    def drop(self, slot: int) -> None:
        """Free a slot. Kernels must not be asked about it until it is filled again."""
        self._rows_held[slot] = 0

    def advance(self, now: datetime) -> None:
        """Move every truck's clock on to a later moment."""
        upkeep.advance(self.routes, np.flatnonzero(self._rows_held), seconds(now))

    def _rows_of(self, truck: Truck, booked: list[Cargo]) -> list[Row]:
        check_stops(truck)
        rows = [_row(layout.START, place=self.atlas.index(truck.location), opens=seconds(truck.available_from))]
        numbers: dict[str, int] = {}
        for stop in truck.stops:
            if stop.action == "pickup":
                numbers[stop.cargo.id] = len(booked)
                booked.append(stop.cargo)
            kind = layout.PICKUP if stop.action == "pickup" else layout.DELIVERY
            done_at = seconds(stop.done_at) if stop.done_at else 0
            rows.append(_row(kind, done_at=done_at, cargo=numbers[stop.cargo.id], hold=stop.compartment))
        wishes = self._homeward and truck.heading_to is not None and not truck.must_return
        home = self.atlas.index(home_of(truck)) if truck.must_return or wishes else NOWHERE
        return [*rows, _row(layout.WISH if wishes else layout.END, place=home, due=seconds(truck.available_to))]

    def _allot(self, rows: Records, holds: Records) -> tuple[Records, Records]:
        """Room for new routes at the end of the pools, which are swept once they are half waste."""
        full = self._stops_used + rows.sum() > len(self.routes.stops)
        if full and self._stops_used > 2 * self._rows_held.sum():
            self._sweep()
        first_stops, first_rooms = _starts(rows) + self._stops_used, _starts(rows * holds) + self._rooms_used
        self._stops_used += int(rows.sum())
        self._rooms_used += int((rows * holds).sum())
        trucks, stops, rooms = self.routes
        self.routes = Routes(
            grown(trucks, len(self._rows_held)), grown(stops, self._stops_used), grown(rooms, self._rooms_used)
        )
        return first_stops, first_rooms

    def _sweep(self) -> None:
        live = np.flatnonzero(self._rows_held)
        trucks, stops, rooms = self.routes
        rows = self._rows_held[live]
        cells = rows * trucks["compartments"][live]
        self._stops_used, self._rooms_used = int(rows.sum()), int(cells.sum())
        stops[: self._stops_used] = stops[runs(trucks["first_stop"][live], rows)]
        rooms[: self._rooms_used] = rooms[runs(trucks["first_room"][live], cells)]
        trucks["first_stop"][live], trucks["first_room"][live] = _starts(rows), _starts(cells)


def _starts(lengths: Records) -> Records:
    starts: Records = np.cumsum(lengths) - lengths
    return starts


def runs(starts: Records, lengths: Records) -> Records:
    """The indices of several runs, one after another."""
    indices: Records = np.arange(lengths.sum()) + np.repeat(starts - _starts(lengths), lengths)
    return indices

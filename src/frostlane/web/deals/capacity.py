"""Writing what is booked into a truck or a room. The caller holds that listing's lock."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import chain
from typing import Any

from frostlane.freight import costs
from frostlane.freight import listings as domain
from frostlane.freight.roads import Roads
from frostlane.freight.schedules import place_of
from frostlane.web.batches import batches
from frostlane.web.deals import fit
from frostlane.web.deals.models import Deal
from frostlane.web.listings import bulk
from frostlane.web.listings.models import BookedStay, BookedStop, Truck

_MAY_CHANGE = ("position", "compartment", "done_at")
_SHARED = ("driven_m", "empty_m", "carried_kg_km", "payload_kg_km", "co2e_g")


def set_stops(trucks: Sequence[domain.Truck], roads: Roads, revision: int) -> dict[int, dict[str, int]]:
    """Stores the trucks' stops, and shares each trip out among its deals. Returns the shares, by cargo id."""
    shares = {cargo_id: share for truck in trucks for cargo_id, share in _trip_shares(truck, roads).items()}
    for some in batches(trucks):
        _store_stops(some)
        standing = Deal.objects.standing().filter(truck__in=[int(truck.id) for truck in some])
        ids = dict(standing.values_list("cargo", "pk"))
        deals = [Deal(pk=ids[cargo], revision=revision, **share) for cargo, share in shares.items() if cargo in ids]
        bulk.update(Deal, deals, ("revision", *_SHARED))
    return shares


def _store_stops(trucks: Sequence[domain.Truck]) -> None:
    """Stops that stay keep their rows.

    On MySQL an insert waits for its cargo's row. The caller holds the journal's counter, and whoever has locked another
    load on this truck may be waiting for that.
    """
    rows = BookedStop.objects.filter(truck__in=[int(truck.id) for truck in trucks])
    stored = {(row.cargo_id, row.action): row for row in rows}
    new, changed = [], []
    for row in chain.from_iterable(map(_stop_rows, trucks)):
        before = stored.pop((row.cargo_id, row.action), None)
        if before is None:
            new.append(row)
        elif any(getattr(row, name) != getattr(before, name) for name in _MAY_CHANGE):
            row.pk = before.pk
            changed.append(row)
    if stored:
        BookedStop.objects.filter(pk__in=[row.pk for row in stored.values()]).delete()
    bulk.update(BookedStop, changed, _MAY_CHANGE)
    bulk.insert(BookedStop, new)


def _stop_rows(truck: domain.Truck) -> Iterator[BookedStop]:
    for position, stop in enumerate(truck.stops):
        yield BookedStop(
            truck_id=int(truck.id),
            cargo_id=int(stop.cargo.id),
            action=stop.action,
            position=position,
            compartment=stop.compartment,
            done_at=stop.done_at,
        )


def finish_stop(truck: Truck, cargo_id: int, action: str, at: datetime, roads: Roads, revision: int) -> None:
    """Marks a stop done. If the driver took it out of turn, it moves to where it really came."""
    loaded = fit.truck_now(truck)
    stop = next(stop for stop in loaded.stops if (stop.cargo.id, stop.action) == (str(cargo_id), action))
    done = [other for other in loaded.stops if other.done_at]
    ahead = [other for other in loaded.stops if not other.done_at and other is not stop]
    set_stops([replace(loaded, stops=(*done, replace(stop, done_at=at), *ahead))], roads, revision)


def free(deal: Deal, roads: Roads, revision: int) -> None:
    if deal.truck is None:
        _stay(deal).delete()
        return
    loaded = fit.truck_now(deal.truck)
    rest = tuple(stop for stop in loaded.stops if stop.cargo.id != str(deal.cargo_id))
    set_stops([replace(loaded, stops=rest)], roads, revision)


def stay_row(deal: Deal) -> BookedStay:
    assert deal.store_id and deal.first_day and deal.last_day
    days = {"first_day": deal.first_day, "last_day": deal.last_day}
    return BookedStay(store_id=deal.store_id, cargo_id=deal.cargo_id, pallets=deal.pallets, **days)


def move_stay(deal: Deal, first_day: date, last_day: date) -> None:
    deal.first_day, deal.last_day = first_day, last_day
    _stay(deal).update(first_day=first_day, last_day=last_day)


def _stay(deal: Deal) -> Any:
    return BookedStay.objects.filter(store=deal.store, cargo_id=deal.cargo_id)


def _trip_shares(truck: domain.Truck, roads: Roads) -> dict[int, dict[str, int]]:
    """Each load's part of the whole trip, empty legs included, by cargo id and `Deal` field."""
    driven_m = empty_m = carried_kg_m = aboard_kg = 0
    here = truck.location
    calls = [(place_of(stop), stop.cargo.weight_kg * (1 if stop.action == "pickup" else -1)) for stop in truck.stops]
    if truck.must_return:
        calls.append((truck.heading_to or truck.location, 0))
    for place, change_kg in calls:
        leg_m = roads.distance_m(here, place)
        driven_m += leg_m
        empty_m += 0 if aboard_kg else leg_m
        carried_kg_m += aboard_kg * leg_m
        here, aboard_kg = place, aboard_kg + change_kg
    offered_kg_m, co2e_g = truck.payload_kg * driven_m, costs.co2e_g(truck, driven_m, roads.rules)
    totals = driven_m, empty_m, carried_kg_m // 1000, offered_kg_m // 1000, co2e_g
    loads = [stop.cargo for stop in truck.stops if stop.action == "pickup"]
    fractions = costs.shares(loads, roads)
    parts = zip(*(costs.split(total, fractions) for total in totals), strict=True)
    return {int(cargo.id): dict(zip(_SHARED, part, strict=True)) for cargo, part in zip(loads, parts, strict=True)}

"""What is in use and still for sale in a truck or store. Legs and spells tell outsiders how much, never whose."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from zoneinfo import ZoneInfo

from frostlane.freight import storage
from frostlane.freight.listings import Compartment, Place, Store, TempRange, Truck
from frostlane.freight.schedules import Load, loads_after, place_of


@dataclass(frozen=True)
class Leg:
    start: Place
    end: Place | None
    """None after the last booked stop."""
    compartment: int
    used_kg: int
    free_kg: int
    free_l: int | None
    free_pallets: int | None
    temp: TempRange

    @property
    def payload_kg(self) -> int:
        return self.used_kg + self.free_kg


@dataclass(frozen=True)
class Spell:
    first_day: date
    last_day: date
    used_pallets: int
    free_pallets: int


def legs(truck: Truck) -> list[Leg]:
    """Each leg still to be driven, once per compartment."""
    places = [place_of(stop) for stop in truck.stops]
    exclusive = {stop.cargo.id for stop in truck.stops if stop.cargo.whole_truck}
    ways = zip([truck.location, *places], [*places, None], [*truck.stops, None], loads_after(truck), strict=True)
    found = []
    for start, end, stop, loads in ways:
        if start != end and not (stop and stop.done_at):
            full = any(not exclusive.isdisjoint(load.cargo_ids) for load in loads)
            holds = enumerate(zip(truck.compartments, loads, strict=True), 1)
            found += [_leg(start, end, number, hold, load, full) for number, (hold, load) in holds]
    return found


def _leg(start: Place, end: Place | None, number: int, hold: Compartment, load: Load, full: bool) -> Leg:
    def free(total: int | None, used: int) -> int | None:
        return None if total is None else 0 if full else total - used

    free_kg = free(hold.payload_kg, load.weight_kg) or 0
    sizes = free_kg, free(hold.volume_l, load.volume_l), free(hold.pallets, load.pallets)
    return Leg(start, end, number, hold.payload_kg - free_kg, *sizes, load.temp or hold.temp)


def spells(store: Store, now: datetime) -> list[Spell]:
    """Runs of days with the same number of free pallets, from today."""
    first = max(store.available_from, now.astimezone(ZoneInfo(store.location.zone)).date())
    turns = {first, *(day for stay in store.stays for day in (stay.first_day, stay.last_day + timedelta(days=1)))}
    starts = sorted(day for day in turns if first <= day <= store.available_to)
    runs = [(next(days), free) for free, days in groupby(starts, lambda day: storage.free_pallets(store, day))]
    ends = [*(day - timedelta(days=1) for day, _free in runs[1:]), store.available_to]
    return [Spell(day, end, store.pallets - free, free) for (day, free), end in zip(runs, ends, strict=False)]

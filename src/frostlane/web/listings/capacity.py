"""What is in use and still for sale in a truck or store. Legs and spells tell outsiders how much, never whose."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from itertools import groupby
from typing import Any
from zoneinfo import ZoneInfo

from frostlane.freight import storage
from frostlane.freight.listings import Cargo, Place, Store, TempRange, Truck
from frostlane.freight.route import place_of
from frostlane.freight.schedules import Schedule
from frostlane.web.contacts import mask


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
    aboard: list[dict[str, Cargo]] = [{} for _hold in truck.compartments]
    found = []
    for start, end, stop in zip([truck.location, *places], [*places, None], [*truck.stops, None], strict=True):
        if start != end and not (stop and stop.done_at):
            found += [_leg(truck, number, list(loads.values()), start, end) for number, loads in enumerate(aboard)]
        if stop and stop.action == "pickup":
            aboard[stop.compartment][stop.cargo.id] = stop.cargo
        elif stop:
            aboard[stop.compartment].pop(stop.cargo.id, None)
    return found


def _leg(truck: Truck, number: int, aboard: list[Cargo], start: Place, end: Place | None) -> Leg:
    hold = truck.compartments[number]
    temp = hold.temp
    for cargo in aboard:
        temp = temp.shared_with(cargo.temp) or temp

    def free(total: int | None, name: str) -> int | None:
        if total is not None and any(cargo.whole_truck for cargo in aboard):
            return 0
        return None if total is None else total - sum(getattr(cargo, name) or 0 for cargo in aboard)

    free_kg = free(hold.payload_kg, "weight_kg") or 0
    sizes = (free_kg, free(hold.volume_l, "volume_l"), free(hold.pallets, "pallets"))
    return Leg(start, end, number + 1, hold.payload_kg - free_kg, *sizes, temp)


def stop_rows(truck: Truck, schedule: Schedule, notes: Mapping[str, str]) -> list[dict[str, Any]]:
    """Each visit, with its cargo's note and every compartment beside what it holds on the leg that follows."""
    return [
        {
            "visit": visit,
            "note": mask(notes.get(visit.stop.cargo.id, "")),
            "holds": list(zip(truck.compartments, visit.loads, strict=True)),
        }
        for visit in schedule.visits
    ]


def spells(store: Store, now: datetime) -> list[Spell]:
    """Runs of days with the same number of free pallets, from today."""
    first = max(store.available_from, now.astimezone(ZoneInfo(store.location.zone)).date())
    turns = {first, *(day for stay in store.stays for day in (stay.first_day, stay.last_day + timedelta(days=1)))}
    starts = sorted(day for day in turns if first <= day <= store.available_to)
    runs = [(next(days), free) for free, days in groupby(starts, lambda day: storage.free_pallets(store, day))]
    ends = [*(day - timedelta(days=1) for day, _free in runs[1:]), store.available_to]
    return [Spell(day, end, store.pallets - free, free) for (day, free), end in zip(runs, ends, strict=False)]

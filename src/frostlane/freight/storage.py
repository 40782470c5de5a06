"""The cold-store rule: whether a room can take a cargo for its whole stay, at what price, and if not, why."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from zoneinfo import ZoneInfo

from frostlane.errors import InputError
from frostlane.freight import mixing
from frostlane.freight.bodies import body_for_payload
from frostlane.freight.listings import Cargo, Stay, Store
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Rules, Violation
from frostlane.text import Text


@dataclass(frozen=True, slots=True)
class Quote:
    """What a stay would cost. None is a price that the store has not stated."""

    stay: Stay
    distance_m: int
    """By road from the cargo's destination."""
    rent_fen: int | None
    handling_fen: int | None
    truck_legs_fen: int
    """An estimate for the drive to the store and back, which the store does not charge."""
    free_pallets: int
    """On the fullest day of the stay, before this cargo."""
    violations: tuple[Violation, ...]
    """One for each rule that is broken."""

    @property
    def fits(self) -> bool:
        return not self.violations

    @property
    def days(self) -> int:
        return (self.stay.last_day - self.stay.first_day).days + 1

    @property
    def price_fen(self) -> int | None:
        """What the store charges: rent and handling."""
        return None if self.rent_fen is None else self.rent_fen + (self.handling_fen or 0)

    @property
    def total_fen(self) -> int | None:
        return None if self.price_fen is None else self.price_fen + self.truck_legs_fen


def pallets_to_store(cargo: Cargo, rules: Rules) -> int:
    return cargo.pallets or max(1, -(-cargo.weight_kg // rules.pallet_kg))


def quote(cargo: Cargo, store: Store, roads: Roads, now: datetime) -> Quote:
    """Check and price a cargo's stay. One that should have begun already begins today."""
    if cargo.store_from is None or cargo.store_to is None:
        raise InputError(Text("This cargo asks for no cold store: give it a first and a last day of storage."))
    today = now.astimezone(ZoneInfo(store.location.zone)).date()
    first_day = min(max(cargo.store_from, today), cargo.store_to)
    stay = Stay(cargo, first_day, cargo.store_to, pallets_to_store(cargo, roads.rules))
    distance_m = roads.distance_m(cargo.destination, store.location)
    day, free = fullest_day(store, stay.first_day, stay.last_day)
    found = (
        *_temperature(cargo, store),
        *_neighbours(stay, store),
        *_space(stay, day, free),
        *_days(stay, store, today),
        *_dock(stay, store, _arrival(cargo, store, roads, now)),
        *_radius(distance_m, roads.rules),
    )
    rent, handling = store.price_per_pallet_day_fen, store.handling_per_pallet_fen
    return Quote(
        stay=stay,
        distance_m=distance_m,
        rent_fen=None if rent is None else rent * stay.pallets * ((stay.last_day - first_day).days + 1),
        handling_fen=None if handling is None else handling * stay.pallets,
        truck_legs_fen=round(2 * distance_m * body_for_payload(cargo.weight_kg).price_per_km_fen / 1000),
        free_pallets=free,
        violations=_first_of_each_code(found),
    )


def broken_promises(store: Store) -> tuple[Violation, ...]:
    """What is wrong with the stays that a room already holds, as after an edit of its listing."""
    found: list[Violation] = []
    for index, stay in enumerate(store.stays):
        others = replace(store, stays=store.stays[:index])
        found += _temperature(stay.cargo, store)
        found += _space(stay, *fullest_day(others, stay.first_day, stay.last_day))
        found += _days(stay, store, today=date.min)
        found += _dock(stay, store, arrival=None)
    return _first_of_each_code(tuple(found))


def fullest_day(store: Store, first_day: date, last_day: date) -> tuple[date, int]:
    """The first of the days with the fewest free pallets, and how many are free then."""
    # A room only gets fuller on a day when a stay begins.
    days = sorted({first_day, *(stay.first_day for stay in store.stays if first_day < stay.first_day <= last_day)})
    return min(((day, free_pallets(store, day)) for day in days), key=lambda found: found[1])


def free_pallets(store: Store, day: date) -> int:
    return store.pallets - sum(stay.pallets for stay in store.stays if stay.first_day <= day <= stay.last_day)


def _first_of_each_code(violations: tuple[Violation, ...]) -> tuple[Violation, ...]:
    first: dict[str, Violation] = {}
    for violation in violations:
        first.setdefault(violation.code, violation)
    return tuple(first.values())


def _temperature(cargo: Cargo, store: Store) -> Iterator[Violation]:
    if cargo.temp.shared_with(store.temp) is None:
        yield Violation(
            "temperature",
            mixing.temperature_gap_c(cargo.temp, store.temp),
            "°C",
            Text("The room holds %(room)s and the cargo needs %(cargo)s.", room=str(store.temp), cargo=str(cargo.temp)),
        )


def _neighbours(stay: Stay, store: Store) -> Iterator[Violation]:
    # Wanting a whole truck says nothing about a cold room.
    cargo = replace(stay.cargo, whole_truck=False) if stay.cargo.whole_truck else stay.cargo
    for other in store.stays:
        if other.first_day <= stay.last_day and stay.first_day <= other.last_day:
            neighbour = replace(other.cargo, whole_truck=False) if other.cargo.whole_truck else other.cargo
            yield from mixing.conflicts(cargo, neighbour)


def _space(stay: Stay, day: date, free: int) -> Iterator[Violation]:
    if stay.pallets > free:
        text = Text(
            "On %(day)s only %(free)s pallets are free, and the cargo needs %(needed)s.",
            day=day.isoformat(),
            free=max(free, 0),
            needed=stay.pallets,
        )
        yield Violation("pallets", stay.pallets - free, "pallets", text)


def _days(stay: Stay, store: Store, today: date) -> Iterator[Violation]:
    if stay.last_day < today:
        text = Text("The stay was to end on %(day)s, which has passed.", day=stay.last_day.isoformat())
        yield Violation("time", (today - stay.last_day).days, "days", text)
    if stay.first_day < store.available_from:
        text = Text("The room is not free until %(day)s.", day=store.available_from.isoformat())
        yield Violation("time", (store.available_from - stay.first_day).days, "days", text)
    if stay.last_day > store.available_to:
        text = Text("The room is free only until %(day)s.", day=store.available_to.isoformat())
        yield Violation("time", (stay.last_day - store.available_to).days, "days", text)


def _arrival(cargo: Cargo, store: Store, roads: Roads, now: datetime) -> datetime:
    """The earliest that the cargo can be at the dock, in the store's own time."""
    at_destination = max(now, cargo.deliver_from or now)
    if not cargo.storage_only:
        on_the_road = timedelta(seconds=roads.driving_s(cargo.origin, cargo.destination))
        at_destination = max(at_destination, cargo.pickup_from + on_the_road)
    last_leg = timedelta(seconds=roads.driving_s(cargo.destination, store.location))
    return (at_destination + last_leg).astimezone(ZoneInfo(store.location.zone))


def _dock(stay: Stay, store: Store, arrival: datetime | None) -> Iterator[Violation]:
    if stay.first_day.weekday() in store.closed_weekdays:
        text = Text("The dock is closed on %(day)s, when the cargo would go in.", day=stay.first_day.isoformat())
        yield Violation("time", 1, "days", text)
    if stay.last_day.weekday() in store.closed_weekdays:
        text = Text("The dock is closed on %(day)s, when the cargo would come out.", day=stay.last_day.isoformat())
        yield Violation("time", 1, "days", text)
    closes = store.dock_closes
    # A dock that closes before it opens works through the night, so it is open at the end of every day.
    if arrival is None or closes is None or closes <= (store.dock_opens or time.min):
        return
    late = arrival - datetime.combine(stay.first_day, closes, arrival.tzinfo)
    if late > timedelta(0) and (arrival.date() == stay.first_day or stay.cargo.storage_only):
        text = Text(
            "The dock closes at %(closes)s, and the cargo cannot be there before %(arrives)s.",
            closes=f"{closes:%H:%M}",
            arrives=f"{arrival:%H:%M}",
        )
        yield Violation("time", -(-late // timedelta(minutes=1)), "min", text)


def _radius(distance_m: int, rules: Rules) -> Iterator[Violation]:
    if distance_m > rules.store_radius_km * 1000:
        text = Text(
            "The store is %(km)s km from the destination, and a store serves %(radius)s km.",
            km=-(-distance_m // 1000),
            radius=f"{rules.store_radius_km:g}",
        )
        yield Violation("distance", distance_m / 1000 - rules.store_radius_km, "km", text)

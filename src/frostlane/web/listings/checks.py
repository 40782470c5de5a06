"""What the board refuses to take, whether it comes from a form, the API or a sheet."""

from collections.abc import Iterator
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from frostlane.freight.listings import Cargo, Listing, Place, Store, TempRange, Truck
from frostlane.intake.fields.money import MOST_FEN
from frostlane.intake.fields.temperatures import COLDEST_C, WARMEST_C
from frostlane.text import Text
from frostlane.web.contacts import has_contact
from frostlane.web.listings.models.assets import PLATE_LENGTH
from frostlane.web.listings.models.base import NOTE_LENGTH, REFERENCE_LENGTH
from frostlane.web.listings.models.board import GOODS_LENGTH
from frostlane.web.listings.models.places import NAME_LENGTH

HORIZON = timedelta(days=731)
MOST_KG = 1_000_000
MOST_LITRES = 10_000_000
MOST_PALLETS = 1_000_000
MOST_COMPARTMENTS = 6


def problem_with(listing: Listing, now: datetime) -> Text | None:
    """The first reason why this cannot be posted now."""
    problem = problem_with_terms(listing, now)
    if problem is None and _has_passed(listing, now):
        return Text("Its time has already passed.")
    return problem


def problem_with_terms(listing: Listing, now: datetime) -> Text | None:
    return next(_problems(listing, now), None)


def _has_passed(listing: Listing, now: datetime) -> bool:
    match listing:
        case Cargo(storage_only=True, store_from=first_day) if first_day:
            return first_day < now.astimezone(ZoneInfo(listing.destination.zone)).date()
        case Cargo():
            return listing.pickup_to <= now
        case Truck():
            return listing.available_to <= now
        case Store():
            return listing.available_to < now.astimezone(ZoneInfo(listing.location.zone)).date()


def _problems(listing: Listing, now: datetime) -> Iterator[Text]:
    yield from _too_long(Text("The reference"), listing.id, REFERENCE_LENGTH)
    yield from _too_long(Text("The note"), listing.note, NOTE_LENGTH)
    match listing:
        case Cargo():
            yield from _cargo_problems(listing, now)
        case Truck():
            yield from _truck_problems(listing, now)
        case Store():
            yield from _store_problems(listing, now)


def _cargo_problems(cargo: Cargo, now: datetime) -> Iterator[Text]:
    yield from _place_problems(cargo.origin, cargo.destination)
    if not cargo.goods.strip():
        yield Text("Name the goods.")
    yield from _too_long(Text("The goods name"), cargo.goods, GOODS_LENGTH)
    if has_contact(cargo.goods):
        yield Text(
            "Everyone sees the goods name. Put contact details in the note, where they stay hidden until a deal."
        )
    yield from _size_problems(cargo.weight_kg, cargo.volume_l, cargo.pallets)
    yield from _temp_problems(cargo.temp)
    yield from _price_problems(cargo.price_fen)
    days = [datetime.combine(day, datetime.min.time(), UTC) for day in (cargo.store_from, cargo.store_to) if day]
    yield from _far_off(now, cargo.pickup_from, cargo.pickup_to, cargo.deliver_from, cargo.deliver_by, *days)
    if cargo.pickup_to < cargo.pickup_from:
        yield Text("The pickup window ends before it starts.")
    if cargo.deliver_by and cargo.deliver_by < (cargo.deliver_from or cargo.deliver_by):
        yield Text("The delivery window ends before it starts.")
    if cargo.deliver_by and cargo.deliver_by < cargo.pickup_from:
        yield Text("Delivery is due before pickup.")
    if len(days) == 1 or (cargo.storage_only and not days):
        yield Text("Give both the first and the last day of storage.")
    if days != sorted(days):
        yield Text("Storage ends before it starts.")


def _truck_problems(truck: Truck, now: datetime) -> Iterator[Text]:
    yield from _place_problems(truck.location, truck.heading_to)
    yield from _too_long(Text("The plate"), truck.plate, PLATE_LENGTH)
    if not 1 <= len(truck.compartments) <= MOST_COMPARTMENTS:
        yield Text("A truck has 1 to %(most)s compartments.", most=MOST_COMPARTMENTS)
    for hold in truck.compartments:
        yield from _size_problems(hold.payload_kg, hold.volume_l, hold.pallets)
        yield from _temp_problems(hold.temp)
    if not 1 <= truck.drivers <= 4:
        yield Text("A truck has 1 to 4 drivers.")
    if truck.length_cm is not None and not 100 <= truck.length_cm <= 6000:
        yield Text("A truck is 1 to 60 m long.")
    if truck.must_return and truck.heading_to is None:
        yield Text("Say where the truck must end up.")
    yield from _price_problems(truck.price_per_km_fen, truck.fixed_cost_fen)
    yield from _far_off(now, truck.available_from, truck.available_to)
    if truck.available_to <= truck.available_from:
        yield Text("It stops being available before it starts.")


def _store_problems(store: Store, now: datetime) -> Iterator[Text]:
    yield from _place_problems(store.location)
    yield from _size_problems(None, None, store.pallets)
    yield from _temp_problems(store.temp)
    yield from _price_problems(store.price_per_pallet_day_fen, store.handling_per_pallet_fen)
    # A cold store has often been open for years, and may be for years more.
    if not all(abs(day.year - now.year) <= 30 for day in (store.available_from, store.available_to)):
        yield Text("A date is more than 30 years away. Check the year.")
    if store.available_to < store.available_from:
        yield Text("It stops being available before it starts.")
    if (store.dock_opens is None) != (store.dock_closes is None):
        yield Text("Give both the opening and the closing time of the dock.")
    if not store.closed_weekdays < set(range(7)):
        yield Text("The dock must open on at least one day of the week.")


def _too_long(what: Text, text: str, most: int) -> Iterator[Text]:
    if len(text) > most:
        yield Text("%(what)s can have at most %(most)s characters.", what=what, most=most)
    if "\x00" in text:
        yield Text("%(what)s holds a character that cannot be stored.", what=what)


def _place_problems(*places: Place | None) -> Iterator[Text]:
    for place in filter(None, places):
        yield from _too_long(Text("A place name"), place.name, NAME_LENGTH)


def _size_problems(weight_kg: int | None, volume_l: int | None, pallets: int | None) -> Iterator[Text]:
    if weight_kg is not None and not 0 < weight_kg <= MOST_KG:
        yield Text("A weight must be above 0 and at most %(most)s t.", most=MOST_KG // 1000)
    if volume_l is not None and not 0 < volume_l <= MOST_LITRES:
        yield Text("A volume must be above 0 and at most %(most)s m³.", most=MOST_LITRES // 1000)
    if pallets is not None and not 0 < pallets <= MOST_PALLETS:
        yield Text("Pallets must be between 1 and %(most)s.", most=MOST_PALLETS)


def _temp_problems(temp: TempRange) -> Iterator[Text]:
    ends = [end for end in (temp.min_c, temp.max_c) if end is not None]
    if not ends:
        yield Text("Give the temperature.")
    if not all(COLDEST_C <= end <= WARMEST_C for end in ends):
        yield Text("A temperature must be between %(low)s and %(high)s °C.", low=COLDEST_C, high=WARMEST_C)
    if ends != sorted(ends):
        yield Text("The lowest temperature is above the highest.")


def _price_problems(*prices_fen: int | None) -> Iterator[Text]:
    if not all(0 <= price <= MOST_FEN for price in prices_fen if price is not None):
        yield Text("A price must be between 0 and %(most)s yuan.", most=MOST_FEN // 100)


def _far_off(now: datetime, *moments: datetime | None) -> Iterator[Text]:
    if any(abs(moment - now) > HORIZON for moment in moments if moment):
        yield Text("A date is more than two years away. Check the year.")

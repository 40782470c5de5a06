"""Listings as the API takes and gives them."""

from datetime import UTC, date, datetime, time
from typing import Annotated, Any
from zoneinfo import ZoneInfo

from django.utils import timezone
from ninja import Schema
from pydantic import BaseModel, ConfigDict, Field

from frostlane.errors import InputError
from frostlane.freight import listings as domain
from frostlane.freight.goods import identify
from frostlane.intake.fields.money import MOST_FEN
from frostlane.intake.fields.temperatures import COLDEST_C, WARMEST_C
from frostlane.text import Text
from frostlane.web.accounts.models import User
from frostlane.web.listings import capacity, checks, reference
from frostlane.web.listings.models import AnyListing
from frostlane.web.listings.models.assets import PLATE_LENGTH, ROOM_NAME_LENGTH
from frostlane.web.listings.models.base import NOTE_LENGTH, REFERENCE_LENGTH
from frostlane.web.listings.models.board import GOODS_LENGTH

Id = Annotated[int, Field(ge=1, le=2**53)]
Kilograms = Annotated[int, Field(gt=0, le=checks.MOST_KG)]
Litres = Annotated[int, Field(gt=0, le=checks.MOST_LITRES)]
Pallets = Annotated[int, Field(gt=0, le=checks.MOST_PALLETS)]
Fen = Annotated[int, Field(ge=0, le=MOST_FEN)]
Celsius = Annotated[float, Field(ge=COLDEST_C, le=WARMEST_C)]
Moment = Annotated[datetime, Field(description="Kept to the minute. Without an offset it is local to its stop.")]
PlaceText = Annotated[
    str, Field(max_length=200, description="A Chinese place, or `lat,lon` with a time zone after it outside China.")
]


def _find(text: str) -> domain.Place:
    return reference.current().gazetteer.find(text)


def _at(moment: Any, place: domain.Place) -> Any:
    if moment is None:
        return None
    if not 2000 <= moment.year <= 2200:
        raise InputError(Text("A date is more than two years away. Check the year."))
    zone = ZoneInfo(place.zone)
    return (moment.astimezone(zone) if moment.tzinfo else moment.replace(tzinfo=zone)).replace(second=0, microsecond=0)


class _Temperatures(Schema):
    temp_min_c: Celsius | None = None
    temp_max_c: Celsius | None = None

    def temp(self, usual: domain.TempRange | None = None) -> domain.TempRange:
        if self.temp_min_c is not None or self.temp_max_c is not None:
            return domain.TempRange(self.temp_min_c, self.temp_max_c)
        if usual is None:
            raise InputError(Text("Give temp_min_c, temp_max_c or both."))
        return usual


class Hold(_Temperatures):
    payload_kg: Kilograms
    volume_l: Litres | None = None
    pallets: Pallets | None = None

    def to_domain(self) -> domain.Compartment:
        return domain.Compartment(temp=self.temp(), **self.model_dump(exclude=set(_Temperatures.model_fields)))


class _CargoTerms(Schema):
    goods: str = Field(max_length=GOODS_LENGTH)
    weight_kg: Kilograms
    volume_l: Litres | None = None
    pallets: Pallets | None = None
    price_fen: Fen | None = None
    whole_truck: bool = False
    halal: bool = False
    sealed: bool = False
    store_from: date | None = None
    store_to: date | None = None
    storage_only: bool = False


class BodyTerms(Schema):
    drivers: int = Field(1, ge=1, le=4)
    length_cm: int | None = Field(None, ge=100, le=6000)
    price_per_km_fen: Fen | None = None
    fixed_cost_fen: Fen | None = Field(None, description="Shown only to its owner.")
    plate: str = Field("", max_length=PLATE_LENGTH, description="Shown only to its owner.")


class RoomTerms(Schema):
    pallets: Pallets
    price_per_pallet_day_fen: Fen | None = None
    handling_per_pallet_fen: Fen | None = None
    dock_opens: time | None = None
    dock_closes: time | None = None
    closed_weekdays: list[Annotated[int, Field(ge=0, le=6)]] = Field([], max_length=7, description="Monday is 0.")


class ListingIn(Schema):
    # A misspelt field would otherwise post a listing without, say, its delivery deadline.
    model_config = ConfigDict(extra="forbid")

    reference: str = Field("", max_length=REFERENCE_LENGTH, description="Your own id for it. Only you see it.")
    note: str = Field("", max_length=NOTE_LENGTH)
    company_id: Id | None = Field(None, description="For a dispatcher: whose listing it is.")
    edition: Id | None = Field(None, description="When replacing: refuse if the listing is no longer at this edition.")

    def to_domain(self) -> domain.Listing:
        raise NotImplementedError


class CargoIn(ListingIn, _CargoTerms, _Temperatures):
    """Without temperatures, the usual ones for the goods apply."""

    origin: PlaceText
    destination: PlaceText
    pickup_from: Moment
    pickup_to: Moment
    deliver_from: Moment | None = None
    deliver_by: Moment | None = None

    def to_domain(self) -> domain.Cargo:
        origin, destination, goods = _find(self.origin), _find(self.destination), identify(self.goods)
        return domain.Cargo(
            id=self.reference,
            note=self.note,
            origin=origin,
            destination=destination,
            temp=self.temp(goods.temp if goods else None),
            pickup_from=_at(self.pickup_from, origin),
            pickup_to=_at(self.pickup_to, origin),
            deliver_from=_at(self.deliver_from, destination),
            deliver_by=_at(self.deliver_by, destination),
            **self.model_dump(include=set(_CargoTerms.model_fields)),
        )


class TruckIn(ListingIn, BodyTerms):
    location: PlaceText
    heading_to: PlaceText | None = None
    must_return: bool = False
    compartments: list[Hold] = Field(min_length=1, max_length=checks.MOST_COMPARTMENTS)
    available_from: Moment
    available_to: Moment

    def to_domain(self) -> domain.Truck:
        location = _find(self.location)
        return domain.Truck(
            id=self.reference,
            location=location,
            heading_to=_find(self.heading_to) if self.heading_to else None,
            compartments=tuple(hold.to_domain() for hold in self.compartments),
            available_from=_at(self.available_from, location),
            available_to=_at(self.available_to, location),
            **self.model_dump(include={*BodyTerms.model_fields, "note", "must_return"}),
        )


class StoreIn(ListingIn, RoomTerms, _Temperatures):
    location: PlaceText
    room: str = Field("", max_length=ROOM_NAME_LENGTH, description="Listings with one room name are never both sold.")
    available_from: date
    available_to: date

    def to_domain(self) -> domain.Store:
        values = self.model_dump(include={*RoomTerms.model_fields, "note", "available_from", "available_to"})
        values["closed_weekdays"] = frozenset(self.closed_weekdays)
        if any(clock and clock.tzinfo for clock in (self.dock_opens, self.dock_closes)):
            raise InputError(Text("Dock hours are local to the store, and take no offset."))
        return domain.Store(id=self.reference, location=_find(self.location), temp=self.temp(), **values)


class PlaceOut(BaseModel):
    # A plan has thousands of places, and a `Schema` reads each field through Python.
    model_config = ConfigDict(from_attributes=True)

    name: str
    lat: float
    lon: float
    zone: str
    code: str
    approximate: bool


class CompanyOut(Schema):
    id: int
    name: str


class ListingOut(Schema):
    id: int
    company: CompanyOut
    state: str = Field(description="open, booked, expired or closed.")
    edition: int
    reference: str = Field(description="Empty for others' listings.")
    note: str = Field(description="In others' listings, contact details are masked.")
    created_at: datetime
    expires_at: datetime


class CargoOut(_CargoTerms, _Temperatures, ListingOut):
    origin: PlaceOut
    destination: PlaceOut
    pickup_from: datetime
    pickup_to: datetime
    deliver_from: datetime | None
    deliver_by: datetime | None
    seeks_truck: bool
    seeks_store: bool


class LegOut(Schema):
    start: PlaceOut
    end: PlaceOut | None
    compartment: int = Field(description="From 1.")
    free_kg: int
    free_l: int | None
    free_pallets: int | None


class TruckOut(BodyTerms, ListingOut):
    location: PlaceOut
    heading_to: PlaceOut | None
    must_return: bool
    compartments: list[Hold]
    available_from: datetime
    available_to: datetime
    legs: list[LegOut] = Field(description="What is left on each leg.")


class SpellOut(Schema):
    first_day: date
    last_day: date
    free_pallets: int


class StoreOut(RoomTerms, _Temperatures, ListingOut):
    location: PlaceOut
    room: str = Field(description="Empty for others' listings.")
    available_from: date
    available_to: date
    spells: list[SpellOut] = Field(description="What is left on each run of days.")


def holds_out(holds: tuple[domain.Compartment, ...]) -> list[dict[str, Any]]:
    return [_fields(hold) | {"temp_min_c": hold.temp.min_c, "temp_max_c": hold.temp.max_c} for hold in holds]


def _fields(value: Any) -> dict[str, Any]:
    return {name: getattr(value, name) for name in value.__slots__}


def present(listing: AnyListing, user: User) -> dict[str, Any]:
    """A listing as this user may see it, for the schema of its kind. Fetch it with `for_page()`."""
    mine, terms = user.acts_for(listing.company_id), listing.to_domain()
    shown = _fields(terms) | {
        "id": listing.pk,
        "company": {"id": listing.company_id, "name": listing.company.name},
        "reference": listing.reference if mine else "",
        "note": listing.note if mine else listing.public_note,
        **{name: getattr(listing, name) for name in ("state", "edition", "created_at", "temp_min_c", "temp_max_c")},
        "expires_at": listing.expires_at.astimezone(UTC),
    }
    match terms:
        case domain.Cargo():
            return shown | {name: getattr(listing, name) for name in ("seeks_truck", "seeks_store")}
        case domain.Truck():
            private = {} if mine else {"plate": "", "fixed_cost_fen": None}
            return (
                shown
                | private
                | {"stops": (), "compartments": holds_out(terms.compartments), "legs": capacity.legs(terms)}
            )
        case domain.Store():
            room = getattr(listing, "room", None) if mine else None
            days = {"closed_weekdays": sorted(terms.closed_weekdays), "spells": capacity.spells(terms, timezone.now())}
            return shown | days | {"stays": (), "room": room.name if room else ""}

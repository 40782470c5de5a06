"""Cargo, trucks and cold stores on the board, and the capacity that is booked in them."""

import sys
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta
from typing import Any, Literal, Self, cast
from zoneinfo import ZoneInfo

from django.db import models
from django.db.models import Case, F, Prefetch, Q, When
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from frostlane.freight import listings as domain
from frostlane.freight.names import identifying_plate
from frostlane.web.listings.models.assets import ColdRoom, Room, TruckBody, compartments_to_json
from frostlane.web.listings.models.base import Listing, ListingQuerySet
from frostlane.web.listings.models.places import Location
from frostlane.web.wording import goods_name, metres, place_name, tonnes

GOODS_LENGTH = 100
_WITH_CARGO = ("cargo__origin", "cargo__destination")
_CARGO_IS_LIVE = ["open_until", "wants_truck", "pickup_to", "wants_store", "store_expires_at"]
# All that the board filters and sorts by, so that it reads no row but those that it shows. MySQL allows 16 columns.
_CARGO_INDEX = [
    *_CARGO_IS_LIVE, "origin", "destination", "pickup_from", "weight_kg", "price_fen", "temp_min_c", "temp_max_c",
    "company", "goods", "reference",
]  # fmt: skip
_TRUCK_INDEX = [
    "closed_at", "expires_at", "location", "heading_to", "available_from", "available_to", "payload_kg",
    "price_per_km_fen", "temp_min_c", "temp_max_c", "company", "reference", "plate",
]  # fmt: skip

Locations = Mapping[domain.Place, Location]


def _end_of(day: date, place: domain.Place) -> datetime:
    return datetime.combine(day + timedelta(days=1), time.min, ZoneInfo(place.zone))


def _pick(source: object, names: tuple[str, ...]) -> dict[str, Any]:
    return {name: getattr(source, name) for name in names}


def _local(source: object, place: domain.Place, *names: str) -> dict[str, Any]:
    zone = ZoneInfo(place.zone)
    return {name: moment and moment.astimezone(zone) for name, moment in _pick(source, names).items()}


def _temp_columns(temp: domain.TempRange) -> dict[str, float | None]:
    return {"temp_min_c": temp.min_c, "temp_max_c": temp.max_c}


class CargoQuerySet(ListingQuerySet["Cargo"]):
    def live(self, now: datetime | None = None) -> Self:
        return self.filter(open_until__gt=now or timezone.now())

    def ending_first(self) -> Self:
        return self.order_by("open_until")

    def expired(self) -> Self:
        no_truck, no_store = Q(wants_truck=True) | Q(storage_only=True), Q(wants_store=True) | Q(store_from=None)
        return super().expired().filter(no_truck & no_store)

    def seeking_truck(self, now: datetime | None = None) -> Self:
        now = now or timezone.now()
        return self.live(now).filter(wants_truck=True, pickup_to__gt=now)

    def seeking_store(self, now: datetime | None = None) -> Self:
        now = now or timezone.now()
        return self.live(now).filter(wants_store=True, store_expires_at__gt=now)


class Cargo(Listing):
    kind = "cargo"
    role = "ships"
    places = ("origin", "destination")
    _plain = (
        "weight_kg", "volume_l", "pallets", "price_fen", "whole_truck", "halal", "sealed", "mixing_override",
        "store_from", "store_to", "storage_only",
    )  # fmt: skip

    origin = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("origin"))
    destination = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("destination"))
    goods = models.CharField(_("goods"), max_length=GOODS_LENGTH)
    weight_kg = models.PositiveIntegerField()
    volume_l = models.PositiveIntegerField(null=True, blank=True)
    pallets = models.PositiveIntegerField(_("pallets"), null=True, blank=True)
    pickup_from = models.DateTimeField()
    pickup_to = models.DateTimeField()
    deliver_from = models.DateTimeField(null=True, blank=True)
    deliver_by = models.DateTimeField(null=True, blank=True)
    price_fen = models.BigIntegerField(null=True, blank=True)
    whole_truck = models.BooleanField(default=False)
    halal = models.BooleanField(default=False)
    sealed = models.BooleanField(default=False)
    mixing_override = models.BooleanField(default=False)
    store_from = models.DateField(null=True, blank=True)
    store_to = models.DateField(null=True, blank=True)
    store_expires_at = models.DateTimeField(null=True, blank=True)
    storage_only = models.BooleanField(default=False)
    """It is already where it will be stored, and needs no truck from the board."""
    wants_truck = models.BooleanField(default=True)
    wants_store = models.BooleanField(default=False)
    open_until = models.GeneratedField(
        expression=Case(
            When(closed_at=None, wants_store=True, store_expires_at__gt=F("pickup_to"), then="store_expires_at"),
            When(closed_at=None, wants_truck=True, then="pickup_to"),
            When(closed_at=None, wants_store=True, then="store_expires_at"),
        ),
        output_field=models.DateTimeField(),
        db_persist=True,
    )
    """When it stops seeking anything. A scan of the board takes a third less time for testing one column."""

    objects = CargoQuerySet.as_manager()

    class Meta:
        verbose_name = verbose_name_plural = _("cargo")
        indexes = [
            models.Index(fields=_CARGO_INDEX, name="cargo_on_the_board"),
            models.Index(fields=["company", *_CARGO_IS_LIVE, "expires_at"], name="cargo_of_a_company"),
        ]

    def __str__(self) -> str:
        lane = place_name(self.destination)
        if not self.storage_only:
            lane = f"{place_name(self.origin)} → {lane}"
        return f"{lane} · {goods_name(self.goods)} {tonnes(self.weight_kg)}"

    @property
    def seeks_truck(self) -> bool:
        return self.wants_truck and not self.closed_at and self.pickup_to > timezone.now()

    @property
    def seeks_store(self) -> bool:
        until = self.store_expires_at
        return self.wants_store and not self.closed_at and until is not None and until > timezone.now()

    @property
    def has_truck(self) -> bool:
        return not self.storage_only and not self.wants_truck

    @property
    def has_store(self) -> bool:
        return self.store_from is not None and not self.wants_store

    @property
    def state(self) -> str:
        if self.seeks_truck or self.seeks_store:
            return "open"
        if self.has_truck or self.has_store:
            return "booked"
        return "closed" if self.closed_at else "expired"

    def to_domain(self) -> domain.Cargo:
        origin, destination = self.origin.to_domain(), self.destination.to_domain()
        return domain.Cargo(
            origin=origin,
            destination=destination,
            goods=sys.intern(self.goods),
            temp=self.temp,
            **_local(self, origin, "pickup_from", "pickup_to"),
            **_local(self, destination, "deliver_from", "deliver_by"),
            **_pick(self, self._plain),
            **self._common(),
        )

    @classmethod
    def columns(cls, cargo: domain.Cargo, locations: Locations) -> dict[str, Any]:
        store_expires_at = _end_of(cargo.store_from, cargo.destination) if cargo.store_from else None
        return {
            "origin": locations[cargo.origin],
            "destination": locations[cargo.destination],
            "store_expires_at": store_expires_at,
            "expires_at": max(cargo.pickup_to, store_expires_at or cargo.pickup_to),
            "wants_truck": not cargo.storage_only,
            "wants_store": store_expires_at is not None,
            **_temp_columns(cargo.temp),
            **_pick(cargo, (*cls._plain, "goods", "pickup_from", "pickup_to", "deliver_from", "deliver_by")),
        }


class TruckQuerySet(ListingQuerySet["Truck"]):
    def for_domain(self) -> Self:
        return super().for_domain().prefetch_related(Prefetch("stops", BookedStop.objects.select_related(*_WITH_CARGO)))


class Truck(Listing, TruckBody):
    """Its temperatures and payload sum up its compartments, for filtering."""

    kind = "trucks"
    role = "carries"
    places = ("location", "heading_to")
    _plain = ("must_return", "drivers", "price_per_km_fen", "fixed_cost_fen", "length_cm", "plate")

    asset = models.CharField(max_length=120, blank=True, db_index=True, editable=False)
    """With the company, the same in all listings of one truck."""
    location = models.ForeignKey(Location, models.PROTECT, related_name="+", verbose_name=_("location"))
    heading_to = models.ForeignKey(Location, models.PROTECT, null=True, blank=True, related_name="+")
    must_return = models.BooleanField(default=False)
    payload_kg = models.PositiveIntegerField()
    available_from = models.DateTimeField()
    available_to = models.DateTimeField()

    objects = TruckQuerySet.as_manager()

    class Meta:
        verbose_name = _("truck")
        verbose_name_plural = _("trucks")
        indexes = [
            models.Index(fields=_TRUCK_INDEX, name="trucks_on_the_board"),
            models.Index(fields=["company", "expires_at"]),
        ]

    def __str__(self) -> str:
        way = f" → {place_name(self.heading_to)}" if self.heading_to else ""
        length = f"{metres(self.length_cm)} " if self.length_cm else ""
        return f"{place_name(self.location)}{way} · {length}{tonnes(self.payload_kg)}"

    def to_domain(self) -> domain.Truck:
        location = self.location.to_domain()
        return domain.Truck(
            location=location,
            heading_to=self.heading_to.to_domain() if self.heading_to else None,
            compartments=self.holds,
            stops=tuple(stop.to_domain() for stop in self.stops.all()),
            **_local(self, location, "available_from", "available_to"),
            **_pick(self, self._plain),
            **self._common(),
        )

    @classmethod
    def columns(cls, truck: domain.Truck, locations: Locations) -> dict[str, Any]:
        lows = [hold.temp.min_c for hold in truck.compartments]
        highs = [hold.temp.max_c for hold in truck.compartments]
        plate = identifying_plate(truck.plate)
        return {
            "asset": f"plate:{plate}" if plate else "",
            "location": locations[truck.location],
            "heading_to": locations[truck.heading_to] if truck.heading_to else None,
            "compartments": compartments_to_json(truck.compartments),
            "temp_min_c": None if None in lows else min(cast(list[float], lows)),
            "temp_max_c": None if None in highs else max(cast(list[float], highs)),
            "expires_at": truck.available_to,
            **_pick(truck, (*cls._plain, "payload_kg", "available_from", "available_to")),
        }


class StoreQuerySet(ListingQuerySet["Store"]):
    def for_domain(self) -> Self:
        # A room may be listed for years, and stays that ended before yesterday are over in every time zone.
        current = BookedStay.objects.filter(last_day__gte=timezone.now().date() - timedelta(days=1))
        return super().for_domain().prefetch_related(Prefetch("stays", current.select_related(*_WITH_CARGO)))

    def for_page(self) -> Self:
        return super().for_page().select_related("room")


class Store(Listing, ColdRoom):
    kind = "stores"
    role = "stores"
    places = ("location",)
    _plain = (
        "pallets", "available_from", "available_to", "price_per_pallet_day_fen", "handling_per_pallet_fen",
        "dock_opens", "dock_closes",
    )  # fmt: skip

    room = models.ForeignKey(Room, models.SET_NULL, null=True, blank=True, related_name="listings")
    asset = models.CharField(max_length=120, blank=True, db_index=True, editable=False)
    """The same in all listings of one cold room."""
    available_from = models.DateField()
    available_to = models.DateField()

    objects = StoreQuerySet.as_manager()

    class Meta:
        verbose_name = _("cold store")
        verbose_name_plural = _("cold stores")
        indexes = [models.Index(fields=["closed_at", "expires_at"]), models.Index(fields=["company", "expires_at"])]

    def __str__(self) -> str:
        return f"{place_name(self.location)} · {self.temp}"

    def to_domain(self) -> domain.Store:
        return domain.Store(
            location=self.location.to_domain(),
            temp=self.temp,
            closed_weekdays=frozenset(self.closed_weekdays),
            stays=tuple(stay.to_domain() for stay in self.stays.all()),
            **_pick(self, self._plain),
            **self._common(),
        )

    @classmethod
    def columns(cls, store: domain.Store, locations: Locations) -> dict[str, Any]:
        return {
            "location": locations[store.location],
            "closed_weekdays": sorted(store.closed_weekdays),
            "expires_at": _end_of(store.available_to, store.location),
            **_temp_columns(store.temp),
            **_pick(store, cls._plain),
        }


class BookedStop(models.Model):
    truck = models.ForeignKey(Truck, models.PROTECT, related_name="stops")
    cargo = models.ForeignKey(Cargo, models.PROTECT, related_name="stops")
    action = models.CharField(max_length=8, choices=[("pickup", _("Pickup")), ("delivery", _("Delivery"))])
    position = models.PositiveIntegerField()
    compartment = models.PositiveSmallIntegerField(default=0)
    done_at = models.DateTimeField(null=True, blank=True)

    class Meta:
        ordering = ["position"]

    def __str__(self) -> str:
        return f"{self.action} of cargo {self.cargo_id} by truck {self.truck_id}"

    def to_domain(self) -> domain.Stop:
        action = cast(Literal["pickup", "delivery"], self.action)
        return domain.Stop(self.cargo.to_domain(), action, self.compartment, self.done_at)


class BookedStay(models.Model):
    store = models.ForeignKey(Store, models.PROTECT, related_name="stays")
    cargo = models.ForeignKey(Cargo, models.PROTECT, related_name="stays")
    first_day = models.DateField()
    last_day = models.DateField()
    pallets = models.PositiveIntegerField()

    def __str__(self) -> str:
        return f"cargo {self.cargo_id} in store {self.store_id}"

    def to_domain(self) -> domain.Stay:
        return domain.Stay(self.cargo.to_domain(), self.first_day, self.last_day, self.pallets)

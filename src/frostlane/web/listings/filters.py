"""Narrowing the board by place and radius, temperature, dates and size. Pages and the API share these filters."""

import functools
import math
import operator
from collections.abc import Iterable
from datetime import date, datetime, time, timedelta
from typing import Any
from zoneinfo import ZoneInfo

import django_filters
from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import connection
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Cos, Radians, Sin
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import Place, TempRange
from frostlane.intake.fields import parse_temperature
from frostlane.web.accounts.models import Company, User
from frostlane.web.forms import as_form_error
from frostlane.web.listings import reference
from frostlane.web.listings.forms.typed import Completing, zone_of
from frostlane.web.listings.models import KINDS, AnyListing, Location

DEFAULT_RADIUS_KM = 100
_EARTH_KM = 6371.0
_MOST_KEYS = 5000

Listings = QuerySet[Any]


def around(centre: Place, radius_km: float) -> QuerySet[Location]:
    """Locations within a straight-line radius, and those inside the place itself if it is a province or city."""
    angle, lat = radius_km / _EARTH_KM, math.radians(centre.lat)
    cosine = Sin(Radians("lat")) * math.sin(lat) + Cos(Radians("lat")) * math.cos(lat) * Cos(
        Radians(F("lon") - centre.lon)
    )
    band = (centre.lat - math.degrees(angle), centre.lat + math.degrees(angle))
    near = Q(lat__range=band) & Q(cosine__gte=math.cos(angle) - 1e-12)
    if centre.code.endswith("00"):
        near |= Q(code__startswith=centre.code[:2] if centre.code.endswith("0000") else centre.code[:4])
    return Location.objects.alias(cosine=cosine).filter(near)


def _as_keys(rows: QuerySet[Any]) -> QuerySet[Any] | list[int]:
    """MySQL often runs a subquery again for every listing on the board."""
    if connection.vendor != "mysql":
        return rows
    keys = list(rows.values_list("pk", flat=True)[:_MOST_KEYS])
    return keys if len(keys) < _MOST_KEYS else rows


class _Parsed(forms.CharField):
    def __init__(self, parse: Any, **options: Any) -> None:
        super().__init__(max_length=200, **options)
        self.parse = parse

    def clean(self, value: Any) -> Any:
        text = super().clean(value)
        with as_form_error():
            return self.parse(text) if text else None


class _ParsedFilter(django_filters.Filter):  # type: ignore[misc]
    field_class = _Parsed


def _place_filter(field: str, label: Any) -> Any:
    def find(text: str) -> Place:
        return reference.current().gazetteer.find(text)

    return _ParsedFilter(field, label=label, method="by_place", parse=find, widget=Completing("places"))


def _day_filter(field: str, label: Any, method: str) -> Any:
    validators = [MinValueValidator(date(2000, 1, 1)), MaxValueValidator(date(2200, 1, 1))]
    widget = forms.DateInput({"type": "date"}, "%Y-%m-%d")
    return django_filters.DateFilter(field, label=label, method=method, widget=widget, validators=validators)


def _amount_filter(field: str | None, label: Any, method: str, most: int = 1_000_000) -> Any:
    return django_filters.NumberFilter(field, label=label, method=method, min_value=0, max_value=most)


def _radius_filter() -> Any:
    radius = _amount_filter(None, _("Within (km)"), "by_nothing", most=20_000)
    radius.extra["widget"] = forms.NumberInput({"placeholder": DEFAULT_RADIUS_KM})
    return radius


def _temp_filter() -> Any:
    widget = forms.TextInput({"placeholder": "0 ~ 4"})
    return _ParsedFilter(label=_("Temperature (°C)"), method="by_temp", parse=parse_temperature, widget=widget)


def _sort_filter(**orders: tuple[Any, str]) -> Any:
    choices = [(name, label) for name, (label, _field) in orders.items()]

    def order(listings: Listings, _name: str, chosen: str) -> Listings:
        field = orders[chosen][1]
        column = F(field.lstrip("-"))
        return listings.order_by(
            column.desc(nulls_last=True) if field[0] == "-" else column.asc(nulls_last=True), "-pk"
        )

    return django_filters.ChoiceFilter(label=_("Sort by"), choices=choices, method=order, empty_label=_("Newest"))


def _words_filter(example: Any) -> Any:
    widget = forms.TextInput({"placeholder": example})
    return django_filters.CharFilter(label=_("Keywords"), method="by_words", max_length=100, widget=widget)


class _Filters(django_filters.FilterSet):  # type: ignore[misc]
    public_words: tuple[str, ...] = ()
    private_words: tuple[str, ...] = ("reference",)
    """Searched only in the listings that the user manages, or a search would give them away."""

    def __init__(self, data: Any, listings: Listings, user: User) -> None:
        super().__init__(data, listings)
        self.user = user

    def by_words(self, listings: Listings, field: str, words: str) -> Listings:
        def within(names: tuple[str, ...]) -> Q:
            return functools.reduce(operator.or_, (Q(**{f"{name}__icontains": words}) for name in names), Q())

        own = Q() if self.user.is_dispatcher else Q(company=self.user.company_id or 0)
        named = Q(company__in=_as_keys(Company.objects.filter(name__icontains=words)))
        return listings.filter(named | within(self.public_words) | (own & within(self.private_words)))

    def by_nothing(self, listings: Listings, field: str, value: object) -> Listings:
        return listings

    def by_place(self, listings: Listings, field: str, place: Place) -> Listings:
        radius_km = self.form.cleaned_data.get("radius_km")
        places = around(place, float(DEFAULT_RADIUS_KM if radius_km is None else radius_km))
        return listings.filter(**{f"{field}__in": _as_keys(places)})

    def by_temp(self, listings: Listings, field: str, temp: TempRange) -> Listings:
        if temp.min_c is not None:
            listings = listings.exclude(temp_max_c__lt=temp.min_c)
        return listings if temp.max_c is None else listings.exclude(temp_min_c__gt=temp.max_c)

    def from_day(self, listings: Listings, field: str, day: date) -> Listings:
        return listings.filter(**{f"{field}__gte": self._start_of(day)})

    def until_day(self, listings: Listings, field: str, day: date) -> Listings:
        return listings.filter(**{f"{field}__lt": self._start_of(day + timedelta(days=1))})

    def at_least_t(self, listings: Listings, field: str, tonnes: Any) -> Listings:
        return listings.filter(**{f"{field}__gte": tonnes * 1000})

    def at_most_t(self, listings: Listings, field: str, tonnes: Any) -> Listings:
        return listings.filter(**{f"{field}__lte": tonnes * 1000})

    def _start_of(self, day: date) -> date:
        return datetime.combine(day, time.min, ZoneInfo(zone_of(self.form.cleaned_data.get("near"))))


class CargoFilters(_Filters):
    public_words = ("goods",)

    near = _place_filter("origin", _("From"))
    to = _place_filter("destination", _("To"))
    radius_km = _radius_filter()
    temp = _temp_filter()
    since = _day_filter("pickup_to", _("Pickup from"), "from_day")
    until = _day_filter("pickup_from", _("Pickup until"), "until_day")
    min_t = _amount_filter("weight_kg", _("At least (t)"), "at_least_t")
    max_t = _amount_filter("weight_kg", _("At most (t)"), "at_most_t")
    q = _words_filter(_("Goods, company"))
    sort = _sort_filter(
        time=(_("Earliest"), "pickup_from"), size=(_("Largest"), "-weight_kg"), price=(_("Best price"), "-price_fen")
    )


class TruckFilters(_Filters):
    private_words = ("reference", "plate")

    near = _place_filter("location", _("Empty near"))
    to = _place_filter("heading_to", _("Heading to"))
    radius_km = _radius_filter()
    temp = _temp_filter()
    since = _day_filter("available_to", _("Free from"), "from_day")
    until = _day_filter("available_from", _("Free until"), "until_day")
    min_t = _amount_filter("payload_kg", _("At least (t)"), "at_least_t")
    max_t = _amount_filter("payload_kg", _("At most (t)"), "at_most_t")
    q = _words_filter(_("Company, own plate"))
    sort = _sort_filter(
        time=(_("Earliest"), "available_from"),
        size=(_("Largest"), "-payload_kg"),
        price=(_("Best price"), "price_per_km_fen"),
    )


class StoreFilters(_Filters):
    """A stay needs every one of its days, so here the dates must be covered, not merely touched."""

    near = _place_filter("location", _("Near"))
    radius_km = _radius_filter()
    temp = _temp_filter()
    since = _day_filter("available_from", _("Free from"), "until_day")
    until = _day_filter("available_to", _("Free until"), "from_day")
    min_pallets = django_filters.NumberFilter(
        "pallets", "gte", label=_("At least (pallets)"), min_value=0, max_value=1_000_000
    )
    q = _words_filter(_("Company"))
    sort = _sort_filter(
        time=(_("Earliest"), "available_from"),
        size=(_("Largest"), "-pallets"),
        price=(_("Best price"), "price_per_pallet_day_fen"),
    )

    def _start_of(self, day: date) -> date:
        return day


FILTERS = {"cargo": CargoFilters, "trucks": TruckFilters, "stores": StoreFilters}


def board(kind: str, user: User, data: Any, *, mine: bool, ended: bool) -> Any:
    """The filter set for one kind. `mine` keeps to the user's company, and only then can `ended` add past listings."""
    listings = KINDS[kind].objects.order_by("-pk")
    if mine:
        listings = listings.filter(company=user.company_id) if user.company_id else listings.managed_by(user)
    return FILTERS[kind](data, listings if mine and ended else listings.live(), user)


def fetch(kind: str, ids: Iterable[int]) -> list[AnyListing]:
    """Sorting bare ids and then fetching one page of them is far quicker than sorting the joined rows."""
    ids = list(ids)
    rows: dict[int, Any] = KINDS[kind].objects.for_page().select_related("company__standing").in_bulk(ids)
    return [rows[pk] for pk in ids]

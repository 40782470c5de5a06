from datetime import datetime, time
from typing import Any
from zoneinfo import ZoneInfo

from django import forms
from django.utils.translation import gettext_lazy as _

from frostlane.freight.goods import identify
from frostlane.freight.listings import Cargo
from frostlane.intake import fields as parse
from frostlane.web.listings.forms.typed import (
    Completing,
    TypedForm,
    note_field,
    number_text,
    place_field,
    place_text,
    reference_field,
    temp_text,
    time_text,
    typed,
    zone_of,
)
from frostlane.web.listings.models.board import GOODS_LENGTH

_FLAGS = ("whole_truck", "halal", "sealed", "storage_only")


class CargoForm(TypedForm):
    groups = (
        (_("Route and time"), ("origin", "destination", "pickup", "deliver_by")),
        (_("Goods and price"), ("goods", "temp", "weight", "volume", "pallets", "price")),
        (_("Cold storage at the destination"), ("store_from", "store_to", "storage_only")),
        (_("More"), ("deliver_from", "reference", "whole_truck", "halal", "sealed", "note")),
    )

    origin = place_field(_("From"))
    destination = place_field(_("To"), required=True, help_text=_("Abroad: 33.45,-112.07 America/Phoenix"))
    pickup = typed(_("Pickup window"), _("tomorrow 8:00-12:00"), help_text=_("Local time at each stop."))
    deliver_from = typed(_("Deliver from"))
    deliver_by = typed(_("Deliver by"), _("Friday 18:00"))
    goods = typed(
        _("Goods"), required=True, max_length=GOODS_LENGTH, widget=Completing("goods", {"data-fills": "temp"})
    )
    temp = typed(_("Temperature (°C)"), "2 ~ 8", help_text=_("Filled in from the goods; your own figure wins."))
    weight = typed(_("Weight (t)"), required=True)
    volume = typed(_("Volume (m³)"))
    pallets = typed(_("Pallets"))
    price = typed(_("Freight price (¥)"), _("6500 or 380/t"), help_text=_("Leave empty to take offers."))
    store_from = typed(_("First day in store"), _("tomorrow"))
    store_to = typed(_("Last day in store"), _("this Friday"))
    storage_only = forms.BooleanField(label=_("Storage only: no truck needed"), required=False)
    whole_truck = forms.BooleanField(label=_("Needs the whole truck"), required=False)
    halal = forms.BooleanField(label=_("Halal"), required=False)
    sealed = forms.BooleanField(label=_("Sealed cartons"), required=False)
    reference = reference_field()
    note = note_field()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        # Marked as required, but checked here and not by the browser, since storage alone needs neither.
        self.use_required_attribute = False
        for name in ("origin", "pickup"):
            self.fields[name].required = not self["storage_only"].value()
        for name in ("store_from", "store_to"):
            self.fields[name].required = bool(self["storage_only"].value())

    @classmethod
    def texts(cls, listing: Cargo) -> dict[str, Any]:
        return {
            "origin": "" if listing.storage_only else place_text(listing.origin),
            "destination": place_text(listing.destination),
            "pickup": "" if listing.storage_only else time_text(listing.pickup_from, listing.pickup_to),
            "deliver_from": time_text(listing.deliver_from),
            "deliver_by": time_text(listing.deliver_by),
            "temp": temp_text(listing.temp),
            "weight": number_text(listing.weight_kg, 1000),
            "volume": number_text(listing.volume_l, 1000),
            "price": number_text(listing.price_fen, 100),
            **{
                name: getattr(listing, name) for name in ("goods", "pallets", "store_from", "store_to", "note", *_FLAGS)
            },
        }

    def build(self) -> Cargo | None:
        data = self.cleaned_data
        destination = self.place("destination")
        there = (self.now, zone_of(destination))
        goods = identify(data.get("goods", ""))
        usual = goods.temp if goods else None
        size = (
            self.read("weight", parse.parse_weight),
            self.read("volume", parse.parse_volume),
            self.read("pallets", parse.parse_pallets),
        )
        values: dict[str, Any] = {
            "destination": destination,
            "temp": self.read("temp", parse.parse_temperature, usual) or usual,
            **dict(zip(("weight_kg", "volume_l", "pallets"), size, strict=True)),
            "deliver_from": self.read("deliver_from", parse.parse_time, *there),
            "deliver_by": self.read("deliver_by", parse.parse_time, *there, True),
            "price_fen": self.read("price", parse.parse_money, *size),
            "store_from": self.read("store_from", parse.parse_date, *there),
            "store_to": self.read("store_to", parse.parse_date, *there),
        }
        self.need("temp", values["temp"])
        origin, window = self._in_place(values) if data["storage_only"] else self._pickup()
        if self.errors:
            return None
        plain = {name: data[name] for name in ("goods", "note", *_FLAGS)}
        return Cargo(id=data["reference"], origin=origin, pickup_from=window[0], pickup_to=window[1], **values, **plain)

    def _pickup(self) -> tuple[Any, Any]:
        origin = self.place("origin")
        return origin, self.read("pickup", parse.parse_window, self.now, zone_of(origin))

    def _in_place(self, values: dict[str, Any]) -> tuple[Any, Any]:
        """Cargo that only wants storage is where it will be stored, all through its first day."""
        day, zone = values["store_from"], ZoneInfo(zone_of(values["destination"]))
        return values["destination"], day and [datetime.combine(day, clock, zone) for clock in (time.min, time(23, 59))]

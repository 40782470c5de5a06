from datetime import timedelta
from typing import Any

from django import forms
from django.utils.text import format_lazy
from django.utils.translation import gettext_lazy as _

from frostlane.freight.bodies import body_for_length
from frostlane.freight.listings import Compartment, Truck
from frostlane.intake import fields as parse
from frostlane.web.listings.checks import MOST_COMPARTMENTS
from frostlane.web.listings.forms.typed import (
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
from frostlane.web.listings.models.assets import PLATE_LENGTH, TruckBody

_HOLD_FIELDS = {
    "temp": _("Can be set to (°C)"),
    "payload": _("Payload (t)"),
    "volume": _("Volume (m³)"),
    "pallets": _("Pallets"),
}
_SUFFIXES = ["", *(f"_{number}" for number in range(2, MOST_COMPARTMENTS + 1))]
_BODY = (_("Truck"), ("plate", "length", "drivers", "price_per_km", *_HOLD_FIELDS))
_OTHER_HOLDS = (_("More compartments"), tuple(name + suffix for suffix in _SUFFIXES[1:] for name in _HOLD_FIELDS))


def body_texts(body: Truck | TruckBody) -> dict[str, Any]:
    texts: dict[str, Any] = {
        "plate": body.plate,
        "length": number_text(body.length_cm, 100),
        "drivers": body.drivers,
        "price_per_km": number_text(body.price_per_km_fen, 100),
        "fixed_cost": number_text(body.fixed_cost_fen, 100),
    }
    for suffix, hold in zip(_SUFFIXES, body.compartments if isinstance(body, Truck) else body.holds, strict=False):
        texts[f"temp{suffix}"], texts[f"pallets{suffix}"] = temp_text(hold.temp), hold.pallets
        texts[f"payload{suffix}"] = number_text(hold.payload_kg, 1000)
        texts[f"volume{suffix}"] = number_text(hold.volume_l, 1000)
    return texts


class _BodyForm(TypedForm):
    plate = typed(_("Plate"), max_length=PLATE_LENGTH, help_text=_("Shown only after a deal. Keeps it in your fleet."))
    length = typed(_("Body length (m)"), "9.6", help_text=_("Gives a typical payload if you leave that empty."))
    drivers = forms.IntegerField(label=_("Drivers"), min_value=1, max_value=4, initial=1)
    price_per_km = typed(_("Price (¥/km)"), help_text=_("Leave empty to take offers."))
    fixed_cost = typed(_("Cost of using it at all (¥)"), help_text=_("For load planning. Others do not see it."))

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for number, suffix in enumerate(_SUFFIXES, 1):
            for name, label in _HOLD_FIELDS.items():
                self.fields[name + suffix] = typed(format_lazy("{}: {}", number, label) if suffix else label)
        self.fields["temp"] = typed(_HOLD_FIELDS["temp"], "-25 ~ 15", required=True)

    def body(self) -> dict[str, Any]:
        length_cm = self.read("length", parse.parse_length)
        used = [end for end in _SUFFIXES if not end or any(self.cleaned_data.get(name + end) for name in _HOLD_FIELDS)]
        typical = body_for_length(length_cm) if length_cm and len(used) == 1 else None
        return {
            "plate": self.cleaned_data.get("plate", ""),
            "length_cm": length_cm,
            "drivers": self.cleaned_data.get("drivers"),
            "price_per_km_fen": self.read("price_per_km", parse.parse_rate, "km"),
            "fixed_cost_fen": self.read("fixed_cost", parse.parse_money),
            "compartments": tuple(self._hold(suffix, typical) for suffix in used),
        }

    def _hold(self, suffix: str, typical: Any) -> Compartment:
        values: dict[str, Any] = {
            "temp": self.read(f"temp{suffix}", parse.parse_settable_range),
            "payload_kg": self.read(f"payload{suffix}", parse.parse_weight),
            "volume_l": self.read(f"volume{suffix}", parse.parse_volume),
            "pallets": self.read(f"pallets{suffix}", parse.parse_pallets),
        }
        if typical and values["payload_kg"] is None:
            values |= {name: getattr(typical, name) for name in values if name != "temp" and values[name] is None}
        self.need(f"temp{suffix}", values["temp"])
        self.need(f"payload{suffix}", values["payload_kg"])
        return Compartment(**values)


class TruckForm(_BodyForm):
    groups = (
        (_("Where and when"), ("location", "heading_to", "available_from", "available_to", "must_return")),
        _BODY,
        _OTHER_HOLDS,
        (_("More"), ("fixed_cost", "reference", "note")),
    )

    location = place_field(_("Empty at"), required=True, help_text=_("Abroad: 33.45,-112.07 America/Phoenix"))
    heading_to = place_field(_("Heading to"), help_text=_("Loads going this way come first."))
    must_return = forms.BooleanField(label=_("It must end up there"), required=False)
    available_from = typed(_("Free from"), _("tomorrow 8:00"), required=True)
    available_to = typed(_("Must be finished by"), _("Friday 18:00"), required=True)
    reference = reference_field()
    note = note_field()

    @classmethod
    def texts(cls, listing: Truck) -> dict[str, Any]:
        return {
            "location": place_text(listing.location),
            "heading_to": place_text(listing.heading_to),
            "must_return": listing.must_return,
            "available_from": time_text(listing.available_from),
            "available_to": time_text(listing.available_to),
            "note": listing.note,
            **body_texts(listing),
        }

    def build(self) -> Truck | None:
        data, location = self.cleaned_data, self.place("location")
        values: dict[str, Any] = {
            "location": location,
            "heading_to": self.place("heading_to"),
            "available_from": self.read("available_from", parse.parse_time, self.now, zone_of(location)),
            "available_to": self.read("available_to", parse.parse_time, self.now, zone_of(location), True),
            **self.body(),
        }
        if self.errors:
            return None
        return Truck(id=data["reference"], note=data["note"], must_return=data["must_return"], **values)


class VehicleForm(_BodyForm):
    """A truck of the fleet, read as a listing at its base so that the same checks apply."""

    groups = ((_("Base"), ("home",)), _BODY, _OTHER_HOLDS, (_("More"), ("fixed_cost",)))

    home = place_field(_("Based in"), required=True)

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["plate"].required = True

    def build(self) -> Truck | None:
        home, body = self.place("home"), self.body()
        if self.errors or home is None:
            return None
        until = self.now + timedelta(days=1)
        return Truck(id="", location=home, heading_to=home, available_from=self.now, available_to=until, **body)

from typing import Any, ClassVar

from django import forms
from django.utils.dates import WEEKDAYS_ABBR
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import Store
from frostlane.intake import fields as parse
from frostlane.web.listings.forms.typed import (
    TypedForm,
    note_field,
    number_text,
    place_field,
    place_text,
    reference_field,
    temp_text,
    typed,
    zone_of,
)
from frostlane.web.listings.models.assets import ROOM_NAME_LENGTH, ColdRoom
from frostlane.web.wording import as_place

_ROOM = (_("Cold room"), ("location", "room", "temp", "pallets", "rent", "handling"))
_DOCK = (_("Dock hours"), ("dock_opens", "dock_closes", "closed_weekdays"))


def room_texts(room: Store | ColdRoom) -> dict[str, Any]:
    return {
        "location": place_text(as_place(room.location)),
        "temp": temp_text(room.temp),
        "pallets": room.pallets,
        "rent": number_text(room.price_per_pallet_day_fen, 100),
        "handling": number_text(room.handling_per_pallet_fen, 100),
        "dock_opens": room.dock_opens and f"{room.dock_opens:%H:%M}",
        "dock_closes": room.dock_closes and f"{room.dock_closes:%H:%M}",
        "closed_weekdays": sorted(room.closed_weekdays),
    }


class RoomForm(TypedForm):
    """A company's cold room, read as a listing for today so that the same checks apply."""

    groups: ClassVar[Any] = (_ROOM, _DOCK)

    location = place_field(_("Location"), required=True)
    room = typed(
        _("Room name"),
        _("Room 1"),
        required=True,
        max_length=ROOM_NAME_LENGTH,
        help_text=_("Only your company sees it. One room is never sold twice."),
    )
    temp = typed(_("Can be set to (°C)"), "-25 ~ -18", required=True)
    pallets = typed(_("Pallet places"), required=True)
    rent = typed(_("Rent (¥/pallet/day)"), help_text=_("Leave empty to take offers."))
    handling = typed(_("In and out (¥/pallet)"))
    dock_opens = typed(_("Opens"), "8:00")
    dock_closes = typed(_("Closes"), "18:00")
    closed_weekdays = forms.TypedMultipleChoiceField(
        label=_("Closed on"),
        choices=list(WEEKDAYS_ABBR.items()),
        coerce=int,
        required=False,
        widget=forms.CheckboxSelectMultiple,
    )

    def build(self) -> Store | None:
        location = self.place("location")
        values: dict[str, Any] = {
            "location": location,
            "temp": self.read("temp", parse.parse_settable_range),
            "pallets": self.read("pallets", parse.parse_pallets),
            "price_per_pallet_day_fen": self.read("rent", parse.parse_rate, "pallet_day"),
            "handling_per_pallet_fen": self.read("handling", parse.parse_rate, "pallet"),
            "dock_opens": self.read("dock_opens", parse.parse_clock),
            "dock_closes": self.read("dock_closes", parse.parse_clock),
            "closed_weekdays": frozenset(self.cleaned_data.get("closed_weekdays", ())),
            **self.offer(zone_of(location)),
        }
        return None if self.errors else Store(**values)

    def offer(self, zone: str) -> dict[str, Any]:
        """What a listing adds to the room."""
        return {"id": "", "available_from": self.now.date(), "available_to": self.now.date()}


class StoreForm(RoomForm):
    groups = (_ROOM, (_("When"), ("available_from", "available_to")), _DOCK, (_("More"), ("reference", "note")))

    available_from = typed(_("First day"), _("today"), required=True)
    available_to = typed(_("Last day"), required=True)
    reference = reference_field()
    note = note_field()

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.fields["room"].required = False

    @classmethod
    def texts(cls, listing: Store) -> dict[str, Any]:
        return {name: getattr(listing, name) for name in ("available_from", "available_to", "note")} | room_texts(
            listing
        )

    def offer(self, zone: str) -> dict[str, Any]:
        days = {name: self.read(name, parse.parse_date, self.now, zone) for name in ("available_from", "available_to")}
        return {"id": self.cleaned_data.get("reference"), "note": self.cleaned_data.get("note"), **days}

"""The operator's view of listings, and the places, roads, goods and presets that they can change."""

import dataclasses
from typing import Any, ClassVar

from django import forms
from django.contrib import admin
from django.db import transaction
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.translation import gettext_lazy as _

from frostlane.freight.rules import LIMITS, Rules
from frostlane.web.forms import as_form_error
from frostlane.web.listings import changes, reference, services
from frostlane.web.listings.forms.goods import OwnGoodsForm
from frostlane.web.listings.models import Cargo, Location, OwnGoods, OwnPlace, Presets, RoadDistance, Store, Truck


@admin.register(Cargo, Truck, Store)
class ListingAdmin(admin.ModelAdmin[Any]):
    """Read-only, since a change must pass the lock and the checks. "View on site" leads to the edit form."""

    list_display = ["__str__", "company", "reference", "created_at", "expires_at", "closed_at"]
    fields = ["company", "reference", "note", "created_at", "expires_at", "closed_at"]
    search_fields = ["company__name", "reference"]
    show_full_result_count = False
    actions = ["take_off_the_board"]

    def get_queryset(self, request: HttpRequest) -> QuerySet[Any]:
        return super().get_queryset(request).select_related("company", *self.model.places)

    def has_add_permission(self, request: HttpRequest, listing: object = None) -> bool:
        return False

    has_change_permission = has_delete_permission = has_add_permission  # type: ignore[assignment]

    @admin.action(description=_("Take off the board"))
    def take_off_the_board(self, request: Any, listings: QuerySet[Any]) -> None:
        for listing in listings:
            services.close(request.user, listing)


class ReferenceAdmin(admin.ModelAdmin[Any]):
    """Every process must hear of a change to these."""

    def save_model(self, *arguments: Any) -> None:
        super().save_model(*arguments)
        changes.record_reference()

    def delete_model(self, *arguments: Any) -> None:
        super().delete_model(*arguments)
        changes.record_reference()

    @transaction.atomic
    def delete_queryset(self, *arguments: Any) -> None:
        super().delete_queryset(*arguments)
        changes.record_reference()


@admin.register(OwnPlace)
class OwnPlaceAdmin(ReferenceAdmin):
    list_display = ["name", "lat", "lon", "zone"]
    search_fields = ["name"]


@admin.register(OwnGoods)
class OwnGoodsAdmin(ReferenceAdmin):
    list_display = ["__str__", "english", "min_c", "max_c"]
    form = OwnGoodsForm


class _PlaceName(forms.CharField):
    def prepare_value(self, value: Any) -> Any:
        return Location.objects.get(pk=value).name if isinstance(value, int) else value

    def clean(self, value: Any) -> Location:
        with as_form_error():
            return Location.objects.of(reference.current().gazetteer.find(super().clean(value)))


class RoadForm(forms.ModelForm[RoadDistance]):
    origin = _PlaceName(label=_("From"))
    destination = _PlaceName(label=_("To"))


@admin.register(RoadDistance)
class RoadDistanceAdmin(ReferenceAdmin):
    form = RoadForm
    list_display = ["origin", "destination", "distance_m"]
    list_select_related = ["origin", "destination"]
    search_fields = ["origin__name", "destination__name"]


_PRESET_LABELS = {
    "stop_minutes": _("Minutes at a stop"),
    "speed_kmh": _("Speed on trunk roads (km/h)"),
    "town_km": _("Kilometres of each leg in town"),
    "town_speed_kmh": _("Speed in town (km/h)"),
    "road_factor": _("Road distance over straight-line distance"),
    "store_radius_km": _("A cold store serves places within (km)"),
    "pallet_kg": _("Weight of a pallet (kg)"),
    "fixed_cost_fen": _("Cost of using a truck at all (fen)"),
    "rest_cost_per_hour_fen": _("Cost of an hour's rest on the way home (fen)"),
    "co2e_g_per_litre": _("Grams of CO2e per litre of diesel"),
    "refrigeration_share": _("Extra fuel for cooling (share)"),
    "green_channel_fill": _("Fill from which fresh produce is toll-free (share)"),
}
_REGIONS = {"china_rests": _("China and elsewhere"), "europe_rests": _("Europe"), "america_rests": _("The Americas")}
_REST_LABELS = {
    "break_after_minutes": _("Break after driving (minutes)"),
    "break_minutes": _("Break (minutes)"),
    "rest_after_minutes": _("Daily rest after driving (minutes)"),
    "rest_minutes": _("Daily rest (minutes)"),
}


def _preset_field(name: str) -> forms.Field:
    kind = forms.IntegerField if isinstance(getattr(Rules(), name), int) else forms.FloatField
    return kind(label=_PRESET_LABELS[name], min_value=LIMITS[name][0], max_value=LIMITS[name][1])


class _PresetsForm(forms.ModelForm[Presets]):
    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self.initial = dataclasses.asdict(self.instance.to_domain())
        self.initial |= {f"{region}_{name}": self.initial[region][name] for region in _REGIONS for name in _REST_LABELS}

    def clean(self) -> None:
        if self.errors:
            return
        data, usual = self.cleaned_data, dataclasses.asdict(Rules())
        chosen = {name: data[name] for name in _PRESET_LABELS}
        chosen |= {region: {name: data[f"{region}_{name}"] for name in _REST_LABELS} for region in _REGIONS}
        self.instance.changed = {name: value for name, value in chosen.items() if value != usual[name]}


PresetsForm = type(
    "PresetsForm",
    (_PresetsForm,),
    {name: _preset_field(name) for name in _PRESET_LABELS}
    | {
        f"{region}_{name}": forms.IntegerField(label=label, min_value=1, max_value=7 * 24 * 60)
        for region in _REGIONS
        for name, label in _REST_LABELS.items()
    },
)


@admin.register(Presets)
class PresetsAdmin(ReferenceAdmin):
    form = PresetsForm
    fieldsets: ClassVar[Any] = [
        (None, {"fields": list(_PRESET_LABELS)}),
        *((title, {"fields": [f"{region}_{name}" for name in _REST_LABELS]}) for region, title in _REGIONS.items()),
    ]

    def has_add_permission(self, request: HttpRequest) -> bool:
        return False

    def changelist_view(self, request: HttpRequest, extra_context: object = None) -> HttpResponse:
        return redirect("admin:listings_presets_change", Presets.objects.get_or_create(pk=1)[0].pk)

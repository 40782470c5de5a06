from collections.abc import Callable
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from frostlane.freight.listings import TempRange
from frostlane.intake.fields import parse_temperature
from frostlane.web.dispatch import lanes
from frostlane.web.dispatch.models import SavedLane
from frostlane.web.forms import as_form_error
from frostlane.web.listings import reference
from frostlane.web.listings.forms.typed import place_field, typed


class LaneForm(forms.Form):
    """Its cleaned data are the arguments of `lanes.save`."""

    kind = forms.ChoiceField(label=_("Tell me about"), choices=SavedLane.Kind.choices)
    origin = place_field(_("From or near"), required=True)
    destination = place_field(_("To"))
    radius_km = forms.IntegerField(
        label=_("Within (km)"), min_value=0, max_value=lanes.WIDEST_RADIUS_KM, initial=lanes.USUAL_RADIUS_KM
    )
    temp = typed(_("Temperature (°C)"), "0 ~ 4")

    def clean_origin(self) -> Any:
        return self._read("origin", reference.current().gazetteer.find)

    def clean_destination(self) -> Any:
        return self._read("destination", reference.current().gazetteer.find)

    def clean_temp(self) -> Any:
        return self._read("temp", parse_temperature) or TempRange()

    def _read(self, name: str, parse: Callable[[str], object]) -> object:
        with as_form_error():
            return parse(self.cleaned_data[name]) if self.cleaned_data[name] else None

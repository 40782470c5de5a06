"""The presets that an operator has changed: rules and goods."""

from typing import Any

from django.core.exceptions import ValidationError
from django.core.validators import MaxValueValidator, MinValueValidator
from django.db import models
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.freight.goods import Goods
from frostlane.freight.rules import Rests, Rules
from frostlane.intake.fields.temperatures import COLDEST_C, WARMEST_C
from frostlane.web.forms import as_form_error

_PLAUSIBLE_C = [MinValueValidator(COLDEST_C), MaxValueValidator(WARMEST_C)]


class Presets(models.Model):
    """One row. It holds only what differs from `Rules()`, so the other presets follow the release."""

    changed = models.JSONField(default=dict, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("presets")

    def __str__(self) -> str:
        return gettext("presets")

    def to_domain(self) -> Rules:
        values: dict[str, Any] = {name: Rests(**v) if isinstance(v, dict) else v for name, v in self.changed.items()}
        return Rules(**values)


class OwnGoods(models.Model):
    """Goods that the operator adds, or whose built-in entry they replace by using the same name."""

    chinese = models.CharField(_("Chinese names"), max_length=200, blank=True, help_text=_("Separate names with |."))
    english = models.CharField(_("English names"), max_length=200, blank=True, help_text=_("Separate names with |."))
    min_c = models.FloatField(_("lowest °C"), null=True, blank=True, validators=_PLAUSIBLE_C)
    max_c = models.FloatField(_("highest °C"), null=True, blank=True, validators=_PLAUSIBLE_C)
    traits = models.CharField(_("traits"), max_length=200, blank=True)
    family = models.CharField(_("odour families"), max_length=200, blank=True)

    class Meta:
        verbose_name = verbose_name_plural = _("own goods")

    def __str__(self) -> str:
        return self.chinese or self.english

    def clean(self) -> None:
        if isinstance(self.min_c, float) and isinstance(self.max_c, float) and self.min_c > self.max_c:
            raise ValidationError(_("The lowest temperature is above the highest."))
        with as_form_error():
            self.to_domain()

    def to_domain(self) -> Goods:
        cells = {field.name: getattr(self, field.name) for field in self._meta.concrete_fields}
        return Goods.from_row({name: "" if cell is None else str(cell) for name, cell in cells.items()})

"""The operator's form for their own goods."""

from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from frostlane.freight.goods import FAMILIES, TRAITS
from frostlane.web.listings.models import OwnGoods

_LABELS = {
    "produce": _("Fresh produce (green channel)"),
    "ethylene": _("Gives off ethylene"),
    "sensitive": _("Harmed by ethylene"),
    "absorbs": _("Absorbs odours"),
    "pork": _("Holds pork"),
    "frozen": _("Frozen goods"),
    "medicine": _("Medicine"),
    "toxic": _("Toxic"),
    "other": _("Neither food nor medicine"),
    "apple": pgettext_lazy("odour", "Apples"),
    "pear": pgettext_lazy("odour", "Pears"),
    "citrus": pgettext_lazy("odour", "Citrus"),
    "grape": pgettext_lazy("odour", "Grapes"),
    "durian": pgettext_lazy("odour", "Durian"),
    "meat": pgettext_lazy("odour", "Meat"),
    "egg": pgettext_lazy("odour", "Eggs"),
    "dairy": pgettext_lazy("odour", "Dairy"),
    "fresh_fish": pgettext_lazy("odour", "Fresh fish"),
    "cabbage": pgettext_lazy("odour", "Cabbage"),
    "carrot": pgettext_lazy("odour", "Carrots"),
    "celery": pgettext_lazy("odour", "Celery"),
    "onion": pgettext_lazy("odour", "Onions"),
    "green_onion": pgettext_lazy("odour", "Green onions"),
    "potato": pgettext_lazy("odour", "Potatoes"),
    "mushroom": pgettext_lazy("odour", "Mushrooms"),
    "corn": pgettext_lazy("odour", "Sweet corn"),
}


class _Words(forms.MultipleChoiceField):
    """Tick boxes for a column that holds words with spaces between."""

    def __init__(self, label: Any, words: tuple[str, ...]) -> None:
        choices = [(word, _LABELS[word]) for word in words]
        super().__init__(label=label, choices=choices, required=False, widget=forms.CheckboxSelectMultiple)

    def prepare_value(self, value: Any) -> Any:
        return value.split() if isinstance(value, str) else value

    def has_changed(self, initial: Any, data: Any) -> bool:
        return super().has_changed(self.prepare_value(initial), data)

    def clean(self, value: Any) -> str:
        return " ".join(super().clean(value))


class OwnGoodsForm(forms.ModelForm[OwnGoods]):
    traits = _Words(_("Traits"), TRAITS)
    family = _Words(_("Odour families"), FAMILIES)

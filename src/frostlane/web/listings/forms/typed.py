"""Form fields that hold typed text, and the text that shows a value again for editing."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from datetime import datetime
from functools import cached_property
from typing import Any, ClassVar

from django import forms
from django.urls import reverse_lazy
from django.utils import timezone
from django.utils.html import format_html, format_html_join
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.errors import InputError
from frostlane.freight.listings import CHINA_ZONE, Listing, Place, TempRange
from frostlane.freight.places import AmbiguousPlace, name_with_province
from frostlane.web.accounts.models import Company, User
from frostlane.web.listings import reference
from frostlane.web.listings.checks import problem_with_terms
from frostlane.web.listings.models.base import NOTE_LENGTH, REFERENCE_LENGTH
from frostlane.web.wording import figure, long_place_name, reads_chinese

Label = Any  # A lazily translated string.


class Completing(forms.TextInput):
    """An input whose suggestions come from the server as one types."""

    def __init__(self, source: str, attrs: dict[str, Any] | None = None) -> None:
        url = reverse_lazy("listings:complete", args=[source])
        super().__init__({"data-complete": url, "autocomplete": "off", **(attrs or {})})
        self.source = source

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        field = super().render(name, value, {**(attrs or {}), "list": f"{name}-choices"}, renderer)
        unclear = self.source == "places" and value and "aria-invalid" in (attrs or {})
        button = '<button type="button" class="small" data-pick="{}" value="{}">{}</button>'
        picks = format_html_join("", button, ((name, text, text) for text in (_candidates(value) if unclear else ())))
        return format_html('{}<datalist id="{}-choices"></datalist><div class="picks">{}</div>', field, name, picks)


def _candidates(typed: str) -> list[str]:
    """The places that an unclear name could mean."""
    try:
        reference.current().gazetteer.find(typed)
    except InputError as error:
        if isinstance(error, AmbiguousPlace):
            return [name_with_province(one) if reads_chinese() else place_text(one) for one in error.candidates]
    return []


def typed(label: Label, example: Label = "", *, required: bool = False, **options: Any) -> forms.CharField:
    options.setdefault("max_length", 200)
    field = forms.CharField(label=label, required=required, **options)
    field.widget.attrs["placeholder"] = example
    return field


def place_field(label: Label, *, required: bool = False, **options: Any) -> forms.CharField:
    return typed(label, _("City or county"), required=required, widget=Completing("places"), **options)


def note_field() -> forms.CharField:
    help_text = _("Others see it with phone numbers, e-mail and WeChat ids hidden.")
    widget = forms.Textarea({"rows": 2})
    return typed(_("Note"), max_length=NOTE_LENGTH, widget=widget, help_text=help_text)


def reference_field() -> forms.CharField:
    return typed(_("Your reference"), max_length=REFERENCE_LENGTH, help_text=_("Only your company sees it."))


class TypedForm(forms.Form):
    """Reads its fields into a domain listing, `terms`. Subclasses give `build` and `texts`."""

    groups: ClassVar[tuple[tuple[Label, tuple[str, ...]], ...]]
    """Headed groups of field names. A group without a required or filled field starts folded."""

    terms: Listing
    once = forms.CharField(required=False, max_length=64, widget=forms.HiddenInput)
    edition = forms.IntegerField(required=False, widget=forms.HiddenInput)
    company = typed(_("On behalf of"), required=True, widget=Completing("companies"))

    def __init__(self, data: Any, user: User, owner: Company | None = None, **options: Any) -> None:
        super().__init__(data, **options)
        self.now = timezone.now()
        self.addresses: list[str] = []
        self.owner = owner or (None if user.is_dispatcher else user.company)
        if self.owner or not user.is_dispatcher:
            del self.fields["company"]

    @classmethod
    def texts(cls, listing: Any) -> dict[str, Any]:
        """The field contents that read as this listing."""
        raise NotImplementedError

    def build(self) -> Listing | None:
        """The listing that was typed, or None after adding errors to the fields."""
        raise NotImplementedError

    def clean_company(self) -> str:
        name: str = self.cleaned_data["company"]
        self.owner = Company.objects.filter(name=name).first()
        if self.owner is None:
            raise forms.ValidationError(_("No company has this name."))
        return name

    def clean(self) -> None:
        terms = self.build()
        if terms is not None:
            self.terms = replace(terms, note="\n".join(filter(None, [*self.addresses, terms.note])))
            if problem := problem_with_terms(self.terms, self.now):
                self.add_error(None, problem.render(gettext))

    def read[T](self, name: str, parse: Callable[..., T], *arguments: Any) -> T | None:
        """A field's value, or None if it is empty or cannot be read. The reason is then shown beside it."""
        text = self.cleaned_data.get(name)
        try:
            return parse(text, *arguments) if text else None
        except InputError as error:
            self.add_error(name, error.text.render(gettext))
            return None

    @cached_property
    def gazetteer(self) -> Any:
        return reference.current().gazetteer

    def place(self, name: str) -> Place | None:
        """The market or street after a city has no field, and goes into the note."""
        place, rest = self.read(name, self.gazetteer.split) or (None, "")
        if rest:
            self.addresses.append(f"{self.fields[name].label}: {self.cleaned_data[name]}")
        return place

    def need(self, name: str, value: object) -> None:
        if value is None and name not in self.errors:
            self.add_error(name, self.fields[name].error_messages["required"])

    def sections(self) -> Iterator[dict[str, Any]]:
        if "company" in self.fields:
            yield {"title": _("Company"), "fields": [self["company"]], "open": True}
        for number, (title, names) in enumerate(self.groups):
            fields = [self[name] for name in names]
            used = any(field.field.required or field.errors or field.value() for field in fields)
            yield {"title": title, "fields": fields, "open": used or number == 0}


def zone_of(place: Place | None) -> str:
    return place.zone if place else CHINA_ZONE


def number_text(value: int | None, per: int = 1) -> str:
    return "" if value is None else figure(value / per, 3).replace(",", "")


def place_text(place: Place | None) -> str:
    """The reader's name for a place, if that finds it again."""
    if place is None:
        return ""
    try:
        same = reference.current().gazetteer.find(long_place_name(place)) == place
    except InputError:
        same = False
    return long_place_name(place) if same else place.name


def temp_text(temp: TempRange) -> str:
    """Signed throughout, so that no figure can be taken for one that lost its minus."""
    low, high = (None if end is None else f"{end:+g}" if end else "0" for end in (temp.min_c, temp.max_c))
    if low is None or high is None:
        return f"≤ {high}" if high else f"≥ {low}" if low else ""
    return f"{low} ~ {high}"


def time_text(start: datetime | None, end: datetime | None = None) -> str:
    if start and end and start.date() == end.date():
        return f"{start:%Y-%m-%d %H:%M}-{end:%H:%M}"
    return " ~ ".join(f"{moment:%Y-%m-%d %H:%M}" for moment in (start, end) if moment)

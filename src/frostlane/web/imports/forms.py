import html
from typing import Any

from django import forms
from django.db.models import QuerySet
from django.forms.utils import flatatt
from django.shortcuts import get_object_or_404
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.web.accounts.models import Company, User
from frostlane.web.imports import services

_AS_NAMED = _("As each row names it")


def companies() -> QuerySet[Company]:
    return Company.objects.filter(verified=True).order_by("name")


def chosen_company(value: str) -> Company | None:
    return get_object_or_404(companies(), pk=value if value.isdecimal() and len(value) < 16 else 0) if value else None


class CompanySelect(forms.Select):
    """Django renders a template for each option, which takes over a second for ten thousand companies."""

    def render(self, name: str, value: Any, attrs: Any = None, renderer: Any = None) -> SafeString:
        choices = [("", _AS_NAMED), *companies().values_list("pk", "name")]
        options = "".join(
            f'<option value="{pk}"{" selected" * (str(pk) == str(value))}>{html.escape(str(label))}</option>'
            for pk, label in choices
        )
        return format_html('<select name="{}"{}>{}</select>', name, flatatt(attrs or {}), SafeString(options))


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label=_("The sheet holds"), widget=forms.RadioSelect)
    company = forms.ModelChoiceField(
        companies(),
        label=_("For the company"),
        required=False,
        widget=CompanySelect,
    )
    file = forms.FileField(
        label=_("File"),
        help_text=_("xlsx, xls, CSV or TSV, of up to 100,000 rows and 30 MB. Nothing is saved until you have seen it."),
        widget=forms.FileInput({"accept": ".xlsx,.xls,.xlsm,.csv,.tsv,.txt,.zip,.gz"}),
    )

    def __init__(self, user: User, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        kinds = [(kind.name, kind.title.render(gettext)) for kind in services.kinds_for(user)]
        self.fields["kind"].choices = kinds  # type: ignore[attr-defined]
        if self.initial.get("kind") not in dict(kinds):
            self.initial["kind"] = kinds[0][0] if kinds else None
        self.initial["company"] = user.company_id
        if not user.is_dispatcher:
            del self.fields["company"]

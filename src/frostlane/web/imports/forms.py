from typing import Any

from django import forms
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.web.accounts.models import Company, User
from frostlane.web.imports import services


def companies() -> QuerySet[Company]:
    return Company.objects.filter(verified=True).order_by("name")


def chosen_company(value: str) -> Company | None:
    return get_object_or_404(companies(), pk=value if value.isdecimal() and len(value) < 16 else 0) if value else None


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label=_("The sheet holds"), widget=forms.RadioSelect)
    company = forms.ModelChoiceField(
        companies(),
        label=_("For the company"),
        required=False,
        empty_label=_("As each row names it"),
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

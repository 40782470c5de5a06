from typing import Any

from django import forms
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from frostlane.web.accounts.models import Company, User
from frostlane.web.imports import services
from frostlane.web.listings.forms.typed import Completing
from frostlane.web.refusals import Refusal

_UNKNOWN = _("No company has this name.")


def chosen_company(name: str) -> Company | None:
    company = Company.objects.filter(verified=True, name=name.strip()).first()
    if name.strip() and company is None:
        raise Refusal("invalid", _UNKNOWN, 422)
    return company


class UploadForm(forms.Form):
    kind = forms.ChoiceField(label=_("The sheet holds"), widget=forms.RadioSelect)
    company = forms.ModelChoiceField(
        Company.objects.filter(verified=True),
        to_field_name="name",
        error_messages={"invalid_choice": _UNKNOWN},
        label=_("For the company"),
        required=False,
        widget=Completing("companies", {"placeholder": _("As each row names it")}),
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
        self.initial["company"] = user.company
        if not user.is_dispatcher:
            del self.fields["company"]

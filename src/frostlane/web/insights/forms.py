from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from frostlane.matching.preference import NEIGHBOURHOODS, SIMILARITIES, STAR_ALGORITHMS
from frostlane.matching.preference.stars import MOST_NEIGHBOURS
from frostlane.web.accounts.models import Company, User
from frostlane.web.insights.dashboard import STEPS
from frostlane.web.listings.forms.typed import Completing, typed

NAMES: dict[str, Any] = {
    "best": _("Whichever errs least"),
    "user-knn": _("User-based"),
    "item-knn": _("Item-based"),
    "slope-one": _("Slope One"),
    "blend": _("Blend of both, three Pearson neighbours"),
    "average": _("The plain average, as a yardstick"),
    "cosine": _("Cosine"),
    "pearson": _("Pearson"),
    "adjusted-cosine": _("Adjusted cosine"),
    "corated-cosine": _("Cosine over shared ratings"),
    "baseline-pearson": _("Pearson on baseline residuals"),
    "msd": _("Mean squared difference"),
    "euclidean": _("Euclidean"),
    "jaccard": _("Jaccard"),
    "log-likelihood": _("Log-likelihood"),
    "per-target": _("The nearest that have a rating for the pair"),
    "fixed": _("The nearest overall"),
}


def _choice(label: Any, values: tuple[str, ...], **options: Any) -> forms.ChoiceField:
    return forms.ChoiceField(label=label, choices=[(value, NAMES.get(value, value)) for value in values], **options)


class SettingsForm(forms.Form):
    star_algorithm = _choice(_("Algorithm"), STAR_ALGORITHMS)
    similarity = _choice(
        _("Similarity"), SIMILARITIES, help_text=_("This and the next two apply to user-based and item-based.")
    )
    neighbourhood = _choice(_("Neighbourhood"), NEIGHBOURHOODS)
    neighbours = forms.IntegerField(label=_("Number of neighbours"), min_value=1, max_value=MOST_NEIGHBOURS)


class ScopeForm(forms.Form):
    """Whose figures a page shows. Only a dispatcher has a choice of company."""

    company = typed(_("Company"), _("Company name"), widget=Completing("companies"))
    role = forms.CharField(required=False)
    step = forms.ChoiceField(choices=list(STEPS.items()), required=False)

    def __init__(self, data: Any, user: User) -> None:
        super().__init__(data)
        if not user.is_dispatcher:
            del self.fields["company"]
        self.full_clean()

    def clean_company(self) -> int | None:
        if not (name := self.cleaned_data["company"]):
            return None
        if company := Company.objects.filter(name=name).first():
            return company.pk
        raise forms.ValidationError(_("No company has this name."))

"""Suggestions for half-typed places, goods and companies."""

from django.http import Http404, JsonResponse
from django.views.decorators.http import require_safe

from frostlane.freight import goods
from frostlane.web.accounts.access import SignedIn
from frostlane.web.accounts.models import Company
from frostlane.web.listings import reference
from frostlane.web.listings.forms.typed import place_text, temp_text

_LONGEST = 100


@require_safe
def complete(request: SignedIn, source: str) -> JsonResponse:
    typed, fill = request.GET.get("q", "")[:_LONGEST], ""
    gazetteer = reference.current().gazetteer  # Also takes in the operator's own goods.
    if source == "places":
        items = [(place_text(place), place.name) for place in gazetteer.complete(typed)]
    elif source == "goods":
        items = [(name, str(found.temp or "")) for name, found in goods.complete(typed)]
        known = goods.identify(typed)
        fill = temp_text(known.temp) if known and known.temp else ""
    elif source == "companies" and request.user.is_dispatcher:
        items = [(company.name, "") for company in Company.objects.filter(verified=True, name__icontains=typed)[:10]]
    else:
        raise Http404
    return JsonResponse({"items": [{"value": value, "label": label} for value, label in items], "fill": fill})

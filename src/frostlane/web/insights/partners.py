"""Carriers and cold stores that a shipper has not tried, whether or not they have anything posted."""

from dataclasses import dataclass
from typing import Literal

from django.db.models import Count, Q
from django.utils import timezone

from frostlane.text import Text
from frostlane.web.accounts.models import Company
from frostlane.web.deals import standing
from frostlane.web.deals.models import Standing
from frostlane.web.dispatch import live
from frostlane.web.listings.models import Store, Truck

# An imported history may name many companies that have no account, and those are never shown.
_MOST_CONSIDERED = 300


@dataclass(frozen=True)
class Partner:
    company: Company
    reason: Text
    standing: Standing
    listings: int
    """How many it has on the board now."""


def suggested(shipper: Company, kind: Literal["carrier", "store"], most: int = 10) -> list[Partner]:
    preference = live.current().preference
    found = preference.companies_like_yours(str(shipper.pk), kind, _MOST_CONSIDERED)
    reasons = {int(one.company): one.reason for one in found if one.company.isdecimal()}
    model = Truck if kind == "carrier" else Store
    accounts = Company.objects.filter(verified=True, **{model.role: True}).in_bulk(reasons)
    chosen = [pk for pk in reasons if pk in accounts][:most]
    records = standing.of(chosen)
    # With `closed_at` in the WHERE clause, SQLite would read the whole board and not these companies' listings.
    current = model.objects.filter(company__in=chosen, expires_at__gt=timezone.now())
    posted = dict(current.values_list("company").annotate(open=Count("pk", filter=Q(closed_at=None))))
    return [Partner(accounts[pk], reasons[pk], records[pk], posted.get(pk, 0)) for pk in chosen]

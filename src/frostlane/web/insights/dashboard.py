"""The dashboard's figures: day totals added up by day, week or month, for one company or the whole exchange."""

from bisect import bisect_right
from collections import Counter
from dataclasses import dataclass
from datetime import date, timedelta
from typing import Any, Literal

from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext_lazy as _
from django.utils.translation import pgettext_lazy

from frostlane.web.accounts.models import Company, User
from frostlane.web.insights import totals
from frostlane.web.insights.models import EXCHANGE, DayTotal, Role
from frostlane.web.wording import UNKNOWN, figure

Step = Literal["day", "week", "month"]
STEPS: dict[Step, Any] = {"day": _("30 days"), "week": _("13 weeks"), "month": _("12 months")}


@dataclass(frozen=True)
class Metric:
    name: str
    label: Any
    meaning: Any
    total: str
    """The field of `DayTotal` that it adds up."""
    over: str = ""
    """For a share, the field that `total` is divided by."""
    per_unit: int = 1
    """How many of the field's units make one of those shown."""
    unit: Any = ""
    decimals: int = 0

    def value(self, sums: Counter[str]) -> float | None:
        """None for a share of nothing."""
        if self.over:
            return sums[self.total] / sums[self.over] if sums[self.over] else None
        return sums[self.total] / self.per_unit

    def show(self, value: float | None) -> str:
        if value is None:
            return UNKNOWN
        if self.over:
            return f"{value:.0%}"
        amount = figure(value, self.decimals if value < 1000 else 0)
        return f"¥{amount}" if self.unit == "¥" else f"{amount} {self.unit}".rstrip()


def _money(label: Any) -> Metric:
    meaning = _("The agreed prices, on the day of booking.")
    return Metric("money_yuan", label, meaning, "price_fen", per_unit=100, unit="¥")


_MATCH_RATE = Metric(
    "match_rate",
    _("Match rate"),
    _("Listings that found a deal, by the day they were posted. The newest are still looking."),
    "matched",
    "posted",
)
_DEALS = Metric("deals", _("Deals"), _("Booked and not cancelled."), "deals")
_FILL = Metric(
    "fill",
    _("Truck fill"),
    _("Tonne-kilometres carried, out of those that the trucks could have carried. Empty legs count."),
    "carried_kg_km",
    "payload_kg_km",
)
_EMPTY = Metric(
    "empty_km",
    _("Empty kilometres"),
    _("Driven with nothing aboard. Loads on one truck share them by weight and distance."),
    "empty_m",
    per_unit=1000,
    unit=pgettext_lazy("unit", "km"),
)
_CO2E = Metric(
    "co2e_t",
    _("Estimated CO2e"),
    _("An estimate from distance and the usual diesel use of each size of truck, refrigeration included."),
    "co2e_g",
    per_unit=1_000_000,
    unit=pgettext_lazy("unit", "t"),
    decimals=2,
)
_OCCUPANCY = Metric(
    "occupancy",
    _("Cold store fill"),
    _("Pallet places booked here, out of those listed."),
    "pallets_booked",
    "pallets_listed",
)
METRICS = {
    Role.SHIPPER: (_MATCH_RATE, _FILL, _EMPTY, _money(_("Spend")), _CO2E, _DEALS),
    Role.CARRIER: (_MATCH_RATE, _FILL, _EMPTY, _money(_("Revenue")), _CO2E, _DEALS),
    Role.STORE: (_MATCH_RATE, _OCCUPANCY, _money(_("Revenue")), _DEALS),
    Role.EXCHANGE: (_MATCH_RATE, _FILL, _EMPTY, _money(_("Spend")), _CO2E, _DEALS, _OCCUPANCY),
}


@dataclass(frozen=True)
class Series:
    metric: Metric
    values: list[float | None]
    overall: float | None


@dataclass(frozen=True)
class Dashboard:
    company: Company | None
    role: Role
    step: Step
    starts: list[date]
    """The first day of each period. The last period is still running."""
    series: list[Series]
    is_empty: bool


def company_for(user: User, company_id: int | None) -> Company | None:
    """The company asked for, or else the user's own. A dispatcher who asks for none gets None: the exchange."""
    if company_id is None and user.is_dispatcher:
        return None
    company_id = company_id or user.company_id
    if not user.acts_for(company_id):
        raise Http404
    return get_object_or_404(Company, pk=company_id)


def roles_of(company: Company | None) -> list[Role]:
    if company is None:
        return [Role.EXCHANGE]
    flags = {Role.SHIPPER: company.ships, Role.CARRIER: company.carries, Role.STORE: company.stores}
    return [role for role, has_it in flags.items() if has_it] or [Role.SHIPPER]


def read(company: Company | None, role: str | None, step: Step) -> Dashboard:
    chosen = Role(role) if company and role in (Role.SHIPPER, Role.CARRIER, Role.STORE) else roles_of(company)[0]
    starts = _starts(step, totals.today())
    periods: list[Counter[str]] = [Counter() for _start in starts]
    days = DayTotal.objects.filter(company_id=company.pk if company else EXCHANGE, role=chosen, day__gte=starts[0])
    for day, *sums in days.values_list("day", *DayTotal.SUMS):
        periods[bisect_right(starts, day) - 1].update(dict(zip(DayTotal.SUMS, sums, strict=True)))
    whole = sum(periods, Counter[str]())
    series = [Series(one, [one.value(sums) for sums in periods], one.value(whole)) for one in METRICS[chosen]]
    return Dashboard(company, chosen, step, starts, series, is_empty=not whole)


def _starts(step: Step, today: date) -> list[date]:
    if step == "day":
        return [today - timedelta(days=back) for back in reversed(range(30))]
    if step == "week":
        return [today - timedelta(days=today.weekday(), weeks=back) for back in reversed(range(13))]
    months = (divmod(today.year * 12 + today.month - 1 - back, 12) for back in reversed(range(12)))
    return [date(year, month + 1, 1) for year, month in months]

"""The API for the dashboard and suggested partners."""

from datetime import date
from typing import Any, Literal

from django.utils.translation import gettext as _
from ninja import Query, Router, Schema
from ninja.pagination import paginate
from pydantic import Field

from frostlane.web.accounts.access import SignedIn
from frostlane.web.deals.schemas import StandingOut
from frostlane.web.insights import dashboard, partners, totals
from frostlane.web.insights.models import Role
from frostlane.web.listings.schemas import CompanyOut, Id
from frostlane.web.refusals import Refusal

router = Router(tags=["insights"])


class DashboardQuery(Schema):
    company_id: Id | None = Field(None, description="Your own unless given. For a dispatcher: the whole exchange.")
    role: Literal["shipper", "carrier", "store"] | None = Field(None, description="The company's first unless given.")
    step: dashboard.Step = Field("day", description="The last 30 days, 13 weeks or 12 months, in Beijing time.")


class FiguresOut(Schema):
    """A figure is null where the role has none, or where it would be a share of nothing."""

    match_rate: float | None = None
    fill: float | None = None
    occupancy: float | None = None
    empty_km: float | None = None
    money_yuan: float | None = Field(None, description="A shipper's spend, or a carrier's or cold store's revenue.")
    co2e_t: float | None = Field(None, description="An estimate.")
    deals: int | None = None


class PeriodOut(FiguresOut):
    start: date


class DashboardOut(Schema):
    role: Role
    catching_up: bool = Field(description="The worker has yet to add up some earlier days.")
    overall: FiguresOut
    items: list[PeriodOut]


class PartnerOut(Schema):
    company: CompanyOut
    reason: str
    standing: StandingOut
    listings: int = Field(description="How many it has on the board now.")

    @staticmethod
    def resolve_reason(partner: partners.Partner) -> str:
        return partner.reason.render(_)


@router.get("/dashboard", response=DashboardOut)
def read_dashboard(request: SignedIn, query: Query[DashboardQuery]) -> dict[str, Any]:
    """Match rate, fill, empty kilometres, money and estimated CO2e over time. It trails the deals by seconds."""
    shown = dashboard.read(dashboard.company_for(request.user, query.company_id), query.role, query.step)
    return {
        "role": shown.role,
        "catching_up": totals.is_catching_up(),
        "overall": {one.metric.name: one.overall for one in shown.series},
        "items": [
            {"start": start, **{one.metric.name: one.values[n] for one in shown.series}}
            for n, start in enumerate(shown.starts)
        ],
    }


@router.get("/suggested-partners", response=list[PartnerOut])
@paginate
def suggested_partners(
    request: SignedIn, kind: Literal["carrier", "store"] = "carrier", company_id: Id | None = None
) -> list[partners.Partner]:
    """Carriers or cold stores that companies like yours work with, whether or not they have anything posted."""
    company = dashboard.company_for(request.user, company_id or request.user.company_id)
    if company is None:
        raise Refusal("invalid", _("Give company_id: you belong to no company."), 422)
    return partners.suggested(company, kind)

"""Asking for a plan, editing it and booking it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from typing import Any

from django.db import transaction
from django.db.models import F
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from frostlane import planning
from frostlane.web.accounts.models import User
from frostlane.web.deals import plans as booking
from frostlane.web.deals.pricing import require_price
from frostlane.web.listings import bulk
from frostlane.web.listings.assets import own_company
from frostlane.web.listings.models import AnyListing
from frostlane.web.listings.services import require_trader
from frostlane.web.plans.models import Plan, StoredTrip, changed_meanwhile
from frostlane.web.plans.selection import Selection, select
from frostlane.web.refusals import Refusal

USUAL_SECONDS, MOST_SECONDS = 5, 120
MOST_WAITING = 3


def planner_of(user: User) -> int | None:
    """The company that a user plans for. None for a dispatcher, who plans for all."""
    if user.is_dispatcher:
        return None
    company = own_company(user)
    require_trader(user, company)
    return company.pk


def owned(user: User, pk: int) -> Plan:
    return get_object_or_404(Plan.objects.of(user).defer("stored_problem", "stored_result"), pk=pk)


def request_plan(
    user: User, cargo_ids: Collection[int], truck_ids: Collection[int], seconds: float, pins: Mapping[str, str]
) -> Plan:
    """Queue a plan for the worker."""
    company_id = planner_of(user)
    _require_turn(company_id)
    columns = _columns(select(company_id, cargo_ids, truck_ids, pins))
    return Plan.objects.create(company_id=company_id, created_by=user, seconds=seconds, **columns)


def adopt(user: User, route: planning.Route, cargo_ids: Collection[int]) -> Plan:
    """A plan that is ready at once, for a route that was found some other way."""
    company_id = planner_of(user)
    selection = select(company_id, cargo_ids, [int(route.truck)], {})
    result = planning.evaluate(selection.problem, planning.Plan((route,)))
    with transaction.atomic():
        plan = Plan.objects.create(company_id=company_id, created_by=user, seconds=USUAL_SECONDS, **_columns(selection))
        keep_result(plan, result)
    return owned(user, plan.pk)


def plan_again(plan: Plan, version: int | None = None) -> None:
    """Solve again with the listings as they are now, keeping the pins."""
    _require_turn(plan.company_id)
    ids = {kind: [int(pk) for pk in editions] for kind, editions in plan.editions.items()}
    columns = _columns(select(plan.company_id, ids["cargo"], ids["trucks"], plan.problem.pins))
    fresh = {"state": Plan.State.QUEUED, "attempts": 0, "stop_asked": False, "progress": 0, "loads": 0}
    unsolved: dict[str, Any] = {"stored_result": None, "searched_version": plan.version + 1, "edits": {}}
    _change(plan, version, also_from=Plan.State.FAILED, **columns, **fresh, **unsolved)


def stop(plan: Plan) -> None:
    """Have the worker hand in the best plan so far."""
    Plan.objects.unsolved().filter(pk=plan.pk).update(stop_asked=True)


def move(plan: Plan, cargo_id: str, truck_id: str | None, version: int | None = None) -> None:
    """Put a load on a truck and pin it there, or with None take it off. The result says what that breaks."""
    before = outline_of(plan)
    moved = planning.move(plan.problem, before.plan, cargo_id, truck_id)
    edits = {"pins": plan.problem.pinned(cargo_id, truck_id).pins, "routes": plan.as_edit(moved)}
    loads = before.loads + (truck_id is not None) - (_truck_of(before, cargo_id) is not None)
    held_back = [id for id in plan.held_back if id != cargo_id] + ([] if truck_id else [cargo_id])
    _change(plan, version, edits=edits, held_back=held_back, loads=loads)


def pin(plan: Plan, cargo_id: str, pinned: bool, version: int | None = None) -> None:
    """Keep a load on the truck that it is on, or free it for the next search."""
    truck_id = _truck_of(outline_of(plan), cargo_id)
    if pinned and truck_id is None:
        raise Refusal("invalid", _("Move this load onto a truck to pin it."), 422)
    edits = plan.edits | {"pins": plan.problem.pinned(cargo_id, truck_id if pinned else None).pins}
    _change(plan, version, edits=edits, held_back=[id for id in plan.held_back if id != cargo_id])


def _truck_of(result: planning.Outline, cargo_id: str) -> str | None:
    return next((trip.truck for trip in result.trips if cargo_id in trip.added), None)


def keep_prices(plan: Plan, prices: Mapping[str, int], version: int | None = None) -> int | None:
    """Keep the prices that differ from the plan's, through later edits and searches. Returns the version now seen."""
    shown = prices_fen(plan, outline_of(plan).trips)
    changed = {id: price_fen for id, price_fen in prices.items() if price_fen != shown.get(id, price_fen)}
    if not changed:
        return version
    for price_fen in changed.values():
        require_price(price_fen)
    _change(plan, version, prices=plan.prices | changed)
    plan.prices, plan.version = plan.prices | changed, plan.version + 1
    return plan.version


def prices_fen(plan: Plan, trips: Iterable[planning.TripSummary]) -> dict[str, int]:
    """What each load would be booked or offered at: its own price, one that was typed, or its share of the cost."""
    listed = {cargo.id: cargo.price_fen or plan.prices.get(cargo.id) for cargo in plan.problem.cargo}
    shares = (share for trip in trips for share in trip.shares if not share.booked)
    return {share.cargo: listed[share.cargo] or max(100, round(share.part.cost_fen, -2)) for share in shares}


def place(user: User, plan: Plan, *, book: bool, prices: Mapping[str, int], version: int | None = None) -> None:
    """Book or offer every load of the plan, or none. Doing it again changes nothing."""
    if plan.state == Plan.State.PLACED:
        return
    result = outline_of(plan)
    if not result.trips or not result.feasible:
        raise Refusal("plan_broken", _("This plan is empty or breaks a rule. Move the load back, or plan again."))
    agreed = {int(id): prices.get(id, usual) for id, usual in prices_fen(plan, result.trips).items()}
    routes = [
        booking.PlannedRoute(
            int(route.truck), [(int(stop.cargo), stop.action, stop.compartment) for stop in route.stops]
        )
        for route in result.plan.routes
    ]
    with transaction.atomic():
        if not _update(plan, version, [Plan.State.READY], state=Plan.State.PLACED):
            if Plan.objects.filter(pk=plan.pk, state=Plan.State.PLACED).exists():
                return
            raise changed_meanwhile()
        placed = booking.place(user, routes, agreed, book=book)
        # The listings are locked now, so they are as they were booked.
        for one in (*placed.deals, *placed.offers):
            _require_as_planned(plan, one.cargo, one.provider)
        made = {"deal_ids": [deal.pk for deal in placed.deals], "offer_ids": [offer.pk for offer in placed.offers]}
        Plan.objects.filter(pk=plan.pk).update(**made)


def keep_result(plan: Plan, result: planning.Result) -> None:
    """Make a plan ready, unless it has changed since it was read."""
    version = plan.version + 1
    ready = {"state": Plan.State.READY, "progress": 1, "loads": result.loads, "searched_version": version}
    outline = planning.to_json(result.outline)
    trips = [
        StoredTrip(plan_id=plan.pk, searched_version=version, truck=trip.truck, trip=planning.to_json(trip))
        for trip in result.trips
    ]
    with transaction.atomic():
        if _update(plan, None, [Plan.State.QUEUED, Plan.State.SOLVING], stored_result=outline, **ready):
            StoredTrip.objects.filter(plan=plan.pk).delete()
            bulk.insert(StoredTrip, trips)


def _require_as_planned(plan: Plan, *listings: AnyListing) -> None:
    for listing in listings:
        if listing.edition != plan.editions[listing.kind][str(listing.pk)]:
            message = _("%(listing)s was edited after this plan was made. Plan again.") % {"listing": listing}
            raise Refusal("plan_outdated", message)


def _require_turn(company_id: int | None) -> None:
    if Plan.objects.unsolved().filter(company=company_id).count() >= MOST_WAITING:
        raise Refusal("rate_limited", _("Several of your plans are still waiting. Let one finish first."), 429)


def outline_of(plan: Plan) -> planning.Outline:
    return _ready(plan.outline)


def result_of(plan: Plan) -> planning.Result:
    return _ready(plan.result)


def _ready[Solved: planning.Outline](result: Solved | None) -> Solved:
    if result is None:
        raise Refusal("plan_not_ready", _("This plan is not ready yet."))
    return result


def _columns(selection: Selection) -> dict[str, Any]:
    problem = selection.problem
    counts = {"cargo_count": len(problem.cargo), "truck_count": len(problem.trucks)}
    stored = planning.to_json(replace(problem, real_distances=()))
    return {"stored_problem": stored, "editions": selection.editions, **counts}


def _update(plan: Plan, version: int | None, states: list[str], **columns: Any) -> bool:
    as_seen = Plan.objects.filter(pk=plan.pk, version=plan.version, state__in=states)
    return version in (None, plan.version) and as_seen.update(version=F("version") + 1, **columns) > 0


def _change(plan: Plan, version: int | None, also_from: str = "", **columns: Any) -> None:
    if not _update(plan, version, [Plan.State.READY, also_from], **columns):
        raise changed_meanwhile()

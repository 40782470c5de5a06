"""The API for load planning."""

from typing import Any

from django.http import HttpResponse
from ninja import Path, Router
from ninja.pagination import paginate

from frostlane.intake.collector import collector_paused
from frostlane.web.accounts.access import SignedIn
from frostlane.web.listings import services as listings
from frostlane.web.listings.models import Truck
from frostlane.web.listings.schemas import Id
from frostlane.web.plans import homeward, services
from frostlane.web.plans.models import Plan
from frostlane.web.plans.schemas import AsSeen, MoveIn, PinIn, PlaceIn, PlanIn, PlanOut, PlanSummary, WayHomeOut

router = Router(tags=["load planning"])


@collector_paused()
def _whole(plan: Plan, status: int = 200) -> HttpResponse:
    """Written by pydantic itself. ninja would copy a large plan into dicts, and then encode each time in Python."""
    body = PlanOut.model_validate(plan).model_dump_json()
    return HttpResponse(body, status=status, content_type="application/json; charset=utf-8")


@router.get("/plans", response=list[PlanSummary], url_name="plans")
@paginate
def list_plans(request: SignedIn) -> Any:
    """Your company's plans, newest first. A dispatcher sees all."""
    return Plan.objects.of(request.user).summaries()


@router.post("/plans", response={202: PlanOut}, url_name="plans")
def request_plan(request: SignedIn, body: PlanIn) -> HttpResponse:
    """Start planning. Read the plan until its state is `ready`."""
    pins = {str(pin.cargo): str(pin.truck) for pin in body.pins}
    return _whole(services.request_plan(request.user, set(body.cargo), set(body.trucks), body.seconds, pins), 202)


@router.get("/plans/{id}", response=PlanOut)
def read_plan(request: SignedIn, id: Path[Id]) -> HttpResponse:
    """Its progress and, once there is one, its result."""
    return _whole(services.owned(request.user, id))


@router.post("/plans/{id}/stop", response=PlanOut)
def stop_plan(request: SignedIn, id: Path[Id]) -> HttpResponse:
    """End the search with the best plan so far."""
    services.stop(services.owned(request.user, id))
    return _whole(services.owned(request.user, id))


@router.post("/plans/{id}/move", response=PlanOut)
def move_load(request: SignedIn, id: Path[Id], body: MoveIn) -> HttpResponse:
    """Move a load to a truck and pin it there. The routes' `violations` say what that breaks."""
    truck = str(body.truck) if body.truck else None
    services.move(services.owned(request.user, id), str(body.cargo), truck, body.version)
    return _whole(services.owned(request.user, id))


@router.post("/plans/{id}/pin", response=PlanOut)
def pin_load(request: SignedIn, id: Path[Id], body: PinIn) -> HttpResponse:
    """Keep a load on its truck when planning again, or free it."""
    services.pin(services.owned(request.user, id), str(body.cargo), body.pinned, body.version)
    return _whole(services.owned(request.user, id))


@router.post("/plans/{id}/again", response={202: PlanOut})
def plan_again(request: SignedIn, id: Path[Id], body: AsSeen) -> HttpResponse:
    """Search again with the listings as they are now, keeping the pins."""
    services.plan_again(services.owned(request.user, id), body.version)
    return _whole(services.owned(request.user, id), 202)


@router.post("/plans/{id}/place", response=PlanOut)
def place_plan(request: SignedIn, id: Path[Id], body: PlaceIn) -> HttpResponse:
    """Book the loads that you may commit to and offer the rest: all or none, checked again under the lock."""
    prices = {str(price.cargo): price.price_fen for price in body.prices}
    services.place(request.user, services.owned(request.user, id), book=body.book, prices=prices, version=body.version)
    return _whole(services.owned(request.user, id))


@router.get("/trucks/{id}/ways-home", response=list[WayHomeOut])
@paginate
def ways_home(request: SignedIn, id: Path[Id]) -> Any:
    """The best sets of up to three live loads that bring your truck home."""
    truck = listings.managed(request.user, "trucks", id)
    assert isinstance(truck, Truck)
    return homeward.ways_home(truck)

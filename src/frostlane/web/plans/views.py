"""Pages to choose what to plan, follow the search, edit the plan and book it."""

from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from frostlane import planning
from frostlane.intake.fields import parse_money
from frostlane.planning import sheet
from frostlane.planning.problem import MOST_CARGO, MOST_TRUCKS
from frostlane.web import drawing
from frostlane.web.accounts.access import SignedIn
from frostlane.web.downloads import asked_format, table_response
from frostlane.web.listings import capacity, filters
from frostlane.web.listings import services as listings
from frostlane.web.listings.models import Cargo, Truck
from frostlane.web.parameters import whole_number
from frostlane.web.plans import display, homeward, selection, services
from frostlane.web.plans.models import Plan
from frostlane.web.refusals import Refusal

SHOWN_TO_CHOOSE = 60
TRIPS_PER_PAGE = 12
LEFT_OUT_PER_PAGE = 30
_MOST = {"cargo": MOST_CARGO, "trucks": MOST_TRUCKS}
_FILTERS = {
    "cargo": ("near", "to", "radius_km", "since", "until", "q"),
    "trucks": ("near", "radius_km", "since", "until"),
}


@require_safe
def overview(request: SignedIn) -> HttpResponse:
    page = Paginator(Plan.objects.of(request.user).summaries().select_related("created_by"), 30)
    if not page.count:
        return redirect("plans:new")
    return render(request, "plans/list.html", {"page_obj": page.get_page(request.GET.get("page"))})


def new(request: SignedIn) -> HttpResponse:
    company_id = services.planner_of(request.user)
    company = request.user.company
    hires = company_id is not None and company is not None and (not company.carries or "hire" in request.GET)
    pools = {"cargo": Cargo.objects.seeking_truck(), "trucks": selection.plannable_trucks(company_id)}
    if company_id is not None:
        own = "cargo" if hires else "trucks"
        pools[own] = pools[own].filter(company=company_id)
    asked = {kind: {name: request.GET.get(name) for name in names} for kind, names in _FILTERS.items()}
    found = {
        kind: filters.FILTERS[kind](asked[kind], pool.order_by("pk"), request.user) for kind, pool in pools.items()
    }
    ids = {
        kind: (chosen.qs if chosen.is_valid() else chosen.qs.none()).values_list("pk", flat=True)[: _MOST[kind]]
        for kind, chosen in found.items()
    }
    if request.method == "POST":
        cargo, trucks = (_chosen(request, kind, list(ids[kind])) for kind in ("cargo", "trucks"))
        seconds = min(whole_number(request.POST.get("seconds")) or services.USUAL_SECONDS, services.MOST_SECONDS)
        return redirect(services.request_plan(request.user, cargo, trucks, seconds, {}))
    shown = {kind: filters.fetch(kind, keys[:SHOWN_TO_CHOOSE]) for kind, keys in ids.items()}
    context = {
        "filters": [found["cargo"].form[name] for name in _FILTERS["cargo"]],
        "hires": hires,
        "either": company_id is not None and company is not None and company.carries and company.ships,
        "pools": [
            {"kind": kind, "listings": listings, "more": _count(found[kind], _MOST[kind]) - len(listings)}
            for kind, listings in shown.items()
        ],
        "plannable": all(shown.values()),
    }
    return render(request, "plans/new.html", context)


def _count(found: Any, most: int) -> int:
    return int(found.qs.order_by().values("pk")[:most].count()) if found.is_valid() else 0


def _chosen(request: SignedIn, kind: str, found: list[int]) -> set[int]:
    ticked = {pk for text in request.POST.getlist(kind) if (pk := whole_number(text))}
    return ticked | set(found[SHOWN_TO_CHOOSE:] if f"more_{kind}" in request.POST else ())


@require_safe
def detail(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    if plan.result is None:
        return render(request, "plans/solving.html", {"plan": plan})
    shown, result = display.Display(plan), plan.result
    # What is broken comes first, so that a move shows its harm at once, however long the plan.
    trips: Paginator[Any] = Paginator(sorted(result.trips, key=lambda trip: trip.schedule.feasible), TRIPS_PER_PAGE)
    left_out: Paginator[Any] = Paginator(result.unplanned, LEFT_OUT_PER_PAGE)
    page = max(trips, left_out, key=lambda pages: pages.num_pages).get_page(request.GET.get("page"))
    on_page = [list(pages.page(page.number)) if page.number <= pages.num_pages else [] for pages in (trips, left_out)]
    context = {
        "plan": plan,
        "result": result,
        "editable": plan.state == Plan.State.READY,
        "baseline": planning.BASELINE,
        "page_obj": page,
        "left_out": [{"reasons": left.reasons, **shown.load(left.cargo)} for left in on_page[1]],
        **shown.overview(on_page[0]),
    }
    return render(request, "plans/detail.html", context)


@require_safe
def progress(request: SignedIn, pk: int) -> HttpResponse:
    plan = get_object_or_404(Plan.objects.of(request.user).summaries(), pk=pk)
    return render(request, "plans/progress.html", {"plan": plan}) if plan.is_unsolved else HttpResponseClientRefresh()


@require_POST
def change(request: SignedIn, pk: int) -> HttpResponse:
    """One form holds the whole plan. The button that was pressed says what to do, and to which load."""
    plan, data = services.owned(request.user, pk), request.POST
    version, (action, _space, cargo_id) = whole_number(data.get("version")), data.get("do", "").partition(" ")
    match action:
        case "stop":
            services.stop(plan)
        case "again":
            services.plan_again(plan, version)
        case "pin" | "free":
            services.pin(plan, cargo_id, action == "pin", version)
        case "move" if data.get(f"to-{cargo_id}"):
            truck_id = data[f"to-{cargo_id}"]
            services.move(plan, cargo_id, None if truck_id == "none" else str(truck_id), version)
        case "book" | "offer":
            typed = {name.removeprefix("price-"): text for name, text in data.items() if name.startswith("price-")}
            prices = {id: fen for id, text in typed.items() if text and (fen := parse_money(str(text))) is not None}
            services.place(request.user, plan, book=action == "book", prices=prices, version=version)
        case _:
            messages.info(request, gettext("Choose where to move the load."))
    return redirect(plan)


@require_safe
def export(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    return table_response(
        str(plan), *sheet.table(plan.problem, services.result_of(plan), gettext), asked_format(request)
    )


@require_safe
def driver_sheets(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    trucks = {truck.id: truck for truck in plan.problem.trucks}
    trips = [trip for trip in services.result_of(plan).trips if request.GET.get("truck", trip.truck) == trip.truck]
    # A note holds the market or gate, which a driver needs and a stored plan leaves out.
    carried = Cargo.objects.only("note").in_bulk({int(stop.cargo.id) for trip in trips for stop in trip.stops})
    notes = {str(pk): cargo.note for pk, cargo in carried.items()}
    sheets = [
        {
            "label": display.truck_label(trucks[trip.truck]),
            "truck": trucks[trip.truck],
            "trip": trip,
            "stops": capacity.stop_rows(trucks[trip.truck], trip.schedule, notes),
        }
        for trip in trips
    ]
    return render(request, "plans/sheets.html", {"plan": plan, "sheets": sheets})


def way_home(request: SignedIn, pk: int) -> HttpResponse:
    truck = listings.managed(request.user, "trucks", pk)
    assert isinstance(truck, Truck)
    ways = homeward.ways_home(truck)
    if request.method == "POST":
        for way in ways:
            if _key(way) == request.POST.get("way"):
                route = planning.Route.of(str(pk), way.stops)
                return redirect(services.adopt(request.user, route, [int(cargo.id) for cargo in way.cargo]))
        raise Refusal("plan_outdated", gettext("The board has changed. Choose from the ways home as they are now."))
    terms = truck.to_domain()
    shown = [
        {"way": way, "key": _key(way), "map": drawing.route_map([display.drawn(terms, way.schedule, homeward=True)])}
        for way in ways
    ]
    return render(request, "plans/way_home.html", {"truck": truck, "ways": shown})


def _key(way: planning.WayHome) -> str:
    return " ".join(sorted(cargo.id for cargo in way.cargo))

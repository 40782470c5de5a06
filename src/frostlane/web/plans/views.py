"""Pages to choose what to plan, follow the search, edit the plan and book it."""

from functools import cache
from typing import Any

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import F
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext
from django.views.decorators.http import require_POST, require_safe
from django_htmx.http import HttpResponseClientRefresh

from frostlane import planning
from frostlane.intake.collector import collector_paused
from frostlane.intake.fields import parse_money
from frostlane.planning import sheet
from frostlane.planning.problem import MOST_CARGO, MOST_TRUCKS
from frostlane.web import drawing
from frostlane.web.accounts.access import SignedIn
from frostlane.web.downloads import asked_format, table_response
from frostlane.web.listings import filters
from frostlane.web.listings import services as listings
from frostlane.web.listings.models import KINDS, Cargo, Truck
from frostlane.web.listings.stop_table import StopTable
from frostlane.web.parameters import whole_number
from frostlane.web.plans import display, homeward, selection, services
from frostlane.web.plans.models import Plan
from frostlane.web.refusals import Refusal

SHOWN_TO_CHOOSE = 50
MOST_COUNTED = 500
"""To count all that a wide filter finds would take longer than the rest of the page."""
TRIPS_PER_PAGE = 12
LEFT_OUT_PER_PAGE = 20
SHEETS_PER_PAGE = 50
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
    pools: dict[str, Any] = {"cargo": Cargo.objects.seeking_truck(), "trucks": selection.plannable_trucks(company_id)}
    if company_id is not None:
        own = "cargo" if hires else "trucks"
        pools[own] = selection.owned_by(pools[own], company_id)
    asked = {kind: {name: request.GET.get(name) for name in names} for kind, names in _FILTERS.items()}
    found = {
        kind: filters.FILTERS[kind](asked[kind], pool.ending_first(), request.user) for kind, pool in pools.items()
    }
    most = _MOST if request.method == "POST" else dict.fromkeys(_MOST, MOST_COUNTED + 1)
    ids = {
        kind: list(chosen.qs.values_list("pk", flat=True)[: most[kind]]) if chosen.is_valid() else []
        for kind, chosen in found.items()
    }
    if request.method == "POST":
        cargo, trucks = (_chosen(request, kind, ids[kind]) for kind in ("cargo", "trucks"))
        seconds = min(whole_number(request.POST.get("seconds")) or services.USUAL_SECONDS, services.MOST_SECONDS)
        return redirect(services.request_plan(request.user, cargo, trucks, seconds, {}))
    shown = {kind: _to_choose(kind, keys[:SHOWN_TO_CHOOSE]) for kind, keys in ids.items()}
    context = {
        "filters": [found["cargo"].form[name] for name in _FILTERS["cargo"]],
        "hires": hires,
        "either": company_id is not None and company is not None and company.carries and company.ships,
        "pools": [
            {
                "kind": kind,
                "listings": listings,
                "more": len(ids[kind]) - len(listings),
                "counted": len(ids[kind]) <= MOST_COUNTED,
                "most": _MOST[kind],
            }
            for kind, listings in shown.items()
        ],
        "plannable": all(shown.values()),
    }
    return render(request, "plans/new.html", context)


def _to_choose(kind: str, keys: list[int]) -> list[Any]:
    """Only what a line of the choice shows: no booked stops, and of the company its name."""
    model = KINDS[kind]
    rows = model.objects.select_related(*model.places).annotate(company_name=F("company__name")).in_bulk(keys)
    return [rows[pk] for pk in keys]


def _chosen(request: SignedIn, kind: str, found: list[int]) -> set[int]:
    """The form names those that it showed, since the board may have changed and an unticked one must stay out."""
    ticked, shown = (
        {pk for text in request.POST.getlist(name) if (pk := whole_number(text))} for name in (kind, f"shown_{kind}")
    )
    more = [pk for pk in found if pk not in shown] if f"more_{kind}" in request.POST else []
    return ticked | set(more[: max(0, _MOST[kind] - len(ticked))])


@require_safe
@collector_paused()
def detail(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    if plan.is_unsolved or plan.outline is None:
        return render(request, "plans/solving.html", {"plan": plan})
    result = plan.outline
    # What is broken comes first, so that a move shows its harm at once, however long the plan.
    trips: Paginator[Any] = Paginator(sorted(result.trips, key=lambda trip: trip.feasible), TRIPS_PER_PAGE)
    left_out: Paginator[Any] = Paginator(result.unplanned, LEFT_OUT_PER_PAGE)
    page = max(trips, left_out, key=lambda pages: pages.num_pages).get_page(request.GET.get("page"))
    on_page = [list(pages.page(page.number)) if page.number <= pages.num_pages else [] for pages in (trips, left_out)]
    shown = display.Display(plan, plan.whole(on_page[0]))
    context = {
        "plan": plan,
        "result": result,
        "total": result.total,
        "saving": result.saving,
        "editable": plan.state == Plan.State.READY,
        "baseline": planning.BASELINE,
        "page_obj": page,
        "left_out": shown.left_out(on_page[1]),
        **shown.overview(),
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
    if plan.state == Plan.State.READY:
        version = services.keep_prices(plan, _typed_prices(plan, data), version)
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
        case "move":
            messages.info(request, gettext("Choose where to move the load."))
        case "book" | "offer":
            services.place(request.user, plan, book=action == "book", prices={}, version=version)
    page = whole_number(cargo_id if action == "page" else data.get("page")) or 1
    # What a move breaks is on the first page.
    stays = page > 1 and (action in ("page", "pin", "free") or (action == "move" and _is_sound(request, pk)))
    return redirect(f"{plan.get_absolute_url()}?page={page}" if stays else plan)


def _is_sound(request: SignedIn, pk: int) -> bool:
    return services.outline_of(services.owned(request.user, pk)).feasible


def _typed_prices(plan: Plan, data: Any) -> dict[str, int]:
    typed = ((one, data.get(f"price-{one.id}")) for one in plan.problem.cargo)
    read = {one.id: parse_money(text, one.weight_kg, one.volume_l, one.pallets) for one, text in typed if text}
    return {id: price_fen for id, price_fen in read.items() if price_fen is not None}


@require_safe
@collector_paused()
def export(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    return table_response(
        str(plan), *sheet.table(plan.problem, services.result_of(plan), cache(gettext)), asked_format(request)
    )


@require_safe
@collector_paused()
def driver_sheets(request: SignedIn, pk: int) -> HttpResponse:
    plan = services.owned(request.user, pk)
    trucks = {truck.id: truck for truck in plan.problem.trucks}
    asked = [trip for trip in services.outline_of(plan).trips if request.GET.get("truck", trip.truck) == trip.truck]
    page = Paginator(asked, SHEETS_PER_PAGE).get_page(request.GET.get("page"))
    trips = plan.whole(list(page))
    # A note holds the market or gate, which a driver needs and a stored plan leaves out.
    carried = Cargo.objects.filter(pk__in={int(stop.cargo.id) for trip in trips for stop in trip.stops})
    table = StopTable({str(pk): note for pk, note in carried.exclude(note="").values_list("pk", "note")})
    sheets = [
        {
            "label": display.truck_label(trucks[trip.truck]),
            "truck": trucks[trip.truck],
            "trip": trip,
            "stops": table.rows(trucks[trip.truck], trip.schedule),
        }
        for trip in trips
    ]
    return render(request, "plans/sheets.html", {"plan": plan, "sheets": sheets, "page_obj": page})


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

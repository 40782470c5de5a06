"""Results as flat JSON for scripts, and a plan read back from it."""

from dataclasses import asdict
from typing import Any

from frostlane.errors import InputError
from frostlane.freight.rules import Caution, Violation
from frostlane.freight.schedules import Schedule, Visit
from frostlane.planning.homeward import WayHome
from frostlane.planning.problem import Plan, PlannedStop, Route
from frostlane.planning.result import BASELINE, LeftOut, Result, Trip
from frostlane.text import Text

Figures = dict[str, Any]


def of_result(result: Result) -> Figures:
    summary = {
        "feasible": result.feasible,
        "loads": result.loads,
        "trucks": len(result.trips),
        **asdict(result.total),
        "revenue_fen": result.revenue_fen,
        "profit_fen": result.profit_fen,
        "saving": asdict(result.saving) | {"baseline": str(BASELINE)},
        "iterations": result.iterations,
        "interrupted": result.interrupted,
    }
    return {"routes": [*map(_trip, result.trips)], "unplanned": [*map(_left_out, result.unplanned)], "summary": summary}


def of_way_home(way: WayHome) -> Figures:
    names = ("margin_fen", "revenue_fen", "estimated", "cost_fen", "extra_m", "empty_m", "rest_s", "home_at")
    figures = {name: getattr(way, name) for name in names}
    return {"cargo": [one.id for one in way.cargo], **figures, **_schedule(way.schedule)}


def read_plan(figures: Any) -> Plan:
    """From the `routes` of `of_result`, of which it needs only the trucks and each stop's cargo and action."""
    try:
        return Plan(tuple(Route(str(one["truck"]), tuple(map(_read_stop, one["stops"]))) for one in figures["routes"]))
    except KeyError, TypeError:
        text = Text("A plan has “routes”, each with a “truck” and “stops”, and each stop a “cargo” and an “action”.")
        raise InputError(text) from None


def _read_stop(stop: Figures) -> PlannedStop:
    action, compartment = stop["action"], stop.get("compartment", 0)
    if action not in ("pickup", "delivery") or not isinstance(compartment, int):
        raise InputError(Text("A stop's action is “pickup” or “delivery”, and its compartment a number from 0."))
    return PlannedStop(str(stop["cargo"]), action, compartment)


def _trip(trip: Trip) -> Figures:
    shares = [
        {"cargo": share.cargo, "booked": share.booked, **asdict(share.part), "alone": asdict(share.alone)}
        for share in trip.shares
    ]
    return {
        "truck": trip.truck,
        **asdict(trip.total),
        "empty_m": trip.schedule.empty_m,
        "revenue_fen": trip.revenue_fen,
        "saving": asdict(trip.saving),
        "shares": shares,
        **_schedule(trip.schedule),
    }


def _schedule(schedule: Schedule) -> Figures:
    return {
        "stops": [*map(_visit, schedule.visits)],
        "violations": [*map(_violation, schedule.violations)],
        "warnings": [*map(_caution, schedule.warnings)],
    }


def _visit(visit: Visit) -> Figures:
    names = ("weight_kg", "volume_l", "pallets", "setpoint_c")
    return {
        "cargo": visit.stop.cargo.id,
        "action": visit.stop.action,
        "compartment": visit.stop.compartment,
        "place": visit.place.name,
        "distance_m": visit.distance_m,
        "rest_s": visit.rest_s,
        "arrives_at": visit.arrives_at,
        "starts_at": visit.starts_at,
        "leaves_at": visit.leaves_at,
        "loads": [{"cargo": load.cargo_ids} | {name: getattr(load, name) for name in names} for load in visit.loads],
    }


def _violation(violation: Violation) -> Figures:
    return {"code": violation.code, "amount": violation.amount, "unit": violation.unit, "message": str(violation.text)}


def _caution(caution: Caution) -> Figures:
    return {"code": caution.code, "cargo": caution.cargo_ids, "message": str(caution.text)}


def _left_out(left: LeftOut) -> Figures:
    return {"cargo": left.cargo, "reasons": left.codes, "details": [*map(_violation, left.reasons)]}

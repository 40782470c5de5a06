"""How `frostlane plan` prints plans and ways home."""

from collections.abc import Sequence

from frostlane.cli.output import Format, print_json, print_rows, print_text
from frostlane.freight.costs import yuan
from frostlane.freight.faults import duration
from frostlane.freight.schedules import Schedule
from frostlane.planning import BASELINE, Footprint, Problem, Result, WayHome, figures, sheet


def print_result(problem: Problem, result: Result, format: Format) -> None:
    if format is Format.JSON:
        print_json(figures.of_result(result))
        return
    if format is Format.CSV:
        print_rows(list(sheet.rows(problem, result)), format, list(sheet.HEADINGS))
        return
    for trip in result.trips:
        print_text(f"Truck {trip.truck}: {_footprint(trip.total)}, revenue ¥{yuan(trip.revenue_fen)}")
        _print_stops(trip.schedule, {share.cargo: share.part.cost_fen for share in trip.shares})
    for left in result.unplanned:
        print_text(f"Left out: {left.cargo} ({', '.join(left.codes)})")
        for reason in left.reasons:
            print_text(f"  {reason.text}")
    if result.unplanned:
        print_text()
    print_text(f"Loads planned: {result.loads} of {len(problem.to_carry)}. Trucks used: {len(result.trips)}.")
    if result.trips:
        print_text(f"In all: {_footprint(result.total)}. Revenue less cost: ¥{yuan(result.profit_fen)}.")
        print_text(f"Saving: {_footprint(result.saving)}. {BASELINE}")


def print_ways_home(ways: Sequence[WayHome], format: Format) -> None:
    if format is Format.JSON:
        print_json([figures.of_way_home(way) for way in ways])
        return
    if format is Format.CSV:
        columns = ("cargo", "margin_fen", "revenue_fen", "estimated", "cost_fen", "extra_m", "empty_m", "home_at")
        print_rows([figures.of_way_home(way) for way in ways], format, columns)
        return
    if not ways:
        print_text("No load that fits pays better than going home empty.")
    for rank, way in enumerate(ways, 1):
        guess = ", with a load that has no price at the truck's own rate" if way.estimated else ""
        print_text(
            f"{rank}. ¥{yuan(way.margin_fen)} better than going home empty{guess}: {way.empty_m / 1000:,.0f} km empty, "
            f"{duration(way.rest_s)} of rests, home at {way.home_at:%Y-%m-%d %H:%M}"
        )
        _print_stops(way.schedule, {})


def _footprint(figures: Footprint) -> str:
    return f"{figures.distance_m / 1000:,.0f} km, ¥{yuan(figures.cost_fen)}, {figures.co2e_g / 1000:,.0f} kg CO2e"


def _print_stops(schedule: Schedule, costs_fen: dict[str, int]) -> None:
    for visit in schedule.visits:
        stop, load = visit.stop, visit.loads[visit.stop.compartment]
        hold = f" in compartment {stop.compartment + 1}" if len(visit.loads) > 1 else ""
        setpoint = "" if load.setpoint_c is None else f" at {load.setpoint_c:g} °C"
        aboard = f"{load.weight_kg / 1000:g} t{setpoint}{hold}" if load.cargo_ids else f"nothing{hold}"
        share = f"; its share ¥{yuan(costs_fen[stop.cargo.id])}" if costs_fen and stop.action == "pickup" else ""
        print_text(
            f"  {visit.starts_at:%m-%d %H:%M}  {visit.distance_m / 1000:5,.0f} km  {stop.action:8}  "
            f"{stop.cargo.id} {stop.cargo.goods}, {visit.place.name}; then {aboard}{share}"
        )
    for violation in schedule.violations:
        print_text(f"  Breaks a rule ({violation.code}): {violation.text}")
    for warning in schedule.warnings:
        print_text(f"  Warning: {warning.text}")
    print_text()

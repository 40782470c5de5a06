"""A result as one table, for Excel: a row for each stop, and one for each cargo that is left out."""

from collections.abc import Callable, Iterator

from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.packing import name_of
from frostlane.planning.problem import Problem
from frostlane.planning.result import Result, Trip
from frostlane.tables import Cell
from frostlane.text import Text

HEADINGS = {
    "truck": Text("Truck"),
    "stop": Text("Stop number"),
    "action": Text("Pickup or delivery"),
    "cargo": Text("Cargo id"),
    "goods": Text("Goods"),
    "weight_t": Text("Weight (t)"),
    "place": Text("Place"),
    "km": Text("Distance (km)"),
    "arrives": Text("Arrival (local time)"),
    "starts": Text("Start of service"),
    "leaves": Text("End of service"),
    "compartment": Text("Compartment"),
    "load_t": Text("Load after (t)"),
    "load_m3": Text("Load after (m³)"),
    "load_pallets": Text("Pallets after"),
    "setpoint_c": Text("Setpoint (°C)"),
    "price": Text("Price (¥)"),
    "cost": Text("Share of cost (¥)"),
    "co2e_kg": Text("Share of CO2e (kg)"),
    "saving": Text("Estimated saving against sending it alone (¥)"),
    "notes": Text("Warnings and reasons"),
}
Translate = Callable[[str], str]


def table(problem: Problem, result: Result, translate: Translate = str) -> tuple[list[str], list[list[Cell]]]:
    """The header and the rows."""
    cells = [[row.get(name) for name in HEADINGS] for row in rows(problem, result, translate)]
    return [heading.render(translate) for heading in HEADINGS.values()], cells


def rows(problem: Problem, result: Result, translate: Translate = str) -> Iterator[dict[str, Cell]]:
    trucks, cargo = {truck.id: truck for truck in problem.trucks}, {one.id: one for one in problem.cargo}
    for trip in result.trips:
        yield from _stops(trucks[trip.truck], trip, translate)
    for left in result.unplanned:
        one = cargo[left.cargo]
        yield _about(one) | {
            "action": Text("Left out").render(translate),
            "place": f"{one.origin.name} → {one.destination.name}",
            "notes": " ".join(reason.text.render(translate) for reason in left.reasons),
        }


def _about(cargo: Cargo) -> dict[str, Cell]:
    return {"cargo": cargo.id, "goods": cargo.goods, "weight_t": cargo.weight_kg / 1000}


def _stops(truck: Truck, trip: Trip, translate: Translate) -> Iterator[dict[str, Cell]]:
    shares = {share.cargo: share for share in trip.shares}
    for number, visit in enumerate(trip.schedule.visits, 1):
        cargo, load = visit.stop.cargo, visit.loads[visit.stop.compartment]
        notes = [violation.text for violation in trip.schedule.violations] if number == 1 else []
        times = {"arrives": visit.arrives_at, "starts": visit.starts_at, "leaves": visit.leaves_at}
        row = _about(cargo) | {
            "truck": name_of(truck),
            "stop": number,
            "action": (Text("Pickup") if visit.stop.action == "pickup" else Text("Delivery")).render(translate),
            "place": visit.place.name,
            "km": round(visit.distance_m / 1000, 1),
            **{name: moment.replace(second=0, tzinfo=None) for name, moment in times.items()},
            "compartment": visit.stop.compartment + 1,
            "load_t": load.weight_kg / 1000,
            "load_m3": load.volume_l / 1000,
            "load_pallets": load.pallets,
            "setpoint_c": load.setpoint_c,
        }
        if visit.stop.action == "pickup":
            share = shares[cargo.id]
            notes += [warning.text for warning in trip.schedule.warnings if warning.cargo_ids[-1] == cargo.id]
            row |= {
                "price": None if cargo.price_fen is None else cargo.price_fen / 100,
                "cost": share.part.cost_fen / 100,
                "co2e_kg": round(share.part.co2e_g / 1000, 1),
                "saving": (share.alone - share.part).cost_fen / 100,
            }
        yield row | {"notes": " ".join(note.render(translate) for note in notes) or None}

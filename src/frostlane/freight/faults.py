"""Broken rules of a route, each with its size and a sentence."""

import math
from collections.abc import Iterator, Sequence, Set

from frostlane.freight import mixing
from frostlane.freight.listings import Cargo, Compartment, Place, Truck
from frostlane.freight.names import goods_name, place_name
from frostlane.freight.rules import Violation
from frostlane.freight.schedules import Load, Visit
from frostlane.text import Text


def thousandths(amount: int) -> str:
    """Kilograms as tonnes, or litres as cubic metres, without needless zeros."""
    return f"{amount / 1000:.3f}".rstrip("0").rstrip(".")


def duration(seconds: int) -> Text:
    hours, minutes = divmod(math.ceil(seconds / 60), 60)
    if not hours:
        return Text("%(minutes)s min", minutes=minutes)
    if not minutes:
        return Text("%(hours)s h", hours=hours)
    return Text("%(hours)s h %(minutes)s min", hours=hours, minutes=minutes)


def late_stop(visit: Visit, late_s: int) -> Violation:
    values = {"goods": goods_name(visit.stop.cargo.goods), "place": place_name(visit.place), "late": duration(late_s)}
    if visit.stop.action == "pickup":
        text = Text("Loading %(goods)s at %(place)s would start %(late)s late.", **values)
    else:
        text = Text("Unloading %(goods)s at %(place)s would start %(late)s late.", **values)
    return Violation("time", math.ceil(late_s / 60), "min", text)


def late_finish(truck: Truck, late_s: int) -> Violation:
    if truck.must_return:
        text = Text("The truck would be back %(late)s after it must be.", late=duration(late_s))
    else:
        text = Text("The truck would finish %(late)s after it must.", late=duration(late_s))
    return Violation("time", math.ceil(late_s / 60), "min", text)


def late_route(late_s: int) -> Violation:
    text = Text("The truck would run %(late)s late.", late=duration(late_s))
    return Violation("time", math.ceil(late_s / 60), "min", text)


def under_way(place: Place) -> Violation:
    return Violation("time", 0, "min", Text("The truck is already on its way to %(place)s.", place=place_name(place)))


def of_loads(truck: Truck, visits: Sequence[Visit], added: Set[str] | None) -> Iterator[Violation]:
    """What is wrong with the loads on each leg. Given the cargo that was added, only what that has a part in."""
    aboard: dict[str, tuple[Cargo, int]] = {}
    for visit in visits:
        cargo, hold = visit.stop.cargo, visit.stop.compartment
        if visit.stop.action == "delivery":
            del aboard[cargo.id]
            continue
        compartment, load = truck.compartments[hold], visit.loads[hold]
        is_new = added is None or cargo.id in added
        if is_new and compartment.temp.shared_with(cargo.temp) is None:
            yield _out_of_range(cargo, compartment)
        for other, its_hold in aboard.values():
            if is_new or (added and other.id in added):
                yield from mixing.conflicts(cargo, other, same_compartment=hold == its_hold)
        aboard[cargo.id] = cargo, hold
        if added is None or not added.isdisjoint(load.cargo_ids):
            yield from _overloads(load, compartment, visit.place)


def _out_of_range(cargo: Cargo, compartment: Compartment) -> Violation:
    text = Text(
        "%(goods)s needs %(needs)s, and the truck holds %(holds)s.",
        goods=goods_name(cargo.goods),
        needs=str(cargo.temp),
        holds=str(compartment.temp),
    )
    return Violation("temperature", mixing.temperature_gap_c(cargo.temp, compartment.temp), "°C", text)


def _overloads(load: Load, compartment: Compartment, place: Place) -> Iterator[Violation]:
    if (over := load.weight_kg - compartment.payload_kg) > 0:
        values = {"over": thousandths(over), "limit": thousandths(compartment.payload_kg), "place": place_name(place)}
        text = Text("%(over)s t over the payload of %(limit)s t on leaving %(place)s.", **values)
        yield Violation("weight", over, "kg", text)
    if compartment.volume_l is not None and (over := load.volume_l - compartment.volume_l) > 0:
        values = {"over": thousandths(over), "limit": thousandths(compartment.volume_l), "place": place_name(place)}
        text = Text("%(over)s m³ over the volume of %(limit)s m³ on leaving %(place)s.", **values)
        yield Violation("volume", over, "l", text)
    if compartment.pallets is not None and (over := load.pallets - compartment.pallets) > 0:
        values = {"over": str(over), "limit": str(compartment.pallets), "place": place_name(place)}
        text = Text("%(over)s over the %(limit)s pallet places on leaving %(place)s.", **values)
        yield Violation("pallets", over, "pallets", text)

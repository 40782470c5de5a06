"""A near miss in words: the rule that failed, by how much, and what would fix it."""

import itertools
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from typing import Any

from frostlane.freight import route, storage
from frostlane.freight.faults import duration, thousandths
from frostlane.freight.listings import Cargo, Store, Truck
from frostlane.freight.names import goods_name
from frostlane.freight.roads import Roads
from frostlane.freight.rules import Violation
from frostlane.matching.results import NearMiss, Want
from frostlane.text import Text

# A wider gap is another kind of transport, and no shipper should be advised to bridge it.
_NEGOTIABLE_C = 2

_Judged = tuple[Cargo, Truck | Store, int, tuple[Violation, ...]]
"""A pair, the metres between them, and the rules that it breaks."""


def first_among(pairs: Iterator[tuple[Cargo, Any]], want: Want, n: int, roads: Roads, now: datetime) -> list[NearMiss]:
    """The first n of these cargo and trucks, or cargo and stores, that break exactly one rule."""
    judge, found = _of_trucks if want.is_transport else _of_stores, list[NearMiss]()
    while some := list(itertools.islice(pairs, n - len(found))):
        found += [
            _describe(want, cargo, provider, distance_m, violations[0])
            for cargo, provider, distance_m, violations in judge(some, roads, now)
            if len(violations) == 1
        ]
    return found


def _of_trucks(pairs: list[tuple[Cargo, Any]], roads: Roads, now: datetime) -> Iterator[_Judged]:
    apart = [(cargo, truck) for cargo, truck in pairs if all(stop.cargo.id != cargo.id for stop in truck.stops)]
    for (cargo, truck), verdict in zip(apart, route.insert_each(apart, roads, now), strict=True):
        if isinstance(verdict, route.Refusal):
            yield cargo, truck, roads.distance_m(truck.location, cargo.origin), verdict.violations


def _of_stores(pairs: list[tuple[Cargo, Any]], roads: Roads, now: datetime) -> Iterator[_Judged]:
    for cargo, store in pairs:
        quote = storage.quote(cargo, store, roads, now)
        yield cargo, store, quote.distance_m, quote.violations


def _describe(want: Want, cargo: Cargo, provider: Truck | Store, distance_m: int, violation: Violation) -> NearMiss:
    if want.of_shipper and (text := _without_other_loads(cargo, provider, violation)):
        violation = replace(violation, text=text)
    return NearMiss(provider if want.of_shipper else cargo, distance_m, violation, _fix(cargo, provider, violation))


def _without_other_loads(cargo: Cargo, provider: Truck | Store, violation: Violation) -> Text | None:
    """A rule's own sentence may name the goods and places of other shippers' deals. This one does not."""
    is_truck = isinstance(provider, Truck)
    if not (provider.stops if isinstance(provider, Truck) else provider.stays):
        return None
    holds = provider.compartments if isinstance(provider, Truck) else (provider,)
    amount = round(violation.amount)
    match violation.code:
        case "temperature" if is_truck or cargo.temp.shared_with(holds[0].temp):
            return Text(
                "With the loads that it has booked, it is %(gap)s °C away from %(needs)s.",
                gap=f"{violation.amount:g}",
                needs=str(cargo.temp),
            )
        case "goods":
            return Text("It has booked goods that may not go with %(goods)s.", goods=goods_name(cargo.goods))
        case "weight":
            return Text("With the loads that it has booked, it is %(over)s t short.", over=thousandths(amount))
        case "volume":
            return Text("With the loads that it has booked, it is %(over)s m³ short.", over=thousandths(amount))
        case "pallets" if is_truck:
            return Text("With the loads that it has booked, it is %(over)s pallet places short.", over=amount)
        case "time" if is_truck:
            return Text("With the stops that it has booked, it would run %(late)s late.", late=duration(60 * amount))
    return None


def _fix(cargo: Cargo, provider: Truck | Store, violation: Violation) -> Text:
    amount = round(violation.amount)
    match violation.code, violation.unit:
        case "temperature", _ if violation.amount > _NEGOTIABLE_C:
            return Text("It would take a compartment or room of its own that holds %(needs)s.", needs=str(cargo.temp))
        case "temperature", _:
            return Text("It would take a temperature range %(gap)s °C wider.", gap=f"{violation.amount:g}")
        case "weight", _:
            return Text("Send %(over)s t less, or split the load.", over=thousandths(amount))
        case "volume", _:
            return Text("Send %(over)s m³ less, or split the load.", over=thousandths(amount))
        case "pallets", _:
            return Text("Send %(over)s pallets fewer, or split the load.", over=amount)
        case "time", "days":
            return Text("Move that end of the stay by %(days)s d.", days=amount)
        case "time", _ if isinstance(provider, Store):
            return Text("Ask for the dock to stay open %(late)s longer.", late=duration(60 * amount))
        case "time", _:
            return Text("Allow %(late)s more.", late=duration(60 * amount))
        case "distance", _:
            return Text("It would take a destination %(km)s km nearer.", km=max(1, amount))
    return Text("It would take a separate compartment or, for goods that are only kept apart, a dispatcher's override.")

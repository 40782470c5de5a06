"""A plan's result, arranged for its page."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from functools import cache, cached_property
from html import escape
from typing import Any

import numpy as np
from django.utils.safestring import SafeString

from frostlane.freight.listings import Cargo, Place, Truck
from frostlane.freight.roads import unit_vector
from frostlane.freight.schedules import Schedule
from frostlane.planning import LeftOut, Trip
from frostlane.web import drawing
from frostlane.web.listings.forms.typed import number_text
from frostlane.web.listings.stop_table import StopTable
from frostlane.web.plans.models import Plan
from frostlane.web.plans.services import prices_fen
from frostlane.web.wording import metres, place_name, tonnes

_TRUCKS_OFFERED = 20
_MOST_DAYS_MARKED = 10


def _body(length_cm: int | None, payload_kg: int) -> str:
    return f"{metres(length_cm)} {tonnes(payload_kg)}" if length_cm else tonnes(payload_kg)


def truck_label(truck: Truck, body: Callable[[int | None, int], str] = _body) -> str:
    """It starts with what the planner's sentences call the truck."""
    return f"{truck.plate or f'#{truck.id}'} · {place_name(truck.location)} · {body(truck.length_cm, truck.payload_kg)}"


def drawn(truck: Truck, schedule: Schedule, *, homeward: bool = False) -> drawing.Route:
    heading_to = truck.heading_to if truck.must_return or homeward else None
    return drawing.truck_route(
        replace(truck, stops=tuple(visit.stop for visit in schedule.visits), heading_to=heading_to)
    )


@dataclass(frozen=True)
class Axis:
    """The time that a set of trips spans."""

    start: datetime
    end: datetime

    @cached_property
    def _seconds(self) -> tuple[float, float]:
        return self.start.timestamp(), self.end.timestamp() - self.start.timestamp()

    @classmethod
    def over(cls, trips: Sequence[Trip]) -> Axis:
        start = min(trip.schedule.leaves_at for trip in trips)
        return cls(start, max(start + timedelta(hours=1), *(trip.schedule.finishes_at for trip in trips)))

    def at(self, moment: datetime) -> float:
        start_s, length_s = self._seconds
        return (moment.timestamp() - start_s) / length_s

    def span(self, start: datetime, end: datetime) -> str:
        return f"left: {self.at(start):.2%}; width: {self.at(end) - self.at(start):.2%}"

    def days(self) -> Iterator[dict[str, str]]:
        count = (self.end.astimezone(self.start.tzinfo).date() - self.start.date()).days + 1
        for number in range(0, count, -(-count // _MOST_DAYS_MARKED)):
            midnight = datetime.combine(self.start.date() + timedelta(days=number), time.min, self.start.tzinfo)
            start, end = max(midnight, self.start), min(midnight + timedelta(days=1), self.end)
            fits = self.at(end) - self.at(start) > 0.07
            yield {"label": f"{start:%m-%d}" if fits else "", "style": self.span(start, end)}

    def pieces(self, schedule: Schedule) -> Iterator[dict[str, Any]]:
        """Driving, empty or loaded, waiting, and the stops."""
        left_at, loaded = schedule.leaves_at, False
        for visit in schedule.visits:
            yield {"kind": "loaded" if loaded else "unladen", "style": self.span(left_at, visit.arrives_at)}
            yield {"kind": "waiting", "style": self.span(visit.arrives_at, visit.starts_at)}
            yield {"kind": "stop", "style": self.span(visit.starts_at, visit.leaves_at), "visit": visit}
            left_at, loaded = visit.leaves_at, any(load.cargo_ids for load in visit.loads)
        yield {"kind": "unladen", "style": self.span(left_at, schedule.finishes_at)}


class Display:
    def __init__(self, plan: Plan, trips: Sequence[Trip]) -> None:
        self.plan, self.problem, self.trips, self.prices = plan, plan.problem, trips, prices_fen(plan, trips)
        self.trucks = {truck.id: truck for truck in self.problem.trucks}
        self.cargo = {cargo.id: cargo for cargo in self.problem.cargo}
        self._positions = np.array([unit_vector(truck.location) for truck in self.problem.trucks])
        self._options_near, self._option = cache(self._nearest_as_options), cache(self._as_option)
        self._stops, self._body = StopTable({}), cache(_body)

    def overview(self) -> dict[str, Any]:
        if not (trips := self.trips):
            return {}
        axis = Axis.over(trips)
        return {
            "map": drawing.route_map([drawn(self.trucks[trip.truck], trip.schedule) for trip in trips]),
            "days": list(axis.days()),
            "trips": [self._trip(trip, number, axis) for number, trip in enumerate(trips)],
        }

    def left_out(self, loads: Sequence[LeftOut]) -> list[dict[str, Any]]:
        explained = self.plan.explained([left for left in loads if left.cargo not in self.plan.held_back])
        reasons = {left.cargo: left.reasons for left in explained}
        return [{"reasons": reasons.get(left.cargo), **self._load(left.cargo)} for left in loads]

    def _load(self, cargo_id: str) -> dict[str, Any]:
        """An open cargo, with the nearest trucks that it might be moved to."""
        cargo = self.cargo[cargo_id]
        return {
            "cargo": cargo,
            "pinned": cargo_id in self.problem.pins,
            "held_back": cargo_id in self.plan.held_back,
            "price_fen": self.prices.get(cargo_id),
            "price_text": number_text(self.prices.get(cargo_id), 100),
            "trucks": self._options_near(cargo.origin),
        }

    def _nearest_as_options(self, origin: Place) -> str:
        """Rendered here and once for each place, since a page holds well over a thousand of them."""
        nearest = np.argsort(-self._positions @ unit_vector(origin), kind="stable")[:_TRUCKS_OFFERED]
        return SafeString("".join(self._option(self.problem.trucks[slot].id) for slot in nearest.tolist()))

    def _as_option(self, truck_id: str) -> str:
        return f'<option value="{escape(truck_id)}">{escape(truck_label(self.trucks[truck_id], self._body))}</option>'

    def _trip(self, trip: Trip, number: int, axis: Axis) -> dict[str, Any]:
        truck = self.trucks[trip.truck]
        aboard: dict[str, Cargo] = {stop.cargo.id: stop.cargo for stop in trip.stops}
        return {
            "trip": trip,
            "truck": truck,
            "label": truck_label(truck),
            "series": number % drawing.SERIES + 1,
            "pieces": list(axis.pieces(trip.schedule)),
            "stops": self._stops.rows(truck, trip.schedule),
            "loads": [
                {"share": share, **({"cargo": aboard[share.cargo]} if share.booked else self._load(share.cargo))}
                for share in trip.shares
            ],
        }

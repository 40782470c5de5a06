"""Why a cargo is not in a plan."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

import numpy as np

from frostlane.freight import costs, route
from frostlane.freight.kernels.layout import Records
from frostlane.freight.listings import Cargo, Stop, Truck
from frostlane.freight.packing import Atlas, Fleet, name_of, pack_cargo
from frostlane.freight.rules import Violation
from frostlane.planning.kernels.tables import nearest_truck
from frostlane.planning.market import extra_distances, rates
from frostlane.planning.problem import Problem
from frostlane.planning.result import LeftOut, Result
from frostlane.text import Text

_NO_TRUCK = Violation("no_truck", 1, "truck", Text("There are no trucks to plan with."))
_STORAGE_ONLY = Violation("storage_only", 0, "truck", Text("It wants only a cold store."))


class _Offers:
    """What some trucks, with their stops as they are, say to some cargo."""

    def __init__(
        self, trucks: Sequence[Truck], cargo: Sequence[Cargo], packed: Records, atlas: Atlas, problem: Problem
    ):
        self._trucks, self._cargo, self._packed, self._now = trucks, cargo, packed, problem.now
        self._fleet = Fleet(atlas)
        self._fleet.put(range(len(trucks)), trucks, problem.now)
        self._per_m_fen, self._opening_fen = rates(trucks, problem.rules)
        self.extra_m = extra_distances(atlas.network, self._fleet.routes, len(trucks), packed)

    def refusal(self, index: int, slots: Records) -> Iterator[Violation]:
        """From the truck that comes nearest, among some that cannot take a cargo."""
        atlas = self._fleet.atlas
        truck = self._trucks[nearest_truck(atlas.network, self._fleet.routes, slots, self._packed[index])]
        answer = route.insert(self._cargo[index], truck, atlas.roads, self._now)
        for violation in answer.violations if isinstance(answer, route.Refusal) else ():
            yield replace(violation, text=Text("%(truck)s: %(reason)s", truck=name_of(truck), reason=violation.text))

    def cheapest(self, index: int, slots: Records) -> Violation:
        """From the cheapest of some trucks that can take a cargo."""
        offers = self._opening_fen[slots] + self._per_m_fen[slots] * self.extra_m[index, slots]
        cost_fen, slot = round(offers.min()), slots[offers.argmin()]
        price_fen, values = (
            self._cargo[index].price_fen,
            {"truck": name_of(self._trucks[slot]), "cost": costs.yuan(cost_fen)},
        )
        if price_fen is None or price_fen > cost_fen:
            return Violation(
                "not_chosen", 0, "fen", Text("%(truck)s could still take it, for ¥%(cost)s more.", **values)
            )
        text = Text(
            "It pays ¥%(price)s, and would cost ¥%(cost)s on the cheapest truck, %(truck)s.",
            price=costs.yuan(price_fen),
            **values,
        )
        return Violation("unprofitable", cost_fen - price_fen, "fen", text)


def explain(problem: Problem, result: Result, cargo_ids: Sequence[str]) -> tuple[LeftOut, ...]:
    """Why these loads are not in the plan."""
    wanted = set(cargo_ids)
    cargo = [one for one in problem.to_carry if one.id in wanted]
    reasons: dict[str, tuple[Violation, ...]] = dict.fromkeys(cargo_ids, (_STORAGE_ONLY,))
    if not problem.trucks:
        reasons |= {one.id: (_NO_TRUCK,) for one in cargo}
    elif cargo:
        reasons |= _reasons(problem, {trip.truck: trip.stops for trip in result.trips}, cargo)
    return tuple(LeftOut(id, reasons[id]) for id in cargo_ids)


def _reasons(
    problem: Problem, routes: Mapping[str, tuple[Stop, ...]], cargo: Sequence[Cargo]
) -> dict[str, tuple[Violation, ...]]:
    """A cargo that some truck could have taken is told what in the plan is in its way; any other, what no truck has."""
    atlas = Atlas(problem.roads())
    packed = pack_cargo(cargo, atlas)
    before = _Offers(problem.trucks, cargo, packed, atlas, problem)
    loaded = [replace(truck, stops=routes.get(truck.id, truck.stops)) for truck in problem.trucks]
    after = _Offers(loaded, cargo, packed, atlas, problem)
    truck_ids = np.array([truck.id for truck in problem.trucks], object)
    found = {}
    for index, one in enumerate(cargo):
        allowed = truck_ids == problem.pins[one.id] if one.id in problem.pins else np.ones(len(truck_ids), bool)
        fits = allowed & np.isfinite(after.extra_m[index])
        blocked = allowed & np.isfinite(before.extra_m[index]) & ~fits
        reasons = [after.cheapest(index, np.flatnonzero(fits))] if fits.any() else []
        if blocked.any() and not any(reason.code == "not_chosen" for reason in reasons):
            reasons += after.refusal(index, np.flatnonzero(blocked))
        found[one.id] = tuple(reasons or before.refusal(index, np.flatnonzero(allowed)))
    return found

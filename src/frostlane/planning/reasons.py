"""Why a cargo is not in a plan."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from frostlane.freight import costs, route
from frostlane.freight.kernels.layout import Records
from frostlane.freight.listings import Cargo, Truck
from frostlane.freight.packing import Atlas, Fleet, name_of, pack_cargo
from frostlane.freight.rules import Violation
from frostlane.planning.kernels.tables import nearest_truck
from frostlane.planning.market import extra_distances, rates
from frostlane.planning.problem import Plan, Problem, stops_by_truck
from frostlane.planning.result import LeftOut, Outline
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

    def nearest(self, index: int, slots: Records) -> int:
        """The one that comes nearest, among some trucks that cannot take a cargo."""
        return nearest_truck(self._fleet.atlas.network, self._fleet.routes, slots, self._packed[index])

    def refusal(self, index: int, slot: int) -> Iterator[Violation]:
        truck = self._trucks[slot]
        answer = route.insert(self._cargo[index], truck, self._fleet.atlas.roads, self._now)
        for violation in answer.violations if isinstance(answer, route.Refusal) else ():
            yield replace(violation, text=Text("%(truck)s: %(reason)s", truck=name_of(truck), reason=violation.text))

    def cheapest(self, index: int, slots: Records) -> tuple[int, Violation]:
        """The cheapest of some trucks that can take a cargo, and its offer."""
        offers = self._opening_fen[slots] + self._per_m_fen[slots] * self.extra_m[index, slots]
        slot = int(slots[offers.argmin()])
        return slot, _offer(self._cargo[index], self._trucks[slot], round(offers.min()))


def _offer(cargo: Cargo, truck: Truck, cost_fen: int) -> Violation:
    values = {"truck": name_of(truck), "cost": costs.yuan(cost_fen)}
    if cargo.price_fen is None or cargo.price_fen > cost_fen:
        return Violation("not_chosen", 0, "fen", Text("%(truck)s could still take it, for ¥%(cost)s more.", **values))
    text = Text(
        "It pays ¥%(price)s, and would cost ¥%(cost)s on the cheapest truck, %(truck)s.",
        price=costs.yuan(cargo.price_fen),
        **values,
    )
    return Violation("unprofitable", cost_fen - cargo.price_fen, "fen", text)


class _Inquiry:
    """Some cargo put to some trucks, both as they were before the plan and as the plan loads them."""

    def __init__(self, problem: Problem, plan: Plan, cargo: Sequence[Cargo], trucks: Sequence[Truck]):
        self._cargo, self._trucks, self._pins = cargo, trucks, problem.pins
        self._slots = {truck.id: slot for slot, truck in enumerate(trucks)}
        atlas = Atlas(problem.roads())
        packed = pack_cargo(cargo, atlas)
        self._before = _Offers(trucks, cargo, packed, atlas, problem)
        # As in the search, a truck that cannot take a cargo by itself cannot with others, so it need not be loaded.
        able = {trucks[slot].id for slot in np.flatnonzero(np.isfinite(self._before.extra_m).any(axis=0)).tolist()}
        routes = stops_by_truck(problem, (one for one in plan.routes if one.truck in able))
        loaded = [replace(truck, stops=routes[truck.id]) if truck.id in routes else truck for truck in trucks]
        self._after = _Offers(loaded, cargo, packed, atlas, problem)

    def left_out(self, index: int, among: Collection[str] = (), known: LeftOut | None = None) -> LeftOut:
        """A cargo that some truck could have taken is told what in the plan is in its way; any other, what none has.

        It is put only to the trucks that it is `among`, if any are given. What is `known` is not worded again.
        """
        id, before, after = self._cargo[index].id, self._before, self._after
        among = [self._pins[id]] if id in self._pins else among
        slots = np.sort([self._slots[truck] for truck in among]) if among else np.arange(len(self._trucks))
        able = np.isfinite(before.extra_m[index, slots])
        fits = able & np.isfinite(after.extra_m[index, slots])
        blocked = able & ~fits
        offers = dict([after.cheapest(index, slots[fits])] if fits.any() else [])
        if blocked.any() and not any(offer.code == "not_chosen" for offer in offers.values()):
            refusers = {after.nearest(index, slots[blocked]): after}
        else:
            refusers = {} if offers else {before.nearest(index, slots): before}
        named = () if id in self._pins else tuple(self._trucks[slot].id for slot in (*offers, *refusers))
        if known and known.trucks == named:
            return known
        refusals = (reason for slot, fleet in refusers.items() for reason in fleet.refusal(index, slot))
        return LeftOut(id, (*offers.values(), *refusals), named)


def explain(
    problem: Problem, plan: Plan, cargo_ids: Sequence[str], earlier: Outline | None = None
) -> tuple[LeftOut, ...]:
    """Why these loads are not in the plan. The reasons in an `earlier` result for this problem spare most work."""
    wanted = set(cargo_ids)
    cargo = [one for one in problem.to_carry if one.id in wanted]
    found = {id: LeftOut(id, (_STORAGE_ONLY,)) for id in wanted.difference(one.id for one in cargo)}
    if not problem.trucks:
        found |= {one.id: LeftOut(one.id, (_NO_TRUCK,)) for one in cargo}
    if earlier:
        found |= _revised(problem, plan, cargo, earlier)
    if rest := [one for one in cargo if one.id not in found]:
        inquiry = _Inquiry(problem, plan, rest, problem.trucks)
        found |= {one.id: inquiry.left_out(index) for index, one in enumerate(rest)}
    return tuple(found[id] for id in cargo_ids)


def _revised(problem: Problem, plan: Plan, cargo: Sequence[Cargo], earlier: Outline) -> dict[str, LeftOut]:
    """The reasons that can be had without asking every truck.

    They stand if no truck that has changed could ever take the cargo. If one could, and the trucks that they name have
    not changed, the nearest is among those two sets.
    """
    changed = {one.truck for one in plan.changes_from(earlier.plan)}
    known = {left.cargo: left for left in earlier.unplanned if left.trucks and left.cargo not in problem.pins}
    cargo = [one for one in cargo if one.id in known]
    concerned = _able_to_go(problem, cargo, [truck for truck in problem.trucks if truck.id in changed])
    found = {one.id: known[one.id] for one in cargo if one.id not in concerned}
    if cargo := [one for one in cargo if one.id in concerned and changed.isdisjoint(known[one.id].trucks)]:
        asked = changed.union(*(known[one.id].trucks for one in cargo))
        inquiry = _Inquiry(problem, plan, cargo, [truck for truck in problem.trucks if truck.id in asked])
        for index, one in enumerate(cargo):
            found[one.id] = inquiry.left_out(index, changed.union(known[one.id].trucks), known[one.id])
    return found


def _able_to_go(problem: Problem, cargo: Sequence[Cargo], trucks: Sequence[Truck]) -> set[str]:
    """The cargo that any of these trucks could take, as they were before the plan."""
    if not cargo or not trucks:
        return set()
    atlas = Atlas(problem.roads())
    extra_m = _Offers(trucks, cargo, pack_cargo(cargo, atlas), atlas, problem).extra_m
    return {cargo[index].id for index in np.flatnonzero(np.isfinite(extra_m).any(axis=1)).tolist()}

"""One run of the search: a first plan, a squeeze on the fleet, and then annealing."""

import math
import threading

import numpy as np

from frostlane.freight.kernels.layout import Records, Routes
from frostlane.freight.packing import runs
from frostlane.planning.kernels import state
from frostlane.planning.kernels.anneal import ANNEAL, BOLD_FILL, FILL, take_steps
from frostlane.planning.kernels.state import ABSENT, Market, Search
from frostlane.planning.market import T, driven_m

FIXED_SHARE = 0.25


def _copy(routes: Routes) -> Routes:
    return Routes(*(array.copy() for array in routes))


def _overwrite(target: Routes, source: Routes) -> None:
    for into, array in zip(target, source, strict=True):
        # As bytes, since NumPy copies records field by field.
        into.view(np.uint8)[:] = array.view(np.uint8)


class Chain:
    """A plan under search, and the best that it has been."""

    def __init__(self, market: Market, prizes: Records, booked: Routes, seed: np.random.SeedSequence) -> None:
        self.market, self.prizes = market, prizes
        self.lock = threading.Lock()
        self.steps = 0
        loads, trucks = market.alone_cost.shape
        self.search = Search(
            routes=_copy(booked),
            kept=_copy(booked),
            best=_copy(booked),
            uses=np.zeros(trucks, state.USE),
            placings=np.zeros(loads, state.PLACING),
            pool=np.zeros(loads, np.int64),
            absent=np.zeros(loads, np.int64),
            touched=np.zeros(trucks, np.int64),
            candidates=np.zeros(trucks + 2, np.int64),
            tally=np.zeros(1, state.TALLY),
        )
        self.tally = self.search.tally[0]
        self.tally["random"] = seed.generate_state(1, np.uint64)[0]
        self.tally["best"] = math.inf
        self._squeezing = False
        self._phase_from = 0.0
        self._stop_cost = 0.0
        self._adopt(booked)

    @property
    def best(self) -> float:
        """The cost of the best plan, plus the prizes that it forgoes."""
        return float(self.tally["best"])

    def start(self) -> None:
        """Build a first plan."""
        if self.market.priced:
            take_steps(self.market, self.search, BOLD_FILL, 1, 0.0)
        take_steps(self.market, self.search, FILL, 1, 0.0)
        self._squeeze_or_anneal(0.0)

    def advance(self, progress: float, steps: int) -> None:
        """Take some steps, at a point from 0 to 1 in the whole run."""
        heat = T["hot"] * (T["cold"] / T["hot"]) ** progress
        self.tally["completed"] = 0
        self.steps += take_steps(self.market, self.search, ANNEAL, steps, heat * self._stop_cost)
        if not self._squeezing:
            return
        if self.tally["completed"]:
            self._adopt(self.search.best if self.tally["absent"] else self.search.routes)
            self._squeeze_or_anneal(progress)
        elif progress > min(T["squeeze"], self._phase_from + T["patience"]):
            self._adopt(self.search.routes)
            take_steps(self.market, self.search, FILL, 1, 0.0)
            if self.tally["used"] > np.count_nonzero(_loads(self.market, self.search.best)):
                self._adopt(self.search.best)
            self._squeeze_or_anneal(1.0)

    def follow(self, leader: "Chain", progress: float) -> None:
        """Go on from another chain's best plan, unless this one is trying for fewer trucks than that has."""
        leader_trucks = np.count_nonzero(_loads(self.market, leader.search.best))
        if self._squeezing and leader_trucks > self.tally["truck_limit"]:
            return
        self._adopt(leader.search.best)
        if self._squeezing:
            take_steps(self.market, self.search, FILL, 1, 0.0)
            self._squeeze_or_anneal(progress)

    def finish(self) -> Routes:
        """The best plan, with any cargo added that still fits and pays."""
        self._adopt(self.search.best)
        take_steps(self.market, self.search, FILL, 1, 0.0)
        return self.search.best

    def _squeeze_or_anneal(self, progress: float) -> None:
        """Try to do with a truck less, if trucks are a large part of the cost.

        Annealing alone seldom does: every step towards it makes the plan longer, and only the last one pays.
        """
        uses, placings = self.search.uses, self.search.placings
        fixed = np.where(uses["loads"] > 0, self.market.terms["fixed"], 0)
        driving = uses["cost"].sum() - fixed.sum()
        self._stop_cost = driving / (2 * uses["loads"].sum()) if driving > 0 else self._cost_of_a_lone_stop()
        spare = np.flatnonzero(fixed)
        self._squeezing = progress < T["squeeze"] and len(spare) > 1 and fixed.sum() > FIXED_SHARE * driving
        self._phase_from = progress
        if self._squeezing or T["soft"]:
            placings["penalty"] = np.where(placings["slot"] == ABSENT, 0, T["p0"] * self.market.alone_cost.min(axis=1))
            self.tally["penalty_step"] = T["pstep"] * self._stop_cost
        if self._squeezing:
            self.tally["truck_limit"] = self.tally["used"] - 1
            take_steps(self.market, self.search, int(spare[uses["loads"][spare].argmin()]), 1, 0.0)

    def _cost_of_a_lone_stop(self) -> float:
        costs = self.market.alone_cost.min(axis=1)
        return max(1.0, float(np.median(costs[np.isfinite(costs)])) / 2)

    def _adopt(self, routes: Routes) -> None:
        """Make these the current routes, with true prizes and the whole fleet."""
        search, terms = self.search, self.market.terms
        _overwrite(search.routes, routes)
        _overwrite(search.kept, routes)
        loads = _loads(self.market, routes)
        cost = np.where(loads > 0, terms["fixed"] + terms["per_m"] * (driven_m(routes) - terms["booked_m"]), 0)
        search.uses["cost"] = search.uses["kept_cost"] = cost
        search.uses["loads"] = search.uses["kept_loads"] = loads
        search.uses["unsaved"] = 1
        stops = routes.stops[runs(routes.trucks["first_stop"] + 1, routes.trucks["last"] - 1)]
        planned = stops["cargo"] < len(self.prizes)
        search.placings["slot"] = ABSENT
        search.placings["slot"][stops["cargo"][planned]] = np.arange(len(loads)).repeat(routes.trucks["last"] - 1)[
            planned
        ]
        search.placings["penalty"] = self.prizes
        self.tally["objective"] = cost.sum() + self.prizes[search.placings["slot"] == ABSENT].sum()
        self.tally["used"], self.tally["truck_limit"] = np.count_nonzero(loads), len(loads)
        self.tally["penalty_step"] = 0


def _loads(market: Market, routes: Routes) -> Records:
    loads: Records = (routes.trucks["last"] - market.terms["booked_last"]) // 2
    return loads

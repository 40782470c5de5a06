"""One run of the search: a first plan, a squeeze on the fleet, and then annealing."""

import math
import threading

import numpy as np

from frostlane.freight.kernels.layout import Records, Routes
from frostlane.freight.packing import runs
from frostlane.planning.auction import Auction
from frostlane.planning.kernels import state
from frostlane.planning.kernels.anneal import ANNEAL, BOLD_FILL, FILL, SHED, take_steps
from frostlane.planning.kernels.merge import take_better_parts
from frostlane.planning.kernels.state import ABSENT, Market, Search
from frostlane.planning.market import driven_m

# Temperatures and penalties are in units of the mean cost of driving to a stop, so that they suit a city and a country.
HOT, COLD, SQUEEZE_HEAT = 1.2, 0.06, 0.4
COOLING_STEPS = 25
"""Times the square of the number of loads: the most steps that one cooling takes."""
PENALTY_STEP = 0.001

SQUEEZE_IF_FIXED_SHARE = 0.25
"""The fleet is squeezed only where trucks cost at least this much beside their driving."""
SQUEEZE_UNTIL, PATIENCE = 0.6, 0.4
"""The part of a run that may go on squeezing, in all and for any one truck."""

TRUCKS_IN_A_LARGE_PLAN = 50
AUCTION_UP_TO_LOADS = 8
"""For each truck used. A truck that bids builds its route greedily, and that makes good ones only if they are short."""
AUCTION_UNTIL = 0.5
WARM = 0.3
"""Where annealing starts after an auction."""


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
            shortlist=np.zeros(loads, np.int64),
            welcome=np.zeros_like(market.may_carry),
            tally=np.zeros(1, state.TALLY),
        )
        self.tally = self.search.tally[0]
        self.tally["random"] = seed.generate_state(1, np.uint64)[0]
        self.tally["best"] = math.inf
        self.squeezing = False
        self._auction: Auction | None = None
        self._hottest = HOT
        self._heated_at, self._steps_when_heated = 0.0, 0
        self._stop_cost = 0.0
        self._least_absent = 0
        self._adopt(booked)

    @property
    def best(self) -> float:
        """The cost of the best plan, plus the prizes that it forgoes."""
        return float(self.tally["best"])

    @property
    def annealing(self) -> bool:
        return not self.squeezing and self._auction is None

    def start(self) -> None:
        """Build a first plan."""
        if self.market.priced:
            self._step(BOLD_FILL)
        self._step(FILL)
        self._squeeze_or_anneal(0.0)
        trucks, loads = self.tally["used"], self.search.uses["loads"].sum()
        suits = self.market.mixed_fleet and trucks >= TRUCKS_IN_A_LARGE_PLAN and loads <= AUCTION_UP_TO_LOADS * trucks
        if suits and not self.squeezing:
            self.open_auction()

    def open_auction(self) -> None:
        self._auction = Auction(self.market, self.search, self.prizes, self._stop_cost / 2)

    def advance(self, progress: float, steps: int) -> None:
        """Take some steps, at a point from 0 to 1 in the whole run."""
        if self._auction:
            self.steps += steps
            if not self._auction.advance(progress / AUCTION_UNTIL, steps):
                self._close_auction(self._auction)
                self._reheat(progress)
            return
        self.tally["completed"] = 0
        heat = SQUEEZE_HEAT if self.squeezing else self._annealing_heat(progress)
        take_steps(self.market, self.search, ANNEAL, steps, heat * self._stop_cost)
        self.steps += steps
        self._least_absent = min(self._least_absent, int(self.tally["absent"]))
        if self.squeezing and self.tally["completed"]:
            self._adopt(self.search.best if self.tally["absent"] else self.search.routes)
            self._squeeze_or_anneal(progress)
        elif self.squeezing and progress > min(SQUEEZE_UNTIL, self._heated_at + self._patience()):
            self._give_up_squeezing()
            self._reheat(progress)

    def learn_from(self, other: Chain, progress: float) -> None:
        """Take the parts of its plan that another chain does better. A squeeze only catches up with fewer trucks."""
        if self._auction or other._auction:
            return
        if self.annealing and other.annealing:
            scratch = np.empty(len(self.market.terms), np.int64), np.empty(len(self.market.terms))
            take_better_parts(self.search, other.search, self.market.terms, *scratch)
        elif other.best < self.best and other._best_trucks() < self._best_trucks():
            self._adopt(other.search.best)
            self._step(FILL)
            self._squeeze_or_anneal(progress)

    def _best_trucks(self) -> int:
        return int(np.count_nonzero(_loads(self.market, self.search.best)))

    def finish(self) -> Routes:
        """The best plan, less any cargo that does not pay, and with any that still fits and does."""
        if self._auction:
            self._close_auction(self._auction)
        self._adopt(self.search.best)
        before = math.inf
        # A cargo that is taken on may make one pay that was tried before it.
        while self.best < before:
            before = self.best
            self._step(SHED)
            self._step(FILL)
        return self.search.best

    def _close_auction(self, auction: Auction) -> None:
        auction.close()
        self._auction, self._hottest = None, WARM
        self._adopt(self.search.routes)
        self._step(FILL)

    def _step(self, kind: int) -> None:
        take_steps(self.market, self.search, kind, 1, 0.0)

    def _annealing_heat(self, progress: float) -> float:
        """It cools over what is left of the run. A small problem freezes sooner, and is heated again."""
        by_steps = (self.steps - self._steps_when_heated) / (300 + COOLING_STEPS * len(self.prizes) ** 2)
        if by_steps > 1 and progress < 0.9:
            self._reheat(progress)
            return self._hottest
        cooled = min(1, max(by_steps, (progress - self._heated_at) / (1 - self._heated_at)))
        return float(self._hottest * (COLD / self._hottest) ** cooled)

    def _reheat(self, progress: float) -> None:
        self._heated_at, self._steps_when_heated = progress, self.steps

    def _patience(self) -> float:
        """The nearer a squeeze has come to placing everything, the longer it may go on."""
        return PATIENCE / max(1, self._least_absent - 1)

    def _give_up_squeezing(self) -> None:
        """Take the truck back. The routes have been annealed meanwhile, so they are kept if it mends them."""
        self.squeezing = False
        self._adopt(self.search.routes)
        self._step(FILL)
        if self.tally["used"] > self._best_trucks():
            self._adopt(self.search.best)

    def _squeeze_or_anneal(self, progress: float) -> None:
        """Try to do with a truck less, if trucks are a large part of the cost.

        Annealing alone seldom does: every step towards it makes the plan longer, and only the last one pays.
        """
        uses, placings = self.search.uses, self.search.placings
        fixed = np.where(uses["loads"] > 0, self.market.terms["fixed"], 0)
        driving = uses["cost"].sum() - fixed.sum()
        self._stop_cost = driving / (2 * uses["loads"].sum()) if driving > 0 else self._cost_of_a_lone_stop()
        planned = placings["slot"] != ABSENT
        irreplaceable = placings["slot"][planned & (np.isfinite(self.market.alone_cost).sum(axis=1) == 1)]
        spare = np.setdiff1d(np.flatnonzero(fixed), irreplaceable)
        worthwhile = len(spare) > 0 and self.tally["used"] > 1 and fixed.sum() > SQUEEZE_IF_FIXED_SHARE * driving
        self.squeezing = bool(worthwhile and progress < SQUEEZE_UNTIL)
        self._reheat(progress)
        if self.squeezing:
            self._least_absent = len(placings)
            placings["penalty"] = np.where(planned, self.market.alone_cost.min(axis=1) + self._stop_cost, 0)
            self.tally["penalty_step"] = PENALTY_STEP * self._stop_cost
            self.tally["truck_limit"] = self.tally["used"] - 1
            self._step(int(spare[uses["loads"][spare].argmin()]))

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
        search.uses["unsaved"], search.uses["screened"] = 1, 0
        stops = routes.stops[runs(routes.trucks["first_stop"] + 1, routes.trucks["last"] - 1)]
        slots = np.arange(len(loads)).repeat(routes.trucks["last"] - 1)
        planned = stops["cargo"] < len(self.prizes)
        search.placings["slot"] = ABSENT
        search.placings["slot"][stops["cargo"][planned]] = slots[planned]
        search.placings["penalty"] = self.prizes
        self.tally["objective"] = cost.sum() + self.prizes[search.placings["slot"] == ABSENT].sum()
        self.tally["used"], self.tally["truck_limit"] = np.count_nonzero(loads), len(loads)
        self.tally["penalty_step"] = 0


def _loads(market: Market, routes: Routes) -> Records:
    loads: Records = (routes.trucks["last"] - market.terms["booked_last"]) // 2
    return loads

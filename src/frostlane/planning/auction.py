"""A first plan for a large, mixed fleet, found by pricing the cargo.

Ruin and recreate learns which loads belong together one neighbourhood at a time, which takes many steps on a large
board. Prices say it for the whole board at once. This is the alternating direction method of multipliers on "no cargo
rides twice", with each truck's route as a block.
"""

import numpy as np

from frostlane.freight.kernels.layout import Records
from frostlane.planning.kernels.bidding import LOT, award, bid
from frostlane.planning.kernels.state import ABSENT, Market, Search

# Prices and rivalry are in units of what a cargo would cost on a truck of its own.
FIRST_PRICE = 0.8
FIRST_RIVALRY, LAST_RIVALRY = 0.1, 0.5
PRICE_STEP = 0.2
"""As a share of the rivalry."""
MOST_ROUNDS = 1000


class Auction:
    """It takes over a search's routes, which are no plan until `close`."""

    def __init__(self, market: Market, search: Search, prizes: Records, least_unit: float) -> None:
        self._market, self._search, self._prizes = market, search, prizes
        self._units = np.where(prizes > 0, np.maximum(market.alone_cost.min(axis=1), least_unit), 0)
        self._lots = np.zeros(len(prizes), LOT)
        self._lots["price"] = np.minimum(prizes, FIRST_PRICE * self._units)
        self._lots["claims"] = search.placings["slot"] != ABSENT
        search.placings["slot"] = ABSENT
        self._random = np.random.default_rng(search.tally[0]["random"])
        self._waiting: Records = np.zeros(0, np.int64)
        self._rounds = 0

    def advance(self, progress: float, bids: int) -> bool:
        """Take up to so many bids, at a point from 0 to 1 in the auction. False once it is over."""
        if not len(self._waiting):
            progress = max(progress, self._rounds / MOST_ROUNDS)
            if progress >= 1:
                return False
            self._open_round(progress)
        slots, self._waiting = self._waiting[:bids], self._waiting[bids:]
        bid(self._market, self._search, self._lots, slots)
        return True

    def close(self) -> None:
        self._search.placings["slot"] = 0
        award(self._market, self._search)

    def _open_round(self, progress: float) -> None:
        """Cargo that nobody claims pays more, up to its prize, and cargo that several claim pays less."""
        lots = self._lots
        wanting = np.maximum(1 - lots["claims"], -2)
        lots["price"] = np.clip(lots["price"] + PRICE_STEP * lots["rivalry"] * wanting, 0, self._prizes)
        lots["rivalry"] = self._units * FIRST_RIVALRY * (LAST_RIVALRY / FIRST_RIVALRY) ** progress
        self._search.placings["penalty"] = lots["price"] - lots["rivalry"] * lots["claims"]
        self._waiting = self._random.permutation(len(self._market.terms))
        self._rounds += 1

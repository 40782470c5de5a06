"""Learning how much each kind of evidence counts, from the choices that shippers really made.

Each recent booking is seen as it was on its morning, and the weights that make the booked partner likeliest are
found: a conditional logit (McFadden 1974), pulled towards the default weights.
"""

from collections import deque
from collections.abc import Iterator
from math import log

import numpy as np
lazy from scipy.optimize import minimize

from frostlane.matching.preference.evidence import features_of
from frostlane.matching.preference.history import History
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.market import Market

MOST_CHOICES = 2000
_FEWEST_CHOICES = 50
_RIVALS = 40
_HALF_LIFE_IN_CHOICES = 500
_PULL_TO_DEFAULTS = 200.0
_LEAST_WEIGHT = 0.005
_GROWTH_BETWEEN_PEER_SEARCHES = 1.2


def walk(market: Market, history: History, stops: Array) -> Iterator[Array]:
    """Play a history into an empty market, pausing on the morning of each day that has some of the deals `stops`.

    Yields that day's stops. The market then holds every earlier calendar day and nothing else.
    """
    mornings, firsts = np.unique(np.searchsorted(history.dates, history.dates[stops]), return_index=True)
    stage = 0
    for morning, todays in zip(mornings.tolist(), np.split(stops, firsts[1:]), strict=False):
        market.extend(history.records[len(market.deals) : morning])
        if (reached := int(log(morning + 1, _GROWTH_BETWEEN_PEER_SEARCHES))) > stage:
            market.refresh_peers()
            stage = reached
        yield todays


class Choices:
    """The latest bookings, each as the features of the partner booked and of its strongest rivals."""

    def __init__(self, market: Market) -> None:
        self._market = market
        self._choices: deque[Array] = deque(maxlen=MOST_CHOICES)

    def observe(self, history: History, position: int, partners: Array) -> Array:
        """Note a booking that the market has not seen yet, and return the evidence for each of `partners`."""
        deal = history.records[position]
        lane = history.lanes[position].copy()
        sums = self._market.evidence_for_partners(int(deal["shipper"]), lane, deal["day"], partners)
        booked = partners == deal["partner"]
        if booked.any() and len(partners) > 1:
            features = features_of(sums)
            order = np.where(booked, -np.inf, -(self._market.default_weights @ features))
            kept = np.argpartition(order, (0, min(_RIVALS, len(order) - 1)))[: _RIVALS + 1]
            self._choices.append((features[:, kept[1:]] - features[:, kept[:1]]).T)
        return sums

    def best_weights(self) -> Array:
        defaults = self._market.default_weights
        if len(self._choices) < _FEWEST_CHOICES:
            return defaults
        leads = np.concatenate(self._choices, dtype=np.float64)
        sizes = [len(choice) for choice in self._choices]
        starts = np.cumsum(sizes) - sizes
        importance = 0.5 ** (np.arange(len(sizes))[::-1] / _HALF_LIFE_IN_CHOICES)

        def loss_and_slope(weights: Array) -> tuple[float, Array]:
            odds = np.exp(leads @ weights)
            totals = 1 + np.add.reduceat(odds, starts)
            pull = _PULL_TO_DEFAULTS * (weights - defaults)
            loss = importance @ np.log(totals) + pull @ (weights - defaults) / 2
            return loss, (odds * np.repeat(importance / totals, sizes)) @ leads + pull

        # The upper bound keeps the odds finite. The lower one keeps a rare kind of evidence as a tie-breaker.
        bounds = [(_LEAST_WEIGHT, 2.0)] * len(defaults)
        return minimize(loss_and_slope, defaults, jac=True, method="L-BFGS-B", bounds=bounds, tol=1e-6).x


def learned_market(history: History) -> Market:
    market = Market()
    choices = Choices(market)
    if len(history.bookings) > _FEWEST_CHOICES:
        for todays in walk(market, history, history.bookings[-MOST_CHOICES:]):
            partners = market.booked_partners()
            for position in todays:
                choices.observe(history, position, partners)
    market.extend(history.records[len(market.deals) :])
    market.refresh_peers()
    market.weights = choices.best_weights()
    return market

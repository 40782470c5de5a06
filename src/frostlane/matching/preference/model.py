"""The preference model that the exchange serves."""

import threading
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from os import PathLike

import numpy as np
from numpy.typing import ArrayLike

from frostlane.errors import InputError
from frostlane.freight.listings import PastDeal, Place
from frostlane.matching.preference import explaining, storage
from frostlane.matching.preference.evidence import EVIDENCE, preference_of
from frostlane.matching.preference.explaining import Suggestion
from frostlane.matching.preference.history import (
    KINDS,
    Companies,
    Deals,
    Kind,
    Side,
    day_of,
    history_of,
    lane_of,
    numbered,
    record_of,
)
from frostlane.matching.preference.kernels.chains import Array
from frostlane.matching.preference.learning import learned_market
from frostlane.matching.preference.market import Market
from frostlane.matching.preference.stars import Settings, StarReport, Stars
from frostlane.text import Text


@dataclass(frozen=True, slots=True)
class Scores:
    preference: Array
    """From 0 to 1 for each candidate. 0.25 is "nothing known"; only a dismissal or a low rating goes below it."""
    stars: Array
    """The stars that the asker is predicted to give each candidate, or NaN where nobody has rated it."""


class Preference:
    """Who would like to work with whom, and on which lane. Made by `fit` or `load`, and safe to share among threads."""

    def __init__(self, companies: Companies, markets: dict[Kind, Market], stars: Stars) -> None:
        self._companies, self._markets, self._stars = companies, markets, stars
        self._lock = threading.Lock()

    @classmethod
    def fit(cls, deals: Deals, settings: Settings | None = None) -> Preference:
        frame, companies = numbered(deals)
        markets = {kind: learned_market(history_of(frame, kind)) for kind in KINDS}
        return cls(companies, markets, Stars.fit(frame, settings or Settings()))

    @classmethod
    def load(cls, path: str | PathLike[str]) -> Preference:
        return cls(*storage.read(path))

    def save(self, path: str | PathLike[str]) -> None:
        with self._lock:
            storage.write(path, self._companies, self._markets, self._stars)

    @property
    def settings(self) -> Settings:
        return self._stars.settings

    @property
    def star_report(self) -> StarReport:
        return self._stars.report

    def weights(self, kind: Kind = "carrier") -> list[tuple[Text, float]]:
        """Each kind of evidence, with its share of the ranking."""
        weights = self._markets[kind].weights
        return [(one.label, float(weight / weights.sum())) for one, weight in zip(EVIDENCE, weights, strict=True)]

    def index(self, company: str) -> int:
        """A company's number in this model. A name never seen gets one too, and keeps it through `add`."""
        return self._companies.index(company)

    def indexes(self, companies: Iterable[str]) -> Array:
        return np.array([self._companies.index(company) for company in companies], np.int64)

    def add(self, deal: PastDeal, side: Side | None = None) -> None:
        """Count a new booking, offer or dismissal at once. Peers, weights and star predictions wait for `fit`.

        An offer or a dismissal counts only in the view of the `side` that made it, by default the shipper.
        """
        if deal.shipper != deal.partner:
            with self._lock:
                self._markets[deal.kind].extend(record_of(deal, side, self._companies))

    def score_partners(
        self,
        shipper: str,
        origin: Place | None,
        destination: Place | None,
        partners: ArrayLike,
        *,
        kind: Kind = "carrier",
        now: datetime,
    ) -> Scores:
        """Carriers or stores, given by their numbers, for one shipper's cargo."""
        asker, candidates, market = self.index(shipper), self._checked(partners), self._markets[kind]
        lane = np.array(lane_of(origin, destination), np.float64)
        with self._lock:
            sums = market.evidence_for_partners(asker, lane, day_of(now), candidates)
        return Scores(preference_of(sums, market.weights), self._stars.predict("shipper", asker, candidates))

    def score_loads(
        self, partner: str, shippers: ArrayLike, lanes: ArrayLike, *, kind: Kind = "carrier", now: datetime
    ) -> Scores:
        """Cargo for one carrier or store. A row of `lanes` is the origin's and the destination's lat and lon."""
        asker, candidates, market = self.index(partner), self._checked(shippers), self._markets[kind]
        with self._lock:
            sums = market.evidence_for_loads(asker, candidates, _ends(lanes, candidates), day_of(now))
        return Scores(preference_of(sums, market.weights), self._stars.predict("partner", asker, candidates))

    def is_newcomer(self, partners: ArrayLike, kind: Kind = "carrier") -> Array:
        """Which of these carriers or stores have never been booked."""
        with self._lock:
            return ~self._markets[kind].has_booked(self._checked(partners))

    def explain_partners(
        self,
        shipper: str,
        origin: Place | None,
        destination: Place | None,
        partners: ArrayLike,
        *,
        kind: Kind = "carrier",
    ) -> list[list[Text]]:
        """The reasons behind `score_partners`, for each candidate. None reveals another company's deals."""
        asker, candidates, lane = (
            self.index(shipper),
            self._checked(partners),
            np.array(lane_of(origin, destination), float),
        )
        with self._lock:
            return explaining.reasons_for_shipper(self._markets[kind], asker, candidates, lane)

    def explain_loads(
        self, partner: str, shippers: ArrayLike, lanes: ArrayLike, *, kind: Kind = "carrier"
    ) -> list[list[Text]]:
        """The reasons behind `score_loads`, for each candidate, from the partner's own deals alone."""
        asker, candidates = self.index(partner), self._checked(shippers)
        with self._lock:
            return explaining.reasons_for_partner(self._markets[kind], asker, candidates, _ends(lanes, candidates))

    def companies_like_yours(self, company: str, kind: Kind = "carrier", n: int = 10) -> list[Suggestion]:
        """Carriers or stores new to this shipper: first those that its peers book, then those that many book."""
        shipper, market = self.index(company), self._markets[kind]
        with self._lock:
            passed = explaining.already_known(market, shipper) | {shipper}
            groups = [
                (explaining.worked_with_by_peers(market, shipper), Text("Companies like yours work with them")),
                (explaining.widely_booked(market, shipper), Text("Several shippers work with them")),
            ]
        suggestions = []
        for scores, reason in groups:
            best = sorted(scores.keys() - passed, key=lambda partner: (-scores[partner], partner))[:n]
            suggestions += [Suggestion(self._companies.names[partner], scores[partner], reason) for partner in best]
            passed |= scores.keys()
        return suggestions[:n]

    def _checked(self, companies: ArrayLike) -> Array:
        numbers = np.array(companies, np.int64).ravel()
        # Read as unsigned, a negative number is too large as well.
        if len(numbers) and (unsigned := numbers.view(np.uint64)).item(unsigned.argmax()) >= len(self._companies.names):
            raise InputError("A company number does not belong to this model. Ask `index` again after `fit` or `load`.")
        return numbers


def _ends(lanes: ArrayLike, loads: Array) -> Array:
    return np.array(lanes, np.float64, order="C").reshape(len(loads), 4)
